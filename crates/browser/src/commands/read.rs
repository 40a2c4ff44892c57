//! The page, or a downloaded file, as text in pages.

use cloche_protocol::commands::{Read, ReadFormat};
use cloche_protocol::outputs::TextPage;
use cloche_protocol::{Code, Failure};
use serde_json::json;

use super::in_range;
use crate::driver::{Handler, Step};
use crate::files::Kind;
use crate::page::{Element, Page, refs, unless_gone};
use crate::secrets::ContentKind;
use crate::state::Document;
use crate::text::{ANSWER_BYTES, MAX_ANSWER_BYTES, pages, quote};
use crate::{Done, Result, documents};

/// Stands around the ref of a frame in what `page/read.js` gives.
const FRAME_MARK: char = '\u{1}';
const MAX_FRAMES: usize = 30;
const MAX_RETRIES: usize = 20;
const MAX_TEXT_BYTES: usize = 16 * 1024 * 1024;

impl Handler for Read {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<TextPage>> {
        let browser = page.browser;
        let bytes = in_range("maxBytes", self.max_bytes, ANSWER_BYTES, 1000..=MAX_ANSWER_BYTES)?;
        let reads_page = self.target.is_some() || self.viewport || self.format == ReadFormat::Html;
        let opened_pdf =
            browser.read(|state| state.downloads.opened_pdf.clone()).filter(|_| !reads_page);
        let is_file = self.file.is_some() || opened_pdf.is_some();
        let text = match self.file.clone().or(opened_pdf) {
            Some(name) => text_of_file(page, &name, self.encoding.as_deref()).await?,
            None => text_of_target(page, &self).await?,
        };
        // The page's script has hidden what is drawn. That leaves files, and the rest of the HTML.
        let redactor = browser.redactor(ContentKind::PageText);
        let is_drawn = !is_file && self.format != ReadFormat::Html;
        let text = if is_drawn { redactor.distinctive() } else { redactor }.text(&text);
        let pages = pages(&text, bytes);
        let (page, count) = (in_range("page", self.page, 1, 1..=pages.len())?, pages.len());
        let content = pages[page - 1];
        let shown = match content {
            "" => "(There is no text.)".to_owned(),
            _ if page < count => format!(
                "{}\n\n(Page {page} of {count}. Go on with page {}.)",
                content.trim_end(),
                page + 1
            ),
            _ => content.to_owned(),
        };
        Ok(Done::new(shown, TextPage { content: content.to_owned(), page, pages: count }))
    }
}

/// A selector means whatever matches it now, so a text that ticks is no reason to fail.
async fn text_of_target(page: &mut Page<'_>, how: &Read) -> Result<String> {
    let is_selector = how.target.as_deref().is_some_and(|it| refs::parse(it).is_none());
    let mut retries = 0..if is_selector { MAX_RETRIES } else { 0 };
    loop {
        let (document, target) = match page.locate_optional(how.target.as_deref()).await? {
            Some(Element { document, number }) => (document, Some(number)),
            None => (page.top().await?, None),
        };
        match text_of(page, &document, target, how, &mut 0).await {
            Err(failure) if failure.code == Code::StaleRef && retries.next().is_some() => {}
            text => return text,
        }
    }
}

pub async fn text_of(
    page: &mut Page<'_>,
    document: &Document,
    target: Option<u64>,
    how: &Read,
    frames: &mut usize,
) -> Result<String> {
    let request = json!({ "format": how.format, "viewport": how.viewport, "target": target });
    let marked: String = page.look(document, "read", request).await?;
    let mut text = String::new();
    for (at, part) in marked.split(FRAME_MARK).enumerate() {
        let Some(number) = part.parse().ok().filter(|_| at % 2 == 1) else {
            text.push_str(part);
            continue;
        };
        *frames += 1;
        if *frames > MAX_FRAMES || text.len() > MAX_TEXT_BYTES {
            text.push_str(&format!("(A frame is left out. Read it with target e{number}.)"));
            continue;
        }
        let frame = page
            .frame_of(&Element { document: document.clone(), number })
            .await
            .or_else(unless_gone)?;
        if let Some(inner) =
            frame.filter(|frame| frame.unreachable.is_none()).and_then(|frame| frame.document)
        {
            text.push_str(
                &Box::pin(text_of(page, &inner, None, how, frames)).await.or_else(unless_gone)?,
            );
        }
    }
    Ok(text)
}

async fn text_of_file(page: &Page<'_>, name: &str, encoding: Option<&str>) -> Result<String> {
    let path = page.browser.read(|state| state.files.path(name, &[Kind::Whole, Kind::ReadOnly]))?;
    if documents::is_document(name) {
        return documents::text_of(&path, page.navigation_timeout()).await;
    }
    let unreadable = |error| {
        Failure::new(Code::Unavailable, format!("{} cannot be read: {error}.", quote(name, 200)))
    };
    let bytes = tokio::fs::read(&path).await.map_err(unreadable)?;
    let declared = page.browser.read(|state| state.downloads.charset_of(name));
    let text = documents::plain_text(&bytes, declared, encoding)?;
    Ok(match text.len() > MAX_TEXT_BYTES {
        true => format!(
            "{}\n\n(The file goes on, past 16 MiB.)",
            &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
        ),
        false => text,
    })
}
