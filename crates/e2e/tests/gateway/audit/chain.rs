//! `cloche audit verify`, and the keys.

use std::path::Path;

use cloche_testkit::{Gateway, cloche, eventually};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::sql;
use crate::get;

const OLD_KEY: &str = "the-older-key-of-at-least-32-characters";
const NEW_KEY: &str = "the-newer-key-of-at-least-32-characters";

/// The exit code, and all that it printed.
fn run(args: &[&str], data_dir: &Path, variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = cloche();
    command.args(args).arg("--data-dir").arg(data_dir).envs(variables.iter().copied());
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), said)
}

fn verify(data_dir: &Path) -> (i32, String) {
    run(&["audit", "verify"], data_dir, &[])
}

async fn make_events(gateway: &Gateway, count: usize) {
    for _ in 0..count {
        get(gateway, "/operator").await;
    }
    get(gateway, "/audit/events?limit=1").await;
}

/// A gateway that recorded a dozen events, and has stopped.
async fn stopped(variables: &[(&str, &str)]) -> Gateway {
    let mut gateway = Gateway::start_with(&[], variables);
    make_events(&gateway, 10).await;
    gateway.stop(Signal::TERM);
    gateway
}

#[tokio::test]
async fn every_way_of_tampering_is_found_and_running_on_does_not_cover_it_up() {
    let swap = "UPDATE audit_events SET id = 0 WHERE id = 4; \
        UPDATE audit_events SET id = 4 WHERE id = 5; UPDATE audit_events SET id = 5 WHERE id = 0";
    let cut_and_mend = "DELETE FROM audit_events WHERE id > 8; UPDATE audit_ends \
        SET last_id = 8, last_hash = (SELECT hash FROM audit_events WHERE id = 8)";
    for (tampering, found) in [
        ("UPDATE audit_events SET identity = 'other' WHERE id = 4", "event 4 was changed"),
        ("UPDATE audit_events SET details = '{}' WHERE id = 4", "event 4 was changed"),
        ("UPDATE audit_events SET at = 0 WHERE id <= 4", "event 1 was changed"),
        ("DELETE FROM audit_events WHERE id = 4", "events 4 to 4 are missing"),
        ("DELETE FROM audit_events WHERE id <= 4", "events 1 to 4 are missing"),
        ("DELETE FROM audit_events WHERE id > 8", "ends at event 8"),
        ("DELETE FROM audit_events", "ends at event 0"),
        ("DELETE FROM audit_ends", "record of its ends"),
        (swap, "event 4 was changed or moved"),
        (cut_and_mend, "record of its ends"),
    ] {
        let gateway = stopped(&[]).await;
        assert_eq!(verify(gateway.data_dir()).0, 0);
        sql(gateway.data_dir(), tampering).await;
        let (code, said) = verify(gateway.data_dir());
        assert!(code == 1 && said.contains(found), "{tampering}: {said}");

        // Starts, cleans up and records, or else refuses to start.
        run(&["mcp"], gateway.data_dir(), &[]);
        assert_eq!(verify(gateway.data_dir()).0, 1, "{tampering}");
    }
}

#[tokio::test]
async fn a_trail_that_retention_has_trimmed_still_verifies() {
    let gateway = Gateway::start(&["--audit-retention", "2s", "--cleanup-interval", "200ms"]);
    make_events(&gateway, 10).await;
    let gone = async || get(&gateway, "/audit/events?before=12").await == json!([]);
    eventually("the timer trimmed it", gone).await;
    let (code, said) = verify(gateway.data_dir());
    assert!(code == 0 && said.contains("Retention has removed the first"), "{said}");
}

#[tokio::test]
async fn processes_that_share_a_folder_keep_one_whole_chain() {
    let first = Gateway::start(&[]);
    let second = first.another(&[], &[]);
    let durable = async |gateway: &Gateway| {
        for _ in 0..20 {
            assert_eq!(gateway.rest("POST /maintenance/cleanup", Value::Null).await.0, 200);
        }
        make_events(gateway, 20).await;
    };
    tokio::join!(durable(&first), durable(&second));
    let cleanups = get(&first, "/audit/events?action=maintenance.cleanup&status=ok").await;
    assert_eq!(cleanups.as_array().unwrap().len(), 40);
    assert_eq!(verify(first.data_dir()).0, 0);
}

#[tokio::test]
async fn a_key_can_be_rotated_and_a_wrong_one_is_named() {
    let with = |keys| [("CLOCHE_ENCRYPTION_KEY", keys)];
    let (gateway, both) = (stopped(&with(OLD_KEY)).await, format!("{NEW_KEY},{OLD_KEY}"));
    let folder = gateway.data_dir();
    assert!(!folder.join("encryption.key").exists());
    let (code, said) = run(&["mcp"], folder, &with(NEW_KEY));
    assert!(code == 1 && said.contains("not among those given"), "{said}");
    assert_eq!(run(&["audit", "verify"], folder, &with(NEW_KEY)).0, 2);
    assert_eq!(run(&["mcp"], folder, &with(&both)).0, 0);
    assert_eq!(run(&["audit", "verify"], folder, &with(&both)).0, 0);
    assert_eq!(run(&["audit", "verify"], folder, &with(OLD_KEY)).0, 2);
}

#[tokio::test]
async fn a_store_of_a_newer_release_and_a_folder_with_none_are_refused() {
    let gateway = stopped(&[]).await;
    let newer = "INSERT INTO _sqlx_migrations (version, description, success, checksum, \
        execution_time) VALUES (9999, 'later', 1, x'00', 0)";
    sql(gateway.data_dir(), newer).await;
    for (args, exit) in [(&["mcp"][..], 1), (&["audit", "verify"], 2)] {
        let (code, said) = run(args, gateway.data_dir(), &[]);
        assert!(code == exit && said.contains("a newer release"), "{said}");
    }
    let empty = tempfile::tempdir().unwrap();
    assert_eq!(verify(empty.path()).0, 2);
    assert_eq!(std::fs::read_dir(&empty).unwrap().count(), 0);
}

#[test]
fn the_default_data_folder_is_the_users_own_and_lasts() {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir().unwrap();
    for args in [&["mcp"][..], &["audit", "verify"]] {
        let mut command = cloche();
        command.args(args).env_remove("XDG_DATA_HOME").env("HOME", home.path());
        assert!(command.output().unwrap().status.success(), "{args:?}");
    }
    let folder = home.path().join(".local/share/cloche").metadata().unwrap();
    assert_eq!(folder.permissions().mode() & 0o777, 0o700);
}

#[test]
fn production_needs_an_encryption_key_that_was_given() {
    let (folder, token) = (tempfile::tempdir().unwrap(), ("CLOCHE_TOKEN", NEW_KEY));
    let serve = ["serve", "--production", "--listen", "127.0.0.1:0"];
    let (code, said) = run(&serve, folder.path(), &[token]);
    assert!(code == 1 && said.contains("needs an encryption key"), "{said}");
    let (code, said) = run(&serve, folder.path(), &[token, ("CLOCHE_ENCRYPTION_KEY", "short")]);
    assert!(code == 1 && said.contains("32 characters"), "{said}");
    Gateway::start_with(&["--production"], &[token, ("CLOCHE_ENCRYPTION_KEY", OLD_KEY)]);
}
