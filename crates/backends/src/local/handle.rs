//! How the backend's callers reach one session's task.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cloche_protocol::Failure;
use cloche_sessions::{Phase, Session, not_found};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(super) type Reply = oneshot::Sender<Result<Session, Failure>>;

/// Each is answered once the session has come to rest.
pub(super) enum Request {
    Open,
    Suspend,
    Resume { headed: Option<bool> },
}

#[derive(Clone)]
pub(super) struct Handle {
    pub session: watch::Sender<Session>,
    /// Until then it is not listed.
    pub is_admitted: Arc<AtomicBool>,
    /// Closes once the task has ended.
    pub requests: mpsc::Sender<(Request, Reply)>,
    pub end: CancellationToken,
}

impl Handle {
    pub fn listed(&self) -> Option<Session> {
        let is_listed = self.is_admitted.load(Ordering::SeqCst) && !self.end.is_cancelled();
        is_listed.then(|| self.session.borrow().clone())
    }

    pub async fn ask(&self, request: Request) -> Result<Session, Failure> {
        let session = self.session.borrow().clone();
        // Its task may be waiting for a slow browser.
        if session.phase == Phase::Active && !matches!(request, Request::Suspend) {
            return Ok(session);
        }
        let (reply, answer) = oneshot::channel();
        let _ = self.requests.send((request, reply)).await;
        answer.await.unwrap_or_else(|_| Err(not_found(&session.id)))
    }
}
