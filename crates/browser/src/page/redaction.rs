//! Our side of `page/redaction.js`: judging the texts that a call touched, and covering a page for a picture.

use std::time::Duration;

use cloche_protocol::{Code, Failure};
use futures::future::BoxFuture;
use serde::Serialize;
use serde_json::json;

use super::Page;
use super::scripts::unless_gone;
use crate::Result;
use crate::secrets::{ContentKind, Redactor};
use crate::state::State;

const PICTURE_ATTEMPTS: usize = 3;
/// For what another process has drawn to reach the screen.
const COMPOSITING_DELAY: Duration = Duration::from_millis(150);

/// Sent with a call while there is something to hide. It holds no value that the document lacks.
#[derive(Serialize)]
pub struct DomRedaction {
    /// What the page was told earlier holds for as long as this stays the same.
    epoch: (u64, bool, [bool; 2]),
    texts: Vec<RedactedText>,
    #[serde(skip)]
    redactor: Redactor,
}

#[derive(Serialize)]
struct RedactedText {
    text: String,
    /// In UTF-16 units.
    ranges: Vec<[usize; 2]>,
    secret: bool,
}

impl DomRedaction {
    pub fn new(state: &State, content: ContentKind) -> Option<Self> {
        let is_picture = content != ContentKind::PageText;
        let redactor = state.secrets.redactor(content);
        let binding = state.binding.as_ref().filter(|_| !redactor.is_idle())?;
        let hides_more = is_picture && binding.policy.redaction.screenshots;
        let of_write = [ContentKind::Approver, ContentKind::HeldPage].map(|it| it == content);
        let epoch = (state.secrets.version, hides_more, of_write);
        Some(Self { epoch, texts: Vec::new(), redactor })
    }

    /// Whether the call saw nothing that it should not have. If it did, the next try is told what.
    pub fn clears(&mut self, touched: Vec<String>) -> bool {
        let judge = |text: String| {
            let (mut bytes, mut units) = (0, 0);
            let mut in_units = |offset: usize| {
                units += text[bytes..offset].encode_utf16().count();
                bytes = offset;
                units
            };
            let found = self.redactor.find(&text).into_iter();
            let ranges: Vec<_> = found.map(|it| [in_units(it.start), in_units(it.end)]).collect();
            (!ranges.is_empty()).then(|| RedactedText {
                secret: self.redactor.holds_secret(&text),
                text,
                ranges,
            })
        };
        self.texts = touched.into_iter().filter_map(judge).collect();
        self.texts.is_empty()
    }
}

pub fn keeps_changing() -> Failure {
    let problem = "the page keeps rewriting text that must be hidden. Wait, or go to another page.";
    Failure::new(Code::NotActionable, problem)
}

/// Draws the page with all that is hidden covered. A picture that may show any of it is dropped.
pub async fn covered<T>(
    page: &mut Page<'_>,
    content: ContentKind,
    draw: impl for<'a> Fn(&'a Page<'a>) -> BoxFuture<'a, Result<T>>,
) -> Result<T> {
    let has_shown_password = page.browser.read(|state| state.secrets.has_shown_password);
    if !has_shown_password && page.browser.redactor(content).is_idle() {
        return draw(page).await;
    }
    let request = json!({ "forApprover": content == ContentKind::Approver });
    for _ in 0..PICTURE_ATTEMPTS {
        let documents = page.every_document();
        let mut has_covered = false;
        for document in &documents {
            has_covered |= page
                .look_as(content, document, "cover", request.clone())
                .await
                .or_else(unless_gone::<bool>)?;
        }
        if has_covered && documents.len() > 1 {
            tokio::time::sleep(COMPOSITING_DELAY).await;
        }
        let drawn = draw(page).await;
        let mut stayed_covered = page.every_document().iter().all(|it| documents.contains(it));
        for document in &documents {
            let held = page.call_as::<bool>(content, document, "uncover", request.clone()).await;
            stayed_covered &= held.or_else(unless_gone)?;
        }
        if stayed_covered || drawn.is_err() {
            return drawn;
        }
    }
    Err(keeps_changing())
}
