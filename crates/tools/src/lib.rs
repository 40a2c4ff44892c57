//! Every operation, declared once, and its reply as text or JSON.
//!
//! ```text
//! arguments --Input--> Pipeline::run(spec) --handler--> a service --Output--> Answer
//! ```
//!
//! `catalogue` declares the MCP tools, `routes` the REST routes that are Cloche's own, and
//! `auto_browser` the routes and aliases that give tools Auto Browser's shapes. The MCP listing,
//! the router, OpenAPI, the reference pages and the tenant isolation test all come from those.

mod answer;
mod arguments;
mod auto_browser;
mod catalogue;
mod operation;
mod render;
mod routes;
mod schema;
mod tool;
mod tools;

use std::sync::LazyLock;

pub use answer::{Answer, CallStatus};
pub use arguments::Input;
pub use auto_browser::PageEvents;
pub use catalogue::catalogue;
use cloche_services::Services;
pub use cloche_services::{Arguments, Call};
pub use operation::{Declaration, InputSource, Operation, Produces, Route};
pub use render::worded;

pub use tool::{Profile, Tool};
pub use tools::{LIST_TOOLS, Tools};

/// All but the MCP tools.
pub fn operations() -> &'static [Operation<Services>] {
    static ALL: LazyLock<Vec<Operation<Services>>> = LazyLock::new(|| {
        auto_browser::operations().into_iter().chain(routes::operations()).collect()
    });
    &ALL
}
