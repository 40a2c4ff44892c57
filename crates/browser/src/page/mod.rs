//! The active tab, as one command reaches it: its documents, our scripts in them, and its elements.

pub mod keys;
pub mod mouse;
mod outline;
mod picture;
mod redaction;
pub mod refs;
mod scripts;
mod target;
mod watchdog;

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType,
};
use chromiumoxide_cdp::cdp::browser_protocol::page::BringToFrontParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::CreateTargetParams;
use cloche_policy::Policy;
use serde_json::Value;

pub use self::outline::{Control, Extent, Scope, outline_of_tab, take_outline};
pub use self::picture::{render, save_capture, take_picture, viewport_picture};
pub use self::redaction::covered;
pub use self::refs::{Element, Refs};
pub use self::scripts::{HANDLES, page_changed, unless_gone};
pub use self::target::{
    Facts, Point, RETRY_DELAY, Readiness, SHORT_PATIENCE, Use, check_query, numbers_in,
};
pub use self::watchdog::answers_within;
use crate::Result;
use crate::cdp::{BROWSER, CdpError};
use crate::state::{Browser, Document, Frame, Tab};
use crate::text::field;

pub struct Page<'a> {
    pub browser: &'a Arc<Browser>,
    /// As it was when the command began.
    pub policy: &'a Policy,
    pub refs: &'a mut Refs,
    /// The tab that Chromium has in front, and how many there were then.
    pub front: &'a mut Option<(String, usize)>,
}

impl Page<'_> {
    pub fn reborrow(&mut self) -> Page<'_> {
        Page { browser: self.browser, policy: self.policy, refs: self.refs, front: self.front }
    }

    pub fn has_used_secret(&self) -> bool {
        self.browser.read(|state| state.secrets.in_use())
    }

    pub fn every_document(&self) -> Vec<Document> {
        self.browser.read(|state| state.tabs.documents())
    }

    /// Opens a blank tab, and makes it the active one.
    pub async fn open_tab(&self) -> Result<Tab> {
        let made = self.ask(BROWSER, CreateTargetParams::new("about:blank")).await?;
        let tab = self
            .watch(
                BROWSER,
                self.browser
                    .until(|state| state.tabs.get(field(&made, "targetId")).cloned().map(Ok)),
            )
            .await?;
        self.browser.update(|state| state.tabs.active.clone_from(&tab.id));
        Ok(tab)
    }

    /// Sends the events together. A tab that closes itself in answer has taken them.
    pub async fn send_input<C: chromiumoxide_types::Command>(
        &mut self,
        events: Vec<C>,
    ) -> Result<()> {
        let tab = self.tab().await?;
        let sent: Vec<_> =
            events.into_iter().map(|event| self.browser.cdp.send(&tab.session, event)).collect();
        self.watch(&tab.session, futures::future::try_join_all(sent))
            .await
            .map(drop)
            .or_else(unless_gone)
    }

    /// With the modifiers that are held down.
    pub async fn send_mouse(&mut self, mut events: Vec<DispatchMouseEventParams>) -> Result<()> {
        self.browser.update(|state| events.iter_mut().for_each(|event| state.hands.note(event)));
        self.send_input(events).await
    }

    /// With the button that is held down. During a native drag, the page hears only of the drop.
    pub async fn move_pointer(&mut self, to: Point) -> Result<()> {
        let (button, is_dragging) = self.browser.update(|state| {
            state.hands.pointer = to;
            (state.hands.button, state.modals.drag.is_some())
        });
        if button.is_some() && is_dragging {
            return Ok(());
        }
        let press = mouse::Press { button: button.unwrap_or_default(), ..Default::default() };
        let held = i64::from(button.is_some());
        self.send_mouse(vec![press.event(DispatchMouseEventType::MouseMoved, to, held)]).await
    }

    /// The active tab, in front. Opens one if the page has closed the last.
    pub async fn tab(&mut self) -> Result<Tab> {
        let active = self.browser.read(|state| {
            self.refs.forget_closed(&state.tabs);
            state.tabs.active_tab().cloned().map(|tab| (tab, state.tabs.open.len()))
        });
        let Some((tab, count)) = active else { return self.open_tab().await };
        // A new tab takes the front for itself, hence the count.
        if self.front.replace((tab.id.clone(), count)) != *self.front {
            self.browser.cdp.post(&tab.session, BringToFrontParams {});
        }
        Ok(tab)
    }

    /// The active tab's main document.
    pub async fn top(&mut self) -> Result<Document> {
        let tab = self.tab().await?;
        let found = self.browser.until(|state| match state.tabs.get(&tab.id) {
            None => Some(Err(CdpError::Detached)),
            Some(tab) if tab.crashed => Some(Err(CdpError::Crashed)),
            Some(_) => state.tabs.frames.get(&tab.id)?.document.clone().map(Ok),
        });
        self.watch(&tab.session, found).await
    }

    pub fn is_current(&self, document: &Document) -> bool {
        self.browser.read(|state| {
            state
                .tabs
                .frames
                .get(&document.frame)
                .is_some_and(|frame| frame.document.as_ref() == Some(document))
        })
    }

    /// The frame that an iframe element shows, if the element is one.
    pub async fn frame_of(&mut self, element: &Element) -> Result<Option<Frame>> {
        let known = self.refs.owners.iter().find(|(_, owner)| owner.number == element.number);
        let id = match known {
            Some((id, _)) => id.clone(),
            None => field(&self.describe(element).await?, "frameId").to_owned(),
        };
        let frame = self
            .browser
            .read(|state| state.tabs.frames.get(&id).cloned())
            .filter(|_| id != element.document.frame);
        if frame.is_some() {
            self.refs.owners.insert(id, element.clone());
        }
        Ok(frame)
    }

    pub fn has_frames(&self) -> bool {
        self.browser.read(|state| {
            state.tabs.frames.values().filter(|frame| frame.tab == state.tabs.active).count() > 1
        })
    }

    /// The main document and those of the frames that are drawn in it, outermost first.
    pub async fn documents(&mut self) -> Result<Vec<Document>> {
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
