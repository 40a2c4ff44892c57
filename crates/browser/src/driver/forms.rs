//! Selects, check boxes, and whole forms.

use cloche_protocol::commands::{Field, FillForm, SelectOption, Type};
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::mouse::Press;
use super::refs::Element;
use super::target::Use;
use super::{Driver, Outcome, in_range};
use crate::text::quote;

const MAX_FIELDS: usize = 100;

#[derive(Deserialize)]
pub struct FieldFacts {
    pub kind: FieldKind,
    checked: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Text,
    Select,
    Check,
    File,
}

impl Driver {
    pub(super) async fn field_facts(&mut self, element: &Element) -> Outcome<FieldFacts> {
        self.call(&element.document, "fieldKind", json!({ "ref": element.number })).await
    }

    pub(super) async fn select_option(&mut self, command: SelectOption) -> Outcome {
        if command.values.is_empty() == command.index.is_none() {
            return Err(Failure::invalid("give either values or index."));
        }
        let (select, _) = self.ready(&command.target, Use::Field).await?;
        self.begin(Some(&select.document)).await?;
        self.delivered = true;
        self.choose(&select, &command).await?;
        self.finish().await
    }

    async fn choose(&mut self, select: &Element, command: &SelectOption) -> Outcome<()> {
        let request = json!({ "ref": select.number, "values": command.values, "index": command.index, "by": command.by });
        self.call(&select.document, "chooseOptions", request).await
    }

    pub(super) async fn fill_form(&mut self, FillForm { fields }: FillForm) -> Outcome {
        in_range("the number of fields", Some(fields.len()), 0, 1..=MAX_FIELDS)?;
        let first = self.locate(&fields[0].target).await?;
        self.begin(Some(&first.document)).await?;
        for (done, field) in fields.iter().enumerate() {
            self.fill(field).await.map_err(|failure| {
                let message = format!(
                    "field {} of {}: {} The {done} before it are filled.",
                    done + 1,
                    fields.len(),
                    failure.message
                );
                Failure { message, ..failure }
            })?;
            self.journal.filled = done + 1;
        }
        self.finish().await
    }

    async fn fill(&mut self, Field { target, value }: &Field) -> Outcome<()> {
        let element = self.locate(target).await?;
        let facts = self.field_facts(&element).await?;
        match facts.kind {
            FieldKind::Text => {
                let (field, _) = self.ready(target, Use::Field).await?;
                self.enter_text(&field, &Type { text: value.clone(), ..Type::default() }).await
            }
            FieldKind::Select => {
                let (select, _) = self.ready(target, Use::Field).await?;
                self.choose(
                    &select,
                    &SelectOption { values: vec![value.clone()], ..SelectOption::default() },
                )
                .await?;
                // A choice often decides what the next field offers.
                match self.action.clone() {
                    Some(action) => self.settle(&action).await,
                    None => Ok(()),
                }
            }
            FieldKind::Check => self.set_checked(target, value, facts.checked).await,
            FieldKind::File => Err(Failure::invalid(format!(
                "{} takes files. Use browser_file_upload.",
                quote(target, 100)
            ))),
        }
    }

    async fn set_checked(&mut self, target: &str, value: &str, checked: bool) -> Outcome<()> {
        let wanted = match value.trim().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "checked" => true,
            "false" | "off" | "no" | "0" | "unchecked" => false,
            _ => {
                return Err(Failure::invalid(format!(
                    "{} is checked or not. Give true or false, not {}.",
                    quote(target, 100),
                    quote(value, 50)
                )));
            }
        };
        if wanted == checked {
            return Ok(());
        }
        let Element { document, number } = self.press_on(target, Press::default(), false).await?;
        self.call::<()>(&document, "nextFrame", Value::Null).await?;
        match self.call::<bool>(&document, "isChecked", json!({ "ref": number })).await {
            Ok(now) if now != wanted => Err(Failure::new(
                Code::NotActionable,
                format!("{} was clicked, and is still {now}.", quote(target, 100)),
            )),
            // A list that draws itself anew has taken the click.
            Err(failure) if failure.code != Code::StaleRef => Err(failure),
            _ => Ok(()),
        }
    }
}
