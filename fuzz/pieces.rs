//! What the targets share. The parsers that are private to their crates are included by path.

use std::io;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::runtime::{Builder, Runtime};

/// The refusals that the proxy's parsers make. Its own type would bring the whole proxy along.
pub mod verdict {
    #[derive(Debug)]
    pub enum Denial {
        Malformed(String),
        Mismatch(String),
    }
}

/// Bytes that arrive a few at a time, as they may from a socket.
pub struct Pieces<'a> {
    pub bytes: &'a [u8],
    pub most: usize,
}

impl<'a> Pieces<'a> {
    /// The input's first byte chooses how many.
    pub fn of(input: &'a [u8]) -> Option<Self> {
        let (first, bytes) = input.split_first()?;
        Some(Self { bytes, most: usize::from(*first) + 1 })
    }
}

impl AsyncRead for Pieces<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        to: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let (piece, rest) =
            self.bytes.split_at(self.bytes.len().min(self.most).min(to.remaining()));
        to.put_slice(piece);
        self.bytes = rest;
        Poll::Ready(Ok(()))
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_time().build().expect("a runtime"));
    RUNTIME.block_on(work)
}
