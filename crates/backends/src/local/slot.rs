//! What the backend's callers and one session's task share.

use std::time::Duration;

use cloche_policy::Policy;
use cloche_protocol::{Code, Failure};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use cloche_sessions::{Phase, Session};
use cloche_sessions::{not_found, nothing_to_suspend};

const FREE_DEADLINE: Duration = Duration::from_secs(10);

pub(super) struct Slot {
    /// The task frees its browser when the endpoint is taken away, and starts one on `Starting`.
    pub state: watch::Sender<Session>,
    pub ports: watch::Sender<Vec<u16>>,
    /// Held for as long as there is a child or its folder.
    pub browser: Mutex<()>,
    pub end: CancellationToken,
    /// Cancelled once the task has ended.
    pub gone: CancellationToken,
}

impl Slot {
    pub fn new(session: Session, end: CancellationToken) -> Self {
        let (state, gone) = (watch::Sender::new(session), CancellationToken::new());
        Self { state, ports: watch::Sender::default(), browser: Mutex::default(), end, gone }
    }

    pub fn session(&self) -> Session {
        self.state.borrow().clone()
    }

    pub fn is_current(&self) -> bool {
        !self.end.is_cancelled()
    }

    pub fn holds_place_of(&self, policy: &Policy) -> bool {
        let session = self.state.borrow();
        self.is_current()
            && (&session.namespace, &session.policy) == (&policy.namespace, &policy.name)
            && matches!(session.phase, Phase::Starting | Phase::Active)
    }

    /// Waits until the browser has started, or has failed to.
    pub async fn started(&self) -> Result<Session, Failure> {
        let mut state = self.state.subscribe();
        let settled = async { drop(state.wait_for(|it| it.phase != Phase::Starting).await) };
        let ended = self.end.run_until_cancelled(settled).await.is_none();
        match self.session() {
            session if ended => Err(not_found(&session.id)),
            Session { reason: Some(reason), .. } => {
                let message = format!("the browser did not start: {reason}");
                Err(Failure::new(Code::SessionFailed, message))
            }
            session => Ok(session),
        }
    }

    pub async fn suspend(&self) -> Result<(), Failure> {
        let mut before = Phase::Active;
        self.state.send_modify(|session| {
            before = session.phase;
            if before == Phase::Active {
                session.phase = Phase::Suspended;
                session.endpoint = None;
                session.wants_suspend = false;
            }
        });
        match before {
            // A resume that came at once may hold it by now.
            Phase::Active => drop(timeout(FREE_DEADLINE, self.browser.lock()).await),
            Phase::Suspended => {}
            Phase::Starting | Phase::Failed => return Err(nothing_to_suspend()),
        }
        Ok(())
    }
}
