//! What a person's input needs from inside the page: its passwords, and its clipboard events.

use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use crate::state::Browser;

const ASSIST: &str = include_str!("../../page/live/person.js");
const ASSIST_DEADLINE: Duration = Duration::from_secs(2);

/// Runs a task of `person.js` in each frame of the active tab. `prepare` and `finish` give the
/// passwords that the frames hold, which are hidden from then on in case the site echoes one.
pub async fn assist(browser: &Browser, task: &str, text: &str) -> Vec<String> {
    let is_blocked = browser.read(|state| !state.modals.dialogs.is_empty());
    let documents =
        if is_blocked { Vec::new() } else { browser.read(|state| state.tabs.documents()) };
    let calls = documents.iter().map(|document| {
        let call = json!({
            "functionDeclaration": ASSIST,
            "uniqueContextId": document.id,
            "arguments": [{ "value": { "task": task, "text": text } }],
            "returnByValue": true,
        });
        timeout(
            ASSIST_DEADLINE,
            browser.cdp.send_raw(&document.session, "Runtime.callFunctionOn", call),
        )
    });
    let answers = futures::future::join_all(calls).await.into_iter().flatten().flatten();
    let texts = answers.flat_map(|mut answer| {
        serde_json::from_value::<Vec<String>>(answer["result"]["value"].take()).unwrap_or_default()
    });
    let texts: Vec<_> = texts.collect();
    if ["prepare", "finish"].contains(&task) {
        browser.update(|state| texts.iter().for_each(|text| state.secrets.hide_for_person(text)));
    }
    texts
}
