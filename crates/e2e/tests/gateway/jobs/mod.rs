//! Jobs and schedules, with a scripted model. The site's server says what they really did.

mod crashing;
mod queueing;
mod schedules;

use cloche_testkit::{Gateway, eventually};
use serde_json::{Value, json};

use crate::agents::click;
use crate::agents::model::{Model, Say};
use crate::approvals::{self, Desk};
use crate::get;

/// Calls `start` with the variables that point a gateway at `model`.
pub fn with_model(model: &Model, start: impl FnOnce(&[(&str, &str)]) -> Gateway) -> Gateway {
    let variables = model.env();
    let without_gemini = variables.iter().filter(|(name, _)| *name != "GEMINI_API_KEY");
    start(&Vec::from_iter(without_gemini.map(|(name, value)| (*name, value.as_str()))))
}

/// A session on the page of buttons that write.
async fn desk(model: &Model, more: &[&str]) -> Desk {
    let site = approvals::site().await;
    let host = site.host();
    let args = [&["--allow", &host, "--rate-limit=0"], more].concat();
    Desk::on(with_model(model, |variables| Gateway::start_with(&args, variables)), site).await
}

fn id_of(it: &Value) -> String {
    it["id"].as_str().unwrap_or_else(|| panic!("no id in {it}")).to_owned()
}

/// The answer to a call that must give `status`.
async fn expect(gateway: &Gateway, status: u16, line: &str, body: Value) -> Value {
    let (given, answer) = gateway.rest(line, body).await;
    assert_eq!(given, status, "{line}: {answer}");
    answer
}

async fn refuses(gateway: &Gateway, status: u16, line: &str, body: Value, says: &str) {
    let answer = expect(gateway, status, line, body).await;
    assert!(answer["error"]["message"].as_str().unwrap().contains(says), "{line}: {answer}");
}

async fn queue(gateway: &Gateway, session: &str, goal: &str) -> String {
    let line = format!("POST /sessions/{session}/agent/jobs/run");
    id_of(&expect(gateway, 202, &line, json!({ "provider": "openai", "goal": goal })).await)
}

async fn job(gateway: &Gateway, id: &str) -> Value {
    get(gateway, &format!("/agent/jobs/{id}")).await
}

/// The job, once it has `status`. Fails at once if it ends in another.
async fn reaches(gateway: &Gateway, id: &str, status: &str) -> Value {
    let mut found = Value::Null;
    eventually(&format!("the job was {status}"), async || {
        found = job(gateway, id).await;
        let open = ["queued", "running", "approval_required"];
        found["status"] == status || !open.iter().any(|it| found["status"] == *it)
    })
    .await;
    assert_eq!(found["status"], status, "{found:#}");
    found
}

pub async fn was_asked(model: &Model, word: &str, times: usize) {
    eventually("the model was asked", async || model.asked(word).len() >= times).await;
}

/// Whether a file of the database holds `text` as it is.
fn is_readable(gateway: &Gateway, text: &str) -> bool {
    crate::audit::stored_bytes_hold(gateway, text.as_bytes())
}
