//! The request guard: every request is judged before it leaves, whatever the page or the model says.
//!
//! ```text
//! request --> decision --> sent, refused or dropped
//!                \--> held --offer--> offered --release, reject--> sent or dropped
//! ```
//!
//! It is a state machine with no I/O and no clock. The browser tells it of each [`Event`], of what
//! the agent does and of what an approver decides, and then carries out its [`Effect`]s.
//!
//! A write is held only while an [`AgentAction`] runs. Any other that needs approval is dropped, and
//! if its page needs it in order to load, it can be asked for as a [`Proposal`].
//!
//! The egress proxy judges each request again, with [`outside`].

mod action;
mod decision;
mod deliveries;
mod events;
mod flows;
mod holds;
mod memory;
mod messages;
mod outbox;
pub mod outside;
mod pages;
mod permits;
mod proposals;
mod request;
mod sign_ins;
mod site_actions;
mod sockets;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Instant;

pub use action::AgentAction;
use cloche_policy::{Placement, Policy, Target};
use cloche_protocol::{Delivery, EndedHold, Guarded};

pub use events::Event;
pub use flows::Flows;
pub use holds::Held;
pub use memory::Memory;
pub use messages::{Message, Messages};
pub use outbox::Effect;
pub use pages::{Need, Pages};
pub use proposals::{Proposal, Proposals, Subject};
pub use request::{Frame, MAX_BODY_BYTES, Request};
pub use sign_ins::{Credential, CredentialKind};
pub use site_actions::{ApprovedScope, HeldSiteAction, ShownPage, SiteActions};
pub use sockets::{SOCKET_LINGER, Sockets};
use url::Url;

#[derive(Default)]
pub struct Guard {
    /// The action that is running, to which new writes belong.
    pub action: Option<AgentAction>,
    pub memory: Memory,
    pub site_actions: SiteActions,
    pub sockets: Sockets,
    pub proposals: Proposals,
    /// The last action that gave a page input.
    last_input: Option<AgentAction>,
    /// The id of the last action that sent a write, and the names of its writes.
    sent: (String, Vec<String>),
    held: Vec<Held>,
    permits: Vec<permits::Permit>,
    deliveries: deliveries::Deliveries,
    outbox: outbox::Outbox,
    last_hold_id: u128,
}

/// What is true outside the guard at the moment of an event.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub now: Instant,
    pub policy: &'a Policy,
    pub placement: Placement,
    pub person_has_control: bool,
    /// The tabs of a saved state are being opened.
    pub is_restoring: bool,
    /// Hides secrets in text that an agent or the audit trail will see.
    pub redact: &'a dyn Fn(&str) -> String,
    /// What the forwarder knows of the cause, when Chromium gives this error for an address.
    pub connect_error: &'a dyn Fn(&Url, &str) -> Option<ConnectError>,
}

/// Chromium's error for a connection that the forwarder has refused.
pub const REFUSED_CONNECTION: &str = "net::ERR_SOCKS_CONNECTION_FAILED";
/// Its error for a request that the forwarder or the proxy has failed.
pub const FAILED_REQUEST: &str = "net::ERR_UNEXPECTED_PROXY_AUTH";

/// Why the forwarder made no connection, or got no answer.
#[derive(Clone)]
pub enum ConnectError {
    Blocked(String),
    Failed(String),
    /// The site may have got the request.
    Unanswered(String),
}

impl ConnectError {
    pub fn reason(&self) -> &str {
        let (Self::Blocked(reason) | Self::Failed(reason) | Self::Unanswered(reason)) = self;
        reason
    }
}

impl Guard {
    /// Holds are numbered from `seed`. A random one keeps those of a session's browsers apart.
    pub fn new(seed: u128) -> Self {
        Self { last_hold_id: seed, ..Self::default() }
    }

    /// What the browser must now do, in order. Any call that takes a [`Context`] may add to it.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.outbox.effects)
    }

    /// When [`Event::Tick`] is next due.
    pub fn next_deadline(&self) -> Option<Instant> {
        let permits = self.permits.iter().map(|permit| permit.deadline);
        self.held.iter().map(|held| held.deadline).chain(permits).min()
    }

    /// Whether a person has been asked, so that the session is waiting and not idle.
    pub fn awaits_approver(&self, now: Instant) -> bool {
        self.held.iter().any(|held| held.is_offered)
            || self.site_actions.waiting(now).count() + self.proposals.waiting(now).count() > 0
    }

    /// Whether [`Event::BytesLeaving`] would be news.
    pub fn awaits_bytes_to(&self, target: &Target) -> bool {
        self.deliveries.awaits_bytes_to(target)
    }

    /// Whether a write to this address has been let out, and has no answer yet.
    pub fn is_sending(&self, url: &Url) -> bool {
        self.deliveries.is_sending(url)
    }

    /// What became of a write that a person was asked about. None while it is held.
    pub fn delivery_of(&self, hold: &str, now: Instant) -> Option<Delivery> {
        let is_proposed = self.proposals.waiting(now).any(|it| it.id == hold);
        if is_proposed || self.held(hold).is_some() || self.site_actions.is_waiting(hold, now) {
            return None;
        }
        let ended = self.ended_holds().find(|ended| ended.id == hold);
        Some(ended.map_or_else(|| Delivery::not_sent("it has expired"), |it| it.delivery.clone()))
    }

    /// For a site action or a proposal. Only the browser, which runs its steps, knows how far it got.
    pub fn end_hold(&mut self, hold: &str, delivery: Delivery) {
        self.deliveries.end_hold(hold, delivery);
    }

    pub fn ended_holds(&self) -> impl Iterator<Item = &EndedHold> {
        self.deliveries.ended_holds()
    }

    /// Those that have ended, or of which more is known, since the last call.
    pub fn take_ended_holds(&mut self) -> Vec<EndedHold> {
        self.deliveries.take_ended_holds()
    }

    /// `is_last`: the browser is about to go, so nothing is left for a later call.
    pub fn take_audit(&mut self, is_last: bool, now: Instant) -> Vec<Guarded> {
        let in_flight = self.deliveries.take_unreported(is_last, now);
        in_flight.into_iter().for_each(|entry| self.outbox.audit(entry));
        self.outbox.take_audit()
    }

    pub fn new_hold_id(&mut self) -> String {
        self.last_hold_id = self.last_hold_id.wrapping_add(1);
        format!("{:032x}", self.last_hold_id)
    }
}

pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
