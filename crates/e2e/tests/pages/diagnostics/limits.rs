//! What the pod enforces by itself: the grant, the caps, the cooldowns and the deadline.

use cloche_protocol::{Code, Response};
use cloche_testkit::eventually;
use serde_json::{Value, json};

use crate::bare_browser::CRAMPED;
use crate::live::Viewer;
use crate::page::holds;
use crate::responses::Expect;
use crate::writes::rig::{Rig, code};

const NOISY: &str = "<button onclick=\"for (let at = 0; at < 300; at++) performance.mark('word '.repeat(1000))\">Mark</button>";

fn granting(grants: &[&str]) -> Value {
    json!({ "actions": { "mode": "Allow", "grants": grants } })
}

#[track_caller]
fn is_refused(response: Response, code: Code, words: &str) {
    let failure = response.failed();
    assert!(failure.code == code && failure.message.contains(words), "{failure}");
}

/// A cooldown counts from the end of the work, so only one round trip lies between the two.
async fn twice(rig: &Rig, (name, first): (&str, Value), second: Value) -> (Response, Response) {
    (rig.run(name, first).await, rig.run(name, second).await)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_capture_stops_at_its_cap_its_deadline_a_takeover_or_the_loss_of_its_grant() {
    let rig = Rig::start(CRAMPED, granting(&[])).await;
    let (start, stop) = (json!({ "action": "start", "seconds": 300 }), json!({ "action": "stop" }));
    rig.open(NOISY).await.done();
    for (name, params) in [("heapSnapshot", json!({})), ("cpuProfile", start.clone())] {
        is_refused(rig.run(name, params).await, Code::BlockedByPolicy, "Diagnostics");
    }
    rig.set_policy(granting(&["Diagnostics"])).await;

    let cap = "the limit of 1 MB for captures";
    let (first, repeat) = twice(&rig, ("heapSnapshot", json!({})), json!({})).await;
    is_refused(first, Code::LimitExceeded, cap);
    is_refused(repeat, Code::LimitExceeded, "cooldown of 10 s");
    rig.run("performanceTrace", start.clone()).await.done();
    rig.click("button").await.done();
    let (first, repeat) = twice(&rig, ("performanceTrace", stop.clone()), start.clone()).await;
    is_refused(first, Code::LimitExceeded, cap);
    is_refused(repeat, Code::LimitExceeded, "cooldown of 5 s");
    let (first, repeat) = twice(&rig, ("collectGarbage", json!({})), json!({})).await;
    first.done();
    is_refused(repeat, Code::LimitExceeded, "cooldown of 5 s");
    let files = rig.browser.folder.path().join("files");
    assert_eq!(std::fs::read_dir(&files).unwrap().count(), 0);

    let too_long = json!({ "action": "start", "seconds": 301 });
    is_refused(rig.run("cpuProfile", too_long).await, Code::InvalidArgument, "1 to 300");
    assert_eq!(code(rig.run("cpuProfile", stop.clone()).await), Code::NotFound);
    rig.run("cpuProfile", json!({ "action": "start", "seconds": 1 })).await.done();
    let is_saved = async || std::fs::read_dir(&files).unwrap().count() == 1;
    eventually("the profile ended by itself", is_saved).await;
    let ended = rig.run("cpuProfile", stop.clone()).await.done();
    holds(&ended.file.unwrap().name, &[".cpuprofile"]);

    rig.run("coverage", start.clone()).await.done();
    let mut person = Viewer::join(&rig, json!({ "person": "ada" })).await;
    person.take().await;
    person.send(json!({ "type": "release" })).await;
    person.told("\"inControl\":false").await;
    is_refused(
        rig.run("coverage", stop.clone()).await,
        Code::BlockedByPolicy,
        "person took control",
    );
    is_refused(rig.run("heapSnapshot", json!({})).await, Code::BlockedByPolicy, "a person typed");

    rig.run("cpuProfile", start.clone()).await.done();
    rig.set_policy(granting(&[])).await;
    assert_eq!(code(rig.run("cpuProfile", stop).await), Code::BlockedByPolicy);
    assert_eq!(std::fs::read_dir(&files).unwrap().count(), 1);

    let mut redacting = granting(&["Diagnostics"]);
    redacting["redaction"] = json!({ "pageText": true });
    let rig = Rig::start(CRAMPED, redacting).await;
    is_refused(rig.run("heapSnapshot", json!({})).await, Code::BlockedByPolicy, "policy redacts");
}
