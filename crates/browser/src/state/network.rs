//! The log of requests. Bodies stay in Chromium's own bounded buffer until they are asked for.

use std::collections::VecDeque;

use cloche_guard::{ConnectError, FAILED_REQUEST, REFUSED_CONNECTION, push_bounded};
use cloche_policy::Target;
use cloche_policy::redaction::HIDDEN;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::Tabs;
use crate::cdp::Event;
use crate::secrets::{ContentKind, Redactor, Secrets, is_credential_header};
use crate::text::{clip, field};

const MAX_REQUESTS: usize = 1000;
/// So many blocked requests outlast the others, which a page could otherwise push them out with.
const MAX_KEPT_BLOCKED: usize = 200;
const MAX_CONNECT_ERRORS: usize = 200;
const MAX_HEADERS: usize = 40;
const MAX_HEADER_BYTES: usize = 300;
const MAX_POST_BYTES: usize = 4096;

#[derive(Clone)]
pub struct NetworkEntry {
    /// Counts the session's requests, from 1.
    pub number: u64,
    pub id: String,
    pub session: String,
    pub tab: String,
    pub frame: String,
    pub loader: String,
    pub method: String,
    /// Redacted, so that a filter cannot search what is hidden.
    pub url: String,
    /// CDP's resource type, such as `Document` or `Fetch`.
    pub kind: String,
    pub status: Option<u16>,
    pub mime: String,
    pub bytes: u64,
    pub request_headers: Map<String, Value>,
    pub response_headers: Map<String, Value>,
    pub post_data: Option<String>,
    pub started: Instant,
    /// When the last part of the response came.
    pub last_received: Option<Instant>,
    pub ended: Option<Instant>,
    pub failure: Option<String>,
    pub blocked: bool,
    /// Marked as failed by us, because its page went away.
    orphaned: bool,
}

impl NetworkEntry {
    /// What stays the same from one round of a poll to the next.
    pub fn endpoint(&self) -> String {
        format!("{} {}", self.method, self.url.split('?').next().unwrap_or_default())
    }

    /// Whether the page gave it up, as it does when a navigation turns into a download.
    pub fn was_aborted(&self) -> bool {
        self.failure.as_deref() == Some("net::ERR_ABORTED")
    }

    /// A blocked host has its own line, and a request that its page gave up is no news.
    pub fn has_failed(&self) -> bool {
        self.failure.is_some() && !self.blocked && !self.orphaned && !self.was_aborted()
    }

    fn respond(&mut self, response: &Value, redactor: &Redactor) {
        self.status = response["status"].as_u64().and_then(|status| status.try_into().ok());
        self.mime = clip(field(response, "mimeType"), 100);
        self.response_headers = headers(&response["headers"], redactor);
        self.last_received = Some(Instant::now());
    }
}

/// Where the forwarder met an error.
#[derive(PartialEq)]
pub enum Stage {
    Connect,
    Handshake,
    /// With the request's path.
    Request(String),
}

#[derive(Default)]
pub struct NetworkLog {
    entries: VecDeque<NetworkEntry>,
    /// How many requests the session has made.
    pub seen: u64,
    connect_errors: VecDeque<(Target, Stage, ConnectError)>,
}

impl NetworkLog {
    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &NetworkEntry> {
        self.entries.iter()
    }

    /// The hops of a redirect share one id.
    pub fn newest(&self, id: &str) -> Option<&NetworkEntry> {
        self.entries.iter().rfind(|entry| entry.id == id)
    }

    pub fn newest_mut(&mut self, id: &str) -> Option<&mut NetworkEntry> {
        self.entries.iter_mut().rfind(|entry| entry.id == id)
    }

    /// Why the forwarder last failed to reach the host of an address.
    pub fn connect_error(&self, url: &str) -> Option<ConnectError> {
        self.cause_of(url, REFUSED_CONNECTION)
    }

    /// What the forwarder knows of the cause, when Chromium gives this error.
    pub fn cause_of(&self, url: &str, error: &str) -> Option<ConnectError> {
        let url: url::Url = url.parse().ok()?;
        let stage = match () {
            () if error.contains(REFUSED_CONNECTION) => Stage::Connect,
            () if error.contains("net::ERR_CERT") => Stage::Handshake,
            () if error.contains(FAILED_REQUEST) => Stage::Request(url.path().to_owned()),
            () => return None,
        };
        let target = Target::of_url(&url).ok()?;
        let found = self.connect_errors.iter().rfind(|it| it.0 == target && it.1 == stage);
        found.map(|(.., error)| error.clone())
    }

    pub fn add_connect_error(&mut self, target: Target, stage: Stage, error: ConnectError) {
        push_bounded(&mut self.connect_errors, (target, stage, error), MAX_CONNECT_ERRORS);
    }

    pub(super) fn apply(&mut self, event: &Event, tabs: &Tabs, secrets: &Secrets) {
        let params = event.params;
        let id = field(params, "requestId");
        let now = Instant::now();
        let known = self.entries.iter().rposition(|request| request.id == id);
        match (event.method, known) {
            ("Network.requestWillBeSent", _) => {
                if let Some(at) = known.filter(|_| params["redirectResponse"].is_object()) {
                    let redactor = secrets.redactor(ContentKind::Traffic);
                    self.entries[at].respond(&params["redirectResponse"], &redactor);
                    self.entries[at].ended = Some(now);
                }
                self.add(event, tabs, secrets, &params["request"], field(params, "type"));
            }
            ("Network.webSocketCreated", _) => self.add(event, tabs, secrets, params, "WebSocket"),
            (
                "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived",
                Some(at),
            ) => {
                let redactor = secrets.redactor(ContentKind::Traffic);
                self.entries[at].respond(&params["response"], &redactor);
                // A cross-site frame's document is asked for in one session and arrives in another.
                event.session.clone_into(&mut self.entries[at].session);
            }
            ("Network.dataReceived", Some(at)) => {
                self.entries[at].last_received = Some(now);
                self.entries[at].bytes += params["dataLength"].as_u64().unwrap_or_default();
            }
            ("Network.loadingFinished", Some(at)) => {
                let request = &mut self.entries[at];
                // A beacon outlives its page. Chromium's error page, though, finishes a failed request.
                request.failure.take_if(|_| request.orphaned);
                request.ended = Some(now);
            }
            ("Network.webSocketClosed", Some(at)) => self.entries[at].ended = Some(now),
            ("Network.loadingFailed" | "Network.webSocketFrameError", Some(at)) => {
                let said = [
                    field(params, "errorText"),
                    field(params, "errorMessage"),
                    field(params, "blockedReason"),
                ];
                let error = said.into_iter().find(|text| !text.is_empty()).unwrap_or("failed");
                let why = self.cause_of(&self.entries[at].url, error);
                let request = &mut self.entries[at];
                request.ended = Some(now);
                request.orphaned = false;
                request.blocked = matches!(why, Some(ConnectError::Blocked(_)));
                request.failure =
                    Some(why.map_or_else(|| clip(error, 200), |it| it.reason().to_owned()));
            }
            _ => {}
        }
    }

    fn add(&mut self, event: &Event, tabs: &Tabs, secrets: &Secrets, request: &Value, kind: &str) {
        let url = field(request, "url");
        if !url.starts_with("http") && !url.starts_with("ws") {
            return;
        }
        self.seen += 1;
        let redactor = secrets.redactor(ContentKind::Traffic);
        let request = NetworkEntry {
            number: self.seen,
            id: field(event.params, "requestId").to_owned(),
            session: event.session.to_owned(),
            tab: tabs.sessions.get(event.session).cloned().unwrap_or_default(),
            frame: field(event.params, "frameId").to_owned(),
            loader: field(event.params, "loaderId").to_owned(),
            method: clip(request["method"].as_str().unwrap_or("GET"), 20),
            url: redactor.clipped(url, 2000),
            kind: clip(kind, 30),
            status: None,
            mime: String::new(),
            bytes: 0,
            request_headers: headers(&request["headers"], &redactor),
            response_headers: Map::new(),
            post_data: request["postData"]
                .as_str()
                .map(|body| redactor.clipped(body, MAX_POST_BYTES)),
            started: Instant::now(),
            last_received: None,
            ended: None,
            failure: None,
            blocked: false,
            orphaned: false,
        };
        if self.entries.len() >= MAX_REQUESTS {
            let oldest = self.entries.iter().take(MAX_KEPT_BLOCKED + 1).position(|it| !it.blocked);
            self.entries.remove(oldest.unwrap_or(0));
        }
        self.entries.push_back(request);
    }

    /// Chromium says no more of a request whose page has gone.
    pub(super) fn fail(&mut self, cause: &str, is_orphan: impl Fn(&NetworkEntry) -> bool) {
        for request in
            self.entries.iter_mut().filter(|request| request.ended.is_none() && is_orphan(request))
        {
            request.ended = Some(Instant::now());
            request.failure = Some(cause.to_owned());
            request.orphaned = true;
        }
    }
}

/// Few are ever asked for, so only those that must be cut are scrubbed here.
fn headers(all: &Value, redactor: &Redactor) -> Map<String, Value> {
    let shown = |(name, value): (&String, &Value)| {
        let name = clip(&name.to_lowercase(), 100);
        let value = match value.as_str().unwrap_or_default() {
            _ if is_credential_header(&name) => HIDDEN.to_owned(),
            long if long.len() > MAX_HEADER_BYTES => redactor.clipped(long, MAX_HEADER_BYTES),
            short => short.to_owned(),
        };
        (name, value.into())
    };
    all.as_object().into_iter().flatten().take(MAX_HEADERS).map(shown).collect()
}
