//! Retiring a key.

use std::time::Duration;

use cloche_store::{Event, Retention, Rotated, Verdict};
use cloche_testkit::servers::{Nginx, S3};
use serde_json::json;

use crate::filling::*;
use crate::place::{KEY, Place};
use crate::places;
use crate::records::{assert_filled, fill, step};

const SECOND: &str = "a-second-key-of-enough-characters";
const THIRD: &str = "the-third-key-of-enough-characters";

#[tokio::test]
async fn after_each_rotation_the_newest_key_alone_opens_and_verifies_everything() {
    for place in places().await {
        let first = place.open().await;
        fill(&first).await;
        // More than a page of each.
        first.add_steps(&session("long"), "long", (1..=105).map(step).collect()).await.unwrap();
        first.add_steps(&session("long"), "longer", (1..=105).map(step).collect()).await.unwrap();
        first.record(vec![Event::new("early", "ok"); 600]).await.unwrap();
        let hash = events(&first, "early").await.pop().unwrap().hash;

        for (new, old, events) in [(SECOND, KEY, 603), (THIRD, SECOND, 605)] {
            let both = place.open_under(&format!("{new},{old}")).await.unwrap();
            let all = Rotated { records: 426, files: 1, events, ..Rotated::default() };
            assert_eq!(both.rotate().await.unwrap(), all);
            assert_eq!(both.rotate().await.unwrap(), Rotated::default());
            assert_filled(&place.open_under(new).await.unwrap()).await;
            assert!(matches!(place.verify(new).await, Verdict::Whole { .. }));
        }
        let store = place.open_under(THIRD).await.unwrap();
        assert_eq!(events(&store, "early").await.pop().unwrap().hash, hash);

        place.sql("UPDATE audit_events SET status = 'failed' WHERE id = 550").await;
        let flaw = "event 550 was changed or moved";
        assert_eq!(place.verify(THIRD).await, Verdict::Broken(flaw.into()));
        let retention =
            Retention { events: Duration::ZERO, artifacts: HOUR, uploads: HOUR, pictures: HOUR };
        assert_eq!(store.clean(retention).await.unwrap().removed.events, 549);
    }
}

#[tokio::test]
async fn a_rotation_vouches_for_nothing_that_was_changed_and_says_what_it_left() {
    for place in places().await {
        let first = place.open().await;
        fill(&first).await;
        place.sql("UPDATE audit_events SET status = 'failed' WHERE id = 2").await;
        place.sql(&format!("UPDATE vault SET about = '{}' WHERE name = 'b'", json!({}))).await;
        let both = place.open_under(&format!("{SECOND},{KEY}")).await.unwrap();
        let Rotated { events, left, problems, .. } = both.rotate().await.unwrap();
        assert_eq!((events, left), (1, 2));
        assert!(problems[0].contains("profile") && problems[1].contains("event 2"), "{problems:?}");
        assert!(matches!(place.verify(SECOND).await, Verdict::Broken(flaw) if flaw.contains('2')));
    }
}

#[tokio::test]
async fn a_missing_object_that_the_bucket_calls_forbidden_is_named_and_stops_no_rotation() {
    // SeaweedFS always says 404, so nginx answers as S3 does to a role without ListBucket.
    let mut variables = S3::shared().env();
    let port = variables[1].1.rsplit_once(':').unwrap().1.parse().unwrap();
    let front = Nginx::hiding_what_is_missing(port);
    variables[1].1 = format!("http://127.0.0.1:{}", front.port);
    let place = Place { bucket: Some(variables), ..Place::new(None) };
    let first = place.open().await;
    for name in ["lost", "kept"] {
        keep(&first, name, b"bytes").await.unwrap();
    }
    place.sql("UPDATE artifacts SET id = '0000' WHERE name = 'lost'").await;
    let both = place.open_under(&format!("{SECOND},{KEY}")).await.unwrap();
    let Rotated { files, left, problems, .. } = both.rotate().await.unwrap();
    assert_eq!((files, left), (1, 1));
    assert!(problems[0].contains("/0000") && problems[0].contains("s3:ListBucket"), "{problems:?}");
    let newest = place.open_under(SECOND).await.unwrap();
    assert_eq!(read(&newest, "s", "kept").await.unwrap().unwrap(), b"bytes");
}
