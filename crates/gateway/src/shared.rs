//! What every handler needs.

use std::sync::Arc;

use axum::http::HeaderMap;
use cloche_tools::{Call, Tools};
use tokio_util::sync::CancellationToken;

use crate::Access;

#[derive(Clone)]
pub(crate) struct Shared {
    pub tools: Arc<Tools>,
    pub access: Arc<Access>,
    pub stop: CancellationToken,
}

impl Shared {
    /// What the headers say about a call.
    pub fn call(&self, headers: &HeaderMap) -> Call {
        let key = headers.get("idempotency-key").filter(|key| !key.is_empty());
        Call {
            idempotency_key: key.map(|key| String::from_utf8_lossy(key.as_bytes()).into()),
            base_url: Some(self.access.base_url(headers)),
            ..Call::default()
        }
    }
}
