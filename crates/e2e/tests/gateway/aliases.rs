//! Other tools' names and arguments.

use serde_json::{Value, json};

use crate::shop;

#[tokio::test]
async fn auto_browsers_tools_answer_in_its_shapes() {
    let (site, gateway) = shop(&["--grant", "evaluate,storage"]);
    let start = json!({ "name": "old", "start_url": site.url("/secrets") });
    let created = gateway.ok("", "browser.create_session", start).await;
    let id = serde_json::from_str::<Value>(&created).unwrap()["id"].as_str().unwrap().to_owned();
    let call = async |name: &str, arguments: Value| {
        let text = gateway.ok(&id, &format!("browser.{name}"), arguments).await;
        serde_json::from_str::<Value>(&text).unwrap()
    };
    let none = || json!({});
    let holds = |value: &Value, text: &str| assert!(value.to_string().contains(text), "{value}");

    assert_eq!(call("list_sessions", none()).await[0]["id"], id);
    assert_eq!(call("get_session", none()).await["name"], "old");
    assert_eq!(call("observe", json!({ "limit": 5, "preset": "fast" })).await["title"], "Secrets");
    holds(&call("screenshot", json!({ "label": "a" })).await["screenshot_url"], "/artifacts/");
    holds(&call("get_console", json!({ "limit": 5 })).await["items"], "Authorization");
    holds(
        &call("get_network_log", json!({ "url_contains": "secrets" })).await["entries"],
        "/secrets",
    );
    let trouble =
        "setTimeout(() => { throw new Error('oops') }), new Image().src = 'http://unlisted.test/a'";
    call("eval_js", json!({ "expression": trouble })).await;
    for (tool, text) in [("get_page_errors", "oops"), ("get_request_failures", "unlisted.test")] {
        let logged = async || call(tool, none()).await["items"].to_string().contains(text);
        cloche_testkit::eventually(tool, logged).await;
    }

    let cookies = json!([{ "name": "a", "value": "b", "domain": "127.0.0.1", "path": "/" }]);
    call("set_cookies", json!({ "cookies": cookies })).await;
    assert_eq!(call("get_cookies", none()).await["cookies"][0]["value"], "b");
    call("set_local_storage", json!({ "storage_type": "session", "key": "k", "value": "v" })).await;
    assert_eq!(
        call("get_local_storage", json!({ "storage_type": "session", "key": "k" })).await["value"],
        "v"
    );
    assert_eq!(call("get_local_storage", none()).await["storage"], json!({}));

    let go = json!({ "action": "navigate", "reason": "next", "url": site.url("/drag") });
    assert_eq!(
        call("execute_action", json!({ "action": go })).await["after"]["title"],
        "Drag and drop"
    );
    call("set_viewport", json!({ "width": 900, "height": 700 })).await;
    assert_eq!(call("eval_js", json!({ "expression": "innerWidth" })).await["result"], 900);
    call("wait_for_selector", json!({ "selector": "#card", "timeout_ms": 60_000 })).await;
    holds(&call("get_html", none()).await["content"], "<h1>");
    let text = call("get_html", json!({ "text_only": true, "full_page": true })).await["content"]
        .to_string();
    assert!(text.contains("Task card") && !text.contains("<h1>"), "{text}");
    let found = call("find_elements", json!({ "selector": ".box" })).await;
    assert_eq!(found["elements"][1]["text"], "Done column");
    assert!(found["elements"][1]["width"].is_number(), "{found}");
    let [x, y] = ["x", "y"].map(|axis| found["elements"][1][axis].as_f64().unwrap() + 9.0);
    call("drag_drop", json!({ "source_selector": "#card", "target_x": x, "target_y": y })).await;
    site.passes("drag").await;

    gateway.ok(&id, "browser_tabs", json!({ "action": "new" })).await;
    assert_eq!(call("activate_tab", json!({ "index": 0 })).await["tabs"][0]["active"], true);
    call("close_tab", json!({ "index": 1 })).await;
    assert_eq!(call("list_tabs", none()).await.as_array().unwrap().len(), 1);
    assert_eq!(call("close_session", none()).await["closed"], true);
    gateway.fails(&id, "browser.observe", none(), "session_not_found").await;
}

#[tokio::test]
async fn playwright_mcps_arguments_work_as_they_are() {
    let (site, gateway) = shop(&[]);
    let created =
        gateway.ok("", "browser_create_session", json!({ "start_url": site.url("/login") })).await;
    let id = crate::rpc::opened(&created);
    let target = |name| cloche_testkit::ref_of(&created, name);
    let fields = json!([
        { "name": "Username", "type": "textbox", "ref": target("textbox \"Username\""), "value": "ada" },
        { "name": "Password", "type": "textbox", "target": "[name=password]", "value": "fixture-password-7391" },
    ]);
    gateway.ok(&id, "browser_fill_form", json!({ "fields": fields })).await;
    let click = json!({ "element": "Button", "ref": target("button \"Sign in\""), "button": null });
    gateway.ok(&id, "browser_click", click).await;
    site.passes("login").await;
    let saved = gateway
        .ok(&id, "browser_take_screenshot", json!({ "filename": "a.png", "scale": "css" }))
        .await;
    assert!(saved.contains("\nFile: ") && saved.contains("/artifacts/"), "{saved}");
    assert!(gateway.ok("", "browser_list_sessions", json!({})).await.contains("\"Shop\""));
}
