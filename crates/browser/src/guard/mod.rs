//! The I/O around `cloche-guard`: Chromium's events become its events, and its effects Chromium's
//! commands.

mod approver;
mod hold;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

pub use approver::Masker;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{ContinueRequestParams, FailRequestParams};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use chromiumoxide_cdp::cdp::js_protocol::runtime::GetIsolateIdParams;
use cloche_guard::{
    ConnectError, Context, Effect, Event as GuardEvent, Frame, Guard, Request, SOCKET_LINGER,
};
use cloche_policy::{Placement, Policy, Target};
pub use hold::{describe_hold, describe_proposal};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::cdp::{BROWSER, Event};
use crate::emulation;
use crate::state::{Browser, State, Tabs};
use crate::text::{field, items};

const CATCH_UP_DEADLINE: Duration = Duration::from_secs(10);
/// Lists no host.
static UNBOUND: LazyLock<Policy> = LazyLock::new(Policy::default);

/// What `Fetch.enable` takes. It is on from the start: it would miss documents that loaded before.
pub fn interception() -> Value {
    json!({ "patterns": [{ "urlPattern": "*" }], "handleAuthRequests": true })
}

impl State {
    /// Gives the guard an input, and carries out its effects.
    pub fn with_guard<T>(&mut self, input: impl FnOnce(&mut Guard, &Context) -> T) -> T {
        let binding = self.binding.as_deref();
        let context = Context {
            now: Instant::now(),
            policy: binding.map_or(&UNBOUND, |binding| &binding.policy),
            placement: binding.map_or(Placement::Cluster, |binding| binding.placement),
            person_has_control: self.control.is_taken(),
            is_restoring: self.logins.is_opening_tabs,
            redact: &|text| self.secrets.redact(text),
            connect_error: &|url, error| self.network.cause_of(url.as_str(), error),
        };
        let result = input(&mut self.guard, &context);
        self.guard.take_effects().into_iter().for_each(|effect| self.carry_out(effect));
        result
    }

    pub fn tell_guard(&mut self, event: GuardEvent) {
        self.with_guard(|guard, context| guard.handle(event, context));
    }

    /// Runs after the rest of the state has seen the event.
    pub fn guard_event(&mut self, event: &Event) {
        let Event { session, method, params } = *event;
        let network_id = field(params, "requestId");
        let tab = self
            .tabs
            .tab_of(session)
            .filter(|_| method.starts_with("Page."))
            .cloned()
            .unwrap_or_default();
        let answered = |response: &Value, redirect_of| {
            let status = response["status"].as_u64().and_then(|it| it.try_into().ok());
            GuardEvent::Answered { network_id, status, redirect_of }
        };
        let event = match method {
            // Before it is bound, the browser has no way out and nothing to report to.
            "Fetch.requestPaused" => match self.binding.as_ref().and(paused(params, &self.tabs)) {
                Some(request) => GuardEvent::Paused(request.into()),
                None => {
                    let (paused_id, is_document) =
                        (network_id.to_owned(), params["resourceType"] == "Document");
                    return self.carry_out(Effect::Fail { paused_id, is_document });
                }
            },
            "Network.webSocketCreated" => {
                let Ok(url) = field(params, "url").parse() else { return };
                let mut request = Request::socket(network_id, url);
                request.frame.tab = self.tabs.tab_of(session).cloned();
                GuardEvent::SocketCreated { session, request: request.into() }
            }
            "Network.webSocketFrameSent" => GuardEvent::MessageAnnounced,
            "Network.webSocketClosed" => GuardEvent::SocketClosed { network_id },
            "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived" => {
                answered(&params["response"], None)
            }
            "Network.requestWillBeSent" if params["redirectResponse"].is_object() => {
                let response = &params["redirectResponse"];
                answered(response, Some(field(response, "url")))
            }
            "Network.loadingFailed" | "Network.webSocketFrameError" => {
                let error = params["errorText"].as_str().unwrap_or(field(params, "errorMessage"));
                GuardEvent::Failed { network_id, error }
            }
            "Page.frameNavigated" => {
                let frame = field(&params["frame"], "id");
                GuardEvent::PageLeft {
                    session,
                    tab: &tab,
                    frame,
                    url: field(&params["frame"], "url").parse().ok(),
                }
            }
            "Page.frameAttached" => {
                let [frame, parent] = ["frameId", "parentFrameId"].map(|name| field(params, name));
                GuardEvent::FrameAttached { tab: &tab, frame, parent }
            }
            "Page.frameDetached" if params["reason"] != "swap" => {
                GuardEvent::FrameRemoved(field(params, "frameId"))
            }
            _ => return,
        };
        self.tell_guard(event);
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Continue { paused_id, headers } => {
                let headers =
                    self.binding.as_ref().and_then(|it| emulation::headers(&it.setup, &headers));
                let unchanged = ContinueRequestParams::new(paused_id);
                self.cdp.post(BROWSER, ContinueRequestParams { headers, ..unchanged });
            }
            Effect::Replace { paused_id, headers, body } => {
                let headers =
                    headers.iter().map(|(name, value)| json!({ "name": name, "value": value }));
                let replaced = json!({
                    "requestId": paused_id,
                    "postData": STANDARD.encode(body),
                    "headers": headers.collect::<Vec<_>>(),
                });
                drop(self.cdp.send_raw(BROWSER, "Fetch.continueRequest", replaced));
            }
            Effect::Fail { paused_id, is_document } => {
                // Any other reason would put an error page in place of the one that is shown.
                let reason =
                    if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
                self.cdp.post(BROWSER, FailRequestParams::new(paused_id, reason));
            }
            Effect::Notify(sentence) => self.notices.add(sentence),
            Effect::Announce(entry) => self.notices.announce("write", json!(entry)),
            Effect::HostBlocked { target, reason } => {
                self.note_connect_error(target, ConnectError::Blocked(reason));
            }
            Effect::Explain { network_id, cause } => {
                if let Some(entry) = self.network.newest_mut(&network_id) {
                    (entry.failure, entry.blocked) = (Some(cause), true);
                }
            }
        }
    }
}

fn paused(params: &Value, tabs: &Tabs) -> Option<Request> {
    let (shown, frame_id) = (&params["request"], field(params, "frameId"));
    let [id, network_id, resource] =
        ["requestId", "networkId", "resourceType"].map(|name| field(params, name));
    let (method, url) = (shown["method"].as_str()?, field(shown, "url").parse().ok()?);
    let mut request = Request::new(id, network_id, resource, method, url);
    let frame = tabs.frames.get(frame_id);
    request.frame = Frame {
        id: frame_id.to_owned(),
        tab: frame.map(|frame| frame.tab.clone()),
        has_own_session: frame.is_some_and(|frame| frame.has_own_session),
        has_document: frame.is_some_and(|frame| frame.committed.is_some()),
    };
    let headers = shown["headers"].as_object().into_iter().flatten();
    request.headers = headers.map(|(name, value)| (name.to_lowercase(), value.clone())).collect();
    if shown["hasPostData"] == true {
        let (mut body, mut whole) = (Vec::new(), shown["postDataEntries"].is_array());
        for entry in items(&shown["postDataEntries"]) {
            match entry["bytes"].as_str().and_then(|bytes| STANDARD.decode(bytes).ok()) {
                Some(bytes) => body.extend(bytes),
                None => whole = false,
            }
        }
        request.set_body(body, whole);
    }
    Some(request)
}

/// Runs for the life of the browser.
pub async fn expire_holds(browser: Arc<Browser>) {
    loop {
        let deadline = browser.until(|state| state.guard.next_deadline()).await;
        let earlier = |state: &State| state.guard.next_deadline().filter(|new| *new < deadline);
        browser.until_at(deadline.into(), earlier).await;
        browser.update(|state| state.tell_guard(GuardEvent::Tick));
    }
}

/// Whether a connection on the socket port may go on. Waits while one is held; the caller gives
/// up when Chromium does.
pub async fn admit_socket(browser: &Browser, target: &Target) -> bool {
    // A page's events come before its answers, so after these we know of every socket so far.
    let ask = |session: &String| browser.cdp.send(session, GetIsolateIdParams {});
    let answers: Vec<_> = browser.read(|state| state.tabs.sessions().map(ask).collect());
    if timeout(CATCH_UP_DEADLINE, futures::future::join_all(answers)).await.is_err() {
        return false;
    }
    let decided = |state: &State| state.guard.sockets.admits(target, Instant::now());
    let connect = |state: &mut State| state.guard.sockets.connect(target, Instant::now());
    loop {
        if timeout(SOCKET_LINGER, browser.until(decided)).await.is_ok()
            && let Some(admitted) = browser.update(connect)
        {
            return admitted;
        }
    }
}
