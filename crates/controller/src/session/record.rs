//! Writes a session's status, and tells of it in Events and metrics.

use cloche_api::{Activity, READY, Reason};
use cloche_lifecycle::{Cause, Step, between};
use jiff::Timestamp;
use kube::runtime::events::EventType;
use serde_json::{Value, json};

use super::snapshot::Snapshot;
use super::status::{next_status, readiness};
use crate::children::pod;
use crate::context::{Context, Error};
use crate::metrics::METRICS;

/// Writes the status if it has changed, and tells of a new reason.
pub(super) async fn record(
    seen: &mut Snapshot,
    step: &Step,
    context: &Context,
    now: Timestamp,
) -> Result<(), Error> {
    let status = next_status(seen, step, &context.settings, now);
    if status == seen.session.status {
        return Ok(());
    }
    let was_active = seen.is_active();
    let last_reason = seen.session.status.condition(READY).map(|ready| ready.reason.clone());
    let patch = merge_patch(json!(seen.session.status), json!(status));
    let news = news(&seen.session.status.activity, &status.activity);
    seen.session = context.write_status(&seen.session, &patch).await?;
    context.index.lock().note_live(&seen.session);
    for (severity, cause) in news {
        context.publish_event(&seen.session, severity, &cause).await;
    }
    let Some((ready, cause)) = readiness(step) else { return Ok(()) };
    let reason = cause.reason.to_string();
    if status.has_failed() {
        METRICS.endings.with_label_values(&[&reason]).inc();
    } else if seen.is_active() && !was_active {
        let is_cold = status.pod_name == Some(pod::name(&seen.session));
        METRICS.starts.with_label_values(&[if is_cold { "cold" } else { "warm" }]).inc();
        if !status.resumed {
            METRICS.start_seconds.observe(between(seen.created(), now).as_secs_f64());
        }
    }
    let routine = [
        Reason::NetworkPolicyPending,
        Reason::PodStarting,
        Reason::BrowserStarting,
        Reason::Restoring,
    ];
    if status.has_failed() || last_reason != Some(reason) && !routine.contains(&cause.reason) {
        let is_normal = ready || cause.reason == Reason::Suspended;
        let severity = if is_normal { EventType::Normal } else { EventType::Warning };
        context.publish_event(&seen.session, severity, &cause).await;
    }
    Ok(())
}

/// One Event for all the new hosts, and one for all the new approvals.
fn news(before: &Activity, after: &Activity) -> Vec<(EventType, Cause)> {
    let added = |before: &[String], after: &[String]| {
        let added = Vec::from_iter(after.iter().filter(|it| !before.contains(it)).cloned());
        (!added.is_empty()).then(|| added.join(", "))
    };
    let refused = added(&before.refused_hosts, &after.refused_hosts).map(|hosts| {
        (EventType::Warning, Cause::new(Reason::HostRefused, format!("the policy refused {hosts}")))
    });
    let pending = added(&before.pending_approvals, &after.pending_approvals).map(|ids| {
        let message = format!("a person must decide on {ids}, in the dashboard");
        (EventType::Normal, Cause::new(Reason::ApprovalPending, message))
    });
    refused.into_iter().chain(pending).collect()
}

/// A merge patch removes only the fields that it sets to null.
fn merge_patch(old: Value, mut new: Value) -> Value {
    if let (Value::Object(old), Some(fields)) = (old, new.as_object_mut()) {
        for (name, _) in old {
            fields.entry(name).or_insert(Value::Null);
        }
    }
    new
}
