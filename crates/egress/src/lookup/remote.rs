//! How a cluster's proxy asks its gateway. Both ways are sealed, and an answer opens
//! only with its own question, so an old one cannot be played again.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::routing::post;
use cloche_policy::AllowRule;
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};
use cloche_protocol::tokens::SigningKey;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::{LOOKUP_DEADLINE, Lookup, LookupSource, Upstream};

const PATH: &str = "/lookups";
const MAX_QUESTION_BYTES: usize = 256 * 1024;
/// Room for the few approved requests that a session has not sent yet.
const MAX_ANSWER_BYTES: usize = 32 * 1024 * 1024;
/// A page's connections share one question.
const FRESH: Duration = Duration::from_secs(1);

type Answer = Result<Option<Upstream>, String>;
type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Serialize, Deserialize)]
enum Question {
    Persona([String; 2]),
    /// For a namespace, a policy and a session.
    OpenedHosts([String; 3]),
    Tickets(String),
    Spend(Spending),
    GiveBack(Spending),
    AddTicket(String, Box<TicketScope>),
    /// For a namespace, a policy and a Secret.
    ClientCertificate([String; 3]),
}

impl Lookup {
    /// Asks the gateway that runs [`crate::serve_proxies`] with the same `key`.
    pub fn of_gateway(gateway: &Url, key: SigningKey) -> io::Result<Self> {
        let url = gateway.join(PATH).map_err(io::Error::other)?;
        let client = crate::report::client(LOOKUP_DEADLINE)?;
        let lookup = Self::default();
        lookup.set(Arc::new(Gateway { client, url, key, recent: Mutex::default() }));
        Ok(lookup)
    }
}

struct Gateway {
    client: reqwest::Client,
    url: Url,
    key: SigningKey,
    /// By namespace and name.
    recent: Mutex<HashMap<[String; 2], (Instant, Answer)>>,
}

#[async_trait]
impl LookupSource for Gateway {
    async fn persona(&self, namespace: &str, name: &str) -> Answer {
        let persona = [namespace, name].map(str::to_owned);
        let mut recent = self.recent.lock().await;
        recent.retain(|_, (heard, _)| heard.elapsed() < FRESH);
        if let Some((_, answer)) = recent.get(&persona) {
            return answer.clone();
        }
        let answer = self.ask(&Question::Persona(persona.clone())).await;
        recent.insert(persona, (Instant::now(), answer.clone()));
        answer
    }

    /// Never from memory, since a page is loaded as soon as its host is opened.
    async fn opened_hosts(
        &self,
        namespace: &str,
        policy: &str,
        session: &str,
    ) -> Result<Vec<AllowRule>, String> {
        self.ask(&Question::OpenedHosts([namespace, policy, session].map(str::to_owned))).await
    }

    async fn tickets(&self, session: &str) -> Result<Vec<Ticket>, String> {
        self.ask(&Question::Tickets(session.to_owned())).await
    }

    async fn spend(&self, spending: &Spending) -> Result<bool, String> {
        self.ask(&Question::Spend(spending.clone())).await
    }

    async fn give_back(&self, spending: &Spending) -> Result<(), String> {
        self.ask(&Question::GiveBack(spending.clone())).await
    }

    async fn add_ticket(&self, session: &str, scope: &TicketScope) -> Result<(), String> {
        self.ask(&Question::AddTicket(session.to_owned(), scope.clone().into())).await
    }

    async fn client_certificate(
        &self,
        namespace: &str,
        policy: &str,
        secret: &str,
    ) -> Result<ClientCertificate, String> {
        self.ask(&Question::ClientCertificate([namespace, policy, secret].map(str::to_owned))).await
    }
}

impl Gateway {
    async fn ask<T: DeserializeOwned>(&self, question: &Question) -> Result<T, String> {
        self.exchange(question).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot ask the gateway");
            Err("the egress proxy has no answer from the gateway. Try again.".into())
        })
    }

    async fn exchange<T: DeserializeOwned>(&self, question: &Question) -> Result<T, Fault> {
        let question = self.key.seal(serde_json::to_vec(question)?, PATH.as_bytes())?;
        let request = self.client.post(self.url.clone()).body(question.clone());
        let mut response = request.send().await?.error_for_status()?;
        let mut sealed = Vec::new();
        while sealed.len() <= MAX_ANSWER_BYTES
            && let Some(chunk) = response.chunk().await?
        {
            sealed.extend(chunk);
        }
        let answer =
            self.key.unseal(&sealed, &question).ok_or("the answer is not the gateway's")?;
        // The parser's own error could quote a password.
        Ok(serde_json::from_slice(&answer).map_err(|_| "the answer cannot be read")?)
    }
}

pub(crate) fn routes(key: SigningKey, lookup: Lookup) -> Router {
    Router::new().route(PATH, post(answer)).with_state(Arc::new((key, lookup)))
}

async fn answer(
    State(shared): State<Arc<(SigningKey, Lookup)>>,
    request: Request,
) -> Result<Vec<u8>, StatusCode> {
    let (key, lookup) = &*shared;
    let question =
        timeout(LOOKUP_DEADLINE, to_bytes(request.into_body(), MAX_QUESTION_BYTES)).await;
    let question = question.map_err(|_| StatusCode::REQUEST_TIMEOUT)?;
    let question = question.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let opened = key.unseal(&question, PATH.as_bytes()).ok_or(StatusCode::UNAUTHORIZED)?;
    let answer = match serde_json::from_slice(&opened).map_err(|_| StatusCode::BAD_REQUEST)? {
        Question::Persona([namespace, name]) => json!(lookup.persona(&namespace, &name).await),
        Question::OpenedHosts([namespace, policy, session]) => {
            json!(lookup.ask(|it| it.opened_hosts(&namespace, &policy, &session)).await)
        }
        Question::Tickets(session) => json!(lookup.ask(|it| it.tickets(&session)).await),
        Question::Spend(spending) => json!(lookup.ask(|it| it.spend(&spending)).await),
        Question::GiveBack(spending) => json!(lookup.ask(|it| it.give_back(&spending)).await),
        Question::AddTicket(session, scope) => {
            json!(lookup.ask(|it| it.add_ticket(&session, &scope)).await)
        }
        Question::ClientCertificate([namespace, policy, secret]) => {
            json!(lookup.ask(|it| it.client_certificate(&namespace, &policy, &secret)).await)
        }
    };
    key.seal(answer.to_string().into(), &question).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
