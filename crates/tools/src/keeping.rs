//! Copying a session's files out of its pod, so that their links outlive it.

use cloche_policy::{Grant, Policy};
use cloche_protocol::{Command, Download, Failure, MAX_FILE_BYTES, Reply};
use cloche_sessions::Session;
use cloche_store::NewArtifact;
use futures::{StreamExt, TryStreamExt, stream};

use crate::Tools;
use crate::audit::unavailable;
use crate::drive::endpoint_of;

/// Copies under way for one session.
const MAX_COPIES: usize = 32;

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
        let downloads = reply.downloads.iter().filter(|download| download.saved && granted);
        let downloads = downloads.map(|Download { name, .. }| (name.clone(), false));
        let copies = self.uses.touch(session).copies;
        for (name, upload) in written.chain(downloads) {
            let (tools, session) = (self.clone(), session.clone());
            if copies.len() >= MAX_COPIES {
                tracing::warn!(session = session.id, "too many files at once, so one is not kept");
                continue;
            }
            copies.spawn(async move {
                if let Err(Failure { code, .. }) = tools.keep(&session, name, upload).await {
                    tracing::warn!(session = session.id, %code, "a file is not kept");
                }
            });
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
        };
        // Read only if the store does not have it yet.
        let file = stream::once(self.read_from_pod(session.clone(), name));
        let pieces = file.map_ok(|(_, pieces)| pieces).try_flatten();
        let pieces = pieces.map_err(std::io::Error::other).boxed();
        let budget = self.settings.upkeep.artifact_bytes_per_policy;
        self.store.keep_artifact(&new, pieces, budget).await.map_err(unavailable)
    }
}
