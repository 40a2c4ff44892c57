//! In the place of the gateway's store.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use cloche_egress::{Lookup, LookupSource, Upstream};
use cloche_policy::AllowRule;
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};

#[derive(Default)]
pub struct Kept {
    /// Called `eu`.
    pub persona: Mutex<Option<Upstream>>,
    /// Each with whether it is spent.
    pub tickets: Mutex<Vec<(TicketScope, bool)>>,
}

impl Kept {
    pub fn new() -> (Arc<Self>, Lookup) {
        let (kept, lookup) = (Arc::new(Self::default()), Lookup::default());
        lookup.set(kept.clone());
        (kept, lookup)
    }

    fn set_spent(&self, spending: &Spending, is_spent: bool) -> bool {
        let at: usize = spending.ticket.parse().unwrap();
        std::mem::replace(&mut self.tickets.lock().unwrap()[at].1, is_spent)
    }
}

#[async_trait]
impl LookupSource for Kept {
    async fn persona(&self, _: &str, name: &str) -> Result<Option<Upstream>, String> {
        Ok(self.persona.lock().unwrap().clone().filter(|_| name == "eu"))
    }

    async fn opened_hosts(&self, _: &str, _: &str, _: &str) -> Result<Vec<AllowRule>, String> {
        Ok(Vec::new())
    }

    async fn tickets(&self, _: &str) -> Result<Vec<Ticket>, String> {
        let all = self.tickets.lock().unwrap().clone().into_iter().enumerate();
        Ok(all.map(|(at, (scope, _))| Ticket { id: at.to_string(), scope }).collect())
    }

    async fn spend(&self, spending: &Spending) -> Result<bool, String> {
        Ok(!self.set_spent(spending, true))
    }

    async fn give_back(&self, spending: &Spending) -> Result<(), String> {
        self.set_spent(spending, false);
        Ok(())
    }

    async fn add_ticket(&self, _: &str, scope: &TicketScope) -> Result<(), String> {
        self.tickets.lock().unwrap().push((scope.clone(), false));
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
