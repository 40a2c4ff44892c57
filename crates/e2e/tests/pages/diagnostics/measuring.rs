//! A slow, leaking page is measured with the Diagnostics grant alone.

use cloche_testkit::eventually;
use serde_json::{Value, json};

use super::{capture, line_with, script_number, start, stop};
use crate::page::{Page, SHELL, holds, lacks};

const SPEC: &str = "actions: {grants: [Diagnostics]}, limits: {actionTimeout: 35s}";
const SHOP: &str = r#"<style>#hero { font-size: 90px } .never-shown { color: blue }</style>
<p id="hero">Large words</p><button id="leak">Leak</button><button id="slow">Slow</button>
<script>
class Receipt { constructor(at) { this.at = at; } }
const kept = [];
function neverCalled() { return 'haystack needle'; }
function grind() { const end = performance.now() + 250; let sum = 0; while (performance.now() < end) for (let at = 0; at < 1e5; at++) sum += at % 7; return sum; }
$('leak').onclick = () => { for (let at = 0; at < 5000; at++) kept.push(new Receipt(at)); kept.push(document.createElement('aside')); };
$('slow').onclick = function checkOut() { $('slow').textContent = grind(); };
setInterval(() => { debugger; }, 4);
fetch('/sink/loaded');
//# sourceMappingURL=/sink/script.map
</script>
<style>/*# sourceMappingURL=/sink/style.map */</style>"#;

#[tokio::test]
async fn a_leak_a_slow_handler_and_unused_code_are_found_and_no_source_map_is_fetched() {
    let page = &Page::open(SHELL, SPEC).await;
    page.show(SHOP).await;
    holds(&page.fails("heap_diff", json!({}), "not_found").await, &["needs two snapshots"]);
    let first = page.ok("heap_snapshot", json!({})).await;
    let file = capture(page, &first).await;
    holds(&first, &[&format!(" in {} objects", file["snapshot"]["node_count"])]);
    for name in ["..%2Fprofile%2FDefault%2FPreferences", "%2Fetc%2Fhostname"] {
        assert_eq!(page.fetch(name).await.status(), 404);
    }
    page.fails("heap_diff", json!({ "after": "../files/heap-1.heapsnapshot" }), "not_found").await;
    page.fails("heap_snapshot", json!({ "path": "out" }), "invalid_argument").await;

    scripts_are_listed_searched_and_read(page).await;
    unused_code_is_found(page).await;
    the_slow_handler_is_found(page).await;
    holds(&page.ok("collect_garbage", json!({})).await, &["heap went from"]);

    page.ok("click", json!({ "target": "#leak" })).await;
    eventually("the cooldown ended", async || {
        let result = page.gateway.call(&page.session, "browser_heap_snapshot", json!({})).await;
        assert!(!result.is_error || result.text.contains("cooldown of 10 s"), "{}", result.text);
        !result.is_error
    })
    .await;
    let grown = page.ok("heap_diff", json!({})).await;
    holds(line_with(&grown, "\"Receipt\""), &[" +5000 "]);
    holds(&grown, &["From heap-1.heapsnapshot to", " detached DOM nodes"]);
    lacks(&grown, &["+0 detached"]);
    assert!(first.len() < 2000 && grown.len() < 2000, "{first}\n{grown}");
    page.records("sink", json!(["GET /sink/loaded", "GET /sink/loaded"])).await;
}

async fn scripts_are_listed_searched_and_read(page: &Page) {
    let list = page.ok("list_scripts", json!({})).await;
    let script = script_number(&list, "(has a source map)");
    let found = page.ok("search_scripts", json!({ "text": "HAYSTACK needle" })).await;
    holds(&found, &["1 matches", &format!("Script {script}:")]);
    let place = line_with(&found, "neverCalled").trim().split([':', ' ']);
    let place = Vec::from_iter(place.take(2).map(|number| number.parse::<u64>().unwrap()));
    let part = json!({ "script": script, "line": place[0], "column": place[1] });
    holds(&page.ok("read_script", part).await, &[": haystack needle'; }\n", "function grind"]);
    for ours in ["installHooks", "answerCall"] {
        holds(&page.ok("search_scripts", json!({ "text": ours })).await, &["0 matches"]);
    }
    holds(&page.ok("list_scripts", json!({ "filter": "absent" })).await, &["0 scripts"]);
    page.fails("read_script", json!({ "script": 999_999 }), "not_found").await;
    page.fails("read_script", json!({ "script": script, "line": 9999 }), "invalid_argument").await;
}

async fn unused_code_is_found(page: &Page) {
    start(page, "coverage").await;
    page.fails("coverage", json!({ "action": "start" }), "invalid_argument").await;
    page.ok("reload", json!({})).await;
    let summary = stop(page, "coverage").await;
    holds(&summary, &["Unused: JavaScript"]);
    let entries = capture(page, &summary).await;
    for (tag, kind, used, unused) in
        [("script", "js", "fetch(", "haystack"), ("style", "css", "font-size", "blue")]
    {
        let text = SHOP.split(&format!("<{tag}>")).nth(1).unwrap().split("</").next().unwrap();
        let is_it = |entry: &&Value| entry["type"] == kind && entry["length"] == text.len();
        let found = Vec::from_iter(entries.as_array().unwrap().iter().filter(is_it));
        assert_eq!(found.len(), 1, "{entries}");
        let part = |range: &Value| {
            let [start, end] = ["start", "end"].map(|it| range[it].as_u64().unwrap() as usize);
            &text[start..end]
        };
        let covered: String = found[0]["ranges"].as_array().unwrap().iter().map(part).collect();
        holds(&covered, &[used]);
        lacks(&covered, &[unused]);
    }
}

async fn the_slow_handler_is_found(page: &Page) {
    holds(&page.ok("web_vitals", json!({})).await, &["INP: no interaction"]);
    start(page, "cpu_profile").await;
    start(page, "performance_trace").await;
    page.ok("click", json!({ "target": "#slow" })).await;

    let profile = stop(page, "cpu_profile").await;
    holds(line_with(&profile, "\"grind\""), &["/own/0\":"]);
    let file = capture(page, &profile).await;
    assert!(file["nodes"][0]["callFrame"].is_object() && file["samples"][0].is_u64(), "{file}");

    let trace = stop(page, "performance_trace").await;
    holds(&trace, &["\"checkOut\""]);
    lacks(&trace, &[" 0 tasks over 50 ms"]);
    let file = capture(page, &trace).await;
    let events = file["traceEvents"].as_array().unwrap();
    // DevTools finds the page by this event, and its work by the frame's id.
    let started = events.iter().find(|event| event["name"] == "TracingStartedInBrowser").unwrap();
    assert_eq!(started["args"]["data"]["frames"][0]["frame"].as_str().unwrap().len(), 32);

    eventually("the interaction was noted", async || {
        let vitals = page.ok("web_vitals", json!({})).await;
        line_with(&vitals, "LCP").contains("p#hero") && line_with(&vitals, "INP").contains("#slow")
    })
    .await;
    let vitals = page.ok("web_vitals", json!({})).await;
    lacks(line_with(&vitals, "INP"), &["good"]);
}
