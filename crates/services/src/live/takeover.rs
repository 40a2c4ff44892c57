//! An agent asks for a person, and waits for the hand-back.

use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::commands::{PageInfo, ReadTrace, RequestTakeover, Snapshot};
use cloche_protocol::live::Takeover;
use cloche_protocol::{Failure, clip};
use cloche_sessions::{BrowserClient, Session};
use tokio::time::{Instant, sleep};

use crate::approvals::Announcer;
use crate::pages::{Execution, Pages};
use crate::reply::when_done;
use crate::sessions::{Activity, SessionManager, SessionResolver};
use crate::{Channel, Context, Reply};

const POLL: Duration = Duration::from_millis(250);

pub struct TakeoverRequest {
    pub reason: String,
    /// How long to wait if this call is the one that asks.
    pub wait_first: Duration,
    /// How long if a person has been asked for already. With none, it asks whatever went before.
    pub wait_again: Option<Duration>,
}

crate::outputs! {
    TakeoverStatus {
        /// `requested`, `waiting` or `handed_back`.
        status: &'static str,
        reason: String,
        message: String,
        takeover_url: String,
    }
}

pub struct Takeovers {
    pub(crate) announcer: Arc<Announcer>,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) activity: Arc<Activity>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) manager: Arc<SessionManager>,
    pub(crate) pages: Arc<Pages>,
}

impl Takeovers {
    pub async fn request(
        &self,
        cx: &Context,
        asked: TakeoverRequest,
    ) -> Result<Reply<TakeoverStatus>, Failure> {
        let session = self.resolver.of(cx).await?;
        cx.audit().detail("reason", &asked.reason);
        cx.record_start().await?;
        let (session, _) = self.manager.acquire(&session, cx.caller()).await?;
        // Read first, so that a hand-back which comes after this is in the report.
        let is_pending = self.client.status(&session).await?.takeover != Takeover::default();
        let (_, mut reply) =
            when_done!(self.pages.execute(cx, &session, Execution::internal(PageInfo {})).await);

        // The person may have finished between two calls, and must not be asked for again.
        let (status, within) =
            match asked.wait_again.filter(|_| is_pending || reply.report.handed_back) {
                Some(within) => ("waiting", within),
                None => {
                    let request =
                        Execution::internal(RequestTakeover { reason: asked.reason.clone() });
                    let page = reply.report.page.take();
                    let shown;
                    (shown, reply) = when_done!(
                        self.pages.execute(cx, &session, request).await.after(reply.report.notices)
                    );
                    reply.report.page = reply.report.page.or(page);
                    // The browser has taken the session's secrets out of it.
                    let reason = shown["reason"].as_str().unwrap_or_default();
                    self.announcer.ask_for_person(cx, &session, reason);
                    ("requested", asked.wait_first)
                }
            };
        let session = reply.session.clone().unwrap_or(session);
        let takeover_url = cx.call.session_link(&session.id);
        let Some(Takeover { reason, person }) = self.await_hand_back(&session, within).await?
        else {
            let (status, message) = ("handed_back", "The session is yours again.".to_owned());
            let seen = self.pages.execute(cx, &session, Execution::of(Snapshot::default())).await;
            return Ok(seen.after(reply.report.notices).map(|_| TakeoverStatus {
                status,
                reason: asked.reason,
                message,
                takeover_url,
            }));
        };
        let (reason, message) = (
            clip(&reason.unwrap_or_default(), 1000),
            advice(&takeover_url, person.is_some(), cx.call.channel),
        );
        Ok(reply.noting(message.clone()).map(|()| TakeoverStatus {
            status,
            reason,
            message,
            takeover_url,
        }))
    }

    /// Gives the takeover if it is still going on after `within`.
    async fn await_hand_back(
        &self,
        session: &Session,
        within: Duration,
    ) -> Result<Option<Takeover>, Failure> {
        let deadline = Instant::now() + within;
        // Counts as use of the session, and takes nothing that the agent is yet to be told.
        let nothing = ReadTrace { after: u64::MAX };
        loop {
            let takeover = self.client.status(session).await?.takeover;
            if takeover == Takeover::default() {
                return Ok(None);
            }
            if Instant::now() >= deadline {
                return Ok(Some(takeover));
            }
            self.client.control(session, &nothing).await;
            self.activity.touch(session);
            sleep(POLL).await;
        }
    }
}

fn advice(url: &str, is_taken: bool, channel: Channel) -> String {
    let again = match channel {
        Channel::Rest => "Post again with a timeout to wait for the hand-back.",
        Channel::Mcp => "Call this tool again to wait for the hand-back.",
    };
    match is_taken {
        true => format!("A person has control, at {url} {again}"),
        false => format!("A person is asked for. Give them this link: {url} {again}"),
    }
}
