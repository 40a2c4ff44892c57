//! Typing and pressing keys.

use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
use cloche_policy::secrets::placeholders;
use cloche_protocol::commands::{PressKey, Type};
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::keys::{chord, purpose_of, typed};
use super::page::unless_gone;
use super::refs::Element;
use super::target::Use;
use super::{Driver, Outcome};

/// Of a longer text only the last character is a key press. The rest goes in at once, as if pasted.
const MAX_KEYED_CHARS: usize = 100;
const MAX_SLOW_CHARS: usize = 1000;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Input,
    /// A field whose keys no script listens for, so that only its text matters.
    Unheard,
    Editor,
    /// A picker, whose value the script has set.
    Done,
    /// A field that was given a secret.
    Sealed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Begun {
    entry: Entry,
    /// Whether the field is masked.
    is_hidden: bool,
}

#[derive(Default, Deserialize)]
struct Verdict {
    notice: Option<String>,
    problem: Option<String>,
}

impl Driver {
    pub(super) async fn type_text(&mut self, command: Type) -> Outcome {
        if command.slowly && command.text.chars().count() > MAX_SLOW_CHARS {
            return Err(Failure::invalid(format!(
                "slowly types at most {MAX_SLOW_CHARS} characters. Leave it out, or use append."
            )));
        }
        if command.sensitive && placeholders(&command.text).is_empty() {
            self.browser.update(|state| state.secrets.hide_typed(&command.text));
        }
        let (field, _) = self.ready(&command.target, Use::Field).await?;
        self.begin(Some(&field.document)).await?;
        self.enter_text(&field, &command).await?;
        self.delivered = true;
        if command.submit {
            self.send_input(chord("Enter")?).await?;
        }
        self.finish().await
    }

    /// Types into a field, and checks that the field then holds the text.
    pub(super) async fn enter_text(&mut self, field: &Element, command: &Type) -> Outcome<()> {
        if !placeholders(&command.text).is_empty() {
            return self.enter_secret(field, command).await;
        }
        let text = command.text.replace("\r\n", "\n");
        let request = json!({ "ref": field.number, "text": text, "append": command.append, "sensitive": command.sensitive });
        let Begun { entry, is_hidden } = self.call(&field.document, "beginTyping", request).await?;
        if is_hidden {
            self.browser.update(|state| state.secrets.hide_typed(&text));
        }
        if text.contains('=') && (command.sensitive || !is_hidden) {
            self.browser.update(|state| state.has_typed_equals = true);
        }
        if entry == Entry::Sealed {
            return self.replace_whole(field, &text, false).await;
        }
        if entry != Entry::Done {
            if command.append {
                self.send_input(chord("ArrowRight")?).await?;
            } else if text.is_empty() || entry == Entry::Editor {
                // An editor keeps its own selection, and learns of ours only a moment later.
                self.call::<()>(&field.document, "nextFrame", Value::Null).await?;
                self.send_input(chord("Backspace")?).await?;
            }
            // An editor that is typed into key by key closes brackets and indents lines by itself.
            let keyed = match entry {
                _ if command.slowly => MAX_SLOW_CHARS,
                Entry::Unheard => 0,
                Entry::Editor => usize::from(text.ends_with(char::is_alphanumeric)),
                _ if text.chars().count() > MAX_KEYED_CHARS => 1,
                _ => MAX_KEYED_CHARS,
            };
            self.send_text(field, &text, keyed, command.slowly).await?;
        }
        match self.call(&field.document, "endTyping", Value::Null).await.or_else(unless_gone)? {
            Verdict { problem: Some(problem), .. } => {
                return Err(Failure::new(Code::NotActionable, problem));
            }
            Verdict { notice: Some(notice), .. } => self.notice(notice),
            Verdict { .. } => {}
        }
        Ok(())
    }

    async fn send_text(
        &mut self,
        field: &Element,
        text: &str,
        keyed: usize,
        slowly: bool,
    ) -> Outcome<()> {
        let is_keyed = |character: char| !character.is_control();
        let tail = text
            .char_indices()
            .rev()
            .take(keyed)
            .take_while(|(_, character)| slowly || is_keyed(*character))
            .last();
        let (pasted, keys) = text.split_at(tail.map_or(text.len(), |(at, _)| at));
        if !pasted.is_empty() {
            self.send_input(vec![InsertTextParams::new(pasted)]).await?;
        }
        for character in keys.chars() {
            // As keys, a line break would send a chat message and a tab would leave the field.
            if is_keyed(character) {
                self.send_input(typed(character)).await?;
            } else {
                self.send_input(vec![InsertTextParams::new(character)]).await?;
            }
            if slowly {
                self.call::<()>(&field.document, "nextFrame", Value::Null).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn press_key(&mut self, PressKey { key, target }: PressKey) -> Outcome {
        let events = chord(&key)?;
        let focused = match target {
            Some(target) => Some(self.ready(&target, Use::Focus).await?.0.document),
            None => None,
        };
        self.check_key(purpose_of(&events)).await?;
        self.note_key(&key).await?;
        if events.iter().any(|event| event.text.as_deref() == Some("=")) {
            self.browser.update(|state| state.has_typed_equals = true);
        }
        self.begin(focused.as_ref()).await?;
        self.delivered = true;
        self.send_input(events).await?;
        self.finish().await
    }
}
