//! A vendor's command-line program as a model: one prompt in, one text out.
//!
//! A CLI offers no tool calling to its caller, so the tools and the conversation go into the prompt,
//! and the answer is read as JSON.

pub(super) mod bridge;
mod process;
mod programs;

use std::path::PathBuf;

use cloche_protocol::Code;
use genai::chat::{ChatRequest, ContentPart, MessageContent, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::retrying::{Attempt, Trouble};
use super::verdict::MAX_ANSWER_BYTES;
use super::{Provider, Usage};
use crate::text::object_in;

const ANSWER_FORMAT: &str = "You have no tools of your own here. Answer with one JSON object and \
    nothing else. To call one of the tools above: {\"reason\": \"why, and facts to keep\", \"tool\": \
    \"NAME\", \"arguments\": {}}. To finish: {\"answer\": \"the outcome\"}.";

pub(super) struct Cli {
    pub provider: Provider,
    pub bridge: Option<PathBuf>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Output {
    text: String,
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Problem {
    Late,
    /// The cause and the next step.
    Failed(String),
}

impl Cli {
    pub fn login_command(&self) -> &'static str {
        programs::login_command(self.provider)
    }

    pub fn check(&self) -> Result<(), String> {
        match &self.bridge {
            Some(socket) if !socket.exists() => Err(bridge::ABSENT.to_owned()),
            Some(_) => Ok(()),
            None => programs::find(self.provider).map(drop),
        }
    }

    /// Like `check`, and asks the bridge too.
    pub async fn probe(&self) -> Result<(), String> {
        let Some(socket) = &self.bridge else { return self.check() };
        match bridge::send(socket, self.provider, None, None).await {
            Ok(_) => Ok(()),
            Err(Problem::Late) => Err("the model bridge does not answer.".to_owned()),
            Err(Problem::Failed(cause)) => Err(cause),
        }
    }

    pub async fn ask(&self, model: Option<&str>, request: &ChatRequest) -> Attempt {
        let prompt = prompt(request);
        let output = match &self.bridge {
            Some(socket) => bridge::send(socket, self.provider, model, Some(&prompt)).await,
            None => programs::ask(self.provider, model, &prompt).await,
        };
        match output {
            Ok(Output { text, input_tokens, output_tokens }) => Attempt {
                usage: Usage::of(input_tokens, output_tokens).or_estimate(prompt.len(), text.len()),
                said: read(&text).ok_or_else(|| {
                    Trouble::Unusable(
                        "the model's answer was not the JSON that was asked for".into(),
                    )
                }),
            },
            Err(Problem::Late) => {
                let cause = "its program did not answer in time".to_owned();
                Trouble::Passing { code: Code::Timeout, cause, wait: None }.into()
            }
            // Each program retries by itself before it fails.
            Err(Problem::Failed(cause)) => Trouble::Lasting(cause).into(),
        }
    }
}

/// One JSON value a line, so that no text in a result can pass for another turn.
fn prompt(request: &ChatRequest) -> String {
    let tools = request.tools.iter().flatten().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "arguments": tool.schema })
    });
    let parts = request.messages.iter().flat_map(|message| {
        message.content.iter().filter_map(|part| match part {
            ContentPart::Text(text) => {
                Some(json!({ message.role.to_string().to_lowercase(): text }))
            }
            ContentPart::ToolCall(call) => {
                Some(json!({ "tool": call.fn_name, "arguments": call.fn_arguments }))
            }
            ContentPart::ToolResponse(response) => Some(json!({ "result": response.content })),
            _ => None,
        })
    });
    let lines = |values: Vec<Value>| Vec::from_iter(values.iter().map(Value::to_string)).join("\n");
    format!(
        "{}\n\nThe tools:\n{}\n\nThe conversation so far:\n{}\n\n{ANSWER_FORMAT}",
        request.system.as_deref().unwrap_or_default(),
        lines(tools.collect()),
        lines(parts.collect()),
    )
}

fn read(text: &str) -> Option<MessageContent> {
    let answer = Value::Object(object_in(text).filter(|_| text.len() <= MAX_ANSWER_BYTES)?);
    let Some(tool) = answer["tool"].as_str() else {
        let outcome = answer["answer"].as_str().filter(|outcome| !outcome.trim().is_empty());
        return outcome.map(MessageContent::from_text);
    };
    let fn_arguments = Some(&answer["arguments"]).filter(|it| it.is_object() || it.is_null())?;
    let call = ToolCall {
        call_id: format!("call_{}", uuid::Uuid::new_v4().simple()),
        fn_name: tool.to_owned(),
        fn_arguments: fn_arguments.clone(),
        thought_signatures: None,
    };
    let reason = answer["reason"].as_str().map(ContentPart::from_text);
    Some(MessageContent::from_parts(Vec::from_iter(reason.into_iter().chain([call.into()]))))
}
