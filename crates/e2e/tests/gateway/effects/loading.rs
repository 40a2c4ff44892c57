//! What a page needs in order to load.

use serde_json::{Value, json};

use super::{Office, holds, on};

/// Its second read follows from its first, and it reads and writes at one endpoint.
const PAGE: &str = r#"<p id=list>Loading</p>
    <button id=again onclick="load()">Refresh</button> <button id=save onclick="submit('rpc', 'item=2')">Save</button>
    <script>
      const submit = (path, body) => fetch('/sink/' + path, {method: 'POST', body});
      const load = () => submit('rpc', 'page=1').then(() => submit('ajax', 'action=rows')).then(() => 'Two rows', () => 'Failed to fetch')
        .then(text => list.textContent = text);
      load();
      submit('analytics', 'seen=1').catch(() => {});
      submit('ajax', 'action=heartbeat').catch(() => {});
    </script>"#;
const LOADED: [&str; 2] = ["POST /sink/rpc", "POST /sink/ajax"];

async fn ask(office: &Office) -> Value {
    let shown = office.show(PAGE).await;
    holds(
        &shown,
        &[
            "Failed to fetch",
            "/sink/rpc\" was dropped",
            "action=heartbeat",
            "again with risk: \"write\"",
        ],
    );
    assert!(!shown.contains("repeat it"), "{shown}");
    let approval = office
        .held("navigate", json!({ "url": office.url("crm/own/page"), "risk": "write" }))
        .await;
    assert_eq!([&approval["kind"], &approval["request"]["method"]], ["write", "LOAD"]);
    office.arrives(&[]).await;
    approval
}

#[tokio::test]
async fn one_approval_loads_the_page_and_lets_no_write_of_the_agents_through() {
    let office = Office::start("").await;
    holds(&office.send(&ask(&office).await, "once").await, &["Two rows"]);
    office.arrives(&LOADED).await;
    office.ok("click", on("#again")).await;
    office.arrives(&LOADED).await;
    office.reject(&office.held("click", on("#save")).await).await;
    office.reject(&ask(&office).await).await;
    office.arrives(&[]).await;
}

#[tokio::test]
async fn always_makes_it_the_last_and_the_suggested_policy_loads_it_too() {
    let mut office = Office::start("").await;
    office.send(&ask(&office).await, "always").await;
    office.arrives(&LOADED).await;
    office.id = office.gateway.open(json!({ "start_url": office.url("crm/own/page") })).await;
    office.ok("wait_for", json!({ "text": "Two rows" })).await;
    office.arrives(&LOADED).await;

    let suggested = office.suggestion().await;
    holds(&suggested, &["mode: ReadOnly", "exactPaths: true", r#"fields: {"action":["rows"]}"#]);
    office.restart_under(&suggested).await;
    holds(&office.go("crm/own/page").await, &["Two rows"]);
    office.arrives(&LOADED).await;
}

#[tokio::test]
async fn what_was_only_dropped_is_suggested_as_a_candidate() {
    let mut office = Office::start("").await;
    office.show(PAGE).await;
    let suggested = office.suggestion().await;
    holds(&suggested, &["#   paths: [\"/sink/rpc\"]"]);
    office.restart_under(&suggested).await;
    holds(&office.go("crm/own/page").await, &["Failed to fetch"]);
    office.arrives(&[]).await;
}
