//! Pure builders of the objects that the controller makes.

pub(crate) mod network_policy;
pub(crate) mod pod;
mod pod_spec;
pub(crate) mod template;

use std::collections::BTreeMap;

use cloche_api::StoredPolicy;
use kube::ResourceExt;

use crate::Settings;

pub(crate) type Labels = BTreeMap<String, String>;

const NAME: &str = "app.kubernetes.io/name";
const COMPONENT: &str = "app.kubernetes.io/component";
const INSTANCE: &str = "app.kubernetes.io/instance";
pub(crate) const POLICY: &str = "cloche.dev/policy";
/// What a NetworkPolicy selects by, so that a new policy of the same name opens nothing for the
/// old one's pods.
const POLICY_UID: &str = "cloche.dev/policy-uid";

pub(crate) const BROWSER_SELECTOR: &str =
    "app.kubernetes.io/name=cloche,app.kubernetes.io/component=browser";

fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// The labels that the policy's pods carry from their creation. No template replaces these, since
/// NetworkPolicies select by them.
pub(crate) fn browser_labels(policy: &StoredPolicy, settings: &Settings) -> Labels {
    let mut all = settings.pod_template.pod_labels.clone();
    all.extend(labels([
        (NAME, "cloche"),
        (COMPONENT, "browser"),
        (POLICY, &policy.name_any()),
        (POLICY_UID, &policy.uid().unwrap_or_default()),
        // A mesh's proxy could not reach its control plane from here.
        ("sidecar.istio.io/inject", "false"),
        ("istio.io/dataplane-mode", "none"),
    ]));
    all
}
