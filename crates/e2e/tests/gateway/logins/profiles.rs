//! Saving a login, and using it tomorrow.

use cloche_testkit::{Gateway, NO_WARM_BROWSER, Site};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{SEED, done, import, log_in, refused, state_file, visitor};
use crate::audit::{sql, stored_bytes_hold};
use crate::{get, session_count, shop};

#[tokio::test]
async fn a_login_that_was_saved_before_a_restart_logs_a_new_session_in() {
    let (site, mut first) = shop(&[]);
    let id = log_in(&first, &site, json!({})).await;
    first.ok(&id, "browser_save_auth_profile", json!({ "profile_name": "shop" })).await;
    let file = get(&first, "/auth-profiles/shop/export").await;
    let cookie = file["cookies"][0]["value"].as_str().unwrap();
    let profile = get(&first, "/auth-profiles/shop").await;
    assert_eq!(profile["metadata"]["domains"], json!(["127.0.0.1"]));
    let trail = get(&first, "/audit/events").await.to_string();
    for secret in [cookie, SEED] {
        assert!(!format!("{profile}{trail}{}", first.log()).contains(secret));
        assert!(!stored_bytes_hold(&first, secret.as_bytes()));
    }
    first.stop(Signal::TERM);

    let gateway = first.another(&["--allow", &site.host()], &[]);
    let before = site.outcomes().await;
    let id = gateway.open(json!({ "auth_profile": "shop" })).await;
    assert_eq!(site.outcomes().await, before, "restoring sends nothing");
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");

    let saved =
        done(&gateway, &format!("/sessions/{id}/storage-state"), json!({ "path": "a" })).await;
    let state = get(&gateway, &format!("/sessions/{id}/auth-state")).await;
    assert_eq!((&state["path"], &state["encrypted"]), (&saved["saved_to"], &json!(true)));
    let line = format!("POST /sessions/{id}/storage-state");
    refused(&gateway, &line, json!({ "path": "../a" }), 400, "never a path").await;
    refused(&gateway, "POST /sessions", json!({ "storage_state": file }), 403, "Storage").await;

    let granted = first.another(&["--allow", &site.host(), "--grant", "Storage"], &[]);
    for state in [&file, &saved["saved_to"]] {
        let id = granted.open(json!({ "storage_state": state })).await;
        assert_eq!(visitor(&granted, &site, &id).await, "ada");
    }
}

#[tokio::test]
async fn a_failed_save_keeps_the_old_profile_and_a_failed_suspension_the_browser() {
    let (site, gateway) = shop(&[]);
    import(&gateway, "shop", state_file("old")).await;
    let id = log_in(&gateway, &site, json!({})).await;
    let full =
        "CREATE TRIGGER refuse BEFORE INSERT ON vault BEGIN SELECT RAISE(ABORT, 'full'); END";
    sql(gateway.data_dir(), full).await;
    let save = format!("POST /sessions/{id}/auth-profiles");
    refused(&gateway, &save, json!({ "profile_name": "shop" }), 503, "store").await;
    assert_eq!(get(&gateway, "/auth-profiles/shop/export").await["cookies"][0]["value"], "old");

    refused(&gateway, &format!("POST /sessions/{id}/suspend"), json!({}), 503, "store").await;
    assert_eq!(get(&gateway, &format!("/sessions/{id}")).await["status"], "active");
    assert_eq!(visitor(&gateway, &site, &id).await, "ada");
}

#[tokio::test]
async fn a_file_is_imported_as_people_save_it_and_a_bad_one_changes_nothing() {
    let gateway = Gateway::start(&["--allow", "127.0.0.1:1"]);
    let large = "v".repeat(2 << 20);
    let text = String::from_utf8(state_file(&large)).unwrap().replace(',', ",\r\n");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(import(&gateway, "shop", file).await, 200);
    }
    assert_eq!(import(&gateway, "shop", b"{\"cookies\": [".into()).await, 400);
    assert_eq!(import(&gateway, "shop", vec![b' '; (32 << 20) + 1]).await, 413);
    assert_eq!(import(&gateway, "a%2Fb", state_file("x")).await, 400);
    assert!(get(&gateway, "/auth-profiles/shop/export").await["cookies"][0]["value"] == large);

    assert_eq!(gateway.rest("DELETE /auth-profiles/shop", Value::Null).await.0, 200);
    assert_eq!(get(&gateway, "/auth-profiles").await, json!([]));
    refused(&gateway, "POST /sessions", json!({ "auth_profile": "shop" }), 404, "no profile").await;
}

async fn is_refused(gateway: &Gateway, name: &str, cause: &str) {
    let before = get(gateway, &format!("/auth-profiles/{name}")).await;
    refused(gateway, "POST /sessions", json!({ "auth_profile": name }), 400, cause).await;
    refused(gateway, &format!("GET /auth-profiles/{name}/export"), Value::Null, 400, cause).await;
    let after = get(gateway, &format!("/auth-profiles/{name}")).await;
    assert_eq!(before["auth_state"]["last_modified"], after["auth_state"]["last_modified"]);
    assert_eq!((session_count(gateway).await, gateway.session_folders().len()), (0, 0));
}

#[tokio::test]
async fn a_stale_profile_is_refused_and_outlives_cleanup() {
    let brief =
        [NO_WARM_BROWSER, "--allow", "127.0.0.1:1", "--auth-max-age=1s", "--artifact-retention=1s"];
    let gateway = Gateway::start(&brief);
    import(&gateway, "shop", state_file("kept")).await;
    let stale = async || get(&gateway, "/auth-profiles/shop").await["auth_state"]["stale"] == true;
    cloche_testkit::eventually("it was stale", stale).await;
    is_refused(&gateway, "shop", "maximum age").await;
    done(&gateway, "/maintenance/cleanup", json!({})).await;
    let patient = gateway.another(&brief[..3], &[]);
    assert_eq!(get(&patient, "/auth-profiles/shop/export").await["cookies"][0]["value"], "kept");
}

#[tokio::test]
async fn a_profile_that_was_damaged_renamed_or_made_younger_is_corrupt() {
    let gateway = Gateway::start(&[NO_WARM_BROWSER, "--allow", "127.0.0.1:1"]);
    for name in ["cut", "bank", "old"] {
        import(&gateway, name, state_file(name)).await;
    }
    let edits = "UPDATE vault SET sealed = substr(sealed, 1, 60) WHERE name = 'cut'; \
        UPDATE vault SET name = 'renamed' WHERE name = 'bank'; \
        UPDATE vault SET saved_at = saved_at + 1 WHERE name = 'old'";
    sql(gateway.data_dir(), edits).await;
    for name in ["cut", "renamed", "old"] {
        is_refused(&gateway, name, "is corrupt").await;
    }
}

#[tokio::test]
async fn after_a_rotation_the_old_key_can_go_and_what_it_alone_opens_is_refused_and_kept() {
    let site = Site::start();
    let (old, new, flags) =
        ("a".repeat(32), "b".repeat(32), [NO_WARM_BROWSER, "--allow", &site.host()]);
    let (key, both) = ("CLOCHE_ENCRYPTION_KEY", format!("{new},{old}"));
    let mut first = Gateway::start_with(&flags, &[(key, &old)]);
    for name in ["rotated", "missed"] {
        import(&first, name, state_file(name)).await;
    }
    first.stop(Signal::TERM);
    let back_up = "CREATE TABLE backup AS SELECT * FROM vault WHERE name = 'missed'";
    sql(first.data_dir(), back_up).await;
    drop(first.another(&flags, &[(key, &both)]));
    sql(first.data_dir(), "REPLACE INTO vault SELECT * FROM backup").await;

    let value = async |gateway: &Gateway, name: &str| {
        get(gateway, &format!("/auth-profiles/{name}/export")).await["cookies"][0]["value"].take()
    };
    let only_new = first.another(&flags, &[(key, &new)]);
    assert_eq!(value(&only_new, "rotated").await, "rotated");
    is_refused(&only_new, "missed", "a key that this gateway does not have").await;
    drop(only_new);
    assert_eq!(value(&first.another(&flags, &[(key, &both)]), "missed").await, "missed");
}

#[tokio::test]
async fn cookies_that_chromium_has_no_room_for_are_told_of_and_stay_in_the_next_save() {
    let gateway = Gateway::start(&["--allow", "*.test"]);
    let cookie = |at: usize| {
        let domain = format!("site{}.test", at / 100);
        json!({ "name": format!("c{at}"), "value": "v", "domain": domain, "path": "/" })
    };
    let state = json!({ "cookies": Vec::from_iter((0..10_000).map(cookie)), "origins": [] });
    assert_eq!(import(&gateway, "many", state.to_string().into_bytes()).await, 200);
    let opened = gateway.ok("", "browser_create_session", json!({ "auth_profile": "many" })).await;
    assert!(opened.contains("no room for"), "{opened}");
    let id = get(&gateway, "/sessions").await[0]["id"].take();
    let save = json!({ "profile_name": "again" });
    gateway.ok(id.as_str().unwrap(), "browser_save_auth_profile", save).await;
    let saved = get(&gateway, "/auth-profiles/again/export").await;
    assert_eq!(saved["cookies"].as_array().unwrap().len(), 10_000);
}

#[tokio::test]
async fn a_session_saves_20_states_and_may_then_only_replace_them() {
    let gateway = Gateway::start(&["--rate-limit=0"]);
    let path = format!("/sessions/{}/storage-state", gateway.open(json!({})).await);
    for at in (1..=20).chain([7]) {
        done(&gateway, &path, json!({ "path": format!("state-{at}") })).await;
    }
    refused(&gateway, &format!("POST {path}"), json!({ "path": "state-21" }), 429, "20").await;
}
