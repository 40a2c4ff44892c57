//! Recording sessions from their start to their end, however they were opened and however they end.

use std::collections::HashMap;
use std::sync::Arc;

use cloche_policy::Placement;
use cloche_policy::identity::{Identity, Reach, Role};
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Backend, Phase, Policies, Session, bounds};
use cloche_store::{Ending, Error, Event, EventFilter, SessionRecord, Store};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::activity::{Activity, SessionKey};
use super::record_of;
use crate::unavailable;

pub(crate) struct History {
    pub backend: Arc<dyn Backend>,
    pub policies: Policies,
    pub store: Store,
    pub activity: Arc<Activity>,
    pub stop: CancellationToken,
}

fn ending_of(session: &Session) -> Option<Ending> {
    let mut reason = session.reason.clone().unwrap_or_default();
    bounds::cut(&mut reason, 1000);
    (session.phase == Phase::Failed).then(|| Ending::now("failed", reason))
}

fn closed_by_a_call() -> Ending {
    Ending::now("closed", "a caller closed it")
}

impl History {
    /// Should the store fail, [`Self::sync`] makes up for it.
    pub async fn opened(&self, session: &Session, caller: &Identity) {
        let added = self.store.add_session(&record_of(session), self.is_local(), caller).await;
        let _ = added.map_err(unavailable);
    }

    pub async fn closed(&self, session: &Session, caller: &Identity) {
        let record = record_of(session);
        let recorded = async {
            self.store.add_session(&record, self.is_local(), &Identity::default()).await?;
            let ending = ending_of(session).unwrap_or_else(closed_by_a_call);
            self.store.end_session(&record, ending, caller).await?;
            self.store.settle_approvals().await
        };
        let _ = recorded.await.map_err(unavailable);
    }

    /// Brings the store up to date with the backend, as far as the store allows.
    pub async fn sync(&self) -> Result<(), Failure> {
        // In this order, a session that opens in between is not taken for one that has ended.
        let known = self.store.running_sessions(self.is_local()).await;
        let live = self.backend.list().await?;
        let recorded = async { self.record_changes(known?, &live).await };
        let _ = recorded.await.map_err(unavailable);
        Ok(())
    }

    async fn record_changes(
        &self,
        known: Vec<SessionRecord>,
        live: &[Session],
    ) -> Result<(), Error> {
        let nobody = Identity::default();
        let mut gone: HashMap<_, _> =
            known.into_iter().map(|it| (SessionKey::from(&it), it)).collect();
        for session in live {
            let is_known = gone.remove(&session.into()).is_some();
            if self.activity.get(session).is_some_and(|usage| usage.is_failure_recorded) {
                continue;
            }
            if !is_known && session.phase != Phase::Starting {
                self.store.add_session(&record_of(session), self.is_local(), &nobody).await?;
            }
            if let Some(ending) = ending_of(session) {
                self.store.end_session(&record_of(session), ending, &nobody).await?;
                self.activity.update(session, |usage| usage.is_failure_recorded = true);
            }
        }
        for record in gone.values() {
            if self.is_gone(record).await {
                self.store.end_session(record, self.why_gone(record).await?, &nobody).await?;
            }
        }
        self.activity.prune(live);
        self.store.settle_approvals().await
    }

    /// This replica's list may not show yet what another has just opened.
    async fn is_gone(&self, known: &SessionRecord) -> bool {
        match self.backend.get(&known.id).await {
            Ok(session) => SessionKey::from(&session) != known.into(),
            Err(failure) => failure.code == Code::SessionNotFound,
        }
    }

    /// Newest first. Other replicas may have served them.
    async fn last_calls(&self, session: &SessionRecord) -> Result<Vec<Event>, Error> {
        if self.is_local() {
            return Ok(Vec::new());
        }
        let filter = EventFilter {
            event_type: Some("call".into()),
            session_id: Some(session.id.clone()),
            since: Some(session.created_at),
            ..EventFilter::default()
        };
        let everywhere = Reach { namespace: None, policy: None, role: Role::Admin };
        self.store.flush().await?;
        self.store.events(&filter, &[everywhere], false).await
    }

    async fn why_gone(&self, session: &SessionRecord) -> Result<Ending, Error> {
        let calls = self.last_calls(session).await?;
        let (used, now) = (self.activity.get(session), Timestamp::now());
        let driven = calls.iter().find(|call| call.details["effect"].is_string());
        let last = driven.map(|call| call.timestamp).max(used.as_ref().map(|it| it.last));
        let quiet = now.duration_since(last.unwrap_or(session.created_at));
        let closing = calls.iter().find(|call| call.action.as_deref() == Some("browser_close"));
        let closing = closing.is_some_and(|call| ["started", "ok"].contains(&&*call.status));
        let policy = self.policies.named(&session.namespace, &session.policy);
        let idle =
            policy.is_some_and(|it| quiet.unsigned_abs() >= it.limits.idle_timeout.duration());
        let known = self.backend.why_ended(&session.id, &session.policy, session.created_at);
        let is_expired = session.expires_at.is_some_and(|end| end <= now);
        Ok(if closing || used.is_some_and(|used| used.is_closing) {
            closed_by_a_call()
        } else if let Some(known) = known.filter(|_| self.is_local() || !is_expired) {
            Ending::now("closed", known)
        } else if is_expired {
            Ending::now("closed", "its ttl ran out")
        } else if self.is_local() && self.stop.is_cancelled() {
            Ending::interrupted()
        } else if self.is_local() {
            Ending::now("closed", "the call that opened it was given up")
        } else if idle {
            Ending::now("closed", "it was idle for limits.idleTimeout")
        } else {
            Ending::now("closed", "its BrowserSession was deleted")
        })
    }

    /// A cluster's sessions outlive the gateway. Local ones end with it.
    pub async fn interrupt_all(&self) -> Result<(), Error> {
        if self.is_local() {
            for session in self.store.running_sessions(true).await? {
                let live = self.backend.get(&session.id).await.is_ok();
                let ending =
                    if live { Ending::interrupted() } else { self.why_gone(&session).await? };
                self.store.end_session(&session, ending, &Identity::default()).await?;
            }
        }
        self.store.settle_approvals().await
    }

    fn is_local(&self) -> bool {
        self.backend.placement() == Placement::Local
    }
}
