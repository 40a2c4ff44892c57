//! What an operation's declaration holds, and how one is called.

use cloche_protocol::Failure;
use cloche_services::{Context, Pipeline, Spec};
use futures::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::arguments::{take_common, take_text};
use crate::{Answer, Arguments, Call, Input};

/// An `async fn(&Service, &Context, Input) -> Result<Output, Failure>`, such as a service's method.
pub trait Handler<'a, Service: 'static, I, O>: Copy + Send + Sync + 'static {
    fn handle(
        self,
        service: &'a Service,
        cx: &'a Context,
        input: I,
    ) -> BoxFuture<'a, Result<O, Failure>>;
}

impl<'a, Service: 'static, I, O, F, Run> Handler<'a, Service, I, O> for F
where
    F: Fn(&'a Service, &'a Context, I) -> Run + Copy + Send + Sync + 'static,
    Run: Future<Output = Result<O, Failure>> + Send + 'a,
{
    fn handle(
        self,
        service: &'a Service,
        cx: &'a Context,
        input: I,
    ) -> BoxFuture<'a, Result<O, Failure>> {
        Box::pin(self(service, cx, input))
    }
}

/// A handler with its types erased. Arguments that could not be read are refused inside the
/// pipeline, so that the refusal is audited.
pub(crate) type Runner<State> = Box<
    dyn for<'a> Fn(
            &'a State,
            &'a Context,
            Result<Arguments, Failure>,
        ) -> BoxFuture<'a, Result<Answer, Failure>>
        + Send
        + Sync,
>;

#[derive(Clone)]
pub struct Declaration {
    pub spec: Spec,
    pub route: Option<Route>,
    /// Auto Browser's name for it as a tool.
    pub alias: Option<&'static str>,
    pub input_schema: Value,
    pub source: InputSource,
    pub produces: Produces,
    /// It takes `risk`, and the `approval_id` of the write that it held before.
    pub is_repeatable: bool,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    pub summary: &'static str,
    /// Its heading in OpenAPI and in the reference.
    pub group: &'static str,
}

/// Where a route's input comes from, besides its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputSource {
    PathOnly,
    Query,
    QueryAndBody,
}

/// What a route answers with when it succeeds.
#[derive(Clone, Copy)]
pub struct Produces {
    pub status: u16,
    pub json: Option<fn(&mut SchemaGenerator) -> Schema>,
    pub media_type: Option<&'static str>,
}

impl Produces {
    pub const SOCKET: Self = Self { status: 101, json: None, media_type: None };

    pub fn json<T: JsonSchema>() -> Self {
        Self { status: 200, json: Some(SchemaGenerator::subschema_for::<T>), media_type: None }
    }

    pub fn media(media_type: &'static str) -> Self {
        Self { status: 200, json: None, media_type: Some(media_type) }
    }

    /// For a route whose caller chooses.
    pub fn or_media(self, media_type: &'static str) -> Self {
        Self { media_type: Some(media_type), ..self }
    }
}

impl Route {
    pub fn parameters(&self) -> impl Iterator<Item = &'static str> {
        self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
    }

    /// Whether its `{id}` is a session's.
    pub fn is_in_session(&self) -> bool {
        self.path.starts_with("/sessions/") || self.path.starts_with("/artifacts/")
    }
}

impl Declaration {
    pub fn new<I: Input>(spec: Spec, produces: Produces) -> Self {
        let (input_schema, source) = (I::schema(), InputSource::PathOnly);
        Self {
            spec,
            route: None,
            alias: None,
            input_schema,
            source,
            produces,
            is_repeatable: false,
        }
    }

    /// `line` is a method and a path, such as `GET /sessions`.
    pub fn at(mut self, line: &'static str, summary: &'static str) -> Self {
        let (method, path) = line.split_once(' ').expect("a method and a path");
        self.route = Some(Route { method, path, summary, group: "" });
        // A tool's form also takes the arguments that every tool does.
        let takes_input = self.spec.is_tool() || self.fields().next().is_some();
        self.source = match method {
            _ if !takes_input => InputSource::PathOnly,
            "POST" | "PATCH" => InputSource::QueryAndBody,
            _ => InputSource::Query,
        };
        self
    }

    /// The input's fields that are not in the path, with their schemas.
    pub fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        let in_path = |name: &str| {
            self.route.is_some_and(|it| {
                it.parameters().any(|own| own == name) && !(name == "id" && it.is_in_session())
            })
        };
        let fields = self.input_schema["properties"].as_object().into_iter().flatten();
        fields.filter(move |(name, _)| !in_path(name))
    }

    pub fn in_group(&mut self, group: &'static str) {
        self.route.iter_mut().for_each(|route| route.group = group);
    }
}

/// An operation that answers in JSON. `State` holds the service that handles it.
pub struct Operation<State> {
    pub declaration: Declaration,
    pub(crate) runner: Runner<State>,
}

impl<State: Sync + 'static> Operation<State> {
    pub fn new<Service, I, O>(spec: Spec, handler: impl for<'a> Handler<'a, Service, I, O>) -> Self
    where
        State: AsRef<Service>,
        Service: Sync + 'static,
        I: Input,
        O: Serialize + JsonSchema + 'static,
    {
        let runner: Runner<State> = Box::new(move |state, cx, arguments| {
            Box::pin(async move {
                let output = handler.handle(state.as_ref(), cx, I::decode(arguments?)?).await?;
                Ok(Answer { json: Some(json!(output)), ..Answer::default() })
            })
        });
        Self { declaration: Declaration::new::<I>(spec, Produces::json::<O>()), runner }
    }

    pub fn route(self, line: &'static str, summary: &'static str) -> Self {
        Self { declaration: self.declaration.at(line, summary), ..self }
    }

    pub fn ignoring_body(mut self) -> Self {
        self.declaration.source = InputSource::Query;
        self
    }

    /// Its work is only queued when it answers.
    pub fn accepted(mut self) -> Self {
        self.declaration.produces.status = 202;
        self
    }

    pub fn group(group: &'static str, all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(all);
        all.iter_mut().for_each(|operation| operation.declaration.in_group(group));
        all
    }

    pub async fn call(
        &self,
        state: &State,
        pipeline: &Pipeline,
        mut arguments: Arguments,
        mut call: Call,
    ) -> Answer {
        let Declaration { spec, is_repeatable, .. } = self.declaration;
        let mut read = if spec.is_tool() { take_common(&mut call, &mut arguments) } else { Ok(()) };
        if is_repeatable && read.is_ok() {
            read = take_text(&mut arguments, "approval_id").map(|id| call.approval_id = id);
        }
        run(&self.runner, state, pipeline, spec, read.map(|()| arguments), call).await
    }
}

pub(crate) async fn run<State>(
    runner: &Runner<State>,
    state: &State,
    pipeline: &Pipeline,
    spec: Spec,
    arguments: Result<Arguments, Failure>,
    call: Call,
) -> Answer {
    let channel = call.channel;
    let answer =
        pipeline.run(spec, call, |cx| async move { runner(state, &cx, arguments).await }).await;
    answer.unwrap_or_else(|failure| Answer::failed(crate::worded(failure, channel)))
}
