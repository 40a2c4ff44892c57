//! What the proxy makes of the writes that a real Chromium sends.

use serde_json::json;

use super::{Office, PASSWORD, holds, on};

/// Leaves several idle connections, on each of which Chromium would try a write again.
const WARM_UP: &str =
    "<script>for (let n = 0; n < 6; n++) fetch('/delayed?seconds=0.3&n=' + n)</script>";

#[tokio::test]
async fn a_site_that_hangs_up_gets_a_write_once_and_the_reply_says_that_it_may_have_acted() {
    let listed = "egress: {allow: [{host: '*.localhost', ports: [PORT]}, \
        {host: '*.localhost', ports: [PORT], methods: [POST], paths: [/sink/listed]}]}";
    let office = Office::start(listed).await;
    let button = |name| {
        format!(
            "<button id={name} onclick=\"fetch('/sink/{name}?hangup=1', {{method: 'POST'}})\">Go</button>"
        )
    };
    let page = format!("{}{}{WARM_UP}", button("held"), button("listed"));
    office.show(&page).await;
    let approval = office.held("click", on("#held")).await;
    holds(&office.send(&approval, "once").await, &["was sent, and then failed", "may have acted"]);
    office.arrives(&["POST /sink/held"]).await;

    office.show(&page).await;
    holds(&office.ok("click", on("#listed")).await, &["was sent, and then failed"]);
    office.arrives(&["POST /sink/listed"]).await;
}

#[tokio::test]
async fn the_proxy_records_each_write_with_no_query_body_or_secret() {
    let office = Office::start_with("", &[("CLOCHE_LOG", "debug")]).await;
    office.sign_in().await;
    let send = format!("fetch('/sink/{PASSWORD}', {{method: 'PUT'}})");
    office.show(&format!(
        "<button id=a onclick=\"fetch('/sink/a?q=in-the-query', {{method: 'POST', body: 'in-the-body'}})\">Go</button>\
         <button id=b onclick=\"{send}\">Go</button>"
    )).await;
    for target in ["#a", "#a", "#b"] {
        office.send(&office.held("click", on(target)).await, "once").await;
    }
    let query = "event_type=egress&status=write";
    cloche_testkit::eventually("four writes were recorded", async || {
        office.events(query).await.len() == 4
    })
    .await;
    let events = office.events(query).await;
    let reasons =
        Vec::from_iter(events.iter().rev().map(|it| it["details"]["reason"].as_str().unwrap()));
    let approved = "POST /sink/a: it was approved";
    let signed_in = "POST /login: it signs in with the policy's secret";
    assert_eq!(reasons, [signed_in, approved, approved, "PUT [hidden]: it was approved"]);
    let log = office.gateway.log();
    holds(&log, &["POST: it was approved"]);
    assert!(!["in-the-query", "in-the-body", PASSWORD].iter().any(|it| log.contains(it)), "{log}");
}

#[tokio::test]
async fn a_large_file_streams_through_with_the_fields_around_it() {
    let office = Office::start("actions: {grants: [Uploads]}").await;
    let script =
        "event.preventDefault(); fetch(this.action, {method: 'POST', body: new FormData(this)})";
    let fields = "<input name=before value=1><input type=file name=f><input name=after value=2><button>Go</button>";
    let text = "0123456789".repeat(70_000);
    for submit in ["", script] {
        let form = format!(
            "<form method=post enctype=multipart/form-data action=/sink/file onsubmit=\"{submit}\">"
        );
        office.show(&format!("{form}{}</form>", fields.replace("name=f", "name=f multiple"))).await;
        let names = ["a.txt", "b.txt", "c.txt", "d.txt"];
        for name in names.iter().filter(|_| submit.is_empty()) {
            office.ok("stage_file", json!({ "name": name, "text": text })).await;
        }
        office.ok("file_upload", json!({ "target": "[name=f]", "paths": names })).await;
        holds(&office.send(&office.held("click", on("button")).await, "once").await, &["HTTP 200"]);
        let sizes = office.site.recorded("bodies").await;
        assert!(sizes[0].parse::<usize>().unwrap() > 4 * text.len(), "{sizes:?}");
        office.arrives(&["POST /sink/file"]).await;
    }
}
