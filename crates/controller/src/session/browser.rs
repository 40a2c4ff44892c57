//! The controller's side of the link to a browser.

use std::net::SocketAddr;

use cloche_api::{RESTORES_ANNOTATION, StoredPolicy};
use cloche_policy::Placement;
use cloche_protocol::link::{Endpoint, Fingerprint, Link, LinkError};
use cloche_protocol::tokens::{Scope, TokenError};
use cloche_protocol::{Binding, Code, Failure};
use kube::ResourceExt;

use super::observed::{Answer, Observed};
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

    pub async fn status(&self, context: &Context) -> Result<Answer, LinkError> {
        Ok(self.answer(self.link.status(context.settings.link_timeout).await?))
    }

    pub(super) async fn bind(
        &self,
        signed: SignedBinding,
        context: &Context,
    ) -> Result<Answer, LinkError> {
        let status = self.link.bind(signed.token, context.settings.link_timeout).await?;
        if status.bound.as_ref().is_none_or(|bound| bound.policy_version < signed.version) {
            return Err(Failure::new(Code::Internal, "the browser did not take its policy").into());
        }
        Ok(self.answer(status))
    }

    /// `None` when there is no valid policy to bind it to.
    pub(super) fn sign_binding(
        &self,
        seen: &Observed,
        context: &Context,
    ) -> Result<Option<SignedBinding>, TokenError> {
        let policy = seen.policy.as_ref();
        let version = policy.and_then(|stored| stored.metadata.generation);
        let (Some(policy), Some(version), Ok(spec)) =
            (policy.and_then(StoredPolicy::policy), version, &seen.session.spec)
        else {
            return Ok(None);
        };
        let session_uid = seen.session.uid().unwrap_or_default();
        let restores = seen.session.status.resumed
            || seen.session.annotations().contains_key(RESTORES_ANNOTATION);
        let binding = Binding {
            egress_token: context.keys.egress.egress_token(&session_uid)?,
            session_uid,
            policy: policy.for_browser(spec.proxy_persona.is_some()),
            policy_version: version,
            placement: Placement::Cluster,
            start_url: spec.start_url.clone(),
            viewport: spec.viewport.unwrap_or_default(),
            setup: spec.setup(restores),
        };
        let token = context.keys.controller.binding(&self.endpoint.pod_id, &binding)?;
        Ok(Some(SignedBinding { token, version }))
    }

    fn answer(&self, status: cloche_protocol::Status) -> Answer {
        Answer {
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
