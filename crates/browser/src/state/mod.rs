//! What Chromium's events have said so far: tabs, frames, requests, dialogs, downloads and logs.

mod console;
mod downloads;
mod frames;
mod network;
mod targets;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cloche_policy::Target;
use cloche_protocol::{Binding, Blocked, Dialog, Event, Reply, Viewport};
pub use console::ConsoleEntry;
pub use frames::{Document, Frame};
pub use network::Request;
use serde_json::{Value, json};
pub use targets::{MAX_TABS, Tab, viewport_override};
use tokio::sync::{broadcast, watch};
use tokio::time::{Instant, timeout_at};

use crate::acts::Acts;
use crate::cdp::{self, Cdp};
use crate::diagnostics::Diagnostics;
use crate::files::Files;
use crate::guard::Guard;
use crate::live::Control;
use crate::lock;
use crate::logins::Logins;
use crate::secrets::Secrets;
use crate::text::{clip, field};
use crate::trace::Trace;

/// Of each kind of happening, a reply tells at most this many.
const MAX_UNTOLD: usize = 10;
const CHOOSER_OPEN: &str = "A file chooser is open. Answer it with browser_file_upload.";

pub struct Browser {
    pub cdp: Arc<Cdp>,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

pub struct State {
    pub cdp: Arc<Cdp>,
    /// None until the browser is bound.
    pub binding: Option<Arc<Binding>>,
    pub secrets: Secrets,
    pub guard: Guard,
    pub control: Control,
    pub logins: Logins,
    pub trace: Trace,
    pub acts: Acts,
    pub diagnostics: Diagnostics,
    pub tabs: Vec<Tab>,
    /// The id of the tab that commands go to.
    pub active: String,
    pub frames: HashMap<String, Frame>,
    /// The tab of each CDP session: its own, its cross-site frames' and its workers'.
    sessions: HashMap<String, String>,
    pub viewport: Viewport,
    /// With their sessions. Tabs can share a renderer, so any dialog blocks them all.
    pub dialogs: VecDeque<(String, Dialog)>,
    pub chooser: Option<Chooser>,
    /// What Chromium handed over when a page began a drag.
    pub drag: Option<Value>,
    pub popup_asked: Option<Instant>,
    pub requests: VecDeque<Request>,
    pub requests_seen: u64,
    pub console: VecDeque<ConsoleEntry>,
    pub downloads: downloads::Downloads,
    pub files: Files,
    /// The ids of the latest calls that their callers have cancelled.
    pub cancelled: VecDeque<String>,
    /// The pod has been told to stop, and stays only to be saved.
    pub is_evicted: bool,
    /// So what looks like a field in a body of plain text may be the agent's own text.
    pub has_typed_equals: bool,
    unreached: VecDeque<(Target, Unreached)>,
    untold: Untold,
    pub events: broadcast::Sender<Event>,
}

#[derive(Clone)]
pub struct Chooser {
    pub session: String,
    pub node: i64,
    pub multiple: bool,
}

/// Why the forwarder made no connection.
#[derive(Clone)]
pub enum Unreached {
    Blocked(String),
    Failed(String),
}

/// What has happened since the last reply.
#[derive(Default)]
struct Untold {
    tabs: Vec<String>,
    blocked: Vec<Blocked>,
    more_blocked: bool,
    notices: Vec<String>,
}

impl Browser {
    /// Chromium writes downloads to `incoming`.
    pub fn new(cdp: Cdp, files: Files, incoming: PathBuf) -> Self {
        let cdp = Arc::new(cdp);
        let state = State {
            cdp: cdp.clone(),
            binding: None,
            guard: Guard::default(),
            control: Control::default(),
            logins: Logins::default(),
            trace: Trace::default(),
            acts: Acts::default(),
            diagnostics: Diagnostics::default(),
            secrets: Secrets::default(),
            tabs: Vec::new(),
            active: String::new(),
            frames: HashMap::new(),
            sessions: HashMap::new(),
            viewport: Viewport::default(),
            dialogs: VecDeque::new(),
            chooser: None,
            drag: None,
            popup_asked: None,
            requests: VecDeque::new(),
            requests_seen: 0,
            console: VecDeque::new(),
            downloads: downloads::Downloads::new(incoming),
            files,
            cancelled: VecDeque::new(),
            is_evicted: false,
            has_typed_equals: false,
            unreached: VecDeque::new(),
            untold: Untold::default(),
            events: broadcast::Sender::new(256),
        };
        Self { cdp, state: Mutex::new(state), changed: watch::Sender::new(()) }
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&lock(&self.state))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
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
}

impl State {
    pub fn apply(&mut self, event: &cdp::Event) {
        if self.apply_logins(event) {
            return;
        }
        let params = event.params;
        match event.method {
            // What a person types would be in the requests, and often in the console.
            "Network.requestWillBeSent"
            | "Network.webSocketCreated"
            | "Runtime.consoleAPICalled"
            | "Runtime.exceptionThrown"
            | "Log.entryAdded"
                if self.control.is_taken() => {}
            "Page.javascriptDialogOpening" => {
                let dialog = Dialog {
                    kind: clip(field(params, "type"), 20),
                    message: self.page_text_clipped(field(params, "message"), 1000),
                };
                self.announce("dialog", json!(dialog));
                self.dialogs.push_back((event.session.to_owned(), dialog));
            }
            "Page.javascriptDialogClosed" => {
                self.dialogs.retain(|(session, _)| session != event.session)
            }
            "Page.fileChooserOpened" => {
                let multiple = field(params, "mode") == "selectMultiple";
                self.chooser = params["backendNodeId"].as_i64().map(|node| Chooser {
                    session: event.session.to_owned(),
                    node,
                    multiple,
                });
                self.notice(match self.chooser {
                    Some(_) => CHOOSER_OPEN,
                    None => "The page asked for a file through the File System Access API, which is not supported.",
                });
            }
            "Fetch.authRequired" => self.answer_challenge(params),
            "Input.dragIntercepted" => self.drag = Some(params["data"].clone()),
            "Page.windowOpen" => self.popup_asked = Some(Instant::now()),
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
                self.apply_console(event)
            }
            method => match method.split('.').next() {
                Some("Target" | "Inspector") => self.apply_target(event),
                Some("Page" | "Runtime") => self.apply_frame(event),
                Some("Network") => self.apply_network(event),
                Some("Browser") => self.apply_download(event),
                _ => {}
            },
        }
        self.apply_guard(event);
    }

    pub fn announce(&self, kind: &str, data: Value) {
        let _ = self.events.send(Event { kind: kind.to_owned(), data });
    }

    /// A sentence for the next reply.
    pub fn notice(&mut self, sentence: impl Into<String>) {
        let (notices, sentence) = (&mut self.untold.notices, sentence.into());
        if notices.len() < MAX_UNTOLD && !notices.contains(&sentence) {
            notices.push(sentence);
        }
    }

    pub fn close_chooser(&mut self) {
        self.chooser = None;
        self.untold.notices.retain(|notice| notice != CHOOSER_OPEN);
    }

    pub fn note_unreached(&mut self, target: Target, why: Unreached) {
        if let Unreached::Blocked(reason) = &why {
            let blocked = Blocked { target: target.to_string(), reason: reason.clone() };
            self.announce("blocked", json!(blocked));
            if !self.untold.blocked.contains(&blocked) {
                self.untold.blocked.push(blocked);
                self.untold.more_blocked |= self.untold.blocked.len() > MAX_UNTOLD;
                self.untold.blocked.truncate(MAX_UNTOLD);
            }
        }
        push_bounded(&mut self.unreached, (target, why), 200);
    }

    /// Why the forwarder last failed to reach the host of an address.
    pub fn why_unreached(&self, url: &str) -> Option<Unreached> {
        let wanted = Target::of_url(&url.parse().ok()?).ok()?;
        self.unreached
            .iter()
            .rev()
            .find(|(target, _)| *target == wanted)
            .map(|(_, why)| why.clone())
    }

    /// Adds what the gateway must keep. `is_last`: the browser is about to go.
    pub fn tell_gateway(&mut self, reply: &mut Reply, is_last: bool) {
        reply.acts = self.acts.take_untold();
        reply.guarded = self.guard.take_untold(is_last);
        reply.ended_holds = self.guard.deliveries.take_ended_holds();
        reply.new_files = self.downloads.take_new_files(is_last);
    }

    /// Adds the state of the page to a reply, and all that no reply has told yet.
    pub fn tell(&mut self, reply: &mut Reply) {
        let untold = std::mem::take(&mut self.untold);
        reply.page = self.active_tab().map(|tab| tab.page.clone());
        reply.dialog = self.dialogs.front().map(|(_, dialog)| dialog.clone());
        let tabs = self.tabs.iter().zip(self.tab_list());
        reply.opened_tabs =
            tabs.filter(|(tab, _)| untold.tabs.contains(&tab.id)).map(|(_, info)| info).collect();
        reply.downloads = self.downloads.take_untold();
        reply.blocked = untold.blocked;
        self.tell_gateway(reply, false);
        reply.notices.extend(untold.notices);
        if untold.more_blocked {
            reply.notices.push(
                "More hosts were blocked. browser_network_requests lists them under failed."
                    .to_owned(),
            );
        }
    }
}

pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(item);
}
