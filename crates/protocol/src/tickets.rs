//! Tickets: what the gateway has let one browser send. The proxy asks for them, and passes no write
//! that needs approval without one. A pod never holds a ticket, so it can neither forge nor copy one.

use cloche_policy::{AllowRule, HostPattern, Kind, Site};
use serde::{Deserialize, Serialize};

use crate::{AllowedBy, ApproverCopy};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub id: String,
    pub scope: TicketScope,
}

/// All but `Request`, `Action` and `Person` are for ordinary writes only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TicketScope {
    /// The request that an approver was shown.
    Request(Box<ApproverCopy>),
    /// The next sign-on callback to an endpoint, after one whose code may have lapsed.
    Callback(String),
    /// A method, an address and an action that an approver has allowed for the session.
    Endpoint(String),
    Remembered(AllowRule),
    /// What a page sends to its own site as it loads.
    Load(Site),
    /// The like of one of those, from then on.
    Repeat(AllowRule),
    /// The writes of a site helper's action, up to its kind.
    Action(Vec<HostPattern>, Kind),
    /// One write to each site that a typed secret is for.
    SignIn(Vec<HostPattern>),
    /// The callbacks and token exchanges that hand that login on.
    SignOn,
    Person,
}

impl TicketScope {
    /// Whether it is spent by its first use at a site.
    pub fn is_single_use(&self) -> bool {
        matches!(self, Self::Request(_) | Self::Callback(_) | Self::SignIn(_))
    }

    pub fn allowed_by(&self) -> AllowedBy {
        match self {
            Self::Request(_) => AllowedBy::Approval,
            Self::Callback(_) | Self::Endpoint(_) => AllowedBy::SessionApproval,
            Self::Remembered(_) => AllowedBy::RememberedRule,
            Self::Load(_) | Self::Repeat(_) => AllowedBy::LoadApproval,
            Self::Action(..) => AllowedBy::ActionApproval,
            Self::SignIn(_) | Self::SignOn => AllowedBy::SignIn,
            Self::Person => AllowedBy::Person,
        }
    }
}

/// One use of a single-use ticket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spending {
    pub ticket: String,
    pub site: Site,
    /// Random, so that only this use can be given back.
    pub nonce: String,
}
