//! Selects, check boxes, and whole forms.

use cloche_protocol::commands::{Field, FillForm, SelectOption, Type};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Advice, Code, Failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::in_range;
use super::mouse::click_on;
use super::typing::enter_text;
use crate::driver::{FieldKind, Handler, Intent, Step, Subject, Targets, settle};
use crate::page::{Element, Page, Use, unless_gone};
use crate::text::quote;
use crate::{Done, Result};

const MAX_FIELDS: usize = 100;

#[derive(Deserialize)]
pub struct FieldFacts {
    pub kind: FieldKind,
    checked: bool,
}

impl Handler for SelectOption {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        if self.values.is_empty() == self.index.is_none() {
            return Err(Failure::invalid("give either values or index."));
        }
        let (select, _) = step.ready(&self.target, Use::Field).await?;
        step.begin(Some(&select.document)).await?;
        step.delivered = true;
        choose(&mut step.page, &select, &self).await?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::filling("choose", Subject::Target(self.target.clone()))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let on = targets.locator(&self.target)?;
        Some(vec![RecordedAction::Choose { on, options: self.values.clone(), index: self.index }])
    }
}

impl Handler for FillForm {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { fields } = self;
        in_range("the number of fields", Some(fields.len()), 0, 1..=MAX_FIELDS)?;
        let first = step.locate(&fields[0].target).await?;
        step.begin(Some(&first.document)).await?;
        for (done, field) in fields.iter().enumerate() {
            fill(step, field).await.map_err(|failure| {
                let (place, cause) =
                    (format!("{} of {}", done + 1, fields.len()), &failure.message);
                let message = format!("field {place}: {cause} The {done} before it are filled.");
                Failure { message, ..failure }
            })?;
            step.targets.filled = done + 1;
        }
        for document in step.page.documents().await? {
            step.page
                .call::<()>(&document, "commitField", Value::Null)
                .await
                .or_else(unless_gone)?;
        }
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::filling("fill in a form", Subject::Page)
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let recorded = |Field { target, value }: &Field| {
            let on = targets.locator(target)?;
            match targets.kind(target)? {
                FieldKind::Select => {
                    Some(RecordedAction::Choose { on, options: vec![value.clone()], index: None })
                }
                FieldKind::Check => Some(RecordedAction::Check { on, checked: as_checked(value)? }),
                _ => targets.typing(&Type {
                    target: target.clone(),
                    text: value.clone(),
                    ..Type::default()
                }),
            }
        };
        self.fields.iter().take(targets.filled).map(recorded).collect()
    }
}

async fn choose(page: &mut Page<'_>, select: &Element, command: &SelectOption) -> Result<()> {
    let request = json!({ "ref": select.number, "values": command.values, "index": command.index, "by": command.by });
    if page.call(&select.document, "chooseOptions", request).await? {
        let doubt: Option<String> =
            page.call_on(select, "checkWidget").await.or_else(unless_gone)?;
        doubt.into_iter().for_each(|doubt| page.browser.notice(doubt));
    }
    Ok(())
}

async fn fill(step: &mut Step<'_>, Field { target, value }: &Field) -> Result<()> {
    let element = step.locate(target).await?;
    let facts: FieldFacts = step.page.call_on(&element, "fieldKind").await?;
    match facts.kind {
        FieldKind::Text => {
            let (field, _) = step.ready(target, Use::Field).await?;
            enter_text(step, &field, &Type { text: value.clone(), ..Type::default() }).await
        }
        FieldKind::Select => {
            let (select, _) = step.ready(target, Use::Field).await?;
            let choice = SelectOption { values: vec![value.clone()], ..SelectOption::default() };
            choose(&mut step.page, &select, &choice).await?;
            // A choice often decides what the next field offers.
            match step.action.clone() {
                Some(action) => settle(&mut step.page, &action).await,
                None => Ok(()),
            }
        }
        FieldKind::Check => set_checked(step, target, value, facts.checked).await,
        FieldKind::File => {
            let problem = format!("{} takes files.", quote(target, 100));
            Err(Failure::invalid(problem).advising(Advice::Upload))
        }
    }
}

async fn set_checked(step: &mut Step<'_>, target: &str, value: &str, checked: bool) -> Result<()> {
    let wanted = as_checked(value).ok_or_else(|| {
        let (target, value) = (quote(target, 100), quote(value, 50));
        Failure::invalid(format!("{target} is checked or not. Give true or false, not {value}."))
    })?;
    if wanted == checked {
        return Ok(());
    }
    let element = click_on(step, target).await?;
    step.page.call::<()>(&element.document, "nextFrame", Value::Null).await?;
    match step.page.call_on::<bool>(&element, "isChecked").await {
        Ok(now) if now != wanted => Err(Failure::new(
            Code::NotActionable,
            format!("{} was clicked, and is still {now}.", quote(target, 100)),
        )),
        // A list that draws itself anew has taken the click.
        Err(failure) if failure.code != Code::StaleRef => Err(failure),
        _ => Ok(()),
    }
}

fn as_checked(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Some(true),
        "false" | "off" | "no" | "0" | "unchecked" => Some(false),
        _ => None,
    }
}
