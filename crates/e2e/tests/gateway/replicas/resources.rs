//! Resources as earlier releases stored them, which every release must read.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::saved::SavedState;
use serde_json::{Value, json};

/// Later releases may add fields, and may lose or change none.
fn assert_kept(stored: &Value, read: &Value, path: &str) {
    match stored {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, it)| assert_kept(it, &read[name], &format!("{path}.{name}")));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| assert_kept(it, &read[at], path));
        }
        _ => assert_eq!(stored, read, "{path}"),
    }
}

#[test]
fn every_stored_policy_and_session_reads_with_all_its_fields() {
    let samples = cloche_testkit::repository().join("crates/store/tests/samples/resources");
    let samples = Vec::from_iter(std::fs::read_dir(samples).unwrap().flatten());
    assert!(samples.len() >= 2);
    for sample in samples {
        let stored: Value = serde_json::from_slice(&std::fs::read(sample.path()).unwrap()).unwrap();
        let (spec, status) = if stored["kind"] == "BrowserPolicy" {
            let read: StoredPolicy = serde_json::from_value(stored.clone()).unwrap();
            (json!(read.spec.unwrap()), json!(read.status))
        } else {
            let read: StoredSession = serde_json::from_value(stored.clone()).unwrap();
            assert!(read.is_saved());
            (json!(read.spec.unwrap()), json!(read.status))
        };
        assert_kept(&stored["spec"], &spec, "spec");
        assert_kept(&stored["status"], &status, "status");
    }
}

#[test]
fn the_state_that_a_suspension_saved_reads_with_all_its_fields() {
    let (origin, items) = ("https://shop.test", json!([{"name": "cart", "value": "7"}]));
    let stored = json!({
        "cookies": [{"name": "visit", "value": "ada", "domain": "shop.test", "path": "/", "httpOnly": true, "secure": true, "sameSite": "Lax"}],
        "origins": [{"origin": origin, "localStorage": items}],
        "tabs": [{"url": "https://shop.test/cart", "active": true, "origins": [{"origin": origin, "localStorage": [], "sessionStorage": items}]}],
        "lastRef": 12,
        "hidden": {"secrets": ["the-password"], "typed": ["the-pin"]},
        "writeUrls": [["https://shop.test/unsubscribe", "Write"]],
        "history": {"calls": [{"key": "once", "digest": "ab", "answer": null}], "downloads": []},
    });
    let read = SavedState::from_json(stored.to_string().as_bytes()).unwrap();
    assert_kept(&stored, &serde_json::from_str(&read.to_json()).unwrap(), "state");
}
