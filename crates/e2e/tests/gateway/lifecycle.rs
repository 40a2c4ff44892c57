//! Local sessions start private, end on time, and leave nothing behind.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cloche_testkit::{Gateway, NO_WARM_BROWSER, eventually};
use reqwest::Method;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::rpc::{OLD, Rpc, opened};
use crate::{session_count, shop};

/// The processes whose command line names a session folder of this gateway, so it started them, and
/// their descendants.
fn processes(gateway: &Gateway) -> Vec<(i32, String)> {
    let folder = format!("{}/cloche-", gateway.data_dir().display());
    let read = |entry: fs::DirEntry| {
        let [line, stat] = ["cmdline", "stat"].map(|it| fs::read_to_string(entry.path().join(it)));
        let parent: i32 = stat.ok()?.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        Some((entry.file_name().to_str()?.parse().ok()?, (parent, line.ok()?)))
    };
    let all: HashMap<i32, _> = fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect();
    let is_ours = |pid| {
        let mut lineage = std::iter::successors(all.get(pid), |(parent, _)| all.get(parent));
        lineage.any(|(_, line)| line.contains(&folder))
    };
    all.iter().filter(|(pid, _)| is_ours(*pid)).map(|(pid, it)| (*pid, it.1.clone())).collect()
}

fn child(gateway: &Gateway) -> i32 {
    processes(gateway).iter().find(|(_, line)| line.contains("--child")).unwrap().0
}

/// Signals those of them whose command line holds `part`.
pub fn kill_processes(gateway: &Gateway, part: &str, signal: Signal) {
    let found = Vec::from_iter(processes(gateway).into_iter().filter(|it| it.1.contains(part)));
    assert!(!found.is_empty(), "no process has {part}");
    for (pid, _) in found {
        let _ = kill_process(Pid::from_raw(pid).unwrap(), signal);
    }
}

fn is_clean(gateway: &Gateway) -> bool {
    processes(gateway).is_empty() && gateway.session_folders().is_empty()
}

fn everything_in(folder: &Path) -> Vec<(PathBuf, fs::Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    let with_contents = |(path, about): (PathBuf, fs::Metadata)| {
        let contents = if about.is_dir() { everything_in(&path) } else { Vec::new() };
        contents.into_iter().chain([(path, about)])
    };
    entries.flat_map(with_contents).collect()
}

#[tokio::test]
async fn a_session_is_private_to_its_user_and_gone_once_closed() {
    let gateway = Gateway::start_with(
        &[NO_WARM_BROWSER],
        &[("CLOCHE_TOKEN", "hidden-1"), ("OTHER_KEY", "hidden-2")],
    );
    let id = gateway.open(json!({})).await;
    assert_eq!(gateway.rest(&format!("POST /sessions/{id}/screenshot"), json!({})).await.0, 200);

    let found = everything_in(gateway.data_dir());
    assert!(found.iter().any(|(path, _)| path.extension().is_some_and(|it| it == "png")));
    for (path, about) in found.iter().filter(|(_, about)| !about.is_symlink()) {
        assert_eq!(about.permissions().mode() & 0o077, 0, "{}", path.display());
    }
    let environment = fs::read_to_string(format!("/proc/{}/environ", child(&gateway))).unwrap();
    assert!(environment.contains("PATH="));
    assert!(!environment.contains("hidden-") && !environment.contains("CLOCHE_"));

    let (_, session) = gateway.rest(&format!("GET /sessions/{id}"), Value::Null).await;
    let sandbox = if rustix::process::geteuid().is_root() { "None" } else { "Chromium" };
    assert_eq!(session["isolation"], json!({ "network_policy": false, "sandbox": sandbox }));

    assert_eq!(gateway.rest(&format!("DELETE /sessions/{id}"), Value::Null).await.0, 200);
    eventually("nothing was left", async || is_clean(&gateway)).await;
}

#[tokio::test]
async fn the_ttl_ends_a_session_that_is_in_use_and_none_may_ask_for_more() {
    let gateway = Gateway::with_policy("{limits: {ttl: 15s}}", &[NO_WARM_BROWSER]);
    let id = gateway.open(json!({ "ttl": "1h" })).await;
    let ended = async || {
        let result = gateway.call(&id, "browser_wait_for", json!({ "time": 0.5 })).await;
        result.text.starts_with("session_not_found")
    };
    assert!(!ended().await);
    eventually("the session expired", ended).await;
    eventually("nothing was left", async || is_clean(&gateway)).await;
}

#[tokio::test]
async fn calls_keep_a_session_alive_and_listing_it_does_not() {
    let gateway = Gateway::with_policy("{limits: {idleTimeout: 4s}}", &[NO_WARM_BROWSER]);
    let rpc = Rpc::connect(&gateway.url, OLD).await;
    opened(&rpc.call("browser_wait_for", json!({ "time": 6 })).await);
    assert!(rpc.call("browser_snapshot", json!({})).await.starts_with("Page: "));
    eventually("the session idled out", async || session_count(&gateway).await == 0).await;
    eventually("nothing was left", async || is_clean(&gateway)).await;
    opened(&rpc.call("browser_snapshot", json!({})).await);
}

#[tokio::test]
async fn max_sessions_holds_when_callers_race() {
    let gateway = Gateway::with_policy("{limits: {maxSessions: 2}}", &[]);
    let opening = (0..5).map(|_| gateway.rest("POST /sessions", json!({})));
    let mut answers = futures::future::join_all(opening).await;
    answers.sort_by_key(|(status, _)| *status);
    assert_eq!(Vec::from_iter(answers.iter().map(|it| it.0)), [200, 200, 429, 429, 429]);
    assert_eq!(answers[4].1["error"]["code"], "limit_exceeded");
    gateway.ok(answers[0].1["id"].as_str().unwrap(), "browser_close", json!({})).await;
    gateway.open(json!({})).await;
}

#[tokio::test]
async fn a_dead_browser_shows_as_failed_and_its_connection_gets_a_new_one() {
    let gateway = Gateway::start(&[NO_WARM_BROWSER]);
    let rpc = Rpc::connect(&gateway.url, OLD).await;
    let id = opened(&rpc.call("browser_snapshot", json!({})).await);
    kill_process(Pid::from_raw(child(&gateway)).unwrap(), Signal::KILL).unwrap();
    eventually("nothing was left", async || is_clean(&gateway)).await;

    let failure = gateway.fails(&id, "browser_snapshot", json!({}), "session_failed").await;
    assert!(failure.contains("SIGKILL"), "{failure}");
    assert_eq!(
        gateway.rest(&format!("GET /sessions/{id}"), Value::Null).await.1["status"],
        "failed"
    );
    let fresh = rpc.call("browser_snapshot", json!({})).await;
    assert!(opened(&fresh) == id && fresh.contains("The last browser failed"), "{fresh}");
    let ending = crate::get(&gateway, "/audit/events?event_type=session&status=failed").await;
    assert!(ending[0]["details"]["reason"].as_str().unwrap().contains("SIGKILL"), "{ending}");
}

#[tokio::test]
async fn a_browser_that_cannot_start_says_why_and_leaves_no_session() {
    let script = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&script, "#!/bin/sh\necho 'libnss3.so is missing' >&2\nexit 127\n").unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).unwrap();
    let gateway = Gateway::start(&[NO_WARM_BROWSER, "--chromium", script.to_str().unwrap()]);
    let (status, answer) = gateway.rest("POST /sessions", json!({})).await;
    assert_eq!((status, &answer["error"]["code"]), (502, &json!("session_failed")));
    assert!(answer["error"]["message"].as_str().unwrap().contains("libnss3.so"), "{answer}");
    assert_eq!(session_count(&gateway).await, 0);
    eventually("nothing was left", async || is_clean(&gateway)).await;
}

#[tokio::test]
async fn a_killed_parent_leaves_no_process_and_no_folder() {
    let (site, mut gateway) = shop(&[]);
    gateway.open(json!({ "start_url": site.url("/sse") })).await;
    assert!(processes(&gateway).len() >= 2);
    gateway.stop(Signal::KILL);
    eventually("nothing was left", async || is_clean(&gateway)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn shutdown_does_not_wait_for_streams_calls_or_silent_clients() {
    let (site, mut gateway) = shop(&[]);
    let id = gateway.open(json!({ "start_url": site.url("/sse") })).await;
    let _events =
        gateway.request(Method::GET, &format!("/sessions/{id}/events")).send().await.unwrap();
    let mut silent = std::net::TcpStream::connect(&gateway.url["http://".len()..]).unwrap();
    std::io::Write::write_all(&mut silent, b"POST /sessions HTTP/1.1\r\n").unwrap();
    gateway.begin_long_call(&id, &site).await;

    let started = std::time::Instant::now();
    assert!(gateway.stop(Signal::TERM).success());
    assert!(started.elapsed() < Duration::from_secs(30));
    assert!(gateway.session_folders().is_empty());
    eventually("nothing was left", async || is_clean(&gateway)).await;
}

#[tokio::test]
async fn what_a_killed_process_tree_left_is_removed_at_the_next_start_and_a_live_folder_is_not() {
    let (site, mut killed) = shop(&[NO_WARM_BROWSER]);
    killed.open(json!({ "start_url": site.url("/login") })).await;
    // Stopped first, so that none of them can clean up after the others.
    kill_process(killed.pid(), Signal::STOP).unwrap();
    kill_processes(&killed, "", Signal::STOP);
    kill_processes(&killed, "", Signal::KILL);
    killed.stop(Signal::KILL);
    eventually("they had gone", async || processes(&killed).is_empty()).await;
    assert_eq!(killed.session_folders().len(), 1);

    let next = killed.another(&[NO_WARM_BROWSER], &[]);
    eventually("it was removed", async || next.session_folders().is_empty()).await;
    let id = next.open(json!({})).await;
    let third = killed.another(&[NO_WARM_BROWSER], &[]);
    third.open(json!({})).await;
    assert_eq!(third.session_folders().len(), 2);
    next.ok(&id, "browser_snapshot", json!({})).await;
}

/// A managed Chrome obeys its company's `ProxySettings`, and ignores the flag.
#[tokio::test]
async fn a_browser_that_ignores_its_proxy_loads_nothing() {
    let script = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let chromium = cloche_browser::find_chromium(None).unwrap();
    let flags = "\"${@/#--proxy-server=*/--no-proxy-server}\"";
    fs::write(&script, format!("#!/bin/bash\nexec {} {flags}\n", chromium.display())).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).unwrap();
    let (site, gateway) = shop(&["--chromium", script.to_str().unwrap()]);
    let start = json!({ "start_url": site.url("/sink/start") });
    let (status, answer) = gateway.rest("POST /sessions", start.clone()).await;
    assert!(status == 502 && answer.to_string().contains("ProxySettings"), "{answer}");
    assert!(site.recorded("sink").await.is_empty());

    Gateway::start(&["--allow", &site.host()]).open(start).await;
    assert_eq!(site.recorded("sink").await, ["GET /sink/start"]);
}

#[tokio::test]
async fn a_browser_that_misses_status_calls_does_not_end_as_idle() {
    let gateway = Gateway::with_policy("{limits: {idleTimeout: 5s}}", &[]);
    let id = gateway.open(json!({})).await;
    kill_processes(&gateway, "--child", Signal::STOP);
    // Each of the two calls has a minute.
    tokio::time::sleep(Duration::from_secs(60)).await;
    eventually("it ended", async || session_count(&gateway).await == 0).await;
    let session = crate::get(&gateway, &format!("/sessions/{id}")).await;
    assert!(session["status"] == "failed" && session.to_string().contains("answer"), "{session}");
}
