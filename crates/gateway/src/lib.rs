//! The front door: MCP and REST over HTTP, and MCP on stdio. It keeps no state, so any replica
//! serves any call.
//!
//! ```text
//! request -> Host, Origin -> bearer token -> /mcp (rmcp) or a REST route -> Tools
//! ```

mod access;
mod body;
mod error;
mod health;
mod mcp;
mod rest;
mod server;
mod shared;

pub use access::Access;
pub use health::serve_health;
pub use mcp::{StdioError, bridge_stdio, serve_stdio};
pub use server::Gateway;
