//! Jobs and schedules on the dashboard.

use cloche_testkit::eventually;
use serde_json::{Value, json};

use super::person;
use crate::agents::model::{Model, Say};
use crate::identity::ok;
use crate::identity::tenants::{CHECKOUT, Tenants};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

#[tokio::test]
async fn a_person_follows_cancels_and_resumes_a_job_and_keeps_a_schedule() {
    let model = Model::start().await;
    let tenants = Tenants::with_model(&model);
    let session = tenants.open(CHECKOUT).await;
    let pay = Say::call("browser_click", json!({ "target": "#next" }));
    let paid = Say::text(&format!("I paid 84.00 for 12 jars. {MARKUP}"));
    model.script("Pay for", [Say::call("browser_snapshot", json!({})), Say::Hang, pay, paid]);
    model.script("Report the price", [Say::text("A jar costs 7.00.")]);
    let task = json!({ "provider": "claude", "goal": format!("Pay for the basket. {MARKUP}") });
    let line = format!("POST /sessions/{session}/agent/jobs/run");
    ok(&tenants.gateway, "agent", &line, task).await;
    crate::jobs::was_asked(&model, "Pay for", 2).await;

    person("jobs", &tenants.gateway.url, &[&tenants.site.url("/own/marmalade")]).await;
    assert_eq!(tenants.received().await, json!(["POST /sink/pay"]));
    assert_eq!(ok(&tenants.gateway, "operator", "GET /crons", Value::Null).await, json!([]));
}

#[tokio::test]
async fn a_run_that_falls_short_says_so_and_keeps_its_session_for_the_person_whom_it_needs() {
    let model = Model::start().await;
    let tenants = Tenants::with_model(&model);
    let (session, gateway) = (tenants.open(CHECKOUT).await, &tenants.gateway);
    let call = async |token, line: String, body| ok(gateway, token, &line, body).await;
    let (pay, look) = (
        || Say::call("browser_click", json!({ "target": "#next" })),
        || Say::call("browser_snapshot", json!({})),
    );
    model.script("Pay for", [look(), pay(), pay(), look()]);
    model.script(
        "Log in",
        [
            Say::call("browser_request_human_takeover", json!({ "timeout": 0 })),
            Say::text("Thank you."),
        ],
    );
    let task = json!({ "provider": "claude", "goal": "Pay for the basket.", "max_steps": 2 });
    let job = call("agent", format!("POST /sessions/{session}/agent/jobs/run"), task).await;
    let id = job["id"].as_str().unwrap();
    let reaches = async |status: &str| {
        let read = async || call("agent", format!("GET /agent/jobs/{id}"), Value::Null).await;
        eventually(status, async || read().await["status"] == status).await;
        read().await
    };

    // It is at its last step, so only a new count lets it ask again.
    reaches("approval_required").await;
    for verb in ["cancel", "resume"] {
        call("agent", format!("POST /agent/jobs/{id}/{verb}"), json!({})).await;
    }
    crate::jobs::was_asked(&model, "Pay for", 3).await;
    let approval = reaches("approval_required").await["approval_id"].take();
    call("operator", format!("POST /approvals/{}/reject", approval.as_str().unwrap()), json!({}))
        .await;
    assert_eq!(reaches("completed").await["outcome"], "max_steps_reached");

    let schedule =
        call("operator", "POST /crons".into(), json!({ "name": "Login", "goal": "Log in" })).await;
    person("unfinished", &gateway.url, &[id, &session]).await;
    let runs = format!("GET /crons/{}/runs", schedule["id"].as_str().unwrap());
    let kept = call("operator", runs, Value::Null).await[0]["session_id"].take();
    let read = async || {
        call("operator", format!("GET /sessions/{}", kept.as_str().unwrap()), Value::Null).await
    };
    eventually("the job closed its session", async || read().await["status"] == "closed").await;
    let taken =
        call("operator", "GET /audit/events?event_type=takeover&status=taken".into(), Value::Null)
            .await;
    assert_eq!((&taken[0]["session_id"], tenants.received().await), (&kept, Value::Null));
}
