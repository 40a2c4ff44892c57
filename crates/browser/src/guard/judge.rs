//! The verdict on each request.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::{ContinueRequestParams, FailRequestParams};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use cloche_policy::risk::{Evidence, Finding, Source, is_telemetry};
use cloche_policy::{Kind, Policy, Refusal, RequestClass, Target};
use cloche_protocol::{Binding, Code, Failure, Fate};
use serde_json::Value;

use super::sockets::Standing;
use super::{Claim, Outgoing};
use crate::cdp::{BROWSER, Event};
use crate::state::{State, Unreached, push_bounded};
use crate::text::field;

/// The page gets no answer to these, so nothing can be waiting on them.
const UNANSWERED: [&str; 2] = ["Ping", "CSPViolationReport"];
const REMEMBERED_SHAPES: usize = 200;
const LISTED: &str = "a rule lists its method";
const BY_MODE: &str = "the mode is Allow";

pub(super) enum Verdict {
    Read,
    Send(&'static str),
    Hold(Finding),
    Drop,
    Refuse(Refusal),
}

impl State {
    /// Runs after the rest of the state has seen the event.
    pub fn apply_guard(&mut self, event: &Event) {
        let (params, id) = (event.params, field(event.params, "requestId"));
        if event.method.starts_with("Network.") {
            self.note_landing(event);
        }
        match event.method {
            "Fetch.requestPaused" => match Outgoing::paused(params) {
                Some(request) => self.guard_request(request),
                None => self.fail_paused(id, ErrorReason::BlockedByClient),
            },
            "Network.webSocketCreated" => {
                if let Some(socket) = Outgoing::socket(id, field(params, "url")) {
                    self.guard.sockets.created(event.session, &socket);
                    self.guard_request(socket);
                }
            }
            "Network.loadingFailed" | "Network.webSocketFrameError" => {
                self.abandon_hold(id);
                self.explain_failure(id);
            }
            "Network.webSocketClosed" => {
                self.guard.sockets.closed(|_, own| own == id);
                self.abandon_hold(id);
            }
            "Page.frameNavigated" => self.page_left(event.session, field(&params["frame"], "id")),
            "Inspector.targetCrashed" => {
                let crashed = self.tabs.iter().filter(|tab| tab.crashed).map(|tab| tab.id.clone());
                Vec::from_iter(crashed)
                    .iter()
                    .for_each(|it| self.end_approvals_of(it, "its page crashed"));
            }
            "Target.detachedFromTarget" => {
                self.guard.sockets.closed(|session, _| session == params["sessionId"]);
                let tabs: Vec<_> = self.tabs.iter().map(|tab| tab.id.clone()).collect();
                self.drop_holds("its tab was closed", |held| !tabs.contains(&held.claim.tab));
            }
            _ => {}
        }
    }

    fn page_left(&mut self, session: &str, frame: &str) {
        if self.tab(frame).is_some() {
            self.guard.sockets.closed(|own, _| own == session);
            self.guard.given_file.remove(frame);
            self.guard.report.new_page();
        }
        if let Some(claim) = self.guard.claim.as_mut().filter(|claim| claim.tab == frame) {
            (claim.owns_scripts, claim.revisits) = (false, false);
        }
        self.end_approvals_of(frame, "its page was left");
    }

    fn guard_request(&mut self, request: Outgoing) {
        // Before it is bound, the browser has no way out and nothing to report to.
        let Some(binding) = self.binding.clone() else { return self.stop(&request) };
        if self.resume_parked(&request) {
            return;
        }
        match self.judge(&binding, &request) {
            Verdict::Read => self.send(&request),
            Verdict::Send(_) if self.refuse_resubmission(&request) => {}
            Verdict::Send(reason) => self.let_out(&request, reason, None),
            Verdict::Hold(_) | Verdict::Drop if self.rejoin_hold(&request) => {}
            Verdict::Hold(finding) => self.hold(request, finding),
            Verdict::Drop => {
                push_bounded(&mut self.guard.unprompted, request.shape(), REMEMBERED_SHAPES);
                self.drop_unasked(&request);
            }
            Verdict::Refuse(refusal) => self.refuse(&binding, &request, &refusal),
        }
    }

    /// Chromium sends a form again when its answer is reloaded, and asks nobody. True if this is that.
    fn refuse_resubmission(&mut self, request: &Outgoing) -> bool {
        let name = self.name(request);
        let is_its_page = |claim: &&mut Claim| {
            claim.revisits && request.is_document() && claim.tab == request.frame
        };
        let Some(claim) = self.guard.claim.as_mut().filter(is_its_page) else { return false };
        let problem = format!(
            "that page is the answer to {name}, which loading it would send again. Nothing was \
             sent. Navigate to its address, or submit the form again if you mean to."
        );
        claim.refusal = Some(Failure::new(Code::NotActionable, problem));
        self.stop(request);
        self.note(request, Fate::Dropped, "a reload would have sent it again");
        true
    }

    pub(super) fn judge(&self, binding: &Binding, request: &Outgoing) -> Verdict {
        let policy = &binding.policy;
        let passage = match passage(policy, request) {
            Ok(passage) => passage,
            Err(refusal) => return Verdict::Refuse(refusal),
        };
        let opens_freely = |target: Target| policy.opens_every_socket(&target);
        if request.is_socket() && Target::of_url(&request.url).is_ok_and(opens_freely) {
            let listed = passage == RequestClass::ListedWrite;
            return Verdict::Send(if listed { LISTED } else { BY_MODE });
        }
        if passage != RequestClass::Read && self.control.is_taken() {
            return Verdict::Send("a person has control");
        }
        let claim = self.guard.claim.as_ref().filter(|claim| self.belongs_to(claim, request));
        let finding = match passage {
            RequestClass::Read => (claim.and_then(|claim| labelled_read(policy, claim, request)))
                .or_else(|| self.repeated_write(policy, request)),
            _ if !policy.holds_any_write() => None,
            _ => self.needing_approval(policy, passage, request, claim),
        };
        let finding = match (finding, passage) {
            (Some(finding), _) if self.is_covered(request, finding.kind) => {
                return Verdict::Send("its action was approved");
            }
            (Some(finding), _) => finding,
            (None, RequestClass::Read) => return Verdict::Read,
            (None, RequestClass::ListedWrite) => return Verdict::Send(LISTED),
            (None, _) if self.guard.remembered.contains(&request.endpoint()) => {
                return Verdict::Send("it is approved for the session");
            }
            (None, _) => return Verdict::Send(BY_MODE),
        };
        // Nobody is asked about a write that the proxy would refuse.
        match (host_refusal(binding, request), claim) {
            (Some((_, refusal)), _) => Verdict::Refuse(refusal),
            (None, Some(_)) => Verdict::Hold(finding),
            (None, None) => Verdict::Drop,
        }
    }

    /// A GET that was once approved as a write is one again, whatever leads back to it.
    fn repeated_write(&self, policy: &Policy, request: &Outgoing) -> Option<Finding> {
        let is_agents_page = request.is_document() && !self.control.is_taken();
        let kind = self.guard.kind_of_url(&request.url).filter(|_| is_agents_page)?;
        let sign = || "it was approved as one before".to_owned();
        policy.needs_approval(kind, RequestClass::Write).then(|| Finding { kind, sign: sign() })
    }

    /// The gravest kind of this write that needs approval.
    fn needing_approval(
        &self,
        policy: &Policy,
        passage: RequestClass,
        request: &Outgoing,
        claim: Option<&Claim>,
    ) -> Option<Finding> {
        let mut source = claim.map(|claim| claim.source.clone()).unwrap_or_default();
        source.has_file =
            !request.whole
                || self.guard.given_file.iter().any(|tab| {
                    self.frames.get(&request.frame).is_none_or(|frame| frame.tab == *tab)
                }) && !request.body.is_empty();
        let remembered = self.guard.remembered.contains(&request.endpoint());
        findings(policy, request, &source).into_iter().find(|finding| {
            policy.needs_approval(finding.kind, passage)
                && !(remembered && finding.kind == Kind::Write)
        })
    }

    /// Whether the action is waiting on this request. If not, dropping it harms nothing.
    pub(super) fn belongs_to(&self, claim: &Claim, request: &Outgoing) -> bool {
        let tab = self.frames.get(&request.frame).map(|frame| &frame.tab);
        if tab.is_some_and(|tab| *tab != claim.tab && claim.earlier_tabs.contains(tab)) {
            return false;
        }
        let is_page = request.is_document() && tab == Some(&request.frame);
        if is_page || claim.source.label.is_some() && !claim.approved {
            return !UNANSWERED.contains(&request.resource.as_str())
                || claim.source.label == Some(Kind::Write);
        }
        claim.owns_scripts && (request.is_document() || !self.is_chatter(request))
    }

    /// Statistics, or what the page has been sending by itself anyway.
    fn is_chatter(&self, request: &Outgoing) -> bool {
        let is_ordinary =
            |binding: &Binding| findings(&binding.policy, request, &Source::default()).len() == 1;
        let shape = request.shape();
        let is_repeat = self.guard.unprompted.iter().filter(|seen| **seen == shape).count() >= 2;
        UNANSWERED.contains(&request.resource.as_str())
            || (is_repeat || is_telemetry(&request.url))
                && self.binding.as_deref().is_some_and(is_ordinary)
    }

    fn refuse(&mut self, binding: &Binding, request: &Outgoing, refusal: &Refusal) {
        let reason = self.redact(&refusal.to_string());
        self.stop(request);
        self.note(request, Fate::Refused, &reason);
        match (self.guard.claim.as_mut(), host_refusal(binding, request)) {
            (Some(claim), _) if request.is_document() && claim.tab == request.frame => {
                claim.refusal = Some(Failure::new(Code::BlockedByPolicy, reason));
            }
            (_, Some((target, refusal))) => {
                self.note_unreached(target, Unreached::Blocked(refusal.to_string()));
            }
            _ => self.tell_once(request, format!("A request was refused: {reason}")),
        }
    }

    pub(super) fn let_out(&mut self, request: &Outgoing, reason: &str, hold: Option<String>) {
        self.follow(request, reason, hold);
        self.send(request);
    }

    pub(super) fn send(&mut self, request: &Outgoing) {
        if request.is_socket() {
            return self.guard.sockets.decide(&request.network_id, Standing::Allowed);
        }
        let headers = self.emulated_headers(&request.headers);
        let unchanged = ContinueRequestParams::new(request.paused_id.clone());
        self.cdp.post(BROWSER, ContinueRequestParams { headers, ..unchanged });
    }

    pub(super) fn stop(&mut self, request: &Outgoing) {
        match request.resource.as_str() {
            "WebSocket" => self.guard.sockets.decide(&request.network_id, Standing::Refused),
            // Any other reason would put an error page in place of the one that is shown.
            "Document" => self.fail_paused(&request.paused_id, ErrorReason::Aborted),
            _ => self.fail_paused(&request.paused_id, ErrorReason::BlockedByClient),
        }
    }

    fn fail_paused(&self, id: &str, reason: ErrorReason) {
        self.cdp.post(BROWSER, FailRequestParams::new(id.to_owned(), reason));
    }
}

/// What `Fetch.enable` takes. It is on from the start: it would miss documents that loaded before.
pub fn interception() -> Value {
    serde_json::json!({ "patterns": [{ "urlPattern": "*" }], "handleAuthRequests": true })
}

/// Every method that the request may stand for must pass, and the least favoured one counts.
pub(super) fn passage(policy: &Policy, request: &Outgoing) -> Result<RequestClass, Refusal> {
    if let Some(method) = request.preflight_for() {
        return policy.check_request(&method, &request.url).map(|_| RequestClass::Read);
    }
    request.methods().iter().try_fold(RequestClass::Read, |so_far, method| {
        Ok(match (so_far, policy.check_request(method, &request.url)?) {
            (RequestClass::Write, _) | (_, RequestClass::Read) => so_far,
            (_, passage) => passage,
        })
    })
}

fn findings(policy: &Policy, request: &Outgoing, source: &Source) -> Vec<Finding> {
    policy.classify(&Evidence {
        method: &request.likely_method(),
        url: &request.url,
        content_type: request.header("content-type"),
        body: &request.body,
        source,
    })
}

/// A site may pay or delete on GET. If the model says that its action does, we take its word.
fn labelled_read(policy: &Policy, claim: &Claim, request: &Outgoing) -> Option<Finding> {
    let kind = claim.source.label.filter(|kind| *kind > Kind::Write && !claim.approved)?;
    let awaited = ["Document", "XHR", "Fetch"].contains(&request.resource.as_str());
    (awaited
        && request.preflight_for().is_none()
        && policy.needs_approval(kind, RequestClass::Write))
    .then(|| Finding { kind, sign: "the agent's own label".to_owned() })
}

fn host_refusal(binding: &Binding, request: &Outgoing) -> Option<(Target, Refusal)> {
    let target = Target::of_url(&request.url).ok()?;
    let refusal = binding.policy.route(&target, binding.placement).err()?;
    Some((target, refusal))
}
