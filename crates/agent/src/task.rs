//! What a caller asks of a model, and within which limits.

use std::ops::RangeInclusive;

use cloche_protocol::{Failure, clip};
use cloche_tools::{Arguments, Input};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Provider;

const MAX_TEXT_CHARS: usize = 4000;
const STEPS: RangeInclusive<u32> = 1..=100;
const SECONDS: RangeInclusive<u32> = 1..=3600;
const TOKENS: RangeInclusive<u32> = 1..=10_000_000;
const CONTROLS: RangeInclusive<u32> = 1..=200;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Task {
    #[schemars(with = "String")]
    pub(crate) provider: Provider,
    pub(crate) goal: String,
    pub(crate) provider_model: Option<String>,
    pub(crate) context_hints: Option<String>,
    /// The most refs in a look at the page that the model did not ask for.
    pub(crate) observation_limit: Option<u32>,
    #[serde(default = "number::<6>")]
    pub(crate) max_steps: u32,
    #[serde(default = "number::<300>")]
    pub(crate) max_seconds: u32,
    #[serde(default = "number::<500_000>")]
    pub(crate) max_tokens: u32,
}

fn number<const N: u32>() -> u32 {
    N
}

impl Task {
    /// Reads a request's body, in which null stands for a field that is left out.
    pub fn parse(mut body: Arguments) -> Result<Self, Failure> {
        // Auto Browser's scripts send `upload_approved`. Here only a person approves.
        body.retain(|name, value| !value.is_null() && name != "upload_approved");
        let task: Self =
            serde_path_to_error::deserialize(Value::Object(body)).map_err(|error| {
                let cause = error.to_string();
                Failure::invalid(format!("{}.", clip(cause.trim_start_matches(".: "), 500)))
            })?;
        if task.goal.trim().is_empty() {
            return Err(Failure::invalid("goal is empty. Say what the model should do."));
        }
        for (name, text) in
            [("goal", Some(&task.goal)), ("context_hints", task.context_hints.as_ref())]
        {
            if text.is_some_and(|text| text.chars().count() > MAX_TEXT_CHARS) {
                return Err(Failure::invalid(format!(
                    "{name} is over {MAX_TEXT_CHARS} characters."
                )));
            }
        }
        for (name, value, range) in [
            ("max_steps", Some(task.max_steps), STEPS),
            ("max_seconds", Some(task.max_seconds), SECONDS),
            ("max_tokens", Some(task.max_tokens), TOKENS),
            ("observation_limit", task.observation_limit, CONTROLS),
        ] {
            if value.is_some_and(|value| !range.contains(&value)) {
                let (least, most) = range.into_inner();
                return Err(Failure::invalid(format!("{name} must be from {least} to {most}.")));
            }
        }
        task.provider_model.iter().try_for_each(|model| task.provider.check_model(model))?;
        Ok(task)
    }

    /// The JSON schema of what [`Task::parse`] takes.
    pub fn schema() -> Value {
        let text = json!({ "type": "string", "minLength": 1, "maxLength": MAX_TEXT_CHARS });
        let within = |range: RangeInclusive<u32>| json!({ "type": "integer", "minimum": range.start(), "maximum": range.end() });
        json!({
            "type": "object",
            "properties": {
                "provider": { "type": "string", "enum": Provider::ALL },
                "goal": text,
                "provider_model": { "type": "string" },
                "context_hints": text,
                "observation_limit": within(CONTROLS),
                "max_steps": within(STEPS),
                "max_seconds": within(SECONDS),
                "max_tokens": within(TOKENS),
            },
            "required": ["provider", "goal"],
        })
    }
}

/// A task that is read only once its session is found.
pub struct TaskInput(pub(crate) Arguments);

impl Input for TaskInput {
    fn decode(arguments: Arguments) -> Result<Self, Failure> {
        Ok(Self(arguments))
    }

    fn schema() -> Value {
        Task::schema()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(more: Value) -> Result<Task, Failure> {
        let mut body = json!({ "provider": "Gemini", "goal": "Look" }).as_object().unwrap().clone();
        body.extend(more.as_object().unwrap().clone());
        Task::parse(body)
    }

    #[test]
    fn nulls_and_auto_browsers_extra_field_leave_the_defaults() {
        let task = parse(json!({ "max_steps": null, "upload_approved": true })).unwrap();
        assert_eq!((task.provider, task.max_steps, task.max_seconds), (Provider::Gemini, 6, 300));
    }

    #[test]
    fn bad_input_is_refused_by_the_name_of_its_field() {
        for (more, says) in [
            (json!({ "provider": "llama" }), "provider: use openai, claude or gemini"),
            (json!({ "goal": " " }), "goal is empty"),
            (json!({ "goal": "g".repeat(4001) }), "goal is over 4000"),
            (json!({ "max_steps": 0 }), "max_steps must be from 1 to 100"),
            (json!({ "max_tokens": -1 }), "max_tokens: "),
            (json!({ "base_url": "http://127.0.0.1:9" }), "unknown field `base_url`"),
            (json!({ "provider_model": "../files" }), "a model's name"),
            (json!({ "provider_model": "a/b" }), "a model's name"),
            (json!({ "provider_model": "--yolo" }), "a model's name"),
        ] {
            let message = parse(more).unwrap_err().message;
            assert!(message.contains(says), "{message}");
        }
    }
}
