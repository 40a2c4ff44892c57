//! Keeping the steps that a browser reports, for a script.

use std::sync::Arc;

use cloche_protocol::Failure;
use cloche_protocol::recording::RecordedStep;
use cloche_sessions::Session;
use cloche_store::Store;
use serde_json::json;

use crate::sessions::{Activity, record_of};
use crate::unavailable;

/// More than an honest browser sends, and more writes than it can cause at once.
const MAX_STEPS_AT_ONCE: usize = 256;
const MAX_STEP_BYTES: usize = 64 * 1024;
const MAX_WRITES: usize = 256;

pub(crate) struct StepLog {
    pub store: Store,
    pub activity: Arc<Activity>,
}

impl StepLog {
    /// Does not wait. Closing or suspending the session does.
    pub fn add(self: &Arc<Self>, session: &Session, steps: Vec<RecordedStep>) {
        if steps.is_empty() {
            return;
        }
        let copies = self.activity.touch(session).copies;
        if copies.len() >= MAX_WRITES {
            return tracing::warn!(session = session.id, "the store is too slow to keep a step");
        }
        let (this, session) = (self.clone(), session.clone());
        copies.spawn(async move {
            if this.write(&session, steps).await.is_err() {
                tracing::warn!(session = session.id, "a step is not kept for export");
            }
        });
    }

    pub async fn write(&self, session: &Session, steps: Vec<RecordedStep>) -> Result<(), Failure> {
        let Some(endpoint) = session.endpoint.as_ref().filter(|_| !steps.is_empty()) else {
            return Ok(());
        };
        let as_json = |step: &RecordedStep| (step.number, json!(step).to_string().into_bytes());
        let steps = steps.iter().take(MAX_STEPS_AT_ONCE).map(as_json);
        let steps = steps.filter(|(_, json)| json.len() <= MAX_STEP_BYTES).collect();
        self.store
            .add_recorded_steps(&record_of(session), &endpoint.pod_id, steps)
            .await
            .map_err(unavailable)
    }
}
