//! The decision on a request where nothing that the pod says counts: in the egress proxy.
//!
//! ```text
//! request --judge--> a read, allowed, refused, or a Demand --meets(ticket)--> Cover
//! ```
//!
//! It takes the same steps as the pod's, without the page. So it refuses nothing that an honest pod
//! lets out.

mod body;
mod shown;
#[cfg(test)]
mod tests;

use std::time::Duration;

use cloche_policy::risk::Source;
use cloche_policy::{Kind, Method, Policy, Refusal, RequestClass, Target};
use cloche_protocol::tickets::TicketScope;
use cloche_protocol::{AllowedBy, ApproverCopy};
use url::Url;

pub use self::body::{BodyCheck, Mismatch};
use self::shown::{Format, fits};
pub use self::shown::{is_shown_header, printable};
use crate::Request;
use crate::decision::classify;
use crate::holds::CALLBACK_LIFE;
use crate::sign_ins::{is_callback, is_token_exchange};

#[derive(Debug)]
pub enum Verdict {
    Read,
    Allowed(AllowedBy),
    NeedsTicket(Demand),
    Refused(Refusal),
}

/// What a ticket must be good for.
#[derive(Debug)]
pub struct Demand {
    kind: Kind,
    /// Set under a mode that refuses writes, where only a sign-in passes.
    pub refusal: Option<Refusal>,
}

/// A ticket fits.
#[derive(Default)]
pub struct Cover {
    /// What the body must still pass through, from its first byte.
    pub body: Option<BodyCheck>,
    /// The ticket that follows from this use.
    pub earns: Option<TicketScope>,
}

/// A request as it crosses the network, still with no headers and no body.
pub fn request(method: &str, url: Url) -> Request {
    match method {
        Method::WEBSOCKET => Request::socket("", url),
        _ => Request::new("", "", "", method, url),
    }
}

pub fn judge(policy: &Policy, request: &Request) -> Verdict {
    let source = Source { is_unknown: true, ..Source::default() };
    let class = match classify(policy, request, &source, false) {
        Ok(RequestClass::Read) => return Verdict::Read,
        Ok(class) => class,
        Err(refusal) => return Verdict::Refused(refusal),
    };
    let method = request.likely_method();
    let evidence = request.evidence(&method, &source, false);
    let kinds = Vec::from_iter(policy.approvals.classify(&evidence).into_iter().map(|it| it.kind));
    if class == RequestClass::Write
        && let Err(refusal) = policy.check_write(&evidence)
    {
        return match kinds[..] {
            [kind] => Verdict::NeedsTicket(Demand { kind, refusal: Some(refusal) }),
            _ => Verdict::Refused(refusal),
        };
    }
    let opens_freely = |target: Target| policy.opens_every_socket(&target);
    let is_free = request.is_socket() && Target::of_url(&request.url).is_ok_and(opens_freely);
    match kinds.into_iter().find(|kind| !is_free && policy.needs_approval(*kind, class)) {
        Some(kind) => Verdict::NeedsTicket(Demand { kind, refusal: None }),
        None if class == RequestClass::ListedWrite => Verdict::Allowed(AllowedBy::Rule),
        None => Verdict::Allowed(AllowedBy::Mode),
    }
}

impl Demand {
    pub fn meets(&self, scope: &TicketScope, request: &Request) -> Option<Cover> {
        let (site, host) = (request.site()?, Target::of_url(&request.url).ok()?.host);
        if self.refusal.is_some() && scope.allowed_by() != AllowedBy::SignIn {
            return None;
        }
        let is_at = |endpoint: &str| fits(endpoint, &request.endpoint(), &Format::Address);
        let mut cover = Cover::default();
        let is_covered = match scope {
            TicketScope::Request(shown) => {
                cover.body = Some(shown::check(shown, request)?);
                true
            }
            TicketScope::Person => true,
            TicketScope::Action(hosts, kind) => {
                self.kind <= *kind
                    && self.kind != Kind::Upload
                    && hosts.iter().any(|pattern| pattern.matches(&host))
            }
            _ if self.kind != Kind::Write => false,
            TicketScope::Callback(endpoint) => is_callback(request) && is_at(endpoint),
            TicketScope::Endpoint(endpoint) => is_at(endpoint),
            TicketScope::Remembered(rule) | TicketScope::Repeat(rule) => {
                request.narrowest_rule().as_ref() == Some(rule)
            }
            TicketScope::Load(own) => {
                let like = request.narrowest_rule().map(TicketScope::Repeat);
                cover.earns = like.or_else(|| Some(TicketScope::Endpoint(request.endpoint())));
                *own == site
            }
            TicketScope::SignIn(hosts) => {
                !request.is_socket() && hosts.iter().any(|pattern| site.is_named_by(pattern))
            }
            TicketScope::SignOn => is_callback(request) || is_token_exchange(request),
        };
        is_covered.then_some(cover)
    }
}

/// The ticket for later requests, if any, that goes with the approval of this one. `waited` is
/// how long it was held.
pub fn ticket_for_its_like(
    shown: &ApproverCopy,
    is_for_session: bool,
    waited: Duration,
) -> Option<TicketScope> {
    let request = shown::as_request(shown)?;
    if is_for_session {
        return Some(TicketScope::Endpoint(request.endpoint()));
    }
    // The pod's clock for it has started earlier.
    let may_have_lapsed = is_callback(&request) && waited > CALLBACK_LIFE / 2;
    may_have_lapsed.then(|| TicketScope::Callback(request.endpoint()))
}
