//! One test's own installation: the chart in one namespace, and sessions in another.

mod browser;
mod control_plane;
mod kubelet;

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use cloche_api::{StoredPolicy, StoredSession};
use cloche_controller::{Keys, Settings};
use cloche_lifecycle::QueueLimits;
use cloche_protocol::tokens::SigningKey;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::api::{ApiResource, DynamicObject, Patch, PatchParams};
use kube::{Api, Client, Resource};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::browser::{Browser, variable};
pub use self::control_plane::ControlPlane;
pub use self::kubelet::Node;

pub trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + DeserializeOwned + Clone + Debug
{
}
impl<K> Kind for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + DeserializeOwned
        + Clone
        + Debug
{
}

/// What the tests' policies open. `tenants.rs` tests the caps themselves.
const CAPS: &str =
    "default: {direct: [{cidr: 10.30.0.0/24}], pod: {nodeLabels: [pool=browsers, pool=new],
    taints: [a], runtimeClasses: [gvisor, absent]}}";

#[derive(Clone)]
pub struct Installation {
    pub plane: Arc<ControlPlane>,
    pub admin: Client,
    pub settings: Settings,
    /// Keeps the browsers' port from being given to another test.
    _port: Arc<TcpListener>,
}

pub fn key(name: &str) -> SigningKey {
    SigningKey::from_secret(name.repeat(32).as_bytes()).unwrap()
}

/// Polls until `look` gives something.
pub async fn eventually<T>(what: &str, look: impl AsyncFn() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

impl Installation {
    pub async fn new() -> Self {
        Self::on(ControlPlane::shared()).await
    }

    pub async fn on(plane: Arc<ControlPlane>) -> Self {
        static INSTALLED: AtomicUsize = AtomicUsize::new(0);
        let number = INSTALLED.fetch_add(1, Ordering::Relaxed);
        let (system, sessions) = (format!("system-{number}"), format!("sessions-{number}"));
        let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
        let namespaces = [&system, &sessions].map(|name| {
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
        });
        let list = json!({"apiVersion": "v1", "kind": "List", "items": namespaces});
        plane.run("kubectl create --validate=false -f -", &list.to_string()).await.unwrap();
        let install = format!(
            "helm install cloche charts/cloche --skip-crds --disable-openapi-validation -n {system} \
             --set sessionNamespace={sessions},auth.serviceAccounts.createRoles=false"
        );
        let said = plane.run(&install, "").await.unwrap();
        assert!(!said.contains("PodSecurity"), "{said}");
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let settings = Settings {
            session_namespace: sessions,
            other_namespaces: Vec::new(),
            caps: Some(CAPS.parse().unwrap()),
            system_namespace: system,
            instance: "cloche".into(),
            egress_service: "cloche-egress".into(),
            lease: "cloche-controller".into(),
            lease_duration: Duration::from_secs(30),
            browser_image: "cloche-browser:test".into(),
            headed_image: "cloche-headed:test".into(),
            browser_pull_policy: "Never".into(),
            browser_service_account: "cloche-browser".into(),
            browser_port: port.local_addr().unwrap().port(),
            pod_template: Default::default(),
            isolation_proof: true,
            // Tests count pods, and play the kubelet for each.
            isolation_probe: false,
            start_timeout: Duration::from_secs(600),
            link_timeout: Duration::from_secs(30),
            unreachable_timeout: Duration::from_secs(600),
            queue: QueueLimits { length: 0, timeout: Duration::from_secs(600) },
        };
        Self {
            admin: plane.config().await.try_into().unwrap(),
            plane,
            settings,
            _port: port.into(),
        }
    }

    pub fn account(&self, component: &str) -> String {
        format!("system:serviceaccount:{}:cloche-{component}", self.settings.system_namespace)
    }

    pub async fn config_of(&self, component: &str) -> kube::Config {
        let mut config = self.plane.config().await;
        config.auth_info.impersonate = Some(self.account(component));
        config
    }

    /// Runs a controller until the guard is dropped.
    pub async fn controller(&self) -> DropGuard {
        let client = self.config_of("controller").await.try_into().unwrap();
        let gateway = key("gateway").public().clone();
        let keys = Keys { controller: key("controller"), egress: key("egress"), gateway };
        let stop = CancellationToken::new();
        let run = cloche_controller::run(client, self.settings.clone(), keys, stop.clone());
        tokio::spawn(async { run.await.unwrap() });
        stop.drop_guard()
    }

    pub fn api<K: Kind>(&self) -> Api<K> {
        Api::namespaced(self.admin.clone(), &self.settings.session_namespace)
    }

    /// Creates the object, or replaces its spec. An error is the API server's message.
    pub async fn try_apply<K: Kind>(&self, name: &str, spec: Value) -> Result<(), String> {
        let kind = ApiResource::erase::<K>(&());
        let api = Api::<DynamicObject>::namespaced_with(
            self.admin.clone(),
            &self.settings.session_namespace,
            &kind,
        );
        let object = DynamicObject::new(name, &kind).data(json!({ "spec": spec }));
        let applied =
            api.patch(name, &PatchParams::apply("test").force(), &Patch::Apply(object)).await;
        applied.map(drop).map_err(|error| error.to_string())
    }

    /// Runs `kubectl` in the session namespace.
    pub async fn kubectl(&self, words: &str, input: &str) {
        let command = format!("kubectl -n {} {words}", self.settings.session_namespace);
        self.plane.run(&command, input).await.unwrap();
    }

    pub async fn policy(&self, name: &str, spec: Value) {
        self.try_apply::<StoredPolicy>(name, spec).await.unwrap();
    }

    pub async fn session(&self, name: &str, spec: Value) {
        self.try_apply::<StoredSession>(name, spec).await.unwrap();
    }

    pub async fn get<K: Kind>(&self, name: &str) -> Option<K> {
        self.api().get_opt(name).await.unwrap()
    }

    pub async fn all<K: Kind>(&self) -> Vec<K> {
        self.api().list(&Default::default()).await.unwrap().items
    }

    pub async fn delete<K: Kind>(&self, name: &str) {
        self.api::<K>().delete(name, &Default::default()).await.unwrap();
    }

    pub async fn none_left<K: Kind>(&self) {
        let what = format!("every {} to go", K::kind(&()));
        eventually(&what, async || self.all::<K>().await.is_empty().then_some(())).await;
    }

    /// Waits for the session's condition to give `reason`.
    pub async fn session_says(&self, name: &str, kind: &str, reason: &str) -> Condition {
        eventually(&format!("session {name} to say {reason}"), async || {
            let status = self.get::<StoredSession>(name).await?.status;
            status.condition(kind).filter(|found| found.reason == reason).cloned()
        })
        .await
    }

    pub async fn policy_says(&self, name: &str, reason: &str) -> Condition {
        eventually(&format!("policy {name} to say {reason}"), async || {
            let mut conditions = self.get::<StoredPolicy>(name).await?.status.conditions;
            conditions.pop().filter(|ready| ready.reason == reason)
        })
        .await
    }

    /// Waits for the session to fail, and gives the message.
    pub async fn failure(&self, name: &str, reason: &str) -> String {
        let ready = eventually(&format!("session {name} to fail"), async || {
            let status = self.get::<StoredSession>(name).await?.status;
            status.condition("Ready").filter(|_| status.has_failed()).cloned()
        })
        .await;
        assert_eq!((&*ready.status, &*ready.reason), ("False", reason), "{}", ready.message);
        self.event(name, reason).await;
        ready.message
    }

    /// What the controller has written, but for its Lease.
    pub fn controller_writes(&self) -> Vec<String> {
        let mut writes = self.plane.writes_by(&self.account("controller"));
        writes.retain(|write| !write.contains("/leases"));
        writes
    }

    pub async fn event(&self, name: &str, reason: &str) {
        eventually(&format!("an Event {reason} on {name}"), async || {
            self.all::<Event>().await.into_iter().find(|event| {
                let about = event.regarding.as_ref().and_then(|it| it.name.as_deref());
                about == Some(name) && event.reason.as_deref() == Some(reason)
            })
        })
        .await;
    }

    /// Has every session looked at again, by touching a policy.
    pub async fn nudge(&self, policy: &str) {
        let patch = json!({"metadata": {"annotations": {"nudged": jiff::Timestamp::now()}}});
        self.api::<StoredPolicy>()
            .patch(policy, &Default::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }
}
