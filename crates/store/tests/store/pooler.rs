//! PostgreSQL behind real PgBouncer.

use cloche_store::{Event, Verdict};
use cloche_testkit::servers::{PgBouncer, Postgres};
use futures::future::join_all;

use crate::filling::*;
use crate::place::{KEY, Place};
use crate::records::{assert_filled, fill};

#[tokio::test(flavor = "multi_thread")]
async fn replicas_share_a_few_servers_in_either_mode_and_leave_nothing_on_them() {
    for (mode, servers) in [("transaction", 2), ("session", 40)] {
        let pooler = PgBouncer::start(&Postgres::shared().database(), mode, servers);
        let place = Place::new(Some(pooler.url.clone()));
        let all = join_all((0..3).map(|_| place.open())).await;
        fill(&all[0]).await;
        let busy = all.iter().cycle().take(9).map(async |store| {
            for _ in 0..10 {
                store.record(vec![Event::new("busy", "ok"); 3]).await.unwrap();
                assert!(!store.is_leased("work").await.unwrap());
            }
            store.spend_once("ticket", HOUR).await.unwrap()
        });
        assert_eq!(join_all(busy).await.into_iter().filter(|won| *won).count(), 1);
        assert_filled(&all[1]).await;
        assert_eq!(events(&all[2], "busy").await.len(), 270);
        assert!(matches!(place.verify(KEY).await, Verdict::Whole { last: 270.., .. }));
        let left =
            "SELECT count(*), current_setting('statement_timeout') FROM pg_prepared_statements";
        assert_eq!(Postgres::psql(&pooler.url, left), "0|0");
    }
}
