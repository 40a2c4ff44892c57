//! What a tool's declaration holds.

use std::str::FromStr;

use cloche_policy::Grant;
use cloche_protocol::commands::Parameters;
use cloche_protocol::{Command, Effect, Failure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::arguments;
use crate::outcome::Outcome;
use crate::schema::schema_of;
use crate::sessions::CreateSession;

pub type Arguments = Map<String, Value>;
type Parser = Box<dyn Fn(Arguments) -> Result<Request, Failure> + Send + Sync>;
/// Makes a form's JSON reply from the call's arguments and its outcome.
pub(crate) type Shape = fn(&Arguments, &Outcome) -> Value;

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

/// What a call asks for, whichever way it came in.
pub(crate) enum Request {
    Page(Command),
    /// The command that was held, again, with the id of its approval.
    Repeat(Command, String),
    AwaitApproval(String, std::time::Duration),
    AskForPerson(crate::watching::AskForPerson),
    FindByVision(String),
    ExportScript(crate::Language),
    Site(Box<crate::sites::Errand>),
    Logins(crate::logins::Ask),
    /// Opens a tab and goes back to the one that was active.
    BackgroundTab(Option<String>),
    /// Opens a session, and answers with the command's reply.
    Create(Box<CreateSession>, Command),
    List(crate::listing::Page),
    Get,
    Close,
}

impl<P: Parameters> From<P> for Request {
    fn from(parameters: P) -> Self {
        Self::Page(parameters.into())
    }
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub profile: Profile,
    pub grant: Option<Grant>,
    pub effect: Effect,
    pub input_schema: Value,
    pub forms: Vec<Form>,
    parser: Parser,
    adapt: fn(&mut Arguments),
}

impl Tool {
    /// A tool whose arguments are one command's parameters.
    pub(crate) fn page<P>(name: &'static str, description: &'static str) -> Self
    where
        P: Parameters + DeserializeOwned + JsonSchema + 'static,
    {
        let tool = Self::new(name, description, P::EFFECT, |input: P| Ok(Request::from(input)));
        Self { grant: P::GRANT, ..tool }
    }

    pub(crate) fn new<I: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        effect: Effect,
        request: fn(I) -> Result<Request, Failure>,
    ) -> Self {
        let mut input_schema = schema_of::<I>();
        input_schema["properties"]["session_id"] = json!({ "type": "string" });
        Self {
            name,
            description,
            profile: Profile::Default,
            grant: None,
            effect,
            input_schema,
            forms: Vec::new(),
            parser: parser(request),
            adapt: |_| {},
        }
    }

    pub(crate) fn full(self) -> Self {
        Self { profile: Profile::Full, ..self }
    }

    pub(crate) fn under(self, grant: Grant) -> Self {
        Self { grant: Some(grant), ..self }
    }

    pub(crate) fn counts_as(self, effect: Effect) -> Self {
        Self { effect, ..self }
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

    /// Lists `risk`, which every tool takes.
    pub(crate) fn labelled(mut self) -> Self {
        self.input_schema["properties"]["risk"] = json!({ "type": "string" });
        self
    }

    pub(crate) fn form(mut self, form: Form) -> Self {
        self.forms.push(form);
        self
    }

    pub(crate) fn parse(&self, mut arguments: Arguments) -> Result<Request, Failure> {
        arguments::accept_playwright(&mut arguments);
        (self.adapt)(&mut arguments);
        (self.parser)(arguments)
    }

    /// The tool as MCP lists it. A hint at MCP's default is left out.
    pub fn listing(&self) -> Value {
        let annotations = match self.effect {
            Effect::Reads => json!({ "readOnlyHint": true }),
            Effect::Moves => json!({ "destructiveHint": false }),
            Effect::Acts => json!({ "destructiveHint": true }),
        };
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": self.input_schema,
            "annotations": annotations,
        })
    }
}

/// A tool as a REST route, as one of Auto Browser's tools, or both. It answers in JSON.
pub struct Form {
    pub route: Option<Route>,
    pub alias: Option<&'static str>,
    pub input_schema: Value,
    pub(crate) parser: Parser,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub method: &'static str,
    /// `{id}` stands for the session.
    pub path: &'static str,
    pub summary: &'static str,
}

impl Form {
    pub(crate) fn new<I: DeserializeOwned + JsonSchema + 'static>(
        request: fn(I) -> Result<Request, Failure>,
        shape: Shape,
    ) -> Self {
        let input_schema = schema_of::<I>();
        Self { route: None, alias: None, input_schema, parser: parser(request), shape }
    }

    /// `line` is a method and a path, such as `GET /sessions`.
    pub(crate) fn route(self, line: &'static str, summary: &'static str) -> Self {
        let route = line.split_once(' ').map(|(method, path)| Route { method, path, summary });
        Self { route, ..self }
    }

    pub(crate) fn alias(self, name: &'static str) -> Self {
        Self { alias: Some(name), ..self }
    }
}

fn parser<I: DeserializeOwned + 'static>(request: fn(I) -> Result<Request, Failure>) -> Parser {
    Box::new(move |arguments| request(arguments::decode(arguments)?))
}
