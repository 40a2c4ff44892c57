//! The gateway's answers to the egress proxy.

use std::sync::Arc;

use async_trait::async_trait;
use cloche_policy::{AllowRule, Policy};
use cloche_protocol::egress::{ClientCertificate, LookupSource, Upstream};
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};
use cloche_sessions::{Policies, Session, SessionSource, endpoint_of};
use cloche_store::Store;
use cloche_store::rules::RememberedRule;

use crate::logins::stored_upstream;
use crate::tickets::rest_of;
use crate::unavailable;

pub(crate) struct Lookups {
    pub backend: Arc<dyn SessionSource>,
    pub policies: Policies,
    pub store: Store,
}

fn message(cause: cloche_store::Error) -> String {
    unavailable(cause).message
}

impl Lookups {
    fn policy(&self, namespace: &str, name: &str) -> Result<Arc<Policy>, String> {
        self.policies
            .named(namespace, name)
            .ok_or_else(|| "the gateway does not know the policy.".into())
    }

    async fn rules(&self, policy: &Policy, session: &str) -> Result<Vec<RememberedRule>, String> {
        let rules = self.store.rules_for(&policy.namespace, &policy.name, session).await;
        let mut rules = rules.map_err(message)?;
        // An approval's `always` counts only while the policy offers it.
        rules.retain(|it| policy.approvals.remember || it.session_id.is_some());
        Ok(rules)
    }

    /// With the id of its pod.
    async fn session(&self, id: &str) -> Result<(Session, String), String> {
        // This replica may not have heard yet that another has resumed it.
        let session = match self.backend.get(id).await {
            Ok(session) if session.endpoint.is_some() => session,
            _ => self.backend.get_fresh(id).await.map_err(|it| it.message)?,
        };
        let browser = endpoint_of(&session).map_err(|it| it.message)?.pod_id.clone();
        Ok((session, browser))
    }
}

#[async_trait]
impl LookupSource for Lookups {
    async fn persona(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String> {
        stored_upstream(&self.store, namespace, name).await
    }

    async fn opened_hosts(
        &self,
        namespace: &str,
        policy: &str,
        session: &str,
    ) -> Result<Vec<AllowRule>, String> {
        let rules = self.rules(&*self.policy(namespace, policy)?, session).await?;
        Ok(rules.into_iter().filter(RememberedRule::opens_a_host).map(|it| it.rule).collect())
    }

    async fn tickets(&self, session: &str) -> Result<Vec<Ticket>, String> {
        let (session, browser) = self.session(session).await?;
        let mut tickets = self.store.tickets(&browser).await.map_err(message)?;
        let rules = self.rules(&*self.policy(&session.namespace, &session.policy)?, "").await?;
        let remembered = rules.into_iter().filter(|it| !it.opens_a_host());
        tickets.extend(
            remembered.map(|it| Ticket { id: it.id, scope: TicketScope::Remembered(it.rule) }),
        );
        Ok(tickets)
    }

    async fn spend(&self, spending: &Spending) -> Result<bool, String> {
        self.store.spend_ticket(spending).await.map_err(message)
    }

    async fn give_back(&self, spending: &Spending) -> Result<(), String> {
        self.store.give_ticket_back(spending).await.map_err(message)
    }

    async fn add_ticket(&self, session: &str, scope: &TicketScope) -> Result<(), String> {
        let (session, browser) = self.session(session).await?;
        self.store.issue_ticket(&browser, "", scope, rest_of(&session)).await.map_err(message)
    }

    async fn client_certificate(
        &self,
        namespace: &str,
        policy: &str,
        secret: &str,
    ) -> Result<ClientCertificate, String> {
        let policy = self.policy(namespace, policy)?;
        if !policy
            .egress
            .allow
            .iter()
            .any(|rule| rule.client_certificate.as_deref() == Some(secret))
        {
            return Err("the policy no longer names it.".to_owned());
        }
        self.policies.0.client_certificate(&policy, secret).await.map_err(|it| it.message)
    }
}
