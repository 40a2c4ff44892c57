//! The tool catalogue, and the one path for every call.
//!
//! ```text
//! MCP tool, alias, REST route --parse--> Request --Tools::run--> Outcome --> text or JSON
//!                     (find the session, check the policy, run, bound the answer)
//! ```
//!
//! A tool is declared once, in `catalogue`. Its listing, its REST routes, its aliases, the OpenAPI
//! document and the reference page all come from there.

mod arguments;
mod bounds;
mod call;
mod catalogue;
mod files;
mod links;
mod outcome;
mod render;
mod schema;
mod sessions;
mod tool;

pub use call::{Answer, Call, Tools};
pub use catalogue::catalogue;
pub use files::artifact_path;
pub use outcome::reply_json;
pub use sessions::Connection;
pub use tool::{Arguments, Form, Profile, Route, Tool};
