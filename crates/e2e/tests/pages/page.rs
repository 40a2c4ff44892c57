//! One session of `cloche serve`, on the test site.

use std::sync::atomic::{AtomicUsize, Ordering};

use cloche_testkit::{Authority, Gateway, NO_WARM_BROWSER, Site, eventually, ref_of};
use serde_json::{Value, json};

pub const SHELL: &str = "chromium-headless-shell";
pub const FULL: &str = "chromium";
pub const EVERY_GRANT: &str =
    "actions: {grants: [Evaluate, Uploads, Downloads, Storage]}, limits: {actionTimeout: 35s}";
pub const NO_GRANT: &str = "actions: {}";
/// For tests that wait a failure out.
pub const IMPATIENT: &str = "actions: {grants: [Evaluate]}, limits: {actionTimeout: 5s}";

/// Where the site learns what happened in a page. The tests under `writes` are about the guard.
const OUTCOMES: &str = "[/record, /sink, /login, /cart]";

/// So that every test runs both on plain HTTP, and on HTTP/2 with a private authority.
pub fn site_for(program: &str) -> Site {
    if program == FULL { Site::start_https() } else { Site::start() }
}

pub struct Page {
    pub gateway: Gateway,
    pub site: Site,
    pub session: String,
    shown: AtomicUsize,
}

impl Page {
    /// `spec` is the rest of a policy that allows the site as 127.0.0.1, localhost and shop.localhost.
    pub async fn open(program: &str, spec: &str) -> Self {
        let site = site_for(program);
        let rules = ["127.0.0.1", "localhost", "shop.localhost"].map(|host| {
            let host = format!("host: {host}, ports: [{}]", site.port);
            format!("{{{host}}}, {{{host}, methods: [POST], paths: {OUTCOMES}}}")
        });
        let spec = format!(
            "{{egress: {{allow: [{}], flows: [{{from: 127.0.0.1, to: localhost}}]}}, \
             approvals: {{rules: [{{kind: Write, paths: {OUTCOMES}}}]}}, {spec}}}",
            rules.join(", ")
        );
        // The replacement of a warm full Chromium would cost each test 2.5 s of CPU.
        let args = if program == FULL {
            &["--chromium", FULL, NO_WARM_BROWSER][..]
        } else {
            &["--chromium", program]
        };
        let authority = site.authority().map(Authority::flag);
        let gateway =
            Gateway::with_policy(&spec, &[args, authority.as_deref().as_slice()].concat());
        let session = gateway.open(json!({})).await;
        Self { gateway, site, session, shown: AtomicUsize::new(0) }
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> String {
        self.gateway.ok(&self.session, &format!("browser_{tool}"), arguments).await
    }

    pub async fn fails(&self, tool: &str, arguments: Value, code: &str) -> String {
        self.gateway.fails(&self.session, &format!("browser_{tool}"), arguments, code).await
    }

    pub async fn rest(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) =
            self.gateway.rest(&format!("{method} /sessions/{}{path}", self.session), body).await;
        assert_eq!(status, 200, "{answer}");
        answer
    }

    pub async fn go(&self, path: &str) -> String {
        self.ok("navigate", json!({ "url": self.site.url(path) })).await
    }

    /// Puts a page of the test's own on the site, and gives its path.
    pub async fn put(&self, body: &str) -> String {
        let name = self.shown.fetch_add(1, Ordering::Relaxed).to_string();
        self.site.put(&name, body).await;
        format!("/own/{name}")
    }

    pub async fn show(&self, body: &str) -> String {
        self.go(&self.put(body).await).await
    }

    pub async fn snapshot(&self) -> String {
        self.ok("snapshot", json!({})).await
    }

    /// Clicks the first line of `shown` that holds `needle`.
    pub async fn click(&self, shown: &str, needle: &str) -> String {
        self.ok("click", json!({ "target": ref_of(shown, needle) })).await
    }

    /// What the server has recorded under a name so far.
    pub async fn recorded(&self, name: &str) -> Value {
        Some(self.site.outcomes().await["events"][name].take())
            .filter(Value::is_array)
            .unwrap_or(json!([]))
    }

    pub async fn records(&self, name: &str, values: Value) {
        let count = |values: &Value| values.as_array().unwrap().len();
        eventually(&format!("the site recorded {name}"), async || {
            count(&self.recorded(name).await) >= count(&values)
        })
        .await;
        assert_eq!(self.recorded(name).await, values);
    }

    pub async fn fetch(&self, name: &str) -> reqwest::Response {
        let path = format!("/artifacts/{}/{name}", self.session);
        self.gateway.request(reqwest::Method::GET, &path).send().await.unwrap()
    }
}

/// Runs a check on both browsers at once. For one that mostly waits, and so needs no core of its own.
pub fn side_by_side(check: impl AsyncFn(&str) + Sync) {
    let run = |program| tokio::runtime::Runtime::new().unwrap().block_on(check(program));
    std::thread::scope(|scope| {
        for program in [SHELL, FULL] {
            let thread = std::thread::Builder::new().name(program.to_owned());
            thread.spawn_scoped(scope, move || run(program)).unwrap();
        }
    });
}

#[track_caller]
pub fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
    }
}
