//! What each table keeps, and what cleanup takes from it.

use std::time::Duration;

use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::ApproverCopy;
use cloche_store::steps::{Moment, NewStep};
use cloche_store::vault::{EntryKey, EntryKind};
use cloche_store::{
    ApprovalFilter, ApprovalStatus, Ending, Event, EventFilter, Removed, Retention, Store, Verdict,
};
use serde_json::json;

use crate::filling::*;
use crate::place::KEY;
use crate::places;

pub fn step(number: i64) -> NewStep {
    let picture = Some(b"picture".to_vec());
    NewStep { number, json: number.to_string().into(), before: None, after: picture }
}

fn for_all(age: Duration) -> Retention {
    Retention { events: age, artifacts: age, uploads: age, pictures: age }
}

fn copy() -> ApproverCopy {
    ApproverCopy { hidden: vec!["a password".into()], ..ApproverCopy::default() }
}

/// Gives a share link's token.
pub async fn fill(store: &Store) -> String {
    let (session, caller) = (session("s"), caller());
    store.add_session(&session, false, &caller).await.unwrap();
    store
        .add_approval(&approval("a", "hold"), Some(b"shot".to_vec()), Some(&copy()), &caller)
        .await
        .unwrap();
    for name in ["b", "C", "a"] {
        store.put(profile(name), json!({ "cookies": 1 }), name.into(), None).await.unwrap();
    }
    store.add_steps(&session, "first", vec![step(1), step(2)]).await.unwrap();
    store.add_steps(&session, "second", vec![step(1)]).await.unwrap();
    keep(store, "page.png", b"a picture").await.unwrap();
    store.add_share(&session, HOUR, &caller).await.unwrap().1
}

pub async fn assert_filled(store: &Store) {
    let session = session("s");
    assert_eq!(store.running_sessions(false).await.unwrap()[0].id, "s");
    let held = store.approval_for("browser", "hold").await.unwrap().unwrap();
    assert_eq!(held.write.body.unwrap(), "item=1");
    assert_eq!(store.approval_screenshot("a").await.unwrap().unwrap(), b"shot");
    assert_eq!(store.approver_copy("a").await.unwrap(), Some(copy()));
    let labels = store.labels(EntryKind::Profile, None).await.unwrap();
    assert_eq!(Vec::from_iter(labels.iter().map(|it| &it.entry.name)), ["C", "a", "b"]);
    assert_eq!(store.unseal(&profile("b")).await.unwrap().unwrap().1, b"b");
    let steps = store.steps(&session, 1, 10).await.unwrap();
    let steps = Vec::from_iter(steps.iter().map(|it| (it.number, it.json[0], it.has_before)));
    assert_eq!(steps, [(2, b'2', false), (3, b'1', false)]);
    assert_eq!(store.step_picture(&session, 3, Moment::After).await.unwrap().unwrap(), b"picture");
    assert_eq!(read(store, "s", "page.png").await.unwrap().unwrap(), b"a picture");
}

#[tokio::test]
async fn what_one_replica_keeps_another_reads_within_its_tenant_until_it_is_old() {
    for place in places().await {
        let (one, other) = (place.open().await, place.open().await);
        let (token, session, caller) = (fill(&one).await, session("s"), caller());
        assert_filled(&other).await;
        let share = other.share_of(&token).await.unwrap().unwrap();
        other.revoke_share(&share, &caller).await.unwrap();
        assert!(one.shares(&session).await.unwrap().is_empty());

        let stranger = [Reach { role: Role::Admin, namespace: Some("bank".into()), policy: None }];
        let pending =
            ApprovalFilter { status: Some(ApprovalStatus::Pending), ..Default::default() };
        assert_eq!(other.approvals(&pending, &everything()).await.unwrap().len(), 1);
        let as_agent = |name: &str, namespace: &str| {
            let reach =
                vec![Reach { role: Role::Agent, namespace: Some(namespace.into()), policy: None }];
            Visibility::of(&Identity { name: name.into(), reach, ..Identity::default() }, [])
        };
        for (name, namespace, own, shared) in
            [("agent", "shop", 1, true), ("other", "shop", 0, true), ("agent", "bank", 0, false)]
        {
            let visible = as_agent(name, namespace);
            assert_eq!(other.approvals(&pending, &visible).await.unwrap().len(), own);
            assert_eq!(other.artifact("s", "page.png", &visible).await.unwrap().is_some(), shared);
        }
        assert_eq!(other.artifact_names(&session).await.unwrap(), [("page.png".to_owned(), true)]);
        assert_eq!(other.unsettled_approvals().await.unwrap()[0].hold_id, "hold");
        assert!(other.events(&EventFilter::default(), &stranger, false).await.unwrap().is_empty());

        let owner = Some((session.id.clone(), session.created_at));
        let seed = EntryKey { kind: EntryKind::Totp, session: owner, ..profile("") };
        one.put(seed.clone(), json!([]), b"seed".to_vec(), None).await.unwrap();
        other.end_session(&session, Ending::now("closed", "done"), &caller).await.unwrap();
        other.settle_approvals().await.unwrap();
        assert!(one.unseal(&seed).await.unwrap().is_none());
        assert_eq!(one.count_open_approvals("browser").await.unwrap(), 0);
        assert_eq!(one.ended_sessions(Some("s"), &everything()).await.unwrap().len(), 1);

        // More than one batch of the cleanup.
        one.add_steps(&session, "third", (1..=510).map(step).collect()).await.unwrap();
        assert_eq!(one.clean(for_all(HOUR)).await.unwrap().removed, Removed::default());
        tokio::time::sleep(Duration::from_millis(2)).await;
        one.clean(Retention { pictures: Duration::ZERO, ..for_all(HOUR) }).await.unwrap();
        let steps = one.steps(&session, 0, 1000).await.unwrap();
        assert!(steps.len() == 513 && steps.iter().all(|step| !step.has_after));
        let cleaned = one.clean(for_all(Duration::ZERO)).await.unwrap();
        let all = Removed { artifacts: 1, uploads: 0, approvals: 1, sessions: 1, events: 6 };
        assert_eq!(cleaned.removed, all);
        assert!(one.steps(&session, 0, 1).await.unwrap().is_empty() && place.files().is_empty());
        assert_eq!(one.labels(EntryKind::Profile, None).await.unwrap().len(), 3);
        one.report_cleanup(&cleaned).await.unwrap();
        assert_eq!(other.last_cleanup().await.unwrap().as_ref(), Some(&cleaned));
        assert!(matches!(place.verify(KEY).await, Verdict::Whole { trimmed: 6, last: 6, .. }));
    }
}

#[tokio::test]
async fn text_that_postgresql_would_refuse_stops_no_event_and_breaks_no_chain() {
    for place in places().await {
        let store = place.open().await;
        let long = String::from_iter((0..400).map(|it| store.keys().sign("é", &it.to_string())));
        let odd = ["a\0b", "'; DROP TABLE audit_events; --", &long].map(|text| Event {
            action: Some(text.into()),
            details: json!({ "text": text }),
            ..Event::new("odd", text).in_session(text, text, text)
        });
        store.record(odd.into()).await.unwrap();
        let filter = EventFilter { session_id: Some("a\0b".into()), ..Default::default() };
        store.flush().await.unwrap();
        let found = store.events(&filter, EVERYWHERE, false).await.unwrap();
        assert_eq!(found[0].details["text"], "a\0b");
        assert!(store.approval("\0").await.unwrap().is_none());
        assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 3, .. }));
    }
}
