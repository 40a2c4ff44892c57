//! Saving and restoring a session's logins and tabs.

use std::mem::take;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{NavigateParams, StopLoadingParams};
use cloche_protocol::commands::{Navigate, Restore, SaveState};
use cloche_protocol::outputs::Restored;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::saved::{MAX_STATE_BYTES, Piece, SavedState, SavedTab};
use cloche_protocol::{Binding, Code, Failure, Notice, Report, StartPage, StepResult};
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::navigation::check_address;
use crate::driver::{Call, StepMode, held_failure};
use crate::idempotency::KeyedCalls;
use crate::logins::{load_lasting, load_tab, take_state};
use crate::page::Page;
use crate::secrets::ContentKind;
use crate::state::{Browser, MAX_TABS, Tab};
use crate::text::{field, quote};
use crate::{Done, Result};

const LOADING_DEADLINE: Duration = Duration::from_secs(120);
const BLANK: &str = "about:blank";

/// A saved state on its way across the link, in pieces.
#[derive(Default)]
pub struct Transfer {
    /// The JSON text that `Cloche.saveState` gives, and how many there have been.
    taken: (String, u64),
    /// What `Cloche.restore` has brought.
    given: String,
}

impl Transfer {
    pub async fn save(
        &mut self,
        browser: &Browser,
        SaveState { offset }: SaveState,
        last_ref: Option<u32>,
        calls: &Mutex<KeyedCalls>,
    ) -> Result<Done<Piece>> {
        let mut notices = Vec::new();
        if offset == 0 {
            let calls = calls.lock().save();
            let taken = take_state(browser, last_ref, calls).await;
            (self.taken.0, notices) = taken.map_err(saying("nothing was saved"))?;
            self.taken.1 += 1;
        }
        Ok(noting(Piece::of(&self.taken.0, self.taken.1, offset), notices))
    }

    pub async fn restore(
        &mut self,
        call: &mut Call<'_>,
        command: Restore,
        calls: &Mutex<KeyedCalls>,
    ) -> Result<Done<Restored>> {
        let (browser, binding) = (call.page.browser, call.binding);
        if !binding.setup.awaits_restore {
            return Err(Failure::invalid(
                "logins are loaded only as a session starts. Open a new one.",
            ));
        }
        if !browser.read(|state| state.logins.awaits_restore) {
            note_restored(browser);
            return Ok(Done::default());
        }
        let Some(mut saved) = add_piece(&mut self.given, &command)? else {
            return Ok(Done::default());
        };
        let mut notices = Vec::from_iter(saved.keep_allowed(&binding.policy, binding.placement));
        call.page.refs.continue_after(saved.last_ref);
        calls.lock().restore(take(&mut saved.history.calls));
        let opens_start_page = saved.tabs.is_empty();
        let mut wanted = wanted_tabs(&mut saved, binding);
        browser.update(|state| {
            state.guard.memory.flows.restore(&saved);
            state.guard.memory.write_urls = take(&mut saved.write_urls).into();
            state.downloads.earlier = take(&mut saved.history.downloads);
            for (at, tab) in wanted.iter_mut().enumerate() {
                if tab.url.parse().is_ok_and(|url| state.guard.memory.kind_of_url(&url).is_some()) {
                    let address = quote(&state.secrets.redact(&tab.url), 300);
                    notices.push(format!(
                        "Tab {at} is blank: loading {address} was an approved write, and is not \
                         repeated."
                    ));
                    BLANK.clone_into(&mut tab.url);
                }
            }
        });
        let loaded =
            timeout(LOADING_DEADLINE, load(&call.page, &saved, &wanted, &mut notices)).await;
        let too_slow = format!("it took over {LOADING_DEADLINE:?}. Give the browser more CPU.");
        let tabs = loaded.unwrap_or(Err(Failure::new(Code::Timeout, too_slow)));
        let tabs = tabs.map_err(saying("the saved logins were not loaded"))?;
        self.given = String::new();
        browser.update(|state| {
            (state.logins.awaits_restore, state.logins.is_opening_tabs) = (false, true);
            state.start_page = if opens_start_page { StartPage::Loading } else { StartPage::Done };
        });
        let failed = open_saved(call, &tabs, &wanted).await;
        notices.extend(failed.iter().map(|(at, cause)| format!("Tab {at} did not load: {cause}")));
        let of_start_page = failed.first().filter(|_| opens_start_page).map(|(_, cause)| cause);
        browser.update(|state| {
            state.logins.is_opening_tabs = false;
            state.start_page = StartPage::after(of_start_page);
        });
        note_restored(browser);
        Ok(noting(Restored { restored: true }, notices))
    }
}

fn noting<T>(output: T, notices: Vec<String>) -> Done<T> {
    let notices = notices.into_iter().map(Notice::from).collect();
    Done { output, report: Report { notices, ..Report::default() } }
}

/// For an exported script.
fn note_restored(browser: &Browser) {
    browser.update(|state| {
        let url = state.tabs.open.iter().map(|tab| tab.page.url.clone()).collect();
        state.recording.add_now(&state.tabs, RecordedAction::Restore { url });
    });
}

/// Gives a blank tab for each that is wanted.
async fn load(
    page: &Page<'_>,
    saved: &SavedState,
    wanted: &[SavedTab],
    notices: &mut Vec<String>,
) -> Result<Vec<Tab>> {
    notices.extend(load_lasting(page.browser, saved).await?);
    let mut tabs = page.browser.read(|state| state.tabs.open.clone());
    while tabs.len() < wanted.len() {
        tabs.push(page.open_tab().await?);
    }
    for (tab, saved) in tabs.iter().zip(wanted) {
        load_tab(page.browser, tab, &saved.origins).await?;
    }
    Ok(tabs)
}

/// Gives the tabs that did not load, each with its cause.
async fn open_saved(
    call: &mut Call<'_>,
    tabs: &[Tab],
    wanted: &[SavedTab],
) -> Vec<(usize, Failure)> {
    let browser = call.page.browser;
    let active = wanted.iter().position(|tab| tab.active).unwrap_or(0);
    browser.update(|state| state.tabs.active.clone_from(&tabs[active].id));
    let others = wanted.iter().enumerate().filter(|(at, tab)| *at != active && tab.url != BLANK);
    let shared = &*call;
    let opening = others
        .map(|(at, saved)| async move { (at, open_behind(shared, &tabs[at], &saved.url).await) });
    let mut outcomes = join_all(opening).await;
    if wanted[active].url != BLANK {
        let navigate = Navigate { url: wanted[active].url.clone() };
        let outcome = match call.step(&navigate, StepMode::Unrecorded).await.0.result {
            StepResult::Done(_) => Ok(()),
            StepResult::Held(hold) => Err(held_failure(&hold)),
            StepResult::Failed(failure) => Err(failure),
        };
        outcomes.push((active, outcome));
    }
    let failed = outcomes.into_iter().filter_map(|(at, outcome)| Some((at, outcome.err()?)));
    let redactor = browser.redactor(ContentKind::Traffic);
    failed.map(|(at, it)| (at, Failure { message: redactor.text(&it.message), ..it })).collect()
}

async fn open_behind(call: &Call<'_>, tab: &Tab, address: &str) -> Result<()> {
    let browser = call.page.browser;
    let cdp = &browser.cdp;
    let sent = cdp.send(&tab.session, NavigateParams::new(check_address(call.binding, address)?));
    let cause = match timeout(call.page.navigation_timeout(), sent).await {
        Ok(answer) => field(&answer?, "errorText").to_owned(),
        Err(_) => {
            cdp.post(&tab.session, StopLoadingParams {});
            "no answer in time".to_owned()
        }
    };
    if cause.is_empty() {
        return Ok(());
    }
    let address = quote(&browser.read(|state| state.secrets.redact(address)), 300);
    Err(Failure::new(Code::NavigationFailed, format!("{address} gave {cause}.")))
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
fn add_piece(given: &mut String, command: &Restore) -> Result<Option<SavedState>> {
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
