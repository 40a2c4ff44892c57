//! The router between Chromium's one pipe and its many callers and sessions.
//!
//! Commands are typed. Replies and events stay JSON and are read field by field, so that nothing a
//! newer Chromium sends can fail to decode and leave a call hanging.

mod clients;
mod framing;
mod taps;

use std::collections::HashMap;

use chromiumoxide_types::Command;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

pub use self::clients::{ClientMessage, ClientSession, MAX_BACKLOG_BYTES};
pub use self::framing::well_formed;
use self::framing::{Frame, read_frame};
use crate::text::field;

const MAX_MESSAGE_BYTES: usize = 64 * 1024 * 1024;
const MAX_QUEUED_COMMANDS: usize = 4096;

/// Stands for the session of the browser itself.
pub const BROWSER: &str = "";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CdpError {
    #[error("the browser has exited")]
    Closed,
    #[error("the tab or frame has gone")]
    Detached,
    #[error("the page's renderer crashed")]
    Crashed,
    #[error("the answer is too large")]
    TooLarge,
    #[error("{0}")]
    Refused(String),
}

pub struct Event<'a> {
    pub session: &'a str,
    pub method: &'a str,
    pub params: &'a Value,
}

type Caller = oneshot::Sender<Result<Value, CdpError>>;

#[derive(Default)]
struct Routes {
    last_id: u64,
    waiting: HashMap<u64, (String, Caller)>,
    clients: clients::ClientSessions,
    taps: taps::Taps,
    closed: bool,
}

pub struct Cdp {
    routes: Mutex<Routes>,
    outgoing: mpsc::Sender<Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(default)]
    session_id: &'a str,
    #[serde(default)]
    method: &'a str,
    #[serde(borrow, alias = "result")]
    params: Option<&'a RawValue>,
    error: Option<Value>,
}

impl Cdp {
    pub fn new(mut pipe: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (outgoing, mut queue) = mpsc::channel::<Vec<u8>>(MAX_QUEUED_COMMANDS);
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && pipe.write_all(&message).await.is_ok()
            {}
        });
        Self { routes: Mutex::default(), outgoing }
    }

    /// Queues the command at once, so commands reach Chromium in the order of these calls.
    pub fn send<C: Command>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<Value, CdpError>> + use<C> {
        self.send_raw(session, &command.identifier(), json!(command))
    }

    /// For a command whose answer does not matter.
    pub fn post(&self, session: &str, command: impl Command) {
        drop(self.send(session, command));
    }

    pub fn send_raw(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, CdpError>> + use<> {
        let (answer, answered) = oneshot::channel();
        let mut routes = self.routes.lock();
        let params = if params.is_null() { json!({}) } else { params };
        if let Some(id) = self.queue(&mut routes, session, method, params) {
            routes.waiting.retain(|_, (_, answer)| !answer.is_closed());
            routes.waiting.insert(id, (session.to_owned(), answer));
        }
        async { answered.await.unwrap_or(Err(CdpError::Closed)) }
    }

    /// Gives the command's id, unless the pipe is closed or full.
    fn queue(
        &self,
        routes: &mut Routes,
        session: &str,
        method: &str,
        params: impl Serialize,
    ) -> Option<u64> {
        #[derive(Serialize)]
        struct Message<'a, P> {
            id: u64,
            method: &'a str,
            params: P,
            #[serde(rename = "sessionId", skip_serializing_if = "str::is_empty")]
            session: &'a str,
        }
        routes.last_id += 1;
        let id = routes.last_id;
        let mut message = serde_json::to_vec(&Message { id, method, params, session }).ok()?;
        message.push(0);
        (!routes.closed && self.outgoing.try_send(message).is_ok()).then_some(id)
    }

    /// Reads until the pipe closes. An event is handled before any later reply is delivered.
    pub async fn read(&self, pipe: impl AsyncRead + Unpin, on_event: impl Fn(Event)) {
        let mut pipe = BufReader::with_capacity(64 * 1024, pipe);
        while let Ok(Some(frame)) = read_frame(&mut pipe, MAX_MESSAGE_BYTES).await {
            match frame {
                Frame::Whole(text) => self.route(&text, &on_event),
                Frame::TooLarge { id: Some(id) } => {
                    self.routes.lock().clients.answer_too_large(id);
                    self.answer(id, Err(CdpError::TooLarge));
                }
                Frame::TooLarge { id: None } => {}
            }
        }
        *self.routes.lock() = Routes { closed: true, ..Routes::default() };
    }

    fn route(&self, text: &str, on_event: impl Fn(Event)) {
        let Ok(incoming) = serde_json::from_str::<Incoming>(text) else { return };
        if self.routes.lock().clients.take(&incoming) {
            return;
        }
        let body = incoming.params.map_or(Ok(Value::Null), |raw| serde_json::from_str(raw.get()));
        if let Some(id) = incoming.id {
            let outcome = match incoming.error {
                Some(error) => Err(CdpError::Refused(field(&error, "message").to_owned())),
                None => body.map_err(|_| CdpError::TooLarge),
            };
            return self.answer(id, outcome);
        }
        let params = body.unwrap_or_default();
        let event =
            Event { session: incoming.session_id, method: incoming.method, params: &params };
        if !self.pass_to_tap(&event) {
            on_event(Event { ..event });
        }
        match event.method {
            "Target.detachedFromTarget" => {
                self.fail_calls(field(&params, "sessionId"), &CdpError::Detached)
            }
            "Inspector.targetCrashed" => self.fail_calls(event.session, &CdpError::Crashed),
            _ => {}
        }
    }

    fn answer(&self, id: u64, outcome: Result<Value, CdpError>) {
        if let Some((_, answer)) = self.routes.lock().waiting.remove(&id) {
            let _ = answer.send(outcome);
        }
    }

    fn fail_calls(&self, session: &str, error: &CdpError) {
        for (_, (_, answer)) in self.routes.lock().waiting.extract_if(|_, (own, _)| own == session)
        {
            let _ = answer.send(Err(error.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_reply_is_lost_to_what_a_newer_chromium_sends() {
        let cdp = Cdp::new(tokio::io::sink());
        let calls = [(); 5].map(|()| cdp.send_raw("tab", "Any.method", Value::Null));
        let nested = format!("{}{}", "[".repeat(500), "]".repeat(500));
        let stream = [
            r#"{"method":"Future.event","params":{"kind":"new"},"novel":1}"#,
            "not json",
            r#"{"id":1,"result":{"state":"unheard-of"},"novel":[]}"#,
            r#"{"id":2,"result":{"text":"\ud83d"}}"#,
            &format!(r#"{{"id":3,"result":{nested}}}"#),
            r#"{"method":"Inspector.targetCrashed","sessionId":"other"}"#,
            r#"{"id":4,"error":{"code":1,"message":"no"}}"#,
            "",
        ]
        .join("\0");
        cdp.read(stream.as_bytes(), |_| {}).await;
        assert_eq!(
            futures::future::join_all(calls).await,
            [
                Ok(json!({"state": "unheard-of"})),
                Ok(json!({"text": "\u{fffd}"})),
                Err(CdpError::TooLarge),
                Err(CdpError::Refused("no".into())),
                Err(CdpError::Closed),
            ]
        );
    }
}
