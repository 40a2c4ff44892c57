//! Searching every frame, by text or by CSS selector.

use cloche_protocol::commands::{Find, Query};
use cloche_protocol::outputs::{ElementList, MatchCount};
use cloche_protocol::{Advice, Report, outputs};
use serde::Deserialize;
use serde_json::json;

use super::in_range;
use crate::driver::{Handler, Step};
use crate::page::{Facts, check_query, unless_gone};
use crate::text::{ANSWER_BYTES, quote};
use crate::{Done, Result};

#[derive(Default, Deserialize)]
struct Found {
    total: usize,
    shown: Vec<String>,
    canvas: bool,
}

impl Handler for Find {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<MatchCount>> {
        let Self { text, limit, offset } = self;
        check_query("text", &text)?;
        let limit = in_range("limit", limit, 10, 1..=100)?;
        let (mut total, mut shown, mut full) = (0, Vec::<String>::new(), false);
        let mut canvas = false;
        for document in page.documents().await? {
            let bytes =
                (ANSWER_BYTES - 200).saturating_sub(shown.iter().map(|item| item.len() + 1).sum());
            let (skip, most) =
                (offset.saturating_sub(total), if full { 0 } else { limit - shown.len() });
            let request = json!({ "text": text, "skip": skip, "most": most, "bytes": bytes });
            let found: Found = page.look(&document, "find", request).await.or_else(unless_gone)?;
            full |= found.shown.len() < found.total.saturating_sub(skip);
            total += found.total;
            canvas |= found.canvas;
            shown.extend(found.shown);
        }
        let next = offset.saturating_add(shown.len());
        match total {
            0 if canvas => shown.push(format!(
                "No text of the page holds {}. A canvas is not searched.",
                quote(&text, 100)
            )),
            0 => shown.push(format!("Nothing on the page shows {}.", quote(&text, 100))),
            _ if shown.is_empty() => {
                shown.push(format!("There are only {total} matches. Use a lower offset."))
            }
            _ if next < total => shown.push(format!(
                "{total} matches in all. Go on with offset {next}, or search for more of the text."
            )),
            _ => {}
        }
        let advice = (total == 0 && canvas).then_some(Advice::Observe);
        let done = Done::from(Report { advice, ..Report::default() });
        Ok(done.with(shown.join("\n"), MatchCount { total }))
    }
}

impl Handler for Query {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<ElementList>> {
        let Self { selector, limit } = self;
        let matches = page.select(&selector, in_range("limit", limit, 20, 1..=100)?).await?;
        let (mut lines, mut elements, mut bytes) = (Vec::new(), Vec::new(), 0);
        for (element, Facts { tag, text, href, value, bbox, visible, .. }) in matches.elements {
            let bbox = page.geometry(&element.document).await?.place(bbox);
            let r#ref = format!("e{}", element.number);
            let shown = outputs::Element { r#ref, tag, text, href, value, bbox, visible };
            let line = json!(shown).to_string();
            bytes += line.len() + 1;
            lines.extend((bytes < ANSWER_BYTES).then_some(line));
            elements.push(shown);
        }
        lines.insert(0, format!("{} elements match; {} are shown.", matches.total, lines.len()));
        Ok(Done::new(lines.join("\n"), ElementList { total: matches.total, elements }))
    }
}
