//! Remembered rules: the writes and the hosts that approvers have allowed beyond a policy.

use cloche_policy::AllowRule;
use cloche_policy::identity::{Identity, Reach};
use jiff::Timestamp;
use serde_json::json;

use crate::database::{Sql, push_reach};
use crate::error::Result;
use crate::{Approval, Event, Store, fresh_id, now, time};

/// For a policy. Each session may have as many hosts of its own.
pub const MAX_REMEMBERED: i64 = 200;
pub(crate) const OF_ENDED_SESSION: &str = "EXISTS (SELECT 1 FROM sessions WHERE sessions.id = session_id \
    AND sessions.created_at = session_created_at AND ended_at IS NOT NULL)";

#[derive(Clone, Debug)]
pub struct RememberedRule {
    pub id: String,
    pub namespace: String,
    pub policy: String,
    /// None if it holds for all of the policy's sessions.
    pub session_id: Option<String>,
    /// In Unix milliseconds.
    pub session_created_at: Option<i64>,
    pub rule: AllowRule,
    pub approval_id: String,
    pub created_by: String,
    pub created_at: Timestamp,
}

#[derive(sqlx::FromRow)]
struct Row {
    id: String,
    namespace: String,
    policy: String,
    session_id: Option<String>,
    session_created_at: Option<i64>,
    rule: String,
    approval_id: String,
    created_by: String,
    created_at: i64,
}

pub(crate) fn opens_a_host(rule: &AllowRule) -> bool {
    rule.methods.is_empty()
}

impl RememberedRule {
    pub fn opens_a_host(&self) -> bool {
        opens_a_host(&self.rule)
    }

    fn event(&self, status: &str) -> Event {
        let scope = if self.session_id.is_some() { "session" } else { "always" };
        Event {
            action: Some(self.rule.host.to_string()),
            namespace: Some(self.namespace.clone()),
            policy: Some(self.policy.clone()),
            session_id: self.session_id.clone(),
            approval_id: Some(self.approval_id.clone()),
            details: json!({ "rule_id": self.id, "rule": self.rule, "scope": scope, "decided_by": self.created_by }),
            ..Event::new("rule", status)
        }
    }
}

impl Store {
    /// Gives false if there is no room for it. One that is there already counts as kept.
    pub async fn remember(
        &self,
        approval: &Approval,
        rule: &AllowRule,
        is_for_good: bool,
    ) -> Result<bool> {
        let new = RememberedRule {
            id: format!("r-{}", &fresh_id()[..12]),
            namespace: approval.namespace.clone(),
            policy: approval.policy.clone(),
            session_id: (!is_for_good).then(|| approval.session_id.clone()),
            session_created_at: (!is_for_good)
                .then(|| approval.session_created_at.as_millisecond()),
            rule: rule.clone(),
            approval_id: approval.id.clone(),
            created_by: approval.decided_by.clone().unwrap_or_default(),
            created_at: now(),
        };
        let alike = "FROM remembered_rules WHERE namespace = $1 AND policy = $2 \
            AND coalesce(session_id, '') = coalesce($3, '') AND coalesce(session_created_at, 0) = coalesce($4, 0)";
        let bound = |text: String| {
            let sql = Sql::new(text).bind(&new.namespace).bind(&new.policy).bind(&new.session_id);
            sql.bind(new.session_created_at).bind(json!(rule).to_string())
        };
        let insert = bound(format!(
            "INSERT INTO remembered_rules (namespace, policy, session_id, session_created_at, rule, id, \
             approval_id, created_by, created_at) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 \
             WHERE NOT EXISTS (SELECT 1 {alike} AND rule = $5) AND (SELECT count(*) {alike}) < {MAX_REMEMBERED}"
        ));
        let insert = insert.bind(&new.id).bind(&new.approval_id).bind(&new.created_by);
        if self
            .change_once(insert.bind(new.created_at.as_millisecond()), new.event("remembered"))
            .await?
        {
            return Ok(true);
        }
        let (count,): (i64,) =
            self.database.one(bound(format!("SELECT count(*) {alike} AND rule = $5"))).await?;
        Ok(count > 0)
    }

    /// Those that hold for all of a policy's sessions, and for those of one id.
    pub async fn rules_for(
        &self,
        namespace: &str,
        policy: &str,
        session_id: &str,
    ) -> Result<Vec<RememberedRule>> {
        let mut sql = select();
        sql.push("namespace = ").push_bind(namespace).push(" AND policy = ").push_bind(policy);
        sql.push(" AND (session_id IS NULL OR session_id = ").push_bind(session_id).push(")");
        self.fetch_rules(sql).await
    }

    /// Oldest first.
    pub async fn remembered_rules(
        &self,
        reach: &[Reach],
        id: Option<&str>,
    ) -> Result<Vec<RememberedRule>> {
        let mut sql = select();
        push_reach(sql.push("("), reach);
        sql.push(")");
        crate::database::push_equal(&mut sql, "id", &id.map(str::to_owned));
        self.fetch_rules(sql).await
    }

    pub async fn revoke_rule(&self, rule: &RememberedRule, caller: &Identity) -> Result<()> {
        let delete = Sql::new("DELETE FROM remembered_rules WHERE id = $1").bind(&rule.id);
        self.change_once(delete, rule.event("revoked").by(caller)).await.map(drop)
    }

    async fn fetch_rules(&self, mut sql: Sql) -> Result<Vec<RememberedRule>> {
        sql.push(" ORDER BY created_at, id LIMIT 5000");
        let rows: Vec<Row> = self.database.all(sql).await?;
        let read = |row: Row| {
            let Row {
                id,
                namespace,
                policy,
                session_id,
                session_created_at,
                approval_id,
                created_by,
                ..
            } = row;
            let (rule, created_at) = (serde_json::from_str(&row.rule)?, time(row.created_at));
            Ok(RememberedRule {
                id,
                namespace,
                policy,
                session_id,
                session_created_at,
                rule,
                approval_id,
                created_by,
                created_at,
            })
        };
        rows.into_iter().map(read).collect()
    }
}

fn select() -> Sql {
    Sql::new(format!("SELECT * FROM remembered_rules WHERE NOT {OF_ENDED_SESSION} AND "))
}
