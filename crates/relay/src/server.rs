//! The connection to the next hop.

use std::sync::Arc;

use cloche_protocol::tunnel::{Fault, HttpVersion};
use hyper::client::conn::{http1, http2};
use hyper::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use hyper_util::rt::TokioIo;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::tasks::Tasks;
use crate::{
    Body, Failure, MAX_HEAD_BYTES, MAX_HEADERS, Request, Response, SEND_BUFFER_BYTES, Stream, body,
};

/// The most that waits unread for one response, and for all of a connection's. The first is 10 MB/s
/// from a site that is 50 ms away.
const STREAM_WINDOW_BYTES: u32 = 512 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 2 * 1024 * 1024;

#[derive(Clone)]
pub struct Server(Sender);

#[derive(Clone)]
enum Sender {
    Http1(Arc<Mutex<http1::SendRequest<Body>>>),
    Http2(http2::SendRequest<Body>),
}

impl Server {
    /// The token is cancelled when the connection has ended.
    pub(crate) async fn connect(
        stream: Stream,
        version: HttpVersion,
        tasks: &Tasks,
    ) -> hyper::Result<(Self, CancellationToken)> {
        let (stream, closed) = (TokioIo::new(stream), CancellationToken::new());
        let until_closed = closed.clone().drop_guard();
        let sender = match version {
            HttpVersion::Http1 => {
                // As lenient with a response as Chromium is.
                let handshake = http1::Builder::new()
                    .preserve_header_case(true)
                    .allow_spaces_after_header_name_in_responses(true)
                    .allow_obsolete_multiline_headers_in_responses(true)
                    .ignore_invalid_headers_in_responses(true)
                    .max_headers(MAX_HEADERS)
                    .max_buf_size(MAX_HEAD_BYTES)
                    .handshake(stream);
                let (sender, connection) = handshake.await?;
                drop(tasks.spawn(async move {
                    let _ = connection.with_upgrades().await;
                    drop(until_closed);
                }));
                Sender::Http1(Arc::new(sender.into()))
            }
            HttpVersion::Http2 => {
                let handshake = http2::Builder::new(tasks.clone())
                    .max_header_list_size(MAX_HEAD_BYTES as u32)
                    .max_send_buf_size(SEND_BUFFER_BYTES)
                    .initial_stream_window_size(STREAM_WINDOW_BYTES)
                    .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
                    .handshake(stream);
                let (sender, connection) = handshake.await?;
                drop(tasks.spawn(async move {
                    let _ = connection.await;
                    drop(until_closed);
                }));
                Sender::Http2(sender)
            }
        };
        Ok((Self(sender), closed))
    }

    /// Sends it at most once.
    pub async fn send(self, request: Request) -> Result<Response, Failure> {
        let stale = || Failure::new(Fault::Stale, "the connection had been closed.");
        let answer = match self.0 {
            Sender::Http1(sender) => {
                let mut sender = sender.lock().await;
                sender.ready().await.map_err(|_| stale())?;
                sender.try_send_request(request).await
            }
            Sender::Http2(mut sender) => sender.try_send_request(request).await,
        };
        let mut response = answer.map_err(|error| match error.message() {
            Some(_) => stale(),
            None => Failure::of_error(error.error()),
        })?;
        // Chunks win over a length, and hyper writes no response that has both.
        if response.headers().contains_key(TRANSFER_ENCODING) {
            response.headers_mut().remove(CONTENT_LENGTH);
        }
        Ok(response.map(body::passed_on))
    }
}
