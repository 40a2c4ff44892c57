//! A person's mouse and keys, as CDP's input events.

use cloche_protocol::live::Motion;
use serde_json::{Value, json};

use crate::state::Browser;

const SHIFT: u8 = 8;
/// Control and Alt together are how Windows reports AltGr.
const ALT_GRAPH: u8 = 3;

/// `button` is the one that has changed, and `buttons` has a bit for each that is down.
pub fn mouse_event(
    kind: Motion,
    (x, y): (f64, f64),
    (button, buttons): (u8, u8),
    clicks: u8,
    modifiers: u8,
) -> Value {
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
    json!({
        "type": event, "x": x, "y": y, "button": pressed, "buttons": buttons, "clickCount": clicks,
        "modifiers": modifiers,
    })
}

pub fn key_event(down: bool, key: &str, code: &str, key_code: u16, modifiers: u8) -> Value {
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
pub fn carry_drag(browser: &Browser, session: &str, kind: Motion, x: f64, y: f64) {
    if browser.read(|state| state.modals.drag.is_none()) {
        return;
    }
    let (data, events) = browser.update(|state| match kind {
        Motion::Move => (state.modals.drag.clone(), ["dragOver"].as_slice()),
        Motion::Up => (state.modals.drag.take(), ["dragEnter", "dragOver", "drop"].as_slice()),
        Motion::Down => (state.modals.drag.take(), [].as_slice()),
    });
    for event in events {
        let params = json!({ "type": event, "x": x, "y": y, "data": data });
        drop(browser.cdp.send_raw(session, "Input.dispatchDragEvent", params));
    }
}
