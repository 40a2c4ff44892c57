//! Policy files on this machine: reading them, `cloche policy check` and `cloche policy suggest`.

pub mod check;
mod export;
mod files;
mod record;
mod sources;
pub mod suggest;
mod wording;
mod yaml;

pub use files::Files;
pub use sources::{Sources, Versions, load_blocklists};
pub use wording::explain;
