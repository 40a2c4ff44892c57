//! A person's input. None of it waits for the page, which a dialog may have stopped.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, GetNavigationHistoryParams, HandleJavaScriptDialogParams, NavigateParams,
    NavigateToHistoryEntryParams, ReloadParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams};
use cloche_policy::{Grant, Target, web_url};
use cloche_protocol::live::{Input, Motion, Shown};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::chooser::ChosenFiles;
use super::control;
use crate::cdp::BROWSER;
use crate::secrets::Matter;
use crate::session::Session;
use crate::state::{Browser, State, Tab};

const ASSIST: &str = include_str!("../../page/live/person.js");
const ASSIST_DEADLINE: Duration = Duration::from_secs(2);
const RESTORE_PATIENCE: Duration = Duration::from_secs(20);
const MAX_TEXT_BYTES: usize = 1024 * 1024;
const SHIFT: u8 = 8;
/// Control and Alt together are how Windows reports AltGr.
const ALT_GRAPH: u8 = 3;

/// What to tell the person, or why nothing was done.
type Answer = Result<Option<Shown>, String>;

pub struct Hands {
    session: Arc<Session>,
    person: String,
    files: ChosenFiles,
}

impl Hands {
    pub fn new(session: Arc<Session>, person: String) -> Self {
        Self { session, person, files: ChosenFiles::default() }
    }

    pub async fn apply(&mut self, input: Input) -> Answer {
        let browser = self.session.browser.clone();
        if let Input::Take = input {
            return self.take().await;
        }
        if !browser.read(|state| state.control.is_with(Some(&self.person))) {
            return Err("Take control first.".to_owned());
        }
        match input {
            Input::Release => {
                assist(&browser, "finish", "").await;
                browser.update(|state| state.hand_back());
            }
            Input::OpenTab => browser.cdp.post(BROWSER, CreateTargetParams::new("about:blank")),
            Input::SelectTab { index } => {
                let tab = tab_at(&browser, index)?;
                browser.cdp.post(&tab.session, BringToFrontParams {});
                browser.update(|state| state.active = tab.id);
            }
            Input::CloseTab { index } => {
                let tab = tab_at(&browser, index)?;
                if browser.read(|state| state.tabs.len()) == 1 {
                    return Err("The last tab cannot be closed.".to_owned());
                }
                browser.cdp.post(BROWSER, CloseTargetParams::new(tab.id));
            }
            Input::Dialog { accept, text } => {
                let open = browser.update(|state| state.dialogs.pop_front());
                let (session, _) = open.ok_or("No dialog is open.")?;
                browser
                    .cdp
                    .post(&session, HandleJavaScriptDialogParams { accept, prompt_text: text });
            }
            Input::File { name, offset, base64, last } => {
                self.files.add(&browser, &name, offset, &base64, last)?;
            }
            Input::Choose => self.files.give(&browser)?,
            input => {
                let tab = browser.read(|state| state.active_tab().cloned());
                return self.in_page(&browser, &tab.ok_or("No tab is open.")?.session, input).await;
            }
        }
        Ok(None)
    }

    async fn take(&self) -> Answer {
        let is_ready = |state: &State| {
            (!state.awaits_restore() && !state.logins.is_opening_tabs).then_some(())
        };
        if timeout(RESTORE_PATIENCE, self.session.browser.until(is_ready)).await.is_err() {
            return Err("The session's login is still loading. Try again in a moment.".to_owned());
        }
        control::take(&self.session, &self.person);
        assist(&self.session.browser, "prepare", "").await;
        let binding = self.session.binding().map_err(|failure| failure.message)?;
        let text = "This policy lets the agent run scripts, and one could record what you type.";
        let is_granted = |grant| binding.policy.check_grant(grant).is_ok();
        let warns = is_granted(Grant::Evaluate) || is_granted(Grant::RawCdp);
        Ok(warns.then(|| Shown::Notice { text: text.to_owned() }))
    }

    async fn in_page(&self, browser: &Browser, session: &str, input: Input) -> Answer {
        let send =
            |method: &str, params: Value| drop(browser.cdp.send_raw(session, method, params));
        match input {
            Input::Mouse { kind, x, y, button, buttons, clicks, modifiers } => {
                if kind == Motion::Down {
                    assist(browser, "prepare", "").await;
                }
                let pressed = match kind {
                    Motion::Move if buttons & 1 == 0 => "none",
                    Motion::Move => "left",
                    _ => ["left", "middle", "right"].get(usize::from(button)).unwrap_or(&"none"),
                };
                let event = match kind {
                    Motion::Move => "mouseMoved",
                    Motion::Down => "mousePressed",
                    Motion::Up => "mouseReleased",
                };
                let clicks = if kind == Motion::Move { 0 } else { clicks.max(1) };
                send(
                    "Input.dispatchMouseEvent",
                    json!({ "type": event, "x": x, "y": y, "button": pressed, "buttons": buttons, "clickCount": clicks, "modifiers": modifiers }),
                );
                carry_drag(browser, session, kind, x, y);
            }
            Input::Wheel { x, y, delta_x, delta_y } => send(
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": delta_x, "deltaY": delta_y }),
            ),
            Input::Key { down, key, code, key_code, modifiers } => {
                if down && ["Enter", "Tab"].contains(&key.as_str()) {
                    assist(browser, "prepare", "").await;
                }
                send("Input.dispatchKeyEvent", key_event(down, &key, &code, key_code, modifiers));
            }
            Input::Text { text } | Input::Paste { text } if text.len() > MAX_TEXT_BYTES => {
                return Err("That text is over 1 MiB.".to_owned());
            }
            Input::Text { text } => browser.cdp.post(session, InsertTextParams::new(text)),
            Input::Paste { text } => {
                let is_handled = !assist(browser, "paste", &text).await.is_empty();
                if !is_handled {
                    browser.cdp.post(session, InsertTextParams::new(text));
                }
            }
            Input::Copy => {
                let text = assist(browser, "copy", "").await.concat();
                let redactor = browser.read(|state| state.redactor(Matter::Granted));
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
    browser.read(|state| state.tabs.get(index).cloned()).ok_or("That tab has closed.")
}

fn key_event(down: bool, key: &str, code: &str, key_code: u16, modifiers: u8) -> Value {
    let types = down && [0, ALT_GRAPH].contains(&(modifiers & !SHIFT));
    let text = match key {
        "Enter" if types => "\r",
        _ if types && key.chars().count() == 1 => key,
        _ => "",
    };
    let kind = match (down, text) {
        (false, _) => "keyUp",
        (true, "") => "rawKeyDown",
        (true, _) => "keyDown",
    };
    // Named outright, since the person's system may not be the browser's.
    let command = match (code, modifiers) {
        ("KeyA", 2 | 4) => Some("selectAll"),
        ("KeyX", 2 | 4) => Some("cut"),
        ("KeyZ", 2 | 4) => Some("undo"),
        ("KeyZ", 10 | 12) => Some("redo"),
        _ => None,
    };
    json!({
        "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "text": text,
        "modifiers": if text.is_empty() { modifiers } else { modifiers & SHIFT },
        "commands": Vec::from_iter(command.filter(|_| down)),
    })
}

/// Chromium hands a page's drag over to us, so the mouse must be followed for it.
fn carry_drag(browser: &Browser, session: &str, kind: Motion, x: f64, y: f64) {
    if browser.read(|state| state.drag.is_none()) {
        return;
    }
    let (data, events) = browser.update(|state| match kind {
        Motion::Move => (state.drag.clone(), ["dragOver"].as_slice()),
        Motion::Up => (state.drag.take(), ["dragEnter", "dragOver", "drop"].as_slice()),
        Motion::Down => (state.drag.take(), [].as_slice()),
    });
    for event in events {
        let params = json!({ "type": event, "x": x, "y": y, "data": data });
        drop(browser.cdp.send_raw(session, "Input.dispatchDragEvent", params));
    }
}

async fn travel(browser: &Browser, session: &str, steps: i64) {
    let asked = timeout(ASSIST_DEADLINE, browser.cdp.send(session, GetNavigationHistoryParams {}));
    let Ok(Ok(history)) = asked.await else { return };
    let index = history["currentIndex"].as_i64().and_then(|at| usize::try_from(at + steps).ok());
    if let Some(id) = index.and_then(|index| history["entries"][index]["id"].as_i64()) {
        browser.cdp.post(session, NavigateToHistoryEntryParams::new(id));
    }
}

/// Runs a task of `person.js` in each frame of the active tab. `prepare` and `finish` give the
/// passwords that the frames hold, which are hidden from then on in case the site echoes one.
async fn assist(browser: &Browser, task: &str, text: &str) -> Vec<String> {
    let documents: Vec<_> = browser.read(|state| {
        let frames = state.frames.values().filter(|frame| frame.tab == state.active);
        frames
            .filter_map(|frame| frame.document.clone().filter(|_| state.dialogs.is_empty()))
            .collect()
    });
    let calls = documents.iter().map(|document| {
        let call = json!({
            "functionDeclaration": ASSIST,
            "uniqueContextId": document.id,
            "arguments": [{ "value": { "task": task, "text": text } }],
            "returnByValue": true,
        });
        timeout(
            ASSIST_DEADLINE,
            browser.cdp.send_raw(&document.session, "Runtime.callFunctionOn", call),
        )
    });
    let answers = futures::future::join_all(calls).await.into_iter().flatten().flatten();
    let texts = answers.flat_map(|mut answer| {
        serde_json::from_value::<Vec<String>>(answer["result"]["value"].take()).unwrap_or_default()
    });
    let texts: Vec<_> = texts.collect();
    if ["prepare", "finish"].contains(&task) {
        browser.update(|state| texts.iter().for_each(|text| state.secrets.hide_for_person(text)));
    }
    texts
}
