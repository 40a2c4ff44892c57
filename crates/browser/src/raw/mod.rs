//! Standard CDP for a program that is not ours: Playwright, Puppeteer or Lighthouse.
//!
//! ```text
//! call --> rules (methods, parameters) --> a browser session of the client's own --> Chromium
//! answer or event <-- targets (what the client may know of) <---------------------------/
//! ```
//!
//! The guard and the forwarder stay on our own session, nearer to the network than any client's.

mod calls;
mod events;
mod methods;
mod parameters;
mod rules;
mod targets;
mod wire;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use cloche_policy::Grant;
use cloche_protocol::Failure;
use cloche_protocol::link::RawReport;

use self::targets::{Attached, Targets};
use crate::cdp::{BROWSER, ClientMessage, ClientSession};
use crate::state::{Browser, State};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Whoever connects through the gateway.
    Outsider,
    /// Runs only its own scripts, and leaves no tab behind.
    Lighthouse,
}

impl Role {
    /// Whether the policy lets such a client be connected now.
    pub fn check(self, state: &State) -> Result<(), Failure> {
        let grant = if self == Self::Outsider { Grant::RawCdp } else { Grant::Diagnostics };
        Ok(calls::policy_of(state)?.check_grant(grant)?)
    }
}

pub struct Client {
    browser: Arc<Browser>,
    role: Role,
    client_session: ClientSession,
    targets: Targets,
    /// By the id that Chromium knows.
    pending: HashMap<u64, Pending>,
    /// Answers to `Target.attachToTarget`, each with its new session, by the call that it waits for.
    awaiting_page: HashMap<u64, (String, String)>,
    /// Answers that we gave ourselves.
    ready: VecDeque<String>,
    /// A message that waits until we know which pages are hidden.
    put_off: Option<ClientMessage>,
    browser_contexts: HashSet<String>,
    opened_tabs: Vec<String>,
    wants_downloads: bool,
    has_left: bool,
    report: RawReport,
}

struct Pending {
    id: i64,
    /// As the client named it.
    session: Option<String>,
    method: String,
    browser_context: String,
    bytes: usize,
}

impl Client {
    pub async fn attach(browser: Arc<Browser>, role: Role) -> Result<Self, Failure> {
        browser.read(|state| role.check(state))?;
        let client_session = ClientSession::open(browser.cdp.clone()).await?;
        if role == Role::Outsider {
            browser.update(|state| {
                state
                    .recording
                    .add_gap(&state.tabs, "what a raw CDP client did, which connected here")
            });
        }
        let mut targets = Targets::default();
        let root = Attached { is_browser: true, ..Attached::default() };
        targets.sessions.insert(client_session.root.clone(), root);
        Ok(Self {
            browser,
            role,
            client_session,
            targets,
            pending: HashMap::new(),
            awaiting_page: HashMap::new(),
            ready: VecDeque::new(),
            put_off: None,
            browser_contexts: HashSet::new(),
            opened_tabs: Vec::new(),
            wants_downloads: false,
            has_left: false,
            report: RawReport::default(),
        })
    }

    /// What the client has done since this was last asked.
    pub fn take_report(&mut self) -> RawReport {
        std::mem::take(&mut self.report)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.targets.sessions.values().for_each(|it| self.take_drags(&it.target, true));
        for tab in self.opened_tabs.drain(..) {
            self.browser.cdp.post(BROWSER, CloseTargetParams::new(tab));
        }
    }
}
