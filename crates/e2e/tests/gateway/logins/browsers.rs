//! A login goes along to another browser: by a fork, a suspension or a switch of mode.

use std::os::unix::fs::PermissionsExt;

use cloche_testkit::{Gateway, NO_WARM_BROWSER, Site, eventually, ref_of};
use futures::future::join_all;
use serde_json::{Value, json};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use super::{done, log_in, refused, type_code, visitor};
use crate::watching::socket::Socket;
use crate::{get, shop};

/// So that no window opens on a developer's own screen.
const NO_SCREEN: [(&str, &str); 2] = [("DISPLAY", ""), ("WAYLAND_DISPLAY", "")];

async fn session(gateway: &Gateway, id: &str) -> Value {
    get(gateway, &format!("/sessions/{id}")).await
}

async fn open_second_tab(gateway: &Gateway, site: &Site, id: &str) {
    done(gateway, &format!("/sessions/{id}/tabs/open"), json!({ "url": site.url("/table") })).await;
}

async fn has_both_tabs(gateway: &Gateway, id: &str) {
    let tabs = gateway.ok(id, "browser_tabs", json!({ "action": "list" })).await;
    assert!(tabs.contains("/members") && tabs.contains("/table"), "{tabs}");
}

async fn database(gateway: &Gateway) -> sqlx::SqliteConnection {
    let file = SqliteConnectOptions::new().filename(gateway.data_dir().join("store/cloche.db"));
    file.connect().await.unwrap()
}

async fn stored_records(gateway: &Gateway) -> i64 {
    let count = sqlx::query_scalar("SELECT count(*) FROM vault");
    count.fetch_one(&mut database(gateway).await).await.unwrap()
}

#[tokio::test]
async fn a_fork_has_the_logins_tabs_and_settings_and_then_goes_its_own_way() {
    let (site, gateway) = shop(&["--grant", "Storage"]);
    let id = log_in(&gateway, &site, json!({ "locale": "de-DE", "user_agent": "Forked/1" })).await;
    open_second_tab(&gateway, &site, &id).await;
    let fork = done(&gateway, &format!("/sessions/{id}/fork"), json!({})).await;
    assert_eq!(
        (&fork["forked_from"], &fork["secrets"][0]["name"]),
        (&json!(id), &json!("session"))
    );
    let fork = fork["id"].as_str().unwrap();
    has_both_tabs(&gateway, fork).await;

    let signed_out = json!({ "cookies": [{ "name": "visit", "value": "none" }] });
    gateway.ok(&id, "browser_set_cookies", signed_out).await;
    assert_eq!(visitor(&gateway, &site, &id).await, Value::Null);
    gateway.ok(&id, "browser_close", json!({})).await;
    assert_eq!(visitor(&gateway, &site, fork).await, "ada");

    let page = "<script>document.title = navigator.userAgent + ' ' + navigator.language</script>";
    let url = site.put("settings", page).await;
    let shown = gateway.ok(fork, "browser_navigate", json!({ "url": url })).await;
    assert!(shown.contains("Forked/1 de-DE"), "{shown}");
}

#[tokio::test]
async fn racing_calls_resume_a_suspended_session_once_and_its_state_ends_with_it() {
    let (site, gateway) = shop(&[NO_WARM_BROWSER]);
    let id = log_in(&gateway, &site, json!({})).await;
    open_second_tab(&gateway, &site, &id).await;
    let suspended = done(&gateway, &format!("/sessions/{id}/suspend"), json!({})).await;
    assert_eq!(suspended["status"], "suspended");
    eventually("the browser was freed", async || gateway.session_folders().is_empty()).await;
    assert_eq!(session(&gateway, &id).await["status"], "suspended");

    let replies = join_all((0..3).map(|_| gateway.ok(&id, "browser_snapshot", json!({})))).await;
    assert!(replies.iter().any(|reply| reply.contains("refs are gone")), "{replies:?}");
    let resumed = get(&gateway, "/audit/events?event_type=session&status=resumed").await;
    assert_eq!((resumed.as_array().unwrap().len(), gateway.session_folders().len()), (1, 1));
    has_both_tabs(&gateway, &id).await;
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");

    assert_eq!(stored_records(&gateway).await, 2);
    gateway.ok(&id, "browser_close", json!({})).await;
    assert_eq!(stored_records(&gateway).await, 0);
}

#[tokio::test]
async fn a_session_whose_saved_state_is_gone_says_so_when_it_resumes() {
    let (site, gateway) = shop(&[NO_WARM_BROWSER]);
    let id = log_in(&gateway, &site, json!({})).await;
    done(&gateway, &format!("/sessions/{id}/suspend"), json!({})).await;
    sqlx::query("DELETE FROM vault").execute(&mut database(&gateway).await).await.unwrap();
    let reply = gateway.ok(&id, "browser_snapshot", json!({})).await;
    assert!(reply.contains("holds no saved state"), "{reply}");
}

#[tokio::test]
async fn a_ref_from_before_a_suspension_clicks_nothing_and_the_refusal_says_why() {
    let (site, gateway) = shop(&[]);
    let id = gateway.open(json!({ "start_url": site.url("/basic") })).await;
    let button = ref_of(&gateway.ok(&id, "browser_snapshot", json!({})).await, "Count");
    done(&gateway, &format!("/sessions/{id}/suspend"), json!({})).await;
    let click = format!("POST /sessions/{id}/actions/click");
    let (status, answer) = gateway.rest(&click, json!({ "element_id": button })).await;
    assert_eq!((status, &answer["error"]["code"]), (409, &json!("stale_ref")));
    assert!(answer["so_far"].to_string().contains("resumed"), "{answer}");
    let page = gateway.ok(&id, "browser_snapshot", json!({})).await;
    gateway.fails(&id, "browser_click", json!({ "target": button }), "stale_ref").await;
    let click = json!({ "target": ref_of(&page, "Count") });
    assert!(gateway.ok(&id, "browser_click", click).await.contains("Clicked 1"));
}

#[tokio::test]
async fn an_idle_session_is_suspended_and_polling_neither_wakes_it_nor_fills_the_trail() {
    let site = Site::start();
    let spec = format!(
        "{{egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}, actions: {{mode: Allow}}, \
         limits: {{suspendAfter: 3s}}}}",
        site.port
    );
    let gateway = Gateway::with_policy(&spec, &[]);
    let id = log_in(&gateway, &site, json!({})).await;
    let asleep = async || get(&gateway, "/sessions").await[0]["status"] == "suspended";
    eventually("it was suspended", asleep).await;
    let polls = get(&gateway, "/audit/events?action=browser_list_sessions").await;
    assert!((1..=3).contains(&polls.as_array().unwrap().len()), "{polls}");
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");
}

#[tokio::test]
async fn while_a_person_has_control_a_login_is_saved_and_the_browser_stays() {
    let (site, gateway) = shop(&[]);
    let id = log_in(&gateway, &site, json!({})).await;
    let link = format!("{}/ui/sessions/{id}", gateway.url);
    assert_eq!(session(&gateway, &id).await["takeover_url"], link);
    let mut person = Socket::as_operator(&gateway.url, &id).await;
    person.take().await;
    let taken = async || session(&gateway, &id).await["takeover"]["person"].is_string();
    eventually("a person had control", taken).await;

    let save = format!("/sessions/{id}/auth-profiles");
    let saved = done(&gateway, &save, json!({ "profile_name": "shop" })).await;
    assert_eq!(saved["metadata"]["cookies"], 1);
    for route in ["suspend", "shadow-browse", "fork"] {
        let line = format!("POST /sessions/{id}/{route}");
        refused(&gateway, &line, json!({}), 409, "a person has control").await;
    }
}

#[tokio::test]
async fn shadow_browsing_goes_to_headed_and_back_with_the_id_logins_and_tabs() {
    let site = Site::start();
    let gateway = Gateway::start_with(&["--allow", &site.host(), "--actions=allow"], &NO_SCREEN);
    let id = log_in(&gateway, &site, json!({})).await;
    open_second_tab(&gateway, &site, &id).await;
    done(&gateway, &format!("/sessions/{id}/takeover"), json!({ "reason": "A puzzle" })).await;
    for headed in [true, false] {
        let now = done(&gateway, &format!("/sessions/{id}/shadow-browse"), json!({})).await;
        assert_eq!(
            json!([now["id"], now["headed"], now["has_desktop"]]),
            json!([id, headed, headed])
        );
        assert_eq!(now["takeover"]["reason"], "A puzzle");
        has_both_tabs(&gateway, &id).await;
    }
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");
}

#[tokio::test]
async fn a_headed_start_that_fails_leaves_the_session_as_it_was() {
    let (site, programs) = (Site::start(), tempfile::tempdir().unwrap());
    let broken = programs.path().join("Xtigervnc");
    std::fs::write(&broken, "#!/bin/sh\nexit 1\n").unwrap();
    std::fs::set_permissions(&broken, PermissionsExt::from_mode(0o700)).unwrap();
    let path = format!("{}:{}", programs.path().display(), std::env::var("PATH").unwrap());
    let variables = [NO_SCREEN[0], NO_SCREEN[1], ("PATH", &path)];
    let gateway = Gateway::start_with(&["--allow", &site.host(), "--actions=allow"], &variables);
    let id = log_in(&gateway, &site, json!({})).await;
    let line = format!("POST /sessions/{id}/shadow-browse");
    refused(&gateway, &line, json!({}), 503, "goes on as it was").await;
    assert_eq!(session(&gateway, &id).await["headed"], false);
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");
}

#[tokio::test]
async fn a_sessions_totp_code_is_typed_only_on_its_hosts_and_bad_settings_start_no_browser() {
    let (site, gateway) = shop(&[NO_WARM_BROWSER]);
    let bad = [
        (json!({ "totp_secret": "no seed!", "totp_hosts": ["a.test"] }), "base32"),
        (json!({ "totp_secret": super::SEED }), "totp_hosts"),
        (json!({ "timezone": "Mars/Base" }), "time zone"),
        (json!({ "locale": "de_DE" }), "language tag"),
    ];
    for (body, cause) in bad {
        refused(&gateway, "POST /sessions", body, 400, cause).await;
    }
    assert!(gateway.session_folders().is_empty());
    let start_url = site.url("/two-step/code");
    let asked =
        json!({ "start_url": start_url, "totp_secret": super::SEED, "totp_hosts": ["a.test"] });
    let opened = gateway.ok("", "browser_create_session", asked).await;
    assert!(opened.contains("{{totp:session}} can be typed on a.test"), "{opened}");
    gateway
        .fails(&crate::rpc::opened(&opened), "browser_type", type_code(), "blocked_by_policy")
        .await;
}
