//! Takes each request of a connection through its checks, and on to the site.

use std::sync::Arc;
use std::time::Duration;

use cloche_guard::outside::{Verdict, judge};
use cloche_policy::redaction::HIDDEN;
use cloche_policy::{Site, Target};
use cloche_protocol::egress::Upstream;
use cloche_protocol::tunnel::{FAILED_STATUS, Fault, SECRET_PATH_HEADER};
use cloche_relay::{Body, Failure, Handler, Request, Response, Server};
use futures::future::BoxFuture;
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::Body as _;
use hyper::header::{AUTHORIZATION, PROXY_AUTHORIZATION, WWW_AUTHENTICATE};
use hyper::http::request::Parts;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::body::Begun;
use super::head;
use super::tickets::{Pass, redeem};
use crate::admission::Rules;
use crate::lookup::Lookup;
use crate::upstream::authorization;
use crate::verdict::Subject;

const TURN_DEADLINE: Duration = Duration::from_secs(30);
const UNINSPECTED: &str =
    "If the site works only without inspection, it needs inspect: false on its rule.";

pub(super) struct Inspector {
    pub rules: Rules,
    pub lookup: Lookup,
    pub subject: Subject,
    pub target: Target,
    pub is_tls: bool,
    /// A company's proxy that takes plain requests in the site's place.
    pub forwarder: Option<Upstream>,
    /// The WebSocket that the connection has become, and whether a ticket opened it.
    pub socket: Mutex<Option<(cloche_guard::Request, bool)>>,
}

impl Handler for Inspector {
    fn handle(
        self: Arc<Self>,
        request: Request,
        server: Server,
    ) -> BoxFuture<'static, Option<Response>> {
        Box::pin(async move {
            Some(self.pass_on(request, server).await.unwrap_or_else(|it| it.response()))
        })
    }
}

impl Inspector {
    async fn pass_on(&self, request: Request, server: Server) -> Result<Response, Failure> {
        let busy = || {
            Failure::new(
                Fault::NotSent,
                "the session has too many requests under way. Close some tabs.",
            )
        };
        let allowance = &self.rules.member.allowance;
        let turn = timeout(TURN_DEADLINE, allowance.requests.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| busy())?;
        let (mut head, mut body) = request.into_parts();
        head.headers.remove(PROXY_AUTHORIZATION);
        let path = match head.headers.remove(SECRET_PATH_HEADER) {
            Some(_) => HIDDEN.to_owned(),
            None => head.uri.path().to_owned(),
        };
        let record = |verdict, method: &str, why: &str| {
            self.subject.record_request(verdict, method, &path, why)
        };
        let mut judged = head::read(&head, !body.is_end_stream(), &self.target, self.is_tls)
            .map_err(|problem| {
                record("mismatch", head.method.as_str(), problem);
                Failure::new(
                    Fault::NotSent,
                    format!("the egress proxy refused it: {problem}. {UNINSPECTED}"),
                )
            })?;
        let mut spent = None;
        if self.rules.policy().inspects(&self.target) {
            let begun = Begun::read(body, allowance).await.ok_or_else(busy)?;
            judged.set_body(begun.start().to_vec(), begun.is_whole);
            let mut pass = self.admit(&judged).await.map_err(|(summary, reason)| {
                record("blocked", &judged.method, summary);
                Failure::new(Fault::NotSent, reason)
            })?;
            pass.iter().for_each(|pass| record("write", &judged.method, pass.allowed_by.reason()));
            body = begun.into_body(pass.as_mut().and_then(|pass| pass.body.take()));
            spent = pass.and_then(|pass| pass.spent);
        }
        self.address(&mut head, judged);
        let has_credentials = head.headers.contains_key(AUTHORIZATION);
        let answer = server.send(Request::from_parts(head, body)).await;
        let was_not_taken = match &answer {
            Ok(response) => !has_credentials && asks_for_a_password(response),
            Err(failure) => failure.fault == Fault::Stale,
        };
        if let Some(spending) = spent.filter(|_| was_not_taken) {
            // If this fails, the ticket stays spent.
            let _ = self.lookup.ask(|source| source.give_back(&spending)).await;
        }
        let response = answer.map_err(|failure| match failure.fault {
            Fault::BadAnswer => {
                Failure { reason: format!("{}. {UNINSPECTED}", failure.reason), ..failure }
            }
            _ => failure,
        })?;
        if response.status() == FAILED_STATUS {
            let reason = "the answer was HTTP 407. If the network has a proxy, ask an operator to correct its credentials.";
            return Err(Failure::new(Fault::BadAnswer, reason));
        }
        Ok(response.map(|body| {
            Body::new(body.map_err(move |error| {
                let _until_the_end = &turn;
                error
            }))
        }))
    }

    /// None for a read. An error is a summary for the audit, and the reason for the agent.
    async fn admit(
        &self,
        request: &cloche_guard::Request,
    ) -> Result<Option<Pass>, (&'static str, String)> {
        let verdict = judge(&self.rules.policy(), request);
        if request.is_socket() {
            *self.socket.lock() =
                Some((request.clone(), matches!(verdict, Verdict::NeedsTicket(_))));
        }
        let refused =
            |refusal: &cloche_policy::Refusal| ("the policy refuses it", refusal.to_string());
        let demand = match verdict {
            Verdict::Read => return Ok(None),
            Verdict::Allowed(by) => return Ok(Some(by.into())),
            Verdict::Refused(refusal) => return Err(refused(&refusal)),
            Verdict::NeedsTicket(demand) => demand,
        };
        let site = Site::of(&self.target.host);
        match (redeem(&self.lookup, &self.rules.member, &demand, request, site).await, &demand.refusal) {
            (Ok(Some(pass)), _) => Ok(Some(pass)),
            (_, Some(refusal)) => Err(refused(refusal)),
            (Ok(None), None) => Err((
                "it has no ticket",
                "the egress proxy has no unspent approval for this very request. Do the action again.".to_owned(),
            )),
            (Err(cause), None) => Err((
                "the gateway cannot be asked for its ticket",
                format!("its approval cannot be checked: {cause}"),
            )),
        }
    }

    fn address(&self, head: &mut Parts, judged: cloche_guard::Request) {
        let Some(forwarder) = &self.forwarder else { return };
        let whole = format!("{}{}", judged.url.origin().ascii_serialization(), head.uri);
        head.uri = whole.parse().unwrap_or_default();
        let credentials = authorization(forwarder).and_then(|it| it.try_into().ok());
        head.headers.extend(credentials.map(|value| (PROXY_AUTHORIZATION, value)));
    }

    /// Waits until the policy comes to refuse the open socket, or to want an approval that it has not had.
    pub async fn socket_refusal(&self) -> &'static str {
        let (mut changes, socket) = (self.rules.member.policy.clone(), self.socket.lock().clone());
        changes.mark_unchanged();
        while changes.changed().await.is_ok() {
            let policy = self.rules.policy();
            let may_stay = |(request, had_ticket): &(_, bool)| match judge(&policy, request) {
                Verdict::Read | Verdict::Allowed(_) => true,
                Verdict::NeedsTicket(demand) => *had_ticket && demand.refusal.is_none(),
                Verdict::Refused(_) => false,
            };
            if policy.inspects(&self.target) && !socket.as_ref().is_some_and(may_stay) {
                break;
            }
        }
        "the policy no longer allows its WebSocket."
    }
}

/// Chromium then sends the request again, with the password that it has for the site.
fn asks_for_a_password(response: &Response) -> bool {
    let mut challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
    response.status() == StatusCode::UNAUTHORIZED
        && challenges.any(|it| it.as_bytes().to_ascii_lowercase().starts_with(b"basic"))
}
