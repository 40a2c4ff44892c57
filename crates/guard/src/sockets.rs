//! WebSockets, which Fetch interception misses.
//!
//! Chromium sends them to a port of their own, where the forwarder learns only the host. Their
//! paths come from Chromium's events. A connection cannot be told from another to the same host,
//! so it passes only when every socket that it could be is allowed.

use std::time::{Duration, Instant};

use cloche_policy::Target;

use crate::Request;

const MAX_SOCKETS: usize = 1024;
/// The connection of a socket that its page has closed may outlive the news by a moment.
pub const SOCKET_LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
enum SocketState {
    Waiting,
    Allowed,
    Refused,
}

/// The sockets that pages have made, and that have no connection yet.
#[derive(Default)]
pub struct Sockets {
    opening: Vec<Socket>,
    /// One went uncounted, so no connection can be vouched for any more.
    overflowed: bool,
}

struct Socket {
    session: String,
    id: String,
    target: Target,
    state: SocketState,
    closed: Option<Instant>,
}

impl Sockets {
    pub(crate) fn created(&mut self, session: &str, request: &Request, now: Instant) {
        self.opening.retain(|socket| socket.closed.is_none_or(|at| now < at + SOCKET_LINGER));
        self.overflowed |= self.opening.len() >= MAX_SOCKETS;
        if let Some(target) = Target::of_url(&request.url).ok().filter(|_| !self.overflowed) {
            let (session, id) = (session.to_owned(), request.network_id.clone());
            self.opening.push(Socket {
                session,
                id,
                target,
                state: SocketState::Waiting,
                closed: None,
            });
        }
    }

    pub(crate) fn decide(&mut self, id: &str, is_allowed: bool) {
        if let Some(socket) = self.opening.iter_mut().rfind(|socket| socket.id == id) {
            socket.state = if is_allowed { SocketState::Allowed } else { SocketState::Refused };
        }
    }

    /// `is_closed` takes a socket's session and id.
    pub(crate) fn closed(&mut self, is_closed: impl Fn(&str, &str) -> bool, now: Instant) {
        self.opening.retain_mut(|socket| {
            if is_closed(&socket.session, &socket.id) {
                socket.closed.get_or_insert(now);
            }
            socket.closed.is_none() || socket.state != SocketState::Allowed
        });
    }

    /// `None` while it is too early to say.
    pub fn admits(&self, target: &Target, now: Instant) -> Option<bool> {
        let own = self.opening.iter().filter(|socket| socket.target == *target);
        let (open, closed): (Vec<_>, Vec<_>) = own.partition(|socket| socket.closed.is_none());
        let has = |state| open.iter().any(|socket| socket.state == state);
        let lingers = closed.iter().any(|it| it.closed.is_some_and(|at| now < at + SOCKET_LINGER));
        match () {
            () if self.overflowed || open.is_empty() => Some(false),
            () if has(SocketState::Refused) => Some(false),
            () if has(SocketState::Waiting) || lingers => None,
            () => Some(true),
        }
    }

    /// The same for a connection that has come. One that is admitted uses its socket up.
    pub fn connect(&mut self, target: &Target, now: Instant) -> Option<bool> {
        let admitted = self.admits(target, now)?;
        let is_it = |socket: &Socket| socket.target == *target && socket.closed.is_none();
        if let Some(at) = self.opening.iter().position(is_it).filter(|_| admitted) {
            self.opening.remove(at);
        }
        Some(admitted)
    }
}
