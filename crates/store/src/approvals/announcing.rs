//! Who announces an approval: the holder of its lease. One who is done keeps the lease for as long
//! as the approval lasts, so only the work of one who has died passes on.

use super::{Approval, select};
use crate::database::Sql;
use crate::error::Result;
use crate::{Event, Lease, Store, now};

const LEASE_PREFIX: &str = "webhook ";
/// The database's clock ends a lease, and a gateway's ends an approval.
const CLOCK_MARGIN_MILLIS: i64 = 3_600_000;

fn lease_name(approval: &Approval) -> String {
    format!("{LEASE_PREFIX}{}", approval.id)
}

impl Store {
    /// The oldest pending approvals that nobody has announced, or is announcing.
    pub async fn unannounced_approvals(&self) -> Result<Vec<Approval>> {
        let (mut sql, clock) = (select(), self.database.clock());
        sql.push("status = 'pending' AND expires_at > ").push_bind(now().as_millisecond());
        sql.push(format_args!(
            " AND NOT EXISTS (SELECT 1 FROM leases WHERE name = '{LEASE_PREFIX}' || approvals.id \
             AND leases.expires_at >= {clock}) ORDER BY created_at LIMIT 100"
        ));
        self.fetch_approvals(sql).await
    }

    /// Gives none if another is at it, or is done.
    pub async fn begin_announcing(&self, approval: &Approval) -> Result<Option<Lease>> {
        self.lease(&lease_name(approval)).await
    }

    /// `event` says how it went.
    pub async fn finish_announcing(&self, approval: &Approval, event: Event) -> Result<()> {
        let done = Sql::new(
            "INSERT INTO leases (name, holder, expires_at) VALUES ($1, 'done', $2) ON CONFLICT \
             (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at",
        );
        let until = approval.expires_at.as_millisecond() + CLOCK_MARGIN_MILLIS;
        self.change_once(done.bind(lease_name(approval)).bind(until), event).await.map(drop)
    }
}
