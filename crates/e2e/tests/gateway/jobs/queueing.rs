//! A job's life in a gateway that stays up.

use cloche_testkit::DEADLINE;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::*;
use crate::approvals::sent;
use crate::session_count;

#[tokio::test]
async fn one_worker_serves_jobs_that_wait_for_approval_fail_are_cancelled_and_are_resumed() {
    let model = Model::start().await;
    let slow_site = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let allow = format!("--allow={}", slow_site.local_addr().unwrap());
    let desk = desk(&model, &["--job-workers=1", &allow]).await;
    bad_requests_leave_no_job(&desk).await;
    a_held_write_frees_the_worker_and_is_sent_once_approved(&model, &desk).await;
    a_rejected_write_is_told_to_the_model(&model, &desk).await;
    a_cancelled_jobs_approval_closes(&model, &desk).await;
    a_cancelled_or_failed_job_goes_on_when_resumed(&model, &desk).await;

    let gateway = &desk.gateway;
    assert!(is_readable(gateway, &desk.id) && !is_readable(gateway, "quince"));
    let listed = get(gateway, "/agent/jobs?status=completed&limit=2").await;
    assert_eq!([&listed[0]["request"]["goal"], &listed[1]["request"]["goal"]], ["medlar", "sloe"]);
    assert!(listed[0]["result"].is_null() && listed[2].is_null(), "{listed}");
    a_job_cancelled_while_its_session_opens_leaves_none(&model, &desk, slow_site).await;
}

async fn bad_requests_leave_no_job(Desk { gateway, id, .. }: &Desk) {
    let line = format!("POST /sessions/{id}/agent/jobs/run");
    for (status, body, says) in [
        (400, json!({ "provider": "oracle", "goal": "Go" }), "openai, claude or gemini"),
        (503, json!({ "provider": "gemini", "goal": "Go" }), "GEMINI_API_KEY"),
        (400, json!({ "provider": "openai" }), "goal"),
        (400, json!({ "provider": "openai", "goal": "Go", "max_steps": 101 }), "max_steps"),
    ] {
        refuses(gateway, status, &line, body, says).await;
    }
    let task = json!({ "provider": "openai", "goal": "Go" });
    expect(gateway, 404, "POST /sessions/s-0123456789ab/agent/jobs/run", task).await;
    refuses(gateway, 404, "GET /agent/jobs/none", Value::Null, "no such job").await;
    refuses(gateway, 400, "GET /agent/jobs?status=asleep", Value::Null, "status").await;
    assert_eq!(get(gateway, "/agent/jobs").await, json!([]));
}

async fn a_held_write_frees_the_worker_and_is_sent_once_approved(model: &Model, desk: &Desk) {
    let gateway = &desk.gateway;
    model.script("quince", [click("#save"), Say::text("The quince is saved.")]);
    model.script("damson", [Say::text("Next in line.")]);
    model.script("rowan", [Say::call("browser_snapshot", json!({}))]);
    let held = queue(gateway, &desk.id, "Save the quince").await;
    let approval =
        json!({ "id": reaches(gateway, &held, "approval_required").await["approval_id"] });
    let behind = queue(gateway, &desk.id, "damson").await;

    let other = gateway.open(json!({})).await;
    let line = format!("POST /sessions/{other}/agent/jobs/step");
    let step = expect(gateway, 202, &line, json!({ "provider": "claude", "goal": "rowan" })).await;
    let step = reaches(gateway, &id_of(&step), "completed").await;
    assert_eq!([&step["kind"], &step["result"]["decision"]["action"]], ["agent_step", "snapshot"]);
    assert_eq!(job(gateway, &behind).await["status"], "queued", "a session's jobs take turns");
    assert_eq!(sent(&desk.site).await, [""; 0]);

    desk.must(&approval, "approve").await;
    let done = reaches(gateway, &held, "completed").await;
    assert_eq!([&done["outcome"], &done["answer"]], ["done", "The quince is saved."]);
    assert_eq!(done["usage"]["requests"], 2);
    let steps = done["result"]["steps"].as_array().unwrap();
    assert!(steps.iter().any(|it| it["execution"]["outcome"]["status"] == 200), "{done:#}");
    assert_eq!(done["result"]["steps"].as_array().unwrap().len(), done["step_count"]);
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
    reaches(gateway, &behind, "completed").await;
    for verb in ["cancel", "resume"] {
        refuses(gateway, 409, &format!("POST /agent/jobs/{held}/{verb}"), Value::Null, "job").await;
    }

    let events = get(gateway, "/audit/events?event_type=job&after=0").await;
    let own = events.as_array().unwrap().iter().filter(|it| it["details"]["job_id"] == *held);
    let statuses = Vec::from_iter(own.map(|event| event["status"].as_str().unwrap()));
    assert_eq!(statuses, ["queued", "running", "approval_required", "running", "completed"]);
}

async fn a_rejected_write_is_told_to_the_model(model: &Model, desk: &Desk) {
    model.script("bullace", [click("#pay"), Say::text("It was refused.")]);
    let id = queue(&desk.gateway, &desk.id, "bullace").await;
    let held = reaches(&desk.gateway, &id, "approval_required").await;
    desk.must(&json!({ "id": held["approval_id"] }), "reject").await;
    reaches(&desk.gateway, &id, "completed").await;
    assert!(model.asked("bullace")[1].to_string().contains("reject"));
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
}

async fn a_cancelled_jobs_approval_closes(model: &Model, desk: &Desk) {
    model.script("whitebeam", [click("#other")]);
    let id = queue(&desk.gateway, &desk.id, "whitebeam").await;
    let held = reaches(&desk.gateway, &id, "approval_required").await;
    expect(&desk.gateway, 200, &format!("POST /agent/jobs/{id}/cancel"), Value::Null).await;
    let approval = json!({ "id": held["approval_id"] });
    assert_eq!(desk.status(&approval).await, "closed");
    desk.refuses(&approval, "approve", "approval_closed").await;
}

async fn a_cancelled_or_failed_job_goes_on_when_resumed(model: &Model, desk: &Desk) {
    let gateway = &desk.gateway;
    let look = Say::call("browser_snapshot", json!({}));
    model.script("sloe", [look.clone(), Say::Hang, Say::text("Found.")]);
    model.script("medlar", [look, Say::Error { status: 401, retry_after: None }, Say::text("Ok.")]);
    let stuck = queue(gateway, &desk.id, "sloe").await;
    let failing = queue(gateway, &desk.id, "medlar").await;
    was_asked(model, "sloe", 2).await;
    assert_eq!(job(gateway, &stuck).await["step_count"], 1, "a step is stored as it ends");
    expect(gateway, 200, &format!("POST /agent/jobs/{stuck}/cancel"), Value::Null).await;

    // The only worker has let go of the first.
    let failed = reaches(gateway, &failing, "failed").await;
    assert!(failed["error"].is_string() && failed["resumable"] == true, "{failed:#}");
    assert_eq!(failed["result"]["steps"][0]["decision"]["action"], "snapshot");
    assert_eq!(job(gateway, &stuck).await["status"], "cancelled");
    for id in [stuck, failing] {
        expect(gateway, 202, &format!("POST /agent/jobs/{id}/resume"), Value::Null).await;
        let done = reaches(gateway, &id, "completed").await;
        assert!(done["error"].is_null() && done["outcome"] == "done", "{done:#}");
        assert_eq!(done["result"]["steps"][0]["decision"]["action"], "snapshot");
    }
}

async fn a_job_cancelled_while_its_session_opens_leaves_none(
    model: &Model,
    Desk { gateway, id, .. }: &Desk,
    slow_site: TcpListener,
) {
    let before = session_count(gateway).await;
    let start_url = format!("http://{}/", slow_site.local_addr().unwrap());
    let new = json!({ "name": "Slow", "goal": "Wait", "start_url": start_url });
    let cron = id_of(&expect(gateway, 200, "POST /crons", new).await);
    let run = expect(gateway, 202, &format!("POST /crons/{cron}/run"), Value::Null).await;
    let (mut visit, _) = timeout(DEADLINE, slow_site.accept()).await.unwrap().unwrap();
    let cancel = format!("POST /agent/jobs/{}/cancel", id_of(&run["queued_job"]));
    expect(gateway, 200, &cancel, Value::Null).await;

    // This shows that the only worker has let go.
    model.script("hawthorn", [Say::text("Free.")]);
    reaches(gateway, &queue(gateway, id, "hawthorn").await, "completed").await;
    let _ = visit.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi").await;
    drop((visit, slow_site));
    eventually("its session was closed", async || session_count(gateway).await == before).await;
}
