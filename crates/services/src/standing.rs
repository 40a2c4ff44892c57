//! What holds for a session beyond its policy: remembered rules, opened hosts, and the marks of what
//! its caller has read.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use cloche_policy::{ActionMode, Policy};
use cloche_protocol::{Failure, Mark, Response, Standing};
use cloche_sessions::{Policies, Session};
use cloche_store::Store;
use cloche_store::rules::RememberedRule;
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

/// An approval's `always` counts only while the policy offers it.
pub(crate) fn holding(mut rules: Vec<RememberedRule>, policy: &Policy) -> Vec<RememberedRule> {
    rules.retain(|it| policy.approvals.remember || it.session_id.is_some());
    rules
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
        let marks = async {
            match cx {
                Some(cx) => self.store.marks(&subject_of_caller(cx)).await,
                None => Ok(Vec::new()),
            }
        };
        let rules =
            self.store.rules_for(&policy.namespace, &policy.name, session.map_or("", |it| &it.id));
        let (rules, marks) = tokio::try_join!(rules, marks).map_err(unavailable)?;
        let created_at = session.map(|it| it.created_at.as_millisecond());
        let mut standing = Standing { marks, ..Standing::default() };
        for own in holding(rules, policy)
            .into_iter()
            .filter(|it| it.session_id.is_none() || it.session_created_at == created_at)
        {
            if own.opens_a_host() { &mut standing.hosts } else { &mut standing.rules }
                .push(own.rule);
        }
        Ok(standing)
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
