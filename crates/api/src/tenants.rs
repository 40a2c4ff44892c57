//! The namespaces that one installation serves. The controller, the proxy and the gateway read
//! policies and name sessions through here, so they cannot differ on either.

use std::sync::Arc;

use kube::ResourceExt;

use crate::names::{is_name, is_namespace};
use crate::{Caps, Reason, StoredPolicy, Unusable};

#[derive(Clone, Debug)]
pub struct Tenants {
    /// Never empty.
    namespaces: Arc<[String]>,
    caps: Arc<Caps>,
}

/// One namespace, with the default caps.
impl<T: AsRef<str> + ?Sized> From<&T> for Tenants {
    fn from(namespace: &T) -> Self {
        Self { namespaces: [namespace.as_ref().to_owned()].into(), caps: Arc::default() }
    }
}

impl Tenants {
    /// With no `caps`, they get the default ones, which open nothing inside the cluster.
    pub fn new(names: &[impl AsRef<str>], caps: Option<Caps>) -> Result<Self, String> {
        let mut namespaces = Vec::new();
        for name in names.iter().map(|name| name.as_ref().trim().to_owned()) {
            if !is_namespace(&name) {
                return Err(format!("{name:?} is not the name of a namespace"));
            }
            if !namespaces.contains(&name) {
                namespaces.push(name);
            }
        }
        if namespaces.is_empty() {
            return Err("name at least one namespace".into());
        }
        let stray = caps.iter().flat_map(Caps::namespaces).find(|it| !namespaces.contains(it));
        if let Some(stray) = stray {
            return Err(format!("the caps name {stray:?}, which is not one of {namespaces:?}"));
        }
        Ok(Self { namespaces: namespaces.into(), caps: caps.unwrap_or_default().into() })
    }

    pub fn namespaces(&self) -> &[String] {
        &self.namespaces
    }

    /// Makes a policy that is over its namespace's caps one that allows nothing.
    pub fn cap(&self, policy: &mut StoredPolicy) {
        let namespace = policy.namespace().unwrap_or_default();
        let Ok(spec) = &mut policy.spec else { return };
        spec.egress.cluster_ranges = self.caps.cluster_ranges();
        if let Err(problem) = self.caps.of(&namespace).check(spec) {
            policy.spec = Err(Unusable { reason: Reason::CapExceeded, problem });
        }
    }

    /// `NAME.NAMESPACE`. In the first namespace it is `NAME` wherever that reads as no other id,
    /// so that adding a tenant renames no session.
    pub fn session_id(&self, namespace: &str, name: &str) -> String {
        if namespace == self.namespaces[0] && self.split(name).is_none() {
            return name.to_owned();
        }
        format!("{name}.{namespace}")
    }

    /// The namespace and the name behind an id. Both are fit for a URL's path.
    pub fn locate<'a>(&'a self, id: &'a str) -> Option<(&'a str, &'a str)> {
        let (namespace, name) = self.split(id).unwrap_or((&self.namespaces[0], id));
        (is_name(name) && self.session_id(namespace, name) == id).then_some((namespace, name))
    }

    fn split<'a>(&self, id: &'a str) -> Option<(&'a str, &'a str)> {
        let (name, namespace) = id.rsplit_once('.').filter(|_| self.namespaces.len() > 1)?;
        self.namespaces.iter().any(|it| it == namespace).then_some((namespace, name))
    }
}

#[cfg(test)]
mod tests {
    use cloche_policy::Placement;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    const CAPS: &str = "
default:
  privateRanges: [10.20.0.0/16]
  direct: [{cidr: 10.30.0.0/24, ports: [443]}]
  clusterRanges: ['2600:1f18::/56']
  blocklistFiles: [shared]
  grants: [Uploads]
  uninspectedHosts: ['*.old.test']
  warmBrowsers: 2
  maxSessions: 20
  pod:
    nodeLabels: [pool=browsers]
    taints: [browsers]
    runtimeClasses: [gvisor]
    resources: {memory: 4Gi}
namespaces:
  b: {privateRanges: [10.0.0.0/8]}
";

    fn capped(caps: Option<&str>, namespace: &str, spec: &Value) -> StoredPolicy {
        let tenants = Tenants::new(&["a", "b"], caps.map(|it| it.parse().unwrap())).unwrap();
        let policy = json!({"metadata": {"name": "p", "namespace": namespace}, "spec": spec});
        let mut policy = serde_json::from_value(policy).unwrap();
        tenants.cap(&mut policy);
        policy
    }

    #[test]
    fn a_policy_over_a_cap_allows_nothing_and_the_field_is_named() {
        for row in [
            "egress.privateRanges[0] | {egress: {privateRanges: [10.20.4.0/24]}} | {egress: {privateRanges: [10.20.0.0/15]}}",
            "egress.privateRanges[0] | {} | {egress: {privateRanges: ['::/0']}}",
            "egress.direct[0] | {egress: {direct: [{cidr: 10.30.0.8/32, ports: [443]}]}} | {egress: {direct: [{cidr: 10.30.0.8/32}]}}",
            "egress.direct[0] | {} | {egress: {direct: [{cidr: 10.20.0.0/24, ports: [443]}]}}",
            "egress.denyFrom[0] | {egress: {denyFrom: [{file: shared/ads}]}} | {egress: {denyFrom: [{file: shared-not/ads}]}}",
            "egress.denyFrom[0] | {egress: {denyFrom: [{configMapKeyRef: {name: a, key: b}}]}} | {egress: {denyFrom: [{file: shared/../b}]}}",
            "actions.grants[1] | {actions: {grants: [Uploads]}} | {actions: {grants: [Uploads, RawCdp]}}",
            "warmBrowsers | {warmBrowsers: 2} | {warmBrowsers: 3}",
            "limits.maxSessions | {limits: {maxSessions: 20}} | {limits: {maxSessions: 21}}",
            "pod.nodeSelector | {pod: {nodeSelector: {pool: browsers}}} | {pod: {nodeSelector: {pool: control}}}",
            "pod.tolerations[0] | {pod: {tolerations: [{key: browsers}]}} | {pod: {tolerations: [{operator: Exists}]}}",
            "egress.allow[0].inspect | {egress: {allow: [{host: a.old.test, inspect: false}]}} | {egress: {allow: [{host: '*', inspect: false}]}}",
            "pod.runtimeClassName | {pod: {runtimeClassName: gvisor}} | {pod: {runtimeClassName: host}}",
            "pod.resources.limits.memory | {pod: {resources: {limits: {memory: 4096Mi}}}} | {pod: {resources: {limits: {memory: 4.3G}}}}",
            "pod.resources.limits.memory | {pod: {sandbox: Chromium}} | {pod: {resources: {}}}",
        ] {
            let [field, within, over] = row.split(" | ").collect::<Vec<_>>()[..] else { panic!() };
            let read = |spec| capped(Some(CAPS), "a", &serde_yaml::from_str(spec).unwrap());
            assert!(read(within).policy().is_some(), "{within}");
            assert!(read(over).policy().is_none(), "{over}");
            let Unusable { reason, problem } = read(over).spec.unwrap_err();
            assert_eq!(reason, Reason::CapExceeded);
            assert!(problem.starts_with(&format!("spec.{field} is over")), "{problem}");
        }
    }

    #[test]
    fn a_namespace_has_its_own_caps_and_none_is_ever_uncapped() {
        let wide = json!({"egress": {"privateRanges": ["10.0.0.0/8"]}});
        assert!(capped(Some(CAPS), "b", &wide).policy().is_some());
        assert!(capped(Some(CAPS), "a", &wide).policy().is_none());
        assert!(capped(None, "b", &wide).policy().is_none());
        let alone = json!({"metadata": {"name": "p", "namespace": "a"}, "spec": wide});
        let mut alone: StoredPolicy = serde_json::from_value(alone).unwrap();
        Tenants::new(&["a"], None).unwrap().cap(&mut alone);
        assert_eq!(alone.spec.unwrap_err().reason, Reason::CapExceeded);
        assert!(Tenants::new(&["a"], CAPS.parse().ok()).unwrap_err().contains("\"b\""));
        assert!(Tenants::new(&["a/b"], None).is_err());
        let misspelt = "default: {privateRange: []}".parse::<Caps>().unwrap_err();
        assert!(misspelt.to_string().contains("privateRange"));
    }

    #[test]
    fn a_public_address_of_the_cluster_is_private_to_every_tenant() {
        let everywhere = json!({"egress": {"allow": [{"host": "*"}]}});
        for namespace in ["a", "b"] {
            let policy = capped(Some(CAPS), namespace, &everywhere).policy().unwrap();
            let permit = policy.check(&"a.test:443".parse().unwrap(), Placement::Cluster).unwrap();
            let admits = |ip: &str| permit.admit(&[ip.parse().unwrap()], |_| false).is_ok();
            assert!(admits("2600:1f19::1") && !admits("2600:1f18::1"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_id_leads_back_to_its_one_session(namespace in "[ab]", name in r"[abc](\.[abc]){0,3}") {
            let tenants = Tenants::new(&["a", "b"], None).unwrap();
            let id = tenants.session_id(&namespace, &name);
            prop_assert_eq!(tenants.locate(&id), Some((&*namespace, &*name)));
            prop_assert_eq!(Tenants::from(&namespace).session_id(&namespace, &name), name);
        }
    }
}
