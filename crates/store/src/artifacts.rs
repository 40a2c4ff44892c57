//! Copies of a session's files, sealed a piece at a time so that none is held in memory whole.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::pin::pin;

use cloche_policy::identity::Reach;
use futures::{Stream, StreamExt, stream};
use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::database::{Sql, private_file, push_reach};
use crate::error::{Error, Result};
use crate::{Store, now};

const PIECE_BYTES: usize = 1024 * 1024;
/// A file takes up a block and a row, however small it is.
const MIN_COST_BYTES: i64 = 8192;

pub struct NewArtifact {
    pub namespace: String,
    pub policy: String,
    pub session_id: String,
    pub browser: String,
    pub name: String,
    pub upload: bool,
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
             created_at) VALUES (",
        );
        (sql.separated(", ").push_bind(&id).push_bind(&new.namespace).push_bind(&new.policy))
            .push_bind(&new.session_id)
            .push_bind(&new.browser)
            .push_bind(&new.name)
            .push_bind(new.upload)
            .push_bind(now().as_millisecond());
        sql.push(") ON CONFLICT (browser, name) DO NOTHING");
        if sql.build().execute(&self.database.writer).await?.rows_affected() == 0 {
            return Ok(());
        }
        let size = match self.write_sealed(&id, pieces).await {
            Ok(size) => size,
            Err(cause) => return self.remove_artifact(&id).await.and(Err(cause)),
        };
        let finish = sqlx::query("UPDATE artifacts SET size = $1 WHERE id = $2");
        finish.bind(size).bind(&id).execute(&self.database.writer).await?;
        self.make_room(new, budget).await
    }

    async fn write_sealed(
        &self,
        id: &str,
        pieces: impl Stream<Item = std::io::Result<Vec<u8>>>,
    ) -> Result<i64> {
        let (mut file, mut pieces) =
            (File::from_std(private_file(&self.path_of(id)?)?), pin!(pieces));
        let mut offset = 0;
        while let Some(bytes) = pieces.next().await {
            for piece in bytes?.chunks(PIECE_BYTES) {
                let sealed = self.keys.seal(&format!("artifact {id} {offset}"), piece.to_vec())?;
                file.write_u32(sealed.len() as u32).await?;
                file.write_all(&sealed).await?;
                offset += piece.len() as i64;
            }
        }
        file.flush().await?;
        file.sync_all().await?;
        Ok(offset)
    }

    async fn make_room(&self, new: &NewArtifact, budget: u64) -> Result<()> {
        let over = sqlx::query_scalar::<_, String>(
            "SELECT id FROM (SELECT id, sum(CASE WHEN size > $1 THEN size ELSE $1 END) \
             OVER (ORDER BY created_at DESC, id) AS total FROM artifacts \
             WHERE namespace = $2 AND policy = $3 AND size IS NOT NULL) AS kept WHERE total > $4",
        );
        let over = over.bind(MIN_COST_BYTES).bind(&new.namespace).bind(&new.policy);
        let budget = i64::try_from(budget).unwrap_or(i64::MAX);
        for id in over.bind(budget).fetch_all(&self.database.readers).await? {
            self.remove_artifact(&id).await?;
        }
        Ok(())
    }

    pub async fn artifact(
        &self,
        session_id: &str,
        name: &str,
        reach: &[Reach],
    ) -> Result<Option<Artifact>> {
        let mut sql = Sql::new("SELECT * FROM artifacts WHERE size IS NOT NULL AND ");
        push_reach(&mut sql, reach);
        sql.push(" AND session_id = ").push_bind(session_id).push(" AND name = ").push_bind(name);
        sql.push(" ORDER BY created_at DESC LIMIT 1");
        Ok(sql.build_query_as().fetch_optional(&self.database.readers).await?)
    }

    pub async fn read_artifact(
        &self,
        Artifact { id, size, .. }: Artifact,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let start = (File::open(self.path_of(&id)?).await?, 0, self.keys.clone(), id);
        Ok(stream::try_unfold(start, move |(mut file, offset, keys, id)| async move {
            if offset >= size {
                return Ok(None);
            }
            let mut sealed = vec![0; (file.read_u32().await? as usize).min(2 * PIECE_BYTES)];
            file.read_exact(&mut sealed).await?;
            let piece = keys.open(&format!("artifact {id} {offset}"), &sealed)?;
            let next = (file, offset + piece.len() as i64, keys, id);
            Ok(Some((piece, next)))
        }))
    }

    pub(crate) async fn remove_artifact(&self, id: &str) -> Result<()> {
        match tokio::fs::remove_file(self.path_of(id)?).await {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause.into()),
            _ => {}
        }
        let delete = sqlx::query("DELETE FROM artifacts WHERE id = $1").bind(id);
        delete.execute(&self.database.writer).await?;
        Ok(())
    }

    fn path_of(&self, id: &str) -> Result<PathBuf> {
        match id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            true => Ok(self.artifacts.join(id)),
            false => Err(Error::Garbled("an artifact's id is none".into())),
        }
    }
}
