//! The reconcilers. Each observes, decides and applies. For sessions, `cloche_lifecycle` decides.
//!
//! ```text
//! BrowserPolicy  --> NetworkPolicy, and warm Pods
//! BrowserSession --> admitted --> Pod, claimed or new --> isolation proven --> bound --> deleted
//! ```
//!
//! Watches say when to look. A decision is made on a live read, or written under the resource version
//! that it was made on, so a stale cache can neither over-create nor end a session.

mod children;
mod conditions;
mod context;
mod crd_check;
mod enforcement;
mod index;
mod leader;
mod metrics;
mod policy;
mod reconcilers;
mod secret;
mod session;
mod settings;
mod waker;
mod warm;
mod watches;

pub use children::template::PodTemplate;
pub use leader::{LeadError, run};
pub use secret::create_secret;
pub use settings::{Keys, Settings};
