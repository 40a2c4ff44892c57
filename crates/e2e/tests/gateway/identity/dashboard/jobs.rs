//! Jobs and schedules on the dashboard.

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
