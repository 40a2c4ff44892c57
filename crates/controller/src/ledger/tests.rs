use serde_json::{Value, from_value, json};

use super::*;
use crate::waker::Wakes;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn session(name: &str, status: Value) -> StoredSession {
    let metadata = json!({"name": name, "uid": name, "creationTimestamp": at(0)});
    from_value(json!({"metadata": metadata, "status": status})).unwrap()
}

/// Knows these new sessions, in this order. Two may wait, for 15 s.
fn ledger(names: &[&str]) -> (Ledger, Wakes<StoredSession>) {
    let (waker, wakes) = Waker::new("agents");
    let mut ledger = Ledger::new("agents", &Settings::example(), waker);
    names.iter().for_each(|name| ledger.note_watched(&session(name, json!({}))));
    (ledger, wakes)
}

fn ask(ledger: &mut Ledger, name: &str, second: i64) -> Turn {
    ledger.take_place(&session(name, json!({})), ("p", 1), true, at(second))
}

#[tokio::test]
async fn places_go_in_order_of_arrival_and_the_queue_is_bounded_in_length_and_time() {
    let (mut ledger, mut wakes) = ledger(&["a", "b", "c", "d"]);
    assert_eq!(ask(&mut ledger, "a", 0), Turn::Now);
    assert_eq!(ask(&mut ledger, "c", 0), Turn::Later(Duration::from_secs(15)));
    assert_eq!(ask(&mut ledger, "b", 0), Turn::Later(Duration::from_secs(15)));
    assert_eq!(ask(&mut ledger, "d", 0), Turn::Refused(", and the queue of 2 is full".into()));

    ledger.forget("a");
    assert_eq!(futures::StreamExt::next(&mut wakes).await.unwrap().name, "b");
    assert_eq!(ask(&mut ledger, "c", 5), Turn::Later(Duration::from_secs(10)));
    assert_eq!(ask(&mut ledger, "b", 5), Turn::Now);
    assert_eq!(ask(&mut ledger, "c", 15), Turn::Refused(", and no room came within 15s".into()));
}

#[test]
fn a_stale_watch_never_frees_a_place() {
    let (mut ledger, _wakes) = ledger(&["a", "b"]);
    assert_eq!(ask(&mut ledger, "a", 0), Turn::Now);
    ledger.note_watched(&session("a", json!({})));
    assert_ne!(ask(&mut ledger, "b", 0), Turn::Now);
    ledger.note_live(&session("a", json!({"policyUid": "p", "phase": "Failed"})));
    assert_eq!(ask(&mut ledger, "b", 0), Turn::Now);
}

#[test]
fn a_session_that_is_gone_holds_no_place_however_late_it_is_read() {
    let (mut ledger, _wakes) = ledger(&["a", "b"]);
    assert_eq!(ask(&mut ledger, "a", 0), Turn::Now);
    ledger.keep_only(&["b".to_owned()].into());
    assert!(!ledger.note_live(&session("a", json!({"policyUid": "p"}))));
    assert_eq!(ask(&mut ledger, "b", 0), Turn::Now);
}
