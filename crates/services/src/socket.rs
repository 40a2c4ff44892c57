//! WebSocket messages that pass between a caller and a browser.

use std::future::ready;
use std::pin::Pin;
use std::time::Duration;

use futures::{Sink, SinkExt};

pub(crate) const SEND_DEADLINE: Duration = Duration::from_secs(30);

/// One WebSocket message.
pub enum Frame {
    Text(String),
    Binary(Vec<u8>),
}

pub(crate) type Outbox = Pin<Box<dyn Sink<Frame, Error = ()> + Send>>;

pub(crate) fn outbox<Message>(socket: impl Sink<Message> + Send + 'static) -> Outbox
where
    Message: From<String> + From<Vec<u8>> + Send + 'static,
{
    Box::pin(socket.sink_map_err(|_| ()).with(|frame: Frame| {
        ready(Ok::<Message, ()>(match frame {
            Frame::Text(text) => text.into(),
            Frame::Binary(bytes) => bytes.into(),
        }))
    }))
}
