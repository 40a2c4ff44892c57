//! The most that a tenant's policies may open, as the administrator has set it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cloche_policy::blocklist::BlocklistSource;
use cloche_policy::{DirectRange, Egress, Grant, HostPattern, PrivateRange};
use serde::Deserialize;

use crate::{Amounts, BrowserPolicySpec, PodSettings, Quantity};

/// The default opens no private range, direct range, node or blocklist file to any tenant.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    default: Cap,
    /// Each replaces `default` as a whole.
    namespaces: BTreeMap<String, Cap>,
}

/// Reads YAML or JSON.
impl FromStr for Caps {
    type Err = serde_yaml::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde_yaml::from_str(&encoding_rs::UTF_8.decode(text.as_bytes()).0)
    }
}

impl Caps {
    pub(crate) fn of(&self, namespace: &str) -> &Cap {
        self.namespaces.get(namespace).unwrap_or(&self.default)
    }

    pub(crate) fn namespaces(&self) -> impl Iterator<Item = &String> {
        self.namespaces.keys()
    }

    /// A range that is inside the cluster is so for every tenant, whoever's caps name it.
    pub(crate) fn cluster_ranges(&self) -> Vec<PrivateRange> {
        let all = self.namespaces.values().chain([&self.default]);
        all.flat_map(|cap| cap.cluster_ranges.iter().copied()).collect()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Cap {
    private_ranges: Vec<PrivateRange>,
    direct: Vec<DirectRange>,
    cluster_ranges: Vec<PrivateRange>,
    blocklist_files: Vec<PathBuf>,
    grants: Option<Vec<Grant>>,
    /// The hosts whose rules may say `inspect: false`. With none, any may.
    uninspected_hosts: Option<Vec<HostPattern>>,
    warm_browsers: Option<u32>,
    max_sessions: Option<u32>,
    pod: PodCap,
}

/// No NetworkPolicy keeps a pod from its own node, so choosing the node is choosing a network.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct PodCap {
    /// Each as `KEY=VALUE`.
    node_labels: Vec<String>,
    taints: Vec<String>,
    runtime_classes: Vec<String>,
    resources: Amounts,
}

/// The first field that is over its cap, and what the cap allows.
type Verdict = Result<(), String>;

impl Cap {
    pub(crate) fn check(&self, spec: &BrowserPolicySpec) -> Verdict {
        self.check_egress(&spec.egress)?;
        if let Some(allowed) = &self.grants {
            let shown: Vec<_> = allowed.iter().map(|grant| format!("{grant:?}")).collect();
            each("actions.grants", &spec.actions.grants, &shown, |it| allowed.contains(it))?;
        }
        at_most("warmBrowsers", spec.warm_browsers, self.warm_browsers)?;
        at_most("limits.maxSessions", spec.limits.max_sessions, self.max_sessions)?;
        spec.pod.iter().try_for_each(|pod| self.pod.check(pod))
    }

    fn check_egress(&self, egress: &Egress) -> Verdict {
        each("egress.privateRanges", &egress.private_ranges, &self.private_ranges, |range| {
            self.private_ranges.iter().any(|cap| cap.covers(range))
        })?;
        let shown = self.direct.iter().map(|cap| format!("{} on ports {}", cap.cidr, cap.ports));
        each("egress.direct", &egress.direct, &shown.collect::<Vec<_>>(), |range| {
            let covering = || self.direct.iter().filter(|cap| cap.cidr.covers(&range.cidr));
            let mut ports = range.ports.as_slice().iter();
            ports.all(|port| covering().any(|cap| cap.ports.contains(*port)))
        })?;
        if let Some(allowed) = &self.uninspected_hosts {
            let shown =
                Vec::from_iter(allowed.iter().map(|host| format!("inspect: false for {host}")));
            each("egress.allow", &egress.allow, &shown, |rule| {
                rule.inspect != Some(false) || allowed.iter().any(|cap| cap.covers(&rule.host))
            })
            .map_err(|problem| problem.replacen("] ", "].inspect ", 1))?;
        }
        let shown: Vec<_> = self.blocklist_files.iter().map(|path| path.display()).collect();
        each("egress.denyFrom", &egress.deny_from, &shown, |source| match source {
            BlocklistSource::ConfigMap(_) => true,
            BlocklistSource::File(file) => {
                !file.split('/').any(|part| part == "..")
                    && self.blocklist_files.iter().any(|cap| Path::new(file).starts_with(cap))
            }
        })
    }
}

impl PodCap {
    fn check(&self, pod: &PodSettings) -> Verdict {
        let mut labels = pod.node_selector.iter().map(|(key, value)| format!("{key}={value}"));
        if labels.any(|label| !self.node_labels.contains(&label)) {
            return Err(over("pod.nodeSelector", &self.node_labels));
        }
        // A toleration with no key tolerates every taint.
        each("pod.tolerations", &pod.tolerations, &self.taints, |toleration| {
            toleration.key.as_ref().is_some_and(|key| !key.is_empty() && self.taints.contains(key))
        })?;
        if pod.runtime_class_name.iter().any(|class| !self.runtime_classes.contains(class)) {
            return Err(over("pod.runtimeClassName", &self.runtime_classes));
        }
        let Some(asked) = &pod.resources else { return Ok(()) };
        let none = Amounts::default();
        let limits = asked.limits.as_ref().unwrap_or(&none);
        // The API server keeps a request within its limit, and no limit is the highest of all.
        for ((name, most), (_, limit)) in self.resources.named().into_iter().zip(limits.named()) {
            if let Some(most) = most
                && limit.map_or(f64::INFINITY, Quantity::amount) > most.amount()
            {
                let allowed = format!("a limit of at most {}", most.as_str());
                return Err(over(&format!("pod.resources.limits.{name}"), &[allowed]));
            }
        }
        Ok(())
    }
}

fn each<T>(
    field: &str,
    items: &[T],
    allowed: &[impl ToString],
    fits: impl Fn(&T) -> bool,
) -> Verdict {
    match items.iter().position(|item| !fits(item)) {
        Some(index) => Err(over(&format!("{field}[{index}]"), allowed)),
        None => Ok(()),
    }
}

fn at_most(field: &str, asked: u32, most: Option<u32>) -> Verdict {
    match most {
        Some(most) if asked > most => Err(over(field, &[format!("at most {most}")])),
        _ => Ok(()),
    }
}

fn over(field: &str, allowed: &[impl ToString]) -> String {
    let allowed: Vec<_> = allowed.iter().map(ToString::to_string).collect();
    let allowed = if allowed.is_empty() { "none".to_owned() } else { allowed.join(", ") };
    format!(
        "spec.{field} is over this namespace's cap. Change it, or ask the administrator to widen \
         policyCaps, which allows {allowed}"
    )
}
