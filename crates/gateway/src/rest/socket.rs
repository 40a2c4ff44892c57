//! What the routes that carry a WebSocket have in common.

use std::time::Duration;

use axum::RequestExt;
use axum::extract::Request;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use futures::FutureExt;
use futures::future::BoxFuture;
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use tokio::time::timeout;

use crate::error::ApiError;
use crate::identity::Lease;

/// Ingresses cut a connection that has been quiet for 30 s or a minute.
pub(super) const BETWEEN_PINGS: Duration = Duration::from_secs(15);
/// A client that neither reads nor answers a ping for this long has gone.
pub(super) const SILENCE: Duration = Duration::from_secs(60);
const FAREWELL_DEADLINE: Duration = Duration::from_secs(1);

pub(super) type Outgoing = SplitSink<WebSocket, Message>;
pub(super) type Incoming = SplitStream<WebSocket>;

pub(super) struct Upgrade {
    /// Looked at only once the caller is admitted.
    pub socket: Result<WebSocketUpgrade, ApiError>,
    /// Resolves once the credential that let the request in has ended.
    pub revoked: BoxFuture<'static, ()>,
}

impl Upgrade {
    pub async fn of(mut request: Request) -> Self {
        let socket = request
            .extract_parts()
            .await
            .map_err(|_| ApiError::invalid("this route is a WebSocket."));
        let lease = request.extensions_mut().remove::<Lease>();
        Self {
            socket,
            revoked: lease.map_or_else(|| async {}.boxed(), |lease| lease.ended().boxed()),
        }
    }
}

pub(super) async fn close(mut outgoing: Outgoing, mut incoming: Incoming, why: CloseFrame) {
    let farewell = async {
        let _ = outgoing.send(Message::Close(Some(why))).await;
        // If the client closed first, that send failed, and our answer is still to go out.
        let _ = outgoing.flush().await;
        // Closing with input unread would reset the connection, and lose the reason.
        while let Some(Ok(_)) = incoming.next().await {}
    };
    let _ = timeout(FAREWELL_DEADLINE, farewell).await;
}
