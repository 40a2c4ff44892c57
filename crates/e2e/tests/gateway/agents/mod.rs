//! Built-in agents, with a scripted model. The site's server says what they really did.

mod apis;
mod clis;
mod confined;
pub mod model;
mod requests;
mod vendors;

use cloche_testkit::{Gateway, Site};
use model::{Model, Say};
use serde_json::{Value, json};

use crate::approvals::{self, Desk};

const PROVIDERS: [&str; 3] = ["openai", "claude", "gemini"];

/// A session on the page of buttons that write, in a gateway that has `variables`.
async fn desk_with(variables: &[(&str, String)], args: &[&str]) -> Desk {
    desk_on(approvals::site().await, variables, args).await
}

async fn desk_on(site: Site, variables: &[(&str, String)], args: &[&str]) -> Desk {
    let variables = Vec::from_iter(variables.iter().map(|(name, value)| (*name, value.as_str())));
    let gateway = Gateway::start_with(&[&["--allow", &site.host()], args].concat(), &variables);
    Desk::on(gateway, site).await
}

async fn desk(args: &[&str]) -> (Model, Desk) {
    let model = Model::start().await;
    let desk = desk_with(&model.env(), args).await;
    (model, desk)
}

/// The same, with a second policy named `masked` that has this `redaction`, and a session under it.
async fn masked_desk(redaction: &str, args: &[&str], page: &str) -> (Model, Desk, String) {
    let (model, site) = (Model::start().await, approvals::site().await);
    let file = tempfile::NamedTempFile::new().unwrap();
    let head = "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {name: masked}";
    let egress = format!("{{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}", site.port);
    std::fs::write(&file, format!("{head}\nspec: {{egress: {egress}, redaction: {redaction}}}"))
        .unwrap();
    site.put("masked", page).await;
    let args = [&["--policy", file.path().to_str().unwrap()], args].concat();
    let start = json!({ "policy": "masked", "start_url": site.url("/own/masked") });
    let desk = desk_on(site, &model.env(), &args).await;
    let masked = desk.gateway.open(start).await;
    (model, desk, masked)
}

pub fn click(target: &str) -> Say {
    Say::call("browser_click", json!({ "target": target }))
}

/// `extent` is `step` or `run`.
async fn post(desk: &Desk, extent: &str, body: Value) -> (u16, Value) {
    desk.gateway.rest(&format!("POST /sessions/{}/agent/{extent}", desk.id), body).await
}

/// A run that must end in `status`.
async fn run(desk: &Desk, body: Value, status: &str) -> Value {
    let (code, run) = post(desk, "run", body).await;
    assert_eq!((code, run["status"].as_str()), (200, Some(status)), "{run:#}");
    run
}

#[track_caller]
fn assert_holds(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no {words:?} in {value:#}");
}
