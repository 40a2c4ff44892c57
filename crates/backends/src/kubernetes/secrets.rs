//! The values behind a policy's secrets and client certificates.

use std::collections::BTreeMap;

use cloche_policy::Policy;
use cloche_policy::secrets::SecretRule;
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::{Code, Failure};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client, ResourceExt};
use secrecy::SecretString;

use super::calls::call;
use crate::secret;

/// Without it, whoever may write a policy could have any Secret typed into a page of their own.
const SECRET_LABEL: &str = "cloche.dev/browser-secret";
/// Another label, so that no policy can have the key typed.
const CERTIFICATE_LABEL: &str = "cloche.dev/client-certificate";

/// Reads from the policy's own namespace, and from no other. It is empty for every cause alike, so
/// that a policy cannot probe for Secrets.
async fn data_of(
    client: &Client,
    policy: &Policy,
    name: &str,
    label: &str,
) -> Result<BTreeMap<String, ByteString>, Failure> {
    let secrets = Api::<Secret>::namespaced(client.clone(), &policy.namespace);
    let found = call(async {
        match secrets.get_opt(name).await {
            Err(kube::Error::Api(status)) if status.is_forbidden() => {
                tracing::warn!(name, "RBAC keeps the gateway from a Secret");
                Ok(None)
            }
            outcome => outcome,
        }
    });
    let opts_in = |it: &Secret| it.labels().get(label).is_some_and(|is| is == "true");
    Ok(found.await?.filter(opts_in).and_then(|it| it.data).unwrap_or_default())
}

pub(super) async fn read_certificate(
    client: &Client,
    policy: &Policy,
    name: &str,
) -> Result<ClientCertificate, Failure> {
    let mut data = data_of(client, policy, name, CERTIFICATE_LABEL).await?;
    let [Some(ByteString(chain)), Some(ByteString(key))] =
        ClientCertificate::KEYS.map(|key| data.remove(key))
    else {
        let message = format!(
            "policy {:?} needs a Secret {name:?} with tls.crt, tls.key and the label {CERTIFICATE_LABEL}=true, \
             and the gateway can read none. Ask the Secret's owner.",
            policy.name
        );
        return Err(Failure::new(Code::BlockedByPolicy, message));
    };
    Ok(ClientCertificate { chain, key })
}

pub(super) async fn read(
    client: &Client,
    policy: &Policy,
    rule: &SecretRule,
) -> Result<SecretString, Failure> {
    let place = &rule.secret_key_ref;
    let value = data_of(client, policy, &place.name, SECRET_LABEL).await?.remove(&place.key);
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
