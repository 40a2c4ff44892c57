//! Everything about the page at once, for a program that wants one call.

use cloche_protocol::Reply;
use cloche_protocol::commands::{Observe, Read, ReadFormat, Screenshot};
use serde_json::{Value, json};

use super::logs::{console_json, request_json};
use super::snapshot::{Extent, Scope};
use super::{Driver, Outcome, in_range};
use crate::files::Kind;
use crate::ocr;
use crate::secrets::Matter;
use crate::text::{clip, field, quote};

const OUTLINE_BYTES: usize = 7000;
const EXCERPT_BYTES: usize = 2000;
const RECENT: usize = 10;

impl Driver {
    pub(super) async fn observe(&mut self, command: Observe) -> Outcome {
        let limit = in_range("limit", command.limit, 40, 1..=200)?;
        let outline = self
            .outline_of_tab(Scope {
                controls: true,
                bytes: OUTLINE_BYTES,
                ..Scope::of(Extent::Page)
            })
            .await?;
        let top = self.top().await?;
        let in_view = Read { format: ReadFormat::Text, viewport: true, ..Read::default() };
        let excerpt = clip(&self.text_of(&top, None, &in_view, &mut 0).await?, EXCERPT_BYTES);
        let dom_outline: Value = self.call(&top, "domOutline", Value::Null).await?;
        let file = self.screenshot(Screenshot { save: true, ..Screenshot::default() }).await?.file;
        let ocr = match file.as_ref().filter(|_| command.ocr != Some(false)) {
            Some(file) => {
                ocr::read(
                    &self.browser.read(|state| state.files.path(&file.name, &[Kind::Whole]))?,
                    &self.redactor(Matter::PageText),
                    self.navigation_timeout(),
                )
                .await
            }
            None => ocr::unavailable("It was not asked for."),
        };
        let interactables = outline.controls.iter().take(limit).map(|control| {
            let id = format!("e{}", control.r#ref);
            json!({ "element_id": id, "role": control.role, "label": control.label, "href": control.href, "bbox": control.bbox })
        });
        let read_from_picture = match ocr.get("error") {
            Some(_) => format!("none. {}", field(&ocr, "error")),
            None => quote(field(&ocr, "text_excerpt"), EXCERPT_BYTES),
        };
        let data = self.browser.read(|state| {
            let page = state.active_tab().map(|tab| tab.page.clone()).unwrap_or_default();
            json!({
                "url": page.url,
                "title": page.title,
                "text_excerpt": excerpt,
                "dom_outline": dom_outline,
                "accessibility_outline": outline.text(),
                "ocr": ocr,
                "interactables": interactables.collect::<Vec<_>>(),
                "console_messages": recent(state.console.iter().filter(|entry| !entry.uncaught).map(console_json)),
                "page_errors": recent(state.console.iter().filter(|entry| entry.uncaught).map(|entry| json!(entry.text))),
                "request_failures": recent(state.requests.iter().filter(|request| request.failure.is_some()).map(request_json)),
                "tabs": state.tab_list(),
            })
        });
        let count = |name: &str| data[name].as_array().map_or(0, Vec::len);
        let text = format!(
            "{}\nOCR: {read_from_picture}\nTabs: {}. Recent console messages: {}, page errors: {}, failed requests: {}.",
            outline.text(),
            count("tabs"),
            count("console_messages"),
            count("page_errors"),
            count("request_failures"),
        );
        Ok(Reply { text: Some(text), data, file, ..Reply::default() })
    }
}

fn recent(all: impl DoubleEndedIterator<Item = Value>) -> Vec<Value> {
    let mut newest: Vec<_> = all.rev().take(RECENT).collect();
    newest.reverse();
    newest
}
