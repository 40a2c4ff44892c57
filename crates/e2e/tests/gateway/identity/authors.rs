//! Whom a schedule acts as, and when it stops.

use cloche_testkit::{Gateway, eventually};
use serde_json::{Value, json};

use super::provider::Provider;
use super::{file, oidc, ok, send, status};
use crate::agents::click;
use crate::agents::model::{Model, Say};
use crate::approvals::{sent, site};
use crate::jobs::with_model;

const BOB: &str = "bob name=bob role=operator\n";

async fn refusal(gateway: &Gateway, token: &str, cron: &str) -> String {
    let response = send(gateway, token, &format!("POST {cron}/run")).await;
    assert_eq!(response.status(), 403);
    response.text().await.unwrap()
}

async fn create(gateway: &Gateway, token: &str, new: Value) -> String {
    format!("/crons/{}", ok(gateway, token, "POST /crons", new).await["id"].as_str().unwrap())
}

#[tokio::test]
async fn only_an_edit_of_what_it_does_changes_whom_it_acts_as_and_revoking_them_stops_it() {
    let (site, model) = (site().await, Model::start().await);
    let (tokens, host) = (file(&format!("ada name=ada role=operator\n{BOB}")), site.host());
    let flags = ["--allow", &host, "--token-file", tokens.to_str().unwrap()];
    let gateway = &with_model(&model, |variables| Gateway::start_with(&flags, variables));
    model.script("quince", [click("#pay"), Say::text("Paid.")]);
    let new = json!({ "name": "Pay", "goal": "quince", "start_url": site.url("/own/desk") });
    let cron = create(gateway, "ada", new).await;
    let edit = async |body| ok(gateway, "bob", &format!("PATCH {cron}"), body).await;
    for body in [json!({ "enabled": false }), json!({ "name": "Pay them", "goal": "quince" })] {
        edit(body).await;
    }

    ok(gateway, "ada", &format!("POST {cron}/run"), Value::Null).await;
    let inbox = async || ok(gateway, "ada", "GET /approvals", Value::Null).await;
    eventually("the payment was held", async || inbox().await != json!([])).await;
    let approval = inbox().await[0].take();
    assert_eq!(approval["requester"], "token:ada");
    let approve = format!("POST /approvals/{}/approve", approval["id"].as_str().unwrap());
    assert_eq!((status(gateway, "ada", &approve).await, sent(&site).await.len()), (403, 0));
    assert_eq!(status(gateway, "bob", &approve).await, 200);
    let now = async || ok(gateway, "bob", &format!("GET {cron}"), Value::Null).await;
    eventually("the run ended", async || now().await["last_status"] == "completed").await;
    assert_eq!(sent(&site).await, ["POST /sink/payment"]);

    file(BOB).persist(&tokens).unwrap();
    eventually("it stopped", async || now().await["stopped"].is_string()).await;
    assert!(refusal(gateway, "bob", &cron).await.contains("token:ada"));
    assert!(edit(json!({ "enabled": true })).await["stopped"].is_string());
    assert!(edit(json!({ "goal": "damson" })).await["stopped"].is_null());
    model.script("damson", [Say::text("Nothing to do.")]);
    assert_eq!(status(gateway, "bob", &format!("POST {cron}/run")).await, 202);
}

#[tokio::test]
async fn an_author_whose_revocation_cannot_be_known_must_renew_it() {
    let (provider, model, tokens) = (Provider::start(), Model::start().await, file(BOB));
    let flags = ["--schedule-renewal=5s", "--token-file", tokens.to_str().unwrap()];
    let gateway = &with_model(&model, |variables| provider.gateway_with(&flags, variables));
    let ada = oidc::forge(&provider, gateway, json!({})).await;
    let cron = create(gateway, &ada, json!({ "name": "Look", "goal": "sloe" })).await;
    let save = async |token: &str| ok(gateway, token, &format!("PATCH {cron}"), json!({})).await;
    eventually("it lapsed", async || save("bob").await["stopped"].is_string()).await;
    assert!(refusal(gateway, "bob", &cron).await.contains("renew"));

    let renewed = save(&ada).await;
    assert!(renewed["stopped"].is_null() && renewed["renew_by"].is_string(), "{renewed}");
    model.script("sloe", [Say::text("Seen.")]);
    assert_eq!(status(gateway, "bob", &format!("POST {cron}/run")).await, 202);
}
