//! Whether a capture may begin: its cooldown, and what it could give away.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Grant;
use cloche_protocol::{Code, Failure};
use tokio::time::Instant;

use crate::Result;
use crate::secrets::{ContentKind, refused_after_secret};
use crate::state::{Browser, State};

/// Work that may not be repeated at once, and the pause that it needs.
#[derive(Clone, Copy)]
pub struct Cooldown(pub &'static str, pub Duration);

/// Starts its cooldown when it is dropped, so that the pause follows the work.
pub struct Cooling(Arc<Browser>, Cooldown);

impl Cooldown {
    pub fn begin(self, browser: &Arc<Browser>) -> Result<Cooling> {
        let Self(what, pause) = self;
        let free = browser.read(|state| state.diagnostics.cooldowns.get(what).copied());
        match free.map(|free| free.duration_since(Instant::now())).filter(|left| !left.is_zero()) {
            None => Ok(Cooling(browser.clone(), self)),
            Some(left) => Err(Failure::new(
                Code::LimitExceeded,
                format!(
                    "a {what} has a cooldown of {} s. Try again in {} s.",
                    pause.as_secs(),
                    left.as_secs_f64().ceil()
                ),
            )),
        }
    }
}

impl Drop for Cooling {
    fn drop(&mut self) {
        let Self(browser, Cooldown(what, pause)) = self;
        browser.update(|state| state.diagnostics.cooldowns.insert(*what, Instant::now() + *pause));
    }
}

/// A capture counts as a script. Even scrubbed, it tells which branches a secret has taken.
pub fn admit_capture(state: &mut State) -> Result<()> {
    let refusal = |_| refused_after_secret("a capture could give it away", "Use the page tools");
    state.secrets.admit_script().map_err(refusal)
}

/// A heap holds text in parts and in bytes, so no scrubbing can make it safe.
pub fn admit_heap(state: &mut State) -> Result<()> {
    let Some(binding) = state.binding.clone() else {
        return Err(Failure::new(Code::Unavailable, "this browser is not bound to a session yet."));
    };
    let policy = &binding.policy;
    let obstacle = if state.secrets.in_use() {
        return admit_capture(state);
    } else if state.control.turn > 0 {
        "what a person typed while they had control. Open a new session"
    } else if !state.secrets.redactor(ContentKind::Granted).is_idle() {
        "a password that was typed in this session, or in the one whose login it has. Open a new \
         session"
    } else if policy.redaction.page_text || policy.redaction.screenshots {
        "the page's text, which this policy redacts. Use a policy without redaction.pageText and \
         redaction.screenshots"
    } else if binding.setup.awaits_restore && policy.check_grant(Grant::Storage).is_err() {
        "the tokens of the saved state that this session began with. Use a policy that also \
         grants Storage, or a session that begins empty"
    } else {
        return admit_capture(state);
    };
    Err(Failure::new(Code::BlockedByPolicy, format!("a heap snapshot could hold {obstacle}.")))
}
