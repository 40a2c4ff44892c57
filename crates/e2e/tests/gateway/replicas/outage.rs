//! The real binary on PostgreSQL and a bucket: a crash of the database, and the commands beside it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use cloche_testkit::servers::{Postgres, S3};
use cloche_testkit::{Gateway, Site, cloche, eventually};
use serde_json::{Value, json};

use crate::approvals::sent;
use crate::get;

const OLD_KEY: &str = "the-key-that-is-to-be-retired-now";
const NEW_KEY: &str = "the-key-that-is-to-take-its-place";

/// Gives the exit code, and all that it printed.
fn run(args: &[&str], variables: &[(&str, &str)], keys: &str) -> (i32, String) {
    let (mut command, data) = (cloche(), tempfile::tempdir().unwrap());
    command.args(args).envs(variables.iter().copied()).env("CLOCHE_DATA_DIR", data.path());
    let output = command.envs((!keys.is_empty()).then_some(("CLOCHE_ENCRYPTION_KEY", keys)));
    let output = output.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!said.contains(Postgres::PASSWORD), "{said}");
    (output.status.code().unwrap(), said)
}

/// Navigates without pause while the database crashes and comes back. Gives each call's answer.
async fn calls_across_a_crash(
    gateway: &Gateway,
    (site, id): (&Site, &str),
    server: &mut Postgres,
) -> Vec<(u16, Value)> {
    let (passed, failed, done) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let calls = async {
        let (line, mut answers) = (format!("POST /sessions/{id}/actions/navigate"), Vec::new());
        while !done.load(SeqCst) {
            let url = site.url(&format!("/own/call?{}", answers.len()));
            let answer = gateway.rest(&line, json!({ "url": url })).await;
            (if answer.0 == 200 { &passed } else { &failed }).fetch_add(1, SeqCst);
            answers.push(answer);
        }
        answers
    };
    let faults = async {
        eventually("calls pass", async || passed.load(SeqCst) >= 3).await;
        server.crash();
        eventually("calls fail", async || failed.load(SeqCst) >= 3).await;
        gateway.ok(id, "browser_snapshot", json!({})).await;
        server.come_back();
        let before = passed.load(SeqCst);
        eventually("calls pass again", async || passed.load(SeqCst) >= before + 3).await;
        done.store(true, SeqCst);
    };
    tokio::join!(calls, faults).0
}

#[tokio::test]
async fn no_call_runs_unrecorded_across_a_database_crash_and_the_commands_work_on_postgresql() {
    let (site, mut server, s3) = (Site::start(), Postgres::start(None), S3::shared().env());
    let page = "<script>const call = new XMLHttpRequest();
        call.open('GET', '/sink/' + location.search.slice(1), false); call.send()</script>";
    cloche_testkit::http().put(site.url("/own/call")).body(page).send().await.unwrap();
    let url_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&url_file, format!("\u{feff}{}\r\n", server.database())).unwrap();
    let mut variables = Vec::from_iter(s3.iter().map(|(name, value)| (*name, value.as_str())));
    variables.push(("CLOCHE_DATABASE_URL_FILE", url_file.path().to_str().unwrap()));
    let assert_says = |args: &[&str], keys: &str, code: i32, words: &str| {
        let (exit, said) = run(args, &variables, keys);
        assert!(exit == code && said.contains(words), "{args:?} gave {exit}: {said}");
    };
    let serve = |keys: &str| {
        let args = ["--allow", &site.host()];
        Gateway::start_with(&args, &[&variables[..], &[("CLOCHE_ENCRYPTION_KEY", keys)]].concat())
    };
    assert_says(&["mcp"], "", 1, "Set CLOCHE_ENCRYPTION_KEY");
    assert_says(&["keys", "rotate"], OLD_KEY, 2, "there is none");

    let gateway = serve(OLD_KEY);
    let id = gateway.open(json!({})).await;
    let answers = calls_across_a_crash(&gateway, (&site, &id), &mut server).await;
    let started = "/audit/events?action=browser_navigate&status=started&limit=1000";
    let (started, arrived) = (get(&gateway, started).await.to_string(), sent(&site).await);
    for (number, (status, answer)) in answers.iter().enumerate() {
        let times = arrived.iter().filter(|it| **it == format!("GET /sink/{number}")).count();
        if *status == 200 {
            assert!(times == 1 && started.contains(&format!("/own/call?{number}\"")), "{number}");
        } else {
            assert!(times == 0 && answer.to_string().contains("store: the database"), "{answer}");
        }
    }
    gateway.rest(&format!("POST /sessions/{id}/screenshot"), json!({})).await;
    gateway.rest(&format!("DELETE /sessions/{id}"), Value::Null).await;
    let metrics = gateway.request(reqwest::Method::GET, "/metrics").send().await.unwrap();
    let (metrics, errors) = (metrics.text().await.unwrap(), "errors_total{part=\"database\"} ");
    assert!(metrics.contains(errors) && !metrics.contains(&format!("{errors}0")), "{metrics}");
    assert!(!gateway.log().contains(Postgres::PASSWORD));
    assert!(!gateway.data_dir().join("store/cloche.db").exists());
    assert_says(&["audit", "verify"], OLD_KEY, 0, "is whole");
    assert_says(&["policy", "suggest"], "", 0, "127.0.0.1");
    drop(gateway);

    assert_says(&["keys", "rotate"], &format!("{NEW_KEY},{OLD_KEY}"), 0, "sealed 1 files");
    assert_says(&["audit", "verify"], NEW_KEY, 0, "is whole");
    let gateway = serve(NEW_KEY);
    let file = gateway.request(reqwest::Method::GET, &format!("/artifacts/{id}/screenshot-1.png"));
    assert!(file.send().await.unwrap().bytes().await.unwrap().starts_with(b"\x89PNG"));
    drop(gateway);
    server.crash();
    assert_says(&["mcp"], NEW_KEY, 1, "Connection refused");
}
