//! What pages send on their WebSockets. A message leaves only after all that came before it.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use url::Url;

use crate::{Request, push_bounded};

pub(crate) const MAX_WAITING: usize = 1000;
pub(crate) const MAX_WAITING_BYTES: usize = 4 * 1024 * 1024;
const MAX_LIKES: usize = 500;
/// From Chromium's word of a message to its arrival at the forwarder.
const TRANSIT: Duration = Duration::from_millis(500);
/// Whole messages, or the values of the field that names a message's action. The digits are
/// Engine.IO's and SignalR's.
const KEEPALIVES: [&str; 7] = ["ping", "pong", "heartbeat", "keepalive", "2", "3", "6"];

pub struct Message {
    pub id: String,
    pub bytes: Vec<u8>,
    pub is_text: bool,
}

#[derive(Default)]
pub struct Messages {
    sockets: HashMap<u64, Socket>,
    /// Numbers both sockets and messages.
    last_number: u64,
    /// Of the messages that pages have sent by themselves.
    likes: VecDeque<u64>,
    hasher: RandomState,
    /// How many more Chromium has told of than have arrived, and when it last told of one.
    in_transit: (i64, Option<Instant>),
}

struct Socket {
    url: Url,
    /// Each with whether it may leave.
    queue: VecDeque<(Message, bool)>,
}

impl Messages {
    pub fn open(&mut self, url: Url) -> u64 {
        self.last_number += 1;
        self.sockets.insert(self.last_number, Socket { url, queue: VecDeque::new() });
        self.last_number
    }

    /// Gives the ids of those that were to leave, and now cannot.
    pub(crate) fn close(&mut self, connection: u64) -> Vec<String> {
        let queue = self.sockets.remove(&connection).into_iter().flat_map(|socket| socket.queue);
        queue.filter(|(_, may_leave)| *may_leave).map(|(message, _)| message.id).collect()
    }

    pub fn has_ready(&self, connection: u64) -> bool {
        self.sockets.get(&connection).is_some_and(Socket::has_ready)
    }

    pub fn take_ready(&mut self, connection: u64) -> Option<Message> {
        let socket = self.sockets.get_mut(&connection).filter(|socket| socket.has_ready())?;
        socket.queue.pop_front().map(|(message, _)| message)
    }

    /// Whether a message is on its way to be judged, or to its site.
    pub fn are_moving(&self, now: Instant) -> bool {
        let (count, told) = self.in_transit;
        count > 0 && told.is_some_and(|at| now < at + TRANSIT)
            || self.sockets.values().any(Socket::has_ready)
    }

    pub(crate) fn announced(&mut self, now: Instant) {
        if !self.sockets.is_empty() {
            self.count_in_transit(1, now);
        }
    }

    /// Either may come first, and a socket that is not read has only the one.
    fn count_in_transit(&mut self, change: i64, now: Instant) {
        let (count, told) = self.in_transit;
        let count = if told.is_some_and(|at| now < at + TRANSIT) { count } else { 0 };
        self.in_transit = (count + change, Some(now));
    }

    /// Queues it, and gives what there is to judge.
    pub(crate) fn arrived(
        &mut self,
        connection: u64,
        bytes: Vec<u8>,
        is_text: bool,
        now: Instant,
    ) -> Option<Request> {
        self.count_in_transit(-1, now);
        self.last_number += 1;
        let (id, socket) =
            (format!("message {}", self.last_number), self.sockets.get_mut(&connection)?);
        let request = Request::message(&id, connection, socket.url.clone(), &bytes);
        socket.queue.push_back((Message { id, bytes, is_text }, false));
        Some(request)
    }

    /// One that leaves at once may be of any size that the forwarder reads.
    pub(crate) fn are_over_the_limit(&self) -> bool {
        let waiting = self.sockets.values().filter(|it| !it.has_ready()).flat_map(|it| &it.queue);
        let (count, bytes) =
            waiting.fold((0, 0), |(count, bytes), (it, _)| (count + 1, bytes + it.bytes.len()));
        count > MAX_WAITING || bytes > MAX_WAITING_BYTES
    }

    pub(crate) fn decide(&mut self, request: &Request, may_leave: bool) {
        let Some(Socket { queue, .. }) =
            request.connection.and_then(|it| self.sockets.get_mut(&it))
        else {
            return;
        };
        let Some(at) = queue.iter().rposition(|(message, _)| message.id == request.network_id)
        else {
            return;
        };
        let Some((message, _)) = queue.remove(at).filter(|_| may_leave) else { return };
        // Or a slow approver would cost the page its socket.
        queue.insert(if is_keepalive(request) { 0 } else { at }, (message, true));
    }

    /// Whether the page has sent its like by itself.
    pub(crate) fn is_familiar(&self, request: &Request) -> bool {
        self.likes.contains(&self.like(request))
    }

    pub(crate) fn learn(&mut self, request: &Request) {
        if !self.is_familiar(request) {
            let like = self.like(request);
            push_bounded(&mut self.likes, like, MAX_LIKES);
        }
    }

    /// The same for messages to one site that differ only in their numbers and ids.
    fn like(&self, request: &Request) -> u64 {
        let is_id = |word: &str| {
            !word.is_empty()
                && (word.bytes().all(|it| it.is_ascii_digit())
                    || word.len() >= 4 && word.bytes().all(|it| it.is_ascii_hexdigit()))
        };
        // Bare text may be what was typed, and then every character counts.
        let text = str::from_utf8(&request.body)
            .ok()
            .filter(|it| request.whole && it.contains(['{', '[']));
        let pieces = text.map(|text| {
            let pieces = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
            Vec::from_iter(pieces.map(|piece| {
                let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
                if is_id(word) { ("0", &piece[word.len()..]) } else { (piece, "") }
            }))
        });
        match pieces {
            Some(pieces) => self.hasher.hash_one((request.url.origin(), pieces)),
            None => request.identity(),
        }
    }
}

impl Socket {
    fn has_ready(&self) -> bool {
        self.queue.front().is_some_and(|(_, may_leave)| *may_leave)
    }
}

pub(crate) fn is_keepalive(request: &Request) -> bool {
    let text = String::from_utf8_lossy(&request.body[..request.body.len().min(101)]).to_lowercase();
    let action = request.content.action_name().map(|it| it.to_lowercase());
    let name = action.as_deref().and_then(|it| Some(it.split_once('=')?.1)).unwrap_or(text.trim());
    request.body.len() <= 100 && KEEPALIVES.contains(&name)
}
