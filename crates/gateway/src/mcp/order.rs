//! Running one connection's calls in the order in which they came.
//!
//! rmcp gives each request a task of its own, so the order is known only where it is read.

use std::collections::BTreeMap;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientRequest, GetExtensions, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::sync::watch;

/// The calls that have not ended, by number, each with the session that it names.
type Line = watch::Sender<BTreeMap<u64, Option<Value>>>;

pub(super) struct InOrder<T> {
    transport: T,
    line: Line,
    count: u64,
}

/// A call's place in the line. It leaves when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Ticket(Arc<Place>);

struct Place {
    line: Line,
    number: u64,
    session: Option<Value>,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.line.send_modify(|line| drop(line.remove(&self.number)));
    }
}

impl Ticket {
    /// Only calls that name two different sessions pass each other. The earlier calls' own
    /// deadlines bound the wait.
    pub async fn turn(&self) {
        let Place { line, number, session } = &*self.0;
        let is_apart =
            |other: &Option<Value>| session.is_some() && other.is_some() && other != session;
        let _ = line
            .subscribe()
            .wait_for(|it| it.range(..number).all(|(_, other)| is_apart(other)))
            .await;
    }
}

impl<T> InOrder<T> {
    pub fn new(transport: T) -> Self {
        Self { transport, line: Line::default(), count: 0 }
    }
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for InOrder<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.transport.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let mut message = self.transport.receive().await?;
        if let JsonRpcMessage::Request(sent) = &mut message
            && let ClientRequest::CallToolRequest(call) = &sent.request
        {
            let named = call.params.arguments.as_ref().and_then(|all| all.get("session_id"));
            let session = named.filter(|id| id.as_str().is_some_and(|id| !id.is_empty())).cloned();
            self.count += 1;
            self.line.send_modify(|line| drop(line.insert(self.count, session.clone())));
            let place = Place { line: self.line.clone(), number: self.count, session };
            sent.request.extensions_mut().insert(Ticket(place.into()));
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.transport.close()
    }
}
