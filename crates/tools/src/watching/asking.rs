//! An agent asks for a person, and waits for the hand-back.

use std::time::Duration;

use cloche_protocol::commands::{PageInfo, ReadTrace, RequestTakeover, Snapshot};
use cloche_protocol::live::Takeover;
use cloche_protocol::{Extras, Failure};
use cloche_sessions::Session;
use cloche_store::Event;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::audit::Entry;
use crate::bounds::cut;
use crate::outcome::{Outcome, session_page};
use crate::{Call, Tools};

const POLL: Duration = Duration::from_millis(250);
/// In the notice that a browser gives, once, after a hand-back.
const HANDED_BACK: &str = "has handed back";

pub(crate) struct AskForPerson {
    pub reason: String,
    /// How long to wait if this call is the one that asks.
    pub wait_first: Duration,
    /// How long if a person has been asked for already. With none, it asks whatever went before.
    pub wait_again: Option<Duration>,
}

impl Tools {
    pub(crate) async fn ask_for_person(
        &self,
        asked: AskForPerson,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        entry.detail("reason", &asked.reason);
        entry.record_start().await?;
        let session = outcome.session.insert(self.awake(&session, call).await?).clone();
        outcome.reply.notices.extend(self.beds.untold(&session.id));
        let is_pending = self.browser_status(&session).await?.takeover != Takeover::default();
        outcome.absorb(self.tell(&session, &PageInfo {}.into(), &call.caller).await?);
        // The person may have finished between two calls, and must not be asked for again.
        let is_done = outcome.reply.notices.iter().any(|notice| notice.contains(HANDED_BACK));
        let (status, within) = match asked.wait_again.filter(|_| is_pending || is_done) {
            Some(within) => ("waiting", within),
            None => {
                self.request_takeover(&session, &asked.reason, call, outcome).await?;
                ("requested", asked.wait_first)
            }
        };
        let session = outcome.session.clone().unwrap_or(session);
        let url = session_page(call.link_base().unwrap_or_default(), &session.id);
        let mut data = match self.await_hand_back(&session, within).await? {
            Some(Takeover { reason, person }) => {
                let message = advice(&url, person.is_some(), call);
                outcome.reply.notices.push(message.clone());
                let mut reason = reason.unwrap_or_default();
                cut(&mut reason, 1000);
                json!({ "status": status, "reason": reason, "message": message })
            }
            None => {
                self.drive(&session, Snapshot::default().into(), call, outcome).await?;
                let message = "The session is yours again.";
                json!({ "status": "handed_back", "reason": asked.reason, "message": message })
            }
        };
        data["takeover_url"] = url.into();
        outcome.reply.data = data;
        Ok(())
    }

    async fn request_takeover(
        &self,
        session: &Session,
        reason: &str,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let request = RequestTakeover { reason: reason.to_owned() }.into();
        let page = outcome.reply.page.take();
        let own = Call { idempotency_key: None, ..call.clone() };
        self.drive(session, request, &own, outcome).await?;
        outcome.reply.page = outcome.reply.page.take().or(page);
        let event = Event::new("takeover", "requested").by(&call.caller);
        self.store.note(event.in_session(&session.namespace, &session.policy, &session.id));
        Ok(())
    }

    /// Gives the takeover if it is still going on after `within`.
    async fn await_hand_back(
        &self,
        session: &Session,
        within: Duration,
    ) -> Result<Option<Takeover>, Failure> {
        let deadline = Instant::now() + within;
        // Counts as use of the session, and takes nothing that the agent is yet to be told.
        let nothing = ReadTrace { after: u64::MAX }.into();
        loop {
            let takeover = self.browser_status(session).await?.takeover;
            if takeover == Takeover::default() {
                return Ok(None);
            }
            if Instant::now() >= deadline {
                return Ok(Some(takeover));
            }
            let _ = self.send(session, &nothing, &Extras::default()).await;
            self.uses.touch(session);
            sleep(POLL).await;
        }
    }
}

fn advice(url: &str, is_taken: bool, call: &Call) -> String {
    let again = match call.over_rest {
        true => "Post again with a timeout to wait for the hand-back.",
        false => "Call this tool again to wait for the hand-back.",
    };
    match is_taken {
        true => format!("A person has control, at {url} {again}"),
        false => format!("A person is asked for. Give them this link: {url} {again}"),
    }
}
