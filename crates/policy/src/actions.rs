//! `spec.actions`: what an agent may do in a page.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text_form::{Invalid, deserialize_from_text, one_of};
use crate::{Policy, Refusal};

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

const FILTERED_NAMES: [&str; 5] =
    ["XMLHttpRequest", "navigator.sendBeacon", "localStorage", "sessionStorage", "document.cookie"];
const FILTERED_CALLS: [&str; 5] = ["fetch(", "window.open(", "eval(", "Function(", "import("];

impl Policy {
    /// Whether the agent may click, type or otherwise change a page.
    pub fn check_input(&self) -> Result<(), Refusal> {
        match self.actions.mode {
            ActionMode::NoWrites | ActionMode::Confirm | ActionMode::Allow => Ok(()),
            ActionMode::ReadOnly => Err(Refusal::new(format!(
                "policy {:?} is ReadOnly, so it lets you look but not act. Navigate, scroll and \
                 read, or ask its owner to change actions.mode. NoWrites allows clicks and no write.",
                self.name
            ))),
        }
    }

    pub fn check_grant(&self, grant: Grant) -> Result<(), Refusal> {
        if self.actions.grants.contains(&grant) {
            return Ok(());
        }
        Err(Refusal::new(format!(
            "{grant:?} is not in actions.grants of policy {:?}. Ask its owner to add it (on a \
             laptop, --grant {}).",
            self.name,
            format!("{grant:?}").to_lowercase()
        )))
    }

    /// A second line of defence only: a determined script can spell these names another way.
    pub fn check_script(&self, script: &str) -> Result<(), Refusal> {
        match filtered_part(script).filter(|_| self.actions.filter_scripts) {
            None => Ok(()),
            Some(part) => Err(Refusal::new(format!(
                "policy {:?} refuses scripts that hold {part}. Use the page tools, or ask its \
                 owner to set actions.filterScripts: false.",
                self.name
            ))),
        }
    }
}

fn filtered_part(script: &str) -> Option<&'static str> {
    // JavaScript also skips U+FEFF.
    let dense = script.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
    let dense = dense.replace("?.(", "(").replace("?.", ".");
    let escapes = dense.split("\\u").skip(1).any(|rest| {
        rest.starts_with('{') || rest.bytes().take(4).filter(u8::is_ascii_hexdigit).count() == 4
    });
    let mut parts = FILTERED_NAMES.into_iter().chain(FILTERED_CALLS);
    parts.find(|part| dense.contains(part)).or(escapes.then_some("a \\u escape"))
}
