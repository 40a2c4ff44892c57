//! What a command implements to run as a step: alone, in a batch or in a site action.

use cloche_protocol::commands::Parameters;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Command, Effect, Response};
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::intent::Intent;
use super::step::Step;
use super::targets::Targets;
use crate::{Done, Result, respond};

pub trait Handler: Parameters + Clone + Send + Sync {
    fn run(self, step: &mut Step<'_>) -> impl Future<Output = Result<Done<Self::Output>>> + Send;

    /// What it is about to do, by which its writes are judged.
    fn intent(&self) -> Intent {
        Intent::default()
    }

    /// What an exported script does in its place. None if a target could not be described.
    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(Vec::new())
    }
}

/// A handler with its types erased and its future boxed, so that what runs it is compiled once.
pub trait StepCommand: Sync {
    fn method(&self) -> &'static str;
    fn params(&self) -> Value;
    fn effect(&self) -> Effect;
    fn intent(&self) -> Intent;
    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>>;
    fn start<'a>(&'a self, step: &'a mut Step<'_>) -> BoxFuture<'a, Response>;

    /// Such as `click`.
    fn name(&self) -> &'static str {
        self.method().trim_start_matches("Cloche.")
    }
}

impl<C: Handler> StepCommand for C {
    fn method(&self) -> &'static str {
        C::NAME
    }

    fn params(&self) -> Value {
        json!(self)
    }

    fn effect(&self) -> Effect {
        C::EFFECT
    }

    fn intent(&self) -> Intent {
        let intent = Handler::intent(self);
        Intent { verb: if intent.verb.is_empty() { self.name() } else { intent.verb }, ..intent }
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Handler::recorded(self, targets)
    }

    fn start<'a>(&'a self, step: &'a mut Step<'_>) -> BoxFuture<'a, Response> {
        Box::pin(async { respond::<C>(self.clone().run(step).await) })
    }
}

pub fn as_step(command: &Command) -> Option<&dyn StepCommand> {
    cloche_protocol::if_step!(command, params => params as &dyn StepCommand)
}
