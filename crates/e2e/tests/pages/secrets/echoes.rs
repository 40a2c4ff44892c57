//! The listed host gives the secret back.

use serde_json::{Value, json};

use super::{SECRET, answer, open, shows_no_secret, sign_in};
use crate::page::holds;

#[tokio::test]
async fn an_echo_is_scrubbed_from_every_reply_in_each_encoding() {
    let page = &open().await;
    let script = "const hex = [...v].map(letter => letter.charCodeAt().toString(16)).join('');
        const forms = [v, v.toUpperCase(), encodeURIComponent(v), btoa(v), btoa('a' + v), btoa('ab' + v), hex, v.replace('/', '\\\\/')];
        $('out').textContent = $('area').value = forms.join(' '); $('split').innerHTML = `<b>${v.slice(0, 3)}</b>${v.slice(3)}`;
        document.title = $('link').title = localStorage.kept = v; $('link').search = 'p=' + forms[2]; document.cookie = 'kept=' + forms[3];
        history.replaceState(0, '', '?p=' + forms[2]); console.log(...forms); record('got', v); throw new Error(v)";
    let body = r#"<p id="out"></p><p id="split"></p><textarea id="area"></textarea><a id="link" href="/basic">Onward</a>"#;
    let reply = sign_in(page, body, script).await;
    holds(&reply, &["[hidden] [hidden]"]);
    shows_no_secret(&reply);
    page.records("got", json!([SECRET])).await;
    let requests = page.ok("network_requests", json!({ "method": "POST" })).await;
    let id: u64 =
        requests.lines().find_map(|line| line.split_once(". POST")?.0.parse().ok()).unwrap();
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("read", json!({})),
        ("read", json!({ "format": "html" })),
        ("query", json!({ "selector": "*" })),
        ("console_messages", json!({})),
        ("network_requests", json!({ "id": id })),
        ("select_option", json!({ "target": "#out", "values": ["a"] })),
        ("observe", json!({ "ocr": false })),
        ("get_cookies", json!({})),
        ("get_storage", json!({})),
    ] {
        let shown = answer(page, tool, arguments).await;
        holds(&shown, &["hidden"]);
        shows_no_secret(&shown);
        assert!(!shown.contains("rus&"), "{shown}");
    }
    for route in ["GET /sessions", "GET /audit/events?limit=200"] {
        let (status, listed) = page.gateway.rest(route, Value::Null).await;
        assert_eq!(status, 200, "{listed}");
        shows_no_secret(&listed.to_string());
    }
    shows_no_secret(&page.gateway.log());
}

#[tokio::test]
async fn a_text_download_is_scrubbed_and_another_that_holds_the_secret_is_not_kept() {
    let page = &open().await;
    let script = r"const offer = (id, name, ...parts) => Object.assign($(id), { download: name, href: URL.createObjectURL(new Blob(parts)) });
        offer('text', `for ${v}.csv`, `user,password\nada,${v}\n`); offer('binary', 'a.bin', '\0', v); offer('clean', 'b.bin', '\0clean')";
    sign_in(
        page,
        r#"<a id="text">Text</a> <a id="binary">Binary</a> <a id="clean">Clean</a>"#,
        script,
    )
    .await;
    for target in ["#text", "#binary", "#clean"] {
        shows_no_secret(&page.ok("click", json!({ "target": target })).await);
    }
    assert_eq!(
        page.fetch("for _hidden_.csv").await.text().await.unwrap(),
        "user,password\nada,[hidden]\n"
    );
    assert_eq!(page.fetch("a.bin").await.status(), 404);
    assert_eq!(page.fetch("b.bin").await.text().await.unwrap(), "\0clean");
}
