//! The record of one step, for whoever started the run.

use cloche_protocol::{Code, Failure, PageState, clip};
use cloche_services::approvals::ApprovalView;
use cloche_tools::{Answer, CallStatus};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Heading, Status};
use crate::Usage;

const MAX_RESULT_BYTES: usize = 2000;
const MAX_ARGUMENT_BYTES: usize = 4000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub(super) status: Status,
    /// The model's failure, which ends the run, or the action's, which the model is told of.
    pub error: Option<Failure>,
    pub(super) usage: Usage,
    pub(super) raw_text: Option<String>,
    /// The page that the step began on.
    observation: Option<PageState>,
    decision: Value,
    execution: Value,
}

cloche_services::outputs! {
    /// Auto Browser's result of a step.
    #[schemars(rename = "Step")]
    StepView {
        #[serde(flatten)]
        task: Heading,
        status: Status,
        observation: Observation,
        /// `action`, `reason`, `element_id`, `url`, `risk_category`, `tool` and `arguments`.
        decision: Value,
        /// `action`, `result`, `after`, `outcome` and `approval`.
        execution: Value,
        usage: Usage,
        raw_text: Option<String>,
        error: Option<String>,
        error_code: Option<u16>,
        /// Where the step is the whole reply.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<ApprovalView>")]
        approval: Option<Option<Value>>,
    }
    /// The page that a step began on. Empty before the first.
    #[schemars(rename = "StepObservation")]
    Observation {
        #[serde(flatten)]
        page: Option<PageState>,
    }
}

impl Step {
    pub(super) fn new(status: Status, observation: Option<PageState>) -> Self {
        Self {
            status,
            error: None,
            usage: Usage::default(),
            raw_text: None,
            observation,
            decision: json!({}),
            execution: Value::Null,
        }
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        (self.status, self.error) = (Status::Error, Some(failure));
    }

    pub(super) fn finish(&mut self) {
        self.status = Status::Done;
        self.decision = json!({ "action": "done", "reason": self.raw_text });
    }

    /// `action`, `element_id` and the fields beside them are Auto Browser's names.
    pub(super) fn decide(&mut self, tool: &str, arguments: &Value) {
        let (tool, text) = (clip(tool, 64), arguments.to_string());
        let arguments = match text.len() > MAX_ARGUMENT_BYTES {
            true => &Value::from(clip(&text, MAX_ARGUMENT_BYTES)),
            false => arguments,
        };
        let action = match tool.trim_start_matches("browser_") {
            "press_key" => "press",
            "navigate_back" => "go_back",
            "navigate_forward" => "go_forward",
            "wait_for" => "wait",
            "file_upload" => "upload",
            other => other,
        };
        self.decision = json!({
            "action": action,
            "reason": self.raw_text.as_deref().unwrap_or_default(),
            "element_id": arguments["target"],
            "url": arguments["url"],
            "risk_category": arguments["risk"],
            "tool": tool,
            "arguments": arguments,
        });
    }

    pub(super) fn execute(&mut self, answer: &Answer) {
        self.execution = json!({
            "action": self.decision["action"],
            "result": clip(&answer.text, MAX_RESULT_BYTES),
            "after": answer.page,
            "outcome": answer.delivery.as_ref().or(answer.approval.as_ref().and_then(|it| it.outcome.as_ref())),
            "approval": answer.approval.as_deref().map(|ApprovalView { id, kind, status, reason, url, .. }| {
                json!({ "id": id, "kind": kind, "status": status, "reason": reason, "url": url })
            }),
        });
        match &answer.status {
            CallStatus::Done => {}
            CallStatus::Held(..) => self.status = Status::ApprovalRequired,
            CallStatus::Failed(failure) => self.fail(failure.clone()),
        }
    }

    pub(super) fn view(&self, task: Heading) -> StepView {
        let error_code = self.error.as_ref().and_then(|failure| match failure.code {
            Code::RateLimited => Some(429),
            Code::Unavailable => Some(503),
            Code::Timeout => Some(504),
            _ => None,
        });
        StepView {
            task,
            status: self.status,
            observation: Observation { page: self.observation.clone() },
            decision: self.decision.clone(),
            execution: self.execution.clone(),
            usage: self.usage,
            raw_text: self.raw_text.clone(),
            error: self.error.as_ref().map(ToString::to_string),
            error_code,
            approval: None,
        }
    }
}
