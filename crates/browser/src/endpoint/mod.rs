//! The browser's one authenticated endpoint. A connection's token decides which half it gets:
//! the `Cloche.*` domain, or standard CDP.

mod domain;
mod standard;

use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::link::{Acceptor, Connection, Request};
use cloche_protocol::tokens::Scope;
use futures::{SinkExt, StreamExt};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Message;

use crate::session::Session;

const MAX_CONNECTIONS: usize = 128;
const MAX_CALLS_PER_CONNECTION: usize = 256;
const SEND_DEADLINE: Duration = Duration::from_secs(30);

pub async fn serve(listener: TcpListener, acceptor: Acceptor, session: Arc<Session>) {
    let (acceptor, slots) = (Arc::new(acceptor), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (acceptor, session) = (acceptor.clone(), session.clone());
        tokio::spawn(async move {
            if let Ok(connection) = acceptor.accept(stream).await {
                converse(connection, session).await;
            }
            drop(slot);
        });
    }
}

/// Ends at the first fault.
async fn converse(connection: Connection, session: Arc<Session>) -> Option<()> {
    if connection.scope == Scope::Cdp {
        return standard::serve(connection, session).await;
    }
    let Connection { mut socket, scope } = connection;
    let (outbox, mut outgoing) = mpsc::channel::<String>(1024);
    let mut calls = JoinSet::new();
    loop {
        let text = tokio::select! {
            biased;
            Some(event) = outgoing.recv() => event,
            Some(answered) = calls.join_next() => answered.ok()?,
            message = socket.next(), if calls.len() < MAX_CALLS_PER_CONNECTION => {
                let Message::Text(text) = message?.ok()? else { continue };
                let request: Request = serde_json::from_str(&text).ok()?;
                if scope == Scope::Drive && request.method == cloche_protocol::live::LIVE {
                    return crate::live::serve(socket, request.params, session).await;
                }
                calls.spawn(domain::answer(session.clone(), scope, request, outbox.clone()));
                continue;
            }
        };
        timeout(SEND_DEADLINE, socket.send(Message::text(text))).await.ok()?.ok()?;
    }
}
