//! The one path for every call.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use cloche_protocol::commands::{TabAction, Tabs};
use cloche_protocol::link::{Endpoint, Link, LinkError};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Command, Event, Failure, Image, Reply, TabInfo};
use cloche_sessions::{Backend, Phase, Session};
use futures::Stream;
use prometheus::{HistogramVec, register_histogram_vec};
use serde_json::Value;
use tokio::sync::broadcast::error::RecvError;

use crate::arguments::take_text;
use crate::links::{CONNECT_DEADLINE, Links};
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::{Arguments, Connection, Form, Profile, Tool, bounds, catalogue, render};

const MAX_KEY_BYTES: usize = 200;
/// HTTP refuses a larger body by itself, and stdio does not.
const MAX_ARGUMENT_BYTES: usize = 1024 * 1024;

static CALLS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "Tool calls, by tool and by ok or the failure's code.";
    let buckets = vec![0.01, 0.05, 0.25, 1.0, 5.0, 30.0];
    register_histogram_vec!("cloche_tool_call_seconds", help, &["tool", "code"], buckets)
        .expect("a new metric")
});

pub struct Tools {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) links: Links,
    profile: Profile,
}

/// What the transport knows about a call.
#[derive(Clone, Default)]
pub struct Call {
    pub session_id: Option<String>,
    pub connection: Option<Connection>,
    pub caller: cloche_policy::identity::Identity,
    pub idempotency_key: Option<String>,
    /// Where the caller reaches this gateway over HTTP. Without it, files are MCP resources.
    pub base_url: Option<String>,
}

/// A tool's result.
pub struct Answer {
    pub text: String,
    pub image: Option<Image>,
    /// An alias answers in JSON, of which `text` is the text.
    pub json: Option<Value>,
    pub failure: Option<Failure>,
}

impl Tools {
    pub fn new(backend: Arc<dyn Backend>, profile: Profile) -> Self {
        Self { backend, links: Links::default(), profile }
    }

    /// The profile's tools, less those that no policy grants.
    pub fn listed(&self) -> impl Iterator<Item = &'static Tool> {
        let policies = self.backend.policies();
        catalogue().iter().filter(move |tool| {
            let granted = |grant| policies.iter().any(|it| it.actions.grants.contains(&grant));
            tool.profile <= self.profile && tool.grant.is_none_or(granted)
        })
    }

    /// Calls a tool by its name or an alias. Fails only when there is no such tool.
    pub async fn call(
        &self,
        name: &str,
        arguments: Arguments,
        call: Call,
    ) -> Result<Answer, Failure> {
        let (tool, form) = catalogue::find(name)?;
        let base_url = call.base_url.clone();
        let (outcome, json) = self.perform(tool, form, arguments, call).await;
        let text = match &json {
            Ok(Some(json)) => json.to_string(),
            other => render::text(&outcome, other.as_ref().err(), base_url.as_deref()),
        };
        let failure = json.as_ref().err().cloned();
        Ok(Answer { text, image: outcome.reply.image, json: json.ok().flatten(), failure })
    }

    /// Calls one of a tool's forms.
    pub async fn call_form(
        &self,
        tool: &Tool,
        form: &Form,
        arguments: Arguments,
        call: Call,
    ) -> Result<Value, Failure> {
        Ok(self.perform(tool, Some(form), arguments, call).await.1?.unwrap_or_default())
    }

    async fn perform(
        &self,
        tool: &Tool,
        form: Option<&Form>,
        mut arguments: Arguments,
        mut call: Call,
    ) -> (Outcome, Result<Option<Value>, Failure>) {
        let started = Instant::now();
        let mut outcome = Outcome::default();
        let result = async {
            call.take_from(&mut arguments)?;
            let request = match form {
                Some(form) => (form.parser)(arguments.clone())?,
                None => tool.parse(std::mem::take(&mut arguments))?,
            };
            self.run(request, &call, &mut outcome).await?;
            Ok(form.map(|form| (form.shape)(&arguments, &outcome)))
        };
        let result: Result<_, Failure> = result.await;
        if let Err(Failure { so_far: Some(so_far), .. }) = &result {
            outcome.absorb(Reply::clone(so_far));
        }
        let code = result.as_ref().map_or_else(|failure| failure.code.to_string(), |_| "ok".into());
        let took = started.elapsed();
        CALLS.with_label_values(&[tool.name, &code]).observe(took.as_secs_f64());
        // Arguments and answers stay out of the log: they hold passwords and page content.
        let (session, millis) = (outcome.session_id(), took.as_millis() as u64);
        tracing::info!(tool = tool.name, session, code, millis, "call");
        (outcome, result)
    }

    async fn run(
        &self,
        request: Request,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let key = call.idempotency_key.as_deref();
        match request {
            Request::Page(command) => {
                let session = self.session_for(&command, call, outcome).await?;
                let reply = self.command(outcome.session.insert(session), &command, key).await?;
                outcome.absorb(reply);
            }
            Request::BackgroundTab(url) => {
                let session = outcome.session.insert(self.existing_session(call).await?);
                outcome.reply = self.open_behind(session, url, key).await?;
            }
            Request::Create(asked, look) => {
                let session = outcome.session.insert(self.create(asked).await?);
                outcome.opened = true;
                // The session exists, so its caller must learn of it whatever its first page does.
                outcome.reply =
                    self.command(session, &look, None).await.unwrap_or_else(|failure| {
                        let mut reply = failure.so_far.as_deref().cloned().unwrap_or_default();
                        reply.notices.push(failure.to_string());
                        reply
                    });
            }
            Request::List => outcome.sessions = Some(self.list().await?),
            Request::Get => {
                let session = self.existing_session(call).await?;
                outcome.sessions = Some(vec![(session.clone(), self.page_of(&session).await)]);
                outcome.session = Some(session);
            }
            Request::Close => {
                let session = outcome.session.insert(self.existing_session(call).await?);
                self.backend.close(&session.id).await?;
                outcome.closed = true;
            }
        }
        Ok(())
    }

    /// No command reaches a browser but through here.
    pub(crate) async fn command(
        &self,
        session: &Session,
        command: &Command,
        idempotency_key: Option<&str>,
    ) -> Result<Reply, Failure> {
        let endpoint = endpoint_of(session)?;
        let policy = self.policy_of(session)?;
        command.check(&policy)?;
        let key = self.backend.gateway_key();
        let extras = cloche_protocol::Extras {
            idempotency_key: idempotency_key.map(str::to_owned),
            ..Default::default()
        };
        match self.links.run(endpoint, key, command, &extras, &policy).await {
            Ok(reply) => bounds::reply(reply),
            Err(error) => Err(self.explain(session, error).await),
        }
    }

    async fn open_behind(
        &self,
        session: &Session,
        url: Option<String>,
        key: Option<&str>,
    ) -> Result<Reply, Failure> {
        let tabs = |action, index, url| Command::from(Tabs { action, index, url });
        let before = self.command(session, &tabs(TabAction::List, None, None), None).await?;
        let before = serde_json::from_value::<Vec<TabInfo>>(before.data["tabs"].clone());
        let active = before.unwrap_or_default().iter().find(|tab| tab.active).map(|tab| tab.index);
        self.command(session, &tabs(TabAction::New, None, url), key).await?;
        self.command(session, &tabs(TabAction::Select, active, None), None).await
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
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bounds::failure(Failure::new(Code::Unavailable, format!("{error}. {advice}")))
    }

    /// A session's events from now until it ends.
    pub async fn events(&self, id: &str) -> Result<impl Stream<Item = Event> + use<>, Failure> {
        let session = self.session(id).await?;
        let endpoint = endpoint_of(&session)?;
        // A link of its own, which closes when the watcher leaves.
        let watch = async {
            let key = self.backend.gateway_key();
            let link = Link::connect(endpoint, key, Scope::Drive, CONNECT_DEADLINE).await?;
            Ok((link.watch(CONNECT_DEADLINE).await?, link))
        };
        let watching = match watch.await {
            Ok(watching) => watching,
            Err(error) => return Err(self.explain(&session, error).await),
        };
        Ok(futures::stream::unfold(watching, |(mut events, link)| async {
            let event = match events.recv().await {
                Ok(event) => event,
                Err(RecvError::Lagged(_)) => Event { kind: "lagged".into(), data: Value::Null },
                Err(RecvError::Closed) => return None,
            };
            Some((event, (events, link)))
        }))
    }
}

impl Call {
    /// Moves the arguments that every tool takes to here.
    fn take_from(&mut self, arguments: &mut Arguments) -> Result<(), Failure> {
        if serde_json::to_vec(arguments).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
            return Err(Failure::new(Code::LimitExceeded, "the arguments are over 1 MiB."));
        }
        if let Some(named) = take_text(arguments, "session_id")?
            && *self.session_id.get_or_insert_with(|| named.clone()) != named
        {
            return Err(Failure::invalid("session_id differs from the session in the path."));
        }
        if let Some(key) = take_text(arguments, "idempotency_key")? {
            self.idempotency_key = Some(key);
        }
        if self.idempotency_key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Failure::invalid(format!(
                "the idempotency key is over {MAX_KEY_BYTES} bytes."
            )));
        }
        Ok(())
    }
}

fn endpoint_of(session: &Session) -> Result<&Endpoint, Failure> {
    session.endpoint.as_ref().ok_or_else(|| {
        let (id, reason) = (&session.id, session.reason.as_deref().unwrap_or("it is starting"));
        let reason = reason.trim_end_matches('.');
        bounds::failure(match session.phase {
            Phase::Failed => Failure::new(
                Code::SessionFailed,
                format!("session {id} has failed: {reason}. Open a new one."),
            ),
            _ => Failure::new(
                Code::Unavailable,
                format!("session {id} is not ready: {reason}. Try again shortly."),
            ),
        })
    })
}
