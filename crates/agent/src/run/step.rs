//! The record of one step, for whoever started the run.

use cloche_protocol::{Code, Failure, PageState, clip};
use cloche_tools::Answer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Status;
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
        (self.status, self.error) = (Status::Error, Some(Failure { so_far: None, ..failure }));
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
            "outcome": answer.delivery.as_ref().map(|it| json!(it)).or_else(|| {
                Some(answer.approval.as_ref()?["outcome"].clone())
            }),
            "approval": answer.approval.as_ref().map(|approval| {
                let shown = ["id", "kind", "status", "reason", "url"];
                Value::from_iter(shown.map(|name| (name, approval[name].clone())))
            }),
        });
        match &answer.failure {
            Some(failure) if failure.code == Code::ApprovalRequired => {
                self.status = Status::ApprovalRequired;
            }
            Some(failure) => self.fail(failure.clone()),
            None => {}
        }
    }

    pub(super) fn json(&self) -> Value {
        let error_code = self.error.as_ref().and_then(|failure| match failure.code {
            Code::RateLimited => Some(429),
            Code::Unavailable => Some(503),
            Code::Timeout => Some(504),
            _ => None,
        });
        json!({
            "status": self.status,
            "observation": self.observation.as_ref().map_or_else(|| json!({}), |page| json!(page)),
            "decision": self.decision,
            "execution": self.execution,
            "usage": self.usage,
            "raw_text": self.raw_text,
            "error": self.error.as_ref().map(ToString::to_string),
            "error_code": error_code,
        })
    }
}
