//! Sending a command to a browser, and taking note of all that its answer tells.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_policy::{ActionMode, Policy};
use cloche_protocol::commands::Cancel;
use cloche_protocol::link::{Endpoint, LinkError};
use cloche_protocol::{
    Code, Command, Delivery, Effect, Extras, Failure, Fate, Guarded, Reply, SecretValue,
};
use cloche_sessions::{Phase, Session};
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::approvals::Held;
use crate::audit::effect;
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
        let mut result = self.drive_once(awake, command.clone(), &given, call, outcome).await;
        // In both cases the command has not run.
        if result.as_ref().is_err_and(|failure| failure.code == Code::AwaitsRestore) {
            // A suspension got to the browser first.
            let awake = self.thaw(session, call).boxed().await?;
            result = self.drive_once(awake, command.clone(), &given, call, outcome).boxed().await;
        }
        if let Err(Failure { code: Code::AwaitsFiles, so_far: Some(missing), .. }) = &result {
            let awake = self.keep_ready(session, call).boxed().await?;
            for name in &missing.new_files {
                self.restore_file(&awake.0, name, call).boxed().await?;
            }
            return self.drive_once(awake, command, &given, call, outcome).boxed().await;
        }
        result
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
        self.reserve_names(&session).await;
        let (idempotency_key, risk) = (call.idempotency_key.clone(), call.risk);
        // A call with a key runs on, since its caller may come back for the answer.
        let cancel = call.cancel.clone().filter(|_| idempotency_key.is_none());
        let call_id = cancel.as_ref().map(|_| crate::sessions::random_hex());
        let extras = Extras { idempotency_key, call_id, risk, secrets, quiet: false };
        let (tools, call) = (self.clone(), call.clone());
        let work = async move {
            let _in_use = in_use;
            let result = tools.send_unless_cancelled(&session, &command, &extras, cancel).await;
            tools.take_note(&session, &command, &result, &call.caller).await;
            tools.keep_hold(&session, result, || tools.signature_of(&command), &call).await
        };
        to_the_end(work.boxed()).await.into_outcome(outcome)
    }

    /// Waits for the answer in any case, since that tells what the command did before it stopped.
    async fn send_unless_cancelled(
        &self,
        session: &Session,
        command: &Command,
        extras: &Extras,
        cancel: Option<Arc<CancellationToken>>,
    ) -> Result<Reply, Failure> {
        let mut answer = pin!(self.send(session, command, extras));
        if let Some((cancel, call_id)) = cancel.zip(extras.call_id.clone()) {
            if cancel.is_cancelled() {
                return Err(Failure::new(
                    Code::Cancelled,
                    "the call was cancelled, and did not start.",
                ));
            }
            if let Some(result) = cancel.run_until_cancelled(&mut answer).await {
                return result;
            }
            let (cancel, none) = (Cancel { call_id }.into(), Extras::default());
            return tokio::join!(answer, self.send(session, &cancel, &none).boxed()).0;
        }
        answer.await
    }

    /// Runs a command of our own. A write that it finds held is left for the next call to report.
    pub(crate) async fn tell(
        &self,
        session: &Session,
        command: &Command,
        caller: &Identity,
    ) -> Result<Reply, Failure> {
        let result = self.send(session, command, &Extras::default()).await;
        self.take_note(session, command, &result, caller).await;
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
        let error = match self
            .links
            .run(endpoint, self.backend.gateway_key(), command, extras, &policy)
            .await
        {
            Ok(reply) => return bounds::reply(reply),
            Err(error) => error,
        };
        let (never_ran, is_lost) = match &error {
            LinkError::Unreachable(_) => (true, false),
            LinkError::Refused(failure) => (false, failure.code == Code::SessionFailed),
            _ => (false, true),
        };
        let mut failure = self.explain(session, error).boxed().await;
        if never_ran && matches!(command, Command::Decide(_)) {
            failure.so_far.get_or_insert_default().is_still_held = true;
        } else if is_lost && may_write(command, &policy) {
            note_lost_write(&mut failure);
        }
        Err(failure)
    }

    async fn take_note(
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
            if !result.as_ref().is_err_and(|failure| failure.code == Code::AwaitsFiles) {
                self.keep_files(session, &policy, command, reply);
            }
        }
        if let Some(reply) = told(result).filter(|reply| !reply.ended_holds.is_empty()) {
            self.end_approvals(session, &reply.ended_holds).boxed().await;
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

/// Whether a write can leave during this command with no further call.
fn may_write(command: &Command, policy: &Policy) -> bool {
    match (command, effect(command)) {
        (Command::Decide(decide), _) => decide.send,
        (Command::WriteFile(_), _) | (_, Effect::Reads) => false,
        (Command::HandleDialog(_), _) | (_, Effect::Acts) => true,
        (_, Effect::Moves) => policy.actions.mode == ActionMode::Allow,
    }
}

/// For a command whose browser went before it had said what it sent.
fn note_lost_write(failure: &mut Failure) {
    failure.message += " A write may have left: check at the site before you repeat the action.";
    let (reason, reply) =
        ("its browser was lost during the call", failure.so_far.get_or_insert_default());
    if reply.delivery.as_ref().is_some_and(Delivery::is_final) {
        return;
    }
    reply.delivery = Some(Delivery::unknown(reason));
    let (method, url, delivery) = ("*".to_owned(), "*".to_owned(), reply.delivery.clone());
    reply.guarded.push(Guarded {
        allowed_by: None,
        method,
        url,
        fate: Fate::Sent,
        reason: reason.into(),
        count: 1,
        delivery,
    });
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
