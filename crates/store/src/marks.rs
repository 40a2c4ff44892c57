//! The private sites that each caller has been shown, and that each session has shown.

use std::time::Duration;

use cloche_protocol::Mark;
use serde_json::json;

use crate::database::Sql;
use crate::error::Result;
use crate::{Store, now};

const INSERT: &str = "INSERT INTO marks (subject, site, mark, lifetime, expires_at)";
const OR_RENEW: &str = "ON CONFLICT (subject, site) DO UPDATE SET mark = excluded.mark, \
    lifetime = excluded.lifetime, expires_at = CASE WHEN marks.expires_at > excluded.expires_at \
    THEN marks.expires_at ELSE excluded.expires_at END";

impl Store {
    pub async fn add_marks(
        &self,
        subjects: &[String],
        marks: &[Mark],
        lifetime: Duration,
    ) -> Result<()> {
        let lifetime = i64::try_from(lifetime.as_millis()).unwrap_or(i64::MAX / 2);
        let mut sql = Sql::new(format!("{INSERT} VALUES "));
        let rows =
            subjects.iter().flat_map(|subject| marks.iter().map(move |mark| (subject, mark)));
        for (at, (subject, mark)) in rows.enumerate() {
            (sql.push(if at == 0 { "(" } else { ", (" }).separated(", ").push_bind(subject))
                .push_bind(mark.site.to_string())
                .push_bind(json!(mark).to_string())
                .push_bind(lifetime)
                .push_bind(now().as_millisecond() + lifetime);
            sql.push(")");
        }
        sql.push(format_args!(" {OR_RENEW}"));
        self.database.execute(sql).await.map(drop)
    }

    /// Lapsed ones too, since a file is as private as when it was made.
    pub async fn copy_marks(&self, from: &str, to: &str) -> Result<()> {
        let any = Sql::new("SELECT count(*) FROM marks WHERE subject = $1").bind(from);
        if self.database.one::<(i64,)>(any).await? == (0,) {
            return Ok(());
        }
        let copy = Sql::new(format!(
            "{INSERT} SELECT $1, site, mark, lifetime, $2 + lifetime FROM marks WHERE subject = $3 {OR_RENEW}"
        ));
        self.database.execute(copy.bind(to).bind(now().as_millisecond()).bind(from)).await.map(drop)
    }
}
