//! Carries a view over a WebSocket, for as long as the viewer has the right to it.

use axum::extract::ws::{CloseFrame, Message, close_code};
use axum::response::Response;
use cloche_services::Frame;
use cloche_services::live::{Admission, View, ViewerInput};
use futures::stream::BoxStream;
use futures::{SinkExt, StreamExt};
use tokio::time::{interval, timeout};
use tokio_util::sync::CancellationToken;

use crate::rest::Answer;
use crate::rest::socket::{self, BETWEEN_PINGS, Incoming, Outgoing, SILENCE, Upgrade};

/// Room for a piece of a file, in base64.
const MAX_MESSAGE_BYTES: usize = 2 * 1024 * 1024;

/// A close code, and a sentence for the viewer.
type Ending = (u16, &'static str);

const ENDED: Ending = (close_code::NORMAL, "The browser has closed this view.");
const REVOKED: Ending = (close_code::POLICY, "Your access has expired or was revoked.");
const STOPPING: Ending = (close_code::AWAY, "The gateway is stopping.");
const SILENT: Ending = (close_code::AWAY, "The connection stood still.");
const UNREADABLE: Ending = (close_code::SIZE, "A message was over 2 MiB, or could not be read.");
const UNDELIVERED: Ending = (close_code::ERROR, "Your input could not be recorded or delivered.");

pub(super) async fn start(
    Upgrade { socket, revoked }: Upgrade,
    admission: Admission,
    stop: CancellationToken,
) -> Answer<Response> {
    let upgrade = socket?;
    let View { shown, input, ended } = admission.connect().await?;
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let (mut outgoing, mut incoming) = socket.split();
        let (code, reason) = tokio::select! {
            biased;
            () = stop.cancelled() => STOPPING,
            () = revoked => REVOKED,
            () = ended => ENDED,
            ending = listen(&mut incoming, input) => ending,
            ending = show(&mut outgoing, shown) => ending,
        };
        socket::close(outgoing, incoming, CloseFrame { code, reason: reason.into() }).await;
    }))
}

async fn listen(viewer: &mut Incoming, mut input: ViewerInput) -> Ending {
    loop {
        let frame = match timeout(SILENCE, viewer.next()).await {
            Ok(Some(Ok(Message::Text(text)))) => Frame::Text(text.as_str().to_owned()),
            Ok(Some(Ok(Message::Binary(bytes)))) => Frame::Binary(bytes.into()),
            Ok(Some(Ok(_))) => continue,
            Ok(Some(Err(_))) => return UNREADABLE,
            Ok(None) | Err(_) => return SILENT,
        };
        if input.send(frame).await.is_err() {
            return UNDELIVERED;
        }
    }
}

async fn show(viewer: &mut Outgoing, mut shown: BoxStream<'static, Frame>) -> Ending {
    let mut pings = interval(BETWEEN_PINGS);
    loop {
        let message = tokio::select! {
            _ = pings.tick() => Message::Ping(Default::default()),
            frame = shown.next() => match frame {
                Some(Frame::Text(text)) => Message::text(text),
                Some(Frame::Binary(bytes)) => Message::binary(bytes),
                None => return ENDED,
            },
        };
        if !matches!(timeout(SILENCE, viewer.send(message)).await, Ok(Ok(()))) {
            return SILENT;
        }
    }
}
