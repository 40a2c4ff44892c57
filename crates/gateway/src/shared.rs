//! What every handler needs.

use std::sync::Arc;

use axum::http::HeaderMap;
use axum::http::request::Parts;
use cloche_agent::AgentServices;
use cloche_tools::{Call, Tools};
use tokio_util::sync::CancellationToken;

use crate::Access;

/// Every layer of a route clones this for every request.
#[derive(Clone)]
pub(crate) struct Shared {
    pub tools: Arc<Tools>,
    pub agent: Arc<AgentServices>,
    pub access: Arc<Access>,
    pub stop: CancellationToken,
}

impl Shared {
    /// What a request says about a call. With no identity, its caller reaches nothing.
    pub fn call(&self, Parts { headers, extensions, .. }: &Parts) -> Call {
        let key = headers.get("idempotency-key").filter(|key| !key.is_empty());
        Call {
            idempotency_key: key.map(|key| String::from_utf8_lossy(key.as_bytes()).into()),
            base_url: Some(self.access.base_url(headers)),
            public_url: Some(self.access.base_url(&HeaderMap::new())).filter(|it| !it.is_empty()),
            remote_access: self.access.remote_access(),
            caller: extensions.get().cloned().unwrap_or_default(),
            ..Call::default()
        }
    }
}
