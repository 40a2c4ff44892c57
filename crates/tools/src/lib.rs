//! The tool catalogue, and the one path for every call.
//!
//! ```text
//! MCP tool, alias, REST route --parse--> Request --Tools::run--> Outcome --> text or JSON
//!       (check reach and policy, record, fill in secrets, run, store a held write, audit)
//! ```
//!
//! A tool is declared once, in `catalogue`. Its listing, its REST routes, its aliases, the OpenAPI
//! document and the reference page all come from there.

mod approvals;
mod arguments;
mod audit;
mod bounds;
mod call;
mod catalogue;
mod context;
mod drive;
mod export;
mod files;
mod history;
mod keeping;
mod links;
mod listing;
mod logins;
mod maintenance;
mod models;
mod outcome;
mod pieces;
pub mod raw;
mod reach;
mod remote;
mod render;
mod schema;
mod secrets;
mod service;
mod sessions;
mod sites;
mod span;
mod tool;
pub mod traces;
pub mod unattended;
mod vision;
pub mod watching;

pub use approvals::{Answered, Question, Webhook};
pub use call::{Answer, Refused};
pub use catalogue::catalogue;
pub use context::Call;
pub use export::Language;
pub use files::artifact_path;
pub use maintenance::Upkeep;
pub use outcome::reply_json;
pub use remote::RemoteAccess;
pub use service::{Settings, Tools};
pub use sessions::Connection;
pub use sites::Sites;
pub use tool::{Arguments, Form, Profile, Route, Tool};
pub use vision::{Sighting, Vision};
