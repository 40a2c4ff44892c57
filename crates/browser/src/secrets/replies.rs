//! The last check of every response, failure, event and status.

use std::mem::take;

use cloche_policy::AllowRule;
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
                let (flows, mut rules) = (take(&mut hold.flows), take(&mut hold.rules));
                rules.retain(|rule| self.is_clean(rule));
                StepResult::Held(Hold { for_approver, flows, rules, ..self.scrub(*hold)? }.into())
            }
            StepResult::Failed(failure) => {
                StepResult::Failed(Failure { message: self.sentence(&failure.message), ..failure })
            }
        };
        // Advice and a release are names of ours, which a password that matches one must not garble.
        let (advice, mut notices) = (report.advice.take(), take(&mut report.notices));
        notices.iter_mut().for_each(|notice| notice.text = self.sentence(&notice.text));
        let release = match records.release.take() {
            Some(Release::Ended(delivery)) => Some(Release::Ended(self.scrub(delivery)?)),
            other => other,
        };
        let report = Report { advice, notices, ..self.scrub(report)? };
        Ok(Response { result, report, records: Records { release, ..self.records(records)? } })
    }

    /// Sites' names stay as they are, or an agent could erase a mark by typing it as a password.
    pub fn records(&self, mut records: Records) -> Result<Records> {
        let (marks, mut load_rules) = (take(&mut records.marks), take(&mut records.load_rules));
        load_rules.retain(|it| self.is_clean(&it.rule));
        let named = records
            .guarded
            .iter_mut()
            .map(|it| (it.rule.take(), take(&mut it.flows), it.allowed_by.take()));
        let named = Vec::from_iter(named);
        let mut records = Records { marks, load_rules, ..self.scrub(records)? };
        for (entry, (rule, flows, allowed_by)) in records.guarded.iter_mut().zip(named) {
            (entry.rule, entry.flows, entry.allowed_by) =
                (rule.filter(|it| self.is_clean(it)), flows, allowed_by);
        }
        Ok(records)
    }

    /// A rule that holds a secret cannot be scrubbed and stay a rule.
    fn is_clean(&self, AllowRule { paths, operations, fields, .. }: &AllowRule) -> bool {
        let text = serde_json::json!([paths, operations, fields]).to_string();
        self.mixed.text(&self.addresses.text(&text)) == text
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
