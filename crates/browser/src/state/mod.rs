//! What Chromium's events have said so far. Each component owns its part, and is given what it
//! needs of the others. They share one lock, so that a waiter sees all that an event changed.

mod console;
mod downloads;
mod frames;
mod hands;
mod modals;
mod network;
mod notices;
mod tabs;
mod targets;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use cloche_guard::{ConnectError, Event as GuardEvent, Guard};
use cloche_policy::{AllowRule, Grant, Target};
use cloche_protocol::{Advice, Binding, Blocked, Notice, Records, Report, StartPage};
pub use console::{ConsoleEntry, ConsoleLog};
pub use frames::{Document, Frame};
pub use modals::Chooser;
pub use network::{NetworkEntry, NetworkLog, Stage};
pub use notices::Notices;
use parking_lot::Mutex;
use serde_json::json;
pub use tabs::{MAX_TABS, Tab, Tabs};
pub use targets::viewport_override;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use self::downloads::Downloads;
use self::hands::Hands;
use self::modals::Modals;
use self::tabs::Change;
use crate::cdp::{Cdp, Event};
use crate::diagnostics::Diagnostics;
use crate::emulation;
use crate::files::{Files, Kind};
use crate::live::Control;
use crate::logins::Logins;
use crate::recording::Recording;
use crate::secrets::{Challenge, ContentKind, Redactor, ReplyRedactor, Secrets};
use crate::trace::Trace;

pub struct Browser {
    pub cdp: Arc<Cdp>,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

pub struct State {
    pub cdp: Arc<Cdp>,
    /// None until the browser is bound.
    pub binding: Option<Arc<Binding>>,
    pub tabs: Tabs,
    pub modals: Modals,
    pub hands: Hands,
    pub network: NetworkLog,
    pub console: ConsoleLog,
    pub downloads: Downloads,
    pub files: Files,
    pub secrets: Secrets,
    pub notices: Notices,
    pub guard: Guard,
    pub control: Control,
    pub logins: Logins,
    pub start_page: StartPage,
    pub trace: Trace,
    pub recording: Recording,
    pub diagnostics: Diagnostics,
    /// The ids of the latest calls that their callers have cancelled.
    pub cancelled: VecDeque<String>,
    /// The pod has been told to stop, and stays only to be saved.
    pub is_evicted: bool,
}

impl Browser {
    /// Chromium writes downloads to `incoming`.
    pub fn new(cdp: Cdp, files: Files, incoming: PathBuf, control: Control) -> Self {
        let cdp = Arc::new(cdp);
        let state = State {
            cdp: cdp.clone(),
            binding: None,
            tabs: Tabs::default(),
            modals: Modals::default(),
            hands: Hands::default(),
            network: NetworkLog::default(),
            console: ConsoleLog::default(),
            downloads: Downloads::new(incoming),
            files,
            secrets: Secrets::default(),
            notices: Notices::default(),
            guard: Guard::new(uuid::Uuid::new_v4().as_u128()),
            control,
            logins: Logins::default(),
            start_page: StartPage::default(),
            trace: Trace::default(),
            recording: Recording::default(),
            diagnostics: Diagnostics::default(),
            cancelled: VecDeque::new(),
            is_evicted: false,
        };
        Self { cdp, state: Mutex::new(state), changed: watch::Sender::new(()) }
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.send_replace(());
        result
    }

    /// Waits until `look` finds something. The caller bounds the wait.
    pub async fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = self.read(&look) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    pub async fn until_at<T>(
        &self,
        deadline: Instant,
        look: impl Fn(&State) -> Option<T>,
    ) -> Option<T> {
        timeout_at(deadline, self.until(look)).await.ok()
    }

    pub fn redactor(&self, content: ContentKind) -> Redactor {
        self.read(|state| state.secrets.redactor(content))
    }

    pub fn reply_redactor(&self) -> ReplyRedactor {
        self.read(|state| ReplyRedactor::new(&state.secrets))
    }

    pub fn notice(&self, notice: impl Into<Notice>) {
        self.update(|state| state.notices.add(notice));
    }
}

pub fn can_be_asked_for(Binding { policy, placement, .. }: &Binding, target: &Target) -> bool {
    policy.route(target, *placement).is_err()
        && policy.check_access_request(&AllowRule::for_target(target), *placement).is_ok()
}

impl State {
    /// Takes a first binding, or a newer policy.
    pub fn bind(&mut self, binding: Arc<Binding>) {
        self.downloads.refusal = binding.policy.check_grant(Grant::Downloads).err();
        self.secrets.apply_policy(&binding);
        if self.binding.replace(binding.clone()).is_none() {
            self.logins.awaits_restore = binding.setup.awaits_restore;
            self.tabs.viewport = binding.viewport;
            emulation::grant_permissions(&self.cdp, &binding.setup);
            for session in self.tabs.sessions() {
                emulation::set_up(&self.cdp, &binding.setup, session, "");
            }
            for tab in &self.tabs.open {
                self.cdp
                    .post(&tab.session, viewport_override(binding.viewport, Some(&binding.setup)));
            }
        }
    }

    /// Gives an event to the components that it concerns, and to the guard last.
    pub fn apply(&mut self, event: &Event) {
        let Self { cdp, tabs, secrets, notices, .. } = self;
        if self.logins.apply(cdp, event, tabs) {
            return;
        }
        if let Some(binding) = &self.binding {
            emulation::renew(cdp, &binding.setup, event, tabs);
        }
        self.modals.apply(cdp, event, secrets, notices);
        let is_persons = self.control.is_taken();
        match event.method {
            // What a person types would be in the requests, and often in the console.
            "Network.requestWillBeSent" | "Network.webSocketCreated" if is_persons => {}
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
                if !is_persons {
                    self.console.apply(cdp, event, secrets, notices);
                }
            }
            "Fetch.authRequired"
                if is_persons && Challenge::is_for_page_of(event.params, &tabs.active) =>
            {
                self.modals.cancel_challenge(cdp);
                self.modals.challenge = Some(Challenge::new(event.params));
            }
            "Fetch.authRequired" => secrets.answer_challenge(cdp, event.params),
            method if method.starts_with("Network.") => {
                self.downloads.note_response(&event.params["response"]);
                self.control.note_load_failure(event);
                self.network.apply(event, tabs, secrets);
            }
            method if method.starts_with("Browser.") => {
                self.downloads.apply(cdp, event, &mut self.files, secrets, notices);
            }
            _ => {
                if let Some(change) = tabs.apply(cdp, event, secrets, notices, is_persons) {
                    self.follow(change, event.session);
                }
            }
        }
        self.guard_event(event);
    }

    /// What a change to the tabs means for the other components.
    fn follow(&mut self, change: Change, session: &str) {
        match change {
            Change::Attached { session, kind } => {
                let setup = self.binding.as_ref().map(|binding| &binding.setup);
                targets::set_up(&self.cdp, session, kind, self.tabs.viewport, setup);
            }
            Change::Navigated { tab, loader } => {
                let status = self.network.newest(loader).and_then(|entry| entry.status);
                if let Some(Tab { page, .. }) = self.tabs.get_mut(tab) {
                    page.status = status;
                    self.notices
                        .announce("navigation", json!({ "url": page.url, "status": status }));
                }
                self.modals.chooser.take_if(|chooser| chooser.session == session);
                self.downloads.opened_pdf = None;
                self.modals.cancel_challenge(&self.cdp);
                self.modals.dismisses_dialogs = false;
                self.network.fail("its page was left", |it| it.tab == tab && it.loader != loader);
            }
            Change::FrameRemoved(frame) => {
                self.network.fail("its frame was removed", |it| it.frame == frame);
            }
            Change::Crashed { tab } => {
                self.modals.forget(session);
                self.network.fail("its page crashed", |it| it.session == session);
                tab.iter().for_each(|tab| self.tell_guard(GuardEvent::TabCrashed { tab }));
            }
            Change::Detached { session, tab } => {
                self.modals.forget(session);
                self.network.fail("its tab or frame was closed", |it| it.session == session);
                self.network.fail("its tab was closed", |it| Some(&it.tab) == tab.as_ref());
                self.tell_guard(GuardEvent::Detached { session, tab: tab.as_deref() });
            }
        }
    }

    pub fn note_connect_error(&mut self, target: Target, error: ConnectError) {
        if let ConnectError::Blocked(reason) = &error {
            self.notices
                .add_blocked(Blocked { target: target.to_string(), reason: reason.clone() });
            if self.binding.as_ref().is_some_and(|binding| can_be_asked_for(binding, &target)) {
                self.notices.add(Notice::advising(
                    "The page may need the blocked hosts.",
                    Advice::RequestAccess,
                ));
            }
        }
        self.network.add_connect_error(target, Stage::Connect, error);
    }

    /// Adds the state of the page, and all that no response has told yet.
    pub fn report(&mut self, report: &mut Report) {
        report.page = self.tabs.active_tab().map(|tab| tab.page.clone());
        report.dialog = self.modals.dialogs.front().map(|(_, dialog)| dialog.clone());
        report.opened_tabs = self.tabs.take_opened();
        report.downloads = self.downloads.take_unreported();
        self.notices.report(report);
    }

    /// What the gateway must keep. `is_last`: the browser is about to go.
    pub fn take_records(&mut self, is_last: bool) -> Records {
        Records {
            steps: self.recording.take_unreported(),
            guarded: self.guard.take_audit(is_last, Instant::now().into_std()),
            ended_holds: self.guard.take_ended_holds(),
            marks: self.guard.memory.flows.marks(),
            load_rules: self.guard.memory.pages.take_load_rules(),
            new_downloads: self.downloads.take_new_files(Kind::Whole, is_last),
            new_read_only: self.downloads.take_new_files(Kind::ReadOnly, is_last),
            ..Records::default()
        }
    }
}
