//! A right guess at a part of a secret must get the same answer as a wrong one.

use serde_json::{Value, json};

use super::{SPEC, answer, open, shows_no_secret, sign_in, typing};
use crate::page::{Page, holds, lacks};

async fn answers_alike(page: &Page, tool: &str, arguments: impl Fn(&str) -> Value) -> String {
    let right = answer(page, tool, arguments("Walr")).await.replace("Walr", "GUESS");
    assert_eq!(right, answer(page, tool, arguments("Zebu")).await.replace("Zebu", "GUESS"));
    right
}

#[tokio::test]
async fn searches_waits_selectors_and_filters_tell_nothing_about_a_guess() {
    let page = &open().await;
    let body = r#"<p id="echo"></p><p id="split"></p><a id="link" href="/basic">Onward</a><input id="guess" type="password">"#;
    let script = "$('pw').setAttribute('value', v); $('pw').type = 'text'; $('echo').textContent = `You sent: ${v}.`; $('echo').dataset.sent = v;
        $('link').title = v; $('split').innerHTML = [...v].map(letter => `<b>${letter}</b>`).join(''); fetch('/sink/log?sent=' + encodeURIComponent(v))";
    sign_in(page, body, script).await;
    holds(&page.ok("find", json!({ "text": "You sent" })).await, &["You sent: [hidden]."]);
    holds(
        &answers_alike(page, "find", |guess| json!({ "text": guess })).await,
        &["Nothing on the page"],
    );
    answers_alike(page, "wait_for", |guess| json!({ "text": guess, "timeout": 0 })).await;
    answers_alike(page, "network_requests", |guess| json!({ "filter": guess })).await;
    for selector in [
        "[value^=G]",
        "body:has([VALUE*='G' i])",
        r"[v\61lue^=G]",
        "[data-sent^/**/=G]",
        "[*|title^=G]",
    ] {
        let query = |guess: &str| json!({ "selector": selector.replace('G', guess) });
        holds(&answers_alike(page, "query", query).await, &["blocked_by_policy"]);
    }
    answers_alike(page, "hover", |guess| json!({ "target": format!("[value^={guess}]") })).await;
    holds(&page.ok("query", json!({ "selector": "a[href^='/ba']" })).await, &["1 elements match"]);

    // What is typed into a password field is hidden too. That must not show where it overlaps the secret.
    page.ok("type", typing("#guess", "You sent: Walr")).await;
    holds(&page.snapshot().await, &["You sent: [hidden]."]);
}

#[tokio::test]
async fn no_cut_of_a_line_a_page_or_a_log_shows_a_part_of_an_echo() {
    let page = &open().await;
    let script = "const cutAt = (most) => '-'.repeat(most - 8) + v;
        for (const most of [80, 150, 300, 500, 1000, 2000]) {
          for (const tag of ['p', 'button']) document.body.appendChild(document.createElement(tag)).textContent = cutAt(most);
          console.log(cutAt(most), { long: cutAt(50) + '-'.repeat(200) });
        }
        document.title = cutAt(300); history.replaceState(0, '', '#' + cutAt(2000 - location.href.length - 1));
        fetch('/sink/a', { method: 'POST', body: cutAt(4096), headers: { 'x-note': cutAt(300) } }); window.cutAt = cutAt";
    let body = r#"<button id="ask" onclick="alert(cutAt(1000))">Ask</button>"#;
    shows_no_secret(&sign_in(page, body, script).await);
    let requests = page.ok("network_requests", json!({ "filter": "sink" })).await;
    let id: u64 =
        requests.lines().find_map(|line| line.split_once(". POST")?.0.parse().ok()).unwrap();
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("query", json!({ "selector": "p" })),
        ("console_messages", json!({})),
        ("network_requests", json!({ "id": id })),
        ("tabs", json!({ "action": "list" })),
        ("read", json!({ "maxBytes": 1000, "page": 3 })),
        ("read", json!({ "maxBytes": 1000, "page": 3, "format": "html" })),
        ("click", json!({ "target": "#ask" })),
    ] {
        let shown = answer(page, tool, arguments).await;
        holds(&shown, &["-----"]);
        shows_no_secret(&shown);
    }
}

#[tokio::test]
async fn a_large_page_is_still_within_reach_once_there_is_a_secret_to_hide() {
    let page = &open().await;
    sign_in(page, "", "").await;
    page.go("/table").await;
    let found = page.ok("find", json!({ "text": "Open 4321" })).await;
    page.click(&found, "Open 4321").await;
    page.ok("take_screenshot", json!({})).await;
    page.records("table", json!([4321])).await;
}

on_both_browsers! {
    async fn a_text_fragment_does_not_scroll_to_a_guess(page, SPEC) {
        let path = page.put(r#"<p style="height:5000px"></p><p>Walnut tree</p><p id="anchor">End</p>"#).await;
        let position = async |fragment: &str| {
            page.go("/basic").await;
            page.go(&format!("{path}#{fragment}")).await;
            page.ok("wait_for", json!({ "time": 0.7 })).await;
            page.ok("scroll", json!({ "deltaY": 0 })).await
        };
        lacks(&position("anchor").await, &["still 0 px"]);
        holds(&position(":~:text=Walnut").await, &["still 0 px"]);
    }
}
