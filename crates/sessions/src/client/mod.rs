//! Sending commands to a session's browser. No command reaches one but through here.

pub mod bounds;
mod links;

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::{ActionMode, Grant, Policy};
use cloche_protocol::commands::{DIAGNOSIS_DEADLINE, Decide};
use cloche_protocol::link::{Endpoint, Link, LinkError, Socket};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{
    Code, Command, Delivery, Disposition, Effect, Event, Extras, Failure, Guarded, Method, Release,
    Report, Response, Status, StepResult,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::time::{sleep, timeout};

use self::links::Links;
use crate::{Backend, Phase, Policies, Session};

const CONNECT_DEADLINE: Duration = Duration::from_secs(20);
const STATUS_DEADLINE: Duration = Duration::from_secs(5);
/// The browser keeps the real deadlines. Ours leave this much room for commands queued before.
const QUEUE_ALLOWANCE: Duration = Duration::from_secs(90);
const MAX_OUTPUT_BYTES: usize = 4 * 1024 * 1024;

pub struct BrowserClient {
    backend: Arc<dyn Backend>,
    policies: Policies,
    links: Links,
}

/// Whether a command that failed may have run all the same.
#[derive(PartialEq)]
enum Progress {
    NeverSent,
    Answered,
    Lost,
}

impl BrowserClient {
    pub fn new(backend: Arc<dyn Backend>, policies: Policies) -> Self {
        Self { backend, policies, links: Links::default() }
    }

    /// Runs a page command, if the policy allows it.
    pub async fn run(&self, session: &Session, command: &Command, extras: &Extras) -> Response {
        let allowed = endpoint_of(session).and(self.policies.of(session));
        let policy = match allowed.and_then(|it| command.check(&it).map(|()| it)) {
            Ok(policy) => policy,
            Err(refusal) => return refusal.into(),
        };
        let within = longest(command, &policy);
        let (mut response, progress) =
            self.send(session, command.method(), &command.params(), extras, within).await;
        if progress == Progress::Lost && may_write(command, &policy) {
            note_lost_write(&mut response);
        }
        if matches!(&response.result, StepResult::Done(it) if it.to_string().len() > MAX_OUTPUT_BYTES)
        {
            let message =
                format!("the answer is over {MAX_OUTPUT_BYTES} bytes. Ask for less of it.");
            response.result = StepResult::Failed(Failure::new(Code::LimitExceeded, message));
        }
        response
    }

    /// Sends or drops a held write.
    pub async fn decide(&self, session: &Session, decide: &Decide, extras: &Extras) -> Response {
        let (mut response, progress) = self.send_own(session, decide, extras).await;
        match progress {
            Progress::NeverSent => response.records.release = Some(Release::StillHeld),
            Progress::Lost if decide.send => note_lost_write(&mut response),
            _ => {}
        }
        response
    }

    /// Runs a command of the gateway's own, which the policy's grants do not bind.
    pub async fn control<M: Method>(&self, session: &Session, params: &M) -> Response {
        self.control_with(session, params, &Extras::default()).await
    }

    pub async fn control_with<M: Method>(
        &self,
        session: &Session,
        params: &M,
        extras: &Extras,
    ) -> Response {
        self.send_own(session, params, extras).await.0
    }

    /// The same, for a command whose response carries no records.
    pub async fn ask<M: Method>(
        &self,
        session: &Session,
        params: &M,
    ) -> Result<(M::Output, Report), Failure> {
        output_of(self.control(session, params).await)
    }

    /// Reads a log so that the agent notices nothing.
    pub async fn peek<M: Method>(
        &self,
        session: &Session,
        params: &M,
    ) -> Result<M::Output, Failure> {
        let quiet = Extras { quiet: true, ..Extras::default() };
        Ok(output_of(self.send_own(session, params, &quiet).await.0)?.0)
    }

    /// Does not count as use of the session, nor wait for a command that runs in it.
    pub async fn status(&self, session: &Session) -> Result<Status, Failure> {
        let status = self.link(session).await?.status(2 * STATUS_DEADLINE).await;
        self.explained(session, status).await.map(bounds::status)
    }

    /// The same, within a few seconds and with no word on why not.
    pub async fn try_status(&self, session: &Session) -> Option<Status> {
        let status = async {
            let link = self.links.get(session.endpoint.as_ref()?, self.backend.gateway_key()).await;
            link.ok()?.status(STATUS_DEADLINE).await.ok()
        };
        timeout(STATUS_DEADLINE, status).await.ok()?.map(bounds::status)
    }

    pub async fn link(&self, session: &Session) -> Result<Link, Failure> {
        let link = self.links.get(endpoint_of(session)?, self.backend.gateway_key()).await;
        self.explained(session, link).await
    }

    /// The session's events, on a link of their own that closes when it is dropped.
    pub async fn watch(
        &self,
        session: &Session,
    ) -> Result<(broadcast::Receiver<Event>, Link), Failure> {
        let (endpoint, key) = (endpoint_of(session)?, self.backend.gateway_key());
        let watch = async {
            let link = Link::connect(endpoint, key, Scope::Drive, CONNECT_DEADLINE).await?;
            Ok((link.watch(CONNECT_DEADLINE).await?, link))
        };
        self.explained(session, watch.await).await
    }

    /// A bare socket, for the live view and for raw CDP.
    pub async fn socket(&self, session: &Session, scope: Scope) -> Result<Socket, Failure> {
        let key = self.backend.gateway_key();
        let socket = endpoint_of(session)?.open(key, scope, CONNECT_DEADLINE).await;
        self.explained(session, socket).await
    }

    /// Whether this browser is no longer the session's. A backend that cannot say counts as no.
    pub async fn is_gone(&self, session: &Session) -> bool {
        match self.backend.get(&session.id).await {
            Ok(now) => now.endpoint != session.endpoint,
            Err(failure) => failure.code == Code::SessionNotFound,
        }
    }

    pub fn close_idle_links(&self) {
        self.links.close_idle();
    }

    async fn send_own<M: Method>(
        &self,
        session: &Session,
        params: &M,
        extras: &Extras,
    ) -> (Response, Progress) {
        let action = match endpoint_of(session).and(self.policies.of(session)) {
            Ok(policy) => policy.limits.action_timeout.duration(),
            Err(failure) => return (failure.into(), Progress::NeverSent),
        };
        // The longest is a restore, which loads its tabs.
        let within = 6 * action + Duration::from_secs(60);
        Box::pin(self.send(session, M::NAME, &json!(params), extras, within)).await
    }

    async fn send(
        &self,
        session: &Session,
        method: &str,
        params: &Value,
        extras: &Extras,
        within: Duration,
    ) -> (Response, Progress) {
        let attempt = async || {
            let endpoint = endpoint_of(session)?;
            let link = self.links.get(endpoint, self.backend.gateway_key()).await?;
            let sent = link.send(method, params, extras.clone(), within + QUEUE_ALLOWANCE).await;
            if !matches!(sent, Ok(_) | Err(LinkError::Refused(_))) {
                self.links.close(endpoint);
            }
            sent
        };
        let mut sent = attempt().await;
        if matches!(sent, Err(LinkError::Unreachable(_))) {
            sent = attempt().await;
        }
        match sent {
            Ok(mut response) => {
                bounds::response(&mut response);
                let has_died = response.failure().is_some_and(|it| it.code == Code::SessionFailed);
                (response, if has_died { Progress::Lost } else { Progress::Answered })
            }
            Err(error) => {
                let progress = match error {
                    LinkError::Unreachable(_) => Progress::NeverSent,
                    LinkError::Refused(_) => Progress::Answered,
                    _ => Progress::Lost,
                };
                (Box::pin(self.explain(session, error)).await.into(), progress)
            }
        }
    }

    async fn explained<T>(
        &self,
        session: &Session,
        result: Result<T, LinkError>,
    ) -> Result<T, Failure> {
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(Box::pin(self.explain(session, error)).await),
        }
    }

    async fn explain(&self, session: &Session, error: LinkError) -> Failure {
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
            sleep(Duration::from_millis(100)).await;
        }
        bounds::failure(Failure::new(Code::Unavailable, format!("{error}. {advice}")))
    }
}

/// For a command that holds no write of its own. One that it runs into waits for the next call.
pub fn output_of<T: DeserializeOwned + Default>(
    response: Response,
) -> Result<(T, Report), Failure> {
    let garbled = |_| Failure::new(Code::Internal, "the browser's answer cannot be read.");
    let Response { result, report, .. } = response.typed().map_err(garbled)?;
    match result {
        StepResult::Done(output) => Ok((output, report)),
        StepResult::Held(hold) => {
            let message = format!("{} It is held, and has not been sent.", hold.reason);
            Err(Failure::new(Code::ApprovalRequired, message))
        }
        StepResult::Failed(failure) => Err(failure),
    }
}

fn longest(command: &Command, policy: &Policy) -> Duration {
    let action = policy.limits.action_timeout.duration();
    match command {
        Command::Batch(batch) => batch.steps.iter().map(|step| longest(step, policy)).sum(),
        Command::WaitFor(_) => action + Duration::from_secs(50),
        _ if command.grant() == Some(Grant::Diagnostics) => 3 * action + DIAGNOSIS_DEADLINE,
        _ => 3 * action,
    }
}

/// Whether a write can leave during this command with no further call.
fn may_write(command: &Command, policy: &Policy) -> bool {
    match (command, command.effect()) {
        (Command::Batch(batch), _) => batch.steps.iter().any(|step| may_write(step, policy)),
        (Command::WriteFile(_), _) | (_, Effect::Reads) => false,
        (Command::HandleDialog(_), _) | (_, Effect::Acts) => true,
        (_, Effect::Moves) => policy.actions.mode == ActionMode::Allow,
    }
}

/// For a command whose browser went before it had said what it sent.
fn note_lost_write(Response { result, records, .. }: &mut Response) {
    if let StepResult::Failed(failure) = result {
        failure.message +=
            " A write may have left: check at the site before you repeat the action.";
    }
    if matches!(&records.release, Some(Release::Ended(delivery)) if delivery.is_final()) {
        return;
    }
    let reason = "its browser was lost during the call";
    records.release = Some(Release::Ended(Delivery::unknown(reason)));
    let entry = Guarded::new("*".into(), "*".into(), Disposition::Sent, reason.into());
    records.guarded.push(Guarded { delivery: Some(Delivery::unknown(reason)), ..entry });
}

pub fn endpoint_of(session: &Session) -> Result<&Endpoint, Failure> {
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
