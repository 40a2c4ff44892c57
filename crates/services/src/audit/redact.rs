//! A command as the trail keeps it. A text is hidden unless its field is known to be harmless.

use cloche_policy::secrets::placeholders;
use cloche_protocol::Command;
use cloche_protocol::commands::Batch;
use serde_json::{Value, json};

use cloche_sessions::bounds::cut;

pub(super) const MAX_ITEMS: usize = 20;
const MAX_TEXT_BYTES: usize = 1000;
/// Of one step, so that large calls cannot fill the disk.
const MAX_STEP_BYTES: usize = 4000;
const HIDDEN: &str = "[hidden]";

/// Fields that say where and how, and never what is typed.
const KEPT: [&str; 19] = [
    "encoding",
    "path",
    "region",
    "target",
    "startTarget",
    "endTarget",
    "selector",
    "function",
    "name",
    "paths",
    "domain",
    "action",
    "button",
    "modifiers",
    "format",
    "type",
    "area",
    "state",
    "level",
];

pub(crate) fn host_of(url: &str) -> Option<String> {
    Some(url::Url::parse(url).ok()?.host_str()?.to_owned())
}

/// Takes `HOST:PORT`.
pub(super) fn without_port(target: &str) -> Option<&str> {
    Some(target.rsplit_once(':')?.0)
}

pub(super) fn steps(command: &Command) -> &[Command] {
    match command {
        Command::Batch(batch) => &batch.steps[..batch.steps.len().min(Batch::MAX_STEPS)],
        single => std::slice::from_ref(single),
    }
}

pub(super) fn command(command: &Command) -> Value {
    let mut params = json!(command)["params"].take();
    hide("", &mut params);
    if params.to_string().len() > MAX_STEP_BYTES {
        params = "[too long]".into();
    }
    json!({ "command": command.method().trim_start_matches("Cloche."), "params": params })
}

fn hide(field: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| hide(name, value)),
        Value::Array(items) => {
            items.truncate(MAX_ITEMS);
            items.iter_mut().for_each(|item| hide(field, item));
        }
        Value::String(text) => *text = shortened(&shown(field, text)),
        _ => {}
    }
}

fn shown(field: &str, text: &str) -> String {
    match field {
        "url" | "urls" => without_login(text),
        "key" if is_named_key(text) => text.to_owned(),
        _ if KEPT.contains(&field) => text.to_owned(),
        _ => only_placeholders(text),
    }
}

/// Single keys, one call each, can spell a password.
fn is_named_key(key: &str) -> bool {
    let last = key.rsplit('+').next().unwrap_or_default().to_ascii_lowercase();
    ["enter", "tab", "escape", "backspace", "delete", "home", "end", "pageup", "pagedown"]
        .contains(&last.as_str())
        || last.starts_with("arrow")
}

fn only_placeholders(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (range, _) in placeholders(text).into_iter().take(MAX_ITEMS) {
        kept.extend([if range.start > end { HIDDEN } else { "" }, &text[range.clone()]]);
        end = range.end;
    }
    kept + if end < text.len() { HIDDEN } else { "" }
}

fn without_login(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("//").map_or(0, |at| at + 2));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    match authority.rfind('@') {
        Some(at) => format!("{scheme}{}{}", only_placeholders(&rest[..at]), &rest[at..]),
        None => url.to_owned(),
    }
}

/// A form that is sent by GET puts what was typed in the query.
pub(super) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

pub(super) fn shortened(text: &str) -> String {
    let mut text = text[..text.floor_char_boundary(2 * MAX_TEXT_BYTES)].to_owned();
    cut(&mut text, MAX_TEXT_BYTES);
    text
}

#[cfg(test)]
mod tests {
    use cloche_protocol::commands::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_way_of_typing_keeps_the_text(text in "Q[A-Z0-9]{0,12}") {
            let (text, target) = (|| text.clone(), || "#field".to_owned());
            let cookie = Cookie { name: "id".into(), value: text(), ..Cookie::default() };
            let typing: [Command; 8] = [
                Type { target: target(), text: text(), ..Type::default() }.into(),
                FillForm { fields: vec![Field { target: target(), value: text() }] }.into(),
                PressKey { key: text(), ..PressKey::default() }.into(),
                HandleDialog { accept: true, prompt_text: Some(text()) }.into(),
                SetCookies { cookies: vec![cookie] }.into(),
                SetStorage { key: "id".into(), value: Some(text()), ..Default::default() }.into(),
                WriteFile { name: "a".into(), base64: text(), ..WriteFile::default() }.into(),
                Navigate { url: format!("https://ada:{}@shop.test/", text()) }.into(),
            ];
            for each in typing {
                let kept = command(&each).to_string();
                prop_assert!(!kept.contains('Q') && kept.contains(HIDDEN), "{}", kept);
            }
        }
    }

    #[test]
    fn placeholders_targets_and_named_keys_are_kept() {
        let text = "pin {{secret:shop}}{{totp:shop}}!".to_owned();
        let typed = command(&Type { target: "e4".into(), text, ..Type::default() }.into());
        let text = "[hidden]{{secret:shop}}{{totp:shop}}[hidden]";
        assert_eq!(typed, json!({ "command": "type", "params": { "target": "e4", "text": text } }));
        let pressed = command(&PressKey { key: "Shift+Tab".into(), ..PressKey::default() }.into());
        assert_eq!(pressed["params"]["key"], "Shift+Tab");
    }
}
