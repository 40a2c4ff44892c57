//! Going on over REST. The caller carries the run's memory, so any replica can take it up.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cloche_protocol::Failure;
use cloche_services::Context;
use cloche_services::approvals::ApprovalId;
use cloche_tools::{Arguments, Call, Input};
use serde_json::{Value, json};

use super::transcript::Transcript;
use super::{Agents, Run, Status};
use crate::Task;

type Memory = (Transcript, Option<Value>);

pub struct RunRequest {
    pub(super) task: Task,
    pub(super) continuation: Option<String>,
    pub(super) approval_id: Option<String>,
}

impl Input for RunRequest {
    fn decode(mut body: Arguments) -> Result<Self, Failure> {
        let mut text = |name| {
            serde_json::from_value(body.remove(name).unwrap_or_default())
                .map_err(|_| Failure::invalid(format!("{name} must be a string.")))
        };
        Ok(Self {
            continuation: text("continuation")?,
            approval_id: text("approval_id")?,
            task: Task::parse(body)?,
        })
    }

    fn schema() -> Value {
        let mut schema = Task::schema();
        for name in ["approval_id", "continuation"] {
            schema["properties"][name] = json!({ "type": "string" });
        }
        schema
    }
}

impl Agents {
    /// What lets a later request go on from where `run` stopped.
    pub fn continuation(&self, run: &Run, call: &Call) -> Option<String> {
        (run.status != Status::Done).then(|| {
            let mut transcript = run.transcript.clone();
            // So that it fits in the body of a request.
            transcript.compact();
            let approval = run.approval.as_ref().map(|approval| json!({ "id": approval["id"] }));
            let memory = URL_SAFE_NO_PAD.encode(json!([transcript, approval]).to_string());
            let tag = hmac::sign(&self.key(), signed(run, call, &memory).as_bytes());
            format!("{memory}.{}", URL_SAFE_NO_PAD.encode(tag))
        })
    }

    /// Gives a new run the memory of an earlier one, or an approval to start from, or both.
    pub(super) async fn take_up(
        &self,
        cx: &Context,
        run: &mut Run,
        continuation: Option<&str>,
        approval_id: Option<&str>,
    ) -> Result<(), Failure> {
        let mut awaited = None;
        if let Some(continuation) = continuation {
            (run.transcript, awaited) = self.open(continuation, run, &cx.call).ok_or_else(|| {
                Failure::invalid(
                    "continuation is not one that you were given for this session, provider and \
                     model. Send it unchanged, or leave it out.",
                )
            })?;
        }
        let awaited = awaited.as_ref().and_then(|approval| approval["id"].as_str());
        if let Some(id) = approval_id.or(awaited) {
            let approval =
                self.tools.services.approvals.get(cx, ApprovalId { id: id.to_owned() }).await?;
            if approval.session_id != run.session_id {
                return Err(Failure::invalid(format!("approval {id} is for another session.")));
            }
            (run.status, run.approval) = (Status::ApprovalRequired, Some(json!(approval)));
        }
        Ok(())
    }

    fn open(&self, continuation: &str, run: &Run, call: &Call) -> Option<Memory> {
        let (memory, tag) = continuation.split_once('.')?;
        let tag = URL_SAFE_NO_PAD.decode(tag).ok()?;
        hmac::verify(&self.key(), signed(run, call, memory).as_bytes(), &tag).ok()?;
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(memory).ok()?).ok()
    }

    fn key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, &self.tools.services.derive_key("agent continuation"))
    }
}

fn signed(run: &Run, call: &Call, memory: &str) -> String {
    json!([call.caller.name, run.session_id, run.task.provider, run.model, memory]).to_string()
}
