//! The outline of a page, or of a part of it.

use cloche_protocol::commands::Snapshot;
use cloche_protocol::{Failure, Report};

use super::in_range;
use crate::driver::{Handler, Step};
use crate::page::{Element, Extent, Scope, outline_of_tab, refs, take_outline};
use crate::text::{ANSWER_BYTES, MAX_ANSWER_BYTES, quote};
use crate::{Done, Result};

/// Room for the sentences that follow a snapshot which was cut.
const ADVICE_BYTES: usize = 155;

impl Handler for Snapshot {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done> {
        let bytes = in_range("maxBytes", self.max_bytes, ANSWER_BYTES, 2000..=MAX_ANSWER_BYTES)?
            - ADVICE_BYTES;
        let target = page.locate_optional(self.target.as_deref()).await?;
        let not_a_cursor = |text: &str| {
            Failure::invalid(format!(
                "{} is not a cursor. Copy one from a \"more\" line.",
                quote(text, 50)
            ))
        };
        let cursor = self
            .cursor
            .map(|text| refs::parse(&text).ok_or_else(|| not_a_cursor(&text)))
            .transpose()?;
        let cursor = cursor.map(|number| page.by_ref(number)).transpose()?;
        // A cursor in a frame goes on in that frame, whatever the scope around it was.
        let target = target.filter(|target| {
            cursor.as_ref().is_none_or(|cursor| cursor.document == target.document)
        });
        let number = |element: &Option<Element>| element.as_ref().map(|element| element.number);
        let scope = Scope {
            bytes,
            target: number(&target),
            cursor: number(&cursor),
            ..Scope::of(Extent::Page)
        };
        let outline = match target.or(cursor) {
            Some(Element { document, .. }) => take_outline(page, &document, scope).await?,
            None => outline_of_tab(page, scope).await?,
        };
        Ok(Report { text: Some(outline.text()), advice: outline.advice(), ..Report::default() }
            .into())
    }
}
