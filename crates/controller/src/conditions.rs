//! Writing a status condition.

use cloche_lifecycle::Cause;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// Its time moves only when its truth does.
pub(crate) fn set_condition(
    conditions: &mut Vec<Condition>,
    (kind, holds): (&str, bool),
    cause: &Cause,
    generation: Option<i64>,
    now: Timestamp,
) {
    let mut next = Condition {
        type_: kind.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: cause.reason.to_string(),
        message: cause.message.clone(),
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
