//! Opens a real session in a cluster, as `kubectl` would, and removes it.

use std::time::Duration;

use cloche_api::{BrowserSession, ISOLATED, READY};
use kube::api::{ApiResource, DeleteParams, DynamicObject, PostParams};
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::cluster::{api, ask, condition, refused, said};
use crate::report::{Problem, Report, problem, text};

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(crate) async fn run(
    client: &Client,
    namespace: &str,
    policy: &str,
    within: Duration,
    report: &mut Report,
) -> Option<()> {
    let sessions = api::<BrowserSession>(client, namespace);
    // The TTL removes it even if this process is killed.
    let spec = json!({ "policy": policy, "ttl": format!("{}s", within.as_secs() + 60) });
    let mut session = DynamicObject::new("", &ApiResource::erase::<BrowserSession>(&()));
    (session.metadata.name, session.metadata.generate_name) = (None, Some("doctor-".into()));
    let session = session.data(json!({ "spec": spec }));
    let created = ask(sessions.create(&PostParams::default(), &session)).await;
    let name = report.need("session", created)?.name_any();

    if let Some(session) = report.need("session", ready(&sessions, &name, within).await) {
        let browser = text(&session["status"]["browser"]);
        report.ok("session", format_args!("{namespace}/{name} runs {browser}"));
        match condition(&session, ISOLATED) {
            Some(it) if it["status"] == "True" => report.ok("isolation", "NetworkPolicy holds it"),
            other => report.warn(
                "isolation",
                other.map_or("it is not proven".into(), said),
                "Set isolationProof=true, on a cluster that enforces NetworkPolicy.",
            ),
        }
    }
    let deleted = ask(sessions.delete(&name, &DeleteParams::default())).await;
    report.note("session", deleted.map(|_| format!("{namespace}/{name} was removed")))
}

async fn ready(
    sessions: &Api<DynamicObject>,
    name: &str,
    within: Duration,
) -> Result<Value, Problem> {
    let deadline = Instant::now() + within;
    loop {
        let gone = || problem(format!("{name} was deleted"), "See why, with: kubectl get events");
        let session = ask(sessions.get_opt(name)).await?.ok_or_else(gone)?.data;
        let is_over = session["status"]["phase"] == "Failed" || Instant::now() > deadline;
        match condition(&session, READY) {
            Some(ready) if ready["status"] == "True" => return Ok(session),
            Some(ready) if is_over => return Err(refused(ready)),
            None if is_over => {
                let what = "no controller has looked at it";
                return Err(problem(what, "See the controller's log, or raise --open-timeout."));
            }
            _ => sleep(BETWEEN_LOOKS).await,
        }
    }
}
