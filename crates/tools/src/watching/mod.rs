//! People who watch a session or take it over.
//!
//! ```text
//! operator, or a share link's holder --admit--> Admission --connect--> View <--> the pod
//! agent --browser_request_human_takeover--> a link for a person, and a wait for the hand-back
//! ```

mod asking;
mod events;
mod logs;
mod seats;
mod shares;
mod view;

use std::time::Duration;

pub(crate) use asking::AskForPerson;
use cloche_policy::identity::Identity;
use cloche_protocol::{Failure, Status};
use cloche_sessions::Session;
use cloche_store::SessionRecord;
pub use shares::Holder;
pub use view::{Admission, Hands, Sight, View};

use crate::audit::Entry;
use crate::drive::endpoint_of;
pub use crate::pieces::Piece;
use crate::reach::{check_person, too_low};
use crate::sessions::record_of;
use crate::{Call, Tools};

const STATUS_DEADLINE: Duration = Duration::from_secs(10);

pub(crate) fn check_operator(session: &SessionRecord, caller: &Identity) -> Result<(), Failure> {
    match caller.operates(&session.namespace, &session.policy) {
        true => Ok(()),
        false => Err(too_low(caller, "the role operator")),
    }
}

impl Tools {
    async fn operated_session(
        &self,
        id: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Session, Failure> {
        let session = self.session(id, call, entry).await?;
        check_operator(&record_of(&session), &call.caller)?;
        check_person(&call.caller)?;
        Ok(session)
    }

    /// Asking does not count as use of the session.
    async fn browser_status(&self, session: &Session) -> Result<Status, Failure> {
        let (endpoint, key) = (endpoint_of(session)?, self.backend.gateway_key());
        let status = async { self.links.get(endpoint, key).await?.status(STATUS_DEADLINE).await };
        match status.await {
            Ok(status) => Ok(status),
            Err(error) => Err(self.explain(session, error).await),
        }
    }

    /// Finishes a read that a page repeats. One a minute is recorded, and every refusal.
    pub(crate) fn finish_poll<T>(
        &self,
        entry: Entry,
        what: &str,
        call: &Call,
        result: Result<T, Failure>,
    ) -> Result<T, Failure> {
        if result.is_ok() && self.polls.is_repeat_of(&call.caller, what) {
            entry.discard();
            return result;
        }
        entry.finish(result)
    }
}
