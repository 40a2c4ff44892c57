//! What a browser's pod runs. It passes restricted Pod Security and holds no secret.

use std::collections::BTreeMap;

use cloche_api::{Amounts, PodSettings, SandboxMode, StoredPolicy};
use cloche_policy::Grant;
use k8s_openapi::api::core::v1::{
    Capabilities, Container, ContainerPort, EmptyDirVolumeSource, EnvVar, EnvVarSource,
    ObjectFieldSelector, PodDNSConfig, PodSecurityContext, PodSpec, ResourceFieldSelector,
    ResourceRequirements, SeccompProfile, SecurityContext, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::pod::ProxyPorts;
use crate::{Keys, Settings};

/// Relative to the kubelet's seccomp folder.
const CHROMIUM_SECCOMP_PROFILE: &str = "cloche/chromium.json";
/// How long an evicted browser waits to be saved. The gateway may have to move from that node too.
const SAVE_SECONDS: i64 = 85;
const DISK: &str = "ephemeral-storage";

pub(super) fn pod_spec(
    policy: &StoredPolicy,
    headed: bool,
    proxy_ports: &ProxyPorts,
    settings: &Settings,
    keys: &Keys,
) -> PodSpec {
    let wanted = policy.spec.iter().find_map(|spec| spec.pod.clone()).unwrap_or_default();
    let (resources, template) =
        (resources(&wanted, default_disk_gib(policy)), &settings.pod_template);
    let size_limit = resources.limits.as_ref().and_then(|limits| limits.get(DISK).cloned());
    let scratch = EmptyDirVolumeSource { size_limit, ..Default::default() };
    let scratch = Volume { name: "tmp".into(), empty_dir: Some(scratch), ..Default::default() };
    let image = if headed { &settings.headed_image } else { &settings.browser_image };
    let mut environment = environment(wanted.sandbox, headed, proxy_ports, settings, keys);
    environment.push(disk_variable());
    let (name, value) = ("CLOCHE_SAVE_TIMEOUT".into(), Some(format!("{SAVE_SECONDS}s")));
    environment.push(EnvVar { name, value, value_from: None });
    let mut extra = template.extra_env.clone();
    extra.retain(|it| environment.iter().all(|own| own.name != it.name));
    environment.extend(extra);
    PodSpec {
        containers: vec![container(image, environment, resources, settings)],
        volumes: Some([&[scratch], &template.extra_volumes[..]].concat()),
        priority_class_name: template.priority_class_name.clone(),
        affinity: template.affinity.clone(),
        restart_policy: Some("Never".into()),
        termination_grace_period_seconds: Some(SAVE_SECONDS + 5),
        service_account_name: Some(settings.browser_service_account.clone()),
        automount_service_account_token: Some(false),
        enable_service_links: Some(false),
        // A resolver on the node would be within reach, since no NetworkPolicy blocks the node.
        dns_policy: Some("None".into()),
        dns_config: Some(PodDNSConfig {
            nameservers: Some(vec!["127.0.0.1".into()]),
            ..Default::default()
        }),
        security_context: Some(security(wanted.sandbox)),
        tolerations: Some(wanted.tolerations.iter().map(Into::into).collect()),
        node_selector: Some(wanted.node_selector),
        runtime_class_name: wanted.runtime_class_name,
        ..Default::default()
    }
}

/// Heap snapshots and traces need room.
pub(super) fn default_disk_gib(policy: &StoredPolicy) -> u64 {
    let diagnoses =
        policy.spec.iter().any(|spec| spec.actions.grants.contains(&Grant::Diagnostics));
    if diagnoses { 5 } else { 2 }
}

/// The browser keeps its files well within this, or the pod would be evicted. It is read from the
/// pod, since a platform such as GKE Autopilot may change the limit.
fn disk_variable() -> EnvVar {
    let limit = ResourceFieldSelector { resource: format!("limits.{DISK}"), ..Default::default() };
    let from = EnvVarSource { resource_field_ref: Some(limit), ..Default::default() };
    EnvVar { name: "CLOCHE_DISK_BYTES".into(), value: None, value_from: Some(from) }
}

fn container(
    image: &str,
    env: Vec<EnvVar>,
    resources: ResourceRequirements,
    settings: &Settings,
) -> Container {
    let scratch =
        VolumeMount { name: "tmp".into(), mount_path: "/tmp".into(), ..Default::default() };
    Container {
        name: "browser".into(),
        image: Some(image.to_owned()),
        image_pull_policy: Some(settings.browser_pull_policy.clone()),
        args: Some(vec!["browser".into()]),
        env: Some(env),
        ports: Some(vec![ContainerPort {
            name: Some("link".into()),
            container_port: settings.browser_port.into(),
            ..Default::default()
        }]),
        resources: Some(resources),
        volume_mounts: Some([&[scratch], &settings.pod_template.extra_volume_mounts[..]].concat()),
        termination_message_policy: Some("FallbackToLogsOnError".into()),
        security_context: Some(SecurityContext {
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(true),
            capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
            ..Default::default()
        }),
        ..Default::default()
    }
}

fn environment(
    sandbox: SandboxMode,
    headed: bool,
    proxy_ports: &ProxyPorts,
    settings: &Settings,
    keys: &Keys,
) -> Vec<EnvVar> {
    // Pods and Services have the same primary address family.
    let any = if proxy_ports.proxy.is_ipv6() { "[::]" } else { "0.0.0.0" };
    let values = [
        ("CLOCHE_LISTEN", format!("{any}:{}", settings.browser_port)),
        ("CLOCHE_CONTROLLER_KEY", keys.controller.public().to_string()),
        ("CLOCHE_GATEWAY_KEY", keys.gateway.to_string()),
        ("CLOCHE_PROXY", proxy_ports.proxy.to_string()),
        ("CLOCHE_CHROMIUM_SANDBOX", (sandbox == SandboxMode::Chromium).to_string()),
        ("CLOCHE_HEADED", headed.to_string()),
        ("CLOCHE_WORK_DIR", "/tmp/cloche".into()),
        ("CLOCHE_START_TIMEOUT", format!("{}ms", settings.start_timeout.as_millis())),
    ];
    let canary =
        settings.isolation_proof.then(|| ("CLOCHE_CANARY", proxy_ports.canary.to_string()));
    let pod_id = EnvVar {
        name: "CLOCHE_POD_ID".into(),
        value: None,
        value_from: Some(EnvVarSource {
            field_ref: Some(ObjectFieldSelector {
                field_path: "metadata.uid".into(),
                api_version: None,
            }),
            ..Default::default()
        }),
    };
    let plain = |(name, value): (&str, String)| EnvVar {
        name: name.into(),
        value: Some(value),
        value_from: None,
    };
    values.into_iter().chain(canary).map(plain).chain([pod_id]).collect()
}

fn security(sandbox: SandboxMode) -> PodSecurityContext {
    let (kind, localhost_profile) = match sandbox {
        SandboxMode::Pod => ("RuntimeDefault", None),
        SandboxMode::Chromium => ("Localhost", Some(CHROMIUM_SECCOMP_PROFILE.into())),
    };
    // The user is the image's, or the one that OpenShift assigns.
    PodSecurityContext {
        run_as_non_root: Some(true),
        seccomp_profile: Some(SeccompProfile { type_: kind.into(), localhost_profile }),
        ..Default::default()
    }
}

fn resources(wanted: &PodSettings, disk_gib: u64) -> ResourceRequirements {
    let (mut requests, mut limits) = match &wanted.resources {
        Some(set) => (amounts(set.requests.as_ref()), amounts(set.limits.as_ref())),
        None => {
            (quantities([("cpu", "250m"), ("memory", "512Mi")]), quantities([("memory", "2Gi")]))
        }
    };
    // Left out, it would be whatever the platform gives, such as 1Gi on GKE Autopilot.
    let asked =
        wanted.resources.as_ref().and_then(|it| it.requests.as_ref()?.ephemeral_storage.as_ref());
    let larger = asked.filter(|it| it.amount() / 1000.0 > (disk_gib << 30) as f64);
    let disk = larger.map_or_else(|| format!("{disk_gib}Gi"), |it| it.as_str().to_owned());
    let limit = limits.entry(DISK.into()).or_insert(Quantity(disk));
    requests.entry(DISK.into()).or_insert(limit.clone());
    ResourceRequirements { requests: Some(requests), limits: Some(limits), claims: None }
}

fn amounts(amounts: Option<&Amounts>) -> BTreeMap<String, Quantity> {
    let named = amounts.into_iter().flat_map(Amounts::named);
    quantities(named.filter_map(|(name, set)| Some((name, set?.as_str()))))
}

fn quantities<'a>(
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> BTreeMap<String, Quantity> {
    pairs.into_iter().map(|(name, amount)| (name.into(), Quantity(amount.into()))).collect()
}
