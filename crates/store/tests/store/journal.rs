//! PostgreSQL's writers, each with a part of its own.

use std::time::Duration;

use cloche_store::{Event, Retention, Store, Verdict};
use cloche_testkit::DEADLINE;
use cloche_testkit::servers::Postgres;
use sqlx::{Connection, Executor, PgConnection};
use tokio::time::timeout;

use crate::filling::*;
use crate::place::{KEY, Place};

/// Two writers, whose next batches stay in the journal until the connection is dropped.
async fn with_the_chain_locked() -> (Place, [Store; 2], PgConnection) {
    let place = Place::new(Some(Postgres::shared().database()));
    let stores = [place.open().await, place.open().await];
    for store in &stores {
        store.record(vec![Event::new("test", "first")]).await.unwrap();
        store.flush().await.unwrap();
    }
    let mut holder = PgConnection::connect(place.database.as_ref().unwrap()).await.unwrap();
    holder.execute("SELECT pg_advisory_lock(109317376403557)").await.unwrap();
    for number in 0..6 {
        let recorded = stores[number % 2].record(vec![Event::new("test", number)]);
        timeout(DEADLINE, recorded).await.unwrap().unwrap();
    }
    (place, stores, holder)
}

#[tokio::test]
async fn writers_go_on_while_the_chain_is_locked_and_their_events_join_it_in_order() {
    let (place, [store, other], holder) = with_the_chain_locked().await;
    assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 2, .. }));
    drop(other);
    holder.close().await.unwrap();
    let statuses = Vec::from_iter(events(&store, "test").await.into_iter().map(|it| it.status));
    assert_eq!(statuses, ["first", "first", "0", "1", "2", "3", "4", "5"]);
    assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 8, .. }));
    let left = "SELECT count(*) FROM audit_batches";
    assert_eq!(Postgres::psql(place.database.as_ref().unwrap(), left), "0");
}

#[tokio::test]
async fn a_reader_needs_no_lock_while_nothing_waits_to_join_the_chain() {
    let place = Place::new(Some(Postgres::shared().database()));
    let store = place.open().await;
    store.record(vec![Event::new("test", "first")]).await.unwrap();
    store.flush().await.unwrap();
    let mut holder = PgConnection::connect(place.database.as_ref().unwrap()).await.unwrap();
    holder.execute("SELECT pg_advisory_lock(109317376403557)").await.unwrap();
    store.flush().await.unwrap();
    assert_eq!(events(&store, "test").await.len(), 1);
}

#[tokio::test]
async fn the_loss_of_a_batch_or_of_a_whole_part_is_found_before_and_after_the_merge() {
    let one = "(SELECT min(id) FROM audit_parts)";
    for (tampering, flaw) in [
        (format!("DELETE FROM audit_batches WHERE part = {one} AND number = 3"), "1 batches"),
        (format!("DELETE FROM audit_batches WHERE part = {one} AND number = 4"), "1 batches"),
        (format!("UPDATE audit_batches SET events = '[]' WHERE part = {one}"), "3 batches"),
        (format!("UPDATE audit_parts SET last_batch = 1 WHERE id = {one}"), "was changed"),
        (
            format!(
                "DELETE FROM audit_batches WHERE part = {one}; DELETE FROM audit_parts WHERE id = {one}"
            ),
            "is missing",
        ),
    ] {
        let (place, stores, holder) = with_the_chain_locked().await;
        place.sql(&tampering).await;
        let is_found =
            async || matches!(place.verify(KEY).await, Verdict::Broken(it) if it.contains(flaw));
        assert!(is_found().await, "{tampering}");
        holder.close().await.unwrap();
        for store in &stores {
            store.record(vec![Event::new("later", "ok")]).await.unwrap();
        }
        let all =
            Retention { events: Duration::ZERO, artifacts: HOUR, uploads: HOUR, pictures: HOUR };
        stores[0].flush().await.unwrap();
        tokio::time::sleep(Duration::from_millis(2)).await;
        assert!(stores[0].clean(all).await.unwrap().audit_flaw.unwrap().contains(flaw));
        assert!(is_found().await, "{tampering}");
    }
}

#[tokio::test]
async fn a_part_cannot_be_struck_from_the_list_and_a_broken_chain_takes_no_more() {
    let (place, [store, _], holder) = with_the_chain_locked().await;
    place.sql("UPDATE audit_ends SET parts = NULL; TRUNCATE audit_parts, audit_batches").await;
    assert!(matches!(place.verify(KEY).await, Verdict::Broken(it) if it.contains("its ends")));
    holder.close().await.unwrap();
    assert!(store.record(vec![Event::new("test", "refused")]).await.is_err());
}

#[tokio::test]
async fn a_writer_whose_part_was_closed_opens_another() {
    let place = Place::new(Some(Postgres::shared().database()));
    let store = place.open().await;
    for _ in 0..2 {
        store.record(vec![Event::new("test", "ok")]).await.unwrap();
        place.sql("UPDATE audit_parts SET written_at = 0").await;
        store.flush().await.unwrap();
        let open = "SELECT count(*) FROM audit_parts";
        assert_eq!(Postgres::psql(place.database.as_ref().unwrap(), open), "0");
    }
    assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 2, .. }));
}

#[tokio::test]
async fn events_that_are_kept_for_ever_outlast_every_cleanup() {
    for place in crate::places().await {
        let store = place.open().await;
        let timestamp = "1971-01-01T00:00:00Z".parse().unwrap();
        store.record(vec![Event { timestamp, ..Event::new("test", "old") }]).await.unwrap();
        for (events, removed) in [(Duration::MAX, 0), (HOUR * 24 * 3650, 1)] {
            let retention = Retention { events, artifacts: HOUR, uploads: HOUR, pictures: HOUR };
            assert_eq!(store.clean(retention).await.unwrap().removed.events, removed);
        }
    }
}
