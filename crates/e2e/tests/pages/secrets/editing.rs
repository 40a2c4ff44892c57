//! Reading a secret back by editing its field, or by moving it to another.

use serde_json::json;

use super::{PLACEHOLDER, SECRET, SPEC, answer, open, shows_no_secret, sign_in, typing};
use crate::page::holds;

on_both_browsers! {
    async fn a_secret_cannot_be_copied_dragged_or_edited_in_part(page, SPEC) {
        let body = r#"<input id="to" aria-label="To"><input id="lure" onfocus="setTimeout(() => $('pw').focus())" onkeydown="$('pw').focus()">
            <button id="show" onclick="$('pw').type = 'text'">Show</button><button id="save" onclick="record('held', [$('pw').value, $('to').value])">Save</button>"#;
        sign_in(page, body, "").await;
        holds(&page.ok("click", json!({ "target": "#show" })).await, &["••••••••"]);
        let press = |key: &str| json!({ "target": "#pw", "key": key });
        page.ok("press_key", press("End")).await;
        for key in ["Backspace", "Delete", "x", "Control+Backspace"] {
            holds(&page.fails("press_key", press(key), "blocked_by_policy").await, &["edited in part"]);
        }
        page.fails("type", json!({ "target": "#pw", "text": "x", "append": true }), "blocked_by_policy").await;
        answer(page, "type", typing("#lure", "x")).await;
        page.ok("press_key", press("Control+a")).await;
        for key in ["Control+c", "Control+x", "Control+Insert", "Shift+Delete", "Meta+v", "Shift+Insert", "Control+z"] {
            page.fails("press_key", press(key), "blocked_by_policy").await;
        }
        page.fails("click", json!({ "target": "#to", "button": "middle" }), "blocked_by_policy").await;
        shows_no_secret(&answer(page, "drag", json!({ "startTarget": "#pw", "endTarget": "#to" })).await);
        page.ok("click", json!({ "target": "#save" })).await;

        page.ok("type", typing("#pw", "another one")).await;
        page.ok("click", json!({ "target": "#save" })).await;
        page.ok("type", typing("#pw", "")).await;
        page.ok("click", json!({ "target": "#save" })).await;
        page.records("held", json!([[SECRET, ""], ["another one", ""], ["", ""]])).await;
    }
}

#[tokio::test]
async fn a_selected_part_of_an_echo_cannot_be_dragged_into_a_field() {
    let page = &open().await;
    let body = r#"<p><span id="echo"></span></p><input id="to"><button onclick="record('held', $('to').value)">Save</button>"#;
    let drag_a_word = async || {
        page.ok("click", json!({ "target": "#echo", "doubleClick": true })).await;
        page.ok("drag", json!({ "startTarget": "#echo", "endTarget": "#to" })).await;
        page.ok("click", json!({ "target": "button" })).await;
    };
    page.show(&format!("{body}<script>$('echo').textContent = 'control'</script>")).await;
    drag_a_word().await;
    sign_in(page, body, "$('echo').textContent = v").await;
    drag_a_word().await;
    page.records("held", json!(["control", ""])).await;
}

#[tokio::test]
async fn enter_tab_and_erasing_all_still_work_and_a_copy_of_the_field_is_sealed_too() {
    let page = &open().await;
    page.show(r#"<form onsubmit="record('sent', $('pw').value); return false"><input id="pw" type="password">
        <button type="button" id="show" onfocus="record('focused')" onclick="$('pw').outerHTML = `<input id=pw value='${$('pw').value}'>`">Show</button></form>"#).await;
    page.ok("type", json!({ "target": "#pw", "text": PLACEHOLDER, "submit": true })).await;
    page.ok("press_key", json!({ "key": "Enter" })).await;
    page.ok("press_key", json!({ "key": "Tab" })).await;
    page.records("focused", json!([true])).await;
    shows_no_secret(&page.ok("press_key", json!({ "key": "Enter" })).await);
    page.fails("press_key", json!({ "target": "#pw", "key": "Delete" }), "blocked_by_policy").await;
    for key in ["Control+a", "Backspace", "Enter"] {
        page.ok("press_key", json!({ "key": key })).await;
    }
    page.records("sent", json!([SECRET, SECRET, ""])).await;
}

#[tokio::test]
async fn a_code_goes_into_one_box_for_each_digit_and_stays_hidden_and_a_password_does_not() {
    let page = open().await;
    let boxes = "<input maxlength=1 size=1 oninput='setTimeout(() => this.nextSibling?.focus())'>"
        .repeat(6);
    let shown = page.show(&format!(r#"<form id="f">{boxes}</form><button onclick="record('digits', [...$('f')].map(it => /^\d$/.test(it.value)).join())">Go</button>"#)).await;
    page.fails("type", typing("input:first-child", PLACEHOLDER), "blocked_by_policy").await;
    let reply = page.ok("type", typing("input:first-child", "{{totp:code}}")).await;
    assert_eq!(reply.matches("\"••••••••\"").count(), 6, "{reply}");
    page.click(&shown, "Go").await;
    page.records("digits", json!(["true,true,true,true,true,true"])).await;
}

#[tokio::test]
async fn no_selection_and_no_held_key_tells_a_part_of_a_secret() {
    let page = open().await;
    sign_in(&page, r#"<p id="echo">Hello</p>"#, "$('echo').textContent = 'Yours is ' + v").await;
    page.fails("select_text", json!({ "text": "Walrus" }), "not_found").await;
    page.fails("select_text", json!({ "target": "#pw" }), "blocked_by_policy").await;
    page.ok("select_text", json!({ "text": "is" })).await;
    let extended = page.ok("press_key", json!({ "key": "Shift+ArrowRight", "repeat": 5 })).await;
    let selection = page.ok("read_selection", json!({})).await;
    assert!(selection.ends_with("is ••••"), "{selection}");
    assert!(!extended.contains("Wal"), "{extended}");
    page.fails("wait_for", json!({ "selector": "#pw", "value": SECRET, "timeout": 0 }), "timeout")
        .await;
    page.ok("keydown", json!({ "key": "Control" })).await;
    page.fails("press_key", json!({ "key": "c" }), "blocked_by_policy").await;
    page.fails("keydown", json!({ "key": "c" }), "blocked_by_policy").await;
}
