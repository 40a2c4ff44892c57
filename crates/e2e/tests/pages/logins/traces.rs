//! What a session records, and how Playwright's trace viewer shows it.

use cloche_protocol::Code;
use cloche_protocol::trace::{Recorded, Step};
use serde_json::{Value, json};

use super::playwright::playwright;
use super::rig::{OTHER, Rig, SECRET, SHOP};
use super::site::Site;
use crate::page::SHELL;
use crate::responses::Expect;

const MARKUP: &str = "<img src=x onerror=alert(1)>";
/// White until it is signed in to, and then green.
const FORM: &str = r#"
    document.body.innerHTML = `<h1>Sign in</h1><input id=user><input id=password type=password>
        <button id=go>Go</button><button id=ask onclick=alert(1)>Ask</button>`;
    go.onclick = () => {
        document.body.style.background = '#0f0';
        console.warn('\x3cimg src=x onerror=alert(1)> ' + password.value);
        report('in', password.value);
        fetch(pageAt('localhost', '')).catch(() => {});
    }"#;

async fn steps(rig: &Rig, after: u64) -> Vec<Step> {
    let recorded = rig.run("readTrace", json!({ "after": after })).await.output();
    serde_json::from_value::<Recorded>(recorded).unwrap().steps
}

async fn sign_in(program: &str, trace: bool) -> Rig {
    let options = json!({ "trace": trace, "hosts": [SHOP] });
    let rig = Rig::start(program, &Site::start().await, options).await;
    rig.open(SHOP, FORM).await;
    let step = |name, params| json!({ "method": format!("Cloche.{name}"), "params": params });
    let steps = [
        step("type", json!({ "target": "#user", "text": "ann-the-buyer" })),
        step("pressKey", json!({ "key": "Q" })),
        step("snapshot", json!({})),
        step("type", json!({ "target": "#password", "text": "{{secret:shop}}" })),
        step("click", json!({ "target": "#go" })),
    ];
    rig.run("batch", json!({ "steps": steps })).await.done();
    rig.run("navigate", json!({ "url": rig.site.page(OTHER, "") })).await.failed();
    rig
}

on_both_programs! {
    async fn each_step_that_acts_or_moves_is_recorded_redacted(program) {
        let rig = sign_in(program, true).await;
        rig.run("click", json!({ "target": "#ask" })).await.done();
        rig.run("handleDialog", json!({ "accept": true })).await.done();
        let all = steps(&rig, 0).await;
        let outline = |step: &Step| format!("{} {}{}", step.command, u8::from(step.before.is_some()), u8::from(step.after.is_some()));
        let expected = ["navigate 11", "type 11", "pressKey 11", "type 11", "click 11", "navigate 11", "click 10", "handleDialog 01"];
        assert_eq!(all.iter().map(outline).collect::<Vec<_>>(), expected);
        let typed = [&all[1].arguments["text"], &all[2].arguments["key"], &all[3].arguments["text"]];
        assert_eq!(typed, ["[hidden]", "[hidden]", "{{secret:shop}}"]);
        assert!(!json!(all).to_string().contains(SECRET));
        assert_eq!(all[5].failure.as_ref().unwrap().code, Code::BlockedByPolicy);
        let lines: Vec<_> = all.iter().flat_map(|step| &step.console).map(|line| &line.text).collect();
        assert_eq!(lines.iter().filter(|line| ***line == format!("{MARKUP} [hidden]")).count(), 1);
        let requests: Vec<_> = all.iter().flat_map(|step| &step.requests).map(|it| (it.status, it.blocked)).collect();
        assert_eq!(requests, [(Some(200), false), (Some(200), false), (None, true)]);
        assert_eq!(steps(&rig, 6).await, all[6..]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_recorded_unless_it_is_asked_for() {
    assert_eq!(steps(&sign_in(SHELL, false).await, 0).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frozen_page_gives_no_picture_and_its_step_still_runs() {
    let rig = Rig::start(SHELL, &Site::start().await, json!({ "trace": true })).await;
    rig.open(SHOP, "setTimeout(() => { navigator.sendBeacon('/report/hung'); for (;;); }, 3000)")
        .await;
    rig.site.report("hung").await;
    rig.tabs(json!({ "action": "new" })).await;
    let step = steps(&rig, 1).await.remove(0);
    assert!(step.before.is_none() && step.after.is_some() && step.failure.is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_trace_opens_in_playwrights_viewer_with_and_without_its_pictures() {
    let mut steps = steps(&sign_in(SHELL, true).await, 0).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    for (before, after) in [("white", "green"), ("No picture was kept.", "No picture was kept.")] {
        std::fs::write(&file, cloche_trace::archive(MARKUP, &steps).unwrap()).unwrap();
        let shown = playwright("viewer.js", file.path(), &["click #go"]).await;
        let shown: Value = serde_json::from_slice(&shown).unwrap();
        let shows = |part: &str, text: &str| {
            assert!(shown[part].to_string().contains(text), "no {text} in {part} of {shown:#}");
        };
        assert_eq!(shown["actions"].as_array().unwrap().len(), steps.len(), "{shown:#}");
        shows("actions", "type #password");
        shows("errors", "blocked_by_policy");
        shows("console", &format!("{MARKUP} [hidden]"));
        shows("network", "in?text=[hidden]");
        assert_eq!([&shown["before"], &shown["after"]], [before, after]);
        assert_eq!(shown["hasFilm"], steps[0].after.is_some());
        assert_eq!(shown["faults"], json!([]));
        steps.iter_mut().for_each(|step| (step.before, step.after) = (None, None));
    }
}
