//! The link to a browser: CDP messages on a WebSocket, inside TLS.
//!
//! A browser makes its own certificate when it starts. Whoever binds it records the certificate's
//! fingerprint, and every later caller insists on that one.

mod client;
mod raw;
mod server;
pub(crate) mod tls;
mod wire;

pub use client::{Endpoint, Link, LinkError, Socket};
pub use raw::{MAX_RAW_MESSAGE_BYTES, RawCall, RawReport};
pub use server::{Acceptor, Connection};
pub use tls::Fingerprint;
pub use wire::{BIND, BindParams, EVENT, Request, STATUS, WATCH, event_message, response_message};

use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

/// Room for the largest screenshot in base64.
const MAX_MESSAGE_BYTES: usize = 8 * 1024 * 1024;

fn socket_config(most_bytes: usize) -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(16 * 1024)
        .max_message_size(Some(most_bytes))
        .max_frame_size(Some(most_bytes))
}
