//! The audit trail: events in a chain, each signed together with the one before it.

mod chain;
mod countersign;
mod event;
mod query;
mod recorder;
mod trail;

pub(crate) use chain::{append, start_chain, trim};
pub(crate) use countersign::countersign;
pub use event::{Event, Operator};
pub use query::EventFilter;
pub(crate) use recorder::Recorder;
pub use trail::{Trail, Verdict};
