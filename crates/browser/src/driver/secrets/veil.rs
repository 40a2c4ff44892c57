//! Our side of `page/veil.js`: judging the texts that a call touched, and covering a page for a picture.

use std::time::Duration;

use cloche_protocol::{Code, Failure};
use futures::future::BoxFuture;
use serde::Serialize;
use serde_json::{Value, json};

use crate::driver::page::unless_gone;
use crate::driver::{Driver, Outcome};
use crate::secrets::{Matter, Redactor};
use crate::state::{Document, State};

const PICTURE_ATTEMPTS: usize = 3;
/// For what another process has drawn to reach the screen.
const COMPOSITING_DELAY: Duration = Duration::from_millis(150);

/// Sent with a call while there is something to hide. It holds no value that the document lacks.
#[derive(Serialize)]
pub struct Veil {
    /// Earlier verdicts hold for as long as this stays the same.
    epoch: (u64, i64, bool, [bool; 2]),
    verdicts: Vec<Verdict>,
    #[serde(skip)]
    redactor: Redactor,
}

#[derive(Serialize)]
struct Verdict {
    text: String,
    /// In UTF-16 units.
    ranges: Vec<[usize; 2]>,
    secret: bool,
}

impl Veil {
    pub fn for_call(state: &State, name: &str, request: &Value) -> Option<Self> {
        let is_picture = ["cover", "uncover"].contains(&name);
        let matter = match is_picture {
            true if request["forApprover"] == true => Matter::Approver,
            true if request["isHeld"] == true => Matter::HeldPage,
            true => Matter::Picture,
            false => Matter::PageText,
        };
        let redactor = state.redactor(matter);
        let binding = state.binding.as_ref().filter(|_| !redactor.is_idle())?;
        let hides_more = is_picture && binding.policy.redaction.screenshots;
        let of_write = [Matter::Approver, Matter::HeldPage].map(|it| it == matter);
        let epoch = (state.secrets.version, binding.policy_version, hides_more, of_write);
        Some(Self { epoch, verdicts: Vec::new(), redactor })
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
            (!ranges.is_empty()).then(|| Verdict {
                secret: self.redactor.holds_secret(&text),
                text,
                ranges,
            })
        };
        self.verdicts = touched.into_iter().filter_map(judge).collect();
        self.verdicts.is_empty()
    }
}

pub fn keeps_changing() -> Failure {
    Failure::new(
        Code::NotActionable,
        "the page keeps rewriting text that must be hidden. Wait, or go to another page.",
    )
}

impl Driver {
    pub(in crate::driver) fn redactor(&self, matter: Matter) -> Redactor {
        self.browser.read(|state| state.redactor(matter))
    }

    /// Of the active tab, drawn or not, and however many.
    pub(in crate::driver) fn every_document(&self) -> Vec<Document> {
        self.browser.read(|state| {
            let frames = state.frames.values().filter(|frame| frame.tab == state.active);
            frames.filter_map(|frame| frame.document.clone()).collect()
        })
    }

    /// Draws the page with all that is hidden covered. A picture that may show any of it is dropped.
    pub(in crate::driver) async fn covered<T>(
        &mut self,
        matter: Matter,
        draw: impl for<'a> Fn(&'a Self) -> BoxFuture<'a, Outcome<T>>,
    ) -> Outcome<T> {
        let has_shown_password = self.browser.read(|state| state.secrets.has_shown_password);
        if !has_shown_password && self.redactor(matter).is_idle() {
            return draw(self).await;
        }
        let request = json!({ "forApprover": matter == Matter::Approver, "isHeld": matter == Matter::HeldPage });
        for _ in 0..PICTURE_ATTEMPTS {
            let documents = self.every_document();
            let mut has_covered = false;
            for document in &documents {
                has_covered |= self
                    .look(document, "cover", request.clone())
                    .await
                    .or_else(unless_gone::<bool>)?;
            }
            if has_covered && documents.len() > 1 {
                tokio::time::sleep(COMPOSITING_DELAY).await;
            }
            let drawn = draw(self).await;
            let mut stayed_covered = self.every_document().iter().all(|it| documents.contains(it));
            for document in &documents {
                let held = self.call::<bool>(document, "uncover", request.clone()).await;
                stayed_covered &= held.or_else(unless_gone)?;
            }
            if stayed_covered || drawn.is_err() {
                return drawn;
            }
        }
        Err(keeps_changing())
    }
}
