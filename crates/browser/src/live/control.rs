//! Who has the browser: the agent, or a person.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::live::Takeover;
use cloche_protocol::{Advice, Code, Failure};
use serde_json::json;
use tokio::time::Instant;

use crate::cdp::Event;
use crate::session::Session;
use crate::state::{Browser, Notices, State};
use crate::text::{clip, field};

/// A person whose view has been closed for this long has left. It outlasts a reload or a rollout.
const ABSENCE: Duration = Duration::from_secs(120);
const MAX_REASON_BYTES: usize = 500;

#[derive(Default)]
pub struct Control {
    pub takeover: Takeover,
    /// Rises each time that a person takes control from the agent.
    pub turn: u64,
    last_present: Cell<Option<Instant>>,
    /// The socket of the virtual display's VNC server.
    pub desktop: Option<PathBuf>,
    /// For the files that a person gives to a page. No tool can name them.
    pub folder: PathBuf,
    pub(super) file_bytes: u64,
    /// Chromium's error for the last page that failed. A person's requests are in no log.
    pub(super) load_error: String,
}

impl Control {
    pub fn new(folder: PathBuf, desktop: Option<PathBuf>) -> Self {
        Self { folder, desktop, ..Self::default() }
    }

    pub fn is_taken(&self) -> bool {
        self.takeover.person.is_some()
    }

    pub fn note_load_failure(&mut self, Event { method, params, .. }: &Event) {
        if *method == "Network.loadingFailed"
            && params["type"] == "Document"
            && params["canceled"] != true
        {
            self.load_error = clip(field(params, "errorText"), 200);
        }
    }

    pub(super) fn is_with(&self, person: Option<&str>) -> bool {
        person.is_some() && self.takeover.person.as_deref() == person
    }

    pub(super) fn note_present(&self, person: Option<&str>) {
        if self.is_with(person) {
            self.last_present.set(Some(Instant::now()));
        }
    }

    /// What the agent is told while a person has control.
    pub fn refusal(&self) -> Option<Failure> {
        let refusal =
            || Failure::new(Code::HumanInControl, "a person has control of this session.");
        self.is_taken().then(|| refusal().advising(Advice::AwaitHandBack))
    }

    pub(super) fn hand_back(&mut self, notices: &mut Notices) {
        self.takeover = Takeover::default();
        notices.handed_back = true;
        notices.add("A person had control, and has handed back. The page may have changed.");
        self.announce(notices);
    }

    fn announce(&self, notices: &Notices) {
        notices.announce("takeover", json!(self.takeover));
    }
}

pub fn request_takeover(browser: &Browser, reason: &str) -> Takeover {
    browser.update(|State { control, secrets, notices, .. }| {
        control.takeover.reason = Some(clip(&secrets.redact(reason), MAX_REASON_BYTES));
        control.announce(notices);
        control.takeover.clone()
    })
}

/// One operator may take it from another, or a closed laptop would lock the session.
pub(super) fn take(session: &Arc<Session>, person: &str) {
    let new_turn = session.browser.update(|state| {
        let from_agent = state.control.takeover.person.replace(person.to_owned()).is_none();
        state.control.turn += u64::from(from_agent);
        if from_agent {
            state.recording.add_gap(&state.tabs, "what a person did, who took control here");
            state.guard.memory.note_person(&state.tabs.active);
        }
        state.control.note_present(Some(person));
        state.control.announce(&state.notices);
        from_agent.then_some(state.control.turn)
    });
    if let Some(turn) = new_turn {
        tokio::spawn(keep_turn(session.clone(), turn));
    }
}

/// Keeps the session from going idle, and ends the turn of a person who has left.
async fn keep_turn(session: Arc<Session>, turn: u64) {
    let _busy = session.busy();
    let is_over =
        |state: &State| (state.control.turn != turn || !state.control.is_taken()).then_some(());
    while session.browser.until_at(Instant::now() + ABSENCE / 10, is_over).await.is_none() {
        session.browser.update(|state| {
            if state.control.last_present.get().is_none_or(|at| at.elapsed() > ABSENCE) {
                state.control.takeover.person = None;
                state.notices.add("A person had control, and left without handing back.");
                state.control.announce(&state.notices);
            }
        });
    }
    session.browser.update(|state| state.modals.cancel_challenge(&state.cdp));
}
