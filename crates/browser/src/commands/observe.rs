//! Everything about the page at once, for a program that wants one call.

use cloche_protocol::Report;
use cloche_protocol::commands::{Observe, Read, ReadFormat, Screenshot};
use cloche_protocol::outputs::{Interactable, Observation};
use serde_json::Value;

use super::in_range;
use super::logs::{console_message, logged_request};
use super::read::text_of;
use crate::driver::{Handler, Step};
use crate::files::Kind;
use crate::page::{Control, Extent, Scope, outline_of_tab, take_picture};
use crate::secrets::ContentKind;
use crate::state::State;
use crate::text::{clip, quote};
use crate::{Done, Result, ocr};

const OUTLINE_BYTES: usize = 7000;
const EXCERPT_BYTES: usize = 2000;
const RECENT: usize = 10;

impl Handler for Observe {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<Observation>> {
        let browser = page.browser;
        let limit = in_range("limit", self.limit, 40, 1..=200)?;
        let scope = Scope { controls: true, bytes: OUTLINE_BYTES, ..Scope::of(Extent::Page) };
        let outline = outline_of_tab(page, scope).await?;
        let top = page.top().await?;
        let in_view = Read { format: ReadFormat::Text, viewport: true, ..Read::default() };
        let excerpt = clip(&text_of(page, &top, None, &in_view, &mut 0).await?, EXCERPT_BYTES);
        let dom_outline = page.call(&top, "domOutline", Value::Null).await?;
        let saved = Screenshot { save: true, ..Screenshot::default() };
        let file = take_picture(page, saved, ContentKind::Picture).await?.report.file;
        let ocr = match file.as_ref().filter(|_| self.ocr != Some(false)) {
            Some(file) => {
                let path = browser.read(|state| state.files.path(&file.name, &[Kind::Whole]))?;
                ocr::read(
                    &path,
                    &browser.redactor(ContentKind::PageText),
                    page.navigation_timeout(),
                )
                .await
            }
            None => ocr::unavailable("It was not asked for."),
        };
        let (shown, advice) = (outline.text(), outline.advice());
        let interactables = outline.controls.into_iter().take(limit).map(|control| {
            let Control { r#ref: number, role, label, href, bbox } = control;
            Interactable { element_id: format!("e{number}"), role, label, href, bbox }
        });
        let read_from_picture = match &ocr.error {
            Some(error) => format!("none. {error}"),
            None => quote(&ocr.text_excerpt, EXCERPT_BYTES),
        };
        let output = browser.read(|State { tabs, console, network, .. }| {
            let page = tabs.active_tab().map(|tab| tab.page.clone()).unwrap_or_default();
            let lines = |uncaught| console.iter().filter(move |it| it.uncaught == uncaught);
            let failed = network.iter().filter(|request| request.failure.is_some());
            Observation {
                url: page.url,
                title: page.title,
                text_excerpt: excerpt,
                dom_outline,
                accessibility_outline: shown,
                ocr,
                interactables: interactables.collect(),
                console_messages: recent(lines(false).map(console_message)),
                page_errors: recent(lines(true).map(|entry| entry.text.clone())),
                request_failures: recent(failed.map(logged_request)),
                tabs: tabs.list(),
            }
        });
        let text = format!(
            "{}\nOCR: {read_from_picture}\nTabs: {}. Recent console messages: {}, page errors: {}, failed requests: {}.",
            output.accessibility_outline,
            output.tabs.len(),
            output.console_messages.len(),
            output.page_errors.len(),
            output.request_failures.len(),
        );
        Ok(Done::from(Report { file, advice, ..Report::default() }).with(text, output))
    }
}

fn recent<T>(all: impl DoubleEndedIterator<Item = T>) -> Vec<T> {
    let mut newest: Vec<_> = all.rev().take(RECENT).collect();
    newest.reverse();
    newest
}
