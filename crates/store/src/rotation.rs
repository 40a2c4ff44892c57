//! Sealing again, with the current key, what an older key sealed.

use crate::Store;
use crate::error::Result;
use crate::vault::place;

type VaultRow = (String, String, String, i64, String, i64, String, Vec<u8>);

impl Store {
    /// What no key opens is left as it is.
    pub(crate) async fn reseal(&self) -> Result<()> {
        let count = self.reseal_vault().await? + self.reseal_approvals().await?;
        if count > 0 {
            // The write-ahead log still has the old pages.
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.database.writer).await?;
            tracing::info!(count, "sealed records again, with the current key");
        }
        Ok(())
    }

    async fn reseal_vault(&self) -> Result<u64> {
        let old = sqlx::query_scalar("SELECT rowid FROM vault WHERE substr(sealed, 1, 6) <> $1");
        let old: Vec<i64> =
            old.bind(self.keys.current_id()).fetch_all(&self.database.writer).await?;
        let mut count = 0;
        for rowid in old {
            let mut transaction = self.database.begin().await?;
            let row = sqlx::query_as("SELECT * FROM vault WHERE rowid = $1").bind(rowid);
            let row: Option<VaultRow> = row.fetch_optional(&mut *transaction).await?;
            let Some((kind, namespace, id, made, name, saved_at, about, sealed)) = row else {
                continue;
            };
            let place = place((&kind, &namespace, &id, made, &name), saved_at, &about);
            match self.keys.reseal(&place, &sealed) {
                Ok(sealed) => {
                    let update = sqlx::query("UPDATE vault SET sealed = $1 WHERE rowid = $2");
                    update.bind(sealed).bind(rowid).execute(&mut *transaction).await?;
                    transaction.commit().await?;
                    count += 1;
                }
                Err(cause) => tracing::warn!(kind, namespace, name, %cause, "a record stays shut"),
            }
        }
        Ok(count)
    }

    async fn reseal_approvals(&self) -> Result<u64> {
        let writer = &self.database.writer;
        let old =
            sqlx::query_scalar("SELECT id FROM approvals WHERE substr(sealed_write, 1, 6) <> $1");
        let old: Vec<String> = old.bind(self.keys.current_id()).fetch_all(writer).await?;
        let mut count = 0;
        for id in old {
            let row = sqlx::query_as(
                "SELECT sealed_write, sealed_screenshot FROM approvals WHERE id = $1",
            );
            let row: Option<(Vec<u8>, Option<Vec<u8>>)> =
                row.bind(&id).fetch_optional(writer).await?;
            let Some((write, picture)) = row else { continue };
            let write = self.keys.reseal(&format!("write {id}"), &write);
            let picture = picture.map(|it| self.keys.reseal(&format!("screenshot {id}"), &it));
            if let (Ok(write), Ok(picture)) = (write, picture.transpose()) {
                let update = sqlx::query(
                    "UPDATE approvals SET sealed_write = $1, sealed_screenshot = $2 WHERE id = $3",
                );
                update.bind(write).bind(picture).bind(&id).execute(writer).await?;
                count += 1;
            }
        }
        Ok(count)
    }
}
