//! WebSockets, which Fetch interception misses.
//!
//! Chromium sends them to a port of their own, where the forwarder learns only the host. Their
//! paths come from Chromium's events. A connection cannot be told from another to the same host,
//! so it passes only when every socket that it could be is allowed.

use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::GetIsolateIdParams;
use cloche_policy::Target;
use tokio::time::{Instant, timeout};

use super::Outgoing;
use crate::state::Browser;

const MAX_SOCKETS: usize = 1024;
/// The connection of a socket that its page has closed may outlive the news by a moment.
const LINGER: Duration = Duration::from_millis(500);
const CATCH_UP_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Waiting,
    Allowed,
    Refused,
}

/// The sockets that pages have made, and that have no connection yet.
#[derive(Default)]
pub(super) struct Sockets {
    opening: Vec<Socket>,
    /// One went uncounted, so no connection can be vouched for any more.
    overflowed: bool,
}

struct Socket {
    session: String,
    id: String,
    target: Target,
    standing: Standing,
    closed: Option<Instant>,
}

impl Sockets {
    pub fn created(&mut self, session: &str, request: &Outgoing) {
        self.forget_closed();
        self.overflowed |= self.opening.len() >= MAX_SOCKETS;
        if let Some(target) = Target::of_url(&request.url).ok().filter(|_| !self.overflowed) {
            let (session, id) = (session.to_owned(), request.network_id.clone());
            self.opening.push(Socket {
                session,
                id,
                target,
                standing: Standing::Waiting,
                closed: None,
            });
        }
    }

    pub fn decide(&mut self, id: &str, standing: Standing) {
        if let Some(socket) = self.opening.iter_mut().rfind(|socket| socket.id == id) {
            socket.standing = standing;
        }
    }

    /// `is_closed` takes a socket's session and id.
    pub fn closed(&mut self, is_closed: impl Fn(&str, &str) -> bool) {
        self.opening.retain_mut(|socket| {
            if is_closed(&socket.session, &socket.id) {
                socket.closed.get_or_insert_with(Instant::now);
            }
            socket.closed.is_none() || socket.standing != Standing::Allowed
        });
    }

    fn forget_closed(&mut self) {
        self.opening.retain(|socket| socket.closed.is_none_or(|at| at.elapsed() < LINGER));
    }

    /// `None` while it is too early to say.
    fn admits(&self, target: &Target) -> Option<bool> {
        let own = self.opening.iter().filter(|socket| socket.target == *target);
        let (open, closed): (Vec<_>, Vec<_>) = own.partition(|socket| socket.closed.is_none());
        let has = |standing| open.iter().any(|socket| socket.standing == standing);
        let lingers = closed.iter().any(|it| it.closed.is_some_and(|at| at.elapsed() < LINGER));
        match () {
            () if self.overflowed || open.is_empty() => Some(false),
            () if has(Standing::Refused) => Some(false),
            () if has(Standing::Waiting) || lingers => None,
            () => Some(true),
        }
    }

    fn connect(&mut self, target: &Target) -> Option<bool> {
        let admitted = self.admits(target)?;
        let is_it = |socket: &Socket| socket.target == *target && socket.closed.is_none();
        if let Some(at) = self.opening.iter().position(is_it).filter(|_| admitted) {
            self.opening.remove(at);
        }
        Some(admitted)
    }
}

/// Whether a connection on the socket port may go on. Waits while one is held; the caller gives
/// up when Chromium does.
pub async fn admit_socket(browser: &Browser, target: &Target) -> bool {
    // A page's events come before its answers, so after these we know of every socket so far.
    let sessions = browser.read(|state| state.session_ids());
    let answers = sessions.iter().map(|session| browser.cdp.send(session, GetIsolateIdParams {}));
    if timeout(CATCH_UP_DEADLINE, futures::future::join_all(answers)).await.is_err() {
        return false;
    }
    loop {
        let decided = |state: &crate::state::State| state.guard.sockets.admits(target);
        if browser.until_at(Instant::now() + LINGER, decided).await.is_some()
            && let Some(admitted) = browser.update(|state| state.guard.sockets.connect(target))
        {
            return admitted;
        }
    }
}
