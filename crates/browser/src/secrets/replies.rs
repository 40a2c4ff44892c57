//! The last check of every response, failure, event and status.

use cloche_protocol::{Code, Failure, Hold, Records, Release, Report, Response, StepResult};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{ContentKind, Redactor, Secrets};
use crate::Result;

pub struct ReplyRedactor {
    addresses: Redactor,
    page_text: Redactor,
    /// For text with refs, roles and sentences of ours in it.
    mixed: Redactor,
}

impl ReplyRedactor {
    pub fn new(secrets: &Secrets) -> Self {
        let page_text = secrets.redactor(ContentKind::PageText);
        let addresses = secrets.redactor(ContentKind::Traffic);
        Self { addresses, mixed: page_text.distinctive(), page_text }
    }

    pub fn response(&self, response: Response) -> Response {
        self.try_response(response).unwrap_or_else(Response::from)
    }

    fn try_response(
        &self,
        Response { result, mut report, mut records }: Response,
    ) -> Result<Response> {
        let result = match result {
            StepResult::Done(mut output) => {
                self.member("", &mut output);
                StepResult::Done(output)
            }
            StepResult::Held(mut hold) => {
                // It has been masked by rules of its own, and the gateway shows it to no agent.
                let for_approver = hold.for_approver.take();
                StepResult::Held(Hold { for_approver, ..self.scrub(*hold)? }.into())
            }
            StepResult::Failed(failure) => {
                StepResult::Failed(Failure { message: self.sentence(&failure.message), ..failure })
            }
        };
        // Advice and a release are names of ours, which a password that matches one must not garble.
        let (advice, mut notices) = (report.advice.take(), std::mem::take(&mut report.notices));
        notices.iter_mut().for_each(|notice| notice.text = self.sentence(&notice.text));
        let release = match records.release.take() {
            Some(Release::Ended(delivery)) => Some(Release::Ended(self.scrub(delivery)?)),
            other => other,
        };
        let report = Report { advice, notices, ..self.scrub(report)? };
        Ok(Response { result, report, records: Records { release, ..self.scrub(records)? } })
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
                    "reason" | "action" => self.sentence(text),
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
