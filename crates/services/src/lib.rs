//! What the gateway does for a call. Each service is a struct that holds only what it uses.
//!
//! ```text
//! Pipeline::run --Context--> Pages, Sessions, Approvals, Profiles, ... --> BrowserClient, Store
//! ```
//!
//! A method that serves a caller takes a [`Context`], which only the [`Pipeline`] can make. So no
//! call runs without being authorised and audited.

pub mod approvals;
pub mod audit;
pub mod cdp;
pub mod export;
pub mod files;
pub mod live;
pub mod logins;
mod lookups;
mod macros;
pub mod maintenance;
pub mod overviews;
pub mod pages;
mod pipeline;
mod recorder;
mod reply;
pub mod secrets;
mod services;
pub mod sessions;
pub mod sites;
mod socket;
mod standing;
mod tickets;
pub mod traces;
pub mod vision;

pub use audit::unavailable;
pub use macros::Nothing;
pub use pipeline::{Call, Channel, Context, Pipeline, RemoteAccess, Spec};
pub use reply::{Held, Outcome, Reply};
pub use services::{Services, Settings};
pub use socket::Frame;

pub type Arguments = serde_json::Map<String, serde_json::Value>;

fn random_hex() -> String {
    hex::encode(&uuid::Uuid::new_v4().as_bytes()[..6])
}

/// Runs `work` to its end even if the caller leaves, or hanging up would leave it half done.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T, cloche_protocol::Failure> {
    let internal = |cause: tokio::task::JoinError| {
        cloche_protocol::Failure::new(cloche_protocol::Code::Internal, cause.to_string())
    };
    tokio::spawn(Box::pin(work) as futures::future::BoxFuture<_>).await.map_err(internal)
}

/// So that a page's text cannot pass for a line of ours.
pub fn one_line(line: &str) -> String {
    line.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
