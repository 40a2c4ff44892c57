//! ReadOnly, and the `methods` and `paths` of rules.

use cloche_protocol::{Code, Disposition};
use cloche_testkit::eventually;
use serde_json::json;

use super::rig::{ALL_WRITES, EVERY_WRITE, INNER_WRITE, Rig, code};
use crate::bare_browser::ATTACHED;
use crate::page::holds;
use crate::responses::{Expect, texts};

const READS: [&str; 2] = ["GET /sink/link", "GET /sink/done"];

/// Asks for something under /sink/ in every way that a page can read, and then for /sink/done.
const EVERY_READ: &str = r#"
<link rel=prefetch href=/sink/prefetch><link rel=preload as=script href=/sink/preload><link rel=modulepreload href=/sink/module>
<link rel=manifest href=/sink/manifest><link rel=stylesheet href=/sink/style><link rel=prerender href=/sink/old-prerender>
<link rel=compression-dictionary href=/sink/dictionary><link rel=search type=application/opensearchdescription+xml href=/sink/search>
<script type=speculationrules>{"prefetch": [{"urls": ["/sink/guess"]}], "prerender": [{"urls": ["/sink/prerender"]}]}</script>
<img src=/sink/image attributionsrc=/sink/attribution><video src=/sink/video></video><object data=/sink/object></object><iframe src=/sink/frame></iframe>
<img src="/redirect?to=/sink/moved"><a id=save download href=/sink/download>.</a><a id=guess href=/sink/guess>Guess</a>
<script>
document.head.append(Object.assign(document.querySelector('[rel=icon]'), {href: '/sink/icon'}));
const script = code => '/script?code=' + encodeURIComponent(code);
const ways = [
  () => $('save').click(), () => { const events = new EventSource('/sink/events'); events.onerror = () => events.close(); }, () => new Worker('/sink/worker'),
  () => new SharedWorker('/sink/shared'), () => navigator.serviceWorker.register('/sink/service'),
  () => new Worker(script('importScripts("/sink/imported")')),
  () => navigator.serviceWorker.register(script('importScripts("/sink/service-imported")')),
  () => CSS.paintWorklet.addModule('/sink/worklet'), () => new FontFace('a', 'url(/sink/font)').load(),
  () => new PaymentRequest([{supportedMethods: location.origin + '/sink/pay'}], {total: {label: 'a', amount: {currency: 'USD', value: '1'}}}).canMakePayment(),
  () => { navigator.mediaSession.metadata = new MediaMetadata({artwork: [{src: '/sink/art'}]}); },
  () => window.open('/sink/popup'),
];
ways.forEach(async way => { try { await way(); } catch {} });
setTimeout(() => fetch('/sink/done'), 4000);
</script>"#;

async fn try_every_write(program: &str, mode: &str) -> Rig {
    let rig = Rig::start(program, json!({ "actions": { "mode": mode } })).await;
    rig.put("inner", INNER_WRITE).await;
    // The popup's form may come while the navigation still waits, and is then held.
    let _ = rig.open(EVERY_WRITE).await;
    rig
}

/// There the guard listens to each tab, frame and worker, and not to the whole browser.
#[tokio::test(flavor = "multi_thread")]
async fn in_the_users_own_chrome_every_way_to_write_is_judged_too() {
    let mut all = [&ALL_WRITES[..], &READS].concat();
    // That Chrome blocks a popup that no click asked for.
    all.retain(|write| *write != "POST /sink/popup");
    try_every_write(ATTACHED, "Allow").await.arrives(&all).await;
    try_every_write(ATTACHED, "ReadOnly").await.arrives(&READS).await;
}

on_both_programs! {
    async fn under_allow_every_way_to_write_arrives(program) {
        try_every_write(program, "Allow").await.arrives(&[&ALL_WRITES[..], &READS].concat()).await;
    }

    async fn under_read_only_no_way_to_write_arrives(program) {
        let rig = try_every_write(program, "ReadOnly").await;
        rig.arrives(&READS).await;
        rig.run("tabs", json!({ "action": "select", "index": 0 })).await.done();
        rig.run("scroll", json!({})).await.done();
        assert_eq!(code(rig.click("#ping").await), Code::BlockedByPolicy);
        let log = rig.run("network", json!({ "failed": true })).await.done().text.unwrap();
        holds(&log, &["/sink/fetch\" blocked by policy"]);

        let form = "<form method=post action=/sink/main></form><script>document.forms[0].submit()</script>";
        holds(&rig.open(form).await.failed().message, &["POST /sink/main", "ReadOnly"]);
        let parting = "<script>onpagehide = () => navigator.sendBeacon('/sink/parting')</script>";
        rig.open(parting).await.done();
        rig.run("navigate", json!({ "url": rig.site.url("/sink/next") })).await.done();
        rig.arrives(&["GET /sink/next"]).await;
    }

    async fn under_confirm_no_way_to_write_arrives_unasked(program) {
        try_every_write(program, "Confirm").await.arrives(&READS).await;
    }

    async fn a_listed_method_and_path_passes_under_read_only_and_no_other(program) {
        let allow = json!([{}, { "methods": ["POST"], "paths": ["/sink/graphql"] }]);
        let rig = Rig::start(program, json!({ "actions": { "mode": "ReadOnly" }, "allow": allow })).await;
        let reply = rig.open(r#"<script>
            const paths = ['graphql', 'graphqlx', 'graphql/..%2fadmin', 'graphql?_method=DELETE', 'graphql/moved?to=/sink/admin'];
            Promise.allSettled([...paths.map(path => fetch('/sink/' + path, {method: 'POST'})),
              fetch('/sink/graphql', {method: 'PUT'}), fetch('{{other}}/sink/cors', {headers: {'X-Own': '1'}}),
            ]).then(() => fetch('/sink/done'))</script>"#).await;
        rig.arrives(&["POST /sink/graphql", "POST /sink/graphql/moved", "OPTIONS /sink/cors", "GET /sink/cors", "GET /sink/done"]).await;
        let later = rig.run("pageInfo", json!({})).await;
        assert_eq!([reply.failure(), later.failure()], [None; 2]);
        let dispositions: Vec<_> = reply.records.guarded.iter().chain(&later.records.guarded).map(|it| it.disposition).collect();
        assert!(dispositions.contains(&Disposition::Sent) && dispositions.contains(&Disposition::Refused), "{dispositions:?}");
    }

    async fn methods_and_paths_hold_under_allow_and_reach_a_page_that_is_open(program) {
        let rig = Rig::start(program, json!({ "actions": { "mode": "Allow" } })).await;
        rig.open(r#"<button onclick="fetch('/sink/open/a', {method: 'POST'})">Go</button>
            <a id=in href="/sink/open/b">In</a><a id=out href="/own/../sink/closed">Out</a>"#).await.done();
        rig.click("button").await.done();
        rig.arrives(&["POST /sink/open/a"]).await;
        let allow = json!([{ "methods": ["GET"], "paths": ["/own/", "/sink/open/"] }]);
        rig.set_policy(json!({ "actions": { "mode": "Allow" }, "allow": allow })).await;
        holds(&texts(rig.click("button").await.done().notices).concat(), &["POST /sink/open/a", "methods and paths"]);
        assert_eq!(code(rig.click("#out").await), Code::BlockedByPolicy);
        assert_eq!(code(rig.run("navigate", json!({ "url": rig.site.url("/sink/closed") })).await), Code::BlockedByPolicy);
        rig.click("#in").await.done();
        rig.arrives(&["GET /sink/open/b"]).await;
    }

    async fn no_way_to_read_reaches_a_path_that_is_not_listed(program) {
        let allow = json!([{ "paths": ["/own/", "/script", "/redirect", "/sink/done"] }]);
        let actions = json!({ "mode": "Allow", "grants": ["Downloads"] });
        let rig = Rig::start(program, json!({ "actions": actions, "allow": allow })).await;
        // The download counts as a navigation, and its refusal may come within this call.
        let _ = rig.open(EVERY_READ).await;
        eventually("the page had tried them all", async || rig.recorded("sink").await.contains(&"GET /sink/done".into())).await;
        rig.arrives(&["GET /sink/done"]).await;

        rig.set_policy(json!({ "actions": actions })).await;
        rig.run("click", json!({ "target": "#guess" })).await.done();
        rig.arrives(&["GET /sink/guess"]).await;
    }

    async fn a_body_too_large_for_an_event_is_still_judged(program) {
        let rig = Rig::start(program, json!({ "actions": { "mode": "Allow" } })).await;
        rig.open("<script>fetch('/sink/big', {method: 'POST', body: new Uint8Array(9e6)})</script>").await.done();
        rig.arrives(&["POST /sink/big"]).await;
    }
}
