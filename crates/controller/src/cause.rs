//! Why something is as it is, as a condition or an Event tells it.

use cloche_api::Reason;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// An Event's note takes 1 kB at most, and part of a message may come from a pod.
const MAX_MESSAGE_BYTES: usize = 900;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cause {
    pub reason: Reason,
    pub message: String,
}

impl Cause {
    pub fn new(reason: Reason, message: impl AsRef<str>) -> Self {
        Self { reason, message: one_line(message.as_ref(), MAX_MESSAGE_BYTES) }
    }

    /// Sets the condition `kind`. Its time moves only when its truth does.
    pub fn record(
        &self,
        conditions: &mut Vec<Condition>,
        (kind, holds): (&str, bool),
        generation: Option<i64>,
        now: Timestamp,
    ) {
        let mut next = Condition {
            type_: kind.into(),
            status: if holds { "True" } else { "False" }.into(),
            reason: self.reason.to_string(),
            message: self.message.clone(),
            observed_generation: generation,
            last_transition_time: Time(now),
        };
        match conditions.iter_mut().find(|condition| condition.type_ == kind) {
            Some(last) => {
                if last.status == next.status {
                    next.last_transition_time = last.last_transition_time.clone();
                }
                *last = next;
            }
            None => conditions.push(next),
        }
    }
}

pub(crate) fn one_line(text: &str, max_bytes: usize) -> String {
    text[..text.floor_char_boundary(max_bytes)].replace(char::is_control, " ")
}
