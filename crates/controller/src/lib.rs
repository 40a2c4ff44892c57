//! The reconcilers. Each observes, decides with a pure function, and applies.
//!
//! ```text
//! BrowserPolicy  --> NetworkPolicy
//! BrowserSession --> admitted --> Pod --> isolation proven --> bound --> deleted
//! ```
//!
//! Watches only say when to look. A decision is made on a live read, so a stale cache can neither
//! over-create nor end a session.

mod cause;
mod children;
mod context;
mod crd_check;
mod leader;
mod metrics;
mod policy;
mod reconcilers;
mod session;
mod settings;

pub use leader::{LeadError, run};
pub use settings::{Keys, Settings};
