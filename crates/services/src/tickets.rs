//! Issuing tickets. Each rests on something that the gateway itself has seen: an approval, a secret
//! that it has handed out, or a person who has taken control. None rests on a pod's word.

use std::sync::Arc;
use std::time::Duration;

use cloche_guard::outside::ticket_for_its_like;
use cloche_policy::{Kind, Method, Site};
use cloche_protocol::tickets::TicketScope;
use cloche_protocol::{Command, Failure, HeldRequest, SecretValue};
use cloche_sessions::{Policies, Session, endpoint_of};
use cloche_store::{Approval, Store};
use jiff::Timestamp;

use crate::sites::Sites;
use crate::unavailable;

/// For a browser to come to its turn, submit a form again and connect.
const TIME_TO_SEND: Duration = Duration::from_secs(120);
/// The minute that the pod gives a page, and time for it to begin.
const TIME_TO_LOAD: Duration = Duration::from_secs(90);
/// A little longer than a person may be away from their view.
const CONTROL_LIFE: Duration = Duration::from_secs(150);
/// For the requests that were on their way.
const GRACE: Duration = Duration::from_secs(3);

pub(crate) struct Tickets {
    pub store: Store,
    pub policies: Policies,
    pub sites: Arc<Sites>,
}

/// A ticket names a pod, so it ends with that in any case.
pub(crate) fn rest_of(session: &Session) -> Duration {
    let end = session.expires_at.unwrap_or(Timestamp::MAX);
    end.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}

impl Tickets {
    async fn issue(
        &self,
        session: &Session,
        name: &str,
        scope: &TicketScope,
        life: Duration,
    ) -> Result<(), Failure> {
        self.store
            .issue_ticket(&endpoint_of(session)?.pod_id, name, scope, life)
            .await
            .map_err(unavailable)
    }

    async fn renew(
        &self,
        session: &Session,
        name: &str,
        scope: &TicketScope,
        life: Duration,
    ) -> bool {
        let Some(endpoint) = &session.endpoint else { return false };
        self.store
            .renew_ticket(&endpoint.pod_id, name, scope, life)
            .await
            .map_err(unavailable)
            .unwrap_or(false)
    }

    /// For an approval that is being executed.
    pub async fn for_approval(
        &self,
        session: &Session,
        approval: &Approval,
    ) -> Result<(), Failure> {
        let Some(shown) = self.store.shown_request(&approval.id).await.map_err(unavailable)? else {
            return Ok(());
        };
        let is_ordinary = approval.write.kind == Kind::Write;
        match shown.request.method.as_str() {
            HeldRequest::INPUT | HeldRequest::ACCESS | Method::MESSAGE => Ok(()),
            HeldRequest::LOAD => {
                match shown.request.url.parse().ok().and_then(|url| Site::of_url(&url)) {
                    Some(site) if is_ordinary => {
                        self.issue(session, "", &TicketScope::Load(site), TIME_TO_LOAD).await
                    }
                    _ => Ok(()),
                }
            }
            HeldRequest::ACTION => {
                // A sign-in runs only when its call is made again.
                let life = self.policies.of(session)?.approvals.ttl.duration().max(TIME_TO_SEND);
                self.issue(session, &approval.id, &self.scope_of_action(approval), life).await
            }
            _ => {
                self.store.issue_ticket_for(approval, TIME_TO_SEND).await.map_err(unavailable)?;
                let is_for_session = is_ordinary && approval.scope.as_deref() == Some("session");
                let waited = Timestamp::now().duration_since(approval.created_at).unsigned_abs();
                let Some(scope) = ticket_for_its_like(&shown, is_for_session, waited) else {
                    return Ok(());
                };
                self.issue(session, &approval.id, &scope, rest_of(session)).await
            }
        }
    }

    fn scope_of_action(&self, Approval { write, .. }: &Approval) -> TicketScope {
        let address = write.for_approver.as_ref().map_or(&write.url, |copy| &copy.request.url);
        TicketScope::Action(self.sites.hosts_at(address), write.kind)
    }

    /// Its site action has run.
    pub async fn end_action(&self, session: &Session, approval: &Approval) {
        self.renew(session, &approval.id, &self.scope_of_action(approval), GRACE).await;
    }

    /// For the secrets that a command is about to type. Typing one again gives no second sign-in.
    pub async fn for_secrets(
        &self,
        session: &Session,
        command: &Command,
        secrets: &[SecretValue],
    ) -> Result<(), Failure> {
        // A secret in an address answers a challenge, which is no write.
        if secrets.is_empty() || matches!(command, Command::Navigate(_) | Command::Tabs(_)) {
            return Ok(());
        }
        let policy = self.policies.of(session)?;
        if policy.check_input().is_err() {
            return Ok(());
        }
        for SecretValue { placeholder, hosts, .. } in secrets {
            let listed = policy.secret(&placeholder.name).ok().filter(|_| hosts.is_empty());
            let scope = TicketScope::SignIn(listed.map_or(hosts, |rule| &rule.hosts).clone());
            let name = format!("{} {}", placeholder.name, placeholder.totp);
            self.issue(session, &name, &scope, rest_of(session)).await?;
        }
        self.issue(session, "", &TicketScope::SignOn, rest_of(session)).await
    }

    pub async fn take_control(&self, session: &Session) -> Result<(), Failure> {
        self.issue(session, "", &TicketScope::Person, CONTROL_LIFE).await
    }

    /// Revives none that has ended, since it is the pod that says who has control.
    pub async fn keep_control(&self, session: &Session) {
        self.renew(session, "", &TicketScope::Person, CONTROL_LIFE).await;
    }

    pub async fn hand_back(&self, session: &Session) {
        // Under another name, which no view renews.
        let _ = self.issue(session, "handed back", &TicketScope::Person, GRACE).await;
        self.renew(session, "", &TicketScope::Person, Duration::ZERO).await;
    }
}
