//! Keeping approvals true to their browsers. A page may be left, or a site may answer, with no call.

use std::collections::HashMap;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Delivery, EndedHold};
use cloche_sessions::{Phase, Session};
use cloche_store::{Approval, Change, Unsettled};
use futures::{StreamExt, stream};
use tokio::time::sleep;

use crate::audit::unavailable;
use crate::{Tools, bounds};

const ROUND: Duration = Duration::from_millis(500);
const MAX_LOOKS_AT_ONCE: usize = 32;

impl Tools {
    pub(crate) async fn follow_approvals(self) {
        loop {
            sleep(if self.is_local() { ROUND } else { 2 * ROUND }).await;
            let mut by_browser = HashMap::<_, Vec<_>>::new();
            for one in self.store.unsettled_approvals().await.unwrap_or_default() {
                by_browser
                    .entry((one.session_id.clone(), one.browser.clone()))
                    .or_default()
                    .push(one);
            }
            let all = stream::iter(by_browser.into_values());
            all.for_each_concurrent(MAX_LOOKS_AT_ONCE, |own| self.catch_up_with(own)).await;
        }
    }

    /// For a decision, which must not be about a write that has gone.
    pub(super) async fn catch_up_on(&self, approval: &Approval) {
        let Approval { id, session_id, browser, hold_id, .. } = approval.clone();
        self.catch_up_with(vec![Unsettled { id, session_id, browser, hold_id, in_flight: false }])
            .await;
    }

    /// All of `approvals` are of one browser.
    async fn catch_up_with(&self, approvals: Vec<Unsettled>) {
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
                    self.withdraw_approval(&one.id, "its browser has gone").await;
                }
                return;
            }
            // It has ended, which closes its approvals, or it is another process's.
            _ => return,
        };
        let Some(mut status) = self.status_of(&session).await else { return };
        status.ended_holds.retain(|ended| approvals.iter().any(|it| it.hold_id == ended.id));
        bounds::ended_holds(&mut status.ended_holds);
        self.end_approvals(&session, &status.ended_holds).await;
    }

    pub(crate) async fn end_approvals(&self, session: &Session, ended: &[EndedHold]) {
        let Some(endpoint) = &session.endpoint else { return };
        for EndedHold { id, delivery } in ended {
            if let Ok(Some(approval)) = self.store.approval_for(&endpoint.pod_id, id).await {
                self.note_delivery(&approval, delivery, &Identity::default()).await;
            }
        }
    }

    /// A failure of the store is in the log, and the next round tries again.
    pub(super) async fn note_delivery(
        &self,
        approval: &Approval,
        delivery: &Delivery,
        by: &Identity,
    ) {
        let change = match delivery {
            _ if approval.delivery.as_ref() == Some(delivery) => return,
            Delivery::NotSent { reason } if approval.status.is_open() => {
                Change::Close(reason.clone())
            }
            _ => Change::Deliver(delivery.clone()),
        };
        let _ = self.store.change_approval(approval, change, by).await.map_err(unavailable);
    }

    /// Closes an approval that nobody waits for any more, and has its browser drop the write.
    pub async fn withdraw_approval(&self, id: &str, reason: &str) {
        let (nobody, close) = (Identity::default(), Change::Close(reason.to_owned()));
        if let Ok(Some(approval)) = self.store.approval(id).await
            && let Ok(true) = self.store.change_approval(&approval, close, &nobody).await
        {
            Box::pin(self.drop_write(&approval, &nobody)).await;
        }
    }
}
