//! The events of a step: its action, its pictures and its console lines.

use cloche_protocol::commands::Level;
use cloche_protocol::trace::{ConsoleLine, Step};
use serde_json::{Value, json};

use crate::{Clock, PAGE};

/// Newer viewers read every older version, and this one dates from Playwright 1.53.
const FORMAT_VERSION: u32 = 8;
/// The arguments that say most about a step, best first.
const SUBJECTS: [&str; 5] = ["url", "target", "key", "action", "startTarget"];

/// The page just before a step, or just after it.
pub struct Moment<'a> {
    pub name: String,
    pub picture: Option<&'a str>,
    url: &'a str,
    time: u64,
}

pub fn moments(index: usize, step: &Step) -> [Moment<'_>; 2] {
    let is_base64 = |text: &&str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    [
        ("before", &step.before, &step.from, step.started),
        ("after", &step.after, &step.page.url, step.ended),
    ]
    .map(|(phase, picture, url, time)| Moment {
        name: format!("{phase}-{index}"),
        picture: picture.as_deref().filter(is_base64),
        url,
        time,
    })
}

pub fn header(title: &str, steps: &[Step], clock: Clock) -> Value {
    json!({
        "version": FORMAT_VERSION,
        "type": "context-options",
        "origin": "library",
        "title": title,
        "browserName": "chromium",
        "sdkLanguage": "javascript",
        "options": { "viewport": steps.first().map(|step| step.viewport) },
        "wallTime": clock.zero + 1,
        "monotonicTime": 1,
    })
}

pub fn events(index: usize, step: &Step, clock: Clock) -> Vec<Value> {
    let (call, moments) = (format!("call@{index}"), moments(index, step));
    let subject = SUBJECTS.into_iter().find(|name| step.arguments[name].is_string());
    let error =
        step.failure.as_ref().map(|it| json!({ "name": it.code, "message": it.to_string() }));
    let mut events = vec![
        json!({
            "type": "before",
            "callId": call,
            "startTime": clock.at(step.started),
            "class": "Cloche",
            "method": step.command,
            // The viewer fills the braces from the parameters, as text.
            "title": subject.map_or(step.command.clone(), |name| format!("{} {{{name}}}", step.command)),
            "params": step.arguments.as_object().cloned().unwrap_or_default(),
            "pageId": PAGE,
            "beforeSnapshot": moments[0].name,
        }),
        json!({
            "type": "after",
            "callId": call,
            "endTime": clock.at(step.ended),
            "afterSnapshot": moments[1].name,
            "error": error,
            "result": { "url": step.page.url, "title": step.page.title },
        }),
    ];
    for moment in &moments {
        events.push(snapshot(&call, step, moment, clock));
        events.extend(moment.picture.map(|_| film_frame(step, moment, clock)));
    }
    events.extend(step.console.iter().map(|line| console(line, clock)));
    if step.left_out > 0 {
        let message = format!("{} older console lines and requests had no room.", step.left_out);
        let time = clock.at(step.started);
        events.push(json!({ "type": "log", "callId": call, "time": time, "message": message }));
    }
    events
}

fn snapshot(call: &str, step: &Step, moment: &Moment, clock: Clock) -> Value {
    let content = match moment.picture {
        Some(picture) => json!(["IMG", {
            "src": format!("data:image/jpeg;base64,{picture}"),
            "alt": "The page",
            "style": "display: block; width: 100vw",
        }]),
        None => {
            json!(["P", { "style": "font: 32px sans-serif; margin: 2em" }, "No picture was kept."])
        }
    };
    json!({ "type": "frame-snapshot", "snapshot": {
        "callId": call,
        "snapshotName": moment.name,
        "pageId": PAGE,
        "frameId": "frame@1",
        "frameUrl": moment.url,
        "isMainFrame": true,
        "doctype": "html",
        "html": ["HTML", {}, ["BODY", { "style": "margin: 0; overflow: hidden" }, content]],
        "viewport": step.viewport,
        "timestamp": clock.at(moment.time),
        "wallTime": moment.time,
        "collectionTime": 0,
        "resourceOverrides": [],
    }})
}

fn film_frame(step: &Step, moment: &Moment, clock: Clock) -> Value {
    json!({
        "type": "screencast-frame",
        "pageId": PAGE,
        "sha1": format!("{}.jpeg", moment.name),
        "width": step.viewport.width,
        "height": step.viewport.height,
        "timestamp": clock.at(moment.time),
        "frameSwapWallTime": moment.time,
    })
}

fn console(line: &ConsoleLine, clock: Clock) -> Value {
    let numbered =
        line.location.rsplit_once(':').and_then(|(url, at)| Some((url, at.parse().ok()?)));
    let (url, number): (&str, u64) = numbered.unwrap_or((&line.location, 1));
    json!({
        "type": "console",
        "time": clock.at(line.time),
        "pageId": PAGE,
        "messageType": if line.level == Level::Info { json!("log") } else { json!(line.level) },
        "text": line.text,
        // With arguments, the viewer would take a `%c` in the text for a style.
        "args": [],
        "location": { "url": url, "lineNumber": number, "columnNumber": 0 },
    })
}
