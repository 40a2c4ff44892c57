//! One viewer's link to a browser. Neither end is trusted.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::live::{Hello, Input, LIVE, Shown};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{BrowserClient, Session};
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::LiveViews;
use super::viewers::ViewerSlot;
use crate::audit::session_event;
use crate::socket::{Frame, Outbox, SEND_DEADLINE, outbox};
use crate::unavailable;

const MAX_TEXT_BYTES: usize = 2 * 1024 * 1024;
const BETWEEN_CHECKS: Duration = Duration::from_secs(1);
const BETWEEN_RENEWALS: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewKind {
    Live,
    Thumbnail,
    Desktop,
}

/// The right to open one view.
pub struct Admission {
    pub(super) views: Arc<LiveViews>,
    pub(super) session: Session,
    pub(super) kind: ViewKind,
    /// Who may take control.
    pub(super) person: Option<Identity>,
    pub(super) slot: Arc<ViewerSlot>,
}

pub struct View {
    /// Ends at the first message that a browser should not have sent.
    pub shown: BoxStream<'static, Frame>,
    pub input: ViewerInput,
    /// Resolves once the browser is no longer the session's.
    pub ended: BoxFuture<'static, ()>,
}

/// Takes what the viewer sends.
pub struct ViewerInput {
    views: Arc<LiveViews>,
    session: Session,
    kind: ViewKind,
    person: Option<Identity>,
    browser: Outbox,
    has_control: Arc<AtomicBool>,
    _slot: Arc<ViewerSlot>,
}

fn broken() -> Failure {
    Failure::new(Code::Unavailable, "the link to the browser broke. Try again.")
}

async fn check_desktop(
    client: &BrowserClient,
    session: &Session,
    person: Option<&str>,
) -> Result<(), Failure> {
    let status = client.status(session).await?;
    let problem = if !status.has_desktop {
        "this session has no virtual display. Switch it to headed with shadow-browse."
    } else if status.takeover.person.as_deref() != person {
        "the desktop is for the person who has control. Take control in the live view first."
    } else {
        return Ok(());
    };
    Err(Failure::new(Code::NotActionable, problem))
}

/// Meanwhile it renews the ticket of a person who has control.
async fn until_browser_ends(views: Arc<LiveViews>, session: Session, has_control: Arc<AtomicBool>) {
    let mut renewal = Instant::now();
    sleep(BETWEEN_CHECKS).await;
    while !views.client.is_gone(&session).await {
        if has_control.load(Ordering::Relaxed) && Instant::now() >= renewal {
            views.tickets.keep_control(&session).await;
            renewal = Instant::now() + BETWEEN_RENEWALS;
        }
        sleep(BETWEEN_CHECKS).await;
    }
}

impl Admission {
    /// Neither resumes the session nor counts as use of it.
    pub async fn connect(self) -> Result<View, Failure> {
        let Self { views, session, kind, person, slot } = self;
        let name = person.as_ref().map(|person| person.name.clone());
        views.policies.of(&session)?;
        if kind == ViewKind::Desktop {
            check_desktop(&views.client, &session, name.as_deref()).await?;
        }
        let mut socket = views.client.socket(&session, Scope::Drive).await?;
        let hello = Hello {
            person: name,
            thumbnail: kind == ViewKind::Thumbnail,
            desktop: kind == ViewKind::Desktop,
        };
        let hello = json!({ "id": 1, "method": LIVE, "params": hello }).to_string();
        timeout(SEND_DEADLINE, socket.send(hello.into()))
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(broken)?;
        let (outgoing, incoming) = socket.split();
        let browser = outbox(outgoing);
        let has_control = Arc::new(AtomicBool::new(kind == ViewKind::Desktop));
        let mut check = checker(kind, has_control.clone());
        let shown = incoming
            .filter(|it| ready(!it.as_ref().is_ok_and(|it| it.is_ping() || it.is_pong())))
            .map(move |message| match message.ok()? {
                it if it.is_binary() => check(Frame::Binary(it.into_data().into())),
                it if it.is_text() => check(Frame::Text(it.to_text().ok()?.to_owned())),
                _ => None,
            })
            .scan((), |(), frame| ready(frame))
            .boxed();
        let ended = until_browser_ends(views.clone(), session.clone(), has_control.clone()).boxed();
        let input = ViewerInput { views, session, kind, person, browser, has_control, _slot: slot };
        Ok(View { shown, input, ended })
    }
}

/// Passes what a browser may send on this link, and notes when control changes hands.
fn checker(kind: ViewKind, has_control: Arc<AtomicBool>) -> impl FnMut(Frame) -> Option<Frame> {
    let mut told = false;
    move |frame| {
        match &frame {
            Frame::Binary(_) if kind == ViewKind::Desktop => {}
            Frame::Binary(frame) if frame.starts_with(&[0xff, 0xd8]) => {}
            Frame::Text(text) if kind != ViewKind::Desktop && text.len() <= MAX_TEXT_BYTES => {
                if let Shown::State { in_control, .. } = serde_json::from_str(text).ok()?
                    && std::mem::replace(&mut told, in_control) != in_control
                {
                    has_control.store(in_control, Ordering::Relaxed);
                }
            }
            _ => return None,
        }
        Some(frame)
    }
}

impl ViewerInput {
    /// Nothing that a watcher sends reaches the browser. Of a person's input, only taking and
    /// handing back are recorded.
    pub async fn send(&mut self, frame: Frame) -> Result<(), Failure> {
        let Some(person) = &self.person else { return Ok(()) };
        let event = |status| session_event("takeover", status, &self.session).by(person);
        match (&frame, self.kind) {
            (Frame::Binary(_), ViewKind::Desktop) => {}
            (Frame::Text(text), ViewKind::Live) => match serde_json::from_str(text) {
                Ok(Input::Take) => {
                    self.views.store.record(vec![event("taken")]).await.map_err(unavailable)?;
                    self.views.tickets.take_control(&self.session).await?;
                    self.has_control.store(true, Ordering::Relaxed);
                }
                Ok(Input::Release) if self.has_control.swap(false, Ordering::Relaxed) => {
                    self.views.tickets.hand_back(&self.session).await;
                    self.views.activity.touch(&self.session);
                    self.views.store.note(event("handed_back"));
                }
                _ => {}
            },
            _ => return Ok(()),
        }
        let sent = timeout(SEND_DEADLINE, self.browser.send(frame)).await;
        sent.ok().and_then(Result::ok).ok_or_else(broken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_can_send_a_viewer_only_pictures_and_messages_of_a_bounded_size() {
        let passes = |kind, frame| checker(kind, Arc::default())(frame).is_some();
        let notice =
            |text: &str| Frame::Text(json!({ "type": "notice", "text": text }).to_string());
        assert!(passes(ViewKind::Live, notice("No.")));
        assert!(passes(ViewKind::Live, Frame::Binary(vec![0xff, 0xd8, 0xff])));
        assert!(passes(ViewKind::Desktop, Frame::Binary(b"RFB 003.008\n".into())));
        assert!(!passes(ViewKind::Live, notice(&"x".repeat(MAX_TEXT_BYTES))));
        assert!(!passes(ViewKind::Live, Frame::Text("<script>".into())));
        assert!(!passes(ViewKind::Live, Frame::Binary(b"<svg>".into())));
        assert!(!passes(ViewKind::Desktop, notice("No.")));
    }
}
