//! The policy's types and pure decisions. No I/O.
//!
//! ```text
//! Target --Policy::check--> Permit --(resolve)--> Permit::admit --> AllowedAddress
//! ```
//!
//! Only this crate can make an [`AllowedAddress`], so a dialler that takes nothing else cannot
//! reach an unchecked address.

mod abilities;
mod actions;
mod address;
mod approvals;
pub mod blocklist;
mod content;
mod decision;
mod egress;
mod flows;
mod host;
pub mod identity;
mod inspection;
mod limits;
mod luhn;
pub mod multipart;
mod names;
mod paths;
mod permission;
mod ports;
mod ranges;
pub mod redaction;
mod requests;
pub mod risk;
mod rules;
mod schema;
pub mod secrets;
pub mod suggest;
mod text_form;
mod unmatchable;

pub use actions::{ActionMode, Actions, Grant};
pub use address::{AddressClass, classify};
pub use approvals::{Approvals, Kind, KindRule};
pub use content::{Content, FieldValues};
pub use decision::{AllowedAddress, Permit, Placement, Refusal, Route};
pub use egress::{DirectRange, Egress, EgressMode};
pub use flows::{Flow, Site};
pub use host::{Host, HostPattern, Target, is_loopback, web_url};
pub use limits::{Limits, Span};
pub use names::{NamePattern, check_name};
pub use paths::PathPrefix;
pub use ports::Ports;
pub use ranges::{DirectCidr, PrivateRange};
pub use requests::{Method, RequestClass};
pub use rules::AllowRule;
pub use text_form::Invalid;
pub use unmatchable::{Unmatchable, unmatchable};

use serde::{Deserialize, Serialize};

/// The part of a `BrowserPolicy` that binds a running browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub name: String,
    /// The tenant. On a laptop it is `default` unless the file says otherwise.
    pub namespace: String,
    pub egress: Egress,
    pub actions: Actions,
    pub approvals: Approvals,
    pub secrets: Vec<secrets::SecretRule>,
    pub auth_profiles: Vec<NamePattern>,
    pub proxy_personas: Vec<NamePattern>,
    pub redaction: redaction::Redaction,
    pub limits: Limits,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}
