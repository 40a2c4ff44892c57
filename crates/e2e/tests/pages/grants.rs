//! Scripts, cookies and web storage, each under its grant.

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{NO_GRANT, holds, lacks};

on_both_browsers! {
    async fn a_script_runs_in_the_pages_world_and_its_result_is_bounded(page) {
        let shown = page.show(r#"<script>var own = {n: 7}; own.self = own</script><iframe src="{{other}}/iframe/inner"></iframe>"#).await;
        for (function, result) in [("() => own", r#"{"n":7,"self":"<circular>"}"#), ("own.n + 1;", "\n8"), ("const m = 2; own.n * m", "\n14"), ("async () => [undefined, 1n]", r#"[null,"1"]"#)] {
            holds(&page.ok("evaluate", json!({ "function": function })).await, &[result]);
        }
        let framed = json!({ "function": "(element) => element.textContent + location.hostname", "target": ref_of(&shown, "Framed button") });
        holds(&page.ok("evaluate", framed).await, &["Framed buttonlocalhost"]);
        holds(&page.fails("evaluate", json!({ "function": "() => missing()" }), "script_error").await, &["ReferenceError"]);
        let huge = page.ok("evaluate", json!({ "function": "() => '語'.repeat(5e6)" })).await;
        assert!(huge.len() <= 50_000 && huge.contains("cut at 50 KB"));
        holds(&page.fails("evaluate", json!({ "function": "() => fetch ('/account')" }), "blocked_by_policy").await, &["fetch("]);
        assert_eq!(page.recorded("secrets").await, json!([]));
    }

    async fn a_policy_can_switch_the_script_filter_off(page, "actions: {grants: [Evaluate], filterScripts: false}") {
        page.go("/basic").await;
        holds(&page.ok("evaluate", json!({ "function": "async () => (await fetch('/account')).status" })).await, &["\n200"]);
        page.records("secrets", json!([false])).await;
    }

    async fn cookies_and_storage_are_read_and_written(page) {
        page.go("/shop").await;
        page.ok("set_cookies", json!({ "cookies": [{ "name": "user", "value": "ada", "httpOnly": true }] })).await;
        page.ok("click", json!({ "target": "li:nth-child(137) button" })).await;
        page.site.passes("cart").await;
        holds(&page.ok("get_cookies", json!({})).await, &["\"name\":\"user\"", "\"httpOnly\":true"]);
        holds(&page.fails("set_cookies", json!({ "cookies": [{ "name": "a;b", "value": "x" }] }), "invalid_argument").await, &["a;b"]);
        page.ok("set_cookies", json!({ "cookies": [{ "name": "user", "value": "", "expires": 1 }] })).await;
        lacks(&page.ok("get_cookies", json!({ "urls": [page.site.url("/")] })).await, &["user"]);

        page.ok("set_storage", json!({ "key": "theme", "value": "dark" })).await;
        page.show("<script>record('theme', localStorage.theme); sessionStorage.step = 2</script>").await;
        page.records("theme", json!(["dark"])).await;
        holds(&page.ok("get_storage", json!({ "area": "session" })).await, &[r#"{"step":"2"}"#]);
        page.ok("set_storage", json!({ "key": "theme" })).await;
        lacks(&page.ok("get_storage", json!({})).await, &["dark"]);
    }

    async fn without_their_grants_these_are_refused_alone_or_in_a_batch(page, NO_GRANT) {
        page.go("/upload").await;
        for (tool, arguments, grant) in [
            ("evaluate", json!({ "function": "() => record('ran')" }), "Evaluate"),
            ("get_cookies", json!({}), "Storage"),
            ("set_storage", json!({ "key": "a", "value": "b" }), "Storage"),
            ("file_upload", json!({ "paths": ["a"], "target": "#file" }), "Uploads"),
        ] {
            let steps = json!({ "steps": [{ "tool": tool, "arguments": arguments }] });
            holds(&page.fails(tool, arguments, "blocked_by_policy").await, &[grant]);
            holds(&page.fails("batch", steps, "blocked_by_policy").await, &[grant]);
        }
        assert_eq!(page.recorded("ran").await, json!([]));
    }
}
