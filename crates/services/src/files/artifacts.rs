//! Copying a session's files from its browser to the store, so that their links outlive it, and
//! back into its next browser. They cross the link in pieces.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::commands::{MAX_CAPTURE_BYTES, ReadFile, ReserveFiles, RestoreFile};
use cloche_protocol::{Code, Command, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_sessions::{BrowserClient, Session, endpoint_of};
use cloche_store::{NewArtifact, Store};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::{Contents, garbled};
use crate::sessions::{Activity, record_of};
use crate::{Context, unavailable};

/// Of the files that one response names.
const COPIES_AT_ONCE: usize = 4;
const NAMES_DEADLINE: Duration = Duration::from_secs(2);
/// Starts the stored name of a file that is never served. No browser's file has a slash in its name.
const READ_ONLY: &str = "read-only/";

pub(crate) struct Artifacts {
    pub store: Store,
    pub client: Arc<BrowserClient>,
    pub activity: Arc<Activity>,
    pub bytes_per_policy: u64,
}

pub(crate) struct NewFile {
    pub name: String,
    pub kind: FileKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Upload,
    /// A download or a capture.
    Output,
    /// A PDF that was opened without the Downloads grant.
    ReadOnly,
}

impl Artifacts {
    /// The file that a command wrote, if it is whole and is to be kept.
    pub fn written(&self, file: &FileInfo, command: Option<&Command>) -> Option<NewFile> {
        let (is_whole, kind) = match command {
            Some(Command::WriteFile(write)) => (write.last, FileKind::Upload),
            _ => (true, FileKind::Output),
        };
        // A huge capture would push its policy's other files out. Its browser still serves it.
        let fits = file.size <= MAX_FILE_BYTES.max(self.bytes_per_policy / 2);
        (is_whole && fits).then(|| NewFile { name: file.name.clone(), kind })
    }

    /// Does not wait. Closing the session does.
    pub fn copy_soon(self: &Arc<Self>, session: &Session, files: Vec<NewFile>) {
        if files.is_empty() {
            return;
        }
        let (this, session) = (self.clone(), session.clone());
        self.activity.touch(&session).copies.spawn(async move {
            let (this, session) = (&this, &session);
            let copy = |file| async move {
                if let Err(Failure { code, .. }) = this.copy(session, file).await {
                    tracing::warn!(session = session.id, %code, "a file is not kept");
                }
            };
            stream::iter(files).for_each_concurrent(COPIES_AT_ONCE, copy).await;
        });
    }

    async fn copy(
        &self,
        session: &Session,
        NewFile { name, kind }: NewFile,
    ) -> Result<(), Failure> {
        let read_only = kind == FileKind::ReadOnly;
        let new = NewArtifact {
            namespace: session.namespace.clone(),
            policy: session.policy.clone(),
            session_id: session.id.clone(),
            browser: endpoint_of(session)?.pod_id.clone(),
            name: if read_only { format!("{READ_ONLY}{name}") } else { name.clone() },
            upload: kind == FileKind::Upload,
            created_by: session.owner.clone(),
        };
        // Read only if the store does not have it yet.
        let file = stream::once(
            self.read_from_browser(session.clone(), ReadFile { name, offset: 0, read_only }),
        );
        let pieces =
            file.map_ok(|it| it.pieces).try_flatten().map_err(std::io::Error::other).boxed();
        self.store.keep_artifact(&new, pieces, self.bytes_per_policy).await.map_err(unavailable)
    }

    /// Tells a browser, once, which names the session's links hold, so that no new file takes one.
    /// A call that only reads goes on without the store, so a failure is left to the next call.
    pub async fn reserve_names(&self, session: &Session) {
        let browser = session.endpoint.as_ref().map(|endpoint| endpoint.pod_id.clone());
        if browser.is_none() || self.activity.touch(session).names_reserved_in == browser {
            return;
        }
        let record = record_of(session);
        let names = timeout(NAMES_DEADLINE, Box::pin(self.store.artifact_names(&record))).await;
        let Ok(Ok(names)) = names else { return };
        let (is_empty, mut reserve) = (names.is_empty(), ReserveFiles::default());
        for (name, is_own) in names {
            let name = name.trim_start_matches(READ_ONLY).to_owned();
            if is_own { &mut reserve.own } else { &mut reserve.others }.push(name);
        }
        if is_empty || self.client.ask(session, &reserve).await.is_ok() {
            self.activity.update(session, |usage| usage.names_reserved_in = browser);
        }
    }

    /// Gives a browser a file that an earlier browser of the session had.
    pub async fn restore(
        &self,
        cx: &Context,
        session: &Session,
        name: &str,
    ) -> Result<(), Failure> {
        let (visible, hidden_name) = (cx.visibility(), format!("{READ_ONLY}{name}"));
        let mut kept =
            self.store.artifact(&session.id, &hidden_name, &visible).await.map_err(unavailable)?;
        let read_only = kept.is_some();
        if !read_only {
            kept = self.store.artifact(&session.id, name, &visible).await.map_err(unavailable)?;
        }
        let kept = kept.ok_or_else(|| {
            let message =
                format!("the file {name:?} is no longer kept. Download or stage it again.");
            Failure::new(Code::NotFound, message)
        })?;
        let mut pieces = self.store.read_artifact(kept).await.map_err(unavailable)?.boxed();
        let mut offset = 0;
        loop {
            let piece = pieces.try_next().await.map_err(unavailable)?;
            let (last, piece) = (piece.is_none(), piece.unwrap_or_default());
            let (name, base64) = (name.to_owned(), STANDARD.encode(&piece));
            self.client
                .ask(session, &RestoreFile { name, offset, base64, last, read_only })
                .await?;
            if last {
                return Ok(());
            }
            offset += piece.len() as u64;
        }
    }

    pub async fn read_from_store(
        &self,
        cx: &Context,
        session_id: &str,
        name: &str,
    ) -> Result<Option<Contents>, Failure> {
        if name.starts_with(READ_ONLY) {
            return Ok(None);
        }
        let kept = self.store.artifact(session_id, name, &cx.visibility()).await;
        let Some(kept) = kept.map_err(unavailable)? else { return Ok(None) };
        cx.enter_session(&kept.namespace, &kept.policy, session_id)?;
        let size = kept.size.unsigned_abs();
        let pieces = self.store.read_artifact(kept).await.map_err(unavailable)?;
        Ok(Some(Contents { size, pieces: pieces.map_err(unavailable).boxed() }))
    }

    pub async fn read_from_browser(
        &self,
        session: Session,
        file: ReadFile,
    ) -> Result<Contents, Failure> {
        let (size, first) = read_piece(&self.client, &session, &file, 0).await?;
        let start = (first.len() as u64, self.client.clone(), session, file);
        let rest = stream::try_unfold(start, move |(offset, client, session, file)| async move {
            if offset >= size {
                return Ok(None);
            }
            let (size_now, piece) = read_piece(&client, &session, &file, offset).await?;
            let next = (offset + piece.len() as u64, client, session, file);
            if size_now == size { Ok(Some((piece, next))) } else { Err(garbled()) }
        });
        Ok(Contents { size, pieces: stream::iter([Ok(first)]).chain(rest).boxed() })
    }
}

/// Gives the whole file's size too.
async fn read_piece(
    client: &BrowserClient,
    session: &Session,
    file: &ReadFile,
    offset: u64,
) -> Result<(u64, Vec<u8>), Failure> {
    let (piece, report) = client.ask(session, &ReadFile { offset, ..file.clone() }).await?;
    let size = report.file.ok_or_else(garbled)?.size;
    let piece = STANDARD.decode(piece.base64).map_err(|_| garbled())?;
    let end = offset + piece.len() as u64;
    let is_valid = size <= MAX_CAPTURE_BYTES && end <= size && (end > offset || end == size);
    if is_valid { Ok((size, piece)) } else { Err(garbled()) }
}
