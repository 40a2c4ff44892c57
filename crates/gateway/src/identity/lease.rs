//! A stream or a socket can stay open for days, and must not outlast the right to it.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use cloche_policy::identity::Reach;

use super::{Credential, Gate, Peer};

const BETWEEN_CHECKS: Duration = Duration::from_secs(5);

/// What let a request in.
#[derive(Clone)]
pub(crate) struct Lease {
    pub(super) gate: Arc<Gate>,
    pub(super) peer: Peer,
    pub(super) reach: Vec<Reach>,
    /// None for a local caller with no token.
    pub(super) credential: Option<Credential>,
    /// The request's headers, if the credential came in a cookie, which has an end of its own.
    pub(super) cookie: Option<HeaderMap>,
}

impl Lease {
    /// Resolves once the credential has expired, is revoked, or has other roles.
    pub async fn ended(self) {
        let Self { gate, peer, reach, credential, cookie } = self;
        let Some(credential) = credential else { return std::future::pending().await };
        loop {
            tokio::time::sleep(BETWEEN_CHECKS).await;
            let now = gate.identify(&credential, peer).await;
            let is_signed_out = match &cookie {
                Some(headers) => !matches!(gate.signed_in(headers).await, Ok(Some(_))),
                None => false,
            };
            if is_signed_out || !now.is_ok_and(|now| now.reach == reach) {
                return;
            }
        }
    }
}
