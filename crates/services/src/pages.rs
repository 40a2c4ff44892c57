//! Running a caller's command in a session.

use std::pin::pin;
use std::sync::Arc;

use cloche_policy::web_url;
use cloche_protocol::commands::{Cancel, Parameters, TabAction, Tabs};
use cloche_protocol::outputs::TabList;
use cloche_protocol::{Code, Command, Effect, Extras, Failure, Notice, Response, SecretValue};
use cloche_sessions::{
    BrowserClient, Phase, Policies, Session, SessionSettings, choose_policy, endpoint_of, output_of,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use crate::approvals::{Elicitation, HeldWrites};
use crate::audit::effect;
use crate::files::Artifacts;
use crate::recorder::Recorder;
use crate::reply::when_done;
use crate::secrets::{SecretName, Secrets};
use crate::sessions::{
    SessionLocks, SessionManager, SessionNotes, SessionOpener, SessionResolver, SharedLock,
    connection_session, needs_session_id,
};
use crate::standing::Standings;
use crate::tickets::Tickets;
use crate::{Context, Outcome, Reply, detached, random_hex};

pub struct Pages {
    pub(crate) policies: Policies,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) locks: Arc<SessionLocks>,
    pub(crate) notes: Arc<SessionNotes>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) opener: Arc<SessionOpener>,
    pub(crate) manager: Arc<SessionManager>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) artifacts: Arc<Artifacts>,
    pub(crate) recorder: Arc<Recorder>,
    pub(crate) writes: Arc<HeldWrites>,
    pub(crate) elicitation: Arc<Elicitation>,
    pub(crate) standings: Arc<Standings>,
    pub(crate) tickets: Arc<Tickets>,
}

/// A command, and what travels with it.
pub(crate) struct Execution {
    pub command: Command,
    /// Secrets that came with the call, and that its policy does not list.
    pub secrets: Vec<SecretValue>,
    /// Whether the call's idempotency key stands for this command.
    pub is_keyed: bool,
}

impl Execution {
    pub fn of(command: impl Into<Command>) -> Self {
        Self { command: command.into(), secrets: Vec::new(), is_keyed: true }
    }

    /// A command besides the one that the call is about.
    pub fn internal(command: impl Into<Command>) -> Self {
        Self { is_keyed: false, ..Self::of(command) }
    }
}

/// The address that a command starts by opening.
fn first_url(command: &Command) -> Option<&str> {
    match command {
        Command::Navigate(navigate) => Some(&navigate.url),
        Command::Batch(batch) => batch.steps.first().and_then(first_url),
        _ => None,
    }
}

impl Pages {
    pub async fn run<P: Parameters>(
        self: &Arc<Self>,
        cx: &Context,
        params: P,
    ) -> Result<Reply<P::Output>, Failure> {
        Ok(self.run_command(cx, params.into()).await?.typed())
    }

    /// Opens the session if this is its first use. An action that is repeated with its approval's
    /// id, or with its user's answer, sends the held write and does not run again.
    pub fn run_command<'a>(
        self: &'a Arc<Self>,
        cx: &'a Context,
        command: Command,
    ) -> BoxFuture<'a, Result<Reply<Value>, Failure>> {
        Box::pin(async move {
            if let Some(answered) = &cx.call.answered {
                return self.elicitation.take_answer(cx, answered).boxed().await;
            }
            cx.audit().command(&command);
            if let Some(id) = &cx.call.approval_id {
                let session = self.resolver.of(cx).await?;
                return self.writes.execute_for(cx, &session, id, &command).boxed().await;
            }
            let (name, last) = match (&cx.call.session_id, connection_session(cx)) {
                (Some(id), _) => {
                    let session = self.resolver.get(cx, id).await?;
                    return self.check_and_execute(cx, &session, Execution::of(command)).await;
                }
                (None, None) => {
                    let opens_one = first_url(&command).is_some()
                        || matches!(command, Command::RequestAccess(_));
                    (opens_one.then_some(None).ok_or_else(needs_session_id)?, None)
                }
                (None, Some(name)) => match self.session_named(cx, &name).await {
                    Ok(session) if matches!(session.phase, Phase::Active | Phase::Suspended) => {
                        return self.check_and_execute(cx, &session, Execution::of(command)).await;
                    }
                    Err(failure) if failure.code != Code::SessionNotFound => return Err(failure),
                    found => (Some(name), found.ok().filter(|it| it.phase == Phase::Failed)),
                },
            };
            self.open_and_execute(cx, name, last, command).boxed().await
        })
    }

    /// One that another call is resuming must not pass for a new one.
    async fn session_named(&self, cx: &Context, name: &str) -> Result<Session, Failure> {
        let id = self.resolver.id_of(cx, name).await;
        let _lock = self.locks.shared(&id).await?;
        self.resolver.get(cx, &id).await
    }

    /// `failed` is the session that had this name.
    async fn open_and_execute(
        self: &Arc<Self>,
        cx: &Context,
        name: Option<String>,
        failed: Option<Session>,
        command: Command,
    ) -> Result<Reply<Value>, Failure> {
        if let Some(session) = &failed {
            self.manager.close(session, cx.caller()).await?;
        }
        let opened = async {
            let policy = choose_policy(&self.policies.usable_by(cx.caller()), None).map_err(
                |mut failure| {
                    failure.message.push_str(" browser_create_session takes a policy.");
                    failure
                },
            )?;
            let new = self.opener.new_session(cx, name, &policy)?;
            // No browser is started for a call that is sure to be refused.
            command.check(&policy)?;
            if let Some(url) = first_url(&command).filter(|url| web_url(url).is_ok()) {
                self.opener.check_url(url, &policy)?;
            }
            cx.record_start().await?;
            Ok::<_, Failure>((
                self.opener.start(cx, new, SessionSettings::default()).await?,
                policy,
            ))
        };
        let reply = match opened.await {
            Ok((session, policy)) => {
                let opened = Some(SecretName::all(Some(&policy), None));
                Reply { opened, ..self.execute(cx, &session, Execution::of(command)).await }
            }
            Err(failure) => Reply::new(failure, None),
        };
        let lost = |it: Session| {
            format!(
                "The last browser failed, and its pages are lost: {}",
                it.reason.unwrap_or_default()
            )
        };
        Ok(reply.after(failed.map(lost).map(Notice::from)))
    }

    /// Opens a tab, and goes back to the one that was active.
    pub async fn open_background_tab(
        self: &Arc<Self>,
        cx: &Context,
        url: Option<String>,
    ) -> Result<Reply<TabList>, Failure> {
        let tabs = |action, index, url| Command::from(Tabs { action, index, url });
        let (session, open) = (self.resolver.of(cx).await?, tabs(TabAction::New, None, url));
        cx.audit().command(&open);
        cx.record_start().await?;
        let (session, _) = self.manager.acquire(&session, cx.caller()).await?;
        let before =
            self.recorder.run(&session, tabs(TabAction::List, None, None), cx.caller()).await;
        let active =
            output_of::<TabList>(before)?.0.tabs.iter().find(|tab| tab.active).map(|tab| tab.index);
        let (_, opened) = when_done!(self.execute(cx, &session, Execution::of(open)).await);
        let back = Execution::internal(tabs(TabAction::Select, active, None));
        Ok(self.execute(cx, &session, back).await.after(opened.report.notices).typed())
    }

    /// Checks the command against the policy, and records that it starts unless it only reads.
    pub(crate) async fn check_and_execute(
        self: &Arc<Self>,
        cx: &Context,
        session: &Session,
        execution: Execution,
    ) -> Result<Reply<Value>, Failure> {
        if session.phase == Phase::Failed {
            endpoint_of(session)?;
        }
        execution.command.check(&*self.policies.of(session)?)?;
        if effect(&execution.command) != Effect::Reads {
            cx.record_start().await?;
        }
        Ok(self.execute(cx, session, execution).await)
    }

    /// Resumes the session first if it must.
    pub(crate) fn execute(
        self: &Arc<Self>,
        cx: &Context,
        session: &Session,
        execution: Execution,
    ) -> BoxFuture<'static, Reply<Value>> {
        let (this, cx, session) = (self.clone(), cx.clone(), session.clone());
        Box::pin(async move {
            let acquired = this.manager.acquire_for_command(&session, cx.caller()).await;
            let (notes, fallback) = (this.notes.clone(), session.clone());
            let executed = async {
                let acquired = acquired?;
                // Or hanging up would hide what the command did.
                detached(async move { this.execute_in(&cx, acquired, &execution).await }).await?
            };
            let reply = executed
                .await
                .unwrap_or_else(|failure| Reply::new(Outcome::from(failure), fallback));
            reply.after(notes.take_notices(&session.id))
        })
    }

    async fn execute_in(
        &self,
        cx: &Context,
        (mut session, mut lock): (Session, SharedLock),
        execution: &Execution,
    ) -> Result<Reply<Value>, Failure> {
        let is_put_off =
            |response: &Response, code| response.failure().is_some_and(|it| it.code == code);
        let mut response = self.send(cx, &session, execution).await?;
        if is_put_off(&response, Code::AwaitsRestore) {
            // A suspension got to the browser first.
            drop(lock);
            (session, lock) =
                self.manager.acquire_after_change(&session, cx.caller(), true).await?;
            response = self.send(cx, &session, execution).boxed().await?;
        }
        if is_put_off(&response, Code::AwaitsFiles) {
            for name in &response.records.missing_files {
                self.artifacts.restore(cx, &session, name).boxed().await?;
            }
            response = self.send(cx, &session, execution).boxed().await?;
        }
        let signature = || self.writes.signature_of(&execution.command);
        let reply = self.writes.reply_to(cx, &session, response, signature).await;
        drop(lock);
        Ok(reply)
    }

    async fn send(
        &self,
        cx: &Context,
        session: &Session,
        execution: &Execution,
    ) -> Result<Response, Failure> {
        let Execution { command, secrets, is_keyed } = execution;
        let secrets = self.secrets.values_for(command, secrets, session).await?;
        self.tickets.for_secrets(session, command, &secrets).boxed().await?;
        self.artifacts.reserve_names(session).await;
        let idempotency_key = cx.call.idempotency_key.clone().filter(|_| *is_keyed);
        // A call with a key runs on, since its caller may come back for the answer.
        let cancel = cx.call.cancel.as_ref().filter(|_| idempotency_key.is_none());
        if cancel.is_some_and(|it| it.is_cancelled()) {
            return Err(Failure::new(
                Code::Cancelled,
                "the call was cancelled, and did not start.",
            ));
        }
        let call_id = cancel.map(|_| random_hex());
        let standing = match effect(command) {
            Effect::Reads => None,
            _ => Some(self.standings.of_session(Some(cx), session).await?),
        };
        let extras = Extras {
            standing,
            idempotency_key,
            call_id: call_id.clone(),
            risk: cx.call.risk,
            secrets,
            ..Extras::default()
        };
        let mut answer = pin!(self.client.run(session, command, &extras));
        let response = match cancel.zip(call_id) {
            None => answer.await,
            Some((cancel, call_id)) => match cancel.run_until_cancelled(&mut answer).await {
                Some(response) => response,
                // The response still tells what the command did before it stopped.
                None => {
                    let cancel = Cancel { call_id };
                    tokio::join!(answer, self.client.control(session, &cancel).boxed()).0
                }
            },
        };
        let named = response.records.steps.iter().find(|step| step.action.element().is_some());
        if let Some((step, endpoint)) = named.zip(session.endpoint.as_ref()) {
            cx.audit().set_recorded_step(&endpoint.pod_id, step.number);
        }
        Ok(self.recorder.record(session, Some(command), response, cx.caller()).await)
    }
}
