//! The recorded steps of sessions, sealed. Their pictures are kept apart, and for less long.

use crate::database::Sql;
use crate::error::Result;
use crate::{SessionRecord, Store, now};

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
    place_of((namespace, id, created_at.as_millisecond()), browser, number, column)
}

pub(crate) fn place_of(
    (namespace, id, created_at): (&str, &str, i64),
    browser: &str,
    number: i64,
    column: &str,
) -> String {
    format!("step {namespace} {id} {created_at} {browser} {number} {column}")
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
        Ok(self.database.one::<(i64,)>(Sql::new(last).bind(browser)).await?.0)
    }

    /// Leaves out those that are here already.
    pub async fn add_steps(
        &self,
        session: &SessionRecord,
        browser: &str,
        steps: Vec<NewStep>,
    ) -> Result<()> {
        let mut transaction = self.database.begin_on(&session.id).await?;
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
            transaction.execute(sql).await?;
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
        transaction.execute(sql).await?;
        transaction.commit().await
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
        let rows: Vec<(i64, String, i64, Vec<u8>, bool, bool)> = self.database.all(sql).await?;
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
        let row: Option<(String, i64, Option<Vec<u8>>)> = self.database.optional(sql).await?;
        let Some((browser, own, Some(sealed))) = row else { return Ok(None) };
        self.keys.open(&place(session, &browser, own, moment.column()), &sealed).map(Some)
    }
}
