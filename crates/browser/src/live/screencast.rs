//! The frames of the active tab, on a CDP session of the viewer's own.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToTargetParams, DetachFromTargetParams,
};
use serde_json::Value;
use tokio::time::timeout;

use crate::cdp::{Cdp, ClientMessage, ClientSession};
use crate::text::field;

const ATTACH_DEADLINE: Duration = Duration::from_secs(10);
const THUMBNAIL_SIDE: i64 = 480;

pub struct Screencast {
    cdp: Arc<Cdp>,
    client_session: ClientSession,
    /// The tab, and our session on it.
    following: Option<(String, String)>,
    thumbnail: bool,
    /// Chromium sends only a few frames ahead of the answers, so a slow viewer gets fewer.
    unanswered: Vec<i64>,
    /// Whether frames are being skipped, and the newest of them.
    pause: Option<Option<Vec<u8>>>,
    due: Option<Vec<u8>>,
}

impl Screencast {
    pub async fn attach(cdp: Arc<Cdp>, thumbnail: bool) -> Option<Self> {
        let client_session =
            timeout(ATTACH_DEADLINE, ClientSession::open(cdp.clone())).await.ok()?.ok()?;
        Some(Self {
            cdp,
            client_session,
            following: None,
            thumbnail,
            unanswered: Vec::new(),
            pause: None,
            due: None,
        })
    }

    pub async fn follow(&mut self, tab: &str) {
        if self.following.as_ref().is_some_and(|(own, _)| own == tab) {
            return;
        }
        if let Some((_, session)) = self.following.take() {
            self.cdp.post(
                &self.client_session.root,
                DetachFromTargetParams { session_id: Some(session.into()) },
            );
        }
        self.unanswered.clear();
        let attach = AttachToTargetParams {
            flatten: Some(true),
            ..AttachToTargetParams::new(tab.to_owned())
        };
        let Ok(Ok(attached)) =
            timeout(ATTACH_DEADLINE, self.cdp.send(&self.client_session.root, attach)).await
        else {
            return;
        };
        let (session, side) =
            (field(&attached, "sessionId"), self.thumbnail.then_some(THUMBNAIL_SIDE));
        let start = StartScreencastParams {
            format: Some(StartScreencastFormat::Jpeg),
            quality: Some(if self.thumbnail { 60 } else { 80 }),
            max_width: side,
            max_height: side,
            ..StartScreencastParams::default()
        };
        self.cdp.post(session, start);
        self.following = Some((tab.to_owned(), session.to_owned()));
    }

    /// The next JPEG. Safe to cancel.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Some(frame) = self.due.take() {
                return Some(frame);
            }
            if !self.thumbnail {
                self.answer();
            }
            let ClientMessage::Event { session, method, params } =
                self.client_session.next().await?
            else {
                continue;
            };
            let params: Value = serde_json::from_str(&params).ok()?;
            if method == "Target.detachedFromTarget" {
                self.client_session.forget(field(&params, "sessionId"));
            }
            let is_ours = self.following.as_ref().is_some_and(|(_, own)| session == *own);
            if method != "Page.screencastFrame" || !is_ours {
                continue;
            }
            self.unanswered.extend(params["sessionId"].as_i64());
            let frame = STANDARD.decode(field(&params, "data")).ok();
            match &mut self.pause {
                Some(newest) => *newest = frame,
                None => (self.due, self.pause) = (frame, self.thumbnail.then_some(None)),
            }
        }
    }

    /// Once a second. This sets a thumbnail's pace.
    pub fn tick(&mut self) {
        if let Some(Some(newest)) = self.pause.take() {
            (self.due, self.pause) = (Some(newest), Some(None));
        }
        self.answer();
    }

    fn answer(&mut self) {
        for number in self.unanswered.drain(..) {
            if let Some((_, session)) = &self.following {
                self.cdp.post(session, ScreencastFrameAckParams::new(number));
            }
        }
    }
}
