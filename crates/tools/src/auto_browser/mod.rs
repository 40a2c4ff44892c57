//! The one adapter for Auto Browser's routes and tool names. Each is a form of one of our tools: it
//! has that tool's role and audit name, and its own input and JSON reply.

mod actions;
mod inputs;
mod pages;
mod sessions;
mod shapes;
mod sites;

pub(crate) use actions::execute_approval;
use cloche_protocol::Failure;
use cloche_protocol::commands::Parameters;
use cloche_services::pages::Pages;
use cloche_services::{Reply, Services, Spec};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
pub use shapes::PageEvents;

use self::shapes::Shaping;
use crate::answer::Output;
use crate::catalogue::spec_of;
use crate::operation::{Handler, Runner};
use crate::tool::parsed;
use crate::{Answer, Declaration, Input, Produces};

type Form = crate::Operation<Services>;

pub(crate) fn operations() -> Vec<Form> {
    let groups = [
        Form::group("Sessions", sessions::sessions()),
        Form::group("Actions", actions::forms()),
        Form::group("Pages", pages::forms()),
        Form::group("Logins", sessions::logins()),
        Form::group("Sites", sites::forms()),
    ];
    groups.into_iter().flatten().collect()
}

/// `parse` makes the handler's input of the form's. `shape` makes the reply of both.
fn form<A, Service, I, T, J>(
    spec: Spec,
    parse: fn(A) -> Result<I, Failure>,
    handler: impl for<'a> Handler<'a, Service, I, Reply<T>>,
    shape: impl Fn(A, T, Shaping) -> J + Copy + Send + Sync + 'static,
) -> Form
where
    A: Input + Clone,
    Services: AsRef<Service>,
    Service: Sync + 'static,
    I: Send + 'static,
    T: 'static,
    J: Serialize + JsonSchema,
{
    let runner: Runner<Services> = Box::new(move |services, cx, arguments| {
        Box::pin(async move {
            let read =
                arguments.and_then(A::decode).and_then(|asked| Ok((parse(asked.clone())?, asked)));
            let (input, asked) = parsed(services, cx, read).await?;
            let reply = handler.handle(services.as_ref(), cx, input).await?;
            let shaped = |output, reply: &Reply| {
                json!(shape(asked, output, Shaping { reply, call: &cx.call }))
            };
            Ok(Answer::new(cx, reply, |output, reply| Output::Json(shaped(output, reply))))
        })
    });
    Form { declaration: Declaration::new::<A>(spec, Produces::json::<J>()), runner }
}

/// A form that comes to one command on the page.
fn page_form<A: Input + Clone, P: Parameters + Send + 'static, J: Serialize + JsonSchema>(
    tool: &str,
    parse: fn(A) -> Result<P, Failure>,
    shape: impl Fn(A, P::Output, Shaping) -> J + Copy + Send + Sync + 'static,
) -> Form {
    form(spec_of(tool), parse, Pages::run::<P>, shape).repeatable()
}

impl Form {
    fn alias(mut self, name: &'static str) -> Self {
        self.declaration.alias = Some(name);
        self
    }

    fn repeatable(mut self) -> Self {
        self.declaration.is_repeatable = true;
        self
    }
}
