//! Finding the documents of the active tab.

use chromiumoxide_cdp::cdp::browser_protocol::page::BringToFrontParams;
use serde_json::Value;

use super::page::unless_gone;
use super::refs::Element;
use super::{Driver, Outcome};
use crate::cdp::CdpError;
use crate::state::{Document, Frame, Tab};
use crate::text::field;

impl Driver {
    /// The active tab, in front. Opens one if the page has closed the last.
    pub(super) async fn tab(&mut self) -> Outcome<Tab> {
        let active = self.browser.read(|state| {
            self.refs.forget_closed(state);
            state.active_tab().cloned().map(|tab| (tab, state.tabs.len()))
        });
        let Some((tab, count)) = active else { return self.open_tab().await };
        // A new tab takes the front for itself, hence the count.
        if self.front.replace((tab.id.clone(), count)) != self.front {
            self.browser.cdp.post(&tab.session, BringToFrontParams {});
        }
        Ok(tab)
    }

    /// The active tab's main document.
    pub(super) async fn top(&mut self) -> Outcome<Document> {
        let tab = self.tab().await?;
        let found = self.browser.until(|state| match state.tab(&tab.id) {
            None => Some(Err(CdpError::Detached)),
            Some(tab) if tab.crashed => Some(Err(CdpError::Crashed)),
            Some(_) => state.frames.get(&tab.id)?.document.clone().map(Ok),
        });
        self.watch(&tab.session, found).await
    }

    pub(super) fn is_current(&self, document: &Document) -> bool {
        self.browser.read(|state| {
            state
                .frames
                .get(&document.frame)
                .is_some_and(|frame| frame.document.as_ref() == Some(document))
        })
    }

    /// The frame that an iframe element shows, if the element is one.
    pub(super) async fn frame_of(&mut self, element: &Element) -> Outcome<Option<Frame>> {
        let known = self.refs.owners.iter().find(|(_, owner)| owner.number == element.number);
        let id = match known {
            Some((id, _)) => id.clone(),
            None => field(&self.describe(element).await?, "frameId").to_owned(),
        };
        let frame = self
            .browser
            .read(|state| state.frames.get(&id).cloned())
            .filter(|_| id != element.document.frame);
        if frame.is_some() {
            self.refs.owners.insert(id, element.clone());
        }
        Ok(frame)
    }

    pub(super) fn has_frames(&self) -> bool {
        self.browser.read(|state| {
            state.frames.values().filter(|frame| frame.tab == state.active).count() > 1
        })
    }

    /// The main document and those of the frames that are drawn in it, outermost first.
    pub(super) async fn documents(&mut self) -> Outcome<Vec<Document>> {
        const MAX_DOCUMENTS: usize = 50;
        let mut documents = vec![self.top().await?];
        let has_frames = self.has_frames();
        let mut next = 0;
        while let Some(document) =
            documents.get(next).cloned().filter(|_| has_frames && documents.len() < MAX_DOCUMENTS)
        {
            next += 1;
            for number in self
                .look(&document, "drawnFrames", Value::Null)
                .await
                .or_else(unless_gone::<Vec<u64>>)?
            {
                let frame = self
                    .frame_of(&Element { document: document.clone(), number })
                    .await
                    .or_else(unless_gone)?;
                documents.extend(frame.and_then(|frame| frame.document));
            }
        }
        Ok(documents)
    }
}
