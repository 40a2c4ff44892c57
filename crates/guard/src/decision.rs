//! The decision on one request. It changes nothing.

use std::collections::{HashSet, VecDeque};

use cloche_policy::risk::{Evidence, Finding, Source, is_telemetry};
use cloche_policy::{Kind, Policy, Refusal, RequestClass, Target};
use cloche_protocol::AllowedBy;
use url::{Position, Url};

use crate::{AgentAction, ApprovedScope, Context, Request};

/// The page gets no answer to these, so nothing can be waiting on them.
const UNANSWERED: [&str; 2] = ["Ping", "CSPViolationReport"];

pub(crate) enum Decision {
    Read,
    /// A write, and why it may leave.
    Send(AllowedBy),
    Hold(Finding),
    Drop,
    Refuse(Refusal),
}

/// What earlier requests and approvals mean for later ones.
#[derive(Default)]
pub struct Memory {
    /// The tabs whose page has been given a file, and has not sent one since.
    pub tabs_with_file: HashSet<String>,
    /// The addresses of pages whose GET was approved as a write.
    pub write_urls: VecDeque<(String, Kind)>,
    /// The endpoints that an approver has allowed for the rest of the session.
    pub(crate) approved_endpoints: HashSet<String>,
    /// The shapes of the writes that pages made with no action running.
    pub(crate) unprompted: VecDeque<u64>,
}

impl Memory {
    pub fn kind_of_url(&self, url: &Url) -> Option<Kind> {
        let url = &url[..Position::AfterQuery];
        self.write_urls.iter().find(|(own, _)| own == url).map(|(_, kind)| *kind)
    }
}

/// All that a decision depends on.
pub(crate) struct Judge<'a> {
    pub cx: &'a Context<'a>,
    pub action: Option<&'a AgentAction>,
    pub memory: &'a Memory,
    pub approved: Option<&'a ApprovedScope>,
}

impl Judge<'_> {
    pub fn decide(&self, request: &Request) -> Decision {
        let policy = self.cx.policy;
        let class = match classify(policy, request) {
            Ok(class) => class,
            Err(refusal) => return Decision::Refuse(refusal),
        };
        let opens_freely = |target: Target| policy.opens_every_socket(&target);
        if request.is_socket() && Target::of_url(&request.url).is_ok_and(opens_freely) {
            return Decision::Send(if class == RequestClass::ListedWrite {
                AllowedBy::Rule
            } else {
                AllowedBy::Mode
            });
        }
        if class != RequestClass::Read && self.cx.person_has_control {
            return Decision::Send(AllowedBy::Person);
        }
        let cause = self.cause_of(request);
        let finding = match class {
            RequestClass::Read => (cause.and_then(|action| labelled_read(policy, action, request)))
                .or_else(|| self.repeated_write(request)),
            _ if !policy.holds_any_write() => None,
            _ => self.needing_approval(class, request, cause),
        };
        let finding = match (finding, class) {
            (Some(finding), _)
                if self.approved.is_some_and(|it| it.covers(request, finding.kind)) =>
            {
                return Decision::Send(AllowedBy::ActionApproval);
            }
            (Some(finding), _) => finding,
            (None, RequestClass::Read) => return Decision::Read,
            (None, RequestClass::ListedWrite) => return Decision::Send(AllowedBy::Rule),
            (None, _) if self.memory.approved_endpoints.contains(&request.endpoint()) => {
                return Decision::Send(AllowedBy::SessionApproval);
            }
            (None, _) => return Decision::Send(AllowedBy::Mode),
        };
        // Nobody is asked about a write that the proxy would refuse.
        match (host_refusal(self.cx, request), cause) {
            (Some((_, refusal)), _) => Decision::Refuse(refusal),
            (None, Some(_)) => Decision::Hold(finding),
            (None, None) => Decision::Drop,
        }
    }

    /// The running action, if it is waiting on this request. If not, dropping it harms nothing.
    pub fn cause_of(&self, request: &Request) -> Option<&AgentAction> {
        let (action, tab) = (self.action?, request.frame.tab.as_ref());
        if tab.is_some_and(|tab| *tab != action.tab && action.earlier_tabs.contains(tab)) {
            return None;
        }
        let is_page = request.is_document() && tab == Some(&request.frame.id);
        let is_awaited = if is_page || action.source.label.is_some() && !action.approved {
            !UNANSWERED.contains(&request.resource.as_str())
                || action.source.label == Some(Kind::Write)
        } else {
            action.owns_scripts && (request.is_document() || !self.is_background(request))
        };
        is_awaited.then_some(action)
    }

    /// Statistics, or what the page has been sending by itself anyway.
    fn is_background(&self, request: &Request) -> bool {
        let shape = request.shape();
        let is_repeat = self.memory.unprompted.iter().filter(|seen| **seen == shape).count() >= 2;
        UNANSWERED.contains(&request.resource.as_str())
            || (is_repeat || is_telemetry(&request.url))
                && findings(self.cx.policy, request, &Source::default()).len() == 1
    }

    /// A GET that was once approved as a write is one again, whatever leads back to it.
    fn repeated_write(&self, request: &Request) -> Option<Finding> {
        let is_agents_page = request.is_document() && !self.cx.person_has_control;
        let kind = self.memory.kind_of_url(&request.url).filter(|_| is_agents_page)?;
        let finding = Finding { kind, sign: "it was approved as one before".to_owned() };
        self.cx.policy.needs_approval(kind, RequestClass::Write).then_some(finding)
    }

    /// The riskiest kind of this write that needs approval.
    fn needing_approval(
        &self,
        class: RequestClass,
        request: &Request,
        cause: Option<&AgentAction>,
    ) -> Option<Finding> {
        let mut source = cause.map(|action| action.source.clone()).unwrap_or_default();
        let may_hold_file = self.memory.tabs_with_file.iter().any(|tab| request.may_be_from(tab));
        source.has_file = !request.whole || may_hold_file && !request.body.is_empty();
        let is_approved = self.memory.approved_endpoints.contains(&request.endpoint());
        findings(self.cx.policy, request, &source).into_iter().find(|finding| {
            self.cx.policy.needs_approval(finding.kind, class)
                && !(is_approved && finding.kind == Kind::Write)
        })
    }
}

/// Every method that the request may stand for must pass, and the least favoured one counts.
pub(crate) fn classify(policy: &Policy, request: &Request) -> Result<RequestClass, Refusal> {
    if let Some(method) = request.preflight_for() {
        return policy.check_request(&method, &request.url).map(|_| RequestClass::Read);
    }
    request.methods().iter().try_fold(RequestClass::Read, |so_far, method| {
        Ok(match (so_far, policy.check_request(method, &request.url)?) {
            (RequestClass::Write, _) | (_, RequestClass::Read) => so_far,
            (_, class) => class,
        })
    })
}

fn findings(policy: &Policy, request: &Request, source: &Source) -> Vec<Finding> {
    policy.classify(&Evidence {
        method: &request.likely_method(),
        url: &request.url,
        content_type: request.header("content-type"),
        body: &request.body,
        source,
    })
}

/// A site may pay or delete on GET. If the model says that its action does, we take its word.
fn labelled_read(policy: &Policy, action: &AgentAction, request: &Request) -> Option<Finding> {
    let kind = action.source.label.filter(|kind| *kind > Kind::Write && !action.approved)?;
    let awaited = ["Document", "XHR", "Fetch"].contains(&request.resource.as_str());
    (awaited
        && request.preflight_for().is_none()
        && policy.needs_approval(kind, RequestClass::Write))
    .then(|| Finding { kind, sign: "the agent's own label".to_owned() })
}

pub(crate) fn host_refusal(cx: &Context, request: &Request) -> Option<(Target, Refusal)> {
    let target = Target::of_url(&request.url).ok()?;
    let refusal = cx.policy.route(&target, cx.placement).err()?;
    Some((target, refusal))
}
