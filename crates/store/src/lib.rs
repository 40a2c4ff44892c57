//! What Cloche keeps: the audit trail, approvals, logins, ended sessions and artifacts.
//!
//! ```text
//! FOLDER/cloche.db    or PostgreSQL: a keyed hash chain of events, sealed records, sessions
//! FOLDER/artifacts/   or a bucket: sealed files
//! FOLDER/owners/      a lock for each local process that runs sessions
//! ```
//!
//! Several processes may share one store. A change of state is a conditional update, made in one
//! transaction with the event that records it: it happens once, and never unrecorded.

mod approvals;
mod artifacts;
mod audit;
mod cleanup;
mod database;
mod error;
mod folder;
pub mod jobs;
mod keys;
mod leases;
mod marks;
mod metrics;
mod owners;
mod private;
pub mod recorded;
mod rotation;
pub mod rules;
pub mod running;
pub mod schedules;
mod sessions;
pub mod shares;
mod standing;
pub mod steps;
mod tickets;
pub mod vault;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::artifacts::Files;
use crate::audit::{Recorder, append, start_chain};
use crate::database::{Database, Sql};
use crate::error::Result;
use crate::owners::Owner;
use crate::private::private_folder;

pub use approvals::{
    Approval, ApprovalFilter, ApprovalStatus, AskingJob, Change, HeldWrite, Unsettled,
};
pub use artifacts::{Artifact, Bucket, NewArtifact};
pub use audit::{Event, EventFilter, Operator, Trail, Verdict};
pub use cleanup::{CleanupReport, Removed, Retention};
pub use database::DatabaseUrl;
pub use error::Error;
pub use folder::{DataFolder, read_text};
pub use keys::{Keys, fresh_key};
pub use leases::Lease;
pub use rotation::Rotated;
pub use sessions::{Ending, SessionRecord};

#[derive(Clone)]
pub struct Store {
    database: Database,
    keys: Keys,
    recorder: Recorder,
    files: Arc<Files>,
    owner: Arc<Owner>,
}

/// What is kept elsewhere than in the store's folder.
#[derive(Clone, Default)]
pub struct Servers {
    pub database: Option<DatabaseUrl>,
    pub bucket: Option<Bucket>,
}

impl Store {
    /// Keeps everything in `folder`.
    pub async fn open(folder: &Path, keys: Keys) -> Result<Self> {
        Self::open_with(folder, keys, Servers::default()).await
    }

    /// Makes the folder and the tables where they are missing.
    pub async fn open_with(folder: &Path, keys: Keys, servers: Servers) -> Result<Self> {
        metrics::start_at_zero();
        let database = Database::open(folder, servers.database.as_ref()).await?;
        start_chain(&database, &keys).await?;
        let files = match servers.bucket {
            Some(bucket) => Files::Bucket(bucket),
            None => {
                private_folder(&folder.join("artifacts"))?;
                Files::Folder(folder.join("artifacts"))
            }
        };
        let owner = Arc::new(Owner::claim(folder.join("owners"))?);
        let recorder = Recorder::start(database.clone(), keys.clone());
        let store = Self { database, keys, recorder, files: files.into(), owner };
        store.reseal_few().await?;
        Ok(store)
    }

    /// Checks that the database answers, and that a file can be kept, read and removed.
    pub async fn ping(&self) -> Result<()> {
        self.database.one::<(i64,)>(Sql::new("SELECT count(*) FROM audit_ends")).await?;
        self.try_files().await
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Runs a conditional statement. If it changes a row, that and `event` commit together.
    async fn change_once(&self, sql: Sql, event: impl Into<Option<Event>>) -> Result<bool> {
        let mut transaction = self.database.begin().await?;
        let changed = transaction.execute(sql).await? > 0;
        if let Some(event) = event.into().filter(|_| changed) {
            append(&mut transaction, &self.keys, vec![event]).await?;
        }
        transaction.commit().await?;
        Ok(changed)
    }
}

fn fresh_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// The time as the store keeps it, in whole milliseconds.
fn now() -> Timestamp {
    time(Timestamp::now().as_millisecond())
}

fn time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}
