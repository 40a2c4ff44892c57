//! What becomes of a write once the guard has let it out, or has given it up.
//!
//! Chromium reports one error for a site that cannot be reached and for one that hung up on a
//! reused connection. So the forwarder says whether any byte has gone to the write's host.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use cloche_policy::Target;
use cloche_protocol::{Delivery, EndedHold, Guarded, clip};
use url::{Position, Url};

use crate::{ConnectError, Context, FAILED_REQUEST, Request, push_bounded};

const MAX_IN_FLIGHT: usize = 200;
const MAX_ENDED_HOLDS: usize = 100;
/// A write that is younger, and has not left yet, is told with a later reply.
const TIME_TO_LEAVE: Duration = Duration::from_secs(1);
const ABORTED: &str = "net::ERR_ABORTED";

#[derive(Default)]
pub(crate) struct Deliveries {
    in_flight: VecDeque<InFlight>,
    /// Each with whether a reply has told it.
    ended_holds: VecDeque<(EndedHold, bool)>,
}

/// A write that was let out, and has no answer yet.
pub(crate) struct InFlight {
    network_id: String,
    pub url: Url,
    pub hold: Option<String>,
    /// For the audit trail. None once that has been told that the write left.
    pub entry: Option<Guarded>,
    /// For the agent.
    pub name: String,
    since: Instant,
    has_left: bool,
    was_reported_as_unknown: bool,
}

impl InFlight {
    pub fn new(request: &Request, hold: Option<String>, entry: Guarded, cx: &Context) -> Self {
        Self {
            network_id: request.network_id.clone(),
            url: request.url.clone(),
            hold,
            entry: Some(entry),
            name: request.name(cx.redact),
            since: cx.now,
            has_left: false,
            was_reported_as_unknown: false,
        }
    }

    fn goes_to(&self, target: &Target) -> bool {
        !self.has_left && Target::of_url(&self.url).is_ok_and(|own| own == *target)
    }

    fn so_far(&self) -> Delivery {
        match self.has_left {
            true => Delivery::UNANSWERED,
            false => Delivery::unknown("the browser was still connecting to the site"),
        }
    }

    fn failed(&self, error: &str, cause: Option<ConnectError>) -> Delivery {
        let reason = cause.as_ref().map(|it| it.reason().trim_end_matches('.').to_owned());
        let named = reason.unwrap_or_else(|| clip(error, 200));
        let was_stopped =
            error.contains(FAILED_REQUEST) && matches!(cause, Some(ConnectError::Failed(_)));
        match self.has_left {
            // A request may outlive the page that gave it up.
            false if error == ABORTED => Delivery::unknown("its page gave it up as it was leaving"),
            false => Delivery::not_sent(named),
            true if was_stopped || error.contains("net::ERR_CERT") => Delivery::not_sent(named),
            true if error.contains("ERR_SOCKS") => Delivery::unknown(named),
            true if error == ABORTED => Delivery::UNANSWERED,
            true => Delivery::Sent { status: None, failure: Some(named) },
        }
    }
}

impl Deliveries {
    /// Gives the entry of an older write, if that has to make room.
    pub fn begin(&mut self, flight: InFlight) -> Option<Guarded> {
        flight.hold.iter().for_each(|hold| self.end_hold(hold, flight.so_far()));
        self.in_flight.push_back(flight);
        let oldest =
            (self.in_flight.len() > MAX_IN_FLIGHT).then(|| self.in_flight.pop_front())??;
        let delivery = Some(oldest.so_far());
        oldest.entry.map(|entry| Guarded { delivery, ..entry })
    }

    pub fn awaits_bytes_to(&self, target: &Target) -> bool {
        self.in_flight.iter().any(|flight| flight.goes_to(target))
    }

    pub fn is_sending(&self, url: &Url) -> bool {
        let address = |url: &'_ Url| url[Position::BeforeHost..Position::AfterQuery].to_owned();
        self.in_flight.iter().any(|flight| address(&flight.url) == address(url))
    }

    /// Must come before the bytes go.
    pub fn bytes_leaving(&mut self, target: &Target) {
        let mut holds = Vec::new();
        for flight in self.in_flight.iter_mut().filter(|flight| flight.goes_to(target)) {
            flight.has_left = true;
            holds.extend(flight.hold.clone());
        }
        holds.iter().for_each(|hold| self.end_hold(hold, Delivery::UNANSWERED));
    }

    pub fn answered(
        &mut self,
        id: &str,
        status: Option<u16>,
        redirect_of: Option<&str>,
    ) -> Option<(InFlight, Delivery)> {
        self.end(id, |flight| {
            let is_own = redirect_of.is_none_or(|url| url == flight.url.as_str());
            is_own.then_some(Delivery::Sent { status, failure: None })
        })
    }

    pub fn failed(&mut self, id: &str, error: &str, cx: &Context) -> Option<(InFlight, Delivery)> {
        self.end(id, |flight| Some(flight.failed(error, (cx.connect_error)(&flight.url, error))))
    }

    pub fn unsent(&mut self, id: &str, reason: &str) -> Option<(InFlight, Delivery)> {
        self.end(id, |_| Some(Delivery::not_sent(reason)))
    }

    fn end(
        &mut self,
        network_id: &str,
        outcome: impl Fn(&InFlight) -> Option<Delivery>,
    ) -> Option<(InFlight, Delivery)> {
        let at = self.in_flight.iter().position(|flight| flight.network_id == network_id)?;
        let delivery = outcome(&self.in_flight[at])?;
        let flight = self.in_flight.remove(at)?;
        flight.hold.iter().for_each(|hold| self.end_hold(hold, delivery.clone()));
        Some((flight, delivery))
    }

    /// Entries for the writes that are still under way. `at_once` leaves none for later.
    pub fn take_unreported(&mut self, at_once: bool, now: Instant) -> Vec<Guarded> {
        let unreported = |flight: &mut InFlight| {
            let entry = match flight.has_left {
                true => flight.entry.take(),
                false if flight.was_reported_as_unknown => None,
                false => {
                    flight.was_reported_as_unknown = at_once || now > flight.since + TIME_TO_LEAVE;
                    flight.entry.clone().filter(|_| flight.was_reported_as_unknown)
                }
            };
            Some(Guarded { delivery: Some(flight.so_far()), ..entry? })
        };
        self.in_flight.iter_mut().filter_map(unreported).collect()
    }

    pub fn end_hold(&mut self, id: &str, delivery: Delivery) {
        self.ended_holds.retain(|(ended, _)| ended.id != id);
        let ended = EndedHold { id: id.to_owned(), delivery };
        push_bounded(&mut self.ended_holds, (ended, false), MAX_ENDED_HOLDS);
    }

    pub fn ended_holds(&self) -> impl Iterator<Item = &EndedHold> {
        self.ended_holds.iter().map(|(ended, _)| ended)
    }

    pub fn take_ended_holds(&mut self) -> Vec<EndedHold> {
        let unreported = self.ended_holds.iter_mut().filter_map(|(ended, is_reported)| {
            (!std::mem::replace(is_reported, true)).then(|| ended.clone())
        });
        unreported.collect()
    }
}
