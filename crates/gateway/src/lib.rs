//! The front door: MCP, REST and the dashboard over HTTP, and MCP on stdio. Any replica
//! serves any call.
//!
//! ```text
//! request -> Host, Origin -> identity -> /mcp (rmcp) or a REST route -> an operation
//! ```

mod access;
mod body;
mod error;
mod health;
mod identity;
mod mcp;
mod rest;
mod server;
mod shared;
mod span;
mod tunnel;
mod ui;

pub use access::Access;
pub use health::serve_health;
pub use identity::{
    Authentication, CloudflareAccess, Oidc, OidcSettings, OperatorToken, RoleRule, ServiceAccounts,
    SetupError, Tokens,
};
pub use mcp::{StdioError, bridge_stdio, serve_stdio};
pub use rest::declarations;
pub use server::Gateway;
pub use tunnel::TunnelState;
