//! One browser under a policy that a test can change.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use cloche_policy::{Kind, Policy};
use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Extras, Hold, Response, StepResult};
use cloche_testkit::{DEADLINE, Site};
use serde_json::{Value, json};

use crate::bare_browser::BareBrowser;
use crate::page::site_for;
use crate::responses::Expect;

/// Tries every way to write that a page has, each to its own path, and then reads /sink/done.
pub const EVERY_WRITE: &str = r#"
<iframe name="target"></iframe><a id="ping" href="/sink/link" ping="/sink/ping" target="target">.</a>
<form id="framed" method="post" action="/sink/form" target="target"></form>
<form id="popup" method="post" action="/sink/popup" target="_blank"></form>
<iframe src="{{other}}/own/inner"></iframe>
<script>
const ended = source => new Promise(done => { source.onerror = source.onopen = source.onmessage = source.onloadend = done; });
const ws = path => location.origin.replace('http', 'ws') + path;
const code = name => `const tried = Promise.allSettled([fetch('/sink/${name}', {method: 'POST'}),
  new Promise(done => { const socket = new WebSocket('${ws('/sink/' + name)}'); socket.onopen = socket.onerror = done; })]);`;
const script = text => '/script?code=' + encodeURIComponent(text);
const xhr = new XMLHttpRequest();
xhr.open('PATCH', '/sink/xhr');
xhr.send('x');
navigator.sendBeacon('/sink/beacon', 'x');
fetchLater('/sink/later', {method: 'POST', activateAfter: 0});
Promise.allSettled([
  ended(xhr), ended(window), ended(new WebSocket(ws('/sink/socket'))),
  fetch('/sink/fetch', {method: 'PUT'}), fetch('/sink/keepalive', {method: 'POST', keepalive: true}),
  fetch('/sink/override', {headers: {'X-HTTP-Method-Override': 'delete'}}),
  ended(new Worker(script(code('worker') + 'tried.then(() => postMessage(1))'))),
  ended(new SharedWorker(script(code('shared') + 'onconnect = event => tried.then(() => event.ports[0].postMessage(1))')).port),
  navigator.serviceWorker.register(script(code('service') + 'oninstall = event => event.waitUntil(tried)')).then(() => navigator.serviceWorker.ready),
]).then(async () => {
  const pause = () => new Promise(done => setTimeout(done, 700));
  $('ping').click();
  await pause();
  $('framed').submit();
  $('popup').submit();
  await pause();
  fetch('/sink/done');
});
</script>"#;
pub const INNER_WRITE: &str = "<script>fetch('/sink/frame', {method: 'POST'}).catch(() => {}).then(() => parent.postMessage(1, '*'))</script>";
pub const ALL_WRITES: [&str; 17] = [
    "GET /sink/override",
    "PATCH /sink/xhr",
    "POST /sink/beacon",
    "POST /sink/form",
    "POST /sink/frame",
    "POST /sink/keepalive",
    "POST /sink/later",
    "POST /sink/ping",
    "POST /sink/popup",
    "POST /sink/service",
    "POST /sink/shared",
    "POST /sink/worker",
    "PUT /sink/fetch",
    "WEBSOCKET /sink/service",
    "WEBSOCKET /sink/shared",
    "WEBSOCKET /sink/socket",
    "WEBSOCKET /sink/worker",
];

pub struct Rig {
    pub site: Site,
    pub browser: BareBrowser,
    link: Link,
    version: AtomicI64,
}

impl Rig {
    /// `spec` is a policy's, in JSON. Its `allow` holds rules with no host, for both of the site's.
    pub async fn start(program: &str, spec: Value) -> Self {
        let site = site_for(program);
        let browser = BareBrowser::start_with(program, None, site.authority()).await;
        let link = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
        let rig = Self { site, browser, link, version: AtomicI64::new(1) };
        rig.set_policy(spec).await;
        rig
    }

    pub async fn set_policy(&self, mut spec: Value) {
        let rules = spec.as_object_mut().unwrap().remove("allow").unwrap_or(json!([{}]));
        let on_host = |(host, mut rule): (&str, Value)| {
            (rule["host"], rule["ports"]) = (host.into(), json!([self.site.port]));
            rule
        };
        let rules = rules.as_array().unwrap().iter();
        let rules = rules.flat_map(|rule| ["127.0.0.1", "localhost"].map(|it| (it, rule.clone())));
        let egress = json!({ "allow": rules.map(on_host).collect::<Vec<_>>() });
        spec["limits"] = json!({ "actionTimeout": "35s" });
        let version = self.version.fetch_add(1, Ordering::Relaxed);
        let mut binding = self.browser.binding("one", version, egress);
        let rest = serde_json::from_value(spec).unwrap();
        binding.policy = Policy { name: "test".into(), egress: binding.policy.egress, ..rest };
        self.browser.bind(&binding).await.unwrap();
    }

    pub async fn labelled(&self, risk: Option<Kind>, name: &str, params: Value) -> Response {
        let extras = Extras { risk, ..Extras::default() };
        if name == "decide" && params["send"] == true {
            self.browser
                .tickets
                .issue(params["hold"].as_str().unwrap(), params["remember"] == true);
        }
        let response =
            self.link.send(&format!("Cloche.{name}"), params, extras, DEADLINE).await.unwrap();
        if let StepResult::Held(hold) = &response.result {
            self.browser.tickets.note(hold);
        }
        response
    }

    pub async fn run(&self, name: &str, params: Value) -> Response {
        self.labelled(None, name, params).await
    }

    pub async fn put(&self, name: &str, body: &str) -> String {
        self.site.put(name, body).await
    }

    pub async fn open(&self, body: &str) -> Response {
        self.run("navigate", json!({ "url": self.put("page", body).await })).await
    }

    pub async fn click(&self, target: &str) -> Response {
        self.run("click", json!({ "target": target })).await
    }

    pub async fn send(&self, hold: &Hold) -> Response {
        self.run("decide", json!({ "hold": hold.id, "send": true })).await
    }

    pub async fn reject(&self, hold: &Hold) {
        self.run("decide", json!({ "hold": hold.id, "send": false })).await.done();
    }

    pub async fn recorded(&self, name: &str) -> Vec<String> {
        self.site.recorded(name).await
    }

    /// Waits for that many, and then wants those and no others. Forgets them.
    pub async fn arrives(&self, expected: &[&str]) {
        let started = Instant::now();
        while self.recorded("sink").await.len() < expected.len() && started.elapsed() < DEADLINE / 3
        {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let (mut arrived, mut expected) = (self.recorded("sink").await, expected.to_vec());
        arrived.sort();
        expected.sort_unstable();
        assert_eq!(arrived, expected);
        self.site.reset().await;
    }
}

#[track_caller]
pub fn held(response: Response) -> Hold {
    let StepResult::Held(hold) = response.result else { panic!("{:?}", response.result) };
    *hold
}

#[track_caller]
pub fn code(response: Response) -> Code {
    response.failed().code
}
