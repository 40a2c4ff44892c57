//! Two gateways on one PostgreSQL and one bucket, each asked for the same thing at the same time.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cloche_policy::Policy;
use cloche_services::approvals::{Webhook, WebhookFormat};
use cloche_sessions::{Backend, NewSession, Phase, SessionSettings};
use cloche_store::{Bucket, Event, Servers, Store, Trail, Verdict};
use cloche_testkit::servers::{Postgres, S3};
use cloche_testkit::{OPERATOR_TOKEN, Site, eventually, http};
use futures::future::join_all;
use serde_json::{Value, json};

use super::cluster::AsCluster;
use super::{KEY, local_backend, on_a_replica, start_tools};
use crate::approvals::{sent, site};

struct Pair {
    urls: [String; 2],
    site: Site,
    database: String,
}

impl Pair {
    async fn ask(&self, replica: usize, line: &str, body: Value) -> (u16, Value) {
        let (method, path) = line.split_once(' ').unwrap();
        let url = format!("{}{path}", self.urls[replica]);
        let request = http().request(method.parse().unwrap(), url).bearer_auth(OPERATOR_TOKEN);
        let response = request.json(&body).send().await;
        let response = response.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// Twice at each gateway. Gives the statuses, in order.
    async fn race(&self, line: &str, body: Value) -> Vec<u16> {
        let answers = join_all([0, 1, 0, 1].map(|at| self.ask(at, line, body.clone()))).await;
        println!("{line}: {answers:?}");
        let mut statuses = Vec::from_iter(answers.into_iter().map(|(status, _)| status));
        statuses.sort();
        statuses
    }

    async fn statuses(&self, query: &str) -> Vec<Value> {
        let line = format!("GET /audit/events?after=0&{query}");
        // Each waits for what it has noted itself.
        self.ask(0, &line, json!({})).await;
        let events = self.ask(1, &line, json!({})).await.1;
        events.as_array().unwrap().iter().map(|event| event["status"].clone()).collect()
    }

    async fn approve_and_execute(&self, session: &str) {
        let desk = json!({ "url": self.site.url("/own/desk") });
        self.ask(0, &format!("POST {session}/actions/navigate"), desk).await;
        let click = format!("POST {session}/actions/click");
        let held = self.ask(1, &click, json!({ "selector": "#save" })).await.1;
        let id = held["approval"]["id"].as_str().unwrap();
        for verb in ["approve", "execute"] {
            let line = format!("POST /approvals/{id}/{verb}");
            assert_eq!(self.race(&line, json!({})).await, [200, 409, 409, 409]);
        }
        assert_eq!(sent(&self.site).await, ["POST /sink/save"]);
        assert_eq!(self.statuses("event_type=approval").await, ["pending", "approved", "executed"]);
    }

    async fn suspend_and_resume(&self, id: &str) {
        let page = "<script>fetch('/sink/' + document.cookie); document.cookie = 'a=b'</script>";
        http().put(self.site.url("/own/visit")).body(page).send().await.unwrap();
        let (session, url) = (format!("/sessions/{id}"), self.site.url("/own/visit"));
        self.ask(1, &format!("POST {session}/actions/navigate"), json!({ "url": url })).await;
        assert_eq!(self.race(&format!("POST {session}/suspend"), json!({})).await, [200; 4]);

        // As a replica leaves it that dies while it has the turn.
        let now = "extract(epoch FROM clock_timestamp()) * 1000";
        let dead = format!("INSERT INTO leases VALUES ('session {id}', 'dead', {now} + 1500)");
        let free_at = Postgres::psql(&self.database, &format!("{dead} RETURNING expires_at"));
        assert_eq!(self.race(&format!("GET {session}/tabs"), json!({})).await, [200; 4]);
        let changes = self.statuses(&format!("event_type=session&session_id={id}")).await;
        assert_eq!(changes, ["opened", "suspended", "resumed"]);
        let waited = format!("SELECT at >= {free_at} FROM audit_events WHERE status = 'resumed'");
        assert_eq!(Postgres::psql(&self.database, &waited), "t");
        eventually("the page came back", async || self.visits("a=b").await > 0).await;
        assert_eq!(self.visits("a=b").await, 1);
        self.ask(0, &format!("POST {session}/auth-profiles"), json!({"profile_name": "shop"}))
            .await;
    }

    async fn visits(&self, cookie: &str) -> usize {
        sent(&self.site).await.iter().filter(|it| **it == format!("GET /sink/{cookie}")).count()
    }

    /// Both gateways find it by themselves, as they do one from kubectl.
    async fn restore_and_suspend_unasked(&self, backend: &dyn Backend) {
        let new = NewSession {
            owner: None,
            id: "unasked".into(),
            name: None,
            namespace: "default".into(),
            policy: "sleepy".into(),
            start_url: Some(self.site.url("/own/visit")),
            ttl: None,
            viewport: None,
        };
        let settings = SessionSettings { auth_profile: Some("shop".into()), ..Default::default() };
        backend.open_with(new, settings).await.unwrap();
        let changes = async || self.statuses("event_type=session&session_id=unasked").await;
        eventually("it slept", async || changes().await.contains(&json!("suspended"))).await;
        let turns = "SELECT count(*) FROM leases WHERE name LIKE 'session %'";
        let free = async || Postgres::psql(&self.database, turns) == "0";
        eventually("no gateway is at it", free).await;
        assert_eq!(backend.get("unasked").await.unwrap().phase, Phase::Suspended);
        let mut changes = changes().await;
        changes.retain(|status| status != "opened");
        changes.sort_by_key(Value::to_string);
        assert_eq!(changes, ["restored", "suspended"]);
    }

    async fn end_by_a_third_that_dies(&self, store: &Store, backend: &dyn Backend) {
        // A listing brings the history up to date.
        self.ask(0, "GET /sessions", json!({})).await;
        let call = Event::new("call", "started").in_session("default", "sleepy", "unasked");
        store.record(vec![Event { action: Some("browser_close".into()), ..call }]).await.unwrap();
        backend.close("unasked").await.unwrap();
        for replica in [0, 1] {
            let ended = self.ask(replica, "GET /sessions/unasked", json!({})).await.1;
            assert_eq!(ended["reason"], "a caller closed it", "{ended}");
        }
        assert_eq!(self.statuses("session_id=unasked&status=closed").await.len(), 1);
    }
}

fn policies(site: &Site) -> Vec<Policy> {
    let egress = json!({ "allow": [{ "host": "127.0.0.1", "ports": [site.port] }] });
    let limits = [("default", json!({})), ("sleepy", json!({ "suspendAfter": "200ms" }))];
    let policy = |(name, limits)| {
        let policy = json!({
            "name": name, "namespace": "default", "egress": egress, "limits": limits,
            "auth_profiles": ["*"],
        });
        serde_json::from_value(policy).unwrap()
    };
    limits.map(policy).into()
}

async fn counting_webhook() -> (Webhook, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let counted = count.clone();
    let receiver = axum::Router::new().fallback(async move || {
        counted.fetch_add(1, Ordering::SeqCst);
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, receiver).into_future());
    (Webhook::new(url.parse().unwrap(), WebhookFormat::Signed(KEY.into())).unwrap(), count)
}

#[tokio::test(flavor = "multi_thread")]
async fn two_gateways_approve_execute_announce_suspend_and_restore_once() {
    let (site, data) = (site().await, tempfile::tempdir().unwrap());
    let (database, s3) = (Postgres::shared().database(), S3::shared().env());
    let bucket = Bucket::new(&s3[0].1, s3.iter().map(|(name, it)| (name.to_string(), it.clone())));
    let servers = Servers { database: database.parse().ok(), bucket: Some(bucket.unwrap()) };
    let backend = Arc::new(AsCluster::new(local_backend(policies(&site), data.path()).await));
    let (webhook, announced) = counting_webhook().await;
    let start = async |name| {
        let folder = data.path().join(name);
        let store = Store::open_with(&folder, KEY.parse().unwrap(), servers.clone()).await;
        let store = store.unwrap();
        (start_tools(backend.clone(), store.clone(), Some(webhook.clone())), store)
    };
    let ((one, store), (other, _)) = tokio::join!(start("one"), start("other"));

    let scenario = async |urls| {
        let pair = Pair { urls, site, database };
        let opened = pair.ask(0, "POST /sessions", json!({})).await.1;
        let id = opened["id"].as_str().unwrap();
        pair.approve_and_execute(&format!("/sessions/{id}")).await;
        pair.ask(0, &format!("POST /sessions/{id}/screenshot"), json!({})).await;
        pair.suspend_and_resume(id).await;
        pair.restore_and_suspend_unasked(&*backend).await;
        pair.end_by_a_third_that_dies(&store, &*backend).await;

        let file = format!("{}/artifacts/{id}/screenshot-1.png", pair.urls[1]);
        assert_eq!(pair.ask(1, &format!("DELETE /sessions/{id}"), json!({})).await.0, 200);
        let picture = http().get(file).send().await.unwrap().bytes().await.unwrap();
        assert!(picture.starts_with(b"\x89PNG") && S3::shared().objects(&s3[0].1).len() == 1);
        eventually("delivery", async || !pair.statuses("event_type=webhook").await.is_empty())
            .await;
    };
    on_a_replica(&one, async |a| on_a_replica(&other, async |b| scenario([a, b]).await).await)
        .await;
    assert_eq!(announced.load(Ordering::SeqCst), 1);
    tokio::join!(one.services.shut_down(), other.services.shut_down());
    let trail = Trail::open(Path::new(""), servers.database.as_ref()).await.unwrap();
    assert!(matches!(trail.verify(&KEY.parse().unwrap()).await.unwrap(), Verdict::Whole { .. }));
}
