//! Moving files to and from a session. They live in its pod, and cross the link in pieces.

use std::pin::pin;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Grant;
use cloche_protocol::commands::{ReadFile, WriteFile};
use cloche_protocol::{Code, FILE_CHUNK_BYTES, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_sessions::Session;
use futures::{Stream, StreamExt, stream};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::Tools;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// Where the gateway serves a session's file.
pub fn artifact_path(session_id: &str, name: &str) -> String {
    format!("/artifacts/{session_id}/{}", utf8_percent_encode(name, ESCAPED))
}

pub(crate) fn link(base_url: Option<&str>, session_id: &str, name: &str) -> String {
    match base_url {
        Some(base) => format!("{base}{}", artifact_path(session_id, name)),
        None => format!("browser://{session_id}/files/{}", utf8_percent_encode(name, ESCAPED)),
    }
}

fn garbled() -> Failure {
    Failure::new(Code::Internal, "the browser's answer about a file makes no sense.")
}

impl Tools {
    /// Stages a file for upload. Its name in the session may differ from `name`.
    pub async fn stage_file<B: AsRef<[u8]>>(
        &self,
        session_id: &str,
        name: &str,
        bytes: impl Stream<Item = Result<B, Failure>>,
    ) -> Result<FileInfo, Failure> {
        let session = self.session(session_id).await?;
        self.policy_of(&session)?.check_grant(Grant::Uploads)?;
        let mut file = FileInfo { name: name.to_owned(), size: 0 };
        let (mut bytes, mut pending) = (pin!(bytes), Vec::new());
        while let Some(more) = bytes.next().await {
            pending.extend_from_slice(more?.as_ref());
            if file.size + pending.len() as u64 > MAX_FILE_BYTES {
                let message = format!("the file is over {MAX_FILE_BYTES} bytes.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            while pending.len() > FILE_CHUNK_BYTES {
                let rest = pending.split_off(FILE_CHUNK_BYTES);
                file = self.write_piece(&session, file, &pending, false).await?;
                pending = rest;
            }
        }
        self.write_piece(&session, file, &pending, true).await
    }

    async fn write_piece(
        &self,
        session: &Session,
        FileInfo { name, size }: FileInfo,
        piece: &[u8],
        last: bool,
    ) -> Result<FileInfo, Failure> {
        let write = WriteFile { name, offset: size, base64: STANDARD.encode(piece), last };
        let written = self.command(session, &write.into(), None).await?.file.ok_or_else(garbled)?;
        Ok(FileInfo { name: written.name, size: size + piece.len() as u64 })
    }

    /// A file's size, and its bytes as they are asked for.
    pub async fn read_file(
        self: Arc<Self>,
        session_id: &str,
        name: String,
    ) -> Result<(u64, impl Stream<Item = Result<Vec<u8>, Failure>> + use<>), Failure> {
        let session = self.session(session_id).await?;
        let (size, first) = self.read_piece(&session, &name, 0).await?;
        let start = (first.len() as u64, self, session, name);
        let rest = stream::try_unfold(start, move |(offset, tools, session, name)| async move {
            if offset >= size {
                return Ok(None);
            }
            let (size_now, piece) = tools.read_piece(&session, &name, offset).await?;
            let next = (offset + piece.len() as u64, tools, session, name);
            if size_now == size { Ok(Some((piece, next))) } else { Err(garbled()) }
        });
        Ok((size, stream::iter([Ok(first)]).chain(rest)))
    }

    async fn read_piece(
        &self,
        session: &Session,
        name: &str,
        offset: u64,
    ) -> Result<(u64, Vec<u8>), Failure> {
        let read = ReadFile { name: name.to_owned(), offset };
        let reply = self.command(session, &read.into(), None).await?;
        let size = reply.file.ok_or_else(garbled)?.size;
        let piece = reply.data["base64"].as_str().and_then(|text| STANDARD.decode(text).ok());
        let piece = piece.ok_or_else(garbled)?;
        let end = offset + piece.len() as u64;
        let sound = size <= MAX_FILE_BYTES && end <= size && (end > offset || end == size);
        if sound { Ok((size, piece)) } else { Err(garbled()) }
    }
}
