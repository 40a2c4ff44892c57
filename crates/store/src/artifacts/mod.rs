//! Copies of a session's files, sealed a piece at a time so that none is held in memory whole.

mod bucket;
mod files;
mod sealing;

pub use bucket::Bucket;
use cloche_policy::identity::Visibility;
pub(crate) use files::Files;
use futures::{Stream, TryStreamExt};

use crate::database::{Sql, push_visible};
use crate::error::{Error, Result};
use crate::{SessionRecord, Store, now};

/// A file takes up a block and a row, however small it is.
const MIN_COST_BYTES: i64 = 8192;
const MAX_NAMES: usize = 20_000;
const LATELY_MILLIS: i64 = 300_000;

pub struct NewArtifact {
    pub namespace: String,
    pub policy: String,
    pub session_id: String,
    pub browser: String,
    pub name: String,
    pub upload: bool,
    /// As its session.
    pub created_by: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct Artifact {
    id: String,
    pub namespace: String,
    pub policy: String,
    pub size: i64,
}

impl Store {
    /// Keeps a file once. Then removes its policy's oldest files, until they fit in `budget` bytes.
    pub async fn keep_artifact(
        &self,
        new: &NewArtifact,
        pieces: impl Stream<Item = std::io::Result<Vec<u8>>>,
        budget: u64,
    ) -> Result<()> {
        // The row comes first, so that cleanup knows of a file that a crash left unfinished.
        let id = crate::fresh_id();
        let mut sql = Sql::new(
            "INSERT INTO artifacts (id, namespace, policy, session_id, browser, name, upload, \
             created_by, created_at) VALUES (",
        );
        (sql.separated(", ").push_bind(&id).push_bind(&new.namespace).push_bind(&new.policy))
            .push_bind(&new.session_id)
            .push_bind(&new.browser)
            .push_bind(&new.name)
            .push_bind(new.upload)
            .push_bind(&new.created_by)
            .push_bind(now().as_millisecond());
        sql.push(") ON CONFLICT (browser, name) DO NOTHING");
        if self.database.execute(sql).await? == 0 {
            return Ok(());
        }
        let size = match self.write_sealed(&id, pieces.map_err(Error::Source)).await {
            Ok(size) => size,
            Err(cause) => {
                // No file was made, and without its row it can be tried again.
                let _ = self.database.execute(forget(&id)).await;
                return Err(cause);
            }
        };
        let finish = Sql::new("UPDATE artifacts SET size = $1 WHERE id = $2");
        if self.database.execute(finish.bind(size).bind(&id)).await? == 0 {
            return self.files.remove(&id).await;
        }
        self.make_room(new, budget).await
    }

    async fn make_room(&self, new: &NewArtifact, budget: u64) -> Result<()> {
        let over = Sql::new(
            "SELECT id FROM (SELECT id, sum(CASE WHEN size > $1 THEN size ELSE $1 END) \
             OVER (ORDER BY created_at DESC, id) AS total FROM artifacts \
             WHERE namespace = $2 AND policy = $3 AND size IS NOT NULL) AS kept WHERE total > $4",
        );
        let over = over.bind(MIN_COST_BYTES).bind(&new.namespace).bind(&new.policy);
        let budget = i64::try_from(budget).unwrap_or(i64::MAX);
        for (id,) in self.database.all::<(String,)>(over.bind(budget)).await? {
            self.remove_artifact(&id).await?;
        }
        Ok(())
    }

    pub async fn artifact(
        &self,
        session_id: &str,
        name: &str,
        visible: &Visibility,
    ) -> Result<Option<Artifact>> {
        let mut sql = Sql::new("SELECT * FROM artifacts WHERE size IS NOT NULL AND ");
        push_visible(&mut sql, visible);
        sql.push(" AND session_id = ").push_bind(session_id).push(" AND name = ").push_bind(name);
        sql.push(" ORDER BY created_at DESC LIMIT 1");
        self.database.optional(sql).await
    }

    /// The newest files under this session's id, each with whether it is this very session's.
    pub async fn artifact_names(&self, session: &SessionRecord) -> Result<Vec<(String, bool)>> {
        let sql = Sql::new(format!(
            "SELECT name, CAST(CASE WHEN namespace = $2 AND policy = $3 AND created_at >= $4 \
             AND coalesce(created_by, '') = $5 THEN 1 ELSE 0 END AS BIGINT) FROM artifacts \
             WHERE session_id = $1 ORDER BY created_at DESC LIMIT {MAX_NAMES}"
        ));
        let sql = (sql.bind(&session.id).bind(&session.namespace).bind(&session.policy))
            .bind(session.created_at.as_millisecond())
            .bind(session.created_by.as_deref().unwrap_or_default());
        let rows: Vec<(String, i64)> = self.database.all(sql).await?;
        Ok(rows.into_iter().map(|(name, is_own)| (name, is_own == 1)).collect())
    }

    /// Whether any process has lately begun to keep a file of this browser, and is not done.
    pub async fn is_keeping_files_of(&self, browser: &str) -> Result<bool> {
        let sql = Sql::new(
            "SELECT count(*) FROM artifacts WHERE browser = $1 AND size IS NULL AND created_at > $2",
        );
        let sql = sql.bind(browser).bind(now().as_millisecond() - LATELY_MILLIS);
        Ok(self.database.one::<(i64,)>(sql).await?.0 > 0)
    }

    pub async fn read_artifact(
        &self,
        Artifact { id, size, .. }: Artifact,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        self.read_sealed(id, size).await
    }

    pub(crate) async fn remove_artifact(&self, id: &str) -> Result<()> {
        self.files.remove(id).await?;
        self.database.execute(forget(id)).await.map(drop)
    }

    /// For a file that was written while cleanup may have removed its row.
    async fn remove_if_forgotten(&self, id: &str) -> Result<()> {
        let row = Sql::new("SELECT id FROM artifacts WHERE id = $1").bind(id);
        match self.database.optional::<(String,)>(row).await? {
            Some(_) => Ok(()),
            None => self.files.remove(id).await,
        }
    }
}

fn forget(id: &str) -> Sql {
    Sql::new("DELETE FROM artifacts WHERE id = $1").bind(id)
}
