//! A step's targets as an exported script finds them again, with all that is secret taken out.

use std::collections::HashMap;

use cloche_policy::redaction::HIDDEN;
use cloche_policy::secrets::placeholders;
use cloche_protocol::Code;
use cloche_protocol::commands::Type;
use cloche_protocol::recording::{Locator, RecordedAction, RecordedStep, Selector, Spot};
use serde::Deserialize;
use serde_json::{Value, json};

use super::handler::StepCommand;
use crate::Result;
use crate::page::{Element, Page, unless_gone};
use crate::secrets::split_login;

#[derive(Default)]
pub struct Targets {
    /// False for a step that is not recorded.
    is_wanted: bool,
    described: HashMap<String, Target>,
    /// The index of the tab that was active.
    pub tab: usize,
    /// How many fields of its form are filled. Those count even if a later one fails.
    pub filled: usize,
    /// Whether its key goes to a field for secrets.
    pub key_is_secret: bool,
}

struct Target {
    number: u64,
    locator: Locator,
    kind: FieldKind,
    is_secret: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    selector: Selector,
    kind: FieldKind,
    is_secret: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    Select,
    Check,
    File,
}

impl Targets {
    pub(super) fn wanted(tab: usize) -> Self {
        Self { is_wanted: true, tab, ..Self::default() }
    }

    /// Before the input, since the page may change or leave at once.
    pub(super) async fn note(
        &mut self,
        page: &mut Page<'_>,
        target: &str,
        element: &Element,
        is_field: bool,
    ) -> Result<()> {
        if !self.is_wanted
            || self.described.get(target).is_some_and(|it| it.number == element.number)
        {
            return Ok(());
        }
        match describe_target(page, element, is_field).await {
            Ok(described) => drop(self.described.insert(target.to_owned(), described)),
            Err(failure) if matches!(failure.code, Code::PageCrashed | Code::Timeout) => {
                return Err(failure);
            }
            // The action meets the same trouble, and says it better.
            Err(_) => drop(self.described.remove(target)),
        }
        Ok(())
    }

    /// Single keys, one call each, can spell a password.
    pub async fn note_key(&mut self, page: &mut Page<'_>, key: &str) -> Result<()> {
        if !is_character(key) {
            return Ok(());
        }
        for document in page.documents().await? {
            let is_secret = page.call::<bool>(&document, "focusIsSecret", Value::Null).await;
            self.key_is_secret |= is_secret.or_else(unless_gone)?;
        }
        Ok(())
    }

    pub(super) fn steps_of(
        &self,
        command: &dyn StepCommand,
        begun: &RecordedStep,
        has_run: bool,
    ) -> Vec<RecordedStep> {
        if !has_run && self.filled == 0 {
            return Vec::new();
        }
        let gap = || {
            vec![RecordedAction::Gap {
                what: "a step whose element could not be described".to_owned(),
            }]
        };
        let actions = command.recorded(self).unwrap_or_else(gap);
        actions.into_iter().map(|action| RecordedStep { action, ..begun.clone() }).collect()
    }

    /// The control that the step acted on, if it was one, and has a name.
    pub(super) fn named(&self) -> Option<String> {
        let only = self.described.values().next().filter(|_| self.described.len() == 1)?;
        only.locator.element.named()
    }

    pub fn locator(&self, target: &str) -> Option<Locator> {
        self.described.get(target).map(|it| it.locator.clone())
    }

    pub fn kind(&self, target: &str) -> Option<FieldKind> {
        self.described.get(target).map(|it| it.kind)
    }

    pub fn optional(&self, target: &Option<String>) -> Option<Option<Locator>> {
        target.as_ref().map_or(Some(None), |target| self.locator(target).map(Some))
    }

    pub fn spot(&self, target: &Option<String>, point: Option<(f64, f64)>) -> Option<Spot> {
        match (self.optional(target)?, point) {
            (Some(on), Some((x, y))) => Some(Spot::Within(on, x, y)),
            (on, point) => on.map(Spot::Element).or(point.map(|(x, y)| Spot::Point(x, y))),
        }
    }

    pub fn typing(&self, typed: &Type) -> Option<RecordedAction> {
        let field = self.described.get(&typed.target)?;
        let is_secret = typed.sensitive || field.is_secret;
        let text = if is_secret { withheld(&typed.text) } else { typed.text.clone() };
        Some(RecordedAction::Fill {
            on: field.locator.clone(),
            text,
            append: typed.append,
            by_key: typed.slowly,
        })
    }
}

async fn describe_target(page: &mut Page<'_>, element: &Element, is_field: bool) -> Result<Target> {
    let request = |number: u64, is_field: bool| json!({ "ref": number, "isField": is_field });
    let Described { selector, kind, is_secret } =
        page.call(&element.document, "locatorOf", request(element.number, is_field)).await?;
    let mut frames = Vec::new();
    for Element { document, number } in page.owners_of(&element.document).into_iter().rev() {
        let owner: Described = page.call(&document, "locatorOf", request(number, false)).await?;
        frames.push(owner.selector);
    }
    let locator = Locator { frames, element: selector };
    Ok(Target { number: element.number, locator, kind, is_secret })
}

fn is_character(key: &str) -> bool {
    let last = key.rsplit_once('+').map_or(key, |(_, last)| last);
    let is_code = ["key", "digit", "numpad", "space"].map(|it| last.to_lowercase().starts_with(it));
    last.chars().count() <= 1 || is_code.contains(&true)
}

/// Keeps placeholders, and hides all between them.
fn withheld(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (range, _) in placeholders(text) {
        kept.extend([if range.start > end { HIDDEN } else { "" }, &text[range.clone()]]);
        end = range.end;
    }
    kept + if end < text.len() { HIDDEN } else { "" }
}

/// With all of its login hidden but for placeholders.
pub fn opening(address: &str) -> RecordedAction {
    let url = match split_login(address) {
        Some([scheme, user, password, rest]) => {
            format!("{scheme}://{}:{}@{rest}", withheld(user), withheld(password))
        }
        None if address.contains("://") => address.trim().to_owned(),
        None => match cloche_policy::web_url(address) {
            Ok(url) => return opening(url.as_str()),
            Err(_) => String::new(),
        },
    };
    RecordedAction::Open { url }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_its_placeholders_and_no_other_part_of_a_login() {
        for (given, kept) in [
            ("https://ada:pw@a.test/x@y", "https://[hidden]:[hidden]@a.test/x@y"),
            ("https://token@a.test/", "https://[hidden]:@a.test/"),
            ("http://{{secret:u}}:{{secret:p}}@a.test", "http://{{secret:u}}:{{secret:p}}@a.test"),
            ("https://a.test/?to=a@b", "https://a.test/?to=a@b"),
        ] {
            assert_eq!(opening(given), RecordedAction::Open { url: kept.to_owned() });
        }
    }
}
