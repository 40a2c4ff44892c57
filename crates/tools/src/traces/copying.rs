//! Copying a session's recorded steps from its browser to the store.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::commands::ReadTrace;
use cloche_protocol::trace::{Recorded, Step};
use cloche_protocol::{Extras, Failure};
use cloche_sessions::Session;
use cloche_store::steps::NewStep;
use tokio::time::timeout;

use super::internal;
use crate::Tools;
use crate::audit::unavailable;
use crate::drive::endpoint_of;
use crate::sessions::record_of;

const DEADLINE: Duration = Duration::from_secs(20);
/// More than an honest browser can have waiting.
const MAX_READS: usize = 16;
const MAX_STEPS_AT_ONCE: usize = 2000;

/// The browsers that a copy is running for, and whether each has had a command since it began.
static COPYING: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());

fn copying() -> MutexGuard<'static, BTreeMap<String, bool>> {
    COPYING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the browser's copy, unless another round is due.
fn is_due_again(browser: &str) -> bool {
    let mut all = copying();
    let again = all.get_mut(browser).is_some_and(std::mem::take);
    if !again {
        all.remove(browser);
    }
    again
}

fn new_step(mut step: Step) -> Option<NewStep> {
    let jpeg = |base64: Option<String>| {
        STANDARD.decode(base64?).ok().filter(|bytes| bytes.starts_with(&[0xff, 0xd8]))
    };
    let (before, after) = (jpeg(step.before.take()), jpeg(step.after.take()));
    let (number, json) = (step.number.try_into().ok()?, serde_json::to_vec(&step).ok()?);
    Some(NewStep { number, json, before, after })
}

impl Tools {
    /// After each command. It does not wait.
    pub(crate) fn keep_steps(&self, session: &Session) {
        let Some(endpoint) = session.endpoint.as_ref().filter(|_| session.settings.trace) else {
            return;
        };
        let browser = endpoint.pod_id.clone();
        if *copying().entry(browser.clone()).and_modify(|again| *again = true).or_default() {
            return;
        }
        let (tools, session) = (self.clone(), session.clone());
        self.uses.touch(&session).copies.spawn(async move {
            tools.keep_last_steps(&session).await;
            while is_due_again(&browser) {
                tools.keep_last_steps(&session).await;
            }
        });
    }

    /// Before a browser ends.
    pub(crate) async fn keep_last_steps(&self, session: &Session) {
        if session.settings.trace
            && session.endpoint.is_some()
            && !matches!(timeout(DEADLINE, self.copy_steps(session)).await, Ok(Ok(())))
        {
            tracing::warn!(session = session.id, "the newest steps of a trace are not kept");
        }
    }

    async fn copy_steps(&self, session: &Session) -> Result<(), Failure> {
        let (endpoint, policy) = (endpoint_of(session)?, self.policy_of(session)?);
        let (browser, key) = (&endpoint.pod_id, self.backend.gateway_key());
        for _ in 0..MAX_READS {
            let after = self.store.last_step_of(browser).await.map_err(unavailable)?;
            let (read, extras) =
                (ReadTrace { after: after.unsigned_abs() }.into(), Extras::default());
            // Larger than an answer to a model may be. The link and the store bound it.
            let reply = self.links.run(endpoint, key, &read, &extras, &policy).await;
            let Recorded { steps, more, .. } =
                serde_json::from_value(reply.map_err(internal)?.data).map_err(internal)?;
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
