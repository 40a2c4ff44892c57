//! The page as text, its elements by selector, and its logs.

use serde_json::json;

use crate::page::{holds, lacks};

on_both_browsers! {
    async fn a_page_reads_as_markdown_text_or_html(page) {
        page.show(r#"<h2>Plans</h2><p>See <a href="/a(b)">the <b>list</b></a> and <code>a_b</code>.<br>Two [x]</p>
            <ol start="3"><li>Three<ul><li>Inner</ul><li>Four</ol><blockquote>Quoted</blockquote><pre>a
  b</pre><table><tr><th>Name<th>Price<tr><td>A|B<td>9</table><p hidden>Hidden</p>
            <iframe src="{{other}}/shadow"></iframe><p style="margin-top:3000px">Far below</p>"#).await;
        let markdown = page.ok("read", json!({})).await;
        let link = format!("See [the **list**]({}) and `a_b`.\nTwo \\[x\\]", page.site.url("/a%28b%29"));
        holds(&markdown, &["## Plans\n\n", &link, "3. Three\n  - Inner\n4. Four", "> Quoted", "```\na\n  b\n```",
            "| Name | Price |\n| --- | --- |\n| A\\|B | 9 |", "Inside closed root", "Far below"]);
        lacks(&markdown, &["Hidden", "record("]);
        let in_view = page.ok("read", json!({ "format": "text", "viewport": true })).await;
        holds(&in_view, &["See the list and a_b.", "Name\tPrice"]);
        lacks(&in_view, &["Far below", "##"]);
        holds(&page.ok("read", json!({ "format": "html", "target": "blockquote" })).await, &["<blockquote>Quoted</blockquote>"]);
    }

    async fn a_long_page_reads_in_pages(page) {
        page.go("/table").await;
        let first = page.ok("read", json!({})).await;
        assert!(first.len() <= 12_000);
        let count: u32 = first.split_once("(Page 1 of ").unwrap().1.split('.').next().unwrap().parse().unwrap();
        holds(&page.ok("read", json!({ "page": count })).await, &["| 5000 | Customer 5000 |"]);
    }

    async fn elements_are_described_by_selector_with_boxes_in_the_tabs_viewport(page) {
        let inner = page.put(r#"<input class="x" value="held" style="position:fixed;left:5px;top:6px;width:70px;height:20px;box-sizing:border-box">"#).await;
        page.show(&format!(r#"<a class="x" href="/basic" hidden>Link</a>
            <iframe style="position:fixed;left:100px;top:200px;border:0" src="{{{{other}}}}{inner}"></iframe>"#)).await;
        holds(&page.ok("query", json!({ "selector": ".x" })).await, &[
            "2 elements match", &page.site.url("/basic"), "\"visible\":false", "\"value\":\"held\"",
            r#""bbox":{"x":105.0,"y":206.0,"width":70.0,"height":20.0},"visible":true"#,
        ]);
    }

    async fn the_console_keeps_messages_and_errors_by_level(page) {
        let shown = page.show("<script>console.debug('quiet'); console.log('plain', {a: 1}, [2]); console.warn('careful'); null.x</script>").await;
        holds(&shown, &["A script of the page threw", "TypeError"]);
        let all = page.ok("console_messages", json!({})).await;
        holds(&all, &["info: \"plain {a: 1} [2]\"", "warning: \"careful\"", "uncaught: \"TypeError"]);
        lacks(&all, &["quiet"]);
        lacks(&page.ok("console_messages", json!({ "level": "error" })).await, &["plain", "careful"]);
    }

    async fn the_network_log_filters_and_shows_headers_and_bodies(page) {
        page.show(r#"<img src="/status?code=200"><script>fetch('/nothing').then(r => r.text());
            fetch('/record', {method: 'POST', headers: {authorization: 'Bearer hush', 'x-kind': 'plain'}, body: '{"name":"n","value":1}'}).then(r => r.text());
            fetch('/table').then(r => r.text())</script>"#).await;
        page.records("n", json!([1])).await;
        lacks(&page.ok("network_requests", json!({})).await, &["code=200"]);
        holds(&page.ok("network_requests", json!({ "static": true })).await, &["code=200"]);
        let failed = page.ok("network_requests", json!({ "failed": true })).await;
        holds(&failed, &["/nothing\" 404"]);
        lacks(&failed, &["/record"]);
        let detail = async |filter| {
            let listed = page.ok("network_requests", filter).await;
            let id: u64 = listed.lines().last().unwrap().split('.').next().unwrap().parse().unwrap();
            page.ok("network_requests", json!({ "id": id })).await
        };
        let post = detail(json!({ "method": "post" })).await;
        holds(&post, &["\"x-kind\":\"plain\"", "\"authorization\":\"[hidden]\"", "\\\"name\\\":\\\"n\\\"", "\"response_body\":\"ok\""]);
        let large = detail(json!({ "filter": "/table" })).await;
        assert!(large.contains("Orders") && large.len() < 12_000);
    }

    async fn requests_in_flight_fail_when_their_tab_goes(page) {
        page.show("<script>fetch('/delayed?seconds=900')</script>").await;
        holds(&page.ok("network_requests", json!({ "filter": "delayed" })).await, &["pending"]);
        page.ok("tabs", json!({ "action": "close" })).await;
        holds(&page.ok("network_requests", json!({ "filter": "delayed" })).await, &["failed"]);
    }
}
