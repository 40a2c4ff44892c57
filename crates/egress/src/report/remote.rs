//! The hop from a cluster's proxy to its gateway: one signed POST for each batch.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::routing::post;
use cloche_protocol::tokens::{PublicKey, SigningKey};
use futures::future::BoxFuture;
use reqwest::Url;
use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio::time::timeout;

use super::{Batch, Batches, Reported};
use crate::lookup::{self, Lookup};

const PATH: &str = "/verdicts";
const DEADLINE: Duration = Duration::from_secs(30);
/// More than a full batch of the longest reasons, with every byte escaped.
const MAX_BODY_BYTES: usize = 3 * 1024 * 1024;
const MAX_REQUESTS: usize = 32;
const REMEMBERED_BATCHES: usize = 4096;

impl Batches {
    /// Delivers to the gateway that runs [`serve_proxies`], until the reporters are gone.
    pub async fn post_to(mut self, gateway: &Url, key: &SigningKey) -> io::Result<()> {
        let client = client(DEADLINE)?;
        let url = gateway.join(PATH).map_err(io::Error::other)?;
        while let Some(batch) = self.next().await {
            let body = serde_json::to_vec(&batch)?;
            let attempt = || async {
                let sent = send(&client, &url, key, &body).await;
                sent.map_err(|error| tracing::warn!(%error, "cannot report verdicts yet")).is_ok()
            };
            self.until_stored(&batch, attempt).await;
        }
        Ok(())
    }
}

pub(crate) fn client(deadline: Duration) -> io::Result<reqwest::Client> {
    // The hop is plain HTTP, and the image needs no root certificates for it.
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(deadline);
    client.redirect(reqwest::redirect::Policy::none()).build().map_err(io::Error::other)
}

async fn send(
    client: &reqwest::Client,
    url: &Url,
    key: &SigningKey,
    body: &[u8],
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let request = client.post(url.clone()).bearer_auth(key.verdicts_token(body)?);
    match request.body(body.to_vec()).send().await?.status() {
        StatusCode::NO_CONTENT => Ok(()),
        other => Err(format!("the gateway answered {other}").into()),
    }
}

struct Inbox {
    key: PublicKey,
    audit: mpsc::Sender<Reported>,
    requests: Semaphore,
    stored: Mutex<VecDeque<String>>,
}

/// The gateway's port for proxies that hold `key`. It answers each batch once `audit` has stored
/// it, and answers their lookups.
pub fn serve_proxies(
    listener: TcpListener,
    key: SigningKey,
    audit: mpsc::Sender<Reported>,
    lookup: Lookup,
) -> BoxFuture<'static, io::Result<()>> {
    Box::pin(async move {
        let (requests, stored) = (Semaphore::new(MAX_REQUESTS), Mutex::default());
        let inbox = Arc::new(Inbox { key: key.public().clone(), audit, requests, stored });
        let verdicts = Router::new().route(PATH, post(receive)).with_state(inbox);
        axum::serve(listener, verdicts.merge(lookup::routes(key, lookup))).await
    })
}

async fn receive(
    State(inbox): State<Arc<Inbox>>,
    request: Request,
) -> Result<StatusCode, StatusCode> {
    let _turn = inbox.requests.try_acquire().map_err(|_| StatusCode::TOO_MANY_REQUESTS)?;
    let (head, body) = request.into_parts();
    let token = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = token.and_then(|it| it.strip_prefix("Bearer ")).ok_or(StatusCode::UNAUTHORIZED)?;
    let body = timeout(DEADLINE, to_bytes(body, MAX_BODY_BYTES)).await;
    let body = body.map_err(|_| StatusCode::REQUEST_TIMEOUT)?;
    let body = body.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    inbox.key.verify_verdicts_token(token, &body).map_err(|_| StatusCode::UNAUTHORIZED)?;
    let batch = serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    // In a task of its own, so that a proxy that hangs up leaves no batch stored and forgotten.
    match tokio::spawn(timeout(DEADLINE, inbox.clone().store_once(batch))).await {
        Ok(Ok(true)) => Ok(StatusCode::NO_CONTENT),
        _ => Err(StatusCode::SERVICE_UNAVAILABLE),
    }
}

impl Inbox {
    async fn store_once(self: Arc<Self>, batch: Batch) -> bool {
        let mut stored = self.stored.lock().await;
        if stored.contains(&batch.id) {
            return true;
        }
        if !batch.offer(&self.audit).await {
            return false;
        }
        stored.push_front(batch.id);
        stored.truncate(REMEMBERED_BATCHES);
        true
    }
}
