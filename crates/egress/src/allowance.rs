//! What one session may take of a proxy, so that it cannot starve the others.

use std::sync::Arc;

use tokio::sync::Semaphore;

/// Far more than pages need, and few enough that one session cannot use up the descriptors.
pub(crate) const MAX_CONNECTIONS: usize = 256;
/// Each may keep 3 MiB for a side that does not read. Further connections speak HTTP/1.1.
const MAX_HTTP2_CONNECTIONS: usize = 32;
const MAX_REQUESTS: usize = 512;
/// Of request bodies that are read ahead, in order to be judged.
const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;
const MAX_TICKET_LOOKUPS: usize = 4;

#[derive(Clone)]
pub(crate) struct Allowance {
    pub connections: Arc<Semaphore>,
    pub http2_connections: Arc<Semaphore>,
    pub requests: Arc<Semaphore>,
    pub body_bytes: Arc<Semaphore>,
    pub ticket_lookups: Arc<Semaphore>,
}

impl Default for Allowance {
    fn default() -> Self {
        let of = |permits| Arc::new(Semaphore::new(permits));
        Self {
            connections: of(MAX_CONNECTIONS),
            http2_connections: of(MAX_HTTP2_CONNECTIONS),
            requests: of(MAX_REQUESTS),
            body_bytes: of(MAX_BODY_BYTES),
            ticket_lookups: of(MAX_TICKET_LOOKUPS),
        }
    }
}
