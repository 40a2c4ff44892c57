//! Storing the records that come with a browser's response.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Grant;
use cloche_policy::identity::Identity;
use cloche_protocol::commands::Flush;
use cloche_protocol::{Command, Extras, Response};
use cloche_sessions::{BrowserClient, Policies, Session};
use cloche_store::Store;
use tokio::time::{sleep, timeout};

use crate::approvals::{keep_load_rules, record_ended_holds};
use crate::audit::guard_events;
use crate::export::StepLog;
use crate::files::{Artifacts, FileKind, NewFile};
use crate::sessions::Activity;
use crate::traces::TraceCopier;

const FLUSH_DEADLINE: Duration = Duration::from_secs(5);
const COPY_DEADLINE: Duration = Duration::from_secs(120);
/// Leaves an evicted browser the time to be suspended.
const EVICTED_COPY_DEADLINE: Duration = Duration::from_secs(30);
const COPY_POLL: Duration = Duration::from_millis(100);
/// Responses of one session whose files are still being copied. A flush names them all again.
const MAX_PENDING_COPIES: usize = 256;

pub(crate) struct Recorder {
    pub store: Store,
    pub policies: Policies,
    pub client: Arc<BrowserClient>,
    pub activity: Arc<Activity>,
    pub artifacts: Arc<Artifacts>,
    pub steps: Arc<StepLog>,
    pub traces: Arc<TraceCopier>,
}

impl Recorder {
    /// Runs a command of our own. A write that it finds held is left for the next call to report.
    pub async fn run(&self, session: &Session, command: Command, caller: &Identity) -> Response {
        let response = self.client.run(session, &command, &Extras::default()).await;
        self.record(session, Some(&command), response, caller).await
    }

    /// Does not wait for files and steps to be copied.
    pub async fn record(
        &self,
        session: &Session,
        command: Option<&Command>,
        mut response: Response,
        caller: &Identity,
    ) -> Response {
        let (records, has_room) =
            (&mut response.records, self.activity.touch(session).copies.len() < MAX_PENDING_COPIES);
        self.steps.add(session, std::mem::take(&mut records.steps));
        self.traces.copy_soon(session);
        if let Ok(policy) = self.policies.of(session) {
            let scrubber = policy.redaction.scrubber();
            guard_events(session, &records.guarded, &scrubber, caller)
                .for_each(|it| self.store.note(it));
            let mut files = Vec::from_iter(
                response
                    .report
                    .file
                    .as_ref()
                    .and_then(|file| self.artifacts.written(file, command)),
            );
            if policy.check_grant(Grant::Downloads).is_ok() {
                files.extend(
                    records
                        .new_downloads
                        .drain(..)
                        .map(|name| NewFile { name, kind: FileKind::Output }),
                );
            }
            files.extend(
                records
                    .new_read_only
                    .drain(..)
                    .map(|name| NewFile { name, kind: FileKind::ReadOnly }),
            );
            if has_room || command.is_none() {
                self.artifacts.copy_soon(session, files);
            }
        }
        if !records.load_rules.is_empty() {
            Box::pin(keep_load_rules(&self.store, session, &records.load_rules)).await;
        }
        if !records.ended_holds.is_empty() {
            Box::pin(record_ended_holds(&self.store, session, &records.ended_holds)).await;
        }
        response
    }

    /// Before a browser ends. Takes the records that no response has brought yet, and waits for
    /// the files that are on their way out of it, through any replica.
    pub async fn flush(&self, session: &Session, caller: &Identity) {
        self.traces.copy(session).await;
        if session.endpoint.is_some() {
            let flush = async {
                let response = self.client.control(session, &Flush {}).await;
                self.record(session, None, response, caller).await
            };
            let _ = timeout(FLUSH_DEADLINE, Box::pin(flush)).await;
        }
        let copies = self.activity.touch(session).copies;
        copies.close();
        let finished = async {
            copies.wait().await;
            let Some(endpoint) = &session.endpoint else { return };
            while self.store.is_keeping_files_of(&endpoint.pod_id).await.unwrap_or(false) {
                sleep(COPY_POLL).await;
            }
        };
        let deadline = if session.is_evicted { EVICTED_COPY_DEADLINE } else { COPY_DEADLINE };
        let _ = timeout(deadline, finished).await;
    }
}
