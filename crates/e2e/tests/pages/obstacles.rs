//! What would stop a script and not a person.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn a_click_hovers_first_over_a_row_whose_links_show_only_then(page) {
        for (hiding, showing) in [("visibility:hidden", "visibility:visible"), ("display:none", "display:inline"), ("position:relative;left:-9999em", "left:0")] {
            page.show(&format!(r##"<style>.links {{ {hiding} }} li:hover .links {{ {showing} }}</style><div style="height:1500px"></div>
                <ul><li>Post <span class="links"><a id="edit" href="#" onclick="record('edit')">Edit</a></span></ul>"##)).await;
            page.ok("click", json!({ "target": "#edit" })).await;
        }
        page.records("edit", json!([true, true, true])).await;
    }

    async fn a_loop_with_uneven_delays_is_not_waited_for_and_the_actions_own_timer_is(page) {
        let shown = page.show(r#"<p id="out"></p><script>const sleep = ms => new Promise(done => setTimeout(done, ms));
            (async () => { for (;;) await sleep(20 + Math.random() * 300); })(); (function tick() { setTimeout(tick, 20 + Math.random() * 300); })();
            async function go() { await sleep(50); await sleep(60); $('out').textContent = 'Done'; setTimeout(() => $('out').textContent = 'Overdue', 4000); }</script>
            <button onclick="go()">Go</button>"#).await;
        holds(&page.click(&shown, "Go").await, &["+ text: \"Done\""]);
    }

    async fn what_a_page_copies_is_on_the_sessions_clipboard_and_no_page_can_read_it(page) {
        let shown = page.show(r#"<button onclick="navigator.clipboard.writeText('INV-7').then(() => record('copy'), e => record('copy', e.name))">Copy</button>
            <button onclick="navigator.clipboard.readText().then(text => record('read', text), e => record('read', e.name))">Read</button><input id="to">"#).await;
        holds(&page.click(&shown, "Copy").await, &["copied to the clipboard"]);
        page.records("copy", json!([true])).await;
        holds(&page.ok("press_key", json!({ "target": "#to", "key": "Control+v" })).await, &["\"INV-7\""]);
        page.click(&shown, "Read").await;
        page.records("read", json!(["NotAllowedError"])).await;
    }

    async fn scrolling_is_a_wheel(page) {
        page.show(r#"<canvas id="map" onwheel="event.preventDefault(); record('zoom', [event.deltaY, event.isTrusted])"></canvas><div style="height:3000px"></div>"#).await;
        holds(&page.ok("scroll", json!({ "target": "#map", "deltaY": 120 })).await, &["took the wheel", "still 0 px"]);
        page.records("zoom", json!([[120, true]])).await;
        holds(&page.ok("scroll", json!({ "deltaY": 500 })).await, &["Now 500 px"]);
    }

    async fn a_drag_goes_straight_and_past_the_middle_of_a_neighbour(page) {
        page.show(r#"<ul id="l" style="user-select:none"><li id="a" style="height:40px">A<li id="b" style="height:40px">B</ul><script>const xs = new Set();
            $('l').onpointermove = e => { if (!e.buttons) return; xs.add(e.clientX);
              const { top, height } = $('b').getBoundingClientRect(); if (e.clientY > top + height / 2 + 2) $('b').after($('a')); };
            $('l').onpointerup = () => record('sorted', [xs.size, $('l').textContent.replace(/\s/g, '')]);</script>"#).await;
        page.ok("drag", json!({ "startTarget": "#a", "endTarget": "#b" })).await;
        page.records("sorted", json!([[1, "BA"]])).await;
    }

    async fn a_file_is_dropped_on_a_zone_with_no_input_and_nowhere_else(page) {
        page.ok("stage_file", json!({ "name": "a.txt", "text": "hello" })).await;
        page.show(r#"<div id="zone" class="box" ondragover="event.preventDefault()"
            ondrop="event.preventDefault(); event.dataTransfer.files[0].text().then(text => record('got', text))">Drop</div><p id="plain">Text</p>"#).await;
        holds(&page.ok("file_upload", json!({ "target": "#zone", "paths": ["a.txt"] })).await, &["dropped"]);
        page.records("got", json!(["hello"])).await;
        lacks(&page.fails("file_upload", json!({ "target": "#plain", "paths": ["a.txt"] }), "not_actionable").await, &["file:"]);
    }

    async fn a_page_that_asks_for_one_of_the_browsers_windows_goes_on(page) {
        let asks = [("Print", "print()"), ("Folder", "showDirectoryPicker()"), ("Notify", "Notification.requestPermission().then(it => it === 'granted' || 'refused')"),
            ("Place", "new Promise((yes, no) => navigator.geolocation.getCurrentPosition(yes, no))"),
            ("Export", "showSaveFilePicker({ suggestedName: 'out.txt' }).then(it => it.createWritable()).then(async it => { await it.write('kept'); await it.close(); })"),
            ("Import", "showOpenFilePicker().then(([it]) => it.getFile()).then(it => it.text())")];
        let button = |(name, call): &(&str, &str)| format!(r#"<button onclick="Promise.resolve({call}).then(it => it, () => 'refused').then(it => record('{name}', it ?? null))">{name}</button>"#);
        let shown = page.show(&String::from_iter(asks.iter().map(button))).await;
        holds(&page.click(&shown, "Print").await, &["asked to print"]);
        for (name, answer) in [("Folder", "refused"), ("Notify", "refused"), ("Place", "refused")] {
            page.click(&shown, name).await;
            page.records(name, json!([answer])).await;
        }
        holds(&page.click(&shown, "Export").await, &["Download: \"out.txt\""]);
        for paths in [json!([]), json!(["out.txt"])] {
            page.ok("file_upload", json!({ "target": ref_of(&shown, "Import"), "paths": paths })).await;
        }
        page.records("Import", json!(["refused", "kept"])).await;
    }

    async fn navigating_or_closing_the_tab_gets_out_of_endless_dialogs(page) {
        let endless = r#"<button onclick="for (;;) alert('Expired')">Go</button>"#;
        page.click(&page.show(endless).await, "Go").await;
        holds(&page.ok("handle_dialog", json!({ "accept": true })).await, &["Dialog: alert"]);
        holds(&page.go("/basic").await, &["dismissed", "Basic controls"]);
        page.click(&page.show(endless).await, "Go").await;
        page.ok("tabs", json!({ "action": "close" })).await;
        holds(&page.click(&page.show(endless).await, "Go").await, &["Dialog: alert"]);
    }
}
