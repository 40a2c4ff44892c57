//! Key names, and the events that a US keyboard would send for them.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType,
};
use cloche_protocol::Failure;
use cloche_protocol::commands::Modifier;

use crate::text::quote;

const ALT: i64 = 1;
const CONTROL: i64 = 2;
const META: i64 = 4;
const SHIFT: i64 = 8;

/// Name, other names, and Windows key code.
const NAMED: [(&str, &[&str], i64); 20] = [
    ("Backspace", &[], 8),
    ("Tab", &[], 9),
    ("Enter", &["Return"], 13),
    ("Shift", &[], 16),
    ("Control", &["Ctrl"], 17),
    ("Alt", &["Option"], 18),
    ("CapsLock", &[], 20),
    ("Escape", &["Esc"], 27),
    ("PageUp", &[], 33),
    ("PageDown", &[], 34),
    ("End", &[], 35),
    ("Home", &[], 36),
    ("ArrowLeft", &["Left"], 37),
    ("ArrowUp", &["Up"], 38),
    ("ArrowRight", &["Right"], 39),
    ("ArrowDown", &["Down"], 40),
    ("Insert", &[], 45),
    ("Delete", &["Del"], 46),
    ("Meta", &["Cmd", "Command"], 91),
    ("ContextMenu", &[], 93),
];

/// Character, with Shift, code and Windows key code.
const PUNCTUATION: [(char, char, &str, i64); 12] = [
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

pub fn modifier_bit(modifier: Modifier) -> i64 {
    match modifier {
        Modifier::Alt => ALT,
        Modifier::Shift => SHIFT,
        Modifier::Meta => META,
        Modifier::ControlOrMeta if cfg!(target_os = "macos") => META,
        Modifier::Control | Modifier::ControlOrMeta => CONTROL,
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Key {
    key: String,
    code: String,
    key_code: i64,
    text: Option<String>,
    needs_shift: bool,
}

impl Key {
    fn of_char(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let punctuation =
            PUNCTUATION.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
        let (code, key_code, needs_shift) =
            match (character, SHIFTED_DIGITS.find(character), punctuation) {
                ('a'..='z' | 'A'..='Z', ..) => {
                    (format!("Key{upper}"), upper as i64, character == upper)
                }
                ('0'..='9', ..) => (format!("Digit{character}"), character as i64, false),
                (_, Some(digit), _) => (format!("Digit{digit}"), '0' as i64 + digit as i64, true),
                (_, _, Some((plain, _, code, key_code))) => {
                    ((*code).to_owned(), *key_code, *plain != character)
                }
                _ => (String::new(), 0, false),
            };
        Self {
            key: character.to_string(),
            code,
            key_code,
            text: Some(character.to_string()),
            needs_shift,
        }
    }

    fn named(name: &str) -> Option<Self> {
        let mut characters = name.chars();
        if let (Some(only), None) = (characters.next(), characters.next()) {
            return (!only.is_control()).then(|| Self::of_char(only));
        }
        let is = |other: &str| other.eq_ignore_ascii_case(name);
        if is("ControlOrMeta") {
            return Self::named(if cfg!(target_os = "macos") { "Meta" } else { "Control" });
        }
        let function =
            (1..=12).map(|number| (format!("F{number}"), 111 + number)).find(|(key, _)| is(key));
        let named =
            NAMED.iter().find(|(key, others, _)| is(key) || others.iter().any(|other| is(other)));
        let Some((key, key_code)) =
            function.or(named.map(|(key, _, key_code)| ((*key).to_owned(), *key_code)))
        else {
            return (' '..='~').map(Self::of_char).find(|key| !key.needs_shift && is(&key.code));
        };
        let mut made = Self {
            code: key.clone(),
            text: (key == "Enter").then(|| "\r".to_owned()),
            key,
            key_code,
            needs_shift: false,
        };
        if made.modifier() != 0 {
            made.code.push_str("Left");
        }
        Some(made)
    }

    fn modifier(&self) -> i64 {
        match self.key.as_str() {
            "Alt" => ALT,
            "Control" => CONTROL,
            "Meta" => META,
            "Shift" => SHIFT,
            _ => 0,
        }
    }

    /// The same key with Shift held, or with it released.
    fn shifted(self, shift: bool) -> Self {
        let same_key = |other: &Self| other.code == self.code && other.needs_shift == shift;
        (' '..='~').map(Self::of_char).find(same_key).unwrap_or(self)
    }

    fn event(&self, down: bool, modifiers: i64) -> DispatchKeyEventParams {
        let text = self.text.clone().filter(|_| down && modifiers & !SHIFT == 0);
        let kind = match (down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        DispatchKeyEventParams {
            modifiers: Some(modifiers),
            key: Some(self.key.clone()),
            code: Some(self.code.clone()),
            windows_virtual_key_code: Some(self.key_code),
            commands: editing_command(&self.code, modifiers)
                .filter(|_| down)
                .map(|command| vec![command.to_owned()]),
            text,
            ..DispatchKeyEventParams::new(kind)
        }
    }
}

/// Named outright, so that these shortcuts work with Control or Meta on every system.
fn editing_command(code: &str, modifiers: i64) -> Option<&'static str> {
    Some(match (code, modifiers & !SHIFT, modifiers & SHIFT != 0) {
        ("KeyA", CONTROL | META, false) => "selectAll",
        ("KeyC", CONTROL | META, false) => "copy",
        ("KeyX", CONTROL | META, false) => "cut",
        ("KeyV", CONTROL | META, false) => "paste",
        ("KeyZ", CONTROL | META, false) => "undo",
        ("KeyZ", CONTROL | META, true) => "redo",
        _ => return None,
    })
}

/// What a chord could do to a field that holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// Moves the focus or the caret.
    Move,
    Enter,
    Erase,
    Edit,
    /// Uses the clipboard or the undo history.
    Transfer,
}

pub fn purpose_of(chord: &[DispatchKeyEventParams]) -> Purpose {
    let Some(last_down) = chord.iter().rfind(|event| event.r#type != DispatchKeyEventType::KeyUp)
    else {
        return Purpose::Edit;
    };
    let modifiers = last_down.modifiers.unwrap_or_default();
    let is_shortcut = modifiers & (CONTROL | META) != 0;
    match last_down.code.as_deref().unwrap_or_default() {
        "KeyC" | "KeyX" | "KeyV" | "KeyY" | "KeyZ" if is_shortcut => Purpose::Transfer,
        "Insert" | "ContextMenu" => Purpose::Transfer,
        "Delete" if modifiers & SHIFT != 0 => Purpose::Transfer,
        "Backspace" if modifiers & ALT != 0 => Purpose::Transfer,
        "KeyA" if is_shortcut => Purpose::Move,
        "Tab" if modifiers & !SHIFT == 0 => Purpose::Move,
        "Escape" | "Home" | "End" | "ArrowLeft" | "ArrowRight" => Purpose::Move,
        "Enter" => Purpose::Enter,
        "Backspace" | "Delete" => Purpose::Erase,
        _ => Purpose::Edit,
    }
}

/// The modifiers among these keys.
pub fn modifiers_in(events: &[DispatchKeyEventParams]) -> i64 {
    let keys = events.iter().filter_map(|event| Key::named(event.key.as_deref()?));
    keys.fold(0, |bits, key| bits | key.modifier())
}

pub fn typed(character: char) -> Vec<DispatchKeyEventParams> {
    let key = Key::of_char(character);
    [true, false].map(|down| key.event(down, if key.needs_shift { SHIFT } else { 0 })).into()
}

/// The events for a key such as `Enter`, or a chord such as `Control+Shift+z`.
pub fn chord(text: &str) -> Result<Vec<DispatchKeyEventParams>, Failure> {
    chord_with(text, 0)
}

/// The same, while the modifiers of `down` are held.
pub fn chord_with(text: &str, down: i64) -> Result<Vec<DispatchKeyEventParams>, Failure> {
    let unknown = |name: &str| {
        let names = NAMED.map(|(name, ..)| name).join(", ");
        Failure::invalid(format!(
            "{} is not a key. Use one character, Space, F1 to F12 or one of {names}; put modifiers first, as in Control+a.",
            quote(name, 50)
        ))
    };
    // The last character is never a separator, so that "Control++" reads as it looks.
    let split = text[..text.floor_char_boundary(text.len().saturating_sub(1))].rfind('+');
    let (held, last) = split.map_or((None, text), |at| (Some(&text[..at]), &text[at + 1..]));
    let held = held.into_iter().flat_map(|held| held.splitn(4, '+'));
    let modifier = |name: &str| {
        Key::named(name.trim()).filter(|key| key.modifier() != 0).ok_or_else(|| unknown(name))
    };
    let mut keys = held.map(modifier).collect::<Result<Vec<_>, _>>()?;
    let bits = keys.iter().fold(down, |bits, key| bits | key.modifier());
    let key = Key::named(last).or_else(|| Key::named(last.trim())).ok_or_else(|| unknown(last))?;
    // People write Control+A for what the keyboard sends as Control+a.
    let is_shortcut = bits & !SHIFT != 0 && key.code.starts_with("Key");
    keys.push(if bits & SHIFT != 0 || is_shortcut { key.shifted(bits & SHIFT != 0) } else { key });
    let bits_with = |count: usize| {
        keys[..count]
            .iter()
            .fold(down, |bits, key| bits | key.modifier() | if key.needs_shift { SHIFT } else { 0 })
    };
    let downs = keys.iter().enumerate().map(|(at, key)| key.event(true, bits_with(at + 1)));
    let ups = keys.iter().enumerate().rev().map(|(at, key)| key.event(false, bits_with(at)));
    Ok(downs.chain(ups).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn downs(text: &str) -> Vec<(String, i64)> {
        let events = chord(text)
            .unwrap()
            .into_iter()
            .filter(|event| event.r#type != DispatchKeyEventType::KeyUp);
        events.map(|event| (event.key.unwrap(), event.modifiers.unwrap())).collect()
    }

    #[test]
    fn chords_read_as_people_write_them() {
        let control = ("Control".to_owned(), CONTROL);
        assert_eq!(downs("ctrl+A"), [control.clone(), ("a".into(), CONTROL)]);
        assert_eq!(downs("Control++"), [control, ("+".into(), CONTROL | SHIFT)]);
        assert_eq!(downs("Shift+1")[1], ("!".into(), SHIFT));
        assert_eq!(downs("space"), [(" ".into(), 0)]);
        assert!(chord("Control+Entr").unwrap_err().message.starts_with("\"Entr\" is not a key"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_key_that_goes_down_comes_up(text in "(Control|Shift|a|F5|é|\\+| |\\PC){0,6}") {
            let events = chord(&text).unwrap_or_default();
            let ups = events.iter().filter(|event| event.r#type == DispatchKeyEventType::KeyUp).count();
            prop_assert_eq!(2 * ups, events.len());
        }
    }
}
