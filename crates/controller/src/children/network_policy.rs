//! The NetworkPolicies that isolate browser pods.

use std::sync::Arc;

use cloche_api::{Reason, StoredPolicy};
use cloche_lifecycle::Cause;
use cloche_policy::DirectRange;
use k8s_openapi::api::networking::v1::{
    IPBlock, NetworkPolicy, NetworkPolicyEgressRule, NetworkPolicyIngressRule, NetworkPolicyPeer,
    NetworkPolicyPort, NetworkPolicySpec,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::core::{ObjectMeta, Selector, SelectorExt};
use kube::{Resource, ResourceExt};

use super::{COMPONENT, INSTANCE, Labels, NAME, POLICY_UID, labels};
use crate::Settings;

/// The port of the proxy's pods. By number, since some CNIs ignore named ports in egress rules.
const PROXY_PORT: u16 = 3128;

/// Both must stand before a pod of the policy is made.
pub(crate) fn required(policy: &StoredPolicy, settings: &Settings) -> [NetworkPolicy; 2] {
    [deny_all(), openings(policy, settings)]
}

/// Has no owner, and is no part of the chart. When a policy's own NetworkPolicy is collected
/// before its pods are gone, or Cloche is uninstalled, this one still holds them.
fn deny_all() -> NetworkPolicy {
    NetworkPolicy {
        metadata: metadata("cloche-browsers-deny-all".into()),
        spec: Some(closed(labels([(NAME, "cloche"), (COMPONENT, "browser")]))),
    }
}

fn openings(policy: &StoredPolicy, settings: &Settings) -> NetworkPolicy {
    let ingress = NetworkPolicyIngressRule {
        from: Some(vec![component("controller", settings), component("gateway", settings)]),
        ports: Some(tcp(&[settings.browser_port])),
    };
    let proxy = NetworkPolicyEgressRule {
        to: Some(vec![component("egress", settings)]),
        ports: Some(tcp(&[PROXY_PORT])),
    };
    // An empty `to` list allows every destination, so each range is a rule of its own.
    let ranges = policy.spec.iter().flat_map(|spec| &spec.egress.direct).map(direct);
    NetworkPolicy {
        metadata: ObjectMeta {
            owner_references: policy.owner_ref(&()).map(|owner| vec![owner]),
            ..metadata(name(policy))
        },
        spec: Some(NetworkPolicySpec {
            ingress: Some(vec![ingress]),
            egress: Some([proxy].into_iter().chain(ranges).collect()),
            ..closed(labels([(POLICY_UID, &policy.uid().unwrap_or_default())]))
        }),
    }
}

fn name(policy: &StoredPolicy) -> String {
    format!("cloche-policy-{}", policy.name_any())
}

fn metadata(name: String) -> ObjectMeta {
    ObjectMeta { name: Some(name), labels: Some(labels([(NAME, "cloche")])), ..Default::default() }
}

fn closed(pods: Labels) -> NetworkPolicySpec {
    NetworkPolicySpec {
        pod_selector: selector(pods),
        policy_types: Some(vec!["Ingress".into(), "Egress".into()]),
        ..Default::default()
    }
}

fn selector(labels: Labels) -> Option<LabelSelector> {
    Some(LabelSelector { match_labels: Some(labels), match_expressions: None })
}

fn component(name: &str, settings: &Settings) -> NetworkPolicyPeer {
    let namespace = labels([("kubernetes.io/metadata.name", &settings.system_namespace)]);
    let pods = labels([(NAME, "cloche"), (INSTANCE, &settings.instance), (COMPONENT, name)]);
    NetworkPolicyPeer {
        namespace_selector: selector(namespace),
        pod_selector: selector(pods),
        ip_block: None,
    }
}

fn direct(range: &DirectRange) -> NetworkPolicyEgressRule {
    let block = IPBlock { cidr: range.cidr.to_string(), except: None };
    NetworkPolicyEgressRule {
        to: Some(vec![NetworkPolicyPeer { ip_block: Some(block), ..Default::default() }]),
        ports: Some(tcp(range.ports.as_slice())),
    }
}

fn tcp(ports: &[u16]) -> Vec<NetworkPolicyPort> {
    let port = |port: &u16| NetworkPolicyPort {
        protocol: Some("TCP".into()),
        port: Some(IntOrString::Int((*port).into())),
        end_port: None,
    };
    ports.iter().map(port).collect()
}

pub(crate) fn is_applied(wanted: &NetworkPolicy, existing: &NetworkPolicy) -> bool {
    existing.metadata.name == wanted.metadata.name
        && existing.spec == wanted.spec
        && existing.owner_references() == wanted.owner_references()
}

pub(crate) fn are_applied(
    policy: &StoredPolicy,
    settings: &Settings,
    existing: &[Arc<NetworkPolicy>],
) -> bool {
    required(policy, settings).iter().all(|wanted| existing.iter().any(|it| is_applied(wanted, it)))
}

/// The UID of the one policy whose pods it can select, if there is only one.
pub(crate) fn only_for(network_policy: &NetworkPolicy) -> Option<&str> {
    let selector = network_policy.spec.as_ref()?.pod_selector.as_ref()?;
    selector.match_labels.as_ref()?.get(POLICY_UID).map(String::as_str)
}

/// NetworkPolicies add up, so any other that gives these pods a way out breaks their isolation.
pub(crate) fn foreign_opening(
    policy: &StoredPolicy,
    pod_labels: &Labels,
    existing: &[Arc<NetworkPolicy>],
) -> Option<Cause> {
    let opens = |spec: &NetworkPolicySpec| {
        let selects = Selector::try_from(spec.pod_selector.clone().unwrap_or_default())
            .map_or(true, |selector| selector.matches(pod_labels));
        selects
            && spec.policy_types.iter().flatten().any(|kind| kind == "Egress")
            && spec.egress.as_ref().is_some_and(|rules| !rules.is_empty())
    };
    let open = existing.iter().filter(|other| other.spec.as_ref().is_some_and(opens));
    let first = open.map(|other| other.name_any()).filter(|other| *other != name(policy)).min()?;
    let message = format!(
        "NetworkPolicy {first:?} opens egress for browser pods, so new sessions are refused. Make \
         its podSelector leave out {COMPONENT}=browser, or give sessions a namespace of their own."
    );
    Some(Cause::new(Reason::ForeignNetworkPolicy, message))
}
