//! The live view and takeover. The test plays the gateway and the person.

mod viewer;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::Code;
use serde_json::json;

pub use self::viewer::Viewer;
use crate::bare_browser::HEADED;
use crate::page::{SHELL, holds, lacks};
use crate::responses::Expect;
use crate::writes::rig::{Rig, code, held};

/// Each control fills a band of 50 px, so that a test knows where to press.
const BANDS: &str = "<style>.band { position: fixed; left: 0; width: 400px; height: 50px; box-sizing: border-box }</style>
<script>onload = () => document.querySelectorAll('.band').forEach((band, at) => { band.style.top = 50 * at + 'px'; })</script>";

async fn types_logs_in_and_hands_back(program: &str) {
    let rig = Rig::start(program, json!({})).await;
    let page = "<form method=post action=/sink/login><input class=band name=user oninput='console.log(this.value)'>
        <input class=band type=password name=pw><input class=band name=code onpaste=\"event.preventDefault(); value = 'p' + event.clipboardData.getData('text')\"><button>Go</button></form>";
    rig.open(&format!("{BANDS}{page}")).await.done();
    let mut watcher = Viewer::join(&rig, json!({})).await;
    assert!(watcher.frame().await.starts_with(&[0xff, 0xd8]));
    watcher.send(json!({ "type": "take" })).await;
    watcher.told("only watches").await;

    rig.run("requestTakeover", json!({ "reason": "Please log in" })).await.done();
    let mut person = Viewer::join(&rig, json!({ "person": "ada" })).await;
    person.told("Please log in").await;
    person.click(0).await;
    person.told("Take control first").await;
    person.take().await;
    assert_eq!(code(rig.run("snapshot", json!({})).await), Code::HumanInControl);
    person.click(0).await;
    person.keys(&["x", "y"], 0).await;
    person.keys(&["a"], 2).await;
    person.keys(&["a", "d", "x", "Backspace", "é"], 0).await;
    person.send(json!({ "type": "text", "text": "日" })).await;
    person.keys(&["Tab"], 0).await;
    person.send(json!({ "type": "paste", "text": "correct-horse-9" })).await;
    person.keys(&["Tab"], 0).await;
    person.send(json!({ "type": "paste", "text": "123" })).await;
    person.keys(&["Enter"], 0).await;
    person.told("\"title\":\"Sink\"").await;
    assert_eq!(
        rig.recorded("bodies").await,
        ["user=ad%C3%A9%E6%97%A5&pw=correct-horse-9&code=p123"]
    );
    rig.arrives(&["POST /sink/login"]).await;
    person.send(json!({ "type": "navigate", "url": "http://unlisted.test/" })).await;
    person.told("not in egress.allow").await;
    person.send(json!({ "type": "release" })).await;
    person.told("\"inControl\":false").await;

    let console = rig.run("console", json!({})).await;
    let network = rig.run("network", json!({})).await;
    let saved = rig.run("saveState", json!({ "offset": 0 })).await;
    for response in [console, network, saved] {
        lacks(&json!(response).to_string(), &["adé", "user=", "correct-horse"]);
        response.done();
    }
    let echo = "<p>Yours is correct-horse-9</p><button onclick=\"fetch('/sink/x', {method: 'POST'})\">Go</button>";
    lacks(&rig.open(echo).await.done().snapshot.unwrap(), &["correct-horse"]);
    held(rig.click("button").await);
}

async fn uses_what_frames_leave_out(program: &str) {
    let rig = Rig::start(program, json!({})).await;
    let page = r#"<script>const tell = text => fetch('/sink/' + text)</script>
        <button class=band onclick="tell(prompt('Name?'))">Ask</button>
        <input class=band type=file onchange="files[0].text().then(text => tell(files[0].name + '-' + text))">
        <a class=band href=/sink/popup target=_blank>Popup</a>
        <select class=band onchange="tell(value)"><option>one<option style="height: 300px">two</select>
        <script>const watch = setInterval(() => document.querySelector('select:open') && setTimeout(tell, 300, 'open') && clearInterval(watch), 50)</script>"#;
    rig.open(&format!("{BANDS}{page}")).await.done();
    let mut person = Viewer::join(&rig, json!({ "person": "ada" })).await;
    person.take().await;
    person.click(0).await;
    person.told("Name?").await;
    person.send(json!({ "type": "dialog", "accept": true, "text": "ada" })).await;
    rig.arrives(&["GET /sink/ada"]).await;

    person.click(1).await;
    person.told("\"chooser\":false").await;
    for (offset, piece, last) in [(0, "ab", false), (2, "c", true)] {
        let base64 = STANDARD.encode(piece);
        let file = json!({ "type": "file", "name": "../a.txt", "offset": offset, "base64": base64, "last": last });
        person.send(file).await;
    }
    person.send(json!({ "type": "choose" })).await;
    rig.arrives(&["GET /sink/a.txt-abc"]).await;

    person.click(3).await;
    rig.arrives(&["GET /sink/open"]).await;
    person.click(6).await;
    rig.arrives(&["GET /sink/two"]).await;

    person.click(2).await;
    holds(&person.told("/sink/popup").await["tabs"][1].to_string(), &["\"active\":true"]);
    person.frame().await;
    person.send(json!({ "type": "closeTab", "index": 1 })).await;
    person.told("\"active\":true}]").await;
}

on_both_programs! {
    async fn all_that_a_person_types_reaches_the_page_and_none_of_it_the_logs(program) {
        types_logs_in_and_hands_back(program).await;
    }

    async fn dialogs_choosers_selects_and_tabs_work_by_screencast(program) {
        uses_what_frames_leave_out(program).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_headed_browser_works_by_screencast_too() {
    types_logs_in_and_hands_back(HEADED).await;
}

/// Input and scripts reach a page by different roads, so this takes many turns to show a race.
#[tokio::test(flavor = "multi_thread")]
async fn a_paste_does_not_overtake_the_key_before_it() {
    const FIELDS: usize = 100;
    let rig = Rig::start(SHELL, json!({})).await;
    let fields = "<input name=f>".repeat(FIELDS);
    let form = format!(
        "<form method=post action=/sink/form onpaste='event.preventDefault(); event.target.value += 1'>
        <input class=band>{fields}<button>Go</button></form>"
    );
    rig.open(&format!("{BANDS}{form}")).await.done();
    let mut person = Viewer::join(&rig, json!({ "person": "ada" })).await;
    person.take().await;
    person.click(0).await;
    for _ in 0..FIELDS {
        person.keys(&["Tab"], 0).await;
        person.send(json!({ "type": "paste", "text": "x" })).await;
    }
    person.keys(&["Enter"], 0).await;
    person.told("\"title\":\"Sink\"").await;
    assert_eq!(rig.recorded("bodies").await, [["f=1"; FIELDS].join("&")]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_desktop_opens_only_to_the_person_in_control() {
    let rig = Rig::start(HEADED, json!({})).await;
    rig.open("<p>Hello</p>").await.done();
    let desktop = |person| Viewer::join(&rig, json!({ "person": person, "desktop": true }));
    assert_eq!(desktop("ada").await.bytes().await, None);
    let mut person = Viewer::join(&rig, json!({ "person": "ada" })).await;
    person.take().await;
    assert_eq!(desktop("eve").await.bytes().await, None);
    let mut open = desktop("ada").await;
    assert!(open.frame().await.starts_with(b"RFB 003."));
    person.send(json!({ "type": "release" })).await;
    assert_eq!(open.bytes().await, None);
}
