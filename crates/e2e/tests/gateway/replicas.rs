//! Several gateways before one backend, as in a cluster.

mod cluster;
mod dashboard;
mod late_calls;
mod listing;
mod once;
mod outage;
mod resources;
mod sample;
mod webhooks;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cloche_backends::{LocalBackend, LocalConfig};
use cloche_policy::identity::Identity;
use cloche_policy::{ActionMode, Policy};
use cloche_services::approvals::Webhook;
use cloche_services::maintenance::Upkeep;
use cloche_services::{Services, Settings};
use cloche_sessions::{Backend, SessionControl, SessionSource};
use cloche_store::{Retention, Store};
use cloche_testkit::{OPERATOR_TOKEN, Site, http, ref_of};
use cloche_tools::{Answer, Call, Profile, Tools};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::rpc::{OLD, Rpc};

const KEY: &str = "the-key-that-both-replicas-share";

/// Runs `calls` against a new gateway, which is gone afterwards.
pub async fn on_a_replica<T>(tools: &Tools, calls: impl AsyncFnOnce(String) -> T) -> T {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, stop) =
        (format!("http://{}", listener.local_addr().unwrap()), CancellationToken::new());
    let mut access = cloche_gateway::Access::default();
    access.authentication.operator = cloche_gateway::OperatorToken::new(OPERATOR_TOKEN).ok();
    let gateway = cloche_gateway::Gateway {
        tools: tools.clone(),
        agents: cloche_agent::Agents::new(
            tools.clone(),
            cloche_agent::Models::new(Default::default()).unwrap().into(),
        ),
        job_workers: 1,
        access,
        metrics: false,
    };
    let serving = tokio::spawn(gateway.serve(listener, Duration::ZERO, stop.clone()));
    let result = calls(url).await;
    stop.cancel();
    serving.await.unwrap();
    result
}

/// A backend, and what starts the one path before it.
pub async fn backend(site: &Site, data: &Path) -> (Arc<LocalBackend>, impl Fn() -> Tools) {
    let mut policy = Policy { name: "default".into(), ..Policy::default() };
    policy.egress.allow = vec![site.host().parse().unwrap()];
    policy.auth_profiles = vec!["*".parse().unwrap()];
    policy.actions.mode = ActionMode::Allow;
    let backend = local_backend(vec![policy], data).await;
    let store = store_in(data).await;
    (backend.clone(), move || start_tools(backend.clone(), store.clone(), None))
}

async fn store_in(data: &Path) -> Store {
    Store::open(&data.join("store"), KEY.parse().unwrap()).await.unwrap()
}

/// `policy` has its further fields.
fn policy_for(site: &Site, mut policy: Value) -> Policy {
    (policy["name"], policy["namespace"]) = ("default".into(), "default".into());
    policy["egress"] = json!({ "allow": [{ "host": "127.0.0.1", "ports": [site.port] }] });
    serde_json::from_value(policy).unwrap()
}

/// An empty session is none.
fn call(session: &str) -> Call {
    let session_id = Some(session.to_owned()).filter(|id| !id.is_empty());
    Call { session_id, caller: Identity::local(), ..Call::default() }
}

async fn tool(tools: &Tools, session: &str, name: &str, arguments: Value) -> Answer {
    let arguments = serde_json::from_value(arguments).unwrap();
    tools.call(name, arguments, call(session)).await.unwrap()
}

/// A cluster's gateway would refuse the site's address as a `start_url`.
async fn open(tools: &Tools, url: &str) -> String {
    let opened = tool(tools, "", "browser.create_session", json!({})).await;
    let id = opened.json.expect(&opened.text)["id"].as_str().unwrap().to_owned();
    assert_eq!(tool(tools, &id, "browser_navigate", json!({ "url": url })).await.error(), None);
    id
}

async fn local_backend(policies: Vec<Policy>, data: &Path) -> Arc<LocalBackend> {
    let config = LocalConfig {
        policies,
        secrets: Default::default(),
        blocklists: Default::default(),
        program: env!("CARGO_BIN_EXE_cloche-e2e").into(),
        chromium: cloche_browser::find_chromium(None).unwrap(),
        data_dir: data.into(),
        gateway_port: None,
    };
    Arc::new(LocalBackend::start(config).await.unwrap())
}

fn start_tools(backend: Arc<dyn Backend>, store: Store, webhook: Option<Webhook>) -> Tools {
    let day = Duration::from_secs(86_400);
    let retention = Retention { events: day, artifacts: day, uploads: day, pictures: day };
    let upkeep =
        Upkeep { retention, auth_max_age: day, interval: day, artifact_bytes_per_policy: 1 << 30 };
    let settings = Settings { upkeep, webhook, sites: Default::default(), vision: None };
    Tools::new(Services::start(backend, store, settings), Profile::Default)
}

#[tokio::test]
async fn each_call_of_a_connection_may_reach_a_replica_that_never_saw_it() {
    let (site, data, _tls) = (Site::start(), tempfile::tempdir().unwrap(), http());
    let (backend, fresh) = backend(&site, data.path()).await;
    let rpc = on_a_replica(&fresh(), async |url| Rpc::connect(&url, OLD).await).await;
    let call = async |name, arguments| {
        let at = |url| Rpc { url: format!("{url}/mcp"), ..rpc.clone() };
        on_a_replica(&fresh(), async |url| at(url).call(name, arguments).await).await
    };
    let page = call("browser_navigate", json!({ "url": site.url("/div") })).await;
    call("browser_click", json!({ "target": ref_of(&page, "Plain tile") })).await;
    site.passes("div-plain").await;
    assert_eq!(backend.list().await.unwrap().len(), 1);
    backend.shut_down().await;
}
