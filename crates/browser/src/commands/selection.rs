//! Selecting text by its words, and reading the selection.

use cloche_protocol::commands::{ReadSelection, SelectText};
use cloche_protocol::outputs::Empty;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Advice, Code, Failure};
use serde_json::{Value, json};

use super::in_range;
use crate::driver::{Handler, Step, Targets};
use crate::page::{check_query, unless_gone};
use crate::text::{ANSWER_BYTES, clip};
use crate::{Done, Result};

impl Handler for SelectText {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { target, text, through, occurrence } = self;
        if text.is_none() && (target.is_none() || through.is_some()) {
            return Err(Failure::invalid("give text, or only a target to select all of."));
        }
        text.iter().chain(&through).try_for_each(|words| check_query("the text", words))?;
        in_range("occurrence", occurrence, 1, 1..=10_000)?;
        let element = step.locate_optional(target.as_deref()).await?;
        let documents = match &element {
            Some(element) => vec![element.document.clone()],
            None => step.page.documents().await?,
        };
        step.begin(element.as_ref().map(|it| &it.document)).await?;
        let number = element.map(|it| it.number);
        let request =
            json!({ "ref": number, "text": text, "through": through, "occurrence": occurrence });
        for document in documents {
            step.check_document(Some(&document))?;
            if step.page.look(&document, "selectText", request.clone()).await? {
                return step.finish().await;
            }
        }
        let problem = "those words are not there. Letter case counts.";
        Err(Failure::new(Code::NotFound, problem).advising(Advice::LookAtPage))
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Gap { what: "selecting text by its words".to_owned() }])
    }
}

impl Handler for ReadSelection {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done> {
        for document in page.documents().await? {
            let text: String =
                page.look(&document, "selectedText", Value::Null).await.or_else(unless_gone)?;
            if !text.is_empty() {
                return Ok(Done::new(clip(&text, ANSWER_BYTES), Empty {}));
            }
        }
        Ok(Done::new("(Nothing is selected.)", Empty {}))
    }
}
