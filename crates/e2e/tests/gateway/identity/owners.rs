//! Two agents on one policy. What one makes is its own, unless it is shared.

use cloche_testkit::{Gateway, Site};
use serde_json::{Value, json};

use super::{file, ok, policies, request, status};
use crate::agents::model::{Model, Say};
use crate::approvals::{sent, site};
use crate::jobs::with_model;

const TOKENS: &str =
    "ada name=ada role=agent\nbob name=bob role=agent\nolive name=olive role=operator\n";

/// What Ada has made, on a gateway that Bob calls too.
struct Office {
    gateway: Gateway,
    site: Site,
    session: String,
    approval: String,
    /// A GET for each thing of hers.
    reads: Vec<String>,
    _model: Model,
    _tokens: tempfile::TempPath,
}

fn text(it: &Value) -> String {
    it.as_str().unwrap_or_else(|| panic!("{it}")).to_owned()
}

impl Office {
    async fn open(more: &str) -> Self {
        let (site, model, tokens) = (site().await, Model::start().await, file(TOKENS));
        let egress = format!("egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}", site.port);
        let policy = policies(&["a/shop"], &format!("{{{egress}, authProfiles: ['*'], {more}}}"));
        let flags =
            ["--policy", policy.to_str().unwrap(), "--token-file", tokens.to_str().unwrap()];
        let gateway = with_model(&model, |variables| Gateway::start_with(&flags, variables));
        let ada = async |line: &str, body| ok(&gateway, "ada", line, body).await;

        let start = json!({ "start_url": site.url("/own/desk") });
        let session = text(&ada("POST /sessions", start).await["id"]);
        let own = |route: &str| format!("POST /sessions/{session}/{route}");
        let picture = text(&ada(&own("screenshot"), json!({})).await["screenshot_url"]);
        ada(&own("auth-profiles"), json!({ "profile_name": "adas" })).await;
        model.script("quince", [Say::text("Done.")]);
        let task = json!({ "provider": "openai", "goal": "quince" });
        let job = text(&ada(&own("agent/jobs/run"), task).await["id"]);
        let click = request(&gateway, "ada", &own("actions/click"));
        let held = click.json(&json!({ "selector": "#pay" })).send().await.unwrap();
        let approval = text(&held.json::<Value>().await.unwrap()["approval"]["id"]);
        ok(&gateway, "olive", &format!("POST /approvals/{approval}/approve"), Value::Null).await;

        let reads = vec![
            format!("GET /sessions/{session}"),
            format!("GET /sessions/{session}/observe"),
            format!("GET {picture}"),
            format!("GET /approvals/{approval}"),
            format!("GET /agent/jobs/{job}"),
            "GET /auth-profiles/adas".to_owned(),
        ];
        Self { gateway, site, session, approval, reads, _model: model, _tokens: tokens }
    }

    async fn assert_sees(&self, token: &str, sees: bool) {
        for line in &self.reads {
            let expected = if sees { 200 } else { 404 };
            assert_eq!(status(&self.gateway, token, line).await, expected, "{line} as {token}");
        }
        for list in ["sessions", "approvals", "agent/jobs", "auth-profiles"] {
            let all = ok(&self.gateway, token, &format!("GET /{list}"), Value::Null).await;
            assert_eq!(all != json!([]), sees, "{list} as {token}: {all}");
        }
    }

    async fn post(&self, token: &str, path: &str, body: Value) -> u16 {
        let request = request(&self.gateway, token, &format!("POST {path}")).json(&body);
        request.send().await.unwrap().status().as_u16()
    }

    async fn load(&self, token: &str, profile: &str) -> u16 {
        self.post(token, "/sessions", json!({ "auth_profile": profile })).await
    }

    async fn execute(&self, token: &str) -> u16 {
        self.post(token, &format!("/approvals/{}/execute", self.approval), json!({})).await
    }
}

#[tokio::test]
async fn one_agents_things_are_missing_for_another_and_an_operator_sees_them_all() {
    let office = Office::open("").await;
    let (gateway, session) = (&office.gateway, &office.session);
    for (token, sees) in [("bob", false), ("ada", true), ("olive", true)] {
        office.assert_sees(token, sees).await;
    }
    for route in ["actions/reload", "fork", "suspend"] {
        assert_eq!(
            office.post("bob", &format!("/sessions/{session}/{route}"), json!({})).await,
            404
        );
    }
    let call = json!({ "name": "browser_snapshot", "arguments": { "session_id": session } });
    assert_eq!(ok(gateway, "bob", "POST /mcp/tools/call", call).await["isError"], true);
    assert_eq!(status(gateway, "bob", &format!("DELETE /sessions/{session}")).await, 404);
    assert_eq!((office.execute("bob").await, sent(&office.site).await.len()), (404, 0));
    assert_eq!(office.execute("ada").await, 200);
    assert_eq!(sent(&office.site).await, ["POST /sink/payment"]);

    ok(gateway, "ada", &format!("DELETE /sessions/{session}"), Value::Null).await;
    for line in [&office.reads[0], &office.reads[2], &office.reads[3]] {
        let both = [status(gateway, "bob", line).await, status(gateway, "ada", line).await];
        assert_eq!(both, [404, 200], "{line}, once the session has ended");
    }
}

#[tokio::test]
async fn a_login_is_its_agents_own_until_an_operator_shares_saves_or_imports_it() {
    let office = Office::open("").await;
    assert_eq!((office.load("bob", "adas").await, office.load("ada", "adas").await), (404, 200));
    let bobs = text(&ok(&office.gateway, "bob", "POST /sessions", json!({})).await["id"]);
    let (save, name) =
        (format!("/sessions/{bobs}/auth-profiles"), |it| json!({ "profile_name": it }));
    assert_eq!(office.post("bob", &save, name("adas")).await, 403);

    assert_eq!(office.post("ada", "/auth-profiles/adas/share", json!({})).await, 403);
    assert_eq!(office.post("olive", "/auth-profiles/adas/share", json!({})).await, 200);
    assert_eq!(office.load("bob", "adas").await, 200);
    assert_eq!(office.post("olive", &save, name("saved")).await, 200);
    let state = json!({ "cookies": [], "origins": [] });
    assert_eq!(office.post("olive", "/auth-profiles/imported/import", state).await, 200);
    for profile in ["saved", "imported"] {
        assert_eq!(
            status(&office.gateway, "ada", &format!("GET /auth-profiles/{profile}")).await,
            200
        );
    }
}

#[tokio::test]
async fn a_shared_policy_opens_each_agents_things_to_the_others() {
    let office = Office::open("shared: true").await;
    office.assert_sees("bob", true).await;
    assert_eq!((office.load("bob", "adas").await, office.execute("bob").await), (200, 200));
    assert_eq!(sent(&office.site).await, ["POST /sink/payment"]);
}
