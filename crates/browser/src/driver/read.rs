//! The page, or a downloaded file, as text in pages.

use cloche_protocol::commands::{Read, ReadFormat};
use cloche_protocol::{Code, Failure};
use serde_json::json;

use super::page::unless_gone;
use super::refs::Element;
use super::{ANSWER_BYTES, Driver, MAX_ANSWER_BYTES, Outcome, answer, in_range};
use crate::files::Kind;
use crate::pdf;
use crate::secrets::Matter;
use crate::state::Document;
use crate::text::{pages, quote};

/// Stands around the ref of a frame in what `page/read.js` gives.
const FRAME_MARK: char = '\u{1}';
const MAX_FRAMES: usize = 30;
const MAX_TEXT_BYTES: usize = 16 * 1024 * 1024;

impl Driver {
    pub(super) async fn read(&mut self, command: Read) -> Outcome {
        let bytes = in_range("maxBytes", command.max_bytes, ANSWER_BYTES, 1000..=MAX_ANSWER_BYTES)?;
        let reads_page =
            command.target.is_some() || command.viewport || command.format == ReadFormat::Html;
        let opened_pdf =
            self.browser.read(|state| state.downloads.opened_pdf.clone()).filter(|_| !reads_page);
        let is_file = command.file.is_some() || opened_pdf.is_some();
        let text = match command.file.clone().or(opened_pdf) {
            Some(name) => self.text_of_file(&name).await?,
            None => {
                let (document, target) =
                    match self.locate_optional(command.target.as_deref()).await? {
                        Some(Element { document, number }) => (document, Some(number)),
                        None => (self.top().await?, None),
                    };
                self.text_of(&document, target, &command, &mut 0).await?
            }
        };
        // The page's script has hidden what is drawn. That leaves files, and the rest of the HTML.
        let redactor = self.redactor(Matter::PageText);
        let is_drawn = !is_file && command.format != ReadFormat::Html;
        let text = if is_drawn { redactor.distinctive() } else { redactor }.text(&text);
        let pages = pages(&text, bytes);
        let (page, count) = (in_range("page", command.page, 1, 1..=pages.len())?, pages.len());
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
        Ok(answer(shown, json!({ "content": content, "page": page, "pages": count })))
    }

    pub(super) async fn text_of(
        &mut self,
        document: &Document,
        target: Option<u64>,
        how: &Read,
        frames: &mut usize,
    ) -> Outcome<String> {
        let request = json!({ "format": how.format, "viewport": how.viewport, "target": target });
        let marked: String = self.look(document, "read", request).await?;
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
            let frame = self
                .frame_of(&Element { document: document.clone(), number })
                .await
                .or_else(unless_gone)?;
            if let Some(inner) =
                frame.filter(|frame| frame.unreachable.is_none()).and_then(|frame| frame.document)
            {
                text.push_str(
                    &Box::pin(self.text_of(&inner, None, how, frames))
                        .await
                        .or_else(unless_gone)?,
                );
            }
        }
        Ok(text)
    }

    async fn text_of_file(&self, name: &str) -> Outcome<String> {
        use tokio::io::AsyncReadExt;
        let path =
            self.browser.read(|state| state.files.path(name, &[Kind::Whole, Kind::ReadOnly]))?;
        if name.to_lowercase().ends_with(".pdf") {
            return pdf::text_of(&path, self.navigation_timeout()).await;
        }
        let mut bytes = Vec::new();
        let read = async {
            tokio::fs::File::open(&path)
                .await?
                .take(MAX_TEXT_BYTES as u64)
                .read_to_end(&mut bytes)
                .await
        };
        if read.await.is_err() || bytes.contains(&0) {
            return Err(Failure::new(
                Code::NotActionable,
                format!("{} is neither text nor a PDF. Fetch it by its link.", quote(name, 200)),
            ));
        }
        Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    }
}
