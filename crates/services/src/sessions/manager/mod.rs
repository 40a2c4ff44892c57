//! Changing a session's browser: resuming, restoring, suspending and closing.

mod reconcile;
mod resume;
mod suspend;

use std::sync::Arc;

use cloche_policy::identity::Identity;
use cloche_protocol::commands::Freeze;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Backend, BrowserClient, Phase, Session};
use cloche_store::Store;

use super::{History, SessionLocks, SessionNotes, SharedLock};
use crate::logins::Vault;
use crate::recorder::Recorder;
use crate::standing::Standings;

pub(crate) struct SessionManager {
    pub backend: Arc<dyn Backend>,
    pub store: Store,
    pub client: Arc<BrowserClient>,
    pub locks: Arc<SessionLocks>,
    pub notes: Arc<SessionNotes>,
    pub vault: Arc<Vault>,
    pub recorder: Arc<Recorder>,
    pub history: Arc<History>,
    pub standings: Arc<Standings>,
}

/// The id may have passed to another session, which the caller was not checked for.
fn same_tenant(session: &Session, now: Session) -> Result<Session, Failure> {
    if (&now.namespace, &now.policy, &now.owner)
        == (&session.namespace, &session.policy, &session.owner)
    {
        return Ok(now);
    }
    let message = format!("session {} has ended. Open a new one.", session.id);
    Err(Failure::new(Code::SessionNotFound, message))
}

impl SessionManager {
    /// Resumes and restores the session if it needs that. It is not suspended until the lock is dropped.
    pub async fn acquire(
        self: &Arc<Self>,
        session: &Session,
        caller: &Identity,
    ) -> Result<(Session, SharedLock), Failure> {
        match self.locks.is_leased(&session.id).await {
            true => self.acquire_after_change(session, caller, false).await,
            false => self.acquire_for_command(session, caller).await,
        }
    }

    /// Spares the store a query, for a command that a frozen browser refuses by itself.
    pub async fn acquire_for_command(
        self: &Arc<Self>,
        session: &Session,
        caller: &Identity,
    ) -> Result<(Session, SharedLock), Failure> {
        let lock = self.locks.shared(&session.id).await?;
        let session = same_tenant(session, self.backend.get(&session.id).await?)?;
        if session.phase == Phase::Failed || self.notes.is_ready(&session) {
            return Ok((session, lock));
        }
        drop(lock);
        self.acquire_after_change(&session, caller, false).await
    }

    /// Waits for any change that is under way. If that froze the browser, either the session is now
    /// resumed, or its suspension has failed or lost its gateway, and `unfreeze` lets it go on.
    pub async fn acquire_after_change(
        self: &Arc<Self>,
        session: &Session,
        caller: &Identity,
        unfreeze: bool,
    ) -> Result<(Session, SharedLock), Failure> {
        let (this, id, session, caller) =
            (self.clone(), &session.id, session.clone(), caller.clone());
        let work = async move {
            let now = this.make_ready(this.refresh(&session).await?, None, &caller).await?;
            if unfreeze {
                this.client.ask(&now, &Freeze { frozen: false }).await?;
            }
            Ok(now)
        };
        let work = Box::pin(work);
        Box::pin(async { self.locks.exclusive(id).await?.run(work).await }).await
    }

    pub async fn close(&self, session: &Session, caller: &Identity) -> Result<(), Failure> {
        self.recorder.flush(session, caller).await;
        self.notes.take_notices(&session.id);
        let set_closing =
            |is_closing| self.history.activity.update(session, |it| it.is_closing = is_closing);
        set_closing(true);
        self.backend.close(&session.id).await.inspect_err(|_| drop(set_closing(false)))?;
        self.history.closed(session, caller).await;
        Ok(())
    }

    /// For whoever has the exclusive lock, which another replica may have had a moment ago.
    async fn refresh(&self, session: &Session) -> Result<Session, Failure> {
        same_tenant(session, self.backend.get_fresh(&session.id).await?)
    }
}
