//! What a call in a session came to.

use std::ops::ControlFlow;

use cloche_protocol::{Code, Delivery, Failure, Notice, Report};
use cloche_sessions::Session;
use cloche_store::Approval;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Call;
use crate::secrets::SecretName;

pub struct Reply<T = ()> {
    pub outcome: Outcome<T>,
    pub session: Option<Session>,
    /// Set if this very call opened the session: the secrets that can be typed in it.
    pub opened: Option<Vec<SecretName>>,
    pub report: Report,
    /// What became of the write that the call was to send, or may have sent.
    pub delivery: Option<Delivery>,
}

pub enum Outcome<T> {
    Done(T),
    Held(Box<Held>),
    /// With the approval that the call was to execute, if there is one.
    Failed(Failure, Option<Box<Approval>>),
}

/// A write that waits for a decision, or to be executed.
pub struct Held {
    pub approval: Approval,
    /// This very call made the approval.
    pub is_new: bool,
}

/// Gives a reply's output and the rest of it. Returns a reply that is held or has failed.
macro_rules! when_done {
    ($reply:expr) => {
        match $reply.split() {
            std::ops::ControlFlow::Continue(done) => done,
            std::ops::ControlFlow::Break(stopped) => return Ok(stopped),
        }
    };
}

pub(crate) use when_done;

impl<T> Outcome<T> {
    /// As MCP and REST give it, where a held write has the code `approval_required`.
    pub fn failure(&self, call: &Call) -> Option<Failure> {
        match self {
            Self::Done(_) => None,
            Self::Held(held) => Some(held.explain(call)),
            Self::Failed(failure, _) => Some(failure.clone()),
        }
    }

    pub fn approval(&self) -> Option<&Approval> {
        match self {
            Self::Done(_) => None,
            Self::Held(held) => Some(&held.approval),
            Self::Failed(_, approval) => approval.as_deref(),
        }
    }
}

impl<T> From<Failure> for Outcome<T> {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure, None)
    }
}

impl<T> Reply<T> {
    pub fn new(outcome: impl Into<Outcome<T>>, session: impl Into<Option<Session>>) -> Self {
        let (outcome, session) = (outcome.into(), session.into());
        Self { outcome, session, opened: None, report: Report::default(), delivery: None }
    }

    pub fn done(output: T, session: impl Into<Option<Session>>) -> Self {
        Self::new(Outcome::Done(output), session)
    }

    pub fn session_id(&self) -> &str {
        self.session.as_ref().map_or("", |session| &session.id)
    }

    /// Puts these notices before its own.
    pub fn after(mut self, earlier: impl IntoIterator<Item = Notice>) -> Self {
        self.report.notices.splice(..0, earlier);
        self
    }

    pub fn noting(mut self, notice: impl Into<Notice>) -> Self {
        self.report.notices.push(notice.into());
        self
    }

    pub fn with<U>(self, outcome: impl Into<Outcome<U>>) -> Reply<U> {
        let Self { session, opened, report, delivery, .. } = self;
        Reply { outcome: outcome.into(), session, opened, report, delivery }
    }

    pub fn into_parts(self) -> (Outcome<T>, Reply) {
        let Self { outcome, session, opened, report, delivery } = self;
        (outcome, Reply { outcome: Outcome::Done(()), session, opened, report, delivery })
    }

    pub(crate) fn split<U>(self) -> ControlFlow<Reply<U>, (T, Reply)> {
        match self.into_parts() {
            (Outcome::Done(output), rest) => ControlFlow::Continue((output, rest)),
            (Outcome::Held(held), rest) => ControlFlow::Break(rest.with(Outcome::Held(held))),
            (Outcome::Failed(failure, approval), rest) => {
                ControlFlow::Break(rest.with(Outcome::Failed(failure, approval)))
            }
        }
    }

    /// `next` is also given the rest of the reply.
    pub fn and_then<U>(self, next: impl FnOnce(T, &Reply) -> Result<U, Failure>) -> Reply<U> {
        match self.split() {
            ControlFlow::Continue((output, rest)) => {
                let outcome = next(output, &rest).map_or_else(Outcome::from, Outcome::Done);
                rest.with(outcome)
            }
            ControlFlow::Break(stopped) => stopped,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Reply<U> {
        self.and_then(|output, _| Ok(change(output)))
    }
}

impl Reply<Value> {
    /// A command that a dialog cut short, or that went on after an approval, has the default output.
    pub(crate) fn typed<T: DeserializeOwned + Default>(self) -> Reply<T> {
        self.and_then(|output, _| match Option::<T>::deserialize(output) {
            Ok(output) => Ok(output.unwrap_or_default()),
            Err(_) => Err(Failure::new(Code::Internal, "the browser's answer cannot be read.")),
        })
    }
}
