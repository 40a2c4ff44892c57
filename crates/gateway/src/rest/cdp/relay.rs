//! Carries CDP over a WebSocket, for as long as the client has the right to it.

use axum::extract::ws::{CloseFrame, Message, WebSocketUpgrade, close_code};
use axum::http::HeaderValue;
use axum::response::Response;
use cloche_protocol::link::MAX_RAW_MESSAGE_BYTES;
use cloche_protocol::{Code, Failure};
use cloche_services::cdp::{RawCalls, RawLink, RawMessages};
use futures::future::BoxFuture;
use futures::{SinkExt, StreamExt};
use tokio::time::{Instant, interval_at, timeout};
use tokio_util::sync::CancellationToken;

use crate::rest::socket::{self, BETWEEN_PINGS, Incoming, Outgoing, SILENCE};

/// What a close frame has room for.
const MAX_REASON_BYTES: usize = 123;

pub(super) fn start(
    upgrade: WebSocketUpgrade,
    mut link: RawLink,
    revoked: BoxFuture<'static, ()>,
    stop: CancellationToken,
) -> Response {
    let session = HeaderValue::try_from(&link.session_id).ok();
    let upgrade =
        upgrade.max_message_size(MAX_RAW_MESSAGE_BYTES).max_frame_size(MAX_RAW_MESSAGE_BYTES);
    let mut response = upgrade.on_upgrade(async move |socket| {
        let (mut outgoing, mut incoming) = socket.split();
        let ending = tokio::select! {
            biased;
            () = stop.cancelled() => Err(Failure::new(Code::Unavailable, "the gateway is stopping.")),
            () = revoked => {
                Err(Failure::new(Code::Unauthorized, "your access has expired or was revoked."))
            }
            failure = &mut link.ended => Err(failure),
            ending = tell(&mut outgoing, &mut link.messages) => ending,
            ending = listen(&mut incoming, &mut link.calls) => ending,
        };
        tokio::join!(socket::close(outgoing, incoming, close_frame(ending)), link.close());
    });
    if let Some(session) = session {
        response.headers_mut().insert("cloche-session-id", session);
    }
    response
}

fn close_frame(ending: Result<(), Failure>) -> CloseFrame {
    let code = match ending.as_ref().map_err(|failure| failure.code) {
        Ok(()) | Err(Code::SessionNotFound) => close_code::NORMAL,
        Err(Code::Unavailable | Code::Timeout) => close_code::AWAY,
        Err(Code::BlockedByPolicy | Code::Unauthorized) => close_code::POLICY,
        Err(Code::LimitExceeded | Code::InvalidArgument) => close_code::SIZE,
        Err(_) => close_code::ERROR,
    };
    let reason = ending.err().map(|failure| failure.to_string()).unwrap_or_default();
    CloseFrame { code, reason: reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].into() }
}

fn silent() -> Failure {
    Failure::new(Code::Timeout, "the connection stood still.")
}

async fn listen(client: &mut Incoming, calls: &mut RawCalls) -> Result<(), Failure> {
    loop {
        match timeout(SILENCE, client.next()).await.map_err(|_| silent())? {
            Some(Ok(Message::Text(text))) => calls.send(text.as_str().to_owned()).await?,
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Close(_))) | None => return Ok(()),
            Some(Ok(Message::Binary(_)) | Err(_)) => {
                let most = MAX_RAW_MESSAGE_BYTES >> 20;
                return Err(Failure::invalid(format!("a message is text, of at most {most} MiB.")));
            }
        }
    }
}

async fn tell(client: &mut Outgoing, messages: &mut RawMessages) -> Result<(), Failure> {
    let mut pings = interval_at(Instant::now() + BETWEEN_PINGS, BETWEEN_PINGS);
    loop {
        let message = tokio::select! {
            _ = pings.tick() => Message::Ping(Default::default()),
            text = messages.next() => match text? {
                Some(text) => Message::text(text),
                None => return Ok(()),
            },
        };
        timeout(SILENCE, client.send(message))
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(silent)?;
    }
}
