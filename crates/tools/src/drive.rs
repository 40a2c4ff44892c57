//! Sending a command to a browser, and taking note of all that its answer tells.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::link::{Endpoint, LinkError};
use cloche_protocol::{Code, Command, Extras, Failure, Reply, SecretValue};
use cloche_sessions::{Phase, Session};
use futures::FutureExt;

use crate::approvals::Held;
use crate::logins::InUse;
use crate::outcome::Outcome;
use crate::{Call, Tools, bounds};

/// A command's answer, and the write that it left waiting.
pub(crate) struct Driven {
    pub result: Result<Reply, Failure>,
    pub held: Option<Held>,
}

impl Driven {
    pub fn into_outcome(self, outcome: &mut Outcome) -> Result<(), Failure> {
        outcome.held = self.held;
        outcome.absorb(self.result?);
        Ok(())
    }
}

/// The reply, or as much of one as a failure has.
pub(crate) fn told(result: &Result<Reply, Failure>) -> Option<&Reply> {
    result.as_ref().map_or_else(|failure| failure.so_far.as_deref(), Some)
}

/// Runs `work` to its end even if the caller leaves, or hanging up would hide what a call did.
pub(crate) async fn to_the_end(work: impl Future<Output = Driven> + Send + 'static) -> Driven {
    tokio::spawn(work).await.unwrap_or_else(|cause| Driven {
        result: Err(Failure::new(Code::Internal, cause.to_string())),
        held: None,
    })
}

impl Tools {
    /// Runs a caller's command, with its secrets, its label and its idempotency key. Resumes
    /// the session first if it must.
    pub(crate) async fn drive(
        &self,
        session: &Session,
        command: Command,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        self.drive_with(session, command, Vec::new(), call, outcome).await
    }

    /// `given` are secrets that came with the call.
    pub(crate) async fn drive_with(
        &self,
        session: &Session,
        command: Command,
        given: Vec<SecretValue>,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (command, awake) = (Arc::new(command), self.keep_ready(session, call).await?);
        let first = self.drive_once(awake, command.clone(), &given, call, outcome).await;
        if !first.as_ref().is_err_and(|failure| failure.code == Code::AwaitsRestore) {
            return first;
        }
        // A suspension got to the browser first, so the command has not run.
        let awake = self.thaw(session, call).boxed().await?;
        self.drive_once(awake, command, &given, call, outcome).boxed().await
    }

    async fn drive_once(
        &self,
        (session, in_use): (Session, InUse),
        command: Arc<Command>,
        given: &[SecretValue],
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        outcome.session = Some(session.clone());
        outcome.reply.notices.extend(self.beds.untold(&session.id));
        let policy = self.policy_of(&session)?;
        let secrets = self.secrets_for(&command, given, &session, &policy).await?;
        let (idempotency_key, risk) = (call.idempotency_key.clone(), call.risk);
        let extras = Extras { idempotency_key, risk, secrets, quiet: false };
        let (tools, call) = (self.clone(), call.clone());
        let work = async move {
            let _in_use = in_use;
            let result = tools.send(&session, &command, &extras).await;
            tools.take_note(&session, &command, &result, &call.caller);
            tools.keep_hold(&session, result, || tools.signature_of(&command), &call).await
        };
        to_the_end(work.boxed()).await.into_outcome(outcome)
    }

    /// Runs a command of our own. A write that it finds held is left for the next call to report.
    pub(crate) async fn tell(
        &self,
        session: &Session,
        command: &Command,
        caller: &Identity,
    ) -> Result<Reply, Failure> {
        let result = self.send(session, command, &Extras::default()).await;
        self.take_note(session, command, &result, caller);
        result
    }

    /// Keeps the acts that the answer carries.
    pub(crate) async fn send(
        &self,
        session: &Session,
        command: &Command,
        extras: &Extras,
    ) -> Result<Reply, Failure> {
        let mut result = self.ask_browser(session, command, extras).await;
        let reply = result.as_mut().map_or_else(|failure| failure.so_far.as_deref_mut(), Some);
        self.keep_acts(session, reply.map(|it| std::mem::take(&mut it.acts)).unwrap_or_default());
        result
    }

    /// No command reaches a browser but through here.
    pub(crate) async fn ask_browser(
        &self,
        session: &Session,
        command: &Command,
        extras: &Extras,
    ) -> Result<Reply, Failure> {
        let endpoint = endpoint_of(session)?;
        let policy = self.policy_of(session)?;
        command.check(&policy)?;
        match self.links.run(endpoint, self.backend.gateway_key(), command, extras, &policy).await {
            Ok(reply) => bounds::reply(reply),
            Err(error) => Err(self.explain(session, error).boxed().await),
        }
    }

    fn take_note(
        &self,
        session: &Session,
        command: &Command,
        result: &Result<Reply, Failure>,
        caller: &Identity,
    ) {
        self.uses.touch(session);
        self.keep_steps(session);
        if let (Some(reply), Ok(policy)) = (told(result), self.policy_of(session)) {
            self.note_guarded(session, &reply.guarded, &policy.redaction.scrubber(), caller);
            self.keep_files(session, &policy, command, reply);
        }
    }

    pub(crate) async fn explain(&self, session: &Session, error: LinkError) -> Failure {
        let advice = match error {
            LinkError::Refused(failure) => return bounds::failure(failure),
            LinkError::Timeout(_) => return Failure::new(Code::Timeout, format!("{error}.")),
            LinkError::Unreachable(_) => "Nothing was done. Try again.",
            _ => "The action may have run: look at the page before you repeat it.",
        };
        // The backend learns why a browser went a moment after its link breaks.
        for _ in 0..20 {
            let now = self.backend.get(&session.id).await;
            if let Err(failure) = now.and_then(|now| endpoint_of(&now).map(drop)) {
                return failure;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bounds::failure(Failure::new(Code::Unavailable, format!("{error}. {advice}")))
    }
}

pub(crate) fn endpoint_of(session: &Session) -> Result<&Endpoint, Failure> {
    session.endpoint.as_ref().ok_or_else(|| {
        let (id, reason) = (&session.id, session.reason.as_deref().unwrap_or("it is starting"));
        let reason = reason.trim_end_matches('.');
        bounds::failure(match session.phase {
            Phase::Failed => Failure::new(
                Code::SessionFailed,
                format!("session {id} has failed: {reason}. Open a new one."),
            ),
            Phase::Suspended => Failure::new(
                Code::Unavailable,
                format!("session {id} is suspended. Resume it, or call any page tool."),
            ),
            _ => Failure::new(
                Code::Unavailable,
                format!("session {id} is not ready: {reason}. Try again shortly."),
            ),
        })
    })
}
