//! Copying a session's recorded steps from its browser to the store.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::Failure;
use cloche_protocol::commands::ReadTrace;
use cloche_protocol::trace::{Recorded, Step};
use cloche_sessions::{BrowserClient, Session, endpoint_of};
use cloche_store::Store;
use cloche_store::steps::NewStep;
use parking_lot::Mutex;
use tokio::time::timeout;

use crate::sessions::{Activity, record_of};
use crate::unavailable;

const DEADLINE: Duration = Duration::from_secs(20);
/// More than an honest browser can have waiting.
const MAX_READS: usize = 16;
const MAX_STEPS_AT_ONCE: usize = 2000;

pub(crate) struct TraceCopier {
    pub store: Store,
    pub client: Arc<BrowserClient>,
    pub activity: Arc<Activity>,
    /// The browsers that a copy is running for, and whether each has had a command since it began.
    pub running: Mutex<HashMap<String, bool>>,
}

fn new_step(mut step: Step) -> Option<NewStep> {
    let jpeg = |base64: Option<String>| {
        STANDARD.decode(base64?).ok().filter(|bytes| bytes.starts_with(&[0xff, 0xd8]))
    };
    let (before, after) = (jpeg(step.before.take()), jpeg(step.after.take()));
    let (number, json) = (step.number.try_into().ok()?, serde_json::to_vec(&step).ok()?);
    Some(NewStep { number, json, before, after })
}

impl TraceCopier {
    /// After each command. It does not wait.
    pub fn copy_soon(self: &Arc<Self>, session: &Session) {
        let Some(endpoint) = session.endpoint.as_ref().filter(|_| session.settings.trace) else {
            return;
        };
        let browser = endpoint.pod_id.clone();
        if *self
            .running
            .lock()
            .entry(browser.clone())
            .and_modify(|again| *again = true)
            .or_default()
        {
            return;
        }
        let (this, session) = (self.clone(), session.clone());
        self.activity.touch(&session).copies.spawn(async move {
            this.copy(&session).await;
            while this.is_due_again(&browser) {
                this.copy(&session).await;
            }
        });
    }

    /// Ends the browser's copy, unless another round is due.
    fn is_due_again(&self, browser: &str) -> bool {
        let mut all = self.running.lock();
        let again = all.get_mut(browser).is_some_and(std::mem::take);
        if !again {
            all.remove(browser);
        }
        again
    }

    pub async fn copy(&self, session: &Session) {
        if session.settings.trace
            && session.endpoint.is_some()
            && !matches!(timeout(DEADLINE, Box::pin(self.copy_steps(session))).await, Ok(Ok(())))
        {
            tracing::warn!(session = session.id, "the newest steps of a trace are not kept");
        }
    }

    async fn copy_steps(&self, session: &Session) -> Result<(), Failure> {
        let browser = &endpoint_of(session)?.pod_id;
        for _ in 0..MAX_READS {
            let after = self.store.last_step_of(browser).await.map_err(unavailable)?.unsigned_abs();
            let (Recorded { steps, more, .. }, _) =
                self.client.ask(session, &ReadTrace { after }).await?;
            let more = more || steps.len() > MAX_STEPS_AT_ONCE;
            let steps =
                Vec::from_iter(steps.into_iter().take(MAX_STEPS_AT_ONCE).filter_map(new_step));
            if !steps.is_empty() {
                let added = self.store.add_steps(&record_of(session), browser, steps).await;
                added.map_err(unavailable)?;
            }
            if !more {
                break;
            }
        }
        Ok(())
    }
}
