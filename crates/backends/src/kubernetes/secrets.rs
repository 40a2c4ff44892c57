//! The value behind a policy's secret.

use cloche_policy::Policy;
use cloche_policy::secrets::SecretRule;
use cloche_protocol::{Code, Failure};
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client, ResourceExt};
use secrecy::SecretString;

use super::calls::call;
use crate::secret;

/// Without it, whoever may write a policy could have any Secret typed into a page of their own.
const SECRET_LABEL: &str = "cloche.dev/browser-secret";

/// Reads from the policy's own namespace, and from no other.
pub(super) async fn read(
    client: &Client,
    policy: &Policy,
    rule: &SecretRule,
) -> Result<SecretString, Failure> {
    let secrets = Api::<Secret>::namespaced(client.clone(), &policy.namespace);
    let place = &rule.secret_key_ref;
    let found = call(async {
        match secrets.get_opt(&place.name).await {
            Err(kube::Error::Api(status)) if status.is_forbidden() => {
                tracing::warn!(name = place.name, "RBAC keeps the gateway from a Secret");
                Ok(None)
            }
            outcome => outcome,
        }
    });
    let opts_in = |it: &Secret| it.labels().get(SECRET_LABEL).is_some_and(|is| is == "true");
    // One answer for every cause, so that a policy cannot probe for Secrets.
    let value = found.await?.filter(opts_in).and_then(|it| it.data?.remove(&place.key));
    let value = value.ok_or_else(|| {
        let message = format!(
            "secret {:?} of policy {:?} needs a Secret {:?} with the key {:?} and the label \
                 {SECRET_LABEL}=true, and the gateway can read none. Ask the Secret's owner.",
            rule.name, policy.name, place.name, place.key
        );
        Failure::new(Code::BlockedByPolicy, message)
    })?;
    secret::as_text(rule, &value.0)
}
