//! What is hidden with no secret in the policy: passwords, sensitive text and the classes.

use serde_json::json;

use super::pictures::{LARGE, read_screenshot};
use super::{answer, typing};
use crate::page::{NO_GRANT, Page, SHELL, holds, lacks};

const PERSONAL: &str = r#"<p>Write to ada@example.org</p><p><span>Card</span><span>4111 1111 1111 1111</span></p><input aria-label="SSN" value="078-05-1120">
    <script>console.log('mail ada@example.org'); fetch('/sink/a?mail=ada%40example.org&page=2', { method: 'POST', body: '{"card":"4111111111111111"}' })</script>"#;

async fn last_post(page: &Page) -> String {
    let listed = page.ok("network_requests", json!({ "method": "POST" })).await;
    let id = listed.lines().rev().find_map(|line| line.split_once(". POST")?.0.parse::<u64>().ok());
    answer(page, "network_requests", json!({ "id": id.unwrap() })).await
}

#[tokio::test]
async fn a_typed_password_and_sensitive_text_do_not_come_back() {
    let page = &Page::open(SHELL, NO_GRANT).await;
    page.show(r#"<input id="pw" type="password"><input id="note"><p id="out"></p><button onclick="$('pw').type = 'text';
        $('out').textContent = `Got ${$('pw').value} and ${$('note').value}`;
        fetch('/sink/a', { method: 'POST', body: $('out').textContent, headers: { Authorization: 'Plain heron' } })">Send</button>"#).await;
    page.ok("type", typing("#pw", "lilac-badger")).await;
    page.ok("type", json!({ "target": "#note", "text": "maiden name", "sensitive": true })).await;
    let shown = page.ok("click", json!({ "target": "button" })).await + &last_post(page).await;
    holds(&shown, &["Got [hidden] and [hidden]"]);
    lacks(&(shown + &page.snapshot().await), &["lilac", "maiden", "heron"]);
    page.records("bodies", json!(["Got lilac-badger and maiden name"])).await;
}

#[tokio::test]
async fn a_password_that_the_page_filled_in_stays_hidden_once_it_is_shown() {
    let page = &Page::open(SHELL, NO_GRANT).await;
    let mut shown = page.show(&format!(r#"{LARGE}<input id="pw" type="password" value="lilac-badger"><button onclick="$('pw').type = 'text'">Show</button>"#)).await;
    shown += &page.click(&shown, "Show").await;
    shown += &page.ok("read", json!({ "format": "html" })).await;
    holds(&shown, &["••••••••", r#"<input id="pw" type="text">"#]);
    lacks(&(shown + &read_screenshot(page).await), &["lilac", "badger"]);
    page.fails("query", json!({ "selector": "[value^=l]" }), "blocked_by_policy").await;
}

#[tokio::test]
async fn a_short_or_common_password_leaves_refs_and_replies_whole() {
    let page = &Page::open(SHELL, NO_GRANT).await;
    let shown = page.show(r#"<h1>Bypass 12</h1><input type="password" aria-label="Password"><button onclick="record('pressed')">Passage</button>"#).await;
    for password in ["1", "e1", "pass", "password", "button", "ref"] {
        page.ok("type", typing("[type=password]", password)).await;
    }
    let lines = [
        "/own/0",
        "- heading \"Bypass 12\" [level=1]",
        "\"Password\" [type=password]",
        "- button \"Passage\" [ref=e",
    ];
    holds(&(page.ok("reload", json!({})).await), &lines);
    holds(&shown, &lines);
    page.click(&page.snapshot().await, "Passage").await;
    page.records("pressed", json!([true])).await;
}

#[tokio::test]
async fn classes_are_scrubbed_from_the_logs_and_by_default_not_from_the_page() {
    let page = &Page::open(SHELL, NO_GRANT).await;
    holds(&page.show(PERSONAL).await, &["ada@example.org", "4111 1111", "078-05-1120"]);
    let logs = page.ok("console_messages", json!({})).await + &last_post(page).await;
    holds(&logs, &["mail [hidden]", "?mail=[hidden]&page=2"]);
    lacks(&logs, &["example.org", "41111111"]);
    holds(&page.go("/basic?token=abc123").await, &["/basic?token=[hidden]"]);
}

#[tokio::test]
async fn a_policy_extends_its_classes_and_patterns_to_page_text() {
    let spec = "actions: {}, redaction: {pageText: true, classes: [email, credit_card], patterns: ['EMP-[0-9]+']}";
    let page = &Page::open(SHELL, spec).await;
    let mut shown = page.show(&format!("{PERSONAL}<button>Remove EMP-20417</button>")).await;
    holds(&shown, &["Write to [hidden]", "Card[hidden]", "078-05-1120"]);
    page.click(&shown, "Remove [hidden]").await;
    for format in ["markdown", "html"] {
        shown += &page.ok("read", json!({ "format": format })).await;
    }
    lacks(&shown, &["example.org", "1111 1111", "EMP-2"]);
    holds(&page.ok("find", json!({ "text": "ada@" })).await, &["Nothing on the page"]);
}
