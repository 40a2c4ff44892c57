//! Acts, which share commits on SQLite.

use futures::future::try_join_all;

use crate::filling::session;
use crate::places;

#[tokio::test]
async fn acts_written_at_once_are_each_kept_once_and_only_up_to_their_own_sessions_limit() {
    for place in places().await {
        let (store, full, other) = (place.open().await, session("full"), session("other"));
        let mebibytes = (1..=6).map(|number| (number, vec![0; 1 << 20])).collect();
        let twice = (0..200).map(|turn| vec![(turn / 2, vec![(turn / 2) as u8])]);
        let small = twice.map(|steps| store.add_recorded_steps(&other, "second", steps));
        let all = [store.add_recorded_steps(&full, "first", mebibytes)].into_iter().chain(small);
        try_join_all(all).await.unwrap();

        let kept = store.recorded_steps(&full).await.unwrap();
        assert_eq!((kept.steps.len(), kept.is_full), (4, true));
        let kept = store.recorded_steps(&other).await.unwrap();
        let mut numbers = Vec::from_iter(kept.steps.iter().map(|(_, json)| json[0]));
        numbers.sort();
        assert_eq!((numbers, kept.is_full), (Vec::from_iter(0..100), false));
    }
}

#[tokio::test]
async fn an_act_that_cannot_be_written_fails_alone() {
    let place = crate::place::Place::new(None);
    let (store, session) = (place.open().await, session("s"));
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON acts WHEN new.browser = 'bad' \
        BEGIN SELECT raise(ABORT, 'refused'); END";
    place.sql(refuse).await;
    let add = |browser| store.add_recorded_steps(&session, browser, vec![(1, b"act".to_vec())]);
    let (bad, good) = tokio::join!(add("bad"), add("good"));
    assert!(bad.unwrap_err().to_string().contains("refused"));
    good.unwrap();
    assert_eq!(
        store.recorded_steps(&session).await.unwrap().steps,
        [("good".to_owned(), b"act".to_vec())]
    );
}
