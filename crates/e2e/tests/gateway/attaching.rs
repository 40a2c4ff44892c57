//! `--cdp-url`: sessions in a Chrome that the user started, and goes on using.

use cloche_testkit::{Gateway, Site, UsersChrome, cloche, eventually};
use serde_json::{Value, json};

use crate::approvals::{Desk, sent, site};

/// Sets a cookie and a stored item, and writes to the address in its query.
const USERS_PAGE: &str = "<script>document.cookie = 'mine=1; path=/'; localStorage.mine = 1;
    fetch(new URLSearchParams(location.search).get('to'), {method: 'POST'})</script>";
const AGENTS_PAGE: &str = r#"<p id=seen></p><a id=save href="data:text/plain,a" download=a.txt>Save</a>
    <button id=last onclick="fetch('/sink/last', {method: 'POST', keepalive: true})">Last</button>
    <form method=post action=/sink/popup target=_blank><button id=popup>Popup</button></form>
    <script>seen.textContent = `cookie(${document.cookie}) stored(${Object.keys(localStorage)})`;
    document.cookie = 'agents=1; path=/'; localStorage.agents = 1</script>"#;

async fn arrived(site: &Site, request: &str) {
    eventually(request, async || sent(site).await.iter().any(|it| it == request)).await;
}

#[tokio::test]
async fn a_session_is_held_to_its_policy_and_the_users_tabs_are_not() {
    let site = site().await;
    for (name, page) in [("mine", USERS_PAGE), ("agents", AGENTS_PAGE)] {
        site.put(name, page).await;
    }
    let unlisted = format!("http://localhost:{}", site.port);
    let chrome = UsersChrome::start(&site.url("/own/mine?to=/sink/before"));
    arrived(&site, "POST /sink/before").await;
    let allowed = format!("{},{}", site.host(), chrome.url.trim_start_matches("http://"));
    let flags = ["--cdp-url", &chrome.url, "--allow", &allowed, "--grant", "downloads"];
    let desk = Desk::on(Gateway::start(&flags), site).await;
    let Desk { gateway, site, id } = &desk;
    assert!(gateway.log().contains("Weaker than"), "{}", gateway.log());

    // The user writes to a host that the policy does not list, and the session cannot even read it.
    chrome.open_tab(&format!("{unlisted}/own/mine?to=/sink/during")).await;
    arrived(site, "POST /sink/during").await;
    let hop = site.url(&format!("/redirect?to={unlisted}/sink/hop"));
    for url in [hop, format!("{}/json/version", chrome.url)] {
        gateway.fails(id, "browser_navigate", json!({ "url": url }), "blocked_by_policy").await;
    }
    let tabs = gateway.ok(id, "browser_tabs", json!({ "action": "list" })).await;
    assert!(!tabs.contains("/own/mine"), "{tabs}");

    let agents = json!({ "url": site.url("/own/agents") });
    let page = gateway.ok(id, "browser_navigate", agents.clone()).await;
    assert!(page.contains("cookie() stored()"), "{page}");
    let saved = gateway.ok(id, "browser_click", json!({ "target": "#save" })).await;
    assert!(saved.contains("a.txt"), "{saved}");
    let (_, fork) = gateway.rest(&format!("POST /sessions/{id}/fork"), Value::Null).await;
    let fork = fork["id"].as_str().unwrap_or_else(|| panic!("{fork}"));
    let page = gateway.ok(fork, "browser_navigate", agents).await;
    assert!(page.contains("cookie(agents=1) stored(agents)"), "{page}");

    // A held write that outlives its page is sent neither when its tab closes nor when its session does.
    for target in ["#popup", "#last"] {
        gateway
            .fails(fork, "browser_click", json!({ "target": target }), "approval_required")
            .await;
    }
    gateway.ok(fork, "browser_close", json!({})).await;
    desk.hold("#last").await;
    gateway.ok(id, "browser_tabs", json!({ "action": "new", "url": site.url("/own/desk") })).await;
    gateway.ok(id, "browser_tabs", json!({ "action": "close", "index": 0 })).await;
    let approval = desk.hold("#save").await;
    desk.must(&approval, "approve").await;
    desk.must(&approval, "execute").await;
    assert_eq!(sent(site).await, ["POST /sink/before", "POST /sink/during", "POST /sink/save"]);

    gateway.ok(id, "browser_close", json!({})).await;
    let only_the_users = async || {
        let tabs = chrome.tabs().await;
        tabs.len() == 2 && tabs.iter().all(|url| url.contains("/own/mine"))
    };
    eventually("only the user's tabs were left", only_the_users).await;

    let id = gateway.open(json!({})).await;
    drop(chrome);
    let says_so = async || {
        let result = gateway.call(&id, "browser_snapshot", json!({})).await;
        result.text.starts_with("session_failed") && result.text.contains("closed the connection")
    };
    eventually("the session said that Chrome had gone", says_so).await;
}

#[test]
fn what_cannot_be_attached_to_safely_is_refused_at_the_start() {
    let site = Site::start();
    let not_chrome = site.url("");
    for (flags, cause) in [
        (vec!["http://chrome.example.com:9222"], "only a Chrome on this machine"),
        (vec![&not_chrome], "not Chrome's debugging port"),
        (vec![&not_chrome, "--grant", "diagnostics"], "Diagnostics"),
        (vec![&not_chrome, "--grant", "rawcdp"], "RawCdp"),
    ] {
        let mut serve = cloche();
        let ran = serve.args(["serve", "--listen=127.0.0.1:0", "--cdp-url"]).args(flags);
        let ran = ran.output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(!ran.status.success() && said.contains(cause), "{said}");
    }
}
