//! Share links: each lets its holder watch one session, until it expires or is revoked.

use std::time::Duration;

use cloche_policy::identity::Identity;
use jiff::Timestamp;
use serde_json::json;

use crate::database::Sql;
use crate::error::Result;
use crate::{Event, SessionRecord, Store, fresh_id, now, time};

const PURPOSE: &str = "share link";

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Share {
    pub id: String,
    pub namespace: String,
    pub policy: String,
    pub session_id: String,
    /// In Unix milliseconds. Tells apart sessions that had the same id.
    pub session_created_at: i64,
    pub created_by: String,
    created_at: i64,
    expires_at: i64,
    revoked_at: Option<i64>,
}

impl Share {
    pub fn created_at(&self) -> Timestamp {
        time(self.created_at)
    }

    pub fn expires_at(&self) -> Timestamp {
        time(self.expires_at)
    }

    pub fn is_revoked(&self) -> bool {
        self.revoked_at.is_some()
    }

    fn signed_part(&self) -> String {
        let Self { id, namespace, policy, session_id, session_created_at, expires_at, .. } = self;
        json!([id, namespace, policy, session_id, session_created_at, expires_at]).to_string()
    }

    fn event(&self, status: &str, caller: &Identity) -> Event {
        let details = json!({ "share_id": self.id, "expires_at": self.expires_at() });
        let event = Event { details, ..Event::new("share", status).by(caller) };
        event.in_session(&self.namespace, &self.policy, &self.session_id)
    }
}

impl Store {
    /// Gives the link and its token, which cannot be had again.
    pub async fn add_share(
        &self,
        session: &SessionRecord,
        lifetime: Duration,
        caller: &Identity,
    ) -> Result<(Share, String)> {
        let share = Share {
            id: fresh_id(),
            namespace: session.namespace.clone(),
            policy: session.policy.clone(),
            session_id: session.id.clone(),
            session_created_at: session.created_at.as_millisecond(),
            created_by: caller.name.clone(),
            created_at: now().as_millisecond(),
            expires_at: now().checked_add(lifetime).unwrap_or_default().as_millisecond(),
            revoked_at: None,
        };
        let mut sql = Sql::new(
            "INSERT INTO shares (id, namespace, policy, session_id, session_created_at, \
             created_by, created_at, expires_at) VALUES (",
        );
        (sql.separated(", ").push_bind(&share.id))
            .push_bind(&share.namespace)
            .push_bind(&share.policy)
            .push_bind(&share.session_id)
            .push_bind(share.session_created_at)
            .push_bind(&share.created_by)
            .push_bind(share.created_at)
            .push_bind(share.expires_at);
        sql.push(")");
        self.change_once(sql, share.event("created", caller)).await?;
        let token = format!("{}.{}", share.id, self.keys.sign(PURPOSE, &share.signed_part()));
        Ok((share, token))
    }

    /// The link that this token is signed for, even if it has expired or is revoked.
    pub async fn share_of(&self, token: &str) -> Result<Option<Share>> {
        let Some((id, signature)) = token.split_once('.') else { return Ok(None) };
        let found = Sql::new("SELECT * FROM shares WHERE id = $1").bind(id);
        let found: Option<Share> = self.database.optional(found).await?;
        Ok(found.filter(|share| self.keys.signed(PURPOSE, &share.signed_part(), signature)))
    }

    /// Those that still work, oldest first.
    pub async fn shares(&self, session: &SessionRecord) -> Result<Vec<Share>> {
        let working = Sql::new(
            "SELECT * FROM shares WHERE namespace = $1 AND session_id = $2 \
             AND session_created_at = $3 AND revoked_at IS NULL AND expires_at > $4 \
             ORDER BY created_at",
        );
        let working = (working.bind(&session.namespace).bind(&session.id))
            .bind(session.created_at.as_millisecond())
            .bind(now().as_millisecond());
        self.database.all(working).await
    }

    pub async fn revoke_share(&self, share: &Share, caller: &Identity) -> Result<()> {
        let mut sql = Sql::new("UPDATE shares SET revoked_at = ");
        sql.push_bind(now().as_millisecond());
        sql.push(" WHERE revoked_at IS NULL AND id = ").push_bind(&share.id);
        self.change_once(sql, share.event("revoked", caller)).await.map(drop)
    }
}
