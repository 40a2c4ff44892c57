//! An agent asks for a person, who takes over and hands back.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use cloche_testkit::{OPERATOR_TOKEN, Site, cloche, http};
use serde_json::{Value, json};

use super::{LOGIN, Socket, Stage};

const ASK: &str = "browser_request_human_takeover";
const PASSWORD: &str = "correct-horse-9";

#[tokio::test]
async fn a_person_logs_in_unrecorded_while_the_agent_waits() {
    let mut stage = Stage::start("");
    stage.gateway.token = Some("bot".to_owned());
    let (gateway, id) = (&stage.gateway, stage.open(LOGIN, json!({})).await);
    let ask = async || gateway.ok(&id, ASK, json!({ "reason": "Please log in" })).await;
    let asked = ask().await;
    assert!(asked.contains(&format!(" {}/ui/sessions/{id} ", gateway.url)), "{asked}");

    let mut person = stage.view("ada", &id).await;
    person.told("Please log in").await;
    person.send(json!({ "type": "take", "person": "eve" })).await;
    assert_eq!(person.told("\"inControl\":true").await["takeover"]["person"], "token:ada");
    gateway.fails(&id, "browser_snapshot", json!({}), "human_in_control").await;
    let (back, ()) = tokio::join!(ask(), async {
        person.log_in(PASSWORD).await;
        person.told("/sink/login").await;
        person.release().await;
    });
    assert!(back.contains("/sink/login") && back.contains("Received"), "{back}");
    assert!(stage.site.outcomes().await["events"].to_string().contains(PASSWORD));

    // A hand-back between two calls is not taken for a new request.
    ask().await;
    person.take().await;
    person.release().await;
    assert!(ask().await.contains("Received"));

    stage.gateway.token = Some("ada".to_owned());
    let turn = ["token:bot requested", "token:ada taken", "token:ada handed_back"];
    assert_eq!(stage.events("takeover").await, [turn, turn].concat());
    assert!(!stage.records().await.contains(PASSWORD));
}

#[tokio::test]
async fn the_route_and_the_alias_ask_at_once_and_a_wait_keeps_the_session_alive() {
    let stage = Stage::start("limits: {idleTimeout: 4s}");
    let (gateway, id) = (&stage.gateway, stage.open(LOGIN, json!({})).await);
    let path = format!("/sessions/{id}/takeover");
    let asked = stage.post(&path, json!({ "reason": "A puzzle" })).await;
    assert_eq!((&asked["status"], &asked["reason"]), (&json!("requested"), &json!("A puzzle")));
    assert_eq!(asked["takeover_url"], format!("{}/ui/sessions/{id}", gateway.url));
    assert_eq!(asked["session"]["id"], id);
    assert_eq!(stage.post(&path, json!({ "timeout": 8 })).await["status"], "waiting");
    let alias = gateway.ok(&id, "browser.request_human_takeover", json!({})).await;
    assert_eq!(alias.parse::<Value>().unwrap()["status"], "requested");
    gateway.fails(&id, ASK, json!({ "timeout": -1 }), "invalid_argument").await;
}

#[tokio::test]
async fn on_stdio_the_link_leads_to_a_port_that_lets_a_person_take_over() {
    let site = Site::start();
    site.put("page", LOGIN).await;
    let mut command = cloche();
    command.args(["mcp", "--allow", &site.host()]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": crate::rpc::OLD, "capabilities": {}, "clientInfo": client });
    writeln!(
        input,
        "{}",
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello })
    )
    .unwrap();
    answers.next();
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
        .unwrap();
    let mut call = move |name: &str, arguments: Value| {
        let params = json!({ "name": name, "arguments": arguments });
        let message =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        writeln!(input, "{message}").unwrap();
        answers.by_ref().map(Result::unwrap).find(|line| line.contains("\"id\":1")).unwrap()
    };
    call("browser_navigate", json!({ "url": site.url("/own/page") }));
    let asked = call(ASK, json!({ "reason": "Please log in" }));
    let link = asked.split(' ').find(|word| word.contains("/ui/sessions/")).expect(&asked);
    let (base, id) = link.split_once("/ui/sessions/").unwrap();
    for url in
        [link.to_owned(), format!("{base}/sessions/{id}"), format!("{base}/sessions/{id}/logs")]
    {
        assert_eq!(
            http().get(&url).bearer_auth(OPERATOR_TOKEN).send().await.unwrap().status(),
            200,
            "{url}"
        );
    }
    let (path, other) = (format!("/sessions/{id}/live"), site.url(""));
    for origin in [&other, base] {
        assert_eq!(Socket::open(base, &path, &[("origin", origin)]).await.unwrap_err(), 403);
    }
    let mut person = Socket::as_operator(base, id).await;
    person.take().await;
    person.log_in(PASSWORD).await;
    person.told("/sink/login").await;
    person.release().await;
    let back = call(ASK, json!({}));
    assert!(back.contains("/sink/login") && back.contains("Received"), "{back}");
    drop(call);
    child.wait().unwrap();
}
