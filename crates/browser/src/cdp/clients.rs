//! The sessions of an outside client. Their events and answers go to it unread, in the
//! order in which Chromium sent them, and never to our own state.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToBrowserTargetParams, DetachFromTargetParams,
};
use cloche_protocol::link::MAX_RAW_MESSAGE_BYTES;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{BROWSER, Cdp, CdpError, Incoming};
use crate::text::field;

pub const MAX_BACKLOG_BYTES: usize = 64 * 1024 * 1024;
/// What a message costs besides its body.
const ENVELOPE_BYTES: usize = 256;

pub enum ClientMessage {
    Event { session: String, method: String, params: String },
    Answer { id: u64, outcome: Result<String, Value> },
}

/// A browser session of a client's own, with all that it attaches to. They end when it is dropped.
pub struct ClientSession {
    cdp: Arc<Cdp>,
    pub root: String,
    inbound: mpsc::UnboundedReceiver<ClientMessage>,
    backlog: Arc<AtomicUsize>,
}

#[derive(Default)]
pub(super) struct ClientSessions {
    /// The root of each such session. It stays until Chromium has detached that root, so that a
    /// late event is not taken for one of ours.
    roots: HashMap<String, String>,
    inboxes: HashMap<String, (mpsc::UnboundedSender<ClientMessage>, Arc<AtomicUsize>)>,
    /// The session of each call that has no answer yet.
    calls: HashMap<u64, String>,
}

impl ClientMessage {
    fn bytes(&self) -> usize {
        match self {
            Self::Event { params: body, .. } | Self::Answer { outcome: Ok(body), .. } => {
                ENVELOPE_BYTES + body.len()
            }
            Self::Answer { .. } => ENVELOPE_BYTES,
        }
    }
}

impl ClientSessions {
    /// True if the message was only for a client.
    pub fn take(&mut self, incoming: &Incoming) -> bool {
        let body = incoming.params.map_or("{}", RawValue::get);
        let fits = body.len() + ENVELOPE_BYTES <= MAX_RAW_MESSAGE_BYTES;
        if let Some(id) = incoming.id {
            let outcome = || match &incoming.error {
                Some(error) => Err(error.clone()),
                None if fits => Ok(body.to_owned()),
                None => Err(too_large()),
            };
            return self.answer(id, outcome);
        }
        let (session, method) = (incoming.session_id, incoming.method);
        let event = |session: &str| ClientMessage::Event {
            session: session.to_owned(),
            method: method.to_owned(),
            params: body.to_owned(),
        };
        let child = || {
            let params = serde_json::from_str(body).unwrap_or_default();
            field(&params, "sessionId").to_owned()
        };
        let Some(root) = self.roots.get(session).cloned() else {
            if method == "Target.detachedFromTarget" && !self.roots.is_empty() {
                let gone = child();
                self.roots.retain(|_, root| *root != gone);
            }
            // Downloads are ours to manage, so only we are told of them.
            if session == BROWSER && method.starts_with("Browser.download") {
                let roots: Vec<_> = self.inboxes.keys().cloned().collect();
                roots.iter().for_each(|root| self.deliver(root, event(root)));
            }
            return false;
        };
        if method == "Target.attachedToTarget" {
            self.roots.insert(child(), root.clone());
        }
        if fits {
            self.deliver(&root, event(session));
        }
        true
    }

    pub fn answer_too_large(&mut self, id: u64) {
        self.answer(id, || Err(too_large()));
    }

    fn answer(&mut self, id: u64, outcome: impl FnOnce() -> Result<String, Value>) -> bool {
        let Some(session) = self.calls.remove(&id) else { return false };
        if let Some(root) = self.roots.get(&session).cloned() {
            self.deliver(&root, ClientMessage::Answer { id, outcome: outcome() });
        }
        true
    }

    fn deliver(&mut self, root: &str, inbound: ClientMessage) {
        let Some((inbox, backlog)) = self.inboxes.get(root) else { return };
        let bytes = inbound.bytes();
        if backlog.fetch_add(bytes, Ordering::Relaxed) + bytes > MAX_BACKLOG_BYTES
            || inbox.send(inbound).is_err()
        {
            self.inboxes.remove(root);
        }
    }
}

fn too_large() -> Value {
    let most = MAX_RAW_MESSAGE_BYTES >> 20;
    let message = format!("limit_exceeded: the answer is over {most} MiB. Ask for less of it.");
    json!({ "code": -32000, "message": message })
}

impl ClientSession {
    pub async fn open(cdp: Arc<Cdp>) -> Result<Self, CdpError> {
        let attached = cdp.send(BROWSER, AttachToBrowserTargetParams {}).await?;
        let root = field(&attached, "sessionId").to_owned();
        let ((inbox, inbound), backlog) =
            (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
        {
            let clients = &mut cdp.routes.lock().clients;
            clients.roots.insert(root.clone(), root.clone());
            clients.inboxes.insert(root.clone(), (inbox, backlog.clone()));
        }
        Ok(Self { cdp, root, inbound, backlog })
    }

    /// Gives the id that the answer will have.
    pub fn send(&self, session: &str, method: &str, params: impl Serialize) -> Option<u64> {
        let mut routes = self.cdp.routes.lock();
        let id = self.cdp.queue(&mut routes, session, method, params)?;
        routes.clients.calls.insert(id, session.to_owned());
        Some(id)
    }

    /// `None` once the client has fallen too far behind, or the browser has exited.
    pub async fn next(&mut self) -> Option<ClientMessage> {
        if self.inbound.is_closed() {
            return None;
        }
        let inbound = self.inbound.recv().await?;
        self.backlog.fetch_sub(inbound.bytes(), Ordering::Relaxed);
        Some(inbound)
    }

    /// For a session that Chromium has detached.
    pub fn forget(&self, session: &str) {
        let clients = &mut self.cdp.routes.lock().clients;
        clients.roots.remove(session);
        clients.calls.retain(|_, own| own != session);
    }
}

impl Drop for ClientSession {
    fn drop(&mut self) {
        {
            let ClientSessions { roots, inboxes, calls } = &mut self.cdp.routes.lock().clients;
            inboxes.remove(&self.root);
            calls.retain(|_, session| roots.get(session).is_some_and(|root| *root != self.root));
        }
        let session_id = Some(self.root.clone().into());
        self.cdp.post(BROWSER, DetachFromTargetParams { session_id });
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test]
    async fn a_client_that_falls_behind_is_dropped_and_its_events_never_become_ours() {
        let cdp = Arc::new(Cdp::new(tokio::io::sink()));
        let (mut chromium, pipe) = tokio::io::duplex(1 << 20);
        let client = async {
            let (client, _) = tokio::join!(biased; ClientSession::open(cdp.clone()), chromium.write_all(b"{\"id\":1,\"result\":{\"sessionId\":\"root\"}}\0"));
            let mut client = client.unwrap();
            let event = b"{\"method\":\"Page.any\",\"sessionId\":\"root\"}\0";
            chromium.write_all(event).await.unwrap();
            assert!(client.next().await.is_some());

            client.backlog.store(MAX_BACKLOG_BYTES, Ordering::Relaxed);
            chromium.write_all(&event.repeat(2)).await.unwrap();
            assert!(client.next().await.is_none());
            drop(client);
            chromium.write_all(event).await.unwrap();
            drop(chromium);
        };
        tokio::join!(client, cdp.read(pipe, |event| panic!("{} reached us", event.method)));
    }
}
