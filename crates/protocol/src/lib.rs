//! How the rest of Cloche talks to a browser: the `Cloche.*` commands, the tokens, and the link.
//!
//! ```text
//! controller --Cloche.bind, status--> +----------------+ --CONNECT, egress token--> proxy
//! gateway ----Cloche.click, …------> | cloche browser |
//!             (CDP on WebSocket+TLS) +----------------+
//! ```

mod advice;
pub mod commands;
pub mod egress;
pub mod emulation;
mod extras;
mod failure;
pub mod recording;

mod lifecycle;
pub mod link;
pub mod live;
pub mod outputs;
mod page;
mod response;
pub mod saved;
mod standing;
mod text;
pub mod tickets;
pub mod tokens;
pub mod trace;
pub mod tunnel;
mod writes;

pub use advice::Advice;
pub use commands::{AnyCommand, Command, ControlCommand, Effect, Method};
pub use extras::{Extras, SecretValue};
pub use failure::{Code, Failure};
pub use lifecycle::{Binding, Bound, Isolation, StartPage, Status, Viewport};
pub use page::{Blocked, Dialog, Download, Event, FileInfo, Image, PageState, TabInfo};
pub use response::{Notice, Records, Release, Report, Response, StepResult};
pub use standing::{LoadRule, Mark, SavedFlows, Standing};
pub use text::{clip, quote};
pub use writes::{
    AllowedBy, ApproverCopy, Delivery, Disposition, EndedHold, FormControl, Guarded, HeldRequest,
    Hold,
};

/// The version of the `Cloche.*` domain. A browser that speaks an older one is ended. So raise it
/// when a live browser would misread a message, or when a policy field's default changes.
pub const DOMAIN_VERSION: u32 = 3;

/// The largest file that a session downloads or takes as an upload.
pub const MAX_FILE_BYTES: u64 = 100 * 1024 * 1024;
/// Files cross the link in pieces of at most this size.
pub const FILE_CHUNK_BYTES: usize = 1024 * 1024;
