//! Searching every frame, by text or by CSS selector.

use cloche_protocol::Failure;
use cloche_protocol::commands::{Find, Query};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::page::unless_gone;
use super::refs::Element;
use super::target::Rect;
use super::{ANSWER_BYTES, Driver, Outcome, answer, in_range};
use crate::text::quote;

const MAX_QUERY_BYTES: usize = 2000;

#[derive(Default, Deserialize)]
struct Found {
    total: usize,
    shown: Vec<String>,
    canvas: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Selected {
    total: usize,
    any_visible: bool,
    elements: Vec<Facts>,
}

#[derive(Deserialize, Serialize)]
pub struct Facts {
    r#ref: u64,
    tag: String,
    text: String,
    href: Option<String>,
    value: Option<String>,
    bbox: Rect,
    visible: bool,
}

#[derive(Default)]
pub struct Matches {
    pub total: usize,
    pub any_visible: bool,
    pub elements: Vec<(Element, Facts)>,
}

pub fn check_query(name: &str, text: &str) -> Outcome<()> {
    if text.trim().is_empty() || text.len() > MAX_QUERY_BYTES {
        return Err(Failure::invalid(format!(
            "{name} has {} bytes. Give 1 to {MAX_QUERY_BYTES}, not all spaces.",
            text.len()
        )));
    }
    Ok(())
}

impl Driver {
    pub(super) async fn find(&mut self, Find { text, limit, offset }: Find) -> Outcome {
        check_query("text", &text)?;
        let limit = in_range("limit", limit, 10, 1..=100)?;
        let (mut total, mut shown, mut full) = (0, Vec::<String>::new(), false);
        let mut canvas = false;
        for document in self.documents().await? {
            let bytes =
                (ANSWER_BYTES - 200).saturating_sub(shown.iter().map(|item| item.len() + 1).sum());
            let (skip, most) =
                (offset.saturating_sub(total), if full { 0 } else { limit - shown.len() });
            let request = json!({ "text": text, "skip": skip, "most": most, "bytes": bytes });
            let found: Found = self.look(&document, "find", request).await.or_else(unless_gone)?;
            full |= found.shown.len() < found.total.saturating_sub(skip);
            total += found.total;
            canvas |= found.canvas;
            shown.extend(found.shown);
        }
        let next = offset.saturating_add(shown.len());
        match total {
            0 if canvas => shown.push(format!(
                "No text of the page holds {}. A canvas is not searched: read it with browser_observe.",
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
        Ok(answer(shown.join("\n"), json!({ "total": total })))
    }

    pub(super) async fn select(&mut self, selector: &str, most: usize) -> Outcome<Matches> {
        check_query("the selector", selector)?;
        let mut matches = Matches::default();
        for document in self.documents().await? {
            let request = json!({ "selector": selector, "most": most - matches.elements.len() });
            let selected: Selected =
                self.look(&document, "query", request).await.or_else(unless_gone)?;
            matches.total += selected.total;
            matches.any_visible |= selected.any_visible;
            let with_element =
                |facts: Facts| (Element { document: document.clone(), number: facts.r#ref }, facts);
            matches.elements.extend(
                selected.elements.into_iter().take(most - matches.elements.len()).map(with_element),
            );
        }
        Ok(matches)
    }

    pub(super) async fn query(&mut self, Query { selector, limit }: Query) -> Outcome {
        let matches = self.select(&selector, in_range("limit", limit, 20, 1..=100)?).await?;
        let (mut lines, mut elements, mut bytes) = (Vec::new(), Vec::new(), 0);
        for (element, mut facts) in matches.elements {
            facts.bbox = self.geometry(&element.document).await?.place(facts.bbox);
            let mut shown = json!(facts);
            shown["ref"] = format!("e{}", element.number).into();
            let line = shown.to_string();
            bytes += line.len() + 1;
            lines.extend((bytes < ANSWER_BYTES).then_some(line));
            elements.push(shown);
        }
        lines.insert(0, format!("{} elements match; {} are shown.", matches.total, lines.len()));
        Ok(answer(lines.join("\n"), json!({ "total": matches.total, "elements": elements })))
    }
}
