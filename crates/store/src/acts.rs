//! What sessions have done, sealed, for exported scripts.

use crate::database::Sql;
use crate::error::Result;
use crate::{SessionRecord, Store, now};

/// Past either, a session's later acts are not kept: a script is of no use without its start.
const MAX_ACTS: i64 = 5000;
const MAX_BYTES: i64 = 4 * 1024 * 1024;

/// In no order.
pub struct KeptActs {
    /// Each with the id of its browser.
    pub acts: Vec<(String, Vec<u8>)>,
    pub is_full: bool,
}

fn of_session(select: &str, session: &SessionRecord) -> Sql {
    let from = "FROM acts WHERE namespace = $1 AND session_id = $2 AND session_created_at = $3";
    let sql = Sql::new(format!("{select} {from}"));
    sql.bind(&session.namespace).bind(&session.id).bind(session.created_at.as_millisecond())
}

fn is_full(count: i64, bytes: i64) -> bool {
    count >= MAX_ACTS || bytes >= MAX_BYTES
}

impl Store {
    /// Takes each act's number in its browser. Leaves out those that are here already.
    pub async fn add_acts(
        &self,
        session: &SessionRecord,
        browser: &str,
        acts: Vec<(u64, Vec<u8>)>,
    ) -> Result<()> {
        let mut transaction = self.database.begin_on(&session.id).await?;
        let totals = "SELECT count(*), CAST(coalesce(sum(bytes), 0) AS BIGINT)";
        let (mut count, mut total): (i64, i64) =
            transaction.one(of_session(totals, session)).await?;
        for (number, json) in acts {
            if is_full(count, total) {
                break;
            }
            let (id, bytes) = (format!("{browser} {number}"), json.len() as i64);
            let insert = Sql::new(
                "INSERT INTO acts (id, namespace, session_id, session_created_at, browser, \
                 created_at, bytes, sealed_act) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) \
                 ON CONFLICT (id) DO NOTHING",
            );
            let insert = (insert.bind(&id).bind(&session.namespace).bind(&session.id))
                .bind(session.created_at.as_millisecond())
                .bind(browser)
                .bind(now().as_millisecond())
                .bind(bytes)
                .bind(self.keys.seal(&format!("act {id}"), json)?);
            if transaction.execute(insert).await? > 0 {
                (count, total) = (count + 1, total + bytes);
            }
        }
        transaction.commit().await
    }

    pub async fn acts(&self, session: &SessionRecord) -> Result<KeptActs> {
        let select = of_session("SELECT id, browser, bytes, sealed_act", session);
        let rows: Vec<(String, String, i64, Vec<u8>)> = self.database.all(select).await?;
        let is_full = is_full(rows.len() as i64, rows.iter().map(|row| row.2).sum());
        let opened = rows.into_iter().map(|(id, browser, _, sealed)| {
            Ok((browser, self.keys.open(&format!("act {id}"), &sealed)?))
        });
        Ok(KeptActs { acts: opened.collect::<Result<_>>()?, is_full })
    }
}
