//! A request's body: its start is read in order to be judged, and the rest streams.

use std::time::Duration;

use bytes::Bytes;
use cloche_guard::MAX_BODY_BYTES;
use cloche_guard::outside::{BodyCheck, Mismatch};
use cloche_relay::{Body, BodyError};
use futures::{StreamExt, TryStreamExt, future, stream};
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Body as _, Frame};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use crate::allowance::Allowance;

const READ_DEADLINE: Duration = Duration::from_secs(30);
/// For a body of no stated length, which a page may be writing as it goes.
const STREAM_DEADLINE: Duration = Duration::from_secs(2);

pub(super) struct Begun {
    start: Start,
    pub is_whole: bool,
    rest: Body,
}

/// Counts against its session until it has been sent.
struct Start {
    bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Start {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Begun {
    /// None if the client has given the request up, or its session has too much under way.
    pub async fn read(mut rest: Body, allowance: &Allowance) -> Option<Self> {
        let length = rest.size_hint().exact();
        let most = length.unwrap_or(u64::MAX).min(MAX_BODY_BYTES as u64) as u32;
        let room = allowance.body_bytes.clone().acquire_many_owned(most);
        let mut start =
            Start { bytes: Vec::new(), _room: timeout(READ_DEADLINE, room).await.ok()?.ok()? };
        let read = async {
            while start.bytes.len() <= MAX_BODY_BYTES {
                let Some(frame) = rest.frame().await else { return Some(true) };
                start.bytes.extend_from_slice(&frame.ok()?.into_data().unwrap_or_default());
            }
            Some(false)
        };
        let is_whole = match length {
            Some(_) => timeout(READ_DEADLINE, read).await.ok()??,
            None => timeout(STREAM_DEADLINE, read).await.unwrap_or(Some(false))?,
        };
        Some(Self { start, is_whole, rest })
    }

    pub fn start(&self) -> &[u8] {
        &self.start.bytes
    }

    /// A whole body has passed its check already. Any other ends in an error where it differs.
    pub fn into_body(self, check: Option<BodyCheck>) -> Body {
        let start = Bytes::from_owner(self.start);
        if self.is_whole {
            return Body::new(Full::new(start).map_err(BodyError::from));
        }
        let chunks = stream::once(future::ok(start)).chain(self.rest.into_data_stream());
        let Some(mut check) = check else {
            return Body::new(StreamBody::new(chunks.map_ok(Frame::data)));
        };
        let checked = chunks.map_ok(Some).chain(stream::once(future::ok(None))).map(move |chunk| {
            let passed = match chunk? {
                Some(chunk) => check.feed(&chunk),
                None => check.finish(),
            };
            passed.map_err(|Mismatch| BodyError::from("its body is not the one that was approved"))
        });
        let filled = checked.try_filter(|bytes| future::ready(!bytes.is_empty()));
        Body::new(StreamBody::new(filled.map_ok(|bytes| Frame::data(Bytes::from(bytes)))))
    }
}
