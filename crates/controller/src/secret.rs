//! The chart's Secret of keys and tokens.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Secret;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};

/// False if it exists. It can only create, so no run of it replaces a key.
pub async fn create_secret(
    client: Client,
    name: &str,
    fresh: fn() -> String,
) -> kube::Result<bool> {
    let keys = ["controller", "gateway", "egress", "verdicts", "encryption"];
    let (mut data, mut tokens) =
        (BTreeMap::from(keys.map(|key| (key.to_owned(), fresh()))), String::new());
    for (role, key) in
        [("admin", "admin-token"), ("agent", "token"), ("operator", "operator-token")]
    {
        let token = fresh();
        tokens += &format!("{token} name={role} role={role}\n");
        data.insert(key.to_owned(), token);
    }
    data.insert("tokens".to_owned(), tokens);
    // With no label, so that no GitOps tool takes it for a leftover of the release.
    let metadata = ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() };
    let secret = Secret { metadata, string_data: Some(data), ..Secret::default() };
    match Api::default_namespaced(client).create(&PostParams::default(), &secret).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(false),
        made => made.map(|_| true),
    }
}
