//! The tools of the Diagnostics grant: what they find, their limits, and what they keep hidden.

mod hiding;
mod limits;
mod measuring;

use serde_json::{Value, json};

use crate::page::Page;

async fn start(page: &Page, tool: &str) {
    page.ok(tool, json!({ "action": "start", "seconds": 300 })).await;
}

async fn stop(page: &Page, tool: &str) -> String {
    page.ok(tool, json!({ "action": "stop" })).await
}

/// The capture that a reply names.
async fn capture(page: &Page, reply: &str) -> Value {
    let name = reply.split("File: \"").nth(1).and_then(|rest| rest.split('"').next());
    let response = page.fetch(name.unwrap_or_else(|| panic!("no file in {reply}"))).await;
    assert_eq!(response.status(), 200);
    response.json().await.unwrap()
}

#[track_caller]
fn line_with<'a>(text: &'a str, part: &str) -> &'a str {
    let found = text.lines().find(|line| line.contains(part));
    found.unwrap_or_else(|| panic!("{part:?} is missing from:\n{text}"))
}

/// The number of the first script whose line in the list holds `part`.
#[track_caller]
fn script_number(list: &str, part: &str) -> u64 {
    let rows = list.split_once("address:\n").unwrap().1;
    line_with(rows, part).split(' ').next().unwrap().parse().unwrap()
}
