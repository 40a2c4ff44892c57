//! An action waits for the work that it caused, and not for work that never ends.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn a_reply_holds_the_result_of_requests_timers_and_animations(page) {
        holds(&page.click(&page.go("/slow").await, "Load result").await, &["+ status: \"Result is ready\""]);
        page.site.passes("slow").await;
        for script in [
            "setTimeout(() => say('Done'), 600)",
            "setTimeout(async () => { await fetch('/delayed?seconds=0.3'); await (await fetch('/delayed?seconds=0.3')).text(); say('Done'); }, 300)",
            "fetch('/delayed?seconds=0.2').then(r => r.text()).then(() => setTimeout(() => say('Done'), 250))",
            "this.animate({opacity: [1, 0.5]}, 400).onfinish = () => say('Done')",
            "let left = 8; (function step() { left-- ? requestAnimationFrame(step) : say('Done'); })()",
            "const x = new XMLHttpRequest(); x.open('GET', '/delayed?seconds=2'); x.onload = () => say('Done'); x.send()",
        ] {
            let shown = page.show(&format!(r#"<button onclick="{script}">Go</button>"#)).await;
            let reply = page.click(&shown, "Go").await;
            assert!(reply.contains("+ status: \"Done\""), "{script} gave:\n{reply}");
        }
    }

    async fn a_debounced_search_and_a_change_far_from_view_are_reported(page) {
        page.show(r#"<input id="q"><p style="height:5000px"></p><ul id="hits"></ul><script>let timer;
            $('q').oninput = () => { clearTimeout(timer); timer = setTimeout(async () => {
              await (await fetch('/delayed?seconds=0.2')).text(); $('hits').innerHTML = `<li><a href="/">About ${$('q').value}</a>`; }, 300); };</script>"#).await;
        holds(&page.ok("type", json!({ "target": "#q", "text": "kettles" })).await, &["link \"About kettles\" [ref="]);
    }

    async fn a_new_page_comes_with_its_snapshot_and_status(page) {
        let late = page.put("<script>fetch('/delayed?seconds=0.4').then(r => r.text()).then(say)</script>").await;
        let hop = page.put("<script>location.replace('/basic')</script>").await;
        let path = page.put(&format!(
            r#"<a href="/delayed?seconds=1">Slow</a> <a href="/status?code=404">Lost</a> <a href="{late}">Late</a> <a href="{hop}">Hop</a>
            <button onclick="setTimeout(() => location = '/basic', 200)">Later</button>
            <button onclick="history.pushState(0, '', '/routed'); say('Routed')">Route</button>"#
        )).await;
        for (control, parts) in [
            ("Slow", ["Snapshot:", "Result is ready"]),
            ("Lost", ["HTTP 404", "As asked"]),
            ("Late", ["Snapshot:", "Result is ready"]),
            ("Hop", ["/basic", "button \"Count\""]),
            ("Later", ["/basic", "button \"Count\""]),
            ("Route", ["/routed", "+ status: \"Routed\""]),
        ] {
            holds(&page.click(&page.go(&path).await, control).await, &parts);
        }
    }

    async fn streams_polls_and_loops_do_not_hold_a_call(page) {
        page.click(&page.go("/sse").await, "Subscribe").await;
        page.site.passes("sse").await;
        page.click(&page.go("/unread").await, "Send").await;
        page.site.passes("unread").await;
        // Nothing here ever ends, so a call that waited for it would fail the test's deadline.
        let shown = page.show(r#"<img src="/delayed?seconds=900"><p id="n"></p>
            <button onclick="say('Pressed')">Plain</button><button onclick="fetch('/delayed?seconds=901')">Poll</button>
            <script>fetch('/delayed?seconds=902'); (function tick() { setTimeout(tick, 40); })();
            (function draw() { $('n').style.opacity = Math.random(); requestAnimationFrame(draw); })();</script>"#).await;
        let plain = page.click(&shown, "Plain").await;
        holds(&plain, &["Pressed"]);
        lacks(&plain, &["no answer yet"]);
        holds(&page.click(&shown, "Poll").await, &["seconds=901", "no answer yet"]);
    }

    async fn a_dialog_ends_the_call_at_once_and_blocks_the_others_until_answered(page) {
        let shown = page.go("/dialogs").await;
        holds(&page.click(&shown, "Show alert").await, &["alert", "Quota nearly used", "browser_handle_dialog"]);
        for (tool, arguments) in [("snapshot", json!({})), ("take_screenshot", json!({})), ("press_key", json!({ "key": "Enter" }))] {
            holds(&page.fails(tool, arguments, "dialog_open").await, &["Quota nearly used"]);
        }
        page.ok("handle_dialog", json!({ "accept": true })).await;
        page.site.passes("alert").await;
        holds(&page.click(&shown, "Show confirm").await, &["Delete the draft?"]);
        page.ok("handle_dialog", json!({ "accept": true })).await;
        page.site.passes("confirm").await;

        let shown = page.show(r#"<button onclick="say(prompt('Name?') + ' ' + confirm('Sure?'))">Ask</button>
            <script>onbeforeunload = event => event.preventDefault()</script>"#).await;
        page.click(&shown, "Ask").await;
        holds(&page.ok("handle_dialog", json!({ "accept": true, "promptText": "Ada" })).await, &["Sure?"]);
        holds(&page.ok("handle_dialog", json!({ "accept": false })).await, &["Ada false"]);
        holds(&page.go("/basic").await, &["beforeunload"]);
        lacks(&page.ok("handle_dialog", json!({ "accept": false })).await, &["Basic controls"]);
        holds(&page.go("/basic").await, &["beforeunload"]);
        holds(&page.ok("handle_dialog", json!({ "accept": true })).await, &["Basic controls", "button \"Count\""]);
    }

    async fn a_dialog_while_loading_or_in_a_frame_is_reported_too(page) {
        holds(&page.show("<script>alert('Early')</script><p>After</p>").await, &["Early"]);
        holds(&page.ok("handle_dialog", json!({ "accept": true })).await, &["After"]);
        let shown = page.show(r#"<iframe src="{{other}}/dialogs" height="300"></iframe>"#).await;
        holds(&page.click(&shown, "Show confirm").await, &["Delete the draft?"]);
        page.ok("handle_dialog", json!({ "accept": true })).await;
        page.site.passes("confirm").await;
    }

    async fn waits_end_on_text_and_on_each_state_of_a_selector(page) {
        let shown = page.show(r#"<p id="a">Loading</p><p id="b" hidden>Ready</p><button onclick="go()">Go</button><script>
            const go = () => setTimeout(() => { $('a').remove(); $('b').hidden = false; $('b').after(document.createElement('hr')); }, 1500);</script>"#).await;
        holds(&page.fails("wait_for", json!({ "text": "Ready", "timeout": 0.3 }), "timeout").await, &["does not show \"Ready\""]);
        page.fails("wait_for", json!({ "selector": "#b", "timeout": 0.1 }), "timeout").await;
        page.ok("wait_for", json!({ "selector": "#b", "state": "hidden" })).await;
        page.ok("wait_for", json!({ "selector": "#b", "state": "attached" })).await;
        page.ok("click", json!({ "target": ref_of(&shown, "Go") })).await;
        page.ok("wait_for", json!({ "text": "Ready", "textGone": "Loading" })).await;
        holds(&page.snapshot().await, &["Ready"]);
        page.ok("wait_for", json!({ "selector": "#a", "state": "detached" })).await;
        page.ok("wait_for", json!({ "selector": "hr" })).await;
    }
}
