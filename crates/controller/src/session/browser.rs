//! The controller's side of the link to a browser.

use std::net::SocketAddr;
use std::time::Instant;

use cloche_lifecycle::{Observed, PolicyState};
use cloche_policy::Placement;
use cloche_protocol::link::{Endpoint, Fingerprint, Link, LinkError};
use cloche_protocol::tokens::{Scope, TokenError};
use cloche_protocol::{Code, Failure};

use super::snapshot::BrowserReport;
use crate::context::Context;

#[derive(Clone)]
pub(crate) struct Browser {
    link: Link,
    endpoint: Endpoint,
}

impl Browser {
    /// The first contact takes any certificate. Every later one insists on the recorded one.
    pub async fn connect(
        address: SocketAddr,
        pod_uid: Option<String>,
        fingerprint: Option<String>,
        context: &Context,
    ) -> Result<Self, LinkError> {
        let endpoint = Endpoint {
            address: address.to_string(),
            pod_id: pod_uid.unwrap_or_default(),
            fingerprint: fingerprint.map(Fingerprint),
        };
        let Context { keys, settings, .. } = context;
        let link =
            Link::connect(&endpoint, &keys.controller, Scope::Control, settings.link_timeout)
                .await?;
        Ok(Self { link, endpoint })
    }

    pub fn is_connected(&self) -> bool {
        !self.link.is_closed()
    }

    pub async fn status(&self, context: &Context) -> Result<BrowserReport, LinkError> {
        let status = self.link.status(context.settings.link_timeout).await?;
        if context.enforcement.lock().note(&status, Instant::now()) {
            context.policies_changed.notify_one();
        }
        Ok(self.answer(status))
    }

    pub(super) async fn bind(
        &self,
        signed: SignedBinding,
        context: &Context,
    ) -> Result<BrowserReport, LinkError> {
        let status = self.link.bind(signed.token, context.settings.link_timeout).await?;
        if status.bound.as_ref().is_none_or(|bound| bound.policy_version < signed.version) {
            return Err(Failure::new(Code::Internal, "the browser did not take its policy").into());
        }
        Ok(self.answer(status))
    }

    /// `None` when there is no valid policy to bind it to.
    pub(super) fn sign_binding(
        &self,
        observed: &Observed,
        session_uid: String,
        context: &Context,
    ) -> Result<Option<SignedBinding>, TokenError> {
        let Observed { policy: PolicyState::Valid { policy, version, .. }, spec: Ok(spec), .. } =
            observed
        else {
            return Ok(None);
        };
        let (version, key) = (*version, &context.keys.egress);
        let binding = spec.binding(
            session_uid,
            (policy, version),
            Placement::Cluster,
            observed.is_resumed,
            key,
        )?;
        let token = context.keys.controller.binding(&self.endpoint.pod_id, &binding)?;
        Ok(Some(SignedBinding { token, version }))
    }

    fn answer(&self, status: cloche_protocol::Status) -> BrowserReport {
        BrowserReport {
            status,
            address: self.endpoint.address.clone(),
            fingerprint: self.link.fingerprint().clone(),
        }
    }
}

pub(super) struct SignedBinding {
    token: String,
    version: i64,
}
