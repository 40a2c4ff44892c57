//! The latest calls that came with an idempotency key, and their answers.

use std::collections::VecDeque;

use aws_lc_rs::digest::{SHA256, digest};
use cloche_protocol::saved::KeyedCall;
use cloche_protocol::{Code, Command, Failure, Reply, reply_in};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use serde_json::{Value, json};

const REMEMBERED_CALLS: usize = 64;
/// Past this, the oldest answers are forgotten early. Their keys stay, so nothing runs twice.
const REMEMBERED_BYTES: usize = 16 * 1024 * 1024;
const MAX_SAVED_ANSWER_BYTES: usize = 32 * 1024;
const RAN_BEFORE: &str =
    "This call ran before the session was suspended, and was not run again. Take a new snapshot.";

type Outcome = Result<Reply, Failure>;
type Answer = Shared<BoxFuture<'static, Outcome>>;

/// The newest first.
#[derive(Default)]
pub struct KeyedCalls(VecDeque<Remembered>);

struct Remembered {
    key: String,
    digest: String,
    outcome: Answer,
}

/// The command did not run, and comes again. So it spends no key, and takes no news with it.
pub fn is_put_off(outcome: &Outcome) -> bool {
    matches!(outcome, Err(Failure { code: Code::AwaitsRestore | Code::AwaitsFiles, .. }))
}

fn ready(outcome: Outcome) -> Answer {
    std::future::ready(outcome).boxed().shared()
}

impl KeyedCalls {
    /// The answer of the call that has this key. Starts the command if there is none.
    pub fn run_once(
        &mut self,
        key: String,
        command: Command,
        start: impl FnOnce(Command) -> BoxFuture<'static, Outcome>,
    ) -> Answer {
        let digest = hex::encode(digest(&SHA256, json!(command).to_string().as_bytes()));
        self.0.retain(|call| !call.outcome.peek().is_some_and(is_put_off));
        match self.0.iter().find(|call| call.key == key) {
            Some(call) if call.digest == digest => call.outcome.clone(),
            Some(_) => ready(Err(Failure::invalid(
                "this idempotency key was used for another call. Use a new key for each call.",
            ))),
            None => {
                let outcome = start(command).shared();
                self.0.push_front(Remembered { key, digest, outcome: outcome.clone() });
                self.trim();
                outcome
            }
        }
    }

    /// For the session's next browser.
    pub fn save(&self) -> Vec<KeyedCall> {
        let saved = |Remembered { key, digest, outcome }: &Remembered| {
            let outcome = outcome.clone().now_or_never().filter(|it| !is_put_off(it))?;
            Some(KeyedCall { key: key.clone(), digest: digest.clone(), answer: lasting(outcome) })
        };
        self.0.iter().filter_map(saved).collect()
    }

    pub fn restore(&mut self, calls: Vec<KeyedCall>) {
        for KeyedCall { key, digest, answer } in calls {
            let mut outcome = serde_json::from_value(answer).unwrap_or(Ok(Reply::default()));
            reply_in(&mut outcome).notices = vec![RAN_BEFORE.to_owned()];
            self.0.push_back(Remembered { key, digest, outcome: ready(outcome) });
        }
        self.0.truncate(REMEMBERED_CALLS);
    }

    fn trim(&mut self) {
        self.0.truncate(REMEMBERED_CALLS);
        let mut bytes = 0;
        for call in &mut self.0 {
            let Some(Ok(Reply { image: Some(image), .. })) = call.outcome.peek() else { continue };
            bytes += image.base64.len();
            if bytes > REMEMBERED_BYTES {
                let gone =
                    "this call has run, and its picture is no longer kept. Take a new screenshot.";
                call.outcome = ready(Err(Failure::new(Code::NotFound, gone)));
            }
        }
    }
}

/// An answer without what holds only in this browser, such as refs and held writes.
fn lasting(outcome: Outcome) -> Value {
    let outcome = match outcome {
        Ok(Reply { page, text, data, file, downloads, .. }) => {
            Ok(Reply { page, text, data, file, downloads, ..Reply::default() })
        }
        Err(Failure { code: Code::ApprovalRequired, .. }) => Err(Failure::new(
            Code::ApprovalClosed,
            "this call has run, and its write was held. Its approval says what became of that.",
        )),
        Err(failure) => Err(Failure { so_far: None, ..failure }),
    };
    Some(json!(outcome)).filter(|it| it.to_string().len() <= MAX_SAVED_ANSWER_BYTES).into()
}
