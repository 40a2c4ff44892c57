//! Sessions, as the gateway finds, opens, suspends, resumes and closes them.
//!
//! The backend decides a session's life. Only the gateway can open the store, so it saves and
//! restores a browser's state when the backend or a caller asks for that.

mod activity;
mod connection;
mod history;
mod locks;
mod manager;
mod notes;
mod opener;
mod resolver;
mod service;
pub(crate) mod status;

pub(crate) use activity::Activity;
use cloche_sessions::Session;
use cloche_store::SessionRecord;
pub use connection::Connection;
pub(crate) use history::History;
pub(crate) use locks::{SessionLocks, SharedLock};
pub(crate) use manager::SessionManager;
pub(crate) use notes::SessionNotes;
pub use opener::{CreateSession, SessionOpener, Tenant};
pub use resolver::SessionResolver;
pub(crate) use resolver::{connection_session, needs_session_id};
pub use service::*;

pub(crate) fn record_of(session: &Session) -> SessionRecord {
    let Session { id, created_at, namespace, policy, name, owner, expires_at, .. } =
        session.clone();
    SessionRecord {
        id,
        created_at,
        namespace,
        policy,
        name,
        created_by: owner,
        expires_at,
        ending: None,
    }
}
