//! Jobs and schedules, with several processes after the same one.

use cloche_store::jobs::{Job, JobFilter, JobStatus, MAX_OPEN_JOBS};
use cloche_store::schedules::{Obstacle, Schedule};
use cloche_store::{Retention, Store};
use futures::future::join_all;
use jiff::Timestamp;

use crate::filling::{HOUR, caller, everything};
use crate::place::Place;
use crate::places;

fn job(session: &str, local: bool) -> Job {
    let mut job = Job::new("shop", "default", local, b"order".to_vec());
    job.session_id = Some(session.to_owned());
    job
}

async fn change(store: &Store, mut job: Job, status: JobStatus) -> Option<Job> {
    job.status = status;
    store.save_job(&mut job, &caller()).await.unwrap().then_some(job)
}

#[tokio::test(flavor = "multi_thread")]
async fn of_several_replicas_one_runs_a_job_and_one_starts_a_due_schedule() {
    for place in places().await {
        let all = join_all((0..3).map(|_| place.open())).await;
        only_old_jobs_that_need_nothing_are_removed(&place, &all[0]).await;
        one_claims_a_session(&place, &all).await;
        one_starts_a_schedule(&all).await;
        a_local_job_stays_with_its_process(&place, &all[0]).await;
        a_full_queue_takes_no_more(&place, &all[0]).await;
    }
}

async fn only_old_jobs_that_need_nothing_are_removed(place: &Place, store: &Store) {
    let has_work = async || store.has_job_work().await.unwrap();
    let add = async |session, status, owns_session| {
        let mut job = job(session, false);
        job.owns_session = owns_session;
        assert!(store.add_job(&job, &caller()).await.unwrap());
        change(store, job, status).await.unwrap()
    };
    let old = add("old", JobStatus::Completed, false).await;
    assert!(!has_work().await);
    let mut to_close = add("to-close", JobStatus::Failed, true).await;
    assert!(has_work().await);
    let waiting = add("waiting", JobStatus::ApprovalRequired, false).await;
    place.sql("UPDATE jobs SET updated_at = updated_at - 7200000").await;
    let recent = add("recent", JobStatus::Completed, false).await;

    let long = HOUR * 9;
    let retention = Retention { events: long, artifacts: HOUR, uploads: long, pictures: long };
    store.clean(retention).await.unwrap();
    for (job, stays) in [(&old, false), (&to_close, true), (&waiting, true), (&recent, true)] {
        assert_eq!(store.job(&job.id).await.unwrap().is_some(), stays, "{:?}", job.session_id);
    }

    to_close.owns_session = false;
    change(store, to_close, JobStatus::Failed).await.unwrap();
    assert!(has_work().await);
    change(store, waiting, JobStatus::Cancelled).await.unwrap();
    let mut schedule = Schedule::new("shop", "default");
    schedule.next_run_at = Some(Timestamp::now() + HOUR);
    assert!(store.save_schedule(&schedule, &caller()).await.unwrap());
    assert!(!has_work().await);
    place.sql("UPDATE schedules SET next_run_at = 0").await;
    assert!(has_work().await);
    place.sql("DELETE FROM schedules").await;
}

async fn one_claims_a_session(place: &Place, all: &[Store]) {
    let queued = [job("s", false), job("s", false)];
    for job in &queued {
        assert!(all[0].add_job(job, &caller()).await.unwrap());
    }
    assert_eq!(all[1].job_duties().await.unwrap().runnable.len(), 2);
    let claims = all.iter().flat_map(|store| {
        queued.iter().map(move |job| change(store, job.clone(), JobStatus::Running))
    });
    let won = Vec::from_iter(join_all(claims).await.into_iter().flatten());
    let [running] = &won[..] else { panic!("{won:?}") };
    let duties = all[2].job_duties().await.unwrap();
    assert!(duties.runnable.is_empty() && duties.abandoned.is_empty(), "{duties:?}");

    place.sql("UPDATE jobs SET alive_at = alive_at - 16000").await;
    let silent = all[2].job_duties().await.unwrap().abandoned;
    assert_eq!(silent, [(running.id.clone(), running.version())]);
    change(&all[2], running.clone(), JobStatus::Interrupted).await.unwrap();
    // Its worker comes back too late.
    assert!(!all[0].keep_job_alive(&running.id, running.version()).await.unwrap());
    assert!(change(&all[0], running.clone(), JobStatus::Completed).await.is_none());
    let runnable = all[1].job_duties().await.unwrap().runnable;
    assert!(runnable.len() == 1 && runnable[0] != running.id, "{runnable:?}");
}

async fn one_starts_a_schedule(all: &[Store]) {
    let mut new = Schedule::new("shop", "default");
    new.next_run_at = Some(Timestamp::UNIX_EPOCH + HOUR);
    assert!(all[0].save_schedule(&new, &caller()).await.unwrap());
    let run = |obstacle: Option<Obstacle>| {
        let mut job = Job::new("shop", "default", false, Vec::new());
        job.schedule_id = Some(new.id.clone());
        job.status = obstacle.map_or(JobStatus::Queued, |_| JobStatus::Skipped);
        job
    };
    let filter = JobFilter { schedule_id: Some(new.id.clone()), ..JobFilter::default() };
    let mut stale = None;
    for (next, entries) in [(2, 1), (3, 2), (4, 2)] {
        assert_eq!(all[1].due_schedules().await.unwrap(), [&*new.id]);
        let due = all[1].schedule(&new.id).await.unwrap().unwrap();
        let (next, caller) = (Some(Timestamp::UNIX_EPOCH + HOUR * next), caller());
        let tries = all.iter().map(|store| store.run_due_schedule(&due, next, run, &caller));
        assert!(join_all(tries).await.iter().all(Result::is_ok));
        assert_eq!(all[2].jobs(&filter, &everything()).await.unwrap().len(), entries);
        stale = Some(due);
    }
    let stale = stale.unwrap();
    assert_eq!(stale.run_count, 1);
    let by_hand = async || all[0].trigger_schedule(&stale, &run(None), &caller()).await.unwrap();
    assert_eq!(by_hand().await, Some(Obstacle::Overlap));
    assert!(all[1].save_schedule(&stale, &caller()).await.unwrap());
    assert!(!all[2].save_schedule(&stale, &caller()).await.unwrap());
    assert_eq!(by_hand().await, Some(Obstacle::Changed));
}

async fn a_local_job_stays_with_its_process(place: &Place, other: &Store) {
    let (owner, job) = (place.open().await, job("local", true));
    assert!(owner.add_job(&job, &caller()).await.unwrap());
    assert!(owner.job_duties().await.unwrap().runnable.contains(&job.id));
    let duties = other.job_duties().await.unwrap();
    assert!(!duties.runnable.contains(&job.id) && duties.abandoned.is_empty(), "{duties:?}");
}

async fn a_full_queue_takes_no_more(place: &Place, store: &Store) {
    let ended = job("ended", false);
    store.add_job(&ended, &caller()).await.unwrap();
    let ended = change(store, ended, JobStatus::Failed).await.unwrap();
    let columns = "namespace, policy, owns_session, owner, version, created_at, updated_at, \
        alive_at, sealed_order";
    let fill = format!(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers \
         WHERE n < {MAX_OPEN_JOBS}) INSERT INTO jobs (id, status, {columns}) \
         SELECT 'copy' || n, 'queued', {columns} FROM numbers, jobs WHERE id = '{}'",
        ended.id
    );
    place.sql(&fill).await;
    assert!(!store.add_job(&job("more", false), &caller()).await.unwrap());
    assert!(change(store, ended, JobStatus::Queued).await.is_none());
    let elsewhere = Job::new("other", "default", false, Vec::new());
    assert!(store.add_job(&elsewhere, &caller()).await.unwrap());
}
