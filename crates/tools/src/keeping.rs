//! Copying a session's files out of its pod, so that their links outlive it, and back into the next.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::{Grant, Policy};
use cloche_protocol::commands::{ReserveFiles, RestoreFile};
use cloche_protocol::{Code, Command, Extras, Failure, MAX_FILE_BYTES, Reply};
use cloche_sessions::Session;
use cloche_store::NewArtifact;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use crate::audit::unavailable;
use crate::drive::endpoint_of;
use crate::sessions::record_of;
use crate::{Call, Tools};

/// Of the files that one reply names.
const COPIES_AT_ONCE: usize = 4;
/// Replies of one session whose files are still being copied. Closing it names them all again.
const MAX_BATCHES: usize = 256;
const NAMES_DEADLINE: Duration = Duration::from_secs(2);

impl Tools {
    /// Does not hold up the reply. Closing the session waits for it.
    pub(crate) fn keep_files(
        &self,
        session: &Session,
        policy: &Policy,
        command: &Command,
        reply: &Reply,
    ) {
        let (whole, upload) = match command {
            Command::WriteFile(write) => (write.last, true),
            _ => (true, false),
        };
        // A huge capture would push its policy's other files out. Its pod still serves it.
        let most = MAX_FILE_BYTES.max(self.settings.upkeep.artifact_bytes_per_policy / 2);
        let written = reply.file.iter().filter(|file| whole && file.size <= most);
        let written = written.map(|file| (file.name.clone(), upload));
        let granted = policy.check_grant(Grant::Downloads).is_ok();
        let downloads =
            reply.new_files.iter().filter(|_| granted).map(|name| (name.clone(), false));
        let (files, copies) =
            (Vec::from_iter(written.chain(downloads)), self.uses.touch(session).copies);
        if files.is_empty() || copies.len() >= MAX_BATCHES && !matches!(command, Command::Flush(_))
        {
            return;
        }
        let (tools, session) = (self.clone(), session.clone());
        copies.spawn(async move {
            let (tools, session) = (&tools, &session);
            let keep = |(name, upload)| async move {
                if let Err(Failure { code, .. }) = tools.keep(session, name, upload).await {
                    tracing::warn!(session = session.id, %code, "a file is not kept");
                }
            };
            stream::iter(files).for_each_concurrent(COPIES_AT_ONCE, keep).await;
        });
    }

    /// Tells a browser, once, which names the session's links hold, so that no new file takes one.
    /// A call that only reads goes on without the store, so a failure is left to the next call.
    pub(crate) async fn reserve_names(&self, session: &Session) {
        let Some(browser) = session.endpoint.as_ref().map(|endpoint| &endpoint.pod_id) else {
            return;
        };
        if self.uses.knows_names(session, browser) {
            return;
        }
        let record = record_of(session);
        let names = timeout(NAMES_DEADLINE, Box::pin(self.store.artifact_names(&record))).await;
        let Ok(Ok(names)) = names else { return };
        let (is_empty, mut reserve) = (names.is_empty(), ReserveFiles::default());
        for (name, is_own) in names {
            if is_own { &mut reserve.own } else { &mut reserve.others }.push(name);
        }
        if is_empty
            || Box::pin(self.send(session, &reserve.into(), &Extras::default())).await.is_ok()
        {
            self.uses.set_names_told(session, browser);
        }
    }

    /// Gives a browser a file that an earlier browser of the session had.
    pub(crate) async fn restore_file(
        &self,
        session: &Session,
        name: &str,
        call: &Call,
    ) -> Result<(), Failure> {
        let kept = self.store.artifact(&session.id, name, &self.visibility(call)).await;
        let kept = kept.map_err(unavailable)?.ok_or_else(|| {
            let message =
                format!("the file {name:?} is no longer kept. Download or stage it again.");
            Failure::new(Code::NotFound, message)
        })?;
        let mut pieces = self.store.read_artifact(kept).await.map_err(unavailable)?.boxed();
        let mut offset = 0;
        loop {
            let piece = pieces.try_next().await.map_err(unavailable)?;
            let (last, piece) = (piece.is_none(), piece.unwrap_or_default());
            let restore = RestoreFile {
                name: name.to_owned(),
                offset,
                base64: STANDARD.encode(&piece),
                last,
            };
            self.send(session, &restore.into(), &Extras::default()).await?;
            if last {
                return Ok(());
            }
            offset += piece.len() as u64;
        }
    }

    async fn keep(&self, session: &Session, name: String, upload: bool) -> Result<(), Failure> {
        let new = NewArtifact {
            namespace: session.namespace.clone(),
            policy: session.policy.clone(),
            session_id: session.id.clone(),
            browser: endpoint_of(session)?.pod_id.clone(),
            name: name.clone(),
            upload,
            created_by: session.owner.clone(),
        };
        // Read only if the store does not have it yet.
        let file = stream::once(self.read_from_pod(session.clone(), name));
        let pieces = file.map_ok(|(_, pieces)| pieces).try_flatten();
        let pieces = pieces.map_err(std::io::Error::other).boxed();
        let budget = self.settings.upkeep.artifact_bytes_per_policy;
        self.store.keep_artifact(&new, pieces, budget).await.map_err(unavailable)
    }
}
