//! A session's files, as callers stage and fetch them.

mod artifacts;

use std::sync::Arc;

pub(crate) use artifacts::{Artifacts, FileKind, NewFile};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Grant;
use cloche_policy::identity::Role;
use cloche_protocol::commands::{ReadFile, WriteFile};
use cloche_protocol::outputs::Empty;
use cloche_protocol::{Code, Effect, FILE_CHUNK_BYTES, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_sessions::{Policies, Session, output_of};
use futures::StreamExt;
use futures::stream::BoxStream;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::recorder::Recorder;
use crate::sessions::{SessionManager, SessionResolver};
use crate::standing::Standings;
use crate::{Context, Spec};

/// Of the `/artifacts` route, and of the MCP resource.
pub const READ_FILE: Spec = Spec::new("files.read", Role::Agent, Effect::Reads).for_dashboard();

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub type Pieces = BoxStream<'static, Result<Vec<u8>, Failure>>;

pub struct Contents {
    pub size: u64,
    pub pieces: Pieces,
}

/// Where the gateway serves a session's file.
pub fn artifact_path(session_id: &str, name: &str) -> String {
    format!("/artifacts/{session_id}/{}", utf8_percent_encode(name, ESCAPED))
}

/// With no HTTP, it is an MCP resource.
pub fn artifact_link(base_url: Option<&str>, session_id: &str, name: &str) -> String {
    match base_url {
        Some(base) => format!("{base}{}", artifact_path(session_id, name)),
        None => format!("browser://{session_id}/files/{}", utf8_percent_encode(name, ESCAPED)),
    }
}

fn garbled() -> Failure {
    Failure::new(Code::Internal, "the browser's answer about a file makes no sense.")
}

pub struct Files {
    pub(crate) policies: Policies,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) manager: Arc<SessionManager>,
    pub(crate) recorder: Arc<Recorder>,
    pub(crate) artifacts: Arc<Artifacts>,
    pub(crate) standings: Arc<Standings>,
}

impl Files {
    /// Stages a file for upload. Its name in the session may differ from `name`.
    pub async fn stage(
        &self,
        cx: &Context,
        name: &str,
        mut bytes: Pieces,
    ) -> Result<FileInfo, Failure> {
        cx.audit().detail("name", name);
        cx.audit().grant(Grant::Uploads);
        let session = self.resolver.of(cx).await?;
        self.policies.of(&session)?.check_grant(Grant::Uploads)?;
        cx.record_start().await?;
        let (session, _lock) = self.manager.acquire(&session, cx.caller()).await?;
        self.artifacts.reserve_names(&session).await;
        let (mut file, mut pending) = (FileInfo { name: name.to_owned(), size: 0 }, Vec::new());
        while let Some(more) = bytes.next().await {
            pending.extend(more?);
            if file.size + pending.len() as u64 > MAX_FILE_BYTES {
                let message = format!("the file is over {MAX_FILE_BYTES} bytes.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            while pending.len() > FILE_CHUNK_BYTES {
                let rest = pending.split_off(FILE_CHUNK_BYTES);
                file = self.append(cx, &session, file, &pending, false).await?;
                pending = rest;
            }
        }
        self.append(cx, &session, file, &pending, true).await
    }

    async fn append(
        &self,
        cx: &Context,
        session: &Session,
        FileInfo { name, size }: FileInfo,
        piece: &[u8],
        last: bool,
    ) -> Result<FileInfo, Failure> {
        let write = WriteFile { name, offset: size, base64: STANDARD.encode(piece), last };
        let (Empty {}, report) =
            output_of(self.recorder.run(session, write.into(), cx.caller()).await)?;
        Ok(FileInfo {
            name: report.file.ok_or_else(garbled)?.name,
            size: size + piece.len() as u64,
        })
    }

    /// From the session's browser, or else from the store.
    pub async fn read(
        &self,
        cx: &Context,
        session_id: &str,
        name: &str,
    ) -> Result<Contents, Failure> {
        cx.audit().detail("name", name);
        let live = async {
            let session = self.resolver.get(cx, session_id).await?;
            self.artifacts
                .read_from_browser(
                    session,
                    ReadFile { name: name.to_owned(), ..ReadFile::default() },
                )
                .await
        };
        let contents = match live.await {
            Err(failure) if failure.code != Code::BlockedByPolicy => {
                self.artifacts.read_from_store(cx, session_id, name).await?.ok_or(failure)
            }
            live => live,
        }?;
        self.standings.inherit(cx, session_id).await?;
        Ok(contents)
    }
}
