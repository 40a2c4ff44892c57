//! Finding events.

use cloche_policy::identity::Reach;
use jiff::Timestamp;
use serde::Deserialize;

use super::event::{Event, Row};
use crate::Store;
use crate::database::{Sql, push_equal, push_reach};
use crate::error::Result;

/// The statuses by which a call, the guard and the proxy say no.
const REFUSED: &str = "'blocked_by_policy', 'refused', 'dropped', 'blocked', 'mismatch'";

#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventFilter {
    pub event_type: Option<String>,
    pub status: Option<String>,
    pub action: Option<String>,
    pub namespace: Option<String>,
    /// Also as NAMESPACE/NAME.
    pub policy: Option<String>,
    pub session_id: Option<String>,
    pub approval_id: Option<String>,
    /// Also without its source: ada finds oidc:ada.
    pub identity: Option<String>,
    pub operator_id: Option<String>,
    /// All that the policy refused or dropped.
    #[serde(default)]
    pub refused: bool,
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
    pub before: Option<i64>,
    /// Also turns the order to oldest first.
    pub after: Option<i64>,
    pub limit: Option<u32>,
}

impl Store {
    /// A page of the events in `reach`, and with `untenanted` also of those that have no tenant.
    pub async fn events(
        &self,
        filter: &EventFilter,
        reach: &[Reach],
        untenanted: bool,
    ) -> Result<Vec<Event>> {
        let mut sql = Sql::new("SELECT * FROM audit_events WHERE (");
        push_reach(&mut sql, reach);
        sql.push(if untenanted { " OR namespace IS NULL)" } else { ")" });
        let (namespace, policy) = match filter.policy.as_deref().and_then(|it| it.split_once('/')) {
            Some((namespace, name)) => (Some(namespace.to_owned()), Some(name.to_owned())),
            None => (None, filter.policy.clone()),
        };
        if let Some(name) = &filter.identity {
            let length = name.chars().count();
            sql.push(" AND (identity = ").push_bind(name);
            sql.push(format_args!(" OR substr(identity, length(identity) - {length}) = "));
            sql.push_bind(format!(":{name}")).push(")");
        }
        if filter.refused {
            sql.push(format_args!(" AND status IN ({REFUSED})"));
        }
        for (column, value) in [
            ("event_type", &filter.event_type),
            ("status", &filter.status),
            ("action", &filter.action),
            ("namespace", &filter.namespace),
            ("namespace", &namespace),
            ("policy", &policy),
            ("session_id", &filter.session_id),
            ("approval_id", &filter.approval_id),
            ("operator_id", &filter.operator_id),
        ] {
            push_equal(&mut sql, column, value);
        }
        for (condition, value) in [
            (" AND at >= ", filter.since.map(Timestamp::as_millisecond)),
            (" AND at < ", filter.until.map(Timestamp::as_millisecond)),
            (" AND id < ", filter.before),
            (" AND id > ", filter.after),
        ] {
            if let Some(value) = value {
                sql.push(condition).push_bind(value);
            }
        }
        sql.push(if filter.after.is_some() { " ORDER BY id" } else { " ORDER BY id DESC" });
        sql.push(" LIMIT ").push_bind(i64::from(filter.limit.unwrap_or(100).clamp(1, 1000)));
        let rows: Vec<Row> = self.database.all(sql).await?;
        Ok(rows.into_iter().map(Event::from).collect())
    }

    /// The id of the chain's last event.
    pub async fn last_event_id(&self) -> Result<i64> {
        Ok(self.database.one::<(i64,)>(Sql::new("SELECT last_id FROM audit_ends")).await?.0)
    }
}
