//! Starting a run, and calling tools in the name of whoever started it.

use std::sync::Arc;

use cloche_policy::identity::Role;
use cloche_protocol::{Effect, Failure};
use cloche_services::{Channel, Context, Nothing, Spec};
use cloche_tools::{Answer, Arguments, Call, Tool, Tools};
use serde_json::Value;

use super::limits::RunLimits;
use super::{Run, RunRequest};
use crate::models::ProviderStatus;
use crate::{Models, Provider, Task};

pub const START_RUN: Spec = Spec::new("agent.start", Role::Agent, Effect::Acts);
pub(super) const TAKE_STEP: Spec = Spec::new("agent.step", Role::Agent, Effect::Acts);
const REFUSED_CALL: Spec = Spec::new("agent.call", Role::Agent, Effect::Reads);

/// Cheap to clone.
#[derive(Clone)]
pub struct Agents {
    pub(crate) tools: Tools,
    pub(super) models: Arc<Models>,
    permits: Arc<RunLimits>,
}

impl Agents {
    pub fn new(tools: Tools, models: Arc<Models>) -> Self {
        Self { tools, models, permits: Arc::default() }
    }

    /// What is ready and what is missing, for each provider.
    pub(crate) async fn providers(
        &self,
        _: &Context,
        _: Nothing,
    ) -> Result<Vec<ProviderStatus>, Failure> {
        Ok(futures::future::join_all(Provider::ALL.map(|it| self.models.describe(it))).await)
    }

    /// Whether the task's provider is set up.
    pub(crate) fn check(&self, task: &Task) -> Result<(), Failure> {
        self.models.check(task.provider)
    }

    /// Checks and records the start. No model is asked, and nothing is done.
    pub async fn start(
        &self,
        cx: &Context,
        RunRequest { task, continuation, approval_id }: RunRequest,
    ) -> Result<Run, Failure> {
        let session_id = cx.call.session_id.as_deref().unwrap_or_default();
        let mut run = Run::new(task, session_id, &self.models);
        let permit = self.permits.take(&cx.caller().name, session_id);
        self.admit(cx, &run, permit.clone().map(drop)).await?;
        run.permit = permit.ok();
        self.take_up(cx, &mut run, continuation.as_deref(), approval_id.as_deref()).await?;
        Ok(run)
    }

    /// The same for a job, which needs no permit: the number of workers bounds those.
    pub(crate) async fn start_job(
        &self,
        task: Task,
        session_id: &str,
        call: &Call,
    ) -> Result<Run, Failure> {
        let run = Run::new(task, session_id, &self.models);
        self.admit_as(START_RUN, &run, call).await?;
        Ok(run)
    }

    /// The session as `GET /sessions/{id}` has it, or null.
    pub async fn final_session(&self, run: &Run, call: &Call) -> Value {
        let answer = self.call(run, "browser.get_session", Arguments::new(), call).await;
        answer.json.unwrap_or_default()
    }

    pub(super) async fn admit_as(
        &self,
        spec: Spec,
        run: &Run,
        call: &Call,
    ) -> Result<Vec<&'static Tool>, Failure> {
        self.tools
            .pipeline
            .run(spec, bound(run, call), |cx| async move { self.admit(&cx, run, Ok(())).await })
            .await
    }

    /// Records that the session is about to be shown to a model, and gives the tools that its policy
    /// grants. A want of `room` is told only to a caller who reaches the session.
    async fn admit(
        &self,
        cx: &Context,
        run: &Run,
        room: Result<(), Failure>,
    ) -> Result<Vec<&'static Tool>, Failure> {
        let model = format!("{} {}", run.task.provider, run.model.as_deref().unwrap_or("default"));
        cx.audit().detail("model", &model);
        let services = &self.tools.services;
        let policy = services.policies.of(&services.resolver.of(cx).await?)?;
        self.check(&run.task).and(room)?;
        cx.record_start().await?;
        Ok(self.tools.granted_by(&[policy]))
    }

    /// Records a call that the model made and may not make.
    pub(super) async fn refuse(
        &self,
        run: &Run,
        tool: &str,
        refusal: Failure,
        call: &Call,
    ) -> Answer {
        let refuse = |cx: Context| async move {
            cx.audit().detail("name", tool);
            let _ = self.tools.services.resolver.of(&cx).await;
            Err(refusal)
        };
        self.tools
            .pipeline
            .run(REFUSED_CALL, bound(run, call), refuse)
            .await
            .unwrap_or_else(Answer::failed)
    }

    pub(super) async fn call(
        &self,
        run: &Run,
        tool: &str,
        arguments: Arguments,
        call: &Call,
    ) -> Answer {
        self.tools.call(tool, arguments, bound(run, call)).await.unwrap_or_else(Answer::failed)
    }
}

/// The caller, in the run's session. One idempotency key cannot stand for many actions.
pub(super) fn bound(run: &Run, call: &Call) -> Call {
    Call {
        session_id: Some(run.session_id.clone()),
        idempotency_key: None,
        channel: Channel::Mcp,
        ..call.clone()
    }
}
