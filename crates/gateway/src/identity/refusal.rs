//! Why a request does not get in.

use std::time::Duration;

use cloche_protocol::{Code, Failure};

pub(crate) enum Refusal {
    Missing,
    Wrong(&'static str),
    /// Holds the name of an identity that has no role anywhere.
    NoRole(String),
    /// Says why a share link does not work.
    Link(Failure),
    CrossSite,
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
            Self::NoRole(name) => {
                (Code::Forbidden, format!("{name} has no role here. Ask an admin for one."))
            }
            Self::CrossSite => (
                Code::Forbidden,
                "only the dashboard's own pages may use its cookie. Send a bearer token.".into(),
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
