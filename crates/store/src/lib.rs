//! What Cloche keeps: the audit trail, approvals, logins, ended sessions and artifacts.
//!
//! ```text
//! FOLDER/cloche.db    SQLite: a keyed hash chain of events, approvals and logins (sealed), sessions
//! FOLDER/artifacts/   sealed files
//! FOLDER/owners/      a lock for each local process that runs sessions
//! ```
//!
//! Several processes may share one folder. A change of state is a conditional update, made in one
//! transaction with the event that records it: it happens once, and never unrecorded.

mod approvals;
mod artifacts;
mod audit;
mod cleanup;
mod database;
mod error;
mod keys;
mod owners;
mod rotation;
mod sessions;
pub mod shares;
pub mod steps;
pub mod vault;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use approvals::{Approval, ApprovalFilter, ApprovalStatus, Change, HeldWrite};
pub use artifacts::{Artifact, NewArtifact};
pub use audit::{Event, EventFilter, Operator, Trail, Verdict};
pub use cleanup::{Cleaned, Removed, Retention};
pub use error::Error;
use jiff::Timestamp;
pub use keys::Keys;
pub use sessions::{Ending, SessionRecord};

use crate::audit::Recorder;
use crate::database::{Database, private_folder};
use crate::error::Result;
use crate::owners::Owner;

#[derive(Clone)]
pub struct Store {
    database: Database,
    keys: Keys,
    recorder: Recorder,
    artifacts: PathBuf,
    owner: Arc<Owner>,
}

impl Store {
    /// Makes the folder and its tables where they are missing.
    pub async fn open(folder: &Path, keys: Keys) -> Result<Self> {
        let database = Database::open(folder, &keys).await?;
        let artifacts = folder.join("artifacts");
        private_folder(&artifacts)?;
        let owner = Arc::new(Owner::claim(folder.join("owners"))?);
        let recorder = Recorder::start(database.clone(), keys.clone());
        let store = Self { database, keys, recorder, artifacts, owner };
        store.reseal().await?;
        Ok(store)
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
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
