//! What holds for a session beyond its policy: remembered rules, opened hosts, and the marks of what
//! its caller has read.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use cloche_policy::{ActionMode, Policy};
use cloche_protocol::{Failure, Mark, Response, Standing};
use cloche_sessions::{Policies, Session};
use cloche_store::Store;
use parking_lot::Mutex;

use crate::{Context, unavailable};

/// A mark is stored for a little longer than it must last, so that most calls need not renew it.
const MAX_SLACK: Duration = Duration::from_secs(60);

pub(crate) struct Standings {
    pub store: Store,
    pub policies: Policies,
    /// By caller and session.
    pub stored: Mutex<HashMap<[String; 2], StoredMarks>>,
}

/// What was last stored, and until when that is enough.
type StoredMarks = (Vec<Mark>, Instant);

fn subject_of_caller(cx: &Context) -> String {
    match &cx.call.connection {
        Some(connection) => format!("connection {}", connection.session_name(&cx.caller().name)),
        None => format!("identity {}", cx.caller().name),
    }
}

fn subject_of_session(id: &str) -> String {
    format!("session {id}")
}

/// If not, no call needs to ask the store.
fn is_bound_by_standing(policy: &Policy) -> bool {
    policy.actions.mode != ActionMode::Allow || policy.judges_writes() || policy.approvals.hosts
}

impl Standings {
    /// `session` is None for one that is still to be opened.
    pub async fn of(
        &self,
        cx: Option<&Context>,
        policy: &Policy,
        session: Option<&Session>,
    ) -> Result<Standing, Failure> {
        if !is_bound_by_standing(policy) {
            return Ok(Standing::default());
        }
        let session = session.map(|it| (it.id.as_str(), it.created_at));
        let subject = cx.map(subject_of_caller);
        self.store.standing(policy, session, subject.as_deref()).await.map_err(unavailable)
    }

    pub async fn of_session(
        &self,
        cx: Option<&Context>,
        session: &Session,
    ) -> Result<Standing, Failure> {
        Box::pin(self.of(cx, &*self.policies.of(session)?, Some(session))).await
    }

    /// Withholds a response whose marks cannot be stored.
    pub async fn mark(&self, cx: &Context, session: &Session, response: &mut Response) {
        let marks = std::mem::take(&mut response.records.marks);
        if !marks.is_empty()
            && let Err(mut failure) = Box::pin(self.store_marks(cx, session, marks)).await
        {
            failure.message += " The call has run, and its reply is withheld: look at the page before you repeat it.";
            *response =
                Response { records: std::mem::take(&mut response.records), ..failure.into() };
        }
    }

    async fn store_marks(
        &self,
        cx: &Context,
        session: &Session,
        marks: Vec<Mark>,
    ) -> Result<(), Failure> {
        let (subjects, now) =
            ([subject_of_caller(cx), subject_of_session(&session.id)], Instant::now());
        if self
            .stored
            .lock()
            .get(&subjects)
            .is_some_and(|(known, until)| *known == marks && now < *until)
        {
            return Ok(());
        }
        let ttl = self.policies.of(session)?.limits.ttl.duration();
        let slack = MAX_SLACK.min(ttl / 10);
        self.store.add_marks(&subjects, &marks, ttl + slack).await.map_err(unavailable)?;
        let mut stored = self.stored.lock();
        stored.retain(|_, (_, until)| now < *until);
        stored.insert(subjects, (marks, now + slack));
        Ok(())
    }

    /// The caller is about to get a file or a copy of this session.
    pub async fn inherit(&self, cx: &Context, session_id: &str) -> Result<(), Failure> {
        self.store
            .copy_marks(&subject_of_session(session_id), &subject_of_caller(cx))
            .await
            .map_err(unavailable)
    }
}
