//! MCP, on rmcp.

mod asking;
mod bridge;
mod cancelling;
mod handler;
mod http;
mod order;
mod resources;
mod stdio;

pub use bridge::bridge_stdio;
pub(crate) use handler::tool_result;
pub(crate) use http::routes;
pub use stdio::{StdioError, serve_stdio};
