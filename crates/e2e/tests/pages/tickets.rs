//! In a gateway's place, for a browser that has none: the tickets for the holds that a test sends.

use std::collections::HashMap;
use std::time::Duration;

use cloche_guard::outside::ticket_for_its_like;
use cloche_policy::{AllowRule, Site};
use cloche_protocol::egress::{ClientCertificate, LookupSource, Upstream};
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};
use cloche_protocol::{ApproverCopy, HeldRequest, Hold};
use parking_lot::Mutex;

#[derive(Default)]
pub struct Tickets {
    shown: Mutex<HashMap<String, ApproverCopy>>,
    issued: Mutex<Vec<Ticket>>,
    spent: Mutex<Vec<String>>,
}

impl Tickets {
    /// As at a gateway, the first copy of a hold is the one that counts.
    pub fn note(&self, hold: &Hold) {
        let copy = hold.for_approver.as_deref().cloned().unwrap_or_default();
        self.shown.lock().entry(hold.id.clone()).or_insert(copy);
    }

    pub fn issue(&self, hold: &str, is_for_session: bool) {
        let Some(copy) = self.shown.lock().get(hold).cloned() else { return };
        let like = ticket_for_its_like(&copy, is_for_session, Duration::ZERO);
        let own = match copy.request.method.as_str() {
            HeldRequest::LOAD => {
                TicketScope::Load(Site::of_url(&copy.request.url.parse().unwrap()).unwrap())
            }
            _ => TicketScope::Request(copy.into()),
        };
        let scopes = like.into_iter().chain([own]);
        self.issued.lock().extend(scopes.map(|scope| Ticket { id: hold.to_owned(), scope }));
    }

    pub fn issue_for_person(&self) {
        self.issued.lock().push(Ticket { id: String::new(), scope: TicketScope::Person });
    }
}

#[async_trait::async_trait]
impl LookupSource for Tickets {
    async fn persona(&self, _: &str, _: &str) -> Result<Option<Upstream>, String> {
        Ok(None)
    }

    async fn opened_hosts(&self, _: &str, _: &str, _: &str) -> Result<Vec<AllowRule>, String> {
        Ok(Vec::new())
    }

    async fn tickets(&self, _: &str) -> Result<Vec<Ticket>, String> {
        Ok(self.issued.lock().clone())
    }

    async fn spend(&self, spending: &Spending) -> Result<bool, String> {
        let mut spent = self.spent.lock();
        let is_first = !spent.contains(&spending.ticket);
        spent.push(spending.ticket.clone());
        Ok(is_first)
    }

    async fn give_back(&self, spending: &Spending) -> Result<(), String> {
        self.spent.lock().retain(|ticket| *ticket != spending.ticket);
        Ok(())
    }

    async fn add_ticket(&self, _: &str, scope: &TicketScope) -> Result<(), String> {
        self.issued.lock().push(Ticket { id: String::new(), scope: scope.clone() });
        Ok(())
    }

    async fn client_certificate(
        &self,
        _: &str,
        _: &str,
        _: &str,
    ) -> Result<ClientCertificate, String> {
        Err("there is none.".to_owned())
    }
}
