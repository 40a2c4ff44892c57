//! One viewer's link to a browser. Neither end is trusted.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::live::{Hello, Input, LIVE, Shown};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_store::Event;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::seats::Seat;
use crate::audit::{Entry, unavailable};
use crate::drive::endpoint_of;
use crate::links::CONNECT_DEADLINE;
use crate::pieces::{Outbox, Piece, SEND_DEADLINE, outbox};
use crate::{Call, Tools};

const MAX_TEXT_BYTES: usize = 2 * 1024 * 1024;
const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Live,
    Thumbnail,
    Desktop,
}

/// The right to open one view.
pub struct Admission {
    pub(super) tools: Tools,
    pub(super) entry: Entry,
    pub(super) session: Session,
    pub(super) sight: Sight,
    /// Who may take control.
    pub(super) person: Option<Identity>,
    pub(super) seat: Seat,
}

pub struct View {
    /// Ends at the first message that a browser should not have sent.
    pub shown: BoxStream<'static, Piece>,
    pub hands: Hands,
    /// Resolves once the browser is no longer the session's.
    pub ended: BoxFuture<'static, ()>,
}

/// Takes what the viewer sends.
pub struct Hands {
    tools: Tools,
    session: Session,
    sight: Sight,
    person: Option<Identity>,
    browser: Outbox,
    has_control: Arc<AtomicBool>,
    _seat: Seat,
}

fn broken() -> Failure {
    Failure::new(Code::Unavailable, "the link to the browser broke. Try again.")
}

impl Tools {
    /// Frames are not redacted, so even a thumbnail needs an operator.
    pub async fn admit(&self, id: &str, sight: Sight, call: &Call) -> Result<Admission, Failure> {
        let action = if sight == Sight::Desktop { "sessions.desktop" } else { "sessions.view" };
        let mut entry = self.begin_for_approver(action, call);
        let session = self.operated_session(id, call, &mut entry).await;
        match session.and_then(|session| Ok((Seat::take(id, false)?, session))) {
            Ok((seat, session)) => {
                let person = (sight != Sight::Thumbnail).then(|| call.caller.clone());
                Ok(Admission { tools: self.clone(), entry, session, sight, person, seat })
            }
            Err(failure) => entry.finish(Err(failure)),
        }
    }

    async fn check_desktop(&self, session: &Session, person: Option<&str>) -> Result<(), Failure> {
        let status = self.browser_status(session).await?;
        let problem = if !status.has_desktop {
            "this session has no virtual display. Switch it to headed with shadow-browse."
        } else if status.takeover.person.as_deref() != person {
            "the desktop is for the person who has control. Take control in the live view first."
        } else {
            return Ok(());
        };
        Err(Failure::new(Code::NotActionable, problem))
    }

    async fn until_browser_ends(self, session: Session) {
        loop {
            sleep(BETWEEN_CHECKS).await;
            if self.has_lost_browser(&session).await {
                return;
            }
        }
    }
}

impl Admission {
    /// Neither wakes the session nor counts as use of it.
    pub async fn connect(self) -> Result<View, Failure> {
        let Self { tools, entry, session, sight, person, seat } = self;
        let opened = async {
            let name = person.as_ref().map(|person| person.name.clone());
            tools.policy_of(&session)?;
            if sight == Sight::Desktop {
                tools.check_desktop(&session, name.as_deref()).await?;
            }
            let (endpoint, key) = (endpoint_of(&session)?, tools.backend.gateway_key());
            let mut socket = match endpoint.open(key, Scope::Drive, CONNECT_DEADLINE).await {
                Ok(socket) => socket,
                Err(error) => return Err(tools.explain(&session, error).await),
            };
            let (thumbnail, desktop) = (sight == Sight::Thumbnail, sight == Sight::Desktop);
            let hello = Hello { person: name, thumbnail, desktop };
            let hello = json!({ "id": 1, "method": LIVE, "params": hello }).to_string();
            let sent = timeout(SEND_DEADLINE, socket.send(hello.into())).await;
            sent.ok().and_then(Result::ok).map(|()| socket).ok_or_else(broken)
        };
        let (outgoing, incoming) = entry.finish(opened.await)?.split();
        let browser = outbox(outgoing);
        let has_control = Arc::<AtomicBool>::default();
        let mut check = checker(sight, has_control.clone());
        let shown = incoming
            .filter(|it| ready(!it.as_ref().is_ok_and(|it| it.is_ping() || it.is_pong())))
            .map(move |message| match message.ok()? {
                it if it.is_binary() => check(Piece::Binary(it.into_data().into())),
                it if it.is_text() => check(Piece::Text(it.to_text().ok()?.to_owned())),
                _ => None,
            })
            .scan((), |(), piece| ready(piece))
            .boxed();
        let ended = tools.clone().until_browser_ends(session.clone()).boxed();
        let hands = Hands { tools, session, sight, person, browser, has_control, _seat: seat };
        Ok(View { shown, hands, ended })
    }
}

/// Passes what a browser may send on this link, and notes when control changes hands.
fn checker(sight: Sight, has_control: Arc<AtomicBool>) -> impl FnMut(Piece) -> Option<Piece> {
    let mut told = false;
    move |piece| {
        match &piece {
            Piece::Binary(_) if sight == Sight::Desktop => {}
            Piece::Binary(frame) if frame.starts_with(&[0xff, 0xd8]) => {}
            Piece::Text(text) if sight != Sight::Desktop && text.len() <= MAX_TEXT_BYTES => {
                if let Shown::State { in_control, .. } = serde_json::from_str(text).ok()?
                    && std::mem::replace(&mut told, in_control) != in_control
                {
                    has_control.store(in_control, Ordering::Relaxed);
                }
            }
            _ => return None,
        }
        Some(piece)
    }
}

impl Hands {
    /// Nothing that a watcher sends reaches the browser. Of a person's input, only taking and
    /// handing back are recorded.
    pub async fn send(&mut self, piece: Piece) -> Result<(), Failure> {
        let Some(person) = &self.person else { return Ok(()) };
        let Session { namespace, policy, id, .. } = &self.session;
        let event =
            |status| Event::new("takeover", status).by(person).in_session(namespace, policy, id);
        match (&piece, self.sight) {
            (Piece::Binary(_), Sight::Desktop) => {}
            (Piece::Text(text), Sight::Live) => match serde_json::from_str(text) {
                Ok(Input::Take) => {
                    self.tools.store.record(vec![event("taken")]).await.map_err(unavailable)?;
                    self.has_control.store(true, Ordering::Relaxed);
                }
                Ok(Input::Release) if self.has_control.swap(false, Ordering::Relaxed) => {
                    self.tools.uses.touch(&self.session);
                    self.tools.store.note(event("handed_back"));
                }
                _ => {}
            },
            _ => return Ok(()),
        }
        let sent = timeout(SEND_DEADLINE, self.browser.send(piece)).await;
        sent.ok().and_then(Result::ok).ok_or_else(broken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_browser_can_send_a_viewer_only_pictures_and_messages_of_a_bounded_size() {
        let passes = |sight, piece| checker(sight, Arc::default())(piece).is_some();
        let notice =
            |text: &str| Piece::Text(json!({ "type": "notice", "text": text }).to_string());
        assert!(passes(Sight::Live, notice("No.")));
        assert!(passes(Sight::Live, Piece::Binary(vec![0xff, 0xd8, 0xff])));
        assert!(passes(Sight::Desktop, Piece::Binary(b"RFB 003.008\n".into())));
        assert!(!passes(Sight::Live, notice(&"x".repeat(MAX_TEXT_BYTES))));
        assert!(!passes(Sight::Live, Piece::Text("<script>".into())));
        assert!(!passes(Sight::Live, Piece::Binary(b"<svg>".into())));
        assert!(!passes(Sight::Desktop, notice("No.")));
    }
}
