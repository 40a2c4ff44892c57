//! MCP and REST over HTTP.
