//! The last check of every reply, failure, event and status.

use cloche_protocol::{Code, Failure, Hold, Reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Matter, Redactor};
use crate::state::State;

pub struct Outgoing {
    addresses: Redactor,
    page_text: Redactor,
    /// For text with refs, roles and sentences of ours in it.
    mixed: Redactor,
}

impl Outgoing {
    pub fn new(state: &State) -> Self {
        let page_text = state.redactor(Matter::PageText);
        let addresses = state.redactor(Matter::Traffic);
        Self { addresses, mixed: page_text.distinctive(), page_text }
    }

    pub fn outcome(&self, mut outcome: Result<Reply, Failure>) -> Result<Reply, Failure> {
        // It has been masked by rules of its own, and the gateway shows it to no agent.
        let copy = hold_in(&mut outcome).and_then(|hold| hold.for_approver.take());
        let mut scrubbed = match outcome {
            Ok(reply) => self.scrub(reply),
            Err(Failure { code, message, advice, so_far }) => Err(Failure {
                code,
                advice,
                message: self.sentence(&message),
                so_far: self.scrub(so_far)?,
            }),
        };
        if let Some(hold) = hold_in(&mut scrubbed) {
            hold.for_approver = copy;
        }
        scrubbed
    }

    /// Goes by the serialised form, so that no field can be forgotten.
    pub fn scrub<T: Serialize + DeserializeOwned>(&self, message: T) -> Result<T, Failure> {
        let scrubbed = serde_json::to_value(message).and_then(|mut value| {
            self.member("", &mut value);
            serde_json::from_value(value)
        });
        scrubbed.map_err(|_| Failure::new(Code::Internal, "the answer could not be scrubbed."))
    }

    fn member(&self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) => {
                *text = match key {
                    "base64" | "mime_type" | "kind" | "fate" => return,
                    "state" if text == "not_sent" => return,
                    "url" => self.mixed.text(&self.addresses.text(text)),
                    "title" | "message" => self.page_text.text(text),
                    "notices" | "reason" | "action" => self.sentence(text),
                    _ => self.mixed.text(text),
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.member(key, item)),
            Value::Object(members) => {
                members.iter_mut().for_each(|(key, item)| self.member(key, item));
            }
            _ => {}
        }
    }

    /// In a sentence of ours, what comes from elsewhere stands in quotes.
    fn sentence(&self, sentence: &str) -> String {
        let sentence = self.mixed.text(sentence);
        let scrub = |(at, part): (usize, &str)| match at % 2 {
            0 => part.to_owned(),
            _ if part.contains("://") => self.addresses.text(part),
            _ => self.page_text.text(part),
        };
        let mut escaped = false;
        let parts = sentence.split(|character| {
            let is_quote = character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            is_quote
        });
        parts.enumerate().map(scrub).collect::<Vec<_>>().join("\"")
    }
}

fn hold_in(outcome: &mut Result<Reply, Failure>) -> Option<&mut Hold> {
    outcome.as_mut().err()?.so_far.as_mut()?.hold.as_mut()
}
