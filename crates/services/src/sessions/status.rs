//! Tells a cluster's sessions of their refused hosts and waiting approvals, for `kubectl` to show.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Host;
use cloche_policy::identity::{Reach, Role};
use cloche_protocol::Failure;
use cloche_sessions::Backend;
use cloche_store::{Event, EventFilter, Store};
use tokio::time::sleep;

use crate::unavailable;

/// Also the most often that a session is written to.
const INTERVAL: Duration = Duration::from_secs(3);
const MAX_EVENTS: u32 = 1000;

pub(crate) async fn publish_forever(backend: Arc<dyn Backend>, store: Store) {
    let mut seen = None;
    loop {
        match publish(&*backend, &store, seen).await {
            Ok(last) => seen = Some(last),
            Err(failure) => tracing::warn!(%failure, "sessions do not show their activity yet"),
        }
        sleep(INTERVAL).await;
    }
}

/// Takes and gives the id of the last audit event that has been looked at.
async fn publish(backend: &dyn Backend, store: &Store, seen: Option<i64>) -> Result<i64, Failure> {
    let last = store.last_event_id().await.map_err(unavailable)?;
    let live = backend.list().await?;
    if live.is_empty() {
        return Ok(last);
    }
    let (after, limit) = (Some(seen.unwrap_or(last)), Some(MAX_EVENTS));
    let filter = EventFilter { refused: true, after, limit, ..EventFilter::default() };
    let everywhere = [Reach { namespace: None, policy: None, role: Role::Admin }];
    let refusals = store.events(&filter, &everywhere, false).await.map_err(unavailable)?;
    let mut refused = HashMap::<_, Vec<&Event>>::new();
    for event in &refusals {
        refused.entry(event.session_id.as_deref()).or_default().push(event);
    }
    let mut pending = HashMap::<_, Vec<_>>::new();
    for (browser, id) in store.pending_approval_ids().await.map_err(unavailable)?.into_iter().rev()
    {
        pending.entry(browser).or_default().push(id);
    }
    for session in &live {
        let events = refused.remove(&Some(&*session.id)).unwrap_or_default().into_iter();
        // An earlier session may have had this id.
        let hosts = (events.filter(|it| it.timestamp >= session.created_at))
            .filter_map(|it| it.details["host"].as_str()?.parse::<Host>().ok());
        let hosts = Vec::from_iter(hosts.map(|host| host.to_string()));
        let waiting = session.endpoint.as_ref().and_then(|it| pending.remove(&it.pod_id));
        if let Err(failure) =
            backend.show_activity(&session.id, &hosts, &waiting.unwrap_or_default()).await
        {
            tracing::warn!(session = session.id, %failure, "its activity is not shown");
        }
    }
    Ok(refusals.get(MAX_EVENTS as usize - 1).map_or(last, |event| event.id))
}
