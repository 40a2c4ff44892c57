//! `spec.actions`: what an agent may do in a page.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text_form::{Invalid, deserialize_from_text, one_of};

/// What the agent may do in a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Actions {
    /// ReadOnly: the agent navigates and reads, and no write leaves. NoWrites: it also clicks and
    /// types. Confirm, the default: every write waits for a person. Allow: only the kinds in
    /// approvals.require wait.
    pub mode: ActionMode,
    /// Abilities that are off unless listed: Evaluate (run scripts), Uploads, Downloads, Storage
    /// (read and write cookies and web storage), Diagnostics (heap snapshots, profiles and a page's
    /// scripts) and RawCdp (connect Playwright or Puppeteer).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub grants: Vec<Grant>,
    /// Under the Evaluate grant, refuse scripts that name the network, storage or eval.
    pub filter_scripts: bool,
}

impl Default for Actions {
    fn default() -> Self {
        Self { mode: ActionMode::Confirm, grants: Vec::new(), filter_scripts: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub enum ActionMode {
    ReadOnly,
    NoWrites,
    Confirm,
    Allow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub enum Grant {
    Evaluate,
    Uploads,
    Downloads,
    Storage,
    Diagnostics,
    RawCdp,
}

impl ActionMode {
    pub fn refuses_writes(self) -> bool {
        matches!(self, Self::ReadOnly | Self::NoWrites)
    }
}

impl FromStr for ActionMode {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        one_of(
            text,
            "an action mode",
            &[Self::ReadOnly, Self::NoWrites, Self::Confirm, Self::Allow],
        )
    }
}

impl FromStr for Grant {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        use Grant::{Diagnostics, Downloads, Evaluate, RawCdp, Storage, Uploads};
        one_of(text, "a grant", &[Evaluate, Uploads, Downloads, Storage, Diagnostics, RawCdp])
    }
}

deserialize_from_text!(ActionMode);
deserialize_from_text!(Grant);
