//! Saving and restoring a session's logins and tabs.

use std::mem::take;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{NavigateParams, StopLoadingParams};
use cloche_protocol::commands::{Navigate, Restore, SaveState};
use cloche_protocol::saved::{MAX_STATE_BYTES, Piece, SavedState, SavedTab};
use cloche_protocol::{Binding, Code, Command, Failure, Reply};
use futures::future::join_all;
use serde_json::json;
use tokio::time::timeout;

use super::{Driver, Outcome, ignores_dialogs};
use crate::logins::{load_lasting, load_tab, take_state};
use crate::state::{MAX_TABS, State, Tab};
use crate::text::{field, quote};

const LOADING_DEADLINE: Duration = Duration::from_secs(120);
const BLANK: &str = "about:blank";

impl Driver {
    /// Runs before every command.
    pub(super) fn check_restored(&self, command: &Command) -> Outcome<()> {
        if self.browser.read(State::awaits_restore) && !matches!(command, Command::Restore(_)) {
            let problem = "this session's saved logins have not been loaded yet. Try again.";
            return Err(Failure::new(Code::AwaitsRestore, problem));
        }
        Ok(())
    }

    /// Even a snapshot is refused: the next browser would give out its refs again.
    pub(super) fn check_not_frozen(&self, command: &Command) -> Outcome<()> {
        let passes = matches!(command, Command::SaveState(_) | Command::Decide(_));
        if self.is_frozen && !passes && !ignores_dialogs(command) {
            let problem = "this session is being suspended, and the call did not run. Try again.";
            return Err(Failure::new(Code::AwaitsRestore, problem));
        }
        Ok(())
    }

    pub(super) async fn save_state(&mut self, SaveState { offset }: SaveState) -> Outcome {
        let mut notices = Vec::new();
        if offset == 0 {
            let text;
            (text, notices) = take_state(&self.browser, self.refs.last())
                .await
                .map_err(saying("nothing was saved"))?;
            self.browser.update(|state| state.logins.taken = (text, state.logins.taken.1 + 1));
        }
        let piece = self.browser.read(|state| {
            let (text, take) = &state.logins.taken;
            Piece::of(text, *take, offset)
        });
        Ok(Reply { data: json!(piece), notices, ..Reply::default() })
    }

    pub(super) async fn restore(&mut self, command: Restore, binding: &Binding) -> Outcome {
        if !binding.setup.awaits_restore {
            return Err(Failure::invalid(
                "logins are loaded only as a session starts. Open a new one.",
            ));
        }
        let not_now = Reply { data: json!({ "restored": false }), ..Reply::default() };
        if !self.browser.read(State::awaits_restore) {
            return Ok(not_now);
        }
        let given = self.browser.update(|state| add_piece(&mut state.logins.given, &command))?;
        let Some(mut saved) = given else { return Ok(not_now) };
        let mut notices = Vec::from_iter(saved.keep_allowed(&binding.policy, binding.placement));
        self.refs.continue_after(saved.last_ref);
        let mut wanted = wanted_tabs(&mut saved, binding);
        self.browser.update(|state| {
            state.guard.write_urls = take(&mut saved.write_urls).into();
            state.logins.restored_calls = take(&mut saved.history.calls);
            state.downloads.earlier = take(&mut saved.history.downloads);
            for (at, tab) in wanted.iter_mut().enumerate() {
                if tab.url.parse().is_ok_and(|url| state.guard.kind_of_url(&url).is_some()) {
                    let address = quote(&state.redact(&tab.url), 300);
                    notices.push(format!(
                        "Tab {at} is blank: loading {address} was an approved write, and is not \
                         repeated."
                    ));
                    BLANK.clone_into(&mut tab.url);
                }
            }
        });
        let loaded = timeout(LOADING_DEADLINE, self.load(&saved, &wanted, &mut notices)).await;
        let too_slow = format!("it took over {LOADING_DEADLINE:?}. Give the browser more CPU.");
        let tabs = loaded.unwrap_or(Err(Failure::new(Code::Timeout, too_slow)));
        let tabs = tabs.map_err(saying("the saved logins were not loaded"))?;
        self.browser.update(|state| {
            (state.logins.is_restored, state.logins.given) = (true, String::new());
            state.logins.is_opening_tabs = true;
        });
        notices.extend(self.open_saved(&tabs, &wanted).await);
        self.browser.update(|state| state.logins.is_opening_tabs = false);
        Ok(Reply { data: json!({ "restored": true }), notices, ..Reply::default() })
    }

    /// Gives a blank tab for each that is wanted.
    async fn load(
        &self,
        saved: &SavedState,
        wanted: &[SavedTab],
        notices: &mut Vec<String>,
    ) -> Outcome<Vec<Tab>> {
        notices.extend(load_lasting(&self.browser, saved).await?);
        let mut tabs = self.browser.read(|state| state.tabs.clone());
        while tabs.len() < wanted.len() {
            tabs.push(self.open_tab().await?);
        }
        for (tab, saved) in tabs.iter().zip(wanted) {
            load_tab(&self.browser, tab, &saved.origins).await?;
        }
        Ok(tabs)
    }

    /// Gives a sentence for each tab that did not load.
    async fn open_saved(&mut self, tabs: &[Tab], wanted: &[SavedTab]) -> Vec<String> {
        let active = wanted.iter().position(|tab| tab.active).unwrap_or(0);
        self.browser.update(|state| state.active.clone_from(&tabs[active].id));
        let others =
            wanted.iter().enumerate().filter(|(at, tab)| *at != active && tab.url != BLANK);
        let driver = &*self;
        let opening = others.map(|(at, saved)| async move {
            (at, driver.open_behind(&tabs[at], &saved.url).await)
        });
        let mut outcomes = join_all(opening).await;
        if wanted[active].url != BLANK {
            let navigate = Navigate { url: wanted[active].url.clone() };
            outcomes.push((active, self.step(navigate.into()).await.map(drop)));
        }
        let failed = outcomes.into_iter().filter_map(|(at, outcome)| Some((at, outcome.err()?)));
        let sentence = |(at, failure)| format!("Tab {at} did not load: {failure}");
        self.browser.read(|state| failed.map(sentence).map(|text| state.redact(&text)).collect())
    }

    async fn open_behind(&self, tab: &Tab, address: &str) -> Outcome<()> {
        let cdp = &self.browser.cdp;
        let sent = cdp.send(&tab.session, NavigateParams::new(self.check_address(address)?));
        let cause = match timeout(self.navigation_timeout(), sent).await {
            Ok(answer) => field(&answer?, "errorText").to_owned(),
            Err(_) => {
                cdp.post(&tab.session, StopLoadingParams {});
                "no answer in time".to_owned()
            }
        };
        if cause.is_empty() {
            return Ok(());
        }
        let address = quote(&self.browser.read(|state| state.redact(address)), 300);
        Err(Failure::new(Code::NavigationFailed, format!("{address} gave {cause}.")))
    }
}

/// The saved tabs, or else one at the start address.
fn wanted_tabs(saved: &mut SavedState, binding: &Binding) -> Vec<SavedTab> {
    saved.tabs.truncate(MAX_TABS);
    if !saved.tabs.is_empty() {
        return take(&mut saved.tabs);
    }
    let url = binding.start_url.clone().unwrap_or_else(|| BLANK.to_owned());
    vec![SavedTab { url, active: true, origins: saved.all_origins().cloned().collect() }]
}

/// Gives the state with its last piece. Two senders of the same text do not disturb each other.
fn add_piece(given: &mut String, command: &Restore) -> Outcome<Option<SavedState>> {
    let Restore { offset, piece, last } = command;
    let Some(known) = given.get(*offset..) else {
        return Err(Failure::invalid(
            "a piece of the saved state is missing. Send it from the start.",
        ));
    };
    let end = offset + piece.len();
    if end > MAX_STATE_BYTES {
        return Err(Failure::new(Code::LimitExceeded, "the saved state is larger than 32 MiB."));
    }
    if !known.starts_with(piece) {
        given.replace_range(offset.., piece);
    }
    last.then(|| SavedState::from_json(&given.as_bytes()[..end])).transpose()
}

fn saying(result: &str) -> impl Fn(Failure) -> Failure {
    move |failure| Failure::new(failure.code, format!("{result}: {}", failure.message))
}
