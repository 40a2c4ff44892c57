//! The latest calls that came with an idempotency key, and their answers.

use std::collections::VecDeque;

use aws_lc_rs::digest::{SHA256, digest};
use cloche_protocol::saved::KeyedCall;
use cloche_protocol::{
    AnyCommand, Code, Download, Failure, FileInfo, PageState, Report, Response, StepResult,
};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Done, Result};

const REMEMBERED_CALLS: usize = 64;
/// Past this, the oldest answers are forgotten early. Their keys stay, so nothing runs twice.
const REMEMBERED_BYTES: usize = 16 * 1024 * 1024;
const MAX_SAVED_ANSWER_BYTES: usize = 32 * 1024;
const RAN_BEFORE: &str =
    "This call ran before the session was suspended, and was not run again. Take a new snapshot.";

type SharedResponse = Shared<BoxFuture<'static, Response>>;

/// What a saved state holds of a response: nothing that holds only in this browser, such as refs.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedAnswer {
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<PageState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Value::is_null")]
    data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<FileInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    downloads: Vec<Download>,
}

/// The newest first.
#[derive(Default)]
pub struct KeyedCalls(VecDeque<Remembered>);

struct Remembered {
    key: String,
    digest: String,
    response: SharedResponse,
}

/// The command did not run, and comes again. So it spends no key, and takes no news with it.
pub fn is_put_off(response: &Response) -> bool {
    response.failure().is_some_and(|it| matches!(it.code, Code::AwaitsRestore | Code::AwaitsFiles))
}

fn ready(response: Response) -> SharedResponse {
    std::future::ready(response).boxed().shared()
}

impl KeyedCalls {
    /// The answer of the call that has this key. Starts the command if there is none.
    pub fn run_once(
        &mut self,
        key: String,
        command: AnyCommand,
        start: impl FnOnce(AnyCommand) -> BoxFuture<'static, Response>,
    ) -> SharedResponse {
        let digest = hex::encode(digest(&SHA256, json!(command).to_string().as_bytes()));
        self.0.retain(|call| !call.response.peek().is_some_and(is_put_off));
        match self.0.iter().find(|call| call.key == key) {
            Some(call) if call.digest == digest => call.response.clone(),
            Some(_) => {
                let problem =
                    "this idempotency key was used for another call. Use a new key for each call.";
                ready(Failure::invalid(problem).into())
            }
            None => {
                let response = start(command).shared();
                self.0.push_front(Remembered { key, digest, response: response.clone() });
                self.trim();
                response
            }
        }
    }

    /// For the session's next browser.
    pub fn save(&self) -> Vec<KeyedCall> {
        let saved = |Remembered { key, digest, response }: &Remembered| {
            let response = response.clone().now_or_never().filter(|it| !is_put_off(it))?;
            Some(KeyedCall {
                key: key.clone(),
                digest: digest.clone(),
                answer: saved_answer(response),
            })
        };
        self.0.iter().filter_map(saved).collect()
    }

    pub fn restore(&mut self, calls: Vec<KeyedCall>) {
        for KeyedCall { key, digest, answer } in calls {
            self.0.push_back(Remembered { key, digest, response: ready(restored_answer(answer)) });
        }
        self.0.truncate(REMEMBERED_CALLS);
    }

    fn trim(&mut self) {
        self.0.truncate(REMEMBERED_CALLS);
        let mut bytes = 0;
        for call in &mut self.0 {
            let Some(image) = call.response.peek().and_then(|it| it.report.image.as_ref()) else {
                continue;
            };
            bytes += image.base64.len();
            if bytes > REMEMBERED_BYTES {
                let gone =
                    "this call has run, and its picture is no longer kept. Take a new screenshot.";
                call.response = ready(Failure::new(Code::NotFound, gone).into());
            }
        }
    }
}

fn saved_answer(Response { result, report, .. }: Response) -> Value {
    let Report { page, text, file, downloads, .. } = report;
    let answer = match result {
        StepResult::Done(data) => Ok(SavedAnswer { page, text, data, file, downloads }),
        StepResult::Held(_) => Err(Failure::new(
            Code::ApprovalClosed,
            "this call has run, and its write was held. Its approval says what became of that.",
        )),
        StepResult::Failed(failure) => Err(failure),
    };
    Some(json!(answer)).filter(|it| it.to_string().len() <= MAX_SAVED_ANSWER_BYTES).into()
}

fn restored_answer(answer: Value) -> Response {
    let answer: Result<SavedAnswer> =
        serde_json::from_value(answer).unwrap_or(Ok(Default::default()));
    let mut response =
        answer.map_or_else(Response::from, |SavedAnswer { page, text, data, file, downloads }| {
            Done {
                output: data,
                report: Report { page, text, file, downloads, ..Report::default() },
            }
            .into()
        });
    response.report.notices = vec![RAN_BEFORE.into()];
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_answer_keeps_the_form_that_stores_hold() {
        for stored in [
            json!({ "Ok": { "page": { "url": "u", "title": "t" }, "text": "a", "data": { "set": 1 } } }),
            json!({ "Err": { "code": "not_found", "message": "no dialog is open." } }),
        ] {
            assert_eq!(saved_answer(restored_answer(stored.clone())), stored);
        }
    }
}
