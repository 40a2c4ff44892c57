//! The link to a browser: CDP messages on a WebSocket, inside TLS.
//!
//! A browser makes its own certificate when it starts. Whoever binds it records the certificate's
//! fingerprint, and every later caller insists on that one.

mod client;
mod server;
mod tls;
mod wire;

pub use client::{Endpoint, Link, LinkError};
pub use server::{Acceptor, Connection};
pub use tls::Fingerprint;
pub use wire::{BIND, BindParams, EVENT, Request, STATUS, WATCH, event_message, response_message};

use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

/// Room for the largest screenshot in base64.
const MAX_MESSAGE_BYTES: usize = 8 * 1024 * 1024;

fn socket_config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(16 * 1024)
        .max_message_size(Some(MAX_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
}
