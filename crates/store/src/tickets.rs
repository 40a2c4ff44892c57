//! Tickets, and which of them are spent.

use std::time::Duration;

use cloche_protocol::ApproverCopy;
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};
use serde_json::json;

use crate::approvals::OPEN;
use crate::database::Sql;
use crate::error::Result;
use crate::{Approval, Store, now};

/// For one browser. A page that loads can earn tickets without end.
const MAX_TICKETS: i64 = 1000;
/// Approved requests leave one after another, so only the newest can still be under way.
const MAX_REQUESTS: usize = 4;

fn after(life: Duration) -> i64 {
    now().as_millisecond().saturating_add(life.as_millis().try_into().unwrap_or(i64::MAX))
}

impl Store {
    /// The same scope gives the same ticket, which then lasts for `life` from now, and stays spent.
    /// `name` tells apart those of one scope.
    pub async fn issue_ticket(
        &self,
        browser: &str,
        name: &str,
        scope: &TicketScope,
        life: Duration,
    ) -> Result<()> {
        let scope = json!(scope).to_string();
        self.put_ticket(ticket_id(browser, name, &scope), browser, Some(scope), life).await
    }

    /// It is good while the approval is executed, and for one request however often it is issued.
    pub async fn issue_ticket_for(&self, approval: &Approval, life: Duration) -> Result<()> {
        self.put_ticket(approval.id.clone(), &approval.browser, None, life).await
    }

    async fn put_ticket(
        &self,
        id: String,
        browser: &str,
        scope: Option<String>,
        life: Duration,
    ) -> Result<()> {
        let put = Sql::new(format!(
            "INSERT INTO tickets (id, browser, scope, expires_at) SELECT $1, $2, $3, $4 WHERE $5 \
             OR (SELECT count(*) FROM tickets WHERE browser = $2 AND scope IS NOT NULL) < {MAX_TICKETS} \
             ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at"
        ));
        let is_unbounded = scope.is_none();
        self.database
            .execute(put.bind(id).bind(browser).bind(scope).bind(after(life)).bind(is_unbounded))
            .await
            .map(drop)
    }

    /// Changes when a ticket lapses, unless it has. Gives whether it had not.
    pub async fn renew_ticket(
        &self,
        browser: &str,
        name: &str,
        scope: &TicketScope,
        life: Duration,
    ) -> Result<bool> {
        let renew =
            Sql::new("UPDATE tickets SET expires_at = $1 WHERE id = $2 AND expires_at > $3");
        let id = ticket_id(browser, name, &json!(scope).to_string());
        Ok(self
            .database
            .execute(renew.bind(after(life)).bind(id).bind(now().as_millisecond()))
            .await?
            > 0)
    }

    pub async fn tickets(&self, browser: &str) -> Result<Vec<Ticket>> {
        let select = Sql::new(
            "SELECT id, scope FROM tickets WHERE browser = $1 AND expires_at > $2 AND (scope IS NOT NULL \
             OR EXISTS (SELECT 1 FROM approvals WHERE approvals.id = tickets.id AND status = 'executed') \
             AND NOT EXISTS (SELECT 1 FROM spent_tickets WHERE ticket = tickets.id)) ORDER BY expires_at DESC",
        );
        let rows: Vec<(String, Option<String>)> =
            self.database.all(select.bind(browser).bind(now().as_millisecond())).await?;
        let (mut tickets, mut requests) = (Vec::new(), 0..MAX_REQUESTS);
        for (id, scope) in rows {
            let scope = match scope {
                Some(scope) => Some(serde_json::from_str(&scope)?),
                None if requests.next().is_none() => None,
                None => {
                    self.shown_request(&id).await?.map(|copy| TicketScope::Request(copy.into()))
                }
            };
            tickets.extend(scope.map(|scope| Ticket { id, scope }));
        }
        Ok(tickets)
    }

    /// All that the approver could see of it, but for the picture.
    pub async fn shown_request(&self, approval_id: &str) -> Result<Option<ApproverCopy>> {
        let copy = match self.approver_copy(approval_id).await? {
            None => self.approval(approval_id).await?.and_then(|it| it.write.for_approver),
            whole => whole,
        };
        Ok(copy.map(|copy| ApproverCopy {
            request: copy.request,
            is_partial: copy.is_partial,
            ..ApproverCopy::default()
        }))
    }

    /// True for the first to ask, in any process.
    pub async fn spend_ticket(&self, Spending { ticket, site, nonce }: &Spending) -> Result<bool> {
        let spend = Sql::new(
            "INSERT INTO spent_tickets (ticket, site, nonce) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        Ok(self.database.execute(spend.bind(ticket).bind(site.to_string()).bind(nonce)).await? > 0)
    }

    pub async fn give_ticket_back(&self, Spending { ticket, nonce, .. }: &Spending) -> Result<()> {
        let delete = Sql::new("DELETE FROM spent_tickets WHERE ticket = $1 AND nonce = $2");
        self.database.execute(delete.bind(ticket).bind(nonce)).await.map(drop)
    }

    /// An open approval's ticket may be issued again, and must then still be spent.
    pub(crate) async fn clean_tickets(&self) -> Result<()> {
        let lapsed = Sql::new(format!(
            "DELETE FROM tickets WHERE expires_at < $1 AND id NOT IN (SELECT id FROM approvals WHERE {OPEN} OR in_flight)"
        ));
        self.database.execute(lapsed.bind(now().as_millisecond())).await?;
        let unknown =
            Sql::new("DELETE FROM spent_tickets WHERE ticket NOT IN (SELECT id FROM tickets)");
        self.database.execute(unknown).await.map(drop)
    }
}

fn ticket_id(browser: &str, name: &str, scope: &str) -> String {
    use sha2::Digest;
    hex::encode(sha2::Sha256::digest(json!([browser, name, scope]).to_string()))
}
