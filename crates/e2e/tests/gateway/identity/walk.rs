//! Every way in, tried by those who must not get through, and then by one who must.

use cloche_testkit::eventually;
use serde_json::{Value, json};

use super::probes::{self, Ids, Probe};
use super::tenants::{CHECKOUT, MARK, Tenants};
use super::{ok, request, status};
use crate::agents::model::Model;
use crate::rpc::{OLD, Rpc, last_message, opened};

const STRANGERS: [&str; 2] = ["other-namespace", "other-policy"];

/// A live session with a saved picture, a link, a profile, a failed job and a held payment, and a
/// persona, a schedule and a remembered rule.
async fn belongings(tenants: &Tenants) -> Ids {
    let session = tenants.open(CHECKOUT).await;
    let line = format!("POST /sessions/{session}/screenshot");
    let saved = ok(&tenants.gateway, "agent", &line, json!({})).await;
    let file = saved["screenshot_url"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let post = async |token, line: String, body| ok(&tenants.gateway, token, &line, body).await;
    let link = post("operator", format!("POST /sessions/{session}/share"), json!({})).await;
    let share = link["id"].as_str().unwrap().to_owned();
    let (profile, persona) = ("shop-jam".to_owned(), "shop-jelly".to_owned());
    let line = format!("POST /sessions/{session}/auth-profiles");
    post("agent", line, json!({ "profile_name": profile })).await;
    let new = json!({ "name": persona, "server": "http://127.0.0.1:9", "description": MARK });
    post("admin", "POST /proxy-personas".to_owned(), new).await;
    let id = |made: Value| made["id"].as_str().unwrap().to_owned();
    let new = json!({ "name": MARK, "goal": MARK });
    let schedule = id(post("operator", "POST /crons".to_owned(), new).await);
    let line = format!("POST /sessions/{session}/agent/jobs/run");
    let job = id(post("agent", line, json!({ "provider": "openai", "goal": MARK })).await);
    let look = async || post("agent", format!("GET /agent/jobs/{job}"), Value::Null).await;
    eventually("the job failed", async || look().await["status"] == "failed").await;
    let rule = remembered_rule(tenants).await;
    let approval = tenants.hold(&session).await;
    Ids { approval, session, file, share, profile, persona, job, schedule, rule }
}

async fn remembered_rule(tenants: &Tenants) -> String {
    let send = async |token, line: String, body| ok(&tenants.gateway, token, &line, body).await;
    let page =
        format!("<button id=next onclick=\"fetch('/{MARK}', {{method: 'POST'}})\">Go</button>");
    let session = tenants.open(&page).await;
    let approval = format!("POST /approvals/{}", tenants.hold(&session).await);
    send("operator", format!("{approval}/approve"), json!({ "scope": "always" })).await;
    send("agent", format!("{approval}/execute"), json!({})).await;
    send("agent", format!("DELETE /sessions/{session}"), Value::Null).await;
    let rules = send("operator", "GET /remembered-rules".to_owned(), Value::Null).await;
    rules[0]["id"].as_str().unwrap().to_owned()
}

fn nobodys() -> Ids {
    let [session, approval, file, share, profile, persona] =
        ["s-0123456789ab", "a-0123456789ab", "none.png", "f0123456789", "shop-tea", "shop-toast"]
            .map(Into::into);
    let [job, schedule, rule] = ["j0123456789", "c0123456789", "r0123456789"].map(Into::into);
    Ids { session, approval, file, share, profile, persona, job, schedule, rule }
}

fn is_missing(answer: &str) -> bool {
    let says = |words: &&str| answer.contains(words);
    answer.starts_with("404 ") || ["session_not_found", "not_found: ", "-32002"].iter().any(says)
}

async fn state(tenants: &Tenants, ids: &Ids) -> Value {
    let get = async |line: String| ok(&tenants.gateway, "operator", &line, Value::Null).await;
    let session = get(format!("GET /sessions/{}", ids.session)).await;
    let approval = get(format!("GET /approvals/{}", ids.approval)).await;
    let shares = get(format!("GET /sessions/{}/shares", ids.session)).await;
    let profile = get(format!("GET /auth-profiles/{}", ids.profile)).await;
    let persona = get(format!("GET /proxy-personas/{}", ids.persona)).await;
    let session = [&session["status"], &session["current_url"], &session["takeover"]];
    let links = [&shares[0]["id"], &shares[1]];
    let saved = &profile["auth_state"]["last_modified"];
    let job = get(format!("GET /agent/jobs/{}", ids.job)).await;
    let schedule = get(format!("GET /crons/{}", ids.schedule)).await;
    let rules = get("GET /remembered-rules".to_owned()).await;
    json!([
        session,
        approval,
        links,
        saved,
        persona,
        job,
        schedule,
        rules,
        tenants.received().await
    ])
}

#[tokio::test]
async fn no_route_tool_or_resource_shows_or_changes_what_is_another_tenants() {
    let model = Model::start().await;
    let tenants = Tenants::with_model(&model);
    let (gateway, ids) = (&tenants.gateway, belongings(&tenants).await);
    let nobodys = nobodys();
    let probes = probes::all(gateway, &ids).await;
    assert!(probes.iter().filter(|probe| probe.is_aimed()).count() > 120, "{probes:#?}");
    let (before, mut faults) = (state(&tenants, &ids).await, Vec::new());

    // Lists come first: later, a stranger's own audit rightly shows the ids that they have tried.
    let (aimed, lists): (Vec<_>, Vec<_>) = probes.iter().partition(|probe| probe.is_aimed());
    for (probe, stranger) in lists.iter().flat_map(|probe| STRANGERS.map(|it| (probe, it))) {
        let answer = probe.send(gateway, stranger, &ids).await;
        let signs = ["SESSION", "APPROVAL", "PROFILE", "PERSONA", MARK, "token:agent"];
        if answer.starts_with(['5']) || signs.iter().any(|sign| answer.contains(sign)) {
            faults.push(format!("{stranger} saw {probe:?}: {answer:.400}"));
        }
    }
    for (probe, stranger) in aimed.iter().flat_map(|probe| STRANGERS.map(|it| (probe, it))) {
        let answer = probe.send(gateway, stranger, &ids).await;
        if !is_missing(&answer) || answer != probe.send(gateway, stranger, &nobodys).await {
            faults.push(format!("{stranger} found {probe:?}: {answer:.400}"));
        }
    }
    assert_eq!(faults, [""; 0]);
    for filter in ["session_id=SESSION", "approval_id=APPROVAL", "policy=shop", "format=jsonl"] {
        let probe = Probe::new(&format!("GET /audit/events?{filter}"), Value::Null);
        assert!(probe.send(gateway, "operator", &ids).await.contains("token:agent"), "{filter}");
        for stranger in STRANGERS {
            let answer = probe.send(gateway, stranger, &ids).await;
            assert!(answer.starts_with("200") && !answer.contains("token:agent"), "{answer}");
        }
    }
    let persona = json!({ "name": "PERSONA", "server": "http://127.0.0.1:7" });
    for stranger in STRANGERS {
        let import = Probe::new("POST /auth-profiles/PROFILE/import", json!({ "cookies": [] }));
        import.send(gateway, stranger, &ids).await;
        Probe::new("POST /proxy-personas", persona.clone()).send(gateway, stranger, &ids).await;
    }
    assert_eq!(state(&tenants, &ids).await, before);
    assert_eq!(tenants.received().await, Value::Null);

    the_owner_gets_through(&tenants, ids, aimed).await;
}

async fn the_owner_gets_through(tenants: &Tenants, mut ids: Ids, mut aimed: Vec<&Probe>) {
    let gateway = &tenants.gateway;
    for (line, shows) in [
        ("GET /sessions", MARK),
        ("GET /approvals", MARK),
        ("GET /audit/events", "token:agent"),
        ("GET /artifacts/SESSION/FILE", "PNG"),
        ("GET /auth-profiles", "PROFILE"),
        ("GET /proxy-personas", "PERSONA"),
        ("GET /agent/jobs", MARK),
        ("GET /crons", MARK),
        ("GET /remembered-rules", MARK),
        ("GET /sessions/SESSION/timeline/1/after", "JFIF"),
    ] {
        let answer = Probe::new(line, Value::Null).send(gateway, "operator", &ids).await;
        assert!(answer.contains(shows), "{line}: {answer:.400}");
    }
    // What removes something comes last, so that only the session ever has to be made again.
    let may_close =
        |probe: &Probe| probe.mentions("close") || probe.line == "DELETE /sessions/SESSION";
    aimed.sort_by_key(|probe| (may_close(probe), probe.line.starts_with("DELETE")));
    let mut faults = Vec::new();
    for probe in aimed {
        let owner = if probe.mentions("PERSONA") { "admin" } else { "operator" };
        let answer = probe.send(gateway, owner, &ids).await;
        let is_refused = answer.contains("forbidden") || answer.contains("unauthorized");
        if is_refused || answer == probe.send(gateway, owner, &nobodys()).await {
            faults.push(format!("{probe:?}: {answer:.400}"));
        }
        if may_close(probe) {
            status(gateway, "agent", &format!("DELETE /sessions/{}", ids.session)).await;
            ids.session = tenants.open(CHECKOUT).await;
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[tokio::test]
async fn a_role_cannot_do_what_belongs_to_a_higher_one() {
    let model = Model::start().await;
    let tenants = Tenants::with_model(&model);
    let (gateway, ids) = (&tenants.gateway, belongings(&tenants).await);
    let before = state(&tenants, &ids).await;
    let mut refused = Vec::new();
    for probe in probes::all(gateway, &ids).await {
        let too_low = match probe.role.as_str() {
            Some("operator") => &["agent"][..],
            Some("admin") => &["agent", "operator"],
            _ => &[],
        };
        for token in too_low {
            let answer = probe.send(gateway, token, &ids).await;
            assert!(answer.starts_with("403 "), "{probe:?} as {token}: {answer}");
            refused.push(format!("{token} {}", probe.line));
        }
    }
    // So that a route cannot lose its role unnoticed.
    assert_eq!(refused.len(), 31, "{refused:#?}");
    for (token, line) in [
        ("agent", "POST /auth-profiles/PROFILE/import"),
        ("agent", "GET /audit/events?format=jsonl"),
        ("other-namespace", "POST /maintenance/cleanup"),
    ] {
        let answer = Probe::new(line, Value::Null).send(gateway, token, &ids).await;
        assert!(answer.starts_with("403 "), "{line} as {token}: {answer}");
    }
    let execute = Probe::new("POST /approvals/APPROVAL/execute", Value::Null);
    assert!(execute.send(gateway, "agent", &ids).await.starts_with("409 "));
    assert_eq!(state(&tenants, &ids).await, before);

    assert_eq!(status(gateway, "a-wrong-token", "GET /sessions").await, 401);
    let audit =
        async |token| ok(gateway, token, "GET /audit/events", Value::Null).await.to_string();
    cloche_testkit::eventually("it was recorded", async || audit("root").await.contains("peer:"))
        .await;
    assert!(!audit("operator").await.contains("peer:"));
    assert_eq!(status(gateway, "root", "POST /maintenance/cleanup").await, 200);
}

#[tokio::test]
async fn an_agent_cannot_choose_a_policy_or_a_grant_beyond_its_own() {
    let tenants = Tenants::start();
    for new in [
        json!({ "policy": "docs" }),
        json!({ "policy": "b/shop" }),
        json!({ "namespace": "b" }),
        json!({ "namespace": "b", "policy": "shop" }),
        json!({ "policy": { "egress": { "allow": [{ "host": "*" }] } } }),
        json!({ "actions": { "mode": "Allow" } }),
    ] {
        let request = request(&tenants.gateway, "agent", "POST /sessions").json(&new);
        assert_eq!(request.send().await.unwrap().status(), 400, "{new}");
    }
    assert_eq!(ok(&tenants.gateway, "root", "GET /sessions", Value::Null).await, json!([]));
    let own = ok(&tenants.gateway, "agent", "POST /sessions", json!({ "policy": "shop" })).await;
    assert_eq!(own["namespace"], "a");
}

#[tokio::test]
async fn a_stolen_connection_id_does_not_lead_to_its_browser() {
    let tenants = Tenants::start();
    let url = format!("{}/mcp", tenants.gateway.url);
    let mut rpc = Rpc { url, revision: OLD, connection: None };
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": OLD, "capabilities": {}, "clientInfo": client });
    let greeted = rpc.request("initialize", hello).bearer_auth("agent").send().await.unwrap();
    let connection = greeted.headers()["mcp-session-id"].to_str().unwrap().to_owned();
    rpc.connection = Some(connection.clone());
    let call = async |token: &str, name: &str, arguments: Value| {
        let request = rpc.request("tools/call", json!({ "name": name, "arguments": arguments }));
        let answer = last_message(request.bearer_auth(token).send().await.unwrap()).await;
        answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    };
    let page = json!({ "url": tenants.site.url("/login") });
    let session = opened(&call("agent", "browser_navigate", page).await);

    let seen = call("other-namespace", "browser_snapshot", json!({})).await;
    assert!(!seen.contains("/login") && !seen.contains(&session), "{seen}");
    let hang_up = request(&tenants.gateway, "other-namespace", "DELETE /mcp");
    hang_up.header("mcp-session-id", connection).send().await.unwrap();
    assert!(call("agent", "browser_snapshot", json!({})).await.contains("/login"));
}
