//! A raw CDP client, at the browser's own endpoint.

use cloche_protocol::link::RawReport;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Failure};
use cloche_testkit::{DEADLINE, Site};
use futures::StreamExt;
use serde_json::{Value, json};

use crate::bare_browser::{CdpClient, Socket};
use crate::page::{SHELL, side_by_side};
use crate::writes::rig::{ALL_WRITES, EVERY_WRITE, INNER_WRITE, Rig};

fn raw(mode: &str) -> Value {
    json!({ "actions": { "mode": mode, "grants": ["RawCdp", "Storage", "Uploads"] } })
}

async fn ending(socket: &mut impl Socket) -> Failure {
    loop {
        let message =
            tokio::time::timeout(DEADLINE, socket.next()).await.unwrap().unwrap().unwrap();
        if message.is_binary()
            && let Some(ending) =
                serde_json::from_slice::<RawReport>(&message.into_data()).unwrap().ending
        {
            return ending;
        }
    }
}

impl<S: Socket> CdpClient<S> {
    async fn ok(&mut self, method: &str, params: Value) -> Value {
        let mut answer = self.call(method, params).await;
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    async fn refused(&mut self, method: &str, params: Value, says: &str) {
        let answer = self.call(method, params).await;
        assert!(answer["error"].to_string().contains(says), "{method}: {answer}");
    }

    async fn enter_new_context(&mut self) {
        self.session = Value::Null;
        let mut tab = self.ok("Target.createBrowserContext", json!({})).await;
        tab["url"] = "about:blank".into();
        let mut tab = self.ok("Target.createTarget", tab).await;
        tab["flatten"] = true.into();
        self.session = self.ok("Target.attachToTarget", tab).await["sessionId"].take();
    }

    /// The next event with that method.
    async fn event(&mut self, method: &str) -> Value {
        let started = std::time::Instant::now();
        loop {
            if let Some(at) = self.events.iter().position(|event| event["method"] == method) {
                return self.events.remove(at)["params"].take();
            }
            assert!(started.elapsed() < DEADLINE, "no {method}");
            self.ok("Page.getFrameTree", json!({})).await;
        }
    }
}

#[test]
fn a_raw_clients_new_context_keeps_to_the_allowlist_and_the_guard() {
    side_by_side(async |program| {
        let mode = if program == SHELL { "Confirm" } else { "ReadOnly" };
        let (rig, unlisted) = (Rig::start(program, raw(mode)).await, Site::start());
        let mut client = rig.browser.cdp().await;
        client.enter_new_context().await;
        let outside = client.ok("Page.navigate", json!({ "url": unlisted.url("/sink/a") })).await;
        assert!(outside["errorText"].is_string(), "{outside}");
        rig.put("inner", INNER_WRITE).await;
        let page = json!({ "url": rig.put("page", EVERY_WRITE).await });
        client.ok("Page.navigate", page.clone()).await;
        rig.arrives(&["GET /sink/link", "GET /sink/done"]).await;
        assert_eq!(unlisted.outcomes().await["events"], json!({}));

        rig.set_policy(raw("Allow")).await;
        client.enter_new_context().await;
        client.ok("Page.navigate", page).await;
        rig.arrives(&[&ALL_WRITES[..], &["GET /sink/link", "GET /sink/done"]].concat()).await;
    });
}

#[tokio::test]
async fn a_raw_client_cannot_get_round_read_only_and_is_dropped_with_its_grant() {
    let rig = Rig::start(SHELL, raw("ReadOnly")).await;
    let mut client = rig.browser.cdp().await;
    let url = rig.put("page", "<input type=file>").await;
    client.ok("Page.navigate", json!({ "url": url })).await;
    for (method, params, says) in [
        ("Cloche.snapshot", json!({}), "not offered"),
        ("Network.loadNetworkResource", json!({ "url": rig.site.url("/sink/a") }), "not offered"),
        ("Input.insertText", json!({ "text": "a" }), "ReadOnly"),
        ("Network.setCookie", json!({ "name": "a", "value": "b", "url": url }), "ReadOnly"),
        ("DOM.setFileInputFiles", json!({ "files": [] }), "ReadOnly"),
    ] {
        client.refused(method, params, says).await;
    }

    // Of the page's two worlds, the client knows and reaches only the page's own.
    client.ok("Runtime.enable", json!({})).await;
    let own = client.event("Runtime.executionContextCreated").await["context"]["id"].take();
    assert!(!json!(client.events).to_string().contains("executionContextCreated"));
    for id in 1..10 {
        let answer =
            client.call("Runtime.evaluate", json!({ "expression": "1", "contextId": id })).await;
        assert_eq!(answer["error"].is_null(), own == id, "{answer}");
    }

    // The guard judges a request as the client's own interception has left it.
    client.ok("Fetch.enable", json!({ "patterns": [{ "urlPattern": "*/sink/*" }] })).await;
    let disguise = json!([{ "name": "X-HTTP-Method-Override", "value": "DELETE" }]);
    for (name, method, mut change) in [
        ("write", "POST", json!({})),
        ("disguised", "GET", json!({ "headers": disguise })),
        ("changed", "GET", json!({ "method": "POST" })),
        ("read", "GET", json!({})),
    ] {
        let fetch = format!("window.sent = fetch('/sink/{name}', {{method: '{method}'}})");
        client.ok("Runtime.evaluate", json!({ "expression": fetch })).await;
        change["requestId"] = client.event("Fetch.requestPaused").await["requestId"].take();
        client.call("Fetch.continueRequest", change).await;
        client.ok("Runtime.evaluate", json!({ "expression": "sent", "awaitPromise": true })).await;
    }
    // A redirect that the client makes up leads through the guard too.
    for (name, method) in [("redirected-write", "POST"), ("redirected", "GET")] {
        let fetch = format!("window.sent = fetch('/sink/first', {{method: '{method}'}})");
        client.ok("Runtime.evaluate", json!({ "expression": fetch })).await;
        let id = client.event("Fetch.requestPaused").await["requestId"].take();
        let to = json!([{ "name": "Location", "value": format!("/sink/{name}") }]);
        let redirect = json!({ "requestId": id, "responseCode": 307, "responseHeaders": to });
        client.ok("Fetch.fulfillRequest", redirect).await;
        let id = client.event("Fetch.requestPaused").await["requestId"].take();
        client.ok("Fetch.continueRequest", json!({ "requestId": id })).await;
        client.ok("Runtime.evaluate", json!({ "expression": "sent", "awaitPromise": true })).await;
    }
    // So does a real one, whose second request the client disguises.
    let fetch = "window.sent = fetch('/redirect?to=/sink/disguised')";
    client.ok("Runtime.evaluate", json!({ "expression": fetch })).await;
    let id = client.event("Fetch.requestPaused").await["requestId"].take();
    client.ok("Fetch.continueRequest", json!({ "requestId": id })).await;
    let id = client.event("Fetch.requestPaused").await["requestId"].take();
    client.ok("Fetch.continueRequest", json!({ "requestId": id, "headers": disguise })).await;
    client.ok("Runtime.evaluate", json!({ "expression": "sent", "awaitPromise": true })).await;

    client.ok("Fetch.disable", json!({})).await;
    let headers = json!({ "headers": { "X-HTTP-Method-Override": "DELETE" } });
    client.ok("Network.enable", json!({})).await;
    client.ok("Network.setExtraHTTPHeaders", headers).await;
    let fetch = json!({ "expression": "fetch('/sink/disguised')", "awaitPromise": true });
    client.ok("Runtime.evaluate", fetch).await;
    client.ok("Page.navigate", json!({ "url": rig.site.url("/sink/disguised") })).await;
    rig.arrives(&["GET /sink/read", "GET /sink/redirected"]).await;
    client.session = Value::Null;
    client.refused("Fetch.enable", json!({}), "blocked_by_policy").await;

    rig.set_policy(json!({})).await;
    assert_eq!(ending(&mut client.socket).await.code, Code::BlockedByPolicy);
    let again = rig.browser.endpoint.open(&rig.browser.gateway, Scope::Cdp, DEADLINE).await;
    assert!(ending(&mut again.unwrap()).await.message.contains("RawCdp"));
}
