//! The policy's types and pure decisions. No I/O.
//!
//! ```text
//! Target --Policy::check--> Permit --(resolve)--> Permit::admit --> AllowedAddress
//! ```
//!
//! Only this crate can make an [`AllowedAddress`], so a dialler that takes nothing else cannot
//! reach an unchecked address.

mod actions;
mod address;
mod decision;
mod egress;
mod host;
mod limits;
mod schema;
mod text_form;

pub use actions::{ActionMode, Actions, Grant};
pub use address::{AddressClass, classify};
pub use decision::{AllowedAddress, Permit, Placement, Refusal, Route};
pub use egress::{AllowRule, DirectCidr, DirectRange, Egress, Ports, PrivateRange};
pub use host::{Host, HostPattern, Target, web_url};
pub use limits::{Limits, Span};
pub use text_form::Invalid;

use serde::{Deserialize, Serialize};

/// The part of a `BrowserPolicy` that binds a running browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub name: String,
    pub egress: Egress,
    pub actions: Actions,
    pub limits: Limits,
}
