//! What an MCP tool's declaration holds.

use std::str::FromStr;

use cloche_policy::Grant;
use cloche_policy::identity::Role;
use cloche_protocol::commands::Parameters;
use cloche_protocol::{Command, Effect, Failure};
use cloche_services::{Context, Reply, Services, Spec};
use serde_json::{Value, json};

use crate::answer::Output;
use crate::arguments::accept_playwright;
use crate::operation::{Handler, Runner};
use crate::render::Text;
use crate::{Answer, Arguments, Input};

type ToCommand = Box<dyn Fn(Arguments) -> Result<Command, Failure> + Send + Sync>;

/// Which tools are listed. Any tool can be called in either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    Default,
    Full,
}

impl FromStr for Profile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "default" => Ok(Self::Default),
            "full" => Ok(Self::Full),
            _ => Err("use default or full"),
        }
    }
}

/// An operation that answers in text, for a model.
pub struct Tool {
    pub spec: Spec,
    pub description: &'static str,
    pub profile: Profile,
    pub input_schema: Value,
    adapt: fn(&mut Arguments),
    describe: fn(Value) -> Text,
    run: Run,
}

enum Run {
    /// One command on the page, which can be a step of a batch.
    Command(ToCommand),
    Service(Runner<Services>),
}

impl Tool {
    /// A tool whose arguments are one command's parameters.
    pub(crate) fn page<P: Parameters + Input>(
        name: &'static str,
        description: &'static str,
    ) -> Self {
        let mut tool = Self::command(name, description, P::EFFECT, |params: P| Ok(params.into()));
        tool.spec.grant = P::GRANT;
        tool
    }

    /// A tool whose input comes to one command.
    pub(crate) fn command<I: Input>(
        name: &'static str,
        description: &'static str,
        effect: Effect,
        to_command: fn(I) -> Result<Command, Failure>,
    ) -> Self {
        let run = Run::Command(Box::new(move |arguments| to_command(I::decode(arguments)?)));
        Self::with(name, description, effect, I::schema(), run)
    }

    /// A tool that a service handles. `parse` makes the handler's input of the tool's.
    pub(crate) fn new<A: Input, Service, I: Send + 'static, T: 'static>(
        (name, description): (&'static str, &'static str),
        effect: Effect,
        parse: fn(A) -> Result<I, Failure>,
        handler: impl for<'a> Handler<'a, Service, I, Reply<T>>,
        describe: fn(T, &Reply) -> Text,
    ) -> Self
    where
        Services: AsRef<Service>,
        Service: Sync + 'static,
    {
        let runner: Runner<Services> = Box::new(move |services, cx, arguments| {
            Box::pin(async move {
                let input =
                    parsed(services, cx, arguments.and_then(A::decode).and_then(parse)).await?;
                let reply = handler.handle(services.as_ref(), cx, input).await?;
                Ok(Answer::new(cx, reply, |output, rest| Output::Text(describe(output, rest))))
            })
        });
        Self::with(name, description, effect, A::schema(), Run::Service(runner))
    }

    fn with(
        name: &'static str,
        description: &'static str,
        effect: Effect,
        mut input_schema: Value,
        run: Run,
    ) -> Self {
        input_schema["properties"]["session_id"] = json!({ "type": "string" });
        let spec = Spec::new(name, Role::Agent, effect);
        Self {
            spec,
            description,
            profile: Profile::Default,
            input_schema,
            adapt: |_| {},
            describe: |_| Text::default(),
            run,
        }
    }

    pub(crate) fn full(self) -> Self {
        Self { profile: Profile::Full, ..self }
    }

    pub(crate) fn under(self, grant: Grant) -> Self {
        Self { spec: Spec { grant: Some(grant), ..self.spec }, ..self }
    }

    pub(crate) fn counts_as(self, effect: Effect) -> Self {
        Self { spec: Spec { effect, ..self.spec }, ..self }
    }

    pub(crate) fn with_spec(self, change: fn(Spec) -> Spec) -> Self {
        Self { spec: change(self.spec), ..self }
    }

    /// Accepts other spellings of the arguments, by rewriting them first.
    pub(crate) fn adapting(self, adapt: fn(&mut Arguments)) -> Self {
        Self { adapt, ..self }
    }

    /// Leaves arguments out of the listing.
    pub(crate) fn hiding(mut self, names: &[&str]) -> Self {
        if let Some(properties) = self.input_schema["properties"].as_object_mut() {
            properties.retain(|name, _| !names.contains(&name.as_str()));
        }
        self
    }

    /// For a page command whose report leaves out a part of its output.
    pub(crate) fn describing(self, describe: fn(Value) -> Text) -> Self {
        Self { describe, ..self }
    }

    /// Its action can cause a write, so it lists `risk`, which every tool takes.
    pub(crate) fn may_write(mut self) -> Self {
        self.input_schema["properties"]["risk"] = json!({ "type": "string" });
        self
    }

    /// None for a tool that is no page command.
    pub(crate) fn to_command(&self, arguments: Arguments) -> Option<Result<Command, Failure>> {
        let Run::Command(to_command) = &self.run else { return None };
        Some(to_command(self.adapted(arguments)))
    }

    pub(crate) async fn run(
        &self,
        services: &Services,
        cx: &Context,
        arguments: Result<Arguments, Failure>,
    ) -> Result<Answer, Failure> {
        let arguments = arguments.map(|it| self.adapted(it));
        match &self.run {
            Run::Service(runner) => runner(services, cx, arguments).await,
            Run::Command(to_command) => {
                let command = parsed(services, cx, arguments.and_then(to_command)).await?;
                let reply = services.pages.run_command(cx, command).await?;
                Ok(Answer::new(cx, reply, |output, _| Output::Text((self.describe)(output))))
            }
        }
    }

    fn adapted(&self, mut arguments: Arguments) -> Arguments {
        accept_playwright(&mut arguments);
        (self.adapt)(&mut arguments);
        arguments
    }

    /// The tool as MCP lists it. A hint at MCP's default is left out.
    pub fn listing(&self) -> Value {
        let annotations = match self.spec.effect {
            Effect::Reads => json!({ "readOnlyHint": true }),
            Effect::Moves => json!({ "destructiveHint": false }),
            Effect::Acts => json!({ "destructiveHint": true }),
        };
        json!({
            "name": self.spec.name,
            "description": self.description,
            "inputSchema": self.input_schema,
            "annotations": annotations,
        })
    }
}

/// Finds the call's session before it refuses the input, so that its tenant sees this refusal too.
pub(crate) async fn parsed<I>(
    services: &Services,
    cx: &Context,
    input: Result<I, Failure>,
) -> Result<I, Failure> {
    if input.is_err() {
        let _ = Box::pin(services.resolver.of(cx)).await;
    }
    input
}
