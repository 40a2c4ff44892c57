//! Why a request does not get in, and how that is recorded and answered.

use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};

use super::{Gate, Peer, metadata};
use crate::error::ApiError;

pub(crate) enum Refusal {
    Missing,
    Wrong(&'static str),
    /// A token that the provider has signed, with a claim that does not fit.
    WrongClaim(String),
    /// Holds the name of an identity that has no role anywhere, and what its token lacks.
    NoRole(String, String),
    /// Says why a link, or the store that knows of it, does not work.
    Link(Failure),
    CrossSite,
    /// With no authentication: not the user who runs the gateway.
    OtherUser,
    /// The dashboard shows another name than its cookie now has.
    OtherName,
    NoOperatorId,
    Guessing(Duration),
    TooFast(Duration),
    /// Holds what could not be asked.
    Unavailable(&'static str),
}

impl Refusal {
    /// In whole seconds, rounded up.
    pub fn retry_after(&self) -> Option<u64> {
        match self {
            Self::Guessing(wait) | Self::TooFast(wait) => Some(wait.as_secs() + 1),
            _ => None,
        }
    }

    pub fn failure(&self) -> Failure {
        let wait = self.retry_after().unwrap_or_default();
        let (code, message) = match self {
            Self::Missing => (
                Code::Unauthorized,
                "the bearer token is missing. Send Authorization: Bearer TOKEN.".to_owned(),
            ),
            Self::Wrong(why) => (Code::Unauthorized, format!("{why}. Get a new token.")),
            Self::Link(failure) => return failure.clone(),
            Self::WrongClaim(why) => (Code::Unauthorized, why.clone()),
            Self::NoRole(name, why) => {
                (Code::Forbidden, format!("{name} has no role here. {why}Ask an admin for one."))
            }
            Self::CrossSite => (
                Code::Forbidden,
                "only the dashboard's own pages may use its cookie. Send a bearer token.".into(),
            ),
            Self::OtherUser => (
                Code::Unauthorized,
                "another user of this machine runs this gateway. Send its operator token as \
                 Authorization: Bearer TOKEN, or run your own."
                    .into(),
            ),
            Self::OtherName => (
                Code::Unauthorized,
                "another tab has signed in as someone else. Nothing was done. Try again.".into(),
            ),
            Self::NoOperatorId => (
                Code::InvalidArgument,
                "this gateway records who each call is for. Send X-Operator-Id.".into(),
            ),
            Self::Guessing(_) => (
                Code::RateLimited,
                format!("too many sign-ins have failed. Try again in {wait} s."),
            ),
            Self::TooFast(_) => (
                Code::RateLimited,
                format!("this identity is over its --rate-limit. Try again in {wait} s."),
            ),
            Self::Unavailable(what) => (
                Code::Unavailable,
                format!("{what} could not say who you are. Try again; the gateway's log says why."),
            ),
        };
        Failure::new(code, message)
    }
}

impl Gate {
    pub fn record(&self, request: &Parts, caller: Option<&Identity>, refusal: &Refusal) {
        let name = match (refusal, request.extensions.get()) {
            // Every MCP client begins this way, to learn where to sign in.
            (Refusal::Missing, _) => return,
            (Refusal::NoRole(name, _), _) => name.clone(),
            (_, Some(Peer(address))) => format!("peer:{address}"),
            (_, None) => String::new(),
        };
        let stranger = Identity { name, ..Identity::default() };
        let what = format!("{:.16} {:.200}", request.method.as_str(), request.uri.path());
        self.services.refusals.record(caller.unwrap_or(&stranger), &what, &refusal.failure());
    }

    /// Records the refusal, and gives the answer. `caller` is there if they were identified.
    pub fn refuse(&self, request: &Parts, caller: Option<&Identity>, refusal: Refusal) -> Response {
        self.record(request, caller, &refusal);
        let mut response = ApiError::from(refusal.failure()).into_response();
        if let Some(seconds) = refusal.retry_after() {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if response.status() == StatusCode::UNAUTHORIZED {
            let (path, wrong) =
                (request.uri.path(), matches!(refusal, Refusal::Wrong(_) | Refusal::WrongClaim(_)));
            let challenge = metadata::challenge(&self.access, &request.headers, path, wrong);
            response.headers_mut().extend(challenge.map(|it| (header::WWW_AUTHENTICATE, it)));
        }
        response
    }
}
