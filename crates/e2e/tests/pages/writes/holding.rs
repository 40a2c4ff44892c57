//! Confirm: a write waits, leaves once when approved, and never otherwise.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Kind;
use cloche_protocol::{Code, Delivery, Release};
use cloche_testkit::eventually;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::rig::{Rig, code, held};
use crate::page::{SHELL, holds, lacks, side_by_side};
use crate::responses::{Expect, texts};

const BUTTON: &str = r#"<button onclick="fetch('/sink/cart', {method: 'POST', body: 'item=7'}).then(() => say('Added'), () => say('Failed'))">Add</button>"#;

fn children(parent: i32) -> Vec<i32> {
    let child = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let is_child = status.contains(&format!("\nPPid:\t{parent}\n"));
        entry.file_name().to_str()?.parse().ok().filter(|_| is_child)
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(child).collect()
}

/// This test's own Chromium, which may be within a launcher script.
fn chromium_of(rig: &Rig) -> Pid {
    let is_browser = |id: &i32| {
        let flags = fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
        flags.contains("--remote-debugging-pipe") && !flags.contains("--type=")
    };
    let started = children(rig.browser.process_id())[0];
    Pid::from_raw(children(started).into_iter().find(is_browser).unwrap_or(started)).unwrap()
}

#[tokio::test]
async fn the_approver_gets_a_second_picture_only_if_the_agents_hides_more() {
    let rig = Rig::start(SHELL, json!({})).await;
    rig.open(&format!("<input id=pin type=password><input id=iban>{BUTTON}")).await.done();
    for (field, has_second) in [("#pin", false), ("#iban", true)] {
        let typing =
            json!({ "target": field, "text": format!("lilac{}", field.len()), "sensitive": true });
        rig.run("type", typing).await.done();
        let hold = held(rig.click("button").await);
        assert!(hold.screenshot.is_some());
        assert_eq!(hold.for_approver.as_ref().unwrap().screenshot.is_some(), has_second, "{field}");
        rig.reject(&hold).await;
    }
}

on_both_programs! {
    async fn a_write_leaves_once_when_approved_and_never_when_rejected(program) {
        let rig = Rig::start(program, json!({})).await;
        rig.open(BUTTON).await.done();
        let hold = held(rig.click("button").await);
        assert_eq!((hold.kind, hold.request.body.as_deref()), (Kind::Write, Some("item=7")));
        assert_eq!((&hold.origin, hold.action.as_str()), (&rig.site.url(""), "click: button \"Add\""));
        assert!(hold.screenshot.is_some());
        rig.run("snapshot", json!({})).await.done();
        rig.arrives(&[]).await;
        let response = rig.send(&hold).await;
        let delivery = Delivery::Sent { status: Some(200), failure: None };
        assert_eq!(response.records.release, Some(Release::Ended(delivery)));
        holds(&response.done().changes.unwrap(), &["Added"]);
        assert_eq!(code(rig.send(&hold).await), Code::ApprovalClosed);
        rig.arrives(&["POST /sink/cart"]).await;

        let again = held(rig.click("button").await);
        rig.reject(&again).await;
        rig.run("waitFor", json!({ "text": "Failed" })).await.done();
        assert_eq!(code(rig.send(&again).await), Code::ApprovalClosed);
        let left = held(rig.click("button").await);
        rig.open(BUTTON).await.done();
        assert_eq!(code(rig.send(&left).await), Code::ApprovalClosed);
        let narrowed = held(rig.click("button").await);
        rig.set_policy(json!({ "actions": { "mode": "ReadOnly" } })).await;
        assert_eq!(code(rig.send(&narrowed).await), Code::BlockedByPolicy);

        rig.set_policy(json!({ "approvals": { "ttl": "1s" } })).await;
        rig.open(BUTTON).await.done();
        let expired = held(rig.click("button").await);
        rig.run("waitFor", json!({ "text": "Failed", "timeout": 50 })).await.done();
        assert_eq!(code(rig.send(&expired).await), Code::ApprovalClosed);
        rig.arrives(&[]).await;
    }

    async fn a_held_form_leaves_its_page_readable_and_sends_what_was_approved(program) {
        let rig = Rig::start(program, json!({})).await;
        rig.run("navigate", json!({ "url": rig.site.url("/login") })).await.done();
        rig.run("type", json!({ "target": "[name=user]", "text": "ada" })).await.done();
        let login = json!({ "target": "[name=password]", "text": "fixture-password-7391", "submit": true });
        let hold = held(rig.run("type", login).await);
        assert!(hold.kind == Kind::Write && hold.screenshot.is_some(), "{}", hold.reason);
        lacks(&hold.request.body.clone().unwrap(), &["fixture-password-7391"]);
        rig.run("type", json!({ "target": "[name=user]", "text": "eve" })).await.done();
        holds(&rig.send(&hold).await.done().page.unwrap().url, &["/shop"]);
        rig.site.passes("login").await;

        rig.open(r#"<iframe name=f></iframe><form method=post action="/sink/a?to=/sink/b"><input name=n value=é>
            <button id=framed formtarget=f formaction=/sink/framed>1</button><button id=popup formtarget=_blank formaction=/sink/popup>2</button>
            <button id=moved formenctype=multipart/form-data>3</button></form>"#).await.done();
        for name in ["framed", "popup"] {
            let hold = held(rig.click(&format!("#{name}")).await);
            rig.arrives(&[]).await;
            rig.send(&hold).await.done();
            assert_eq!(rig.recorded("bodies").await, ["n=%C3%A9"]);
            rig.arrives(&[&format!("POST /sink/{name}")]).await;
        }
        // A redirect that keeps the method is another write.
        let second = held(rig.send(&held(rig.click("#moved").await)).await);
        rig.arrives(&["POST /sink/a"]).await;
        assert_eq!(rig.send(&second).await.done().page.unwrap().title, "Sink");
        holds(&rig.recorded("bodies").await.concat(), &["\r\n\r\né\r\n"]);
        rig.arrives(&["POST /sink/b"]).await;
        held(rig.run("reload", json!({})).await);
        rig.arrives(&[]).await;
    }

    async fn an_upload_is_held_by_form_or_by_script(program) {
        let rig = Rig::start(program, json!({ "actions": { "grants": ["Uploads"] } })).await;
        let file = json!({ "name": "a.txt", "offset": 0, "base64": STANDARD.encode("the contents"), "last": true });
        rig.run("writeFile", file).await.done();
        for (target, path) in [("#script", "POST /sink/script"), ("#form", "POST /sink/form")] {
            rig.open(r#"<form method=post action=/sink/form enctype=multipart/form-data><input id=f type=file name=f><button id=form>Next</button></form>
                <button id=script onclick="f.files[0].text().then(body => setTimeout(() => fetch('/sink/script', {method: 'POST', body})))" onmousedown="setTimeout(() => {}, 900)">Next</button>"#).await.done();
            rig.run("upload", json!({ "target": "#f", "paths": ["a.txt"] })).await.done();
            let hold = held(rig.click(target).await);
            assert_eq!(hold.kind, Kind::Upload);
            rig.arrives(&[]).await;
            rig.send(&hold).await.done();
            holds(&rig.recorded("bodies").await.concat(), &["the contents"]);
            rig.arrives(&[path]).await;
        }
    }

    async fn each_write_of_an_action_is_asked_for_and_chatter_is_not(program) {
        let rig = Rig::start(program, json!({})).await;
        let opened = rig.open(r#"<script>const send = (path, body) => fetch('/sink/' + path, {method: 'POST', body}).catch(() => {});
            let ticks = 0; setInterval(() => { send('api', 'tick=' + ticks++); if (ticks === 5) say('Ticking'); }, 40)</script>
            <button id=quiet onclick="send('analytics/event'); navigator.sendBeacon('/sink/b'); setTimeout(() => {}, 300)">Menu</button>
            <button id=two onclick="send('api', 'item=1'); send('api', 'item=2'); send('pay')">Next</button>"#).await.done();
        let waited = rig.run("waitFor", json!({ "text": "Ticking" })).await.done();
        let notices = [opened.notices, waited.notices].concat();
        assert_eq!(notices[0].advice, Some(cloche_protocol::Advice::AskForPageNeeds));
        holds(&texts(notices).concat(), &["/sink/api", "was dropped"]);
        holds(&texts(rig.click("#quiet").await.done().notices).concat(), &["/sink/analytics/event", "was dropped"]);
        let payment = held(rig.click("#two").await);
        assert_eq!(payment.kind, Kind::Payment);
        let first = held(rig.run("decide", json!({ "hold": payment.id, "send": true, "remember": true })).await);
        assert_eq!(first.request.body.as_deref(), Some("item=1"));
        rig.reject(&first).await;
        rig.arrives(&["POST /sink/pay"]).await;
        assert_eq!(held(rig.click("#two").await).kind, Kind::Payment);
        rig.arrives(&[]).await;
    }

    async fn an_endpoint_can_be_allowed_for_the_session_but_a_grave_write_to_it_is_still_held(program) {
        let rig = Rig::start(program, json!({ "allow": [{}, { "methods": ["POST"], "paths": ["/sink/listed"] }] })).await;
        rig.open(r#"<script>const send = (path, body) => fetch('/sink/' + path, {method: 'POST', body})</script>
            <input oninput="send('find', 'q=' + this.value)"><button id=grave onclick="send('find', 'action=delete')">Next</button>
            <button id=listed onclick="send('listed')">Next</button><button id=paid onclick="send('listed')">Pay now</button>"#).await.done();
        let typed = json!({ "target": "input", "text": "abc" });
        let hold = held(rig.run("type", typed.clone()).await);
        rig.run("decide", json!({ "hold": hold.id, "send": true, "remember": true })).await.done();
        rig.arrives(&["POST /sink/find"; 3]).await;
        rig.run("type", typed).await.done();
        rig.arrives(&["POST /sink/find"; 3]).await;
        assert_eq!(held(rig.click("#grave").await).kind, Kind::Destructive);
        assert_eq!(held(rig.click("#paid").await).kind, Kind::Payment);
        rig.click("#listed").await.done();
        rig.arrives(&["POST /sink/listed"]).await;
    }

    async fn a_held_write_is_not_sent_when_the_browser_or_its_supervisor_dies(program) {
        for (kills_supervisor, signal) in [(false, Signal::TERM), (false, Signal::KILL), (true, Signal::KILL)] {
            let rig = Rig::start(program, json!({})).await;
            rig.open(&BUTTON.replace("body:", "keepalive: true, body:")).await.done();
            held(rig.click("button").await);
            let chromium = chromium_of(&rig);
            let supervisor = Pid::from_raw(rig.browser.process_id()).unwrap();
            kill_process(if kills_supervisor { supervisor } else { chromium }, signal).unwrap();
            let flags = format!("/proc/{}/cmdline", chromium.as_raw_nonzero());
            eventually("Chromium ended", async || fs::read(&flags).unwrap_or_default().is_empty()).await;
            rig.arrives(&[]).await;
        }
    }
}

#[test]
fn a_page_that_waits_for_its_write_or_gives_it_up_does_not_hang_the_call() {
    side_by_side(async |program| {
        let rig = Rig::start(
            program,
            json!({ "actions": { "grants": ["Evaluate"], "filterScripts": false } }),
        )
        .await;
        rig.open(r#"<button id=sync onclick="const x = new XMLHttpRequest(); x.open('POST', '/sink/sync', false); x.send(); say('Sent')">1</button>
            <button id=brief onclick="window.c = new AbortController(); fetch('/sink/brief', {method: 'POST', body: 'a', signal: c.signal}).catch(() => say('Gave up'))">2</button>
            <button id=stop onclick="c.abort()">3</button>
            <button id=ask onclick="confirm('Delete it all?') && fetch('/sink/sure', {method: 'POST'})">4</button>"#).await.done();
        let hold = held(rig.click("#sync").await);
        assert_eq!(held(rig.run("snapshot", json!({})).await).id, hold.id);
        holds(&rig.send(&hold).await.done().snapshot.unwrap(), &["Sent"]);
        rig.arrives(&["POST /sink/sync"]).await;

        let script = json!({ "function": "() => fetch('/sink/script', {method: 'POST'})" });
        rig.send(&held(rig.run("evaluate", script).await)).await.done();
        rig.arrives(&["POST /sink/script"]).await;

        let hold = held(rig.click("#brief").await);
        rig.click("#stop").await.done();
        holds(&rig.send(&hold).await.failed().message, &["gave the request up"]);
        rig.arrives(&[]).await;
        let again = held(rig.click("#brief").await);
        assert!(again.id == hold.id && again.is_repeat);
        rig.send(&again).await.done();
        assert!(!held(rig.click("#brief").await).is_repeat);
        rig.arrives(&["POST /sink/brief"]).await;

        assert!(rig.click("#ask").await.done().dialog.is_some());
        assert_eq!(
            held(rig.run("handleDialog", json!({ "accept": true })).await).kind,
            Kind::Destructive
        );
        let steps = json!([{ "method": "Cloche.click", "params": { "target": "#brief" } },
            { "method": "Cloche.navigate", "params": { "url": rig.site.url("/sink/after") } }]);
        held(rig.run("batch", json!({ "steps": steps })).await);
        rig.arrives(&[]).await;
    });
}
