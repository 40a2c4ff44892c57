//! Several processes on one store.

use cloche_protocol::tickets::{Spending, TicketScope};
use cloche_store::{Change, Ending, Error, Event, Store, Verdict};
use cloche_testkit::servers::Postgres;
use futures::future::join_all;
use tokio::time::timeout;

use crate::filling::*;
use crate::place::{KEY, Place};
use crate::places;
use crate::records::step;

async fn winners<'a, F>(all: &'a [Store], race: impl Fn(usize, &'a Store) -> F) -> usize
where
    F: Future<Output = Result<bool, Error>>,
{
    let outcomes = join_all(all.iter().enumerate().map(|(index, store)| race(index, store))).await;
    outcomes.into_iter().filter(|outcome| *outcome.as_ref().unwrap()).count()
}

#[tokio::test(flavor = "multi_thread")]
async fn replicas_that_start_together_keep_one_chain_and_make_each_change_once() {
    for place in places().await {
        let all = join_all((0..4).map(|_| place.open())).await;
        let (session, caller, held) = (&session("s"), &caller(), &approval("a0", "hold"));
        let busy = join_all(all.iter().map(async |store| {
            store.add_session(session, false, caller).await.unwrap();
            store.add_steps(session, "browser", vec![step(1), step(2)]).await.unwrap();
            for _ in 0..5 {
                store.record(vec![Event::new("busy", "ok"); 40]).await.unwrap();
            }
        }));
        let races = async {
            let add = |index, store: &Store| {
                let (store, new) = (store.clone(), approval(&format!("a{index}"), "hold"));
                async move { store.add_approval(&new, None, None, caller).await }
            };
            assert_eq!(winners(&all, add).await, 1);
            let held = &all[0].approval_for("browser", &held.hold_id).await.unwrap().unwrap();
            let yes = || Change::Approve {
                by: "ada".into(),
                scope: "once",
                assets_only: Vec::new(),
                comment: None,
            };
            assert_eq!(winners(&all, |_, it| it.change_approval(held, yes(), caller)).await, 1);
            let sent = winners(&all, |_, it| it.change_approval(held, Change::Execute, caller));
            assert_eq!(sent.await, 1);
            assert_eq!(winners(&all, |_, it| it.spend_once("ticket", HOUR)).await, 1);
        };
        tokio::join!(busy, races);
        let end =
            async |it: &Store| it.end_session(session, Ending::now("closed", ""), caller).await;
        assert!(join_all(all.iter().map(end)).await.iter().all(Result::is_ok));
        assert_eq!(all[0].steps(session, 0, 10).await.unwrap().len(), 2);
        assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 805, .. }));

        place.sql("UPDATE audit_events SET status = 'failed' WHERE id = 700").await;
        assert_eq!(
            place.verify(KEY).await,
            Verdict::Broken("event 700 was changed or moved".into())
        );
        place
            .sql("INSERT INTO _sqlx_migrations VALUES (9999, '', '2030-01-01', TRUE, '', 0)")
            .await;
        let refusal = place.open_under(KEY).await.err().unwrap();
        assert!(matches!(refusal, Error::Newer(9999)), "{refusal}");
    }
}

#[tokio::test]
async fn a_lease_has_one_holder_and_passes_on_when_it_runs_out() {
    let try_on = async |place: Place| {
        let (one, other) = (place.open().await, place.open().await);
        let first = one.lease("work").await.unwrap().unwrap();
        assert!(other.is_leased("work").await.unwrap());
        assert!(one.lease("work").await.unwrap().is_none());
        assert!(other.lease("work").await.unwrap().is_none());
        first.release().await;

        let stalled = one.lease("work").await.unwrap().unwrap();
        // As if its holder had not renewed it for a whole term. A renewal may come in between.
        let next = loop {
            place.sql("UPDATE leases SET expires_at = expires_at - 15001").await;
            if let Some(next) = other.lease("work").await.unwrap() {
                break next;
            }
        };
        timeout(HOUR / 60, stalled.lost()).await.unwrap();
        stalled.release().await;
        assert!(one.is_leased("work").await.unwrap(), "the last holder freed the next one's lease");
        next.release().await;
        assert!(!one.is_leased("work").await.unwrap());
    };
    join_all(places().await.map(try_on)).await;
}

#[tokio::test]
async fn local_sessions_of_another_machine_are_left_running_and_those_of_a_dead_process_are_not() {
    let database = Some(Postgres::shared().database());
    let (here, there) = (Place::new(database.clone()), Place::new(database));
    let (watcher, near, far) = (here.open().await, here.open().await, there.open().await);
    near.add_session(&session("near"), true, &caller()).await.unwrap();
    far.add_session(&session("far"), true, &caller()).await.unwrap();
    drop(near);
    let ended = async {
        // A server that another test is starting may share the lock for a moment.
        loop {
            watcher.running_sessions(true).await.unwrap();
            match watcher.ended_sessions(None, &everything()).await.unwrap() {
                ended if ended.is_empty() => {}
                ended => break Vec::from_iter(ended.into_iter().map(|it| it.id)),
            }
        }
    };
    assert_eq!(timeout(HOUR / 60, ended).await.unwrap(), ["near"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ticket_is_spent_once_by_any_replica_and_only_while_its_approval_is_executed() {
    for place in places().await {
        let all = join_all((0..4).map(|_| place.open())).await;
        let (store, held, caller) = (&all[0], &approval("a", "hold"), &caller());
        let listed = async |browser| all[1].tickets(browser).await.unwrap().len();
        let change =
            async |change| assert!(store.change_approval(held, change, caller).await.unwrap());
        store.add_approval(held, None, Some(&Default::default()), caller).await.unwrap();
        change(Change::Approve {
            by: "ada".into(),
            scope: "once",
            assets_only: Vec::new(),
            comment: None,
        })
        .await;
        store.issue_ticket_for(held, HOUR).await.unwrap();
        assert_eq!(listed("browser").await, 0);
        change(Change::Execute).await;
        assert_eq!((listed("browser").await, listed("another").await), (1, 0));

        let spending = |at: usize| Spending {
            ticket: "a".into(),
            site: "shop.test".parse().unwrap(),
            nonce: at.to_string(),
        };
        let spendings = Vec::from_iter((0..5).map(spending));
        assert_eq!(winners(&all, |at, it| it.spend_ticket(&spendings[at])).await, 1);
        // Neither a stranger's nonce nor a second execution makes it new.
        store.give_ticket_back(&spendings[4]).await.unwrap();
        change(Change::Postpone).await;
        change(Change::Execute).await;
        store.issue_ticket_for(held, HOUR).await.unwrap();
        assert_eq!(listed("browser").await, 0);

        let person = &TicketScope::Person;
        store.issue_ticket("browser", "", person, HOUR).await.unwrap();
        assert_eq!(listed("browser").await, 1);
        assert!(
            store.renew_ticket("browser", "", person, std::time::Duration::ZERO).await.unwrap()
        );
        assert!(!store.renew_ticket("browser", "", person, HOUR).await.unwrap());
        assert_eq!(listed("browser").await, 0);
    }
}
