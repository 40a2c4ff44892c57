//! What sessions have done, sealed, for exported scripts.

use crate::database::Sql;
use crate::error::Result;
use crate::{SessionRecord, Store, now};

/// Past either, a session's later steps are not kept: a script is of no use without its start.
const MAX_STEPS: usize = 5000;
const MAX_BYTES: i64 = 4 * 1024 * 1024;
const OF_SESSION: &str =
    "FROM acts WHERE namespace = $1 AND session_id = $2 AND session_created_at = $3";

/// In no order.
pub struct RecordedSteps {
    /// Each with the id of its browser.
    pub steps: Vec<(String, Vec<u8>)>,
    pub is_full: bool,
}

fn bind_session(sql: Sql, session: &SessionRecord) -> Sql {
    sql.bind(&session.namespace).bind(&session.id).bind(session.created_at.as_millisecond())
}

impl Store {
    /// Takes each step's number in its browser. Leaves out those that are here already.
    pub async fn add_recorded_steps(
        &self,
        session: &SessionRecord,
        browser: &str,
        steps: Vec<(u64, Vec<u8>)>,
    ) -> Result<()> {
        let insert = Sql::new(format!(
            "INSERT INTO acts (namespace, session_id, session_created_at, id, browser, \
             created_at, bytes, sealed_act) SELECT $1, $2, $3, $4, $5, $6, $7, $8 \
             WHERE NOT EXISTS (SELECT 1 FROM acts WHERE id = $4) AND \
             (SELECT count(*) < {MAX_STEPS} AND coalesce(sum(bytes), 0) < {MAX_BYTES} {OF_SESSION})"
        ));
        let insert = bind_session(insert, session);
        let inserts = steps.into_iter().map(|(number, json)| {
            let (id, bytes) = (format!("{browser} {number}"), json.len() as i64);
            let sealed = self.keys.seal(&format!("act {id}"), json)?;
            let insert = insert.clone().bind(id).bind(browser).bind(now().as_millisecond());
            Ok(insert.bind(bytes).bind(sealed))
        });
        let inserts = inserts.collect::<Result<_>>()?;
        self.database.execute_soon(&session.id, inserts).await
    }

    pub async fn recorded_steps(&self, session: &SessionRecord) -> Result<RecordedSteps> {
        let select = Sql::new(format!("SELECT id, browser, bytes, sealed_act {OF_SESSION}"));
        let select = bind_session(select, session);
        let rows: Vec<(String, String, i64, Vec<u8>)> = self.database.all(select).await?;
        let is_full =
            rows.len() >= MAX_STEPS || rows.iter().map(|row| row.2).sum::<i64>() >= MAX_BYTES;
        let opened = rows.into_iter().map(|(id, browser, _, sealed)| {
            Ok((browser, self.keys.open(&format!("act {id}"), &sealed)?))
        });
        Ok(RecordedSteps { steps: opened.collect::<Result<_>>()?, is_full })
    }
}
