//! The caller's end of the link. It takes nothing that a browser says on trust.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{SinkExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};

use super::tls::{self, Fingerprint};
use super::wire::{BIND, BindParams, Incoming, Request, STATUS, WATCH};
use crate::tokens::{Scope, SigningKey};
use crate::{Event, Extras, Failure, Response, Status};

pub type Socket = WebSocketStream<TlsStream<TcpStream>>;
type Caller = oneshot::Sender<Result<Value, Failure>>;

const MAX_EVENT_BYTES: usize = 64 * 1024;

/// Where a browser listens, and how to know it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    /// `HOST:PORT`.
    pub address: String,
    pub pod_id: String,
    /// `None` accepts any certificate. That is for the controller's first contact alone.
    pub fingerprint: Option<Fingerprint>,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    /// Nothing was sent, so it is safe to try again.
    #[error("cannot reach the browser: {0}")]
    Unreachable(String),
    /// The command may or may not have run.
    #[error("the link to the browser broke during the call")]
    Broken,
    #[error("the browser did not answer within {0:?}")]
    Timeout(Duration),
    #[error("the browser's answer cannot be read: {0}")]
    Garbled(#[from] serde_json::Error),
    #[error(transparent)]
    Refused(#[from] Failure),
}

/// An open link. Calls may overlap. It closes when its last clone is dropped.
#[derive(Clone)]
pub struct Link {
    calls: mpsc::Sender<(Request, Caller)>,
    events: broadcast::WeakSender<Event>,
    fingerprint: Fingerprint,
}

impl Endpoint {
    /// Opens the bare socket, for a caller that speaks CDP itself. Boxed, so that it is compiled once.
    pub fn open<'a>(
        &'a self,
        key: &'a SigningKey,
        scope: Scope,
        within: Duration,
    ) -> BoxFuture<'a, Result<Socket, LinkError>> {
        Box::pin(async move {
            match timeout(within, self.handshake(key, scope)).await {
                Ok(opened) => opened.map_err(|cause| LinkError::Unreachable(cause.to_string())),
                Err(_) => Err(LinkError::Unreachable(format!("no answer within {within:?}"))),
            }
        })
    }

    async fn handshake(
        &self,
        key: &SigningKey,
        scope: Scope,
    ) -> Result<Socket, Box<dyn Error + Send + Sync>> {
        let stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        let connector = TlsConnector::from(Arc::new(tls::client(tls::Pinned::Certificate(
            self.fingerprint.clone(),
        ))?));
        let stream = connector.connect("browser".try_into()?, stream).await?;
        let request = ClientRequestBuilder::new(format!("ws://{}/", self.address).parse()?)
            .with_header(
                "Authorization",
                format!("Bearer {}", key.pod_token(&self.pod_id, scope)?),
            );
        let config = Some(super::socket_config(match scope {
            Scope::Cdp => super::MAX_RAW_MESSAGE_BYTES,
            Scope::Control | Scope::Drive => super::MAX_MESSAGE_BYTES,
        }));
        Ok(tokio_tungstenite::client_async_with_config(request, stream, config).await?.0)
    }
}

impl Link {
    pub async fn connect(
        endpoint: &Endpoint,
        key: &SigningKey,
        scope: Scope,
        within: Duration,
    ) -> Result<Self, LinkError> {
        Self::over(endpoint.open(key, scope, within).await?)
    }

    fn over(socket: Socket) -> Result<Self, LinkError> {
        let certificate = socket.get_ref().get_ref().1.peer_certificates().and_then(<[_]>::first);
        let fingerprint = certificate.map(|it| Fingerprint::of(it)).ok_or(LinkError::Broken)?;
        let (calls, queue) = mpsc::channel(64);
        let events = broadcast::Sender::new(64);
        let link = Self { calls, events: events.downgrade(), fingerprint };
        tokio::spawn(exchange(socket, queue, events));
        Ok(link)
    }

    /// The certificate that the browser showed.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    pub fn is_closed(&self) -> bool {
        self.calls.is_closed()
    }

    pub async fn status(&self, within: Duration) -> Result<Status, LinkError> {
        self.call(STATUS, json!({}), Extras::default(), within).await
    }

    /// Takes what [`SigningKey::binding`] made. The start address loads after the answer, and
    /// commands wait for it.
    pub async fn bind(&self, binding: String, within: Duration) -> Result<Status, LinkError> {
        self.call(BIND, BindParams { binding }, Extras::default(), within).await
    }

    /// A command that fails is answered all the same. An error is the link's, or the request's.
    pub async fn send(
        &self,
        method: &str,
        params: impl Serialize,
        extras: Extras,
        within: Duration,
    ) -> Result<Response, LinkError> {
        self.call(method, params, extras, within).await
    }

    /// The session's events from now on. The receiver closes with the link.
    pub async fn watch(&self, within: Duration) -> Result<broadcast::Receiver<Event>, LinkError> {
        let events = self.events.upgrade().ok_or(LinkError::Broken)?.subscribe();
        self.call::<Value>(WATCH, json!({}), Extras::default(), within).await?;
        Ok(events)
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        extras: Extras,
        within: Duration,
    ) -> Result<T, LinkError> {
        let request = Request {
            method: method.to_owned(),
            params: serde_json::to_value(params)?,
            extras,
            ..Request::default()
        };
        let (answer, answered) = oneshot::channel();
        let round_trip = async {
            let queued = self.calls.send((request, answer)).await;
            queued.map_err(|_| LinkError::Unreachable("the link has closed".into()))?;
            answered.await.map_err(|_| LinkError::Broken)
        };
        let result =
            timeout(within, round_trip).await.map_err(|_| LinkError::Timeout(within))???;
        Ok(serde_json::from_value(result)?)
    }
}

/// Ends at the first fault. That drops the waiting answers, so no call is left hanging.
async fn exchange(
    mut socket: Socket,
    mut queue: mpsc::Receiver<(Request, Caller)>,
    events: broadcast::Sender<Event>,
) -> Option<()> {
    const SEND_DEADLINE: Duration = Duration::from_secs(30);
    let mut waiting = HashMap::<u64, Caller>::new();
    let mut last_id = 0;
    loop {
        tokio::select! {
            call = queue.recv() => {
                let (mut request, answer) = call?;
                last_id += 1;
                request.id = last_id;
                waiting.retain(|_, answer| !answer.is_closed());
                waiting.insert(last_id, answer);
                let message = Message::text(serde_json::to_string(&request).ok()?);
                timeout(SEND_DEADLINE, socket.send(message)).await.ok()?.ok()?;
            }
            message = socket.next() => {
                let Message::Text(text) = message?.ok()? else { continue };
                let incoming: Incoming = serde_json::from_str(&text).ok()?;
                if let Some(answer) = incoming.id.and_then(|id| waiting.remove(&id)) {
                    let _ = answer.send(incoming.error.map_or(Ok(incoming.result), |error| Err(error.data)));
                } else if let Some(event) = incoming.params.filter(|_| text.len() <= MAX_EVENT_BYTES) {
                    let _ = events.send(event);
                }
            }
        }
    }
}
