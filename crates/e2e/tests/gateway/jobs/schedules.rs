//! Schedules, by their timetable and by webhook, with two gateways on one store.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{SystemTime, UNIX_EPOCH};

use cloche_testkit::servers::Postgres;
use reqwest::Method;

use super::*;
use crate::approvals::sent;
use crate::session_count;

#[tokio::test]
async fn two_gateways_run_a_schedule_once_by_its_timetable_or_a_signed_webhook() {
    let (model, site) = (Model::start().await, approvals::site().await);
    let host = site.host();
    let args = ["--allow", &host, "--actions=allow", "--rate-limit=0"];
    let first = with_model(&model, |variables| Gateway::start_with(&args, variables));
    let second = with_model(&model, |variables| first.another(&args, variables));
    let both = [&first, &second];
    bad_fields_leave_no_schedule(&first).await;
    overlapping_runs_are_skipped(&model, both, &site.url("/own/desk")).await;
    assert_eq!(sent(&site).await, ["POST /sink/save"]);
    a_signature_works_once(&model, both).await;
    let sessions = async || session_count(&first).await + session_count(&second).await;
    eventually("each run's session was closed", async || sessions().await == 0).await;
}

#[tokio::test]
async fn on_postgresql_one_of_two_gateways_makes_a_run_and_its_session_has_the_login() {
    let (model, site) = (Model::start().await, approvals::site().await);
    let (host, database, key) = (site.host(), Postgres::shared().database(), "k".repeat(32));
    let args = ["--allow", &host, "--actions=allow", "--rate-limit=0"];
    let store = [("CLOCHE_DATABASE_URL", database.as_str()), ("CLOCHE_ENCRYPTION_KEY", &key)];
    let [first, second] = [(); 2].map(|()| {
        with_model(&model, |variables| Gateway::start_with(&args, &[variables, &store].concat()))
    });
    let page = "<button id=who onclick=\"fetch('/sink/' + document.cookie, {method: 'POST'})\">Who</button>";
    site.put("who", page).await;
    let cookie = json!({ "name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/" });
    let state = json!({ "cookies": [cookie], "origins": [] });
    expect(&first, 200, "POST /auth-profiles/ada/import", state).await;

    model.script("medlar", [click("#who"), Say::Hang]);
    let new = json!({
        "name": "Each second", "goal": "medlar", "schedule": "* * * * * *",
        "start_url": site.url("/own/who"), "auth_profile": "ada",
    });
    let path = format!("/crons/{}", id_of(&expect(&first, 200, "POST /crons", new).await));
    was_asked(&model, "medlar", 2).await;
    let runs = async || get(&second, &format!("{path}/runs")).await;
    eventually("a run was skipped", async || runs().await[0]["status"] == "skipped").await;
    let cron = expect(&second, 200, &format!("PATCH {path}"), json!({ "enabled": false })).await;
    assert_eq!((&cron["run_count"], &cron["last_status"]), (&json!(1), &json!("running")));
    assert_eq!(sent(&site).await, ["POST /sink/user=ada"]);
}

async fn bad_fields_leave_no_schedule(gateway: &Gateway) {
    for (status, field, value, says) in [
        (400, "schedule", json!("61 * * * *"), "schedule"),
        (400, "schedule", json!("0 0 30 2 *"), "never comes"),
        (400, "timezone", json!("Mars/Olympus"), "timezone"),
        (400, "name", json!(" "), "name"),
        (400, "enabled", json!("yes"), "enabled"),
        (400, "colour", json!("red"), "colour"),
        (400, "provider", json!("oracle"), "openai, claude or gemini"),
        (503, "provider", json!("gemini"), "GEMINI_API_KEY"),
        (400, "policy", json!("missing"), "missing"),
    ] {
        let mut body = json!({ "name": "Prices", "goal": "Look" });
        body[field] = value;
        refuses(gateway, status, "POST /crons", body, says).await;
    }
    for field in ["auth_profile", "proxy_persona"] {
        let body = json!({ "name": "Prices", "goal": "Look", field: "missing" });
        let (status, answer) = gateway.rest("POST /crons", body).await;
        assert!(status / 100 == 4 && answer.to_string().contains("missing"), "{answer}");
    }
    assert_eq!(get(gateway, "/crons").await, json!([]));
}

async fn overlapping_runs_are_skipped(model: &Model, [first, second]: [&Gateway; 2], url: &str) {
    model.script("quince", [click("#save"), Say::Hang]);
    let new = json!({
        "name": "Each second", "goal": "quince", "start_url": url,
        "schedule": "* * * * * *", "timezone": "asia/tokyo",
    });
    let cron = expect(first, 200, "POST /crons", new).await;
    assert!(cron["timezone"] == "Asia/Tokyo" && cron["next_run_at"].is_string(), "{cron}");
    let path = format!("/crons/{}", id_of(&cron));
    let runs = async || get(second, &format!("{path}/runs")).await;
    was_asked(model, "quince", 2).await;
    eventually("a run was skipped", async || runs().await[0]["status"] == "skipped").await;
    refuses(second, 429, &format!("POST {path}/run"), Value::Null, "has not ended").await;

    let patch = format!("PATCH {path}");
    refuses(second, 400, &patch, json!({ "schedule": "soon" }), "schedule").await;
    let off = expect(second, 200, &patch, json!({ "enabled": false })).await;
    assert!(off["next_run_at"].is_null() && off["schedule"] == "* * * * * *", "{off}");
    assert_eq!(off["run_count"], 1);
    let runs = runs().await;
    assert!(runs[1]["trigger"] == "schedule" && runs[2].is_null(), "{runs:#}");
    for gateway in [first, second] {
        expect(gateway, 200, &format!("POST /agent/jobs/{}/cancel", id_of(&runs[1])), Value::Null)
            .await;
    }
    assert_eq!(get(first, &path).await["last_status"], "cancelled");
    assert!(is_readable(first, &id_of(&cron)) && !is_readable(first, "quince"));
    expect(first, 200, &format!("DELETE {path}"), Value::Null).await;
    expect(second, 404, &format!("GET {path}"), Value::Null).await;
}

/// As the manual does it.
fn sign(key: &str, timestamp: u64, body: &str) -> String {
    let mut openssl = Command::new("openssl");
    openssl.args(["dgst", "-sha256", "-hmac", key, "-r"]);
    let mut openssl = openssl.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(openssl.stdin.take().unwrap(), "{timestamp}.{body}").unwrap();
    let digest = String::from_utf8(openssl.wait_with_output().unwrap().stdout).unwrap();
    format!("sha256={}", &digest[..64])
}

async fn a_signature_works_once(model: &Model, [first, second]: [&Gateway; 2]) {
    const BODY: &str = r#"{"goal": "Do something else"}"#;
    model.script("damson", [Say::text("Ripe.")]);
    let new = json!({ "name": "On a build", "goal": "damson", "webhook_enabled": true });
    let cron = expect(first, 200, "POST /crons", new).await;
    let (path, key) = (format!("/crons/{}", id_of(&cron)), cron["webhook_key"].as_str().unwrap());
    assert!(!get(first, "/crons").await.to_string().contains(key) && !is_readable(first, key));
    let send = async |gateway: &Gateway, timestamp: u64, signature: &str| {
        let request = gateway.request(Method::POST, &format!("{path}/trigger")).body(BODY);
        let request = request.header("x-cloche-timestamp", timestamp);
        let response = request.header("x-cloche-signature", signature).send().await.unwrap();
        (response.status().as_u16(), response.json::<Value>().await.unwrap())
    };
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    for (timestamp, signature) in [
        (now, String::new()),
        (now, sign("another key", now, BODY)),
        (now, sign(key, now, "another body")),
        (now + 1, sign(key, now, BODY)),
        (now - 600, sign(key, now - 600, BODY)),
        (now + 600, sign(key, now + 600, BODY)),
    ] {
        assert_eq!(send(first, timestamp, &signature).await.0, 401, "{timestamp} {signature}");
    }

    let signature = sign(key, now, BODY);
    let (status, started) = send(first, now, &signature).await;
    assert_eq!(status, 202, "{started}");
    let done = reaches(second, started["job_id"].as_str().unwrap(), "completed").await;
    assert_eq!([&done["trigger"], &done["answer"]], ["webhook", "Ripe."]);
    assert!(!model.asked("damson")[0].to_string().contains("something else"));
    for (gateway, again) in [(first, signature.clone()), (second, signature.to_uppercase())] {
        assert_eq!(send(gateway, now, &again).await.0, 401);
    }

    let patch = async |body| expect(first, 200, &format!("PATCH {path}"), body).await;
    assert!(patch(json!({ "enabled": false })).await["webhook_key"].is_null());
    assert_eq!(send(second, now + 1, &sign(key, now + 1, BODY)).await.0, 403);
    patch(json!({ "enabled": true, "webhook_enabled": false })).await;
    assert!(patch(json!({ "webhook_enabled": true })).await["webhook_key"].is_string());
    assert_eq!(send(second, now + 2, &sign(key, now + 2, BODY)).await.0, 401);
    assert_eq!(get(first, &path).await["run_count"], 1);
}
