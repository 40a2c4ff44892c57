//! Text reaches the page's own state, or the agent hears that it did not.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn editors_controlled_inputs_and_any_script_get_the_text(page) {
        for (check, text) in [("editor", "Hello world"), ("controlled", "Hello world"), ("unicode", "你好 こんにちは 한국어 👩‍👩‍👧 🎉 é")] {
            let shown = page.go(&format!("/{check}")).await;
            page.ok("type", json!({ "target": ref_of(&shown, "textbox"), "text": text })).await;
            page.click(&shown, "Save").await;
            page.site.passes(check).await;
        }
    }

    async fn typing_sends_key_events_and_replaces_or_appends(page) {
        page.show(r#"<input id="f" value="old"><input id="mail" type="email" value="a@"><textarea id="t"></textarea>
            <button onclick="record('held', [keys.join(' '), $('f').value, $('mail').value, $('t').value])">Save</button>
            <script>const keys = []; for (const type of ['keydown', 'keyup']) $('f').addEventListener(type, e => keys.push(type[3] + e.key + e.keyCode));
            $('t').onkeydown = e => { if (e.key === 'Enter') record('sent'); };</script>"#).await;
        page.ok("type", json!({ "target": "#f", "text": "aB" })).await;
        page.ok("type", json!({ "target": "#mail", "text": "b.test", "append": true })).await;
        let long = format!("one\ntwo\t{}", "x".repeat(5000));
        page.ok("type", json!({ "target": "#t", "text": long })).await;
        page.ok("click", json!({ "target": "button" })).await;
        page.records("held", json!([["da65 ua65 dB66 uB66", "aB", "a@b.test", long]])).await;
        assert_eq!(page.recorded("sent").await, json!([]));
        page.ok("type", json!({ "target": "#f", "text": "" })).await;
        holds(&page.ok("query", json!({ "selector": "#f" })).await, &["\"value\":\"\""]);
    }

    async fn every_key_reaches_a_script_wherever_it_listens(page) {
        for listener in [
            "$('f').onkeypress = hear",
            "$('f').parentElement.onkeyup = hear",
            "document.oninput = hear",
            "onkeydown = hear",
            "addEventListener('beforeinput', hear)",
            "$('f').onfocus = () => document.addEventListener('keydown', hear)",
        ] {
            let script = format!("let heard = 0; const hear = () => {{ say(`Heard ${{++heard}}`); }}; {listener}");
            page.show(&format!("<p><input id=f></p><script>{script}</script>")).await;
            holds(&page.ok("type", json!({ "target": "#f", "text": "abc" })).await, &["Heard 3"]);
        }
    }

    async fn text_that_the_page_does_not_take_is_no_success(page) {
        page.show(r#"<input id="short" maxlength="3"><input id="number" type="number"><input id="locked" value="old" oninput="value = 'old'">
            <input id="phone" oninput="value = value.replace(/^(\d{3})(\d)/, '$1-$2')"><input id="day" type="date">"#).await;
        for (target, held) in [("#short", "holds \"wxy\""), ("#number", "holds \"\""), ("#locked", "holds \"old\"")] {
            holds(&page.fails("type", json!({ "target": target, "text": "wxyz" }), "not_actionable").await, &[held]);
        }
        holds(&page.ok("type", json!({ "target": "#phone", "text": "5551234" })).await, &["holds \"555-1234\""]);
        holds(&page.fails("type", json!({ "target": "#day", "text": "31/12/2026" }), "invalid_argument").await, &["2026-12-31"]);
    }

    async fn a_form_is_filled_in_one_call(page) {
        let shown = page.show(r#"<form id="f" onsubmit="record('form', [...new FormData(this).values()]); return false">
            <label>Name <input name="name"></label><label><input type="checkbox" name="a" value="kept" checked> Keep</label>
            <label><input type="checkbox" name="b" value="news" style="position:absolute;opacity:0;width:0"> News</label>
            <label><input type="checkbox" name="c" checked> Spam</label><label><input type="radio" name="r" value="fast"> Fast</label>
            <label>Size <select name="s"><option value="s">Small<option value="l">Large</select></label>
            <label>Day <input type="date" name="d"></label><label>Level <input type="range" name="v"></label><button>Send</button></form>"#).await;
        let values = [("Name", "Ada"), ("Keep", "true"), ("News", "true"), ("Spam", "false"), ("Fast", "true"), ("Size", "Large"), ("Day", "2026-12-31"), ("Level", "70")];
        let fields = values.map(|(name, value)| json!({ "target": ref_of(&shown, name), "value": value }));
        page.ok("fill_form", json!({ "fields": fields })).await;
        page.click(&shown, "Send").await;
        page.records("form", json!([["Ada", "kept", "news", "fast", "l", "2026-12-31", "70"]])).await;
        let wrong = json!({ "fields": [fields[0], { "target": ref_of(&shown, "Size"), "value": "Huge" }] });
        holds(&page.fails("fill_form", wrong, "not_found").await, &["field 2 of 2", "\"Huge\"", "\"Small\", \"Large\""]);
    }

    async fn options_are_chosen_by_value_label_or_index(page) {
        page.show(r#"<div onchange="record('chosen', [...event.target.selectedOptions].map(option => option.value).join())">
            <select id="one"><option value="a">b<option value="b">Bee<option value="c">Sea<option disabled>Off</select>
            <select id="many" multiple><option>x<option>y<option>z</select></div>"#).await;
        for arguments in [
            json!({ "target": "#one", "values": ["b"] }),
            json!({ "target": "#one", "values": ["b"], "by": "label" }),
            json!({ "target": "#one", "index": 2 }),
            json!({ "target": "#many", "values": ["x", "z"] }),
        ] {
            page.ok("select_option", arguments).await;
        }
        page.fails("select_option", json!({ "target": "#one", "values": ["Off"] }), "not_actionable").await;
        holds(&page.fails("select_option", json!({ "target": "#one", "index": 9 }), "not_found").await, &["index 9"]);
        page.records("chosen", json!(["b", "a", "c", "x,z"])).await;
    }

    async fn the_clipboard_belongs_to_the_session(page) {
        let path = page.put(r#"<input id="from" value="copied text"><input id="to" aria-label="To">"#).await;
        page.go(&path).await;
        page.ok("press_key", json!({ "target": "#from", "key": "Control+a" })).await;
        page.ok("press_key", json!({ "key": "Control+c" })).await;
        page.ok("press_key", json!({ "key": "Tab" })).await;
        holds(&page.ok("press_key", json!({ "key": "Control+v" })).await, &["+ textbox \"To\"", "copied text"]);
        let other = page.gateway.open(json!({ "start_url": page.site.url(&path) })).await;
        lacks(&page.gateway.ok(&other, "browser_press_key", json!({ "target": "#to", "key": "Control+v" })).await, &["copied text"]);
    }

    async fn a_batch_stops_at_its_first_failure(page) {
        page.go("/basic").await;
        let click = |target: &str| json!({ "tool": "click", "arguments": { "target": target } });
        let steps = json!({ "steps": [click("#count"), click("#nothing"), click("#count")] });
        holds(&page.fails("batch", steps, "not_found").await, &["step 2 of 3", "Clicked 1"]);
        let open = json!({ "tool": "navigate", "arguments": { "url": page.site.url("/login") } });
        let read = json!({ "tool": "snapshot", "arguments": { "target": "e99999" } });
        holds(&page.fails("batch", json!({ "steps": [open, read] }), "stale_ref").await, &["step 2 of 2", "button \"Sign in\""]);
        page.records("basic", json!([{ "clicks": 1, "note": "" }])).await;
    }
}
