//! Many sessions on a real API server, with simulated kubelets and browsers, under a real
//! `cloche controller` and `cloche gateway`. `tests/scale/sessions` runs it.

#![expect(clippy::unwrap_used, reason = "all of this is a test, its helpers too")]

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use cloche_api::{BrowserSession, StoredSession};
use cloche_backends::KubernetesBackend;
use cloche_sessions::{NewSession, SessionControl};
use cloche_testkit::cluster::{ControlPlane, Installation, key};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::config::Kubeconfig;
use kube::{Api, ResourceExt};
use serde_json::json;
use tokio::process::{Child, Command};
use tokio::time::sleep;

/// Where `cloche controller` looks for a browser.
const BROWSER_PORT: u16 = 9222;
const WARM: u32 = 10;
const OPENS_AT_ONCE: usize = 32;
const PATIENT: Duration = Duration::from_secs(600);

#[tokio::main]
async fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [program, sessions, claims] = arguments.as_slice() else {
        return println!("Run tests/scale/sessions.");
    };
    let (sessions, claims): (usize, usize) = (sessions.parse().unwrap(), claims.parse().unwrap());
    let mut cluster = Installation::on(ControlPlane::start().unwrap()).await;
    cluster.settings.browser_port = BROWSER_PORT;
    let node = cluster.node();
    let limits = json!({"maxSessions": 100_000, "ttl": "24h", "idleTimeout": "24h"});
    cluster.policy("shop", json!({"warmBrowsers": WARM, "limits": limits})).await;
    let mut parts = ["controller", "gateway"].map(|part| (part, run(program, part, &cluster)));
    let client = cluster.config_of("gateway").await.try_into().unwrap();
    let namespace = &cluster.settings.session_namespace;
    let backend = KubernetesBackend::connect(client, namespace, key("gateway"), PATIENT).await;
    cluster.warm("shop", WARM).await;

    let start = Instant::now();
    let opens =
        stream::iter(0..sessions).map(|number| open(&backend, namespace, format!("s{number}")));
    opens.buffer_unordered(OPENS_AT_ONCE).count().await;
    println!("{sessions} sessions: ready in {:.1?}", start.elapsed());

    cluster.warm("shop", WARM).await;
    sleep(Duration::from_secs(5)).await;
    let before = cluster.controller_writes().len();
    sleep(Duration::from_secs(15)).await;
    assert_eq!(cluster.controller_writes().len(), before, "the controller wrote at rest");
    let (all, pods) = (cluster.all::<StoredSession>().await, cluster.all::<Pod>().await);
    assert_eq!(node.bound_once(), all.iter().filter_map(ResourceExt::uid).collect());
    assert_eq!((all.len(), pods.len()), (sessions, sessions + WARM as usize));
    println!("  each bound once, {before} writes by the controller, and none in 15 s at rest");

    measure_claims(&cluster, &backend, claims).await;
    for (part, process) in &mut parts {
        assert!(process.try_wait().unwrap().is_none(), "the {part} has exited");
        println!("  {part}: {}", usage(process));
    }
}

async fn open(backend: &KubernetesBackend, namespace: &str, id: String) {
    let (namespace, policy) = (namespace.to_owned(), "shop".to_owned());
    let new = NewSession {
        owner: None,
        id,
        name: None,
        namespace,
        policy,
        start_url: None,
        ttl: None,
        viewport: None,
    };
    backend.open(new).await.unwrap();
}

/// One at a time, each beside one bare write: a session in a namespace that nothing serves.
async fn measure_claims(cluster: &Installation, backend: &KubernetesBackend, count: usize) {
    let unserved = Api::namespaced(cluster.admin.clone(), &cluster.settings.system_namespace);
    let (mut claims, mut writes) = (Vec::new(), Vec::new());
    for number in 0..count {
        let name = format!("timed{number}");
        let start = Instant::now();
        unserved
            .create(&Default::default(), &BrowserSession::new(&name, Default::default()))
            .await
            .unwrap();
        writes.push(start.elapsed());
        let start = Instant::now();
        open(backend, &cluster.settings.session_namespace, name.clone()).await;
        claims.push(start.elapsed());
        assert!(cluster.pod_of(&name).await.name_any().contains("-warm-"), "{name} started cold");
        sleep(Duration::from_millis(100)).await;
        cluster.warm("shop", WARM).await;
    }
    for (what, mut times) in [("warm claim", claims), ("bare write", writes)] {
        times.sort();
        let [median, p99] = [50, 99].map(|percent| times[(count * percent).div_ceil(100) - 1]);
        println!("  {what}: median {median:.1?}, p99 {p99:.1?}, of {count}");
    }
}

/// Runs one part under the chart's RBAC.
fn run(program: &str, part: &str, cluster: &Installation) -> Child {
    let folder = &cluster.plane.folder;
    let mut config = Kubeconfig::read_from(folder.join("kubeconfig")).unwrap();
    config.auth_infos[0].auth_info.as_mut().unwrap().impersonate = Some(cluster.account(part));
    config.contexts[0].context.as_mut().unwrap().namespace =
        Some(cluster.settings.system_namespace.clone());
    let file = |name: &str, text: String| {
        std::fs::write(folder.join(name), text).unwrap();
        folder.join(name)
    };
    let mut command = Command::new(program);
    for name in ["controller", "gateway", "egress"] {
        let variable = format!("CLOCHE_{}_SECRET_FILE", name.to_uppercase());
        command.env(variable, file(&format!("{name}.secret"), name.repeat(32)));
    }
    command
        .arg(part)
        .env("KUBECONFIG", file(&format!("{part}.kubeconfig"), json!(config).to_string()))
        .env("CLOCHE_SESSION_NAMESPACE", &cluster.settings.session_namespace)
        .env("CLOCHE_BROWSER_IMAGE", &cluster.settings.browser_image)
        .env("CLOCHE_DATA_DIR", folder.join("store"))
        .env("CLOCHE_LOG", "warn")
        .envs(["CLOCHE_LISTEN", "CLOCHE_HEALTH_LISTEN"].map(|name| (name, "127.0.0.1:0")))
        .env_remove("HTTPS_PROXY")
        .env_remove("https_proxy")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

fn usage(process: &Child) -> String {
    let folder = Path::new("/proc").join(process.id().unwrap().to_string());
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let (status, stat) = (read("status"), read("stat"));
    let mib = |field| {
        let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        line.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
    };
    let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    let seconds = ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0;
    let (peak, heap) = (mib("VmHWM:"), mib("RssAnon:"));
    format!("peak resident {peak} MiB, now {heap} MiB without its code, {seconds:.1} s of CPU")
}
