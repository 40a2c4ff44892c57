//! One event, as it is shown and as it is stored.

use cloche_policy::identity::Identity;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::database::storable;

/// PostgreSQL indexes no long text, and an event that it refused would take its batch with it.
const MAX_SESSION_ID_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Event {
    /// Its place in the chain, from 1. Set when it is stored, as is `hash`.
    pub id: i64,
    #[schemars(with = "String")]
    pub timestamp: Timestamp,
    pub event_type: String,
    pub status: String,
    pub action: Option<String>,
    pub namespace: Option<String>,
    pub policy: Option<String>,
    pub session_id: Option<String>,
    pub approval_id: Option<String>,
    pub identity: Option<String>,
    pub operator: Operator,
    pub details: Value,
    pub hash: String,
}

/// What the operator headers claimed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Operator {
    pub id: Option<String>,
    pub name: Option<String>,
}

impl Event {
    pub fn new(event_type: &str, status: impl ToString) -> Self {
        let (event_type, status) = (event_type.to_owned(), status.to_string());
        Self { timestamp: crate::now(), event_type, status, details: json!({}), ..Self::default() }
    }

    pub fn by(self, who: &Identity) -> Self {
        let operator = Operator { id: who.operator_id.clone(), name: who.operator_name.clone() };
        Self { identity: Some(who.name.clone()).filter(|it| !it.is_empty()), operator, ..self }
    }

    pub fn in_session(self, namespace: &str, policy: &str, session_id: &str) -> Self {
        let [namespace, policy, session_id] =
            [namespace, policy, session_id].map(|text| Some(text.to_owned()));
        Self { namespace, policy, session_id, ..self }
    }
}

#[derive(Serialize, sqlx::FromRow)]
pub(super) struct Row {
    pub id: i64,
    pub at: i64,
    pub event_type: String,
    pub status: String,
    pub action: Option<String>,
    pub namespace: Option<String>,
    pub policy: Option<String>,
    pub session_id: Option<String>,
    pub approval_id: Option<String>,
    pub identity: Option<String>,
    pub operator_id: Option<String>,
    pub operator_name: Option<String>,
    pub details: String,
    pub hash: String,
    #[sqlx(default)]
    pub countersignature: Option<String>,
}

impl Row {
    /// Its text is as the database will give it back, since that is what must be signed.
    pub fn of(event: Event, id: i64) -> Self {
        let short = |id: String| id[..id.floor_char_boundary(MAX_SESSION_ID_BYTES)].to_owned();
        Self {
            id,
            at: event.timestamp.as_millisecond(),
            event_type: storable(event.event_type),
            status: storable(event.status),
            action: event.action.map(storable),
            namespace: event.namespace.map(storable),
            policy: event.policy.map(storable),
            session_id: event.session_id.map(storable).map(short),
            approval_id: event.approval_id.map(storable),
            identity: event.identity.map(storable),
            operator_id: event.operator.id.map(storable),
            operator_name: event.operator.name.map(storable),
            details: event.details.to_string(),
            hash: String::new(),
            countersignature: None,
        }
    }

    pub fn countersigned_text(&self, previous_hash: &str) -> String {
        json!([self.signed_text(previous_hash), self.hash]).to_string()
    }

    /// What `hash` signs: every other column, so that no edit can hide a row from a filter.
    pub fn signed_text(&self, previous_hash: &str) -> String {
        json!([
            previous_hash,
            self.id,
            self.at,
            self.event_type,
            self.status,
            self.action,
            self.namespace,
            self.policy,
            self.session_id,
            self.approval_id,
            self.identity,
            self.operator_id,
            self.operator_name,
            self.details,
        ])
        .to_string()
    }
}

impl From<Row> for Event {
    fn from(row: Row) -> Self {
        Self {
            id: row.id,
            timestamp: crate::time(row.at),
            event_type: row.event_type,
            status: row.status,
            action: row.action,
            namespace: row.namespace,
            policy: row.policy,
            session_id: row.session_id,
            approval_id: row.approval_id,
            identity: row.identity,
            operator: Operator { id: row.operator_id, name: row.operator_name },
            details: serde_json::from_str(&row.details).unwrap_or(Value::String(row.details)),
            hash: row.hash,
        }
    }
}
