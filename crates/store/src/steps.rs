//! The recorded steps of sessions, sealed. Their pictures are kept apart, and for less long.

use std::time::Duration;

use jiff::Timestamp;

use crate::database::Sql;
use crate::error::Result;
use crate::{Retention, SessionRecord, Store, now};

/// Past either, a session's oldest steps go.
const MAX_STEPS: i64 = 2000;
const MAX_BYTES: i64 = 64 * 1024 * 1024;

#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Before,
    After,
}

impl Moment {
    fn column(self) -> &'static str {
        match self {
            Self::Before => "sealed_before",
            Self::After => "sealed_after",
        }
    }
}

pub struct NewStep {
    /// Its number in the browser that took it.
    pub number: i64,
    pub json: Vec<u8>,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

pub struct KeptStep {
    /// Its number in the session.
    pub number: i64,
    pub json: Vec<u8>,
    pub has_before: bool,
    pub has_after: bool,
}

fn place(session: &SessionRecord, browser: &str, number: i64, column: &str) -> String {
    let SessionRecord { namespace, id, created_at, .. } = session;
    format!("step {namespace} {id} {} {browser} {number} {column}", created_at.as_millisecond())
}

fn push_session(sql: &mut Sql, session: &SessionRecord) {
    sql.push(" FROM steps WHERE namespace = ").push_bind(&session.namespace);
    sql.push(" AND session_id = ").push_bind(&session.id);
    sql.push(" AND session_created_at = ").push_bind(session.created_at.as_millisecond());
}

impl Store {
    /// The browser's own number for the last of its steps that is here, or 0.
    pub async fn last_step_of(&self, browser: &str) -> Result<i64> {
        let last = "SELECT coalesce(max(browser_number), 0) FROM steps WHERE browser = $1";
        Ok(sqlx::query_scalar(last).bind(browser).fetch_one(&self.database.readers).await?)
    }

    /// Leaves out those that are here already.
    pub async fn add_steps(
        &self,
        session: &SessionRecord,
        browser: &str,
        steps: Vec<NewStep>,
    ) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        for NewStep { number, json, before, after } in steps {
            let seal =
                |column, bytes| self.keys.seal(&place(session, browser, number, column), bytes);
            let bytes = json.len() + before.iter().chain(&after).map(Vec::len).sum::<usize>();
            let mut sql = Sql::new(
                "INSERT INTO steps (number, namespace, session_id, session_created_at, browser, \
                 browser_number, created_at, bytes, sealed_step, sealed_before, sealed_after) \
                 VALUES ((SELECT coalesce(max(number), 0) + 1",
            );
            push_session(&mut sql, session);
            (sql.push("), ").separated(", ").push_bind(&session.namespace))
                .push_bind(&session.id)
                .push_bind(session.created_at.as_millisecond())
                .push_bind(browser)
                .push_bind(number)
                .push_bind(now().as_millisecond())
                .push_bind(bytes as i64)
                .push_bind(seal("sealed_step", json)?)
                .push_bind(before.map(|it| seal(Moment::Before.column(), it)).transpose()?)
                .push_bind(after.map(|it| seal(Moment::After.column(), it)).transpose()?);
            sql.push(") ON CONFLICT (browser, browser_number) DO NOTHING");
            sql.build().execute(&mut *transaction).await?;
        }
        let mut sql = Sql::new("DELETE");
        push_session(&mut sql, session);
        sql.push(
            " AND number IN (SELECT number FROM (SELECT number, \
             count(*) OVER (ORDER BY number DESC) AS newer, \
             sum(bytes) OVER (ORDER BY number DESC) AS total",
        );
        push_session(&mut sql, session);
        sql.push(") AS sums WHERE newer > ").push_bind(MAX_STEPS);
        sql.push(" OR total > ").push_bind(MAX_BYTES).push(")");
        sql.build().execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// Oldest first.
    pub async fn steps(
        &self,
        session: &SessionRecord,
        after: i64,
        most: u32,
    ) -> Result<Vec<KeptStep>> {
        let mut sql = Sql::new(
            "SELECT number, browser, browser_number, sealed_step, sealed_before IS NOT NULL, \
             sealed_after IS NOT NULL",
        );
        push_session(&mut sql, session);
        sql.push(" AND number > ").push_bind(after);
        sql.push(" ORDER BY number LIMIT ").push_bind(i64::from(most));
        let rows: Vec<(i64, String, i64, Vec<u8>, bool, bool)> =
            sql.build_query_as().fetch_all(&self.database.readers).await?;
        let opened =
            rows.into_iter().map(|(number, browser, own, sealed, has_before, has_after)| {
                let json =
                    self.keys.open(&place(session, &browser, own, "sealed_step"), &sealed)?;
                Ok(KeptStep { number, json, has_before, has_after })
            });
        opened.collect()
    }

    pub async fn step_picture(
        &self,
        session: &SessionRecord,
        number: i64,
        moment: Moment,
    ) -> Result<Option<Vec<u8>>> {
        let mut sql = Sql::new("SELECT browser, browser_number, ");
        sql.push(moment.column());
        push_session(&mut sql, session);
        sql.push(" AND number = ").push_bind(number);
        let row: Option<(String, i64, Option<Vec<u8>>)> =
            sql.build_query_as().fetch_optional(&self.database.readers).await?;
        let Some((browser, own, Some(sealed))) = row else { return Ok(None) };
        self.keys.open(&place(session, &browser, own, moment.column()), &sealed).map(Some)
    }

    /// Removes old steps, their older pictures, and share links that expired a while ago.
    pub(crate) async fn clean_steps(&self, retention: Retention) -> Result<()> {
        let ago = |age: Duration| now().checked_sub(age).unwrap_or(Timestamp::UNIX_EPOCH);
        let pictures = "UPDATE steps SET sealed_before = NULL, sealed_after = NULL, \
            bytes = length(sealed_step) WHERE created_at < $1 \
            AND (sealed_before IS NOT NULL OR sealed_after IS NOT NULL)";
        for (statement, age) in [
            ("DELETE FROM steps WHERE created_at < $1", retention.artifacts),
            (pictures, retention.pictures),
            ("DELETE FROM shares WHERE expires_at < $1", retention.artifacts),
        ] {
            let old = sqlx::query(statement).bind(ago(age).as_millisecond());
            old.execute(&self.database.writer).await?;
        }
        Ok(())
    }
}
