//! From a raw client to Chromium.

use chromiumoxide_cdp::cdp::browser_protocol::input::SetInterceptDragsParams;
use cloche_policy::Policy;
use cloche_protocol::link::RawCall;
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use super::rules::{CallDecision, Situation, judge};
use super::wire::Call;
use super::{Client, Pending, Role, wire};
use crate::files::Kind;
use crate::state::State;
use crate::text::{clip, field, items};

const MAX_PENDING_CALLS: usize = 512;
const MAX_PENDING_BYTES: usize = 64 * 1024 * 1024;
const MAX_BROWSER_CONTEXTS: usize = 20;
const MAX_NOTED: usize = 50;
/// Each of these ends a request's pause.
const RELEASES: [&str; 3] =
    ["Fetch.continueRequest", "Fetch.continueResponse", "Fetch.fulfillRequest"];

pub(super) fn policy_of(state: &State) -> Result<&Policy, Failure> {
    match &state.binding {
        Some(binding) if !state.logins.awaits_restore => Ok(&binding.policy),
        _ => Err(Failure::new(Code::Unavailable, "this browser is not ready. Try again shortly.")),
    }
}

impl Client {
    /// Its answer comes from [`Self::next`]. Fails only for a message that cannot be answered.
    pub fn call(&mut self, text: &str) -> Result<(), Failure> {
        let mut call: Call = serde_json::from_str(text).map_err(|_| {
            Failure::invalid("a message is no CDP call. Send an id, a method and params.")
        })?;
        self.report.calls += 1;
        let outcome = match self.send(&mut call, text.len()) {
            Ok(CallDecision::Pass(_)) => return Ok(()),
            Ok(CallDecision::Pretend | CallDecision::Leave) => Ok("{}"),
            Err(error) => Err(error),
        };
        self.ready.push_back(wire::answer(call.id, call.session_id.as_deref(), outcome));
        Ok(())
    }

    /// Fails with the error to answer with.
    fn send(&mut self, call: &mut Call, bytes: usize) -> Result<CallDecision, Value> {
        let session = call.session_id.clone().unwrap_or_else(|| self.client_session.root.clone());
        let attached = self.targets.sessions.get(&session).ok_or_else(wire::no_such_session)?;
        let mut params = call.take_params().map_err(|failure| wire::error_of(&failure))?;
        if self.role == Role::Outsider && !attached.knows_contexts_of(&params) {
            return Err(wire::no_such_context());
        }
        let (method, to_browser) = (call.method.clone(), attached.is_browser);
        let decision = self.check(&session, to_browser, &method, &mut params, bytes);
        self.note(&method, &params, &decision);
        match &decision {
            Ok(CallDecision::Pass(_)) => {
                let sent = self.client_session.send(&session, &method, call.with_params(&params));
                let busy = Failure::new(Code::Unavailable, "the browser is busy. Try again.");
                let (id, session) = (call.id, call.session_id.clone());
                let browser_context = field(&params, "browserContextId").to_owned();
                let pending = Pending { id, session, method, browser_context, bytes };
                self.pending.insert(sent.ok_or_else(|| wire::error_of(&busy))?, pending);
            }
            Ok(CallDecision::Pretend) => self.wants_downloads |= params["eventsEnabled"] == true,
            Ok(CallDecision::Leave) => self.has_left = true,
            // Clients ignore the failure of these, and the page would wait for ever.
            Err(_) if RELEASES.contains(&method.as_str()) && !to_browser => {
                let fail =
                    json!({ "requestId": params["requestId"], "errorReason": "BlockedByClient" });
                self.client_session.send(&session, "Fetch.failRequest", fail);
            }
            Err(_) => {}
        }
        decision.map_err(|failure| wire::error_of(&failure))
    }

    fn check(
        &self,
        session: &str,
        to_browser: bool,
        method: &str,
        params: &mut Value,
        bytes: usize,
    ) -> Result<CallDecision, Failure> {
        let decision = self.browser.read(|state| {
            self.role.check(state)?;
            let (policy, person) = (policy_of(state)?, state.control.refusal());
            judge(method, params, &Situation { policy, person, to_browser })
        })?;
        self.check_limits(method, bytes)?;
        let target = self.targets.sessions.get(session).map_or("", |it| it.target.as_str());
        match method {
            "DOM.setFileInputFiles" => self.browser.update(|it| give_files(it, target, params))?,
            "Input.setInterceptDrags" => self.take_drags(target, params["enabled"] != true),
            _ => {}
        }
        Ok(decision)
    }

    /// Only the first session that asks for a tab's drags gets them, so ours has to give way.
    pub(super) fn take_drags(&self, target: &str, ours: bool) {
        if let Some(session) =
            self.browser.read(|state| Some(state.tabs.get(target)?.session.clone()))
        {
            self.browser.cdp.post(&session, SetInterceptDragsParams::new(ours));
        }
    }

    fn check_limits(&self, method: &str, bytes: usize) -> Result<(), Failure> {
        let waiting: usize = self.pending.values().map(|pending| pending.bytes).sum();
        let coming = self.pending.values().filter(|pending| pending.method == method);
        let limit = if self.pending.len() >= MAX_PENDING_CALLS
            || waiting + bytes > MAX_PENDING_BYTES
        {
            let most = MAX_PENDING_BYTES >> 20;
            format!("at most {MAX_PENDING_CALLS} calls, of {most} MiB together, may be unanswered.")
        } else if method == "Target.createBrowserContext"
            && self.browser_contexts.len() + coming.count() >= MAX_BROWSER_CONTEXTS
        {
            format!("a client has at most {MAX_BROWSER_CONTEXTS} browser contexts. Close one.")
        } else {
            return Ok(());
        };
        Err(Failure::new(Code::LimitExceeded, limit))
    }

    /// For the audit trail. Scripts, typed text and cookies stay out of it.
    fn note(&mut self, method: &str, params: &Value, decision: &Result<CallDecision, Failure>) {
        let url = Some(field(params, "url")).filter(|_| !method.starts_with("Network."));
        let url = url.and_then(|url| url.split(['?', '#']).next()).filter(|url| !url.is_empty());
        if matches!(decision, Ok(CallDecision::Pretend | CallDecision::Leave))
            || matches!(decision, Ok(CallDecision::Pass(need)) if need.grant().is_none() && url.is_none())
        {
            return;
        }
        let mut call = RawCall {
            method: clip(method, 80),
            url: url.map(|url| self.browser.read(|state| state.secrets.redact_clipped(url, 300))),
            refusal: decision.as_ref().err().cloned(),
            count: 1,
        };
        let noted = &mut self.report.noted;
        if noted.len() >= MAX_NOTED {
            call = RawCall { method: "*".to_owned(), count: 1, ..RawCall::default() };
        }
        match noted.iter_mut().find(|it| RawCall { count: 1, ..(*it).clone() } == call) {
            Some(like) => like.count = like.count.saturating_add(1),
            None => noted.push(call),
        }
    }
}

/// Puts the session's own files in place of the client's paths. Only a path's last part counts,
/// since clients make every name a path on their own machine.
fn give_files(state: &mut State, target: &str, params: &mut Value) -> Result<(), Failure> {
    let path_of = |given: &Value| {
        let name = given.as_str().unwrap_or_default().rsplit(['/', '\\']).next();
        let path = state.files.path(name.unwrap_or_default(), &[Kind::Whole]);
        path.map(|path| path.display().to_string()).map_err(|it| Failure::invalid(it.message))
    };
    let given = items(&params["files"]).iter();
    let files = given.map(path_of).collect::<Result<Vec<_>, _>>()?;
    if let Some(frame) = state.tabs.frames.get(target) {
        let names = Vec::from_iter(
            files.iter().filter_map(|path| path.rsplit('/').next()).map(str::to_owned),
        );
        state.guard.memory.pages.note_files(
            &frame.tab,
            &names,
            crate::files::smallest_size(&files),
        );
    }
    params["files"] = files.into();
    Ok(())
}
