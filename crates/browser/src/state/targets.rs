//! Tabs, cross-site frames and workers. Each starts paused, and runs once it is set up.

use chromiumoxide_cdp::cdp::browser_protocol::{
    emulation, input, inspector, log, network, page, target,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use cloche_protocol::{PageState, TabInfo, Viewport};
use serde_json::{Value, json};

use super::{Browser, Frame, State};
use crate::cdp::{BROWSER, CdpError, Event};
use crate::scripts;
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

impl Browser {
    /// Attaches to the first tab, and to all that follow. Gives Chromium's name and version.
    pub async fn attach(&self) -> Result<String, CdpError> {
        use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
        let version = self.cdp.send(BROWSER, GetVersionParams {}).await?;
        self.cdp.send(BROWSER, self.read(|state| state.downloads.behavior())).await?;
        self.cdp.send_raw(BROWSER, "Fetch.enable", crate::guard::interception()).await?;
        self.cdp.send(BROWSER, target::SetDiscoverTargetsParams::new(true)).await?;
        self.cdp.send(BROWSER, auto_attach()).await?;
        self.until(|state| state.frames.get(&state.active)?.document.clone()).await;
        Ok(field(&version, "product").to_owned())
    }

    /// Headless Chromium does not announce a new title. Commands read it from the page.
    pub async fn refresh_titles(&self) {
        if let Ok(targets) = self.cdp.send(BROWSER, target::GetTargetsParams::default()).await {
            let infos = targets["targetInfos"].as_array().into_iter().flatten();
            self.update(|state| infos.for_each(|info| state.note_title(info)));
        }
    }
}

fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams {
        flatten: Some(true),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

pub fn viewport_override(
    Viewport { width, height }: Viewport,
) -> emulation::SetDeviceMetricsOverrideParams {
    emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
}

impl State {
    pub fn active_tab(&self) -> Option<&Tab> {
        self.tab(&self.active)
    }

    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn session_ids(&self) -> Vec<String> {
        self.sessions.keys().cloned().collect()
    }

    pub fn tab_list(&self) -> Vec<TabInfo> {
        let info = |(index, tab): (usize, &Tab)| TabInfo {
            index,
            url: clip(&tab.page.url, 300),
            title: clip(&tab.page.title, 100),
            active: tab.id == self.active,
        };
        self.tabs.iter().enumerate().map(info).collect()
    }

    pub(super) fn apply_target(&mut self, event: &Event) {
        let info = &event.params["targetInfo"];
        match event.method {
            // A raw client's browser session is announced here too, and is none of ours.
            "Target.attachedToTarget" if field(info, "type") != "browser" => {
                self.attached(event.session, field(event.params, "sessionId"), info);
            }
            "Target.detachedFromTarget" => self.detached(field(event.params, "sessionId")),
            "Target.targetInfoChanged" => self.note_title(info),
            "Inspector.targetCrashed" => {
                self.forget_contents(event.session, "its page crashed");
                if let Some(tab) = self.tabs.iter_mut().find(|tab| tab.session == event.session) {
                    tab.crashed = true;
                    let url = tab.page.url.clone();
                    self.announce("crash", json!({ "url": url }));
                }
            }
            _ => {}
        }
    }

    fn note_title(&mut self, info: &Value) {
        // Until a page has a title, Chromium gives its address for one.
        let (title, url) = (field(info, "title"), field(info, "url"));
        let shown = self.page_text_clipped(title, 300);
        if let Some(tab) = self.tab_mut(field(info, "targetId")).filter(|_| !url.contains(title)) {
            tab.page.title = shown;
        }
    }

    fn attached(&mut self, parent: &str, session: &str, info: &Value) {
        let (id, kind) = (field(info, "targetId"), field(info, "type"));
        let is_tab = kind == "page" && field(info, "subtype").is_empty();
        if is_tab && self.tabs.len() >= MAX_TABS {
            self.notice(format!(
                "A page opened a tab past the limit of {MAX_TABS}, and it was closed."
            ));
            self.cdp.post(session, runtime::RunIfWaitingForDebuggerParams {});
            return self.cdp.post(BROWSER, target::CloseTargetParams::new(id.to_owned()));
        }
        let tab = if is_tab {
            id.to_owned()
        } else {
            self.sessions.get(parent).cloned().unwrap_or_default()
        };
        self.sessions.insert(session.to_owned(), tab.clone());
        if is_tab {
            self.add_tab(id, session, info);
        }
        if is_tab || kind == "iframe" {
            self.frames.entry(id.to_owned()).or_insert_with(|| Frame::new(tab)).has_own_session =
                true;
            self.set_up_documents(session);
        }
        if is_tab || kind == "iframe" || kind.ends_with("worker") {
            self.cdp.post(session, runtime::EnableParams {});
            self.cdp.post(
                session,
                network::EnableParams {
                    max_total_buffer_size: Some(20 << 20),
                    max_resource_buffer_size: Some(2 << 20),
                    max_post_data_size: Some(64 << 10),
                    ..Default::default()
                },
            );
            self.emulate(session, kind);
            self.cdp.post(session, auto_attach());
        }
        self.cdp.post(session, runtime::RunIfWaitingForDebuggerParams {});
    }

    fn add_tab(&mut self, id: &str, session: &str, info: &Value) {
        let page = PageState { url: "about:blank".to_owned(), ..PageState::default() };
        let opener = field(info, "openerId").to_owned();
        if self.tabs.is_empty() || self.control.is_taken() {
            id.clone_into(&mut self.active);
        } else if self.popup_asked.take().is_some() || !opener.is_empty() {
            self.untold.tabs.push(id.to_owned());
        }
        self.tabs.push(Tab {
            id: id.to_owned(),
            session: session.to_owned(),
            page,
            crashed: false,
            opener,
        });
        self.announce("tab_opened", json!({ "index": self.tabs.len() - 1 }));
        self.cdp.post(session, viewport_override(self.viewport));
        // A tab in the background keeps drawing, and keeps its focus.
        self.cdp.post(session, emulation::SetFocusEmulationEnabledParams::new(true));
        self.cdp.post(session, input::SetInterceptDragsParams::new(true));
    }

    fn set_up_documents(&self, session: &str) {
        self.cdp.post(session, inspector::EnableParams {});
        self.cdp.post(session, page::EnableParams::default());
        self.cdp.post(session, log::EnableParams {});
        self.cdp.post(session, page::SetInterceptFileChooserDialogParams::new(true));
        // The isolated world goes first: it must be listening when the hooks greet it.
        for (source, world) in
            [(&*scripts::ISOLATED, Some(scripts::WORLD)), (&*scripts::HOOKS, None)]
        {
            self.cdp.post(
                session,
                page::AddScriptToEvaluateOnNewDocumentParams {
                    world_name: world.map(str::to_owned),
                    run_immediately: Some(true),
                    ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
                },
            );
        }
    }

    fn detached(&mut self, session: &str) {
        self.forget_contents(session, "its tab or frame was closed");
        self.sessions.remove(session);
        let Some(index) = self.tabs.iter().position(|tab| tab.session == session) else { return };
        let tab = self.tabs.remove(index);
        self.frames.retain(|_, frame| frame.tab != tab.id);
        self.sessions.retain(|_, own| *own != tab.id);
        self.untold.tabs.retain(|id| *id != tab.id);
        self.fail_requests("its tab was closed", |request| request.tab == tab.id);
        self.announce("tab_closed", json!({ "index": index }));
        if self.active == tab.id {
            let next = self
                .tabs
                .iter()
                .position(|other| other.id == tab.opener)
                .unwrap_or(index.saturating_sub(1));
            self.active = self.tabs.get(next).map(|next| next.id.clone()).unwrap_or_default();
            self.notice(format!("The active tab has closed. Tab {next} is active now."));
        }
    }

    fn forget_contents(&mut self, session: &str, cause: &str) {
        self.dialogs.retain(|(own, _)| own != session);
        self.chooser.take_if(|chooser| chooser.session == session);
        self.forget_documents(|document| document.session == session);
        self.fail_requests(cause, |request| request.session == session);
    }
}
