//! What holds for a call beyond its policy. Nearly every action asks, so it takes one statement.

use cloche_policy::{AllowRule, Policy};
use cloche_protocol::Standing;
use jiff::Timestamp;

use crate::database::Sql;
use crate::error::Result;
use crate::rules::{OF_ENDED_SESSION, opens_a_host};
use crate::{Store, now};

impl Store {
    /// The rules that hold for the session with this id and start, and the marks of `subject` that
    /// have not lapsed. An approval's `always` counts only while the policy offers it.
    pub async fn standing(
        &self,
        policy: &Policy,
        session: Option<(&str, Timestamp)>,
        subject: Option<&str>,
    ) -> Result<Standing> {
        let sql = Sql::new(format!(
            "SELECT rule, NULL AS mark, created_at, id FROM remembered_rules \
             WHERE namespace = $1 AND policy = $2 AND NOT {OF_ENDED_SESSION} \
             AND (session_id IS NULL AND $3 OR session_id = $4 AND session_created_at = $5) \
             UNION ALL SELECT NULL, mark, 0, site FROM marks WHERE subject = $6 AND expires_at > $7 \
             ORDER BY created_at, id"
        ));
        let sql = (sql.bind(&policy.namespace).bind(&policy.name).bind(policy.approvals.remember))
            .bind(session.map(|(id, _)| id))
            .bind(session.map(|(_, created_at)| created_at.as_millisecond()))
            .bind(subject)
            .bind(now().as_millisecond());
        let mut standing = Standing::default();
        for (rule, mark) in self.database.all::<(Option<String>, Option<String>)>(sql).await? {
            standing.marks.extend(mark.as_deref().map(serde_json::from_str).transpose()?);
            match rule.as_deref().map(serde_json::from_str::<AllowRule>).transpose()? {
                Some(rule) if opens_a_host(&rule) => standing.hosts.push(rule),
                rule => standing.rules.extend(rule),
            }
        }
        Ok(standing)
    }
}
