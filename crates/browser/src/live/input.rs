//! A person's input. Only a script waits for the page, and briefly, since a dialog may have stopped it.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, GetNavigationHistoryParams, HandleJavaScriptDialogParams, NavigateParams,
    NavigateToHistoryEntryParams, ReloadParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams};
use cloche_policy::{Grant, Target, web_url};
use cloche_protocol::live::{Input, Motion, Shown};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::assist::assist;
use super::chooser::ChosenFiles;
use super::control;
use super::events::{carry_drag, key_event, mouse_event};
use crate::cdp::BROWSER;
use crate::secrets::ContentKind;
use crate::session::Session;
use crate::state::{Browser, State, Tab};

const HISTORY_DEADLINE: Duration = Duration::from_secs(2);
/// Input that opens a dialog is not acknowledged until that closes.
const INPUT_PATIENCE: Duration = Duration::from_secs(2);
const RESTORE_PATIENCE: Duration = Duration::from_secs(20);
const MAX_TEXT_BYTES: usize = 1024 * 1024;

/// What to tell the person, or why nothing was done.
type Feedback = Result<Option<Shown>, String>;

pub struct PersonInput {
    session: Arc<Session>,
    person: String,
    files: ChosenFiles,
    /// Ends when the page has handled the last press, key or text.
    last_input: Option<BoxFuture<'static, ()>>,
}

impl PersonInput {
    pub fn new(session: Arc<Session>, person: String) -> Self {
        Self { session, person, files: ChosenFiles::default(), last_input: None }
    }

    pub async fn apply(&mut self, input: Input) -> Feedback {
        let browser = self.session.browser.clone();
        if let Input::Take = input {
            return self.take().await;
        }
        if !browser.read(|state| state.control.is_with(Some(&self.person))) {
            return Err("Take control first.".to_owned());
        }
        match input {
            Input::Release => {
                self.assist("finish", "").await;
                browser.update(|state| state.control.hand_back(&mut state.notices));
            }
            Input::OpenTab => browser.cdp.post(BROWSER, CreateTargetParams::new("about:blank")),
            Input::SelectTab { index } => {
                let tab = tab_at(&browser, index)?;
                browser.cdp.post(&tab.session, BringToFrontParams {});
                browser.update(|state| state.tabs.active = tab.id);
            }
            Input::CloseTab { index } => {
                let tab = tab_at(&browser, index)?;
                if browser.read(|state| state.tabs.open.len()) == 1 {
                    return Err("The last tab cannot be closed.".to_owned());
                }
                browser.cdp.post(BROWSER, CloseTargetParams::new(tab.id));
            }
            Input::Dialog { accept, text } => {
                let open = browser.update(|state| state.modals.dialogs.pop_front());
                let (session, _) = open.ok_or("No dialog is open.")?;
                browser
                    .cdp
                    .post(&session, HandleJavaScriptDialogParams { accept, prompt_text: text });
            }
            Input::Credentials { user, password } => {
                let challenge = browser.update(|state| {
                    state.secrets.hide_for_person(&password);
                    state.modals.challenge.take()
                });
                let credentials = user.as_deref().map(|user| [user, password.as_str()]);
                challenge.ok_or("The site no longer asks.")?.answer(&browser.cdp, credentials);
            }
            Input::File { name, offset, base64, last } => {
                self.files.add(&browser, &name, offset, &base64, last)?;
            }
            Input::Choose => self.files.give(&browser)?,
            input => {
                let tab = browser.read(|state| state.tabs.active_tab().cloned());
                return self.in_page(&browser, &tab.ok_or("No tab is open.")?.session, input).await;
            }
        }
        Ok(None)
    }

    async fn take(&mut self) -> Feedback {
        let is_ready = |state: &State| {
            (!state.logins.awaits_restore && !state.logins.is_opening_tabs).then_some(())
        };
        if timeout(RESTORE_PATIENCE, self.session.browser.until(is_ready)).await.is_err() {
            return Err("The session's login is still loading. Try again in a moment.".to_owned());
        }
        control::take(&self.session, &self.person);
        self.assist("prepare", "").await;
        let binding = self.session.binding().map_err(|failure| failure.message)?;
        let text = "This policy lets the agent run scripts, and one could record what you type.";
        let is_granted = |grant| binding.policy.check_grant(grant).is_ok();
        let warns = is_granted(Grant::Evaluate) || is_granted(Grant::RawCdp);
        Ok(warns.then(|| Shown::Notice { text: text.to_owned() }))
    }

    /// A script would overtake input that is still on its way, and see the page as it was before.
    async fn assist(&mut self, task: &str, text: &str) -> Vec<String> {
        if let Some(handled) = self.last_input.take() {
            let _ = timeout(INPUT_PATIENCE, handled).await;
        }
        assist(&self.session.browser, task, text).await
    }

    async fn in_page(&mut self, browser: &Browser, session: &str, input: Input) -> Feedback {
        let send = |method: &str, params: Value| {
            browser.cdp.send_raw(session, method, params).map(drop).boxed()
        };
        let insert = |text: String| send("Input.insertText", json!({ "text": text }));
        match input {
            Input::Mouse { kind, x, y, button, buttons, clicks, modifiers } => {
                if kind == Motion::Down {
                    self.assist("prepare", "").await;
                }
                let event = mouse_event(kind, (x, y), (button, buttons), clicks, modifiers);
                let handled = send("Input.dispatchMouseEvent", event);
                if kind != Motion::Move {
                    self.last_input = Some(handled);
                }
                carry_drag(browser, session, kind, x, y);
            }
            Input::Wheel { x, y, delta_x, delta_y } => drop(send(
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": delta_x, "deltaY": delta_y }),
            )),
            Input::Key { down, key, code, key_code, modifiers } => {
                if down && ["Enter", "Tab"].contains(&key.as_str()) {
                    self.assist("prepare", "").await;
                }
                let event = key_event(down, &key, &code, key_code, modifiers);
                self.last_input = Some(send("Input.dispatchKeyEvent", event));
            }
            Input::Text { text } | Input::Paste { text } if text.len() > MAX_TEXT_BYTES => {
                return Err("That text is over 1 MiB.".to_owned());
            }
            Input::Text { text } => self.last_input = Some(insert(text)),
            Input::Paste { text } => {
                let is_handled = !self.assist("paste", &text).await.is_empty();
                if !is_handled {
                    self.last_input = Some(insert(text));
                }
            }
            Input::Copy => {
                let text = self.assist("copy", "").await.concat();
                let redactor = browser.redactor(ContentKind::Granted);
                return Ok(Some(Shown::Copied { text: redactor.clipped(&text, MAX_TEXT_BYTES) }));
            }
            Input::Navigate { url } => {
                browser.cdp.post(session, NavigateParams::new(self.allowed(&url)?))
            }
            Input::Back => travel(browser, session, -1).await,
            Input::Forward => travel(browser, session, 1).await,
            Input::Reload => browser.cdp.post(session, ReloadParams::default()),
            _ => {}
        }
        Ok(None)
    }

    fn allowed(&self, typed: &str) -> Result<String, String> {
        let scheme = if typed.contains("://") { "" } else { "https://" };
        let url = web_url(&format!("{scheme}{}", typed.trim())).map_err(|it| format!("{it}."))?;
        let target = Target::of_url(&url).map_err(|it| format!("{it}."))?;
        let binding = self.session.binding().map_err(|failure| failure.message)?;
        binding.policy.route(&target, binding.placement).map_err(|it| it.to_string())?;
        Ok(url.into())
    }
}

fn tab_at(browser: &Browser, index: usize) -> Result<Tab, &'static str> {
    browser.read(|state| state.tabs.open.get(index).cloned()).ok_or("That tab has closed.")
}

async fn travel(browser: &Browser, session: &str, steps: i64) {
    let asked = timeout(HISTORY_DEADLINE, browser.cdp.send(session, GetNavigationHistoryParams {}));
    let Ok(Ok(history)) = asked.await else { return };
    let index = history["currentIndex"].as_i64().and_then(|at| usize::try_from(at + steps).ok());
    if let Some(id) = index.and_then(|index| history["entries"][index]["id"].as_i64()) {
        browser.cdp.post(session, NavigateToHistoryEntryParams::new(id));
    }
}
