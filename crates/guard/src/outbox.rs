//! What the guard asks of the browser, and what it tells the agent and the audit trail.

use std::collections::{HashSet, VecDeque};

use cloche_policy::{Flow, Target};
use cloche_protocol::{Advice, Disposition, Guarded, Notice, clip};
use serde_json::{Map, Value};

use crate::{Context, Request, push_bounded};

const MAX_AUDIT_ENTRIES: usize = 50;
const MAX_NOTIFIED_ENDPOINTS: usize = 200;
const MAX_CAUSES: usize = 200;

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Lets a paused request go as it is. `headers` are its own.
    Continue {
        paused_id: String,
        headers: Map<String, Value>,
    },
    /// Lets it go with these in place of its own.
    Replace {
        paused_id: String,
        headers: Map<String, Value>,
        body: Vec<u8>,
    },
    Fail {
        paused_id: String,
        is_document: bool,
    },
    /// A sentence for the agent.
    Notify(Notice),
    /// For whoever watches the session.
    Announce(Guarded),
    HostBlocked {
        target: Target,
        reason: String,
    },
    /// For the network log, in place of Chromium's error code.
    Explain {
        network_id: String,
        cause: String,
    },
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub effects: Vec<Effect>,
    audit: Vec<Guarded>,
    /// The endpoints that the agent has been told of on this page.
    notified: HashSet<(Option<String>, String)>,
    last_cause: Option<String>,
    /// What it has been advised on this page.
    advised: Vec<Advice>,
    audited_flows: Vec<Flow>,
    /// Why requests were stopped, by network id, until Chromium reports them as failed.
    causes: VecDeque<(String, String)>,
}

impl Outbox {
    pub fn new_page(&mut self) {
        self.notified.clear();
        self.advised.clear();
    }

    pub fn is_new_flow(&mut self, flow: &Flow) -> bool {
        let is_new =
            !self.audited_flows.contains(flow) && self.audited_flows.len() < MAX_NOTIFIED_ENDPOINTS;
        self.audited_flows.extend(is_new.then(|| flow.clone()));
        is_new
    }

    /// A page that tries again and again costs the agent one line. So does each action that is
    /// the `cause` of a try.
    pub fn notify_once(
        &mut self,
        request: &Request,
        cause: Option<String>,
        sentence: String,
        advice: Option<Advice>,
    ) {
        if cause.is_some() && cause != self.last_cause {
            self.notified.retain(|(own, _)| own.is_none());
            self.last_cause.clone_from(&cause);
        }
        let has_room = self.notified.len() < MAX_NOTIFIED_ENDPOINTS;
        if has_room && self.notified.insert((cause, clip(&request.endpoint(), 300))) {
            let advice = advice.filter(|advice| !self.advised.contains(advice));
            self.advised.extend(advice);
            self.effects.push(Effect::Notify(Notice { text: sentence, advice }));
        }
    }

    /// Gives the entry for the audit trail.
    pub fn announce(
        &mut self,
        request: &Request,
        disposition: Disposition,
        reason: &str,
        cx: &Context,
    ) -> Guarded {
        let entry = entry(request, disposition, reason, cx);
        self.effects.push(Effect::Announce(entry.clone()));
        entry
    }

    pub fn not_sent(
        &mut self,
        request: &Request,
        disposition: Disposition,
        reason: &str,
        cx: &Context,
    ) {
        self.not_sent_with(request, entry(request, disposition, reason, cx));
    }

    pub fn not_sent_with(&mut self, request: &Request, entry: Guarded) {
        let verb = if entry.disposition == Disposition::Dropped { "dropped: " } else { "" };
        self.keep_cause(request, format!("{verb}{}", entry.reason));
        self.effects.push(Effect::Announce(entry.clone()));
        self.audit(entry);
    }

    pub fn keep_cause(&mut self, request: &Request, cause: String) {
        push_bounded(&mut self.causes, (request.network_id.clone(), cause), MAX_CAUSES);
    }

    pub fn explain_failure(&mut self, id: &str) {
        let found = self.causes.iter().rfind(|(own, _)| own == id).cloned();
        self.effects.extend(found.map(|(network_id, cause)| Effect::Explain { network_id, cause }));
    }

    /// Past the limit only the count is kept, so that a page cannot hide how much it sent.
    pub fn audit(&mut self, mut entry: Guarded) {
        let is_like =
            |one: &Guarded, other: &Guarded| Guarded { count: 1, ..one.clone() } == *other;
        if self.audit.len() >= MAX_AUDIT_ENTRIES && !self.audit.iter().any(|it| is_like(it, &entry))
        {
            entry =
                Guarded::new("*".into(), "*".into(), entry.disposition, "too many to list".into());
        }
        match self.audit.iter_mut().find(|it| is_like(it, &entry)) {
            Some(like) => like.count = like.count.saturating_add(1),
            None => self.audit.push(entry),
        }
    }

    pub fn take_audit(&mut self) -> Vec<Guarded> {
        std::mem::take(&mut self.audit)
    }
}

pub(crate) fn entry(
    request: &Request,
    disposition: Disposition,
    reason: &str,
    cx: &Context,
) -> Guarded {
    let url = clip(&(cx.redact)(&request.bare_url()), 300);
    Guarded::new(clip(&request.likely_method(), 20), url, disposition, clip(reason, 500))
}
