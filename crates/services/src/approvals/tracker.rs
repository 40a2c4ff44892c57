//! Keeping approvals true to their browsers. A page may be left, or a site may answer, with no call.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Placement;
use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Delivery, EndedHold};
use cloche_sessions::{Backend, BrowserClient, Phase, Session};
use cloche_store::{Approval, Change, Store, Unsettled};
use futures::{StreamExt, stream};
use tokio::time::sleep;

use super::HeldWrites;
use crate::unavailable;

const INTERVAL: Duration = Duration::from_millis(500);
const MAX_STATUS_CALLS: usize = 32;

pub(crate) struct ApprovalTracker {
    pub backend: Arc<dyn Backend>,
    pub store: Store,
    pub client: Arc<BrowserClient>,
    pub writes: Arc<HeldWrites>,
}

impl ApprovalTracker {
    pub async fn track_forever(self: Arc<Self>) {
        let interval =
            if self.backend.placement() == Placement::Local { INTERVAL } else { 2 * INTERVAL };
        loop {
            sleep(interval).await;
            let mut by_browser = HashMap::<_, Vec<_>>::new();
            for one in self.store.unsettled_approvals().await.unwrap_or_default() {
                by_browser
                    .entry((one.session_id.clone(), one.browser.clone()))
                    .or_default()
                    .push(one);
            }
            let all = stream::iter(by_browser.into_values());
            all.for_each_concurrent(MAX_STATUS_CALLS, |own| self.refresh_all(own)).await;
        }
    }

    /// For a decision, which must not be about a write that has gone.
    pub async fn refresh(&self, approval: &Approval) {
        let Approval { id, session_id, browser, hold_id, .. } = approval.clone();
        self.refresh_all(vec![Unsettled { id, session_id, browser, hold_id, in_flight: false }])
            .await;
    }

    /// All of `approvals` are of one browser.
    async fn refresh_all(&self, approvals: Vec<Unsettled>) {
        let Some(Unsettled { session_id, browser, .. }) = approvals.first() else { return };
        let is_it = |it: &Session| it.endpoint.as_ref().is_some_and(|own| own.pod_id == *browser);
        let session = match self.backend.get(session_id).await {
            Ok(session) if is_it(&session) => session,
            // This replica's copy may lag behind the one that made the approval.
            Ok(_) if approvals.iter().any(|it| !it.in_flight) => {
                match self.backend.get_fresh(session_id).await {
                    Ok(now) if !is_it(&now) && now.phase != Phase::Starting => {}
                    Err(failure) if failure.code == Code::SessionNotFound => {}
                    _ => return,
                }
                for one in approvals.iter().filter(|it| !it.in_flight) {
                    self.writes.withdraw(&one.id, "its browser has gone").await;
                }
                return;
            }
            // It has ended, which closes its approvals, or it is another process's.
            _ => return,
        };
        let Some(mut status) = self.client.try_status(&session).await else { return };
        status.ended_holds.retain(|ended| approvals.iter().any(|it| it.hold_id == ended.id));

        record_ended_holds(&self.store, &session, &status.ended_holds).await;
    }
}

pub(crate) async fn record_ended_holds(store: &Store, session: &Session, ended: &[EndedHold]) {
    let Some(endpoint) = &session.endpoint else { return };
    for EndedHold { id, delivery } in ended {
        if let Ok(Some(approval)) = store.approval_for(&endpoint.pod_id, id).await {
            record_delivery(store, &approval, delivery, &Identity::default()).await;
        }
    }
}

/// A failure of the store is in the log, and the tracker tries again.
pub(super) async fn record_delivery(
    store: &Store,
    approval: &Approval,
    delivery: &Delivery,
    by: &Identity,
) {
    let change = match delivery {
        _ if approval.delivery.as_ref() == Some(delivery) => return,
        Delivery::NotSent { reason } if approval.status.is_open() => Change::Close(reason.clone()),
        _ => Change::Deliver(delivery.clone()),
    };
    let _ = store.change_approval(approval, change, by).await.map_err(unavailable);
}
