//! Typing into a field.

use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
use cloche_guard::CredentialKind;
use cloche_policy::secrets::placeholders;
use cloche_protocol::commands::Type;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::secrets::{enter_secret, note_credential, replace_whole};
use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::keys::{chord, typed};
use crate::page::{Element, Page, Use, unless_gone};
use crate::{Done, Result};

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
    /// It only catches the keys for an editor that draws its own text.
    Drawn,
    /// The first of several short fields.
    Boxes,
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
struct Typed {
    notice: Option<String>,
    problem: Option<String>,
}

impl Handler for Type {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        if self.slowly && self.text.chars().count() > MAX_SLOW_CHARS {
            return Err(Failure::invalid(format!(
                "slowly types at most {MAX_SLOW_CHARS} characters. Leave it out, or use append."
            )));
        }
        if self.sensitive && placeholders(&self.text).is_empty() {
            step.page.browser.update(|state| state.secrets.hide_typed(&self.text));
        }
        let (field, _) = step.ready(&self.target, Use::Field).await?;
        step.begin(Some(&field.document)).await?;
        enter_text(step, &field, &self).await?;
        step.delivered = true;
        if self.submit {
            step.page.send_input(chord("Enter")?).await?;
        }
        step.finish().await
    }

    fn intent(&self) -> Intent {
        let verb = if self.submit { "type and press Enter" } else { "type" };
        Intent {
            presses: self.submit,
            ..Intent::filling(verb, Subject::Target(self.target.clone()))
        }
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let enter =
            self.submit.then(|| RecordedAction::Press { on: None, key: "Enter".to_owned() });
        Some([targets.typing(self)?].into_iter().chain(enter).collect())
    }
}

/// Types into a field, and checks that the field then holds the text.
pub async fn enter_text(step: &mut Step<'_>, field: &Element, command: &Type) -> Result<()> {
    let browser = step.page.browser;
    if !placeholders(&command.text).is_empty() {
        return enter_secret(step, field, command).await;
    }
    let text = command.text.replace("\r\n", "\n");
    let request = json!({ "ref": field.number, "text": text, "append": command.append, "sensitive": command.sensitive });
    let Begun { entry, is_hidden } =
        step.page.call(&field.document, "beginTyping", request).await?;
    if is_hidden {
        browser.update(|state| state.secrets.hide_typed(&text));
        note_credential(browser, field, &text, CredentialKind::Password, Vec::new());
    }
    if text.contains('=') && (command.sensitive || !is_hidden) {
        browser.update(|state| state.secrets.has_typed_equals = true);
    }
    if entry == Entry::Sealed {
        return replace_whole(&mut step.page, field, &text, false).await;
    }
    if entry != Entry::Done {
        make_room(&mut step.page, field, &entry, command.append, text.is_empty()).await?;
        send_text(&mut step.page, field, &entry, &text, command.slowly).await?;
    }
    match step.page.call(&field.document, "endTyping", Value::Null).await.or_else(unless_gone)? {
        Typed { problem: Some(problem), .. } => {
            return Err(Failure::new(Code::NotActionable, problem));
        }
        Typed { notice: Some(notice), .. } => browser.notice(notice),
        Typed { .. } => {}
    }
    Ok(())
}

/// The script has selected the field's text. This keeps it, or removes what typing would not.
async fn make_room(
    page: &mut Page<'_>,
    field: &Element,
    entry: &Entry,
    append: bool,
    is_empty: bool,
) -> Result<()> {
    if *entry == Entry::Drawn {
        page.send_input(chord("ControlOrMeta+a")?).await?;
    }
    if append {
        page.send_input(chord("ArrowRight")?).await?;
    } else if is_empty || matches!(entry, Entry::Editor | Entry::Drawn) {
        // An editor keeps its own selection, and learns of ours only a moment later.
        page.call::<()>(&field.document, "nextFrame", Value::Null).await?;
        page.send_input(chord("Backspace")?).await?;
    }
    Ok(())
}

async fn send_text(
    page: &mut Page<'_>,
    field: &Element,
    entry: &Entry,
    text: &str,
    slowly: bool,
) -> Result<()> {
    // An editor closes brackets and indents lines in what is typed, and not in what is pasted.
    let is_code = *entry == Entry::Drawn || text.contains("\n ") || text.contains("\n\t");
    if is_code
        && !slowly
        && !text.is_empty()
        && page.call(&field.document, "pasteText", json!({ "text": text })).await?
    {
        return Ok(());
    }
    let keyed = match entry {
        _ if slowly => MAX_SLOW_CHARS,
        Entry::Unheard => 0,
        Entry::Editor => usize::from(text.ends_with(char::is_alphanumeric)),
        _ if text.chars().count() > MAX_KEYED_CHARS => 1,
        _ => MAX_KEYED_CHARS,
    };
    let is_keyed = |character: char| !character.is_control();
    let tail = text
        .char_indices()
        .rev()
        .take(keyed)
        .take_while(|(_, character)| slowly || is_keyed(*character))
        .last();
    let (pasted, keys) = text.split_at(tail.map_or(text.len(), |(at, _)| at));
    if !pasted.is_empty() {
        page.send_input(vec![InsertTextParams::new(pasted)]).await?;
    }
    for character in keys.chars() {
        if *entry == Entry::Boxes {
            page.call::<()>(&field.document, "awaitRoom", Value::Null).await?;
        }
        // As keys, a line break would send a chat message and a tab would leave the field.
        if is_keyed(character) {
            page.send_input(typed(character)).await?;
        } else {
            page.send_input(vec![InsertTextParams::new(character)]).await?;
        }
        if slowly {
            page.call::<()>(&field.document, "nextFrame", Value::Null).await?;
        }
    }
    Ok(())
}
