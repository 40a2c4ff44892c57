//! The decision on one request. It changes nothing.

use cloche_policy::risk::{Finding, Source};
use cloche_policy::{Flow, Kind, Method, Policy, Refusal, RequestClass, Target};
use cloche_protocol::AllowedBy;

use crate::messages::is_keepalive;
use crate::{AgentAction, ApprovedScope, Context, Memory, Request};

/// A file that is sent in pieces fills bodies of at least this size.
const FILE_PIECE_BYTES: u64 = 1024;

pub(crate) enum Decision {
    Read,
    /// A read by POST.
    Query,
    /// A write, and why it may leave.
    Send(AllowedBy),
    /// It needs approval, and an action is waiting on it.
    Hold(Finding),
    /// It needs approval, and its page may need it in order to load.
    Need,
    Drop,
    Refuse(Refusal),
}

/// All that a decision depends on.
pub(crate) struct Judge<'a> {
    pub cx: &'a Context<'a>,
    pub action: Option<&'a AgentAction>,
    /// The last action that gave a page input.
    pub last_input: Option<&'a AgentAction>,
    pub memory: &'a Memory,
    pub approved: Option<&'a ApprovedScope>,
}

impl<'a> Judge<'a> {
    /// As if the request disclosed nothing.
    pub fn decide(&self, request: &Request) -> Decision {
        let policy = self.cx.policy;
        if request.is_message() && self.is_pages_own_message(request) {
            return Decision::Read;
        }
        let cause = self.cause_of(request);
        let source = self.source_of(request, cause);
        let class = match classify(policy, request, &source, cause.is_some()) {
            Ok(class) => class,
            Err(refusal) => return Decision::Refuse(refusal),
        };
        let method = request.likely_method();
        let evidence = request.evidence(&method, &source, cause.is_some());
        if class == RequestClass::Read {
            let is_poll = self.memory.pages.of(request).is_some_and(|page| page.polls(request))
                && request.url.query_pairs().all(|(name, value)| value.is_empty() || name == "_");
            let finding = cause
                .filter(|_| !is_poll)
                .and_then(|action| labelled_read(policy, action, request));
            return match finding.or_else(|| self.repeated_write(request)) {
                Some(finding) => self.ask(request, finding, cause),
                None if Method::is_read(&method) => Decision::Read,
                None => Decision::Query,
            };
        }
        let findings = policy.approvals.classify(&evidence);
        let is_ordinary = findings.len() == 1;
        if is_ordinary && !self.cx.person_has_control && self.is_sign_in(request, cause) {
            return Decision::Send(AllowedBy::SignIn);
        }
        if class == RequestClass::Write
            && let Err(refusal) = policy.check_write(&evidence)
        {
            return Decision::Refuse(refusal);
        }
        let opens_freely = |target: Target| policy.opens_every_socket(&target);
        let is_free = request.is_socket() && Target::of_url(&request.url).is_ok_and(opens_freely);
        if self.cx.person_has_control && !is_free {
            return Decision::Send(AllowedBy::Person);
        }
        let Some(finding) =
            findings.into_iter().find(|it| !is_free && policy.needs_approval(it.kind, class))
        else {
            return Decision::Send(if class == RequestClass::ListedWrite {
                AllowedBy::Rule
            } else {
                AllowedBy::Mode
            });
        };
        let page = self.memory.pages.of(request);
        let is_for_its_page = page.is_some_and(|page| page.site == request.site())
            && !(request.is_page()
                || request.is_message()
                || request.is_unanswered()
                || evidence.is_telemetry());
        if finding.kind == Kind::Write {
            let is_loaded =
                page.is_some_and(|it| it.has_approval_for(request, cause.is_some(), self.cx.now));
            let by_load = (is_for_its_page && is_loaded).then_some(AllowedBy::LoadApproval);
            if let Some(reason) = self.earlier_approval(request).or(by_load) {
                return Decision::Send(reason);
            }
        }
        let is_need =
            finding.kind == Kind::Write && is_for_its_page && page.is_some_and(|it| !it.has_input);
        // Whoever asks for what a page needs is not asking for its statistics.
        let is_noise = page.is_some_and(|it| !it.has_input && it.has_needs())
            && self.is_background(request)
            && !is_need;
        match self.ask(request, finding, cause) {
            Decision::Hold(_) | Decision::Drop if is_need => Decision::Need,
            Decision::Hold(_) if is_noise && !request.is_page() => Decision::Drop,
            decision => decision,
        }
    }

    /// The flows that must be open for the request to leave, and are not.
    pub fn disclosure(&self, request: &Request, decision: &Decision) -> Vec<Flow> {
        let Self { cx, memory, .. } = self;
        // Its socket was judged, and so was the input.
        if cx.person_has_control || cx.is_restoring || request.is_message() {
            return Vec::new();
        }
        let page = memory.pages.of(request);
        let mut flows =
            memory.flows.needed_by(request, page, self.cause_of(request).is_some(), cx.policy);
        if !flows.is_empty() {
            let mut own =
                memory.sign_ins.carried_on(request, memory.sender_of(request), cx.now).to_vec();
            if matches!(decision, Decision::Send(AllowedBy::SignIn))
                && memory.sign_ins.is_first(request, cx.now)
            {
                own.extend(page.and_then(|page| page.site.clone()));
            }
            flows.retain(|flow| !own.iter().any(|site| site.is_named_by(&flow.from)));
        }
        flows
    }

    fn ask(&self, request: &Request, finding: Finding, cause: Option<&AgentAction>) -> Decision {
        if self.approved.is_some_and(|it| it.covers(request, finding.kind)) {
            return Decision::Send(AllowedBy::ActionApproval);
        }
        // Nobody is asked about a write that the proxy would refuse.
        match (host_refusal(self.cx, request), cause) {
            (Some((_, refusal)), _) => Decision::Refuse(refusal),
            (None, Some(_)) => Decision::Hold(finding),
            (None, None) => Decision::Drop,
        }
    }

    /// The action that is waiting on this request. If none is, dropping it harms nothing.
    pub fn cause_of(&self, request: &Request) -> Option<&'a AgentAction> {
        // To drop a message would garble those that follow it.
        if request.is_message() {
            return self.action.filter(|action| action.owns_scripts).or(self.last_input);
        }
        let (action, tab) = (self.action?, request.frame.tab.as_ref());
        if tab.is_some_and(|tab| *tab != action.tab && action.earlier_tabs.contains(tab)) {
            return None;
        }
        let is_page = request.is_document() && tab == Some(&request.frame.id);
        let is_awaited = match action.source.label.filter(|_| !action.approved) {
            Some(Kind::Write) => true,
            _ if is_page => true,
            Some(_) => !self.is_background(request),
            None => action.owns_scripts && (request.is_document() || !self.is_background(request)),
        };
        is_awaited.then_some(action)
    }

    /// What an action touched speaks for the request that carries it out, and not for those after it.
    fn source_of(&self, request: &Request, cause: Option<&AgentAction>) -> Source {
        let (page, cause) =
            (self.memory.pages.of(request), cause.filter(|action| !action.approved));
        let mut source = cause.map(|action| action.source.clone()).unwrap_or_default();
        let is_first = request.is_for_data()
            && cause.is_some_and(|action| !action.has_requested)
            && !page.is_some_and(|page| page.polls(request));
        if Method::is_read(&request.likely_method()) && !is_first {
            source = Source { label: source.label, ..Source::default() };
        }
        let fits = |bytes: u64| request.body.len() as u64 >= bytes.clamp(1, FILE_PIECE_BYTES);
        source.has_file = !request.whole || page.and_then(|page| page.file_bytes).is_some_and(fits);
        source
    }

    /// Statistics, or what the page has been sending by itself anyway.
    fn is_background(&self, request: &Request) -> bool {
        let (method, source) = (request.likely_method(), Source::default());
        let evidence = request.evidence(&method, &source, false);
        request.is_unanswered()
            || (self.memory.is_periodic(request) || evidence.is_telemetry())
                && self.cx.policy.approvals.classify(&evidence).len() == 1
    }

    pub fn is_pages_own_message(&self, request: &Request) -> bool {
        let Memory { pages, messages, .. } = self.memory;
        !pages.any_has_input()
            || messages.is_familiar(request)
            // During an action, it may be what was typed.
            || is_keepalive(request) && !self.action.is_some_and(|action| action.owns_scripts)
    }

    fn is_sign_in(&self, request: &Request, cause: Option<&AgentAction>) -> bool {
        let sign_ins = &self.memory.sign_ins;
        cause.is_some() && sign_ins.is_first(request, self.cx.now)
            || sign_ins.is_hop(request, self.memory.sender_of(request))
    }

    fn earlier_approval(&self, request: &Request) -> Option<AllowedBy> {
        let Memory { approved_endpoints, approved_needs, remembered, sign_ins, .. } = self.memory;
        let rule = request.narrowest_rule();
        let is_among = |rules: &[_]| rule.as_ref().is_some_and(|rule| rules.contains(rule));
        if approved_endpoints.contains(&request.endpoint())
            || is_among(&approved_needs.0)
            || sign_ins.repeats_lapsed(request)
        {
            return Some(AllowedBy::SessionApproval);
        }
        (self.cx.policy.approvals.remember && is_among(remembered))
            .then_some(AllowedBy::RememberedRule)
    }

    /// A GET that was once approved as a write is one again, whatever leads back to it.
    fn repeated_write(&self, request: &Request) -> Option<Finding> {
        let is_agents_page = request.is_document() && !self.cx.person_has_control;
        let kind = self.memory.kind_of_url(&request.url).filter(|_| is_agents_page)?;
        let finding = Finding { kind, sign: "it was approved as one before".to_owned() };
        self.cx.policy.needs_approval(kind, RequestClass::Write).then_some(finding)
    }
}

/// Every method that the request may stand for must pass, and the least favoured one counts.
pub(crate) fn classify(
    policy: &Policy,
    request: &Request,
    source: &Source,
    is_caused: bool,
) -> Result<RequestClass, Refusal> {
    let check = |method: &str| policy.check_request(&request.evidence(method, source, is_caused));
    if let Some(method) = request.preflight_for() {
        return policy
            .check_preflight(&request.evidence(&method, source, is_caused))
            .map(|()| RequestClass::Read);
    }
    if let Some(target) = Target::of_url(&request.url).ok().filter(|_| request.is_page()) {
        policy.check_opening(&target)?;
    }
    request.methods().iter().try_fold(RequestClass::Read, |so_far, method| {
        Ok(match (so_far, check(method)?) {
            (RequestClass::Write, _) | (_, RequestClass::Read) => so_far,
            (_, class) => class,
        })
    })
}

/// A site may pay or delete on GET. If the model says that its action does, we take its word.
fn labelled_read(policy: &Policy, action: &AgentAction, request: &Request) -> Option<Finding> {
    let kind = action.source.label.filter(|kind| *kind > Kind::Write && !action.approved)?;
    (request.is_for_data()
        && request.preflight_for().is_none()
        && policy.needs_approval(kind, RequestClass::Write))
    .then(|| Finding { kind, sign: "the agent's own label".to_owned() })
}

pub(crate) fn host_refusal(cx: &Context, request: &Request) -> Option<(Target, Refusal)> {
    let target = Target::of_url(&request.url).ok()?;
    let refusal = cx.policy.route(&target, cx.placement).err()?;
    Some((target, refusal))
}
