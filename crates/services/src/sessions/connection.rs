//! The session that belongs to an MCP connection.

use aws_lc_rs::digest::{SHA256, digest};
use uuid::Uuid;

/// An MCP connection. Its browser session is named after it, so no process has to remember it.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection(Uuid);

impl Connection {
    pub fn generate() -> Self {
        Self(Uuid::new_v4())
    }

    /// Refuses what we cannot have made, such as a constant that two clients might share.
    pub fn from_id(id: &str) -> Option<Self> {
        Uuid::try_parse(id).ok().filter(|id| id.get_version_num() == 4).map(Self)
    }

    pub fn id(&self) -> String {
        self.0.to_string()
    }

    /// A hash, so that a list of sessions does not give their connections away. The caller is
    /// part of it, so that a connection's id opens nothing to anyone else.
    pub(crate) fn session_name(&self, caller: &str) -> String {
        let hash = digest(&SHA256, &[self.0.as_bytes(), caller.as_bytes()].concat());
        format!("mcp-{}", hex::encode(&hash.as_ref()[..8]))
    }
}
