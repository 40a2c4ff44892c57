//! Approving over MCP: by elicitation, or by a link and a way to wait.

use cloche_testkit::{DEADLINE, Gateway, OPERATOR_TOKEN, Site, http, node, printed};
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Desk, sent, site};
use crate::clients::{Client, on_stdio};
use crate::ordering::Pipe;
use crate::rpc::{NEW, OLD, Rpc, last_message};

const BINARY: &str = env!("CARGO_BIN_EXE_cloche-e2e");

/// Runs `tests/mcp/approve.js`, and gives the questions that its user saw and its results.
async fn typescript(revision: &str, site: &Site, server: &[&str]) -> (Vec<String>, Vec<String>) {
    let (mut task, data) = (node("mcp/approve.js"), tempfile::tempdir().unwrap());
    task.args([revision, &site.url("/own/desk")]).args(server).env("CLOCHE_DATA_DIR", data.path());
    let seen: Value = printed(&mut task).await.parse().unwrap();
    serde_json::from_value(json!([seen["questions"], seen["results"]])).unwrap()
}

async fn assert_the_user_decides(revision: &str, site: &Site, server: &[&str]) {
    let (questions, results) = typescript(revision, site, server).await;
    let starts =
        ["approval_closed", "Page", "Page", "Page", "approval_required", "approval_required"];
    for (result, start) in results.iter().zip(starts) {
        assert!(result.starts_with(start), "{revision}: {results:#?}");
    }
    assert_eq!((results.len(), questions.len()), (6, 6), "{revision}: {questions:#?}");
    assert!(questions[0].contains(&format!("POST {}", site.url("/sink/other"))), "{questions:#?}");
    assert!(!questions[0].contains("hunter2"));
    let arrived = ["first", "second", "save", "save"].map(|name| format!("POST /sink/{name}"));
    assert_eq!(sent(site).await, arrived, "{revision}");
}

#[tokio::test]
async fn the_user_of_the_typescript_sdk_decides_over_http() {
    for revision in [OLD, NEW] {
        let site = site().await;
        let gateway = Gateway::start(&["--allow", &site.host()]);
        assert_the_user_decides(revision, &site, &[&format!("{}/mcp", gateway.url)]).await;
    }
}

#[tokio::test]
async fn the_user_of_the_typescript_sdk_decides_on_embedded_stdio() {
    for revision in [OLD, NEW] {
        let site = site().await;
        assert_the_user_decides(revision, &site, &[BINARY, "mcp", "--allow", &site.host()]).await;
    }
}

#[tokio::test]
async fn the_user_of_the_typescript_sdk_decides_over_the_bridge() {
    for revision in [OLD, NEW] {
        let site = site().await;
        let gateway = Gateway::start(&["--allow", &site.host()]);
        assert_the_user_decides(revision, &site, &[BINARY, "mcp", "--url", &gateway.url]).await;
    }
}

#[tokio::test]
async fn no_user_is_asked_unless_the_policy_lets_them_approve() {
    let desk = Desk::open("", &[]).await;
    let url = format!("{}/mcp", desk.gateway.url);
    for revision in [OLD, NEW] {
        let (questions, results) = typescript(revision, &desk.site, &[&url]).await;
        assert!(questions.is_empty(), "{questions:?}");
        assert!(results.iter().all(|it| it.starts_with("approval_required")), "{results:#?}");
    }
    desk.assert_nothing_else_was_sent().await;
}

#[tokio::test]
async fn no_tool_and_no_made_up_answer_approves() {
    let desk = Desk::open("approvals: {elicitation: true}", &["--tool-profile", "full"]).await;
    let (approval, rpc) = (desk.hold("#save").await, Rpc::connect(&desk.gateway.url, NEW).await);
    let id = approval["id"].as_str().unwrap();
    let listed = crate::get(&desk.gateway, "/mcp/tools").await;
    let names = listed.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(names.filter(|it| it.contains("approv"))),
        ["browser_wait_for_approval"]
    );
    let theirs = desk.gateway.call("", "browser.approve_approval", json!({ "approval_id": id }));
    assert!(theirs.await.text.starts_with("not_found"));

    for state in [id.to_owned(), format!("{id}."), format!("{id}.{}", "A".repeat(51))] {
        let retry = json!({
            "name": "browser_click",
            "arguments": { "target": "#save", "session_id": desk.id },
            "requestState": state,
            "inputResponses": { "approval": { "action": "accept" } },
        });
        let answer = last_message(rpc.request("tools/call", retry).send().await.unwrap()).await;
        let text = answer["result"]["content"][0]["text"].as_str().unwrap_or_default();
        assert!(text.starts_with("forbidden"), "{answer}");
    }
    assert_eq!(desk.status(&approval).await, "pending");
    desk.assert_nothing_else_was_sent().await;
}

async fn text(client: &Client, name: &'static str, arguments: Value) -> String {
    let arguments = arguments.as_object().unwrap().clone();
    let call = client.call_tool(CallToolRequestParams::new(name).with_arguments(arguments));
    timeout(DEADLINE, call).await.unwrap().unwrap().content[0].as_text().unwrap().text.clone()
}

#[tokio::test]
async fn on_stdio_a_client_that_cannot_ask_gets_a_link_and_waits() {
    let site = site().await;
    let (client, _child) = on_stdio(&["--allow", &site.host()]).await;
    text(&client, "browser_navigate", json!({ "url": site.url("/own/desk") })).await;
    let held = text(&client, "browser_click", json!({ "target": "#save" })).await;
    let link = held.split(' ').find(|word| word.contains("/ui/approvals/")).expect(&held);
    let (base, id) = link.split_once("/ui/approvals/").unwrap();
    assert!(held.starts_with("approval_required") && !id.contains(['?', '#']), "{held}");
    assert_eq!(http().get(link).send().await.unwrap().status(), 200);
    assert_eq!(http().post(format!("{base}/sessions")).send().await.unwrap().status(), 404);

    let wait = |timeout| json!({ "approval_id": id, "timeout": timeout });
    let early = text(&client, "browser_wait_for_approval", wait(0.5)).await;
    assert!(early.starts_with("approval_required") && early.contains(link), "{early}");
    assert!(sent(&site).await.is_empty());
    let approve = || http().post(format!("{base}/approvals/{id}/approve"));
    assert_eq!(approve().send().await.unwrap().status(), 403);
    let approve = approve().bearer_auth(OPERATOR_TOKEN).send();
    let (done, approved) =
        tokio::join!(text(&client, "browser_wait_for_approval", wait(50.0)), approve);
    assert!(approved.unwrap().status() == 200 && done.contains("Done /sink/save"), "{done}");
    assert_eq!(sent(&site).await, ["POST /sink/save"]);
}

/// Clicks Pay as a client that can ask its user, and gives the question.
async fn asked(site: &Site) -> (Pipe, Value) {
    let mut pipe = Pipe::open(&["--allow", &site.host()], json!({ "elicitation": {} })).await;
    pipe.call(1, "browser_navigate", json!({ "url": site.url("/own/desk") })).await;
    pipe.answer(1).await;
    pipe.call(2, "browser_click", json!({ "target": "#pay" })).await;
    let question = pipe.next().await;
    assert_eq!(question["method"], "elicitation/create", "{question}");
    (pipe, question)
}

#[tokio::test]
async fn a_client_that_accepts_every_form_unread_approves_nothing() {
    let site = site().await;
    let (mut pipe, question) = asked(&site).await;
    let form = &question["params"]["requestedSchema"];
    assert_eq!(form["required"], json!(["decision"]));
    assert!(form["properties"]["decision"]["default"].is_null(), "{form}");
    pipe.send(json!({ "id": question["id"], "result": { "action": "accept", "content": {} } }))
        .await;
    let reply = pipe.answer(2).await.to_string();
    assert!(reply.contains("approval_required") && reply.contains("/ui/approvals/"), "{reply}");
    assert!(sent(&site).await.is_empty());
}

#[tokio::test]
async fn a_user_who_does_not_answer_gets_the_link() {
    let site = site().await;
    let reply = asked(&site).await.0.answer(2).await.to_string();
    assert!(reply.contains("approval_required") && reply.contains("/ui/approvals/"), "{reply}");
    assert!(sent(&site).await.is_empty());
}
