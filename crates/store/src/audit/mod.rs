//! The audit trail: events in a chain, each signed together with the one before it.

mod chain;
mod countersign;
mod event;
mod journal;
mod query;
mod recorder;
mod trail;
mod writer;

pub(crate) use chain::{append, merge, start_chain, trim};
pub(crate) use countersign::countersign;
pub use event::{Event, Operator};
pub(crate) use journal::MAX_IDLE;
pub use query::EventFilter;
pub(crate) use recorder::Recorder;
pub use trail::{Trail, Verdict};
