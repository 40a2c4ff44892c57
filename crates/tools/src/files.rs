//! Moving files to and from a session. They cross the link to its pod in pieces.

use std::pin::pin;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Grant;
use cloche_protocol::commands::{MAX_CAPTURE_BYTES, ReadFile, WriteFile};
use cloche_protocol::{Code, Extras, FILE_CHUNK_BYTES, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_sessions::Session;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::audit::{Entry, unavailable};
use crate::{Call, Tools};

type Pieces = BoxStream<'static, Result<Vec<u8>, Failure>>;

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
        call: &Call,
    ) -> Result<FileInfo, Failure> {
        let mut entry = self.begin("files.stage", call)?;
        entry.detail("name", name);
        entry.grant(Grant::Uploads);
        let staged = async {
            let session = self.session(session_id, call, &mut entry).await?;
            self.policy_of(&session)?.check_grant(Grant::Uploads)?;
            entry.record_start().await?;
            let (session, _in_use) = self.keep_awake(&session, call).await?;
            self.reserve_names(&session).await;
            self.write_to_pod(&session, name, bytes, call).await
        };
        let staged = staged.await;
        entry.finish(staged)
    }

    async fn write_to_pod<B: AsRef<[u8]>>(
        &self,
        session: &Session,
        name: &str,
        bytes: impl Stream<Item = Result<B, Failure>>,
        call: &Call,
    ) -> Result<FileInfo, Failure> {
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
                file = self.write_piece(session, file, &pending, false, call).await?;
                pending = rest;
            }
        }
        self.write_piece(session, file, &pending, true, call).await
    }

    async fn write_piece(
        &self,
        session: &Session,
        FileInfo { name, size }: FileInfo,
        piece: &[u8],
        last: bool,
        call: &Call,
    ) -> Result<FileInfo, Failure> {
        let write = WriteFile { name, offset: size, base64: STANDARD.encode(piece), last };
        let written = self.tell(session, &write.into(), &call.caller).await?;
        let written = written.file.ok_or_else(garbled)?;
        Ok(FileInfo { name: written.name, size: size + piece.len() as u64 })
    }

    /// A file's size, and its bytes as they are asked for: from its pod, or else from the store.
    pub async fn read_file(
        &self,
        session_id: &str,
        name: &str,
        call: &Call,
    ) -> Result<(u64, Pieces), Failure> {
        let mut entry = self.begin("files.read", call)?;
        entry.detail("name", name);
        let live = match self.session(session_id, call, &mut entry).await {
            Ok(session) => self.read_from_pod(session, name.to_owned()).await,
            Err(failure) => Err(failure),
        };
        let file = match live {
            Err(failure) if failure.code != Code::BlockedByPolicy => {
                let kept = self.read_kept(session_id, name, call, &mut entry).await;
                kept.and_then(|kept| kept.ok_or(failure))
            }
            live => live,
        };
        entry.finish(file)
    }

    async fn read_kept(
        &self,
        session_id: &str,
        name: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Option<(u64, Pieces)>, Failure> {
        let kept = self.store.artifact(session_id, name, &self.visibility(call)).await;
        let Some(kept) = kept.map_err(unavailable)? else { return Ok(None) };
        entry.place(&kept.namespace, &kept.policy, session_id);
        let size = kept.size.unsigned_abs();
        let pieces = self.store.read_artifact(kept).await.map_err(unavailable)?;
        Ok(Some((size, pieces.map_err(unavailable).boxed())))
    }

    pub(crate) async fn read_from_pod(
        &self,
        session: Session,
        name: String,
    ) -> Result<(u64, Pieces), Failure> {
        let (size, first) = self.read_piece(&session, &name, 0).await?;
        let start = (first.len() as u64, self.clone(), session, name);
        let rest = stream::try_unfold(start, move |(offset, tools, session, name)| async move {
            if offset >= size {
                return Ok(None);
            }
            let (size_now, piece) = tools.read_piece(&session, &name, offset).await?;
            let next = (offset + piece.len() as u64, tools, session, name);
            if size_now == size { Ok(Some((piece, next))) } else { Err(garbled()) }
        });
        Ok((size, stream::iter([Ok(first)]).chain(rest).boxed()))
    }

    async fn read_piece(
        &self,
        session: &Session,
        name: &str,
        offset: u64,
    ) -> Result<(u64, Vec<u8>), Failure> {
        let read = ReadFile { name: name.to_owned(), offset };
        let reply = self.send(session, &read.into(), &Extras::default()).await?;
        let size = reply.file.ok_or_else(garbled)?.size;
        let piece = reply.data["base64"].as_str().and_then(|text| STANDARD.decode(text).ok());
        let piece = piece.ok_or_else(garbled)?;
        let end = offset + piece.len() as u64;
        let sound = size <= MAX_CAPTURE_BYTES && end <= size && (end > offset || end == size);
        if sound { Ok((size, piece)) } else { Err(garbled()) }
    }
}
