//! Bodies, which stream from one side to the other.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::{Frame, Incoming, SizeHint};

pub type BodyError = Box<dyn std::error::Error + Send + Sync>;
pub type Body = UnsyncBoxBody<Bytes, BodyError>;

pub(crate) fn passed_on(incoming: Incoming) -> Body {
    Body::new(PassedOn { incoming, error: None })
}

/// Pauses before an error, so that all before it is flushed. Chromium would take a response that
/// breaks off before its head for none, and send its request again.
struct PassedOn {
    incoming: Incoming,
    error: Option<hyper::Error>,
}

impl hyper::body::Body for PassedOn {
    type Data = Bytes;
    type Error = BodyError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BodyError>>> {
        if let Some(error) = self.error.take() {
            return Poll::Ready(Some(Err(error.into())));
        }
        match ready!(Pin::new(&mut self.incoming).poll_frame(context)).transpose() {
            Ok(frame) => Poll::Ready(frame.map(Ok)),
            Err(error) => {
                self.error = Some(error);
                context.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.error.is_none() && self.incoming.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.incoming.size_hint()
    }
}
