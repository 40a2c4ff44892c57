//! Two gateways on one data folder, of which one is killed or stopped in mid-job.

use rustix::process::Signal;

use super::*;
use crate::approvals::sent;
use crate::session_count;

#[tokio::test]
async fn a_killed_gateways_jobs_are_interrupted_and_run_again_only_when_resumed() {
    let model = Model::start().await;
    let Desk { gateway: mut first, site, id } = desk(&model, &["--actions=allow"]).await;
    let host = site.host();
    let args = ["--allow", &host, "--actions=allow", "--rate-limit=0"];
    let mut second = with_model(&model, |variables| first.another(&args, variables));
    model.script("quince", [click("#save"), Say::Hang, Say::text("It was saved before.")]);
    model.script("damson", []);
    let running = queue(&first, &id, "quince").await;
    was_asked(&model, "quince", 2).await;
    let waiting = queue(&first, &id, "damson").await;
    assert_eq!(job(&second, &running).await["status"], "running");

    first.stop(Signal::KILL);
    let cut = reaches(&second, &running, "interrupted").await;
    assert_eq!(cut["result"]["steps"][0]["decision"]["action"], "click");
    reaches(&second, &waiting, "interrupted").await;
    let resume = format!("POST /agent/jobs/{running}/resume");
    refuses(&second, 404, &resume, Value::Null, "session_id").await;
    let session = second.open(json!({ "start_url": site.url("/own/desk") })).await;
    assert_eq!([model.asked("quince").len(), model.asked("damson").len()], [2, 0]);

    expect(&second, 202, &resume, json!({ "session_id": session })).await;
    assert_eq!(reaches(&second, &running, "completed").await["step_count"], 2);
    assert!(model.asked("quince")[2].to_string().contains("may have run"));
    assert_eq!(sent(&site).await, ["POST /sink/save"]);

    // A schedule's job outlives an orderly stop too, and then gets a new session.
    model.script("sloe", [Say::Hang, Say::text("Found.")]);
    let cron =
        expect(&second, 200, "POST /crons", json!({ "name": "Hedge", "goal": "sloe" })).await;
    let run = expect(&second, 202, &format!("POST /crons/{}/run", id_of(&cron)), Value::Null).await;
    let run = id_of(&run["queued_job"]);
    was_asked(&model, "sloe", 1).await;
    assert!(second.stop(Signal::TERM).success());
    let third = with_model(&model, |variables| second.another(&args, variables));
    reaches(&third, &run, "interrupted").await;
    let resume = format!("POST /agent/jobs/{run}/resume");
    eventually("it was resumed", async || third.rest(&resume, Value::Null).await.0 == 202).await;
    reaches(&third, &run, "completed").await;
    assert!(model.asked("sloe")[1].to_string().contains("may have run"));
    eventually("its session was closed", async || session_count(&third).await == 0).await;
}
