//! The open tabs, and which of them commands go to.

use std::collections::HashMap;

use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use cloche_protocol::{PageState, TabInfo, Viewport};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::targets::TAB;
use super::{Document, Frame, Notices};
use crate::cdp::{BROWSER, Cdp, Event};
use crate::secrets::{ContentKind, Secrets};
use crate::text::{clip, field};

pub const MAX_TABS: usize = 50;

#[derive(Clone)]
pub struct Tab {
    /// Also the id of its main frame.
    pub id: String,
    pub session: String,
    pub page: PageState,
    pub crashed: bool,
    opener: String,
}

#[derive(Default)]
pub struct Tabs {
    pub open: Vec<Tab>,
    /// The id of the tab that commands go to.
    pub active: String,
    pub frames: HashMap<String, Frame>,
    pub viewport: Viewport,
    pub popup_asked: Option<Instant>,
    /// The tab of each CDP session: its own, its cross-site frames' and its workers'.
    pub(super) sessions: HashMap<String, String>,
    /// Those that pages have opened since the last response.
    opened: Vec<String>,
}

/// What an event changed that other components must know of.
pub(super) enum Change<'a> {
    Attached {
        session: &'a str,
        kind: &'a str,
    },
    Navigated {
        tab: &'a str,
        loader: &'a str,
    },
    FrameRemoved(&'a str),
    /// In this and the next, `tab` is set if the target was a tab.
    Crashed {
        tab: Option<String>,
    },
    Detached {
        session: &'a str,
        tab: Option<String>,
    },
}

impl Tabs {
    pub fn active_tab(&self) -> Option<&Tab> {
        self.get(&self.active)
    }

    pub fn get(&self, id: &str) -> Option<&Tab> {
        self.open.iter().find(|tab| tab.id == id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| tab.id == id)
    }

    pub fn tab_of(&self, session: &str) -> Option<&String> {
        self.sessions.get(session)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        self.sessions.keys()
    }

    pub fn active_session(&self) -> Option<String> {
        self.active_tab().map(|tab| tab.session.clone())
    }

    pub fn main_frame(&self) -> Option<&Frame> {
        self.frames.get(&self.active)
    }

    /// Of the active tab, drawn or not, and however many.
    pub fn documents(&self) -> Vec<Document> {
        let frames = self.frames.values().filter(|frame| frame.tab == self.active);
        frames.filter_map(|frame| frame.document.clone()).collect()
    }

    pub fn list(&self) -> Vec<TabInfo> {
        let info = |(index, tab): (usize, &Tab)| TabInfo {
            index,
            url: clip(&tab.page.url, 300),
            title: clip(&tab.page.title, 100),
            active: tab.id == self.active,
        };
        self.open.iter().enumerate().map(info).collect()
    }

    pub(super) fn take_opened(&mut self) -> Vec<TabInfo> {
        let (opened, mut list) = (std::mem::take(&mut self.opened), self.list());
        list.retain(|info| opened.contains(&self.open[info.index].id));
        list
    }

    /// `is_persons`: a person has control, and goes to each tab that opens.
    pub(super) fn apply<'a>(
        &mut self,
        cdp: &Cdp,
        event: &Event<'a>,
        secrets: &Secrets,
        notices: &mut Notices,
        is_persons: bool,
    ) -> Option<Change<'a>> {
        let (info, child) = (&event.params["targetInfo"], field(event.params, "sessionId"));
        match event.method {
            // A raw client's browser session is announced here too, and is none of ours.
            "Target.attachedToTarget" if info["type"] == "browser" => None,
            "Target.attachedToTarget"
                if info["type"] == "page" && field(info, "subtype").is_empty() =>
            {
                self.add_tab(cdp, child, info, notices, is_persons)
            }
            "Target.attachedToTarget" => {
                let tab = self.sessions.get(event.session).cloned().unwrap_or_default();
                self.add_target(child, info, tab, info["type"] == "iframe");
                Some(Change::Attached { session: child, kind: field(info, "type") })
            }
            "Target.detachedFromTarget" => {
                Some(Change::Detached { session: child, tab: self.remove_target(child, notices) })
            }
            "Target.targetInfoChanged" => {
                self.note_title(info, secrets);
                None
            }
            "Inspector.targetCrashed" => {
                self.forget_documents(|document| document.session == event.session);
                let tab =
                    self.open.iter_mut().find(|tab| tab.session == event.session).map(|tab| {
                        tab.crashed = true;
                        notices.announce("crash", json!({ "url": tab.page.url }));
                        tab.id.clone()
                    });
                Some(Change::Crashed { tab })
            }
            "Page.frameNavigated" => self.navigated(cdp, event, secrets, notices),
            _ => self.apply_to_frame(event, secrets),
        }
    }

    pub(super) fn note_title(&mut self, info: &Value, secrets: &Secrets) {
        // Until a page has a title, Chromium gives its address for one.
        let (title, url) = (field(info, "title"), field(info, "url"));
        if let Some(tab) = self.get_mut(field(info, "targetId")).filter(|_| !url.contains(title)) {
            tab.page.title = secrets.redactor(ContentKind::PageText).clipped(title, 300);
        }
    }

    fn add_tab<'a>(
        &mut self,
        cdp: &Cdp,
        session: &'a str,
        info: &Value,
        notices: &mut Notices,
        is_persons: bool,
    ) -> Option<Change<'a>> {
        let (id, opener) = (field(info, "targetId").to_owned(), field(info, "openerId").to_owned());
        if self.open.len() >= MAX_TABS {
            notices.add(format!(
                "A page opened a tab past the limit of {MAX_TABS}, and it was closed."
            ));
            cdp.post(session, RunIfWaitingForDebuggerParams {});
            cdp.post(BROWSER, CloseTargetParams::new(id));
            return None;
        }
        if self.open.is_empty() || is_persons {
            self.active.clone_from(&id);
        } else if self.popup_asked.take().is_some() || !opener.is_empty() {
            self.opened.push(id.clone());
        }
        self.add_target(session, info, id.clone(), true);
        notices.announce("tab_opened", json!({ "index": self.open.len() }));
        let page = PageState { url: "about:blank".to_owned(), ..PageState::default() };
        self.open.push(Tab { id, session: session.to_owned(), page, crashed: false, opener });
        Some(Change::Attached { session, kind: TAB })
    }

    fn add_target(&mut self, session: &str, info: &Value, tab: String, is_frame: bool) {
        self.sessions.insert(session.to_owned(), tab.clone());
        if is_frame {
            let frame = self.frames.entry(field(info, "targetId").to_owned());
            frame.or_insert_with(|| Frame::new(tab)).has_own_session = true;
        }
    }

    /// Gives its id, if it was a tab.
    fn remove_target(&mut self, session: &str, notices: &mut Notices) -> Option<String> {
        self.forget_documents(|document| document.session == session);
        self.sessions.remove(session);
        let index = self.open.iter().position(|tab| tab.session == session)?;
        let tab = self.open.remove(index);
        self.frames.retain(|_, frame| frame.tab != tab.id);
        self.sessions.retain(|_, own| *own != tab.id);
        self.opened.retain(|id| *id != tab.id);
        notices.announce("tab_closed", json!({ "index": index }));
        if self.active == tab.id {
            let opener = self.open.iter().position(|other| other.id == tab.opener);
            let next = opener.unwrap_or(index.saturating_sub(1));
            self.active = self.open.get(next).map(|next| next.id.clone()).unwrap_or_default();
            notices.add(format!("The active tab has closed. Tab {next} is active now."));
        }
        Some(tab.id)
    }
}
