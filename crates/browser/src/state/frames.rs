//! Frames, the documents in them, and how far each has loaded.

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use cloche_protocol::PageState;
use tokio::time::Instant;

use super::tabs::Change;
use super::{Notices, Tabs};
use crate::cdp::{Cdp, Event};
use crate::scripts::WORLD;
use crate::secrets::Secrets;
use crate::text::field;

/// Schemes that a tab may show. Tools open http and https only, and this holds for every other way.
const SHOWN_SCHEMES: [&str; 5] = ["http:", "https:", "about:", "blob:", "chrome-error:"];

#[derive(Clone)]
pub struct Frame {
    pub tab: String,
    pub created: Instant,
    /// A tab's main frame, or a cross-site one.
    pub has_own_session: bool,
    pub document: Option<Document>,
    /// The page has asked to navigate, and the browser has not started yet.
    pub asked: Option<Instant>,
    pub loading_since: Option<Instant>,
    /// When its document arrived.
    pub committed: Option<Instant>,
    pub parsed: Option<Instant>,
    /// The address that this frame failed to load.
    pub unreachable: Option<String>,
}

/// Our isolated world in one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub frame: String,
    pub session: String,
    /// Unique across processes, unlike `context`.
    pub id: String,
    pub context: i64,
}

impl Frame {
    pub(super) fn new(tab: String) -> Self {
        Self {
            tab,
            created: Instant::now(),
            has_own_session: false,
            document: None,
            asked: None,
            loading_since: None,
            committed: None,
            parsed: None,
            unreachable: None,
        }
    }

    /// While this holds for a main frame, Chromium keeps back the commands for its page.
    pub fn awaits_response(&self) -> bool {
        self.loading_since.is_some_and(|since| self.committed.is_none_or(|at| at < since))
    }

    fn start_loading(&mut self) {
        (self.asked, self.parsed) = (None, None);
        self.loading_since = Some(Instant::now());
    }
}

impl Tabs {
    pub(super) fn apply_to_frame<'a>(
        &mut self,
        event: &Event<'a>,
        secrets: &Secrets,
    ) -> Option<Change<'a>> {
        let Event { session, params, .. } = *event;
        let id = field(params, "frameId");
        match event.method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                let context = &params["context"];
                let document = Document {
                    frame: field(&context["auxData"], "frameId").to_owned(),
                    session: session.to_owned(),
                    id: field(context, "uniqueId").to_owned(),
                    context: context["id"].as_i64().unwrap_or_default(),
                };
                self.edit_frame(session, &document.frame.clone(), |frame| {
                    frame.document = Some(document)
                });
            }
            "Runtime.executionContextDestroyed" => {
                self.forget_documents(|document| document.id == params["executionContextUniqueId"]);
            }
            "Runtime.executionContextsCleared" => {
                self.forget_documents(|document| document.session == session)
            }
            "Page.frameRequestedNavigation" => match field(params, "disposition") {
                "currentTab" => {
                    self.edit_frame(session, id, |frame| frame.asked = Some(Instant::now()))
                }
                "newTab" | "newWindow" => self.popup_asked = Some(Instant::now()),
                _ => {}
            },
            "Page.frameStartedNavigating"
                if field(params, "navigationType").ends_with("ameDocument") => {}
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" => {
                self.edit_frame(session, id, Frame::start_loading)
            }
            "Page.frameStoppedLoading" => {
                if let Some(frame) = self.frames.get_mut(id) {
                    frame.loading_since = None;
                }
            }
            "Page.domContentEventFired" => {
                let tab = self.open.iter().find(|tab| tab.session == session);
                if let Some(frame) = tab
                    .and_then(|tab| self.frames.get_mut(&tab.id))
                    .filter(|frame| !frame.awaits_response())
                {
                    frame.parsed = Some(Instant::now());
                }
            }
            "Page.windowOpen" => self.popup_asked = Some(Instant::now()),
            "Page.navigatedWithinDocument" => {
                self.edit_frame(session, id, |frame| frame.asked = None);
                let url = secrets.redact_clipped(field(params, "url"), 2000);
                if let Some(tab) = self.get_mut(id) {
                    tab.page.url = url;
                }
            }
            // A frame that is swapped lives on in another process.
            "Page.frameDetached" if params["reason"] != "swap" => {
                self.frames.remove(id);
                return Some(Change::FrameRemoved(id));
            }
            _ => {}
        }
        None
    }

    fn edit_frame(&mut self, session: &str, id: &str, edit: impl FnOnce(&mut Frame)) {
        if let Some(tab) = self.sessions.get(session) {
            edit(self.frames.entry(id.to_owned()).or_insert_with(|| Frame::new(tab.clone())));
        }
    }

    pub(super) fn navigated<'a>(
        &mut self,
        cdp: &Cdp,
        event: &Event<'a>,
        secrets: &Secrets,
        notices: &mut Notices,
    ) -> Option<Change<'a>> {
        let (session, info) = (event.session, &event.params["frame"]);
        let (id, loader, shown) = (field(info, "id"), field(info, "loaderId"), field(info, "url"));
        let unreachable =
            info["unreachableUrl"].as_str().map(|url| secrets.redact_clipped(url, 2000));
        let url = unreachable.clone().unwrap_or_else(|| {
            secrets.redact_clipped(&format!("{shown}{}", field(info, "urlFragment")), 2000)
        });
        self.edit_frame(session, id, |frame| {
            frame.committed = Some(Instant::now());
            frame.unreachable = unreachable;
        });
        let tab = self.get_mut(id)?;
        (tab.crashed, tab.page) = (false, PageState { url, ..PageState::default() });
        self.frames.retain(|other, frame| frame.tab != id || other == id);
        if !shown.is_empty() && !SHOWN_SCHEMES.iter().any(|scheme| shown.starts_with(scheme)) {
            notices.add("A tab opened an address that is not http or https, and was cleared.");
            cdp.post(session, NavigateParams::new("about:blank"));
        }
        Some(Change::Navigated { tab: id, loader })
    }

    pub(super) fn forget_documents(&mut self, is_gone: impl Fn(&Document) -> bool) {
        for frame in self.frames.values_mut() {
            frame.document.take_if(|document| is_gone(document));
        }
    }
}
