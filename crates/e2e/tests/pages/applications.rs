//! Widgets as large applications build them: terminals, code editors, file lists and components.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn a_terminal_takes_keys_through_a_field_that_stays_empty(page) {
        page.show(r#"<canvas></canvas><textarea id="keys" style="opacity:0"></textarea><script>let line = '';
            $('keys').onkeydown = e => { e.preventDefault(); if (e.key === 'Enter') record('ran', line); else line += e.key; };</script>"#).await;
        page.ok("type", json!({ "target": "#keys", "text": "ls -l", "submit": true })).await;
        page.records("ran", json!(["ls -l"])).await;
        holds(&page.ok("find", json!({ "text": "total 0" })).await, &["canvas is not searched"]);
    }

    async fn a_terminal_gets_indented_text_once_and_no_other_key(page) {
        page.show(r#"<textarea id="keys" spellcheck="false" style="opacity:0;width:8px"></textarea><script>let got = '';
            $('keys').onpaste = e => { got += e.clipboardData.getData('text/plain'); };
            $('keys').oninput = e => { got += e.target.value; e.target.value = ''; };
            $('keys').onkeydown = e => { if (e.key === 'Enter') record('got', got); else if (e.key.length > 1) got += e.key; };</script>"#).await;
        page.ok("type", json!({ "target": "#keys", "text": "if x:\n  y", "submit": true })).await;
        page.records("got", json!(["if x:\n  y"])).await;
    }

    async fn code_keeps_its_indentation_and_its_editor_keeps_its_ref(page) {
        let shown = page.show(r#"<div><div><div></div></div><div>
            <div contenteditable aria-label="Code" style="white-space:pre;font-family:monospace"></div></div></div>"#).await;
        let (target, code) = (ref_of(&shown, "Code"), "def f(x):\n    return [x]");
        page.ok("type", json!({ "target": target, "text": code })).await;
        holds(&page.ok("read", json!({ "target": target })).await, &[&format!("```\n{code}\n```")]);
    }

    async fn a_drop_zone_may_change_once_the_drag_has_begun(page) {
        let shown = page.show(r#"<div class="box" id="file">File</div><div class="box" id="zone" role="button">Inbox</div><script>
            $('file').onpointerdown = () => { $('zone').role = null; $('zone').textContent = 'Drop here'; };
            $('zone').onpointerup = () => record('dropped');</script>"#).await;
        page.ok("drag", json!({ "startTarget": ref_of(&shown, "File"), "endTarget": ref_of(&shown, "Inbox") })).await;
        page.records("dropped", json!([true])).await;
    }

    async fn a_component_takes_one_line_and_a_tabs_close_icon_has_a_ref(page) {
        let shown = page.show(r#"<x-button aria-label="Run"><template shadowrootmode="open">
            <button aria-label="Run"><span onclick="0">Go</span></button></template></x-button>
            <div role="tab" onclick="record('hit', event.target.title)">data.csv<div title="Close" style="width:20px;height:20px"></div></div>"#).await;
        assert_eq!(shown.matches("\"Run\"").count(), 1, "{shown}");
        lacks(&shown, &["generic \"Go\""]);
        page.click(&shown, "generic \"Close\"").await;
        page.records("hit", json!(["Close"])).await;
    }
}
