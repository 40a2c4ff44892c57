//! A browser's pod: a session's own, or a warm one that its policy owns until it is claimed.

use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::net::SocketAddr;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession};
use cloche_lifecycle::between;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Pod, PodSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};

use super::pod_spec::{default_disk_gib, pod_spec};
use super::{Labels, browser_labels, labels};
use crate::{Keys, Settings};

/// Lets the controller end a session first, with its reason.
const DEADLINE_MARGIN: Duration = Duration::from_secs(30);
/// A label, for people. The owner is what counts.
const WARM: &str = "cloche.dev/warm";
/// An annotation: a hash of all that a warm pod was made from.
const TEMPLATE: &str = "cloche.dev/template";

/// The two ports of the proxy's Service, by IP, since the pod has no DNS.
pub(crate) struct ProxyPorts {
    pub proxy: SocketAddr,
    pub canary: SocketAddr,
}

/// Holds part of the UID, so a new session of the same name never meets the old one's pod.
pub(crate) fn name(session: &StoredSession) -> String {
    let uid: String = session.uid().unwrap_or_default().chars().take(8).collect();
    format!("{}-{uid}", stem(session, 54))
}

pub(crate) fn warm_name(policy: &StoredPolicy) -> String {
    format!("{}-warm-{:012x}", stem(policy, 45), RandomState::new().hash_one(()) >> 16)
}

fn stem(object: &impl ResourceExt, length: usize) -> String {
    object.name_any().replace('.', "-").chars().take(length).collect()
}

pub(crate) fn build(
    session: &StoredSession,
    policy: &StoredPolicy,
    time_left: Duration,
    proxy_ports: &ProxyPorts,
    settings: &Settings,
    keys: &Keys,
) -> Pod {
    let spec = PodSpec {
        active_deadline_seconds: Some(deadline(time_left)),
        ..pod_spec(policy, session.status.headed, proxy_ports, settings, keys)
    };
    let metadata = ObjectMeta {
        name: Some(name(session)),
        labels: Some(browser_labels(policy, settings)),
        annotations: Some(annotations(true, settings)),
        owner_references: session.controller_owner_ref(&()).map(|owner| vec![owner]),
        ..Default::default()
    };
    Pod { metadata, spec: Some(spec), status: None }
}

/// An autoscaler must not empty a session's node to save money, and a warm pod must not keep one.
fn annotations(has_session: bool, settings: &Settings) -> Labels {
    let safe_to_evict = (!has_session).to_string();
    let mut all = labels([("cluster-autoscaler.kubernetes.io/safe-to-evict", &safe_to_evict)]);
    all.extend(has_session.then(|| ("karpenter.sh/do-not-disrupt".into(), "true".into())));
    all.extend(settings.pod_template.pod_annotations.clone());
    all.insert("linkerd.io/inject".into(), "disabled".into());
    all
}

/// The kubelet keeps the TTL even when the controller is down or uninstalled.
fn deadline(life: Duration) -> i64 {
    (life + DEADLINE_MARGIN).as_secs().cast_signed()
}

/// It has no name yet. It gets its deadline with its session, since one cannot be put off.
pub(crate) fn warm(
    policy: &StoredPolicy,
    proxy_ports: &ProxyPorts,
    settings: &Settings,
    keys: &Keys,
) -> Pod {
    let spec = pod_spec(policy, false, proxy_ports, settings, keys);
    let (mut labels, mut annotations) =
        (browser_labels(policy, settings), annotations(false, settings));
    let template = hash(json!([spec, direct_ranges(policy), labels, annotations]));
    labels.insert(WARM.into(), "true".into());
    annotations.insert(TEMPLATE.into(), format!("{template:016x}"));
    let metadata = ObjectMeta {
        labels: Some(labels),
        annotations: Some(annotations),
        owner_references: policy.controller_owner_ref(&()).map(|owner| vec![owner]),
        ..Default::default()
    };
    Pod { metadata, spec: Some(spec), status: None }
}

pub(crate) fn template_of(pod: &Pod) -> Option<&str> {
    pod.annotations().get(TEMPLATE).map(String::as_str)
}

/// A hash of the parts of a policy that a pod holds before it is bound. The rest is sent with the
/// binding, so an edit of it outdates no pod.
pub(crate) fn shape(policy: &StoredPolicy) -> u64 {
    let settings = policy.spec.as_ref().ok().map(|spec| &spec.pod);
    hash(json!([settings, default_disk_gib(policy), direct_ranges(policy)]))
}

/// They are part of the NetworkPolicy under which a pod has proven its isolation.
fn direct_ranges(policy: &StoredPolicy) -> Value {
    json!(policy.spec.as_ref().ok().map(|spec| &spec.egress.direct))
}

/// The same in every replica of one release.
fn hash(value: Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(value.to_string().as_bytes());
    hasher.finish()
}

/// The policy that owns a warm pod.
pub(crate) fn owning_policy(pod: &ObjectMeta) -> Option<&OwnerReference> {
    pod.owner_references.iter().flatten().find(|owner| owner.kind == StoredPolicy::kind(&()))
}

/// Once false, never true again.
pub(crate) fn is_free(pod: &Pod) -> bool {
    owning_policy(&pod.metadata).is_some() && pod.metadata.deletion_timestamp.is_none()
}

/// The merge patch that gives a warm pod to a session, if the pod is still as it was read.
pub(crate) fn claim_patch(
    pod: &Pod,
    session: &StoredSession,
    expiry: Timestamp,
    settings: &Settings,
) -> Value {
    let started = pod.status.as_ref().and_then(|status| status.start_time.clone());
    let started = started.or_else(|| pod.creation_timestamp()).map_or(expiry, |time| time.0);
    json!({
        "metadata": {
            "resourceVersion": pod.resource_version(),
            "ownerReferences": [session.controller_owner_ref(&())],
            "labels": { WARM: null },
            "annotations": annotations(true, settings),
        },
        "spec": { "activeDeadlineSeconds": deadline(between(started, expiry)) },
    })
}
