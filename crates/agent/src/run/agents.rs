//! Starting a run, and calling tools in the name of whoever started it.

use std::sync::Arc;

use cloche_protocol::Failure;
use cloche_tools::{Answer, Arguments, Call, Tool, Tools};
use serde_json::Value;

use super::Run;
use super::seats::Seats;
use crate::{Models, Provider, Task};

/// Cheap to clone.
#[derive(Clone)]
pub struct Agents {
    pub(crate) tools: Tools,
    pub(super) models: Arc<Models>,
    seats: Arc<Seats>,
}

impl Agents {
    pub fn new(tools: Tools, models: Arc<Models>) -> Self {
        Self { tools, models, seats: Arc::default() }
    }

    /// What is ready and what is missing, for each provider.
    pub async fn providers(&self, call: &Call) -> Result<Value, Failure> {
        self.tools.admit_listing_providers(call)?;
        let described = Provider::ALL.map(|provider| self.models.describe(provider));
        Ok(futures::future::join_all(described).await.into())
    }

    /// Whether the task's provider is set up.
    pub(crate) fn check(&self, task: &Task) -> Result<(), Failure> {
        self.models.check(task.provider)
    }

    /// Checks and records the start. No model is asked, and nothing is done.
    pub async fn start(&self, task: Task, session_id: &str, call: &Call) -> Result<Run, Failure> {
        let mut run = Run::new(task, session_id, &self.models);
        let seat = self.seats.take(&call.caller.name, session_id);
        self.admit("agent.start", &run, seat.clone().map(drop), call).await?;
        run.seat = seat.ok();
        Ok(run)
    }

    /// The same for a job, which needs no seat: the number of workers bounds those.
    pub(crate) async fn start_job(
        &self,
        task: Task,
        session_id: &str,
        call: &Call,
    ) -> Result<Run, Failure> {
        let run = Run::new(task, session_id, &self.models);
        self.admit("agent.start", &run, Ok(()), call).await?;
        Ok(run)
    }

    /// The session as `GET /sessions/{id}` has it, or null.
    pub async fn final_session(&self, run: &Run, call: &Call) -> Value {
        let answer = self.call(run, "browser.get_session", Arguments::new(), call).await;
        answer.json.unwrap_or_default()
    }

    /// Gives the tools that the model may have. A want of `room` is recorded like any refusal.
    pub(super) async fn admit(
        &self,
        action: &str,
        run: &Run,
        room: Result<(), Failure>,
        call: &Call,
    ) -> Result<Vec<&'static Tool>, Failure> {
        let model = format!("{} {}", run.task.provider, run.model.as_deref().unwrap_or("default"));
        let ready = self.check(&run.task).and(room);
        self.tools.admit_model(action, &model, ready, &bound(run, call)).await
    }

    pub(super) async fn call(
        &self,
        run: &Run,
        tool: &str,
        arguments: Arguments,
        call: &Call,
    ) -> Answer {
        self.tools.call(tool, arguments, bound(run, call)).await.unwrap_or_else(failed)
    }
}

/// The caller, in the run's session. One idempotency key cannot stand for many actions.
pub(super) fn bound(run: &Run, call: &Call) -> Call {
    Call {
        session_id: Some(run.session_id.clone()),
        idempotency_key: None,
        over_rest: false,
        ..call.clone()
    }
}

pub(super) fn failed(failure: Failure) -> Answer {
    Answer { text: failure.to_string(), failure: Some(failure), ..Answer::default() }
}
