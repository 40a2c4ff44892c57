//! The timeline of a session that records no trace: its calls, from the audit trail.

use cloche_protocol::Failure;
use cloche_protocol::trace::Step;
use cloche_store::{Event, EventFilter, SessionRecord};
use serde_json::{Value, json};

use super::{PAGE, step_json};
use crate::watching::check_operator;
use crate::{Call, Tools};

const EVENTS_AT_ONCE: u32 = 1000;
const MAX_READS: usize = 20;

/// Leaves out what only looks at the session from outside, as the dashboard does.
fn is_step(event: &Event) -> bool {
    let tool = event.action.as_deref().unwrap_or_default();
    let is_look = matches!(tool, "browser_get_session" | "browser_list_sessions");
    tool.starts_with("browser_") && !is_look && event.status != "started"
}

fn call_json(Event { id, timestamp, status, action, identity, details, .. }: &Event) -> Value {
    let ended = timestamp.as_millisecond().unsigned_abs();
    let mut step = Step {
        number: id.unsigned_abs(),
        command: action.clone().unwrap_or_default(),
        arguments: details["commands"].get(0).cloned().unwrap_or_else(|| json!({})),
        started: ended.saturating_sub(details["millis"].as_u64().unwrap_or_default()),
        ended,
        ..Step::default()
    };
    details["page"].as_str().unwrap_or_default().clone_into(&mut step.page.url);
    let mut json = step_json(&step, None, None);
    json["identity"] = json!(identity);
    if status != "ok" {
        let message = details["message"].as_str().unwrap_or_default();
        json["failure"] = json!({ "code": status, "message": message });
    }
    json
}

impl Tools {
    pub(super) async fn timeline_of_calls(
        &self,
        session: &SessionRecord,
        after: i64,
        call: &Call,
    ) -> Result<Value, Failure> {
        check_operator(session, &call.caller)?;
        let mut filter = EventFilter {
            event_type: Some("call".to_owned()),
            namespace: Some(session.namespace.clone()),
            policy: Some(session.policy.clone()),
            session_id: Some(session.id.clone()),
            since: Some(session.created_at),
            after: Some(after),
            limit: Some(EVENTS_AT_ONCE),
            ..EventFilter::default()
        };
        let mut steps = Vec::new();
        for _ in 0..MAX_READS {
            let events = self.more_audit_events(&filter, call).await?;
            steps.extend(events.iter().filter(|event| is_step(event)).map(call_json));
            filter.after = events.get(EVENTS_AT_ONCE as usize - 1).map(|last| last.id);
            if filter.after.is_none() || steps.len() > PAGE as usize {
                break;
            }
        }
        let more = steps.len() > PAGE as usize;
        steps.truncate(PAGE as usize);
        Ok(json!({
            "session_id": session.id,
            "source": "audit",
            "trace_url": null,
            "steps": steps,
            "more": more,
        }))
    }
}
