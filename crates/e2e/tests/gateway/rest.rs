//! The REST routes, with Auto Browser's bodies.

use cloche_testkit::{Gateway, http};
use reqwest::Method;
use serde_json::{Value, json};

use crate::shop;

/// One session's routes.
struct Routes<'a>(&'a Gateway, String);

impl Routes<'_> {
    async fn ask(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) =
            self.0.rest(&format!("{method} /sessions/{}{path}", self.1), body).await;
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    async fn get(&self, path: &str) -> Value {
        self.ask("GET", path, Value::Null).await
    }

    async fn act(&self, action: &str, body: Value) -> Value {
        self.ask("POST", &format!("/actions/{action}"), body).await
    }

    async fn evaluate(&self, expression: &str) -> Value {
        let result =
            self.0.call(&self.1, "browser.eval_js", json!({ "expression": expression })).await;
        assert!(!result.is_error, "{}", result.text);
        result.json["structuredContent"]["result"].clone()
    }
}

#[tokio::test]
async fn a_script_does_the_task_over_rest() {
    let (site, gateway) = shop(&[]);
    let body = json!({ "name": "task", "start_url": site.url("/login"), "auth_profile": null });
    let (_, session) = gateway.rest("POST /sessions", body).await;
    assert_eq!((&session["status"], &session["title"]), (&json!("active"), &json!("Sign in")));
    assert_eq!(session["current_url"], site.url("/login"));
    let link = format!("{}/ui/sessions/{}", gateway.url, session["id"].as_str().unwrap());
    assert_eq!(session["takeover_url"], link);
    let routes = Routes(&gateway, session["id"].as_str().unwrap().into());

    let seen = routes.get("/observe?limit=5&preset=fast").await;
    let fields = "url title text_excerpt dom_outline accessibility_outline ocr interactables \
        screenshot_url console_messages page_errors request_failures tabs takeover_url \
        remote_access isolation";
    for field in fields.split(' ') {
        assert!(seen.get(field).is_some(), "{field} is not in {seen}");
    }
    let controls = seen["interactables"].as_array().unwrap();
    let user = &controls.iter().find(|it| it["label"] == "Username").unwrap()["element_id"];
    routes.act("type", json!({ "element_id": user, "text": "a" })).await;
    let more = json!({ "element_id": user, "text": "da", "clear_first": false, "sensitive": true });
    assert!(routes.act("type", more).await.get("changes").is_none());
    routes
        .act("type", json!({ "selector": "[name=password]", "text": "fixture-password-7391" }))
        .await;
    let signed_in = routes.act("press", json!({ "key": "Enter" })).await;
    assert_eq!(
        (&signed_in["action"], &signed_in["after"]["title"]),
        (&json!("press"), &json!("Shop"))
    );
    let decision =
        json!({ "action": "click", "reason": "asked", "selector": "li:nth-child(137) button" });
    routes.act("execute", json!({ "action": decision })).await;
    site.passes("login").await;
    site.passes("cart").await;

    let log = routes.get("/network-log?method=POST&url_contains=cart&limit=5").await;
    assert_eq!(log["entries"].as_array().unwrap().len(), 1, "{log}");
    let picture = routes.ask("POST", "/screenshot", json!({ "label": "end" })).await;
    for answer in [picture, routes.ask("POST", "/observe", json!({ "preset": "fast" })).await] {
        let file = gateway.request(Method::GET, answer["screenshot_url"].as_str().unwrap());
        assert!(file.send().await.unwrap().bytes().await.unwrap().len() > 1000);
    }
    assert_eq!(routes.get("").await["title"], "Shop");
    assert_eq!(gateway.rest("GET /sessions", Value::Null).await.1[0]["name"], "task");
    assert_eq!(routes.ask("DELETE", "", Value::Null).await["closed"], true);
    let (status, gone) = gateway.rest(&format!("GET /sessions/{}", routes.1), Value::Null).await;
    assert_eq!((status, &gone["status"]), (200, &json!("closed")));
}

#[tokio::test]
async fn each_action_has_its_effect_in_the_page() {
    let (site, gateway) = shop(&["--grant", "evaluate"]);
    let routes = Routes(&gateway, gateway.open(json!({ "start_url": site.url("/shop") })).await);
    routes.act("scroll", json!({})).await;
    assert_eq!(routes.evaluate("scrollY").await, 600);
    routes.act("navigate", json!({ "url": site.url("/dialogs") })).await;
    assert_eq!(routes.act("go-back", Value::Null).await["after"]["title"], "Shop");
    assert_eq!(routes.act("go-forward", Value::Null).await["after"]["title"], "Dialogs");

    let select = "<select><option value=a>b<option value=b>c<option value=c>a</select>";
    routes.evaluate(&format!("document.body.innerHTML = '{select}'")).await;
    for (mut choice, value) in [
        (json!({ "value": "b" }), "b"),
        (json!({ "label": "a" }), "c"),
        (json!({ "index": 0 }), "a"),
    ] {
        choice["selector"] = "select".into();
        routes.act("select-option", choice).await;
        assert_eq!(routes.evaluate("document.querySelector('select').value").await, value);
    }
    routes.act("hover", json!({ "x": 900, "y": 500 })).await;
    assert_eq!(routes.evaluate("!!document.querySelector('select:hover')").await, false);
    routes.act("hover", json!({ "selector": "select" })).await;
    assert_eq!(routes.evaluate("!!document.querySelector('select:hover')").await, true);
    let started = std::time::Instant::now();
    routes.act("wait", json!({ "wait_ms": 300 })).await;
    assert!(started.elapsed().as_millis() >= 300);

    routes.act("reload", Value::Null).await;
    let clicked = routes.act("click", json!({ "selector": "button:last-of-type" })).await;
    assert_eq!(clicked["dialog"]["kind"], "confirm");
    let press = format!("POST /sessions/{}/actions/press", routes.1);
    let (status, held) = gateway.rest(&press, json!({ "key": "a" })).await;
    assert_eq!((status, &held["error"]["code"]), (409, &json!("dialog_open")));
    routes.act("dialog", json!({ "accept": true })).await;
    site.passes("confirm").await;
}

#[tokio::test]
async fn tabs_open_in_front_or_behind_and_close() {
    let (site, gateway) = shop(&[]);
    let routes = Routes(&gateway, gateway.open(json!({ "start_url": site.url("/div") })).await);
    let active = async || {
        let tabs = routes.get("/tabs").await;
        tabs.as_array().unwrap().iter().find(|tab| tab["active"] == true).unwrap()["title"].clone()
    };
    assert_eq!(
        routes.ask("POST", "/tabs/open", json!({ "url": site.url("/login") })).await["index"],
        1
    );
    assert_eq!(active().await, "Sign in");
    routes
        .ask("POST", "/tabs/open", json!({ "url": site.url("/dialogs"), "activate": false }))
        .await;
    assert_eq!(active().await, "Sign in");
    routes.ask("POST", "/tabs/activate", json!({ "index": 2 })).await;
    assert_eq!(active().await, "Dialogs");
    let left = routes.ask("POST", "/tabs/close", json!({ "index": 0 })).await;
    assert_eq!(left["tabs"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn the_event_stream_tells_what_happens_and_ends_with_the_session() {
    let (site, gateway) = shop(&[]);
    let routes = Routes(&gateway, gateway.open(json!({})).await);
    let path = format!("/sessions/{}/events", routes.1);
    let mut events = gateway.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(events.headers()["content-type"], "text/event-stream");
    routes.act("navigate", json!({ "url": site.url("/iframe") })).await;
    let mut seen = String::new();
    while !["navigation", "action", "blocked"]
        .iter()
        .all(|it| seen.contains(&format!(r#""event":"{it}""#)))
    {
        seen.push_str(&String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap()));
    }
    routes.ask("DELETE", "", Value::Null).await;
    events.text().await.expect("the stream ends");
}

#[tokio::test]
async fn the_docs_page_renders_every_route_from_the_gateways_own_files() {
    let documented = Gateway::start(&[]);
    let page = http().get(format!("{}/docs", documented.url)).send().await.unwrap();
    assert!(
        page.headers()["content-security-policy"].as_bytes().starts_with(b"default-src 'self'")
    );
    let (_, document) = documented.rest("GET /openapi.json", Value::Null).await;

    let reader = Gateway::start(&["--allow", &documented.url["http://".len()..]]);
    let id = reader.open(json!({})).await;
    let mut said = reader.ok(&id, "browser_navigate", json!({ "url": page.url().as_str() })).await;
    said += &reader
        .ok(&id, "browser_wait_for", json!({ "text": "Open a session", "timeout": 50 }))
        .await;
    let text =
        reader.ok(&id, "browser_read", json!({ "format": "text" })).await.replace('\u{200b}', "");
    for path in document["paths"].as_object().unwrap().keys() {
        assert!(text.contains(path), "{path} is not in {text}");
    }
    // Full Chromium calls its maker's update hosts by itself, so ask what the page requested.
    let (_, log) = reader.rest(&format!("GET /sessions/{id}/network-log"), Value::Null).await;
    for url in log["entries"].as_array().unwrap().iter().map(|entry| entry["url"].as_str().unwrap())
    {
        assert!(url.starts_with(&documented.url) || url.starts_with("data:"), "{url}\n{said}");
    }
}
