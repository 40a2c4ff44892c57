//! Asking Chromium, and the scripts of `page/logins/`, about what is stored.

use std::time::Duration;

use cloche_protocol::{Code, Failure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::state::Browser;
use crate::text::{clip, field};

pub const STEP_DEADLINE: Duration = Duration::from_secs(20);
const RUN_TASK: &str = concat!(
    "(task, request) => { 'use strict';\n",
    include_str!("../../page/logins/values.js"),
    include_str!("../../page/logins/databases.js"),
    include_str!("../../page/logins/storage.js"),
    "return runTask(task, request); }"
);

#[derive(Clone)]
pub struct Context {
    pub session: String,
    pub id: i64,
}

/// The caller bounds the wait.
pub async fn run_task<T: DeserializeOwned>(
    browser: &Browser,
    context: &Context,
    task: &str,
    request: &str,
) -> Result<T, Failure> {
    let call = json!({
        "functionDeclaration": RUN_TASK,
        "executionContextId": context.id,
        "arguments": [{ "value": task }, { "value": request }],
        "awaitPromise": true,
        "returnByValue": true,
    });
    let answer = browser.cdp.send_raw(&context.session, "Runtime.callFunctionOn", call).await?;
    let result = &answer["result"]["value"];
    match field(result, "error") {
        "" => serde_json::from_str(field(result, "json"))
            .map_err(|_| Failure::new(Code::Internal, "the page's answer cannot be read.")),
        "TooLarge" => Err(super::save::too_large()),
        name => Err(Failure::new(
            Code::Unavailable,
            format!(
                "Chromium gave the error {}. Try again, or leave this site out.",
                clip(name, 60)
            ),
        )),
    }
}

pub async fn ask(
    browser: &Browser,
    session: &str,
    method: &str,
    params: Value,
) -> Result<Value, Failure> {
    let answer = timeout(STEP_DEADLINE, browser.cdp.send_raw(session, method, params)).await;
    Ok(answer.map_err(|_| too_slow())??)
}

pub fn too_slow() -> Failure {
    let problem = format!(
        "no answer came within {STEP_DEADLINE:?}. A page that is hung or shows a dialog may be \
         holding it: answer, reload or close that page, and try again."
    );
    Failure::new(Code::Timeout, problem)
}
