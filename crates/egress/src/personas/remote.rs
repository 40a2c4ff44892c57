//! How a cluster's proxy asks its gateway for a persona. Both ways are sealed, and an answer opens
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
use cloche_protocol::tokens::SigningKey;
use reqwest::Url;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use super::{LOOKUP_DEADLINE, PersonaSource, Personas, Upstream};

const PATH: &str = "/personas";
const MAX_BODY_BYTES: usize = 16 * 1024;
/// A page's connections share one question.
const FRESH: Duration = Duration::from_secs(1);

type Answer = Result<Option<Upstream>, String>;
type Fault = Box<dyn std::error::Error + Send + Sync>;

impl Personas {
    /// Asks the gateway that runs [`crate::serve_proxies`] with the same `key`.
    pub fn of_gateway(gateway: &Url, key: SigningKey) -> io::Result<Self> {
        let url = gateway.join(PATH).map_err(io::Error::other)?;
        let client = crate::report::client(LOOKUP_DEADLINE)?;
        let personas = Self::default();
        personas.set(Arc::new(Gateway { client, url, key, recent: Mutex::default() }));
        Ok(personas)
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
impl PersonaSource for Gateway {
    async fn find(&self, namespace: &str, name: &str) -> Answer {
        let persona = [namespace, name].map(str::to_owned);
        let mut recent = self.recent.lock().await;
        recent.retain(|_, (heard, _)| heard.elapsed() < FRESH);
        if let Some((_, answer)) = recent.get(&persona) {
            return answer.clone();
        }
        let answer = self.ask(&persona).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "cannot ask the gateway for a persona");
            Err("the egress proxy has no answer from the gateway. Try again.".into())
        });
        recent.insert(persona, (Instant::now(), answer.clone()));
        answer
    }
}

impl Gateway {
    async fn ask(&self, persona: &[String; 2]) -> Result<Answer, Fault> {
        let question = self.key.seal(serde_json::to_vec(persona)?, PATH.as_bytes())?;
        let request = self.client.post(self.url.clone()).body(question.clone());
        let mut response = request.send().await?.error_for_status()?;
        let mut sealed = Vec::new();
        while sealed.len() <= MAX_BODY_BYTES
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

pub(crate) fn routes(key: SigningKey, personas: Personas) -> Router {
    Router::new().route(PATH, post(answer)).with_state(Arc::new((key, personas)))
}

async fn answer(
    State(shared): State<Arc<(SigningKey, Personas)>>,
    request: Request,
) -> Result<Vec<u8>, StatusCode> {
    let (key, personas) = &*shared;
    let question = timeout(LOOKUP_DEADLINE, to_bytes(request.into_body(), MAX_BODY_BYTES)).await;
    let question = question.map_err(|_| StatusCode::REQUEST_TIMEOUT)?;
    let question = question.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let persona = key.unseal(&question, PATH.as_bytes()).ok_or(StatusCode::UNAUTHORIZED)?;
    let [namespace, name]: [String; 2] =
        serde_json::from_slice(&persona).map_err(|_| StatusCode::BAD_REQUEST)?;
    let answer = serde_json::to_vec(&personas.find(&namespace, &name).await).ok();
    answer.and_then(|it| key.seal(it, &question).ok()).ok_or(StatusCode::INTERNAL_SERVER_ERROR)
}
