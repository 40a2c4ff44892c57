//! Stores that earlier releases made, which every release must open, and backups.

use std::path::{Path, PathBuf};

use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::saved::SavedState;
use cloche_protocol::trace::Step;
use cloche_store::jobs::JobFilter;
use cloche_store::steps::Moment;
use cloche_store::vault::EntryKind;
use cloche_store::{ApprovalFilter, ApprovalStatus, Event, Store, Verdict};
use cloche_testkit::servers::Postgres;

use crate::filling::*;
use crate::place::{KEY, Place};
use crate::records::{assert_filled, fill};

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn copy_files(from: &Path, place: &Place) {
    let to = place.folder.path().join("artifacts");
    std::fs::create_dir(&to).unwrap();
    for file in entries(&from.join("artifacts")) {
        std::fs::copy(&file, to.join(file.file_name().unwrap())).unwrap();
    }
}

fn restored(sample: &Path) -> Place {
    let dump = sample.join("postgres.sql");
    let place = Place::new(dump.exists().then(|| Postgres::shared().database()));
    if let Some(url) = &place.database {
        Postgres::run("psql", &["-Xq", "-vON_ERROR_STOP=1", "-f", dump.to_str().unwrap(), url]);
    } else {
        std::fs::copy(sample.join("cloche.db"), place.folder.path().join("cloche.db")).unwrap();
    }
    copy_files(sample, &place);
    place
}

/// What `make.py` has left in every sample.
async fn assert_browsed(store: &Store) {
    let session = store.ended_sessions(None, &everything()).await.unwrap().pop().unwrap();
    assert_eq!(session.name.as_deref(), Some("sample"));
    let approvals = store.approvals(&ApprovalFilter::default(), &everything()).await.unwrap();
    assert_eq!(approvals[0].status, ApprovalStatus::Executed);
    assert_eq!(approvals[0].write.body.as_deref(), Some("note=sample"));
    assert!(store.approval_screenshot(&approvals[0].id).await.unwrap().is_some());
    let picture = read(store, &session.id, "screenshot-1.png").await.unwrap().unwrap();
    assert!(picture.starts_with(b"\x89PNG"));

    let unsealed = async |kind, owner| {
        let label = store.labels(kind, owner).await.unwrap().pop().unwrap();
        store.unseal(&label.entry).await.unwrap().unwrap().1
    };
    for (kind, owner) in [(EntryKind::Profile, None), (EntryKind::State, Some(session.id.as_str()))]
    {
        let login = SavedState::from_json(&unsealed(kind, owner).await).unwrap();
        assert!(login.to_playwright().contains(r#""sample""#));
    }
    unsealed(EntryKind::Persona, None).await;
    let steps = store.steps(&session, 0, 100).await.unwrap();
    for step in &steps {
        serde_json::from_slice::<Step>(&step.json).unwrap();
    }
    let pictured = steps.iter().find(|step| step.has_after).unwrap();
    assert!(store.step_picture(&session, pictured.number, Moment::After).await.unwrap().is_some());
    store.shares(&session).await.unwrap();
}

/// What samples have from schema 6 on.
async fn assert_delegated(store: &Store) {
    let session = store.ended_sessions(None, &everything()).await.unwrap().pop().unwrap();
    assert!(!store.recorded_steps(&session).await.unwrap().steps.is_empty());
    let listed = store.jobs(&JobFilter::default(), &everything()).await.unwrap();
    let job = store.job(&listed[0].id).await.unwrap().unwrap();
    let schedule = store.schedules(EVERYWHERE).await.unwrap().pop().unwrap();
    for json in [job.order, job.run.unwrap(), schedule.settings] {
        assert!(String::from_utf8(json).unwrap().contains("Read the sample"));
    }
    assert!(store.last_cleanup().await.unwrap().is_some());
}

/// What was stored before anything had an owner is every agent's, and its schedule goes on.
async fn assert_still_shared(store: &Store) {
    let reach = vec![Reach { role: Role::Agent, namespace: None, policy: None }];
    let agent = Visibility::of(&Identity { name: "token:new".into(), reach, ..caller() }, []);
    let session = store.ended_sessions(None, &agent).await.unwrap().pop().unwrap();
    assert!(store.artifact(&session.id, "screenshot-1.png", &agent).await.unwrap().is_some());
    assert_eq!(store.approvals(&ApprovalFilter::default(), &agent).await.unwrap().len(), 1);
    assert_eq!(store.jobs(&JobFilter::default(), &agent).await.unwrap().len(), 1);
    let schedule = store.schedules(EVERYWHERE).await.unwrap().pop().unwrap();
    assert!(schedule.renewed_at >= schedule.created_at);
}

#[tokio::test]
async fn every_stored_sample_verifies_opens_and_goes_on() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut samples = entries(&root.join("tests/samples"));
    samples.retain(|sample| sample.join("artifacts").exists());
    for sample in &samples {
        println!("{}", sample.display());
        let place = restored(sample);
        let Verdict::Whole { last: before, .. } = place.verify(KEY).await else { panic!("broken") };
        let store = place.open().await;
        assert_browsed(&store).await;
        assert_delegated(&store).await;
        if sample.to_string_lossy().contains("schema-6") {
            assert_still_shared(&store).await;
        } else {
            let rules = store.remembered_rules(EVERYWHERE, None).await.unwrap();
            assert_eq!(serde_json::json!(rules[0].rule)["paths"][0], "/save");
        }
        store.record(vec![Event::new("test", "ok")]).await.unwrap();
        store.flush().await.unwrap();
        assert!(matches!(place.verify(KEY).await, Verdict::Whole { last, .. } if last > before));
    }
    let newest = entries(&root.join("migrations")).into_iter().max().unwrap();
    let newest: u32 = newest.file_name().unwrap().to_str().unwrap()[..4].parse().unwrap();
    for name in ["sqlite", "postgres"].map(|database| format!("schema-{newest}-{database}")) {
        let is_there = samples.iter().any(|sample| sample.ends_with(&name));
        assert!(is_there, "add the sample {name}, as docs/storage.md says");
    }
}

#[tokio::test]
async fn a_dump_of_a_database_in_use_restores_whole() {
    let (live, new) = (Postgres::shared().database(), Postgres::shared().database());
    let (place, restored) = (Place::new(Some(live.clone())), Place::new(Some(new.clone())));
    let (store, dump) = (place.open().await, tempfile::NamedTempFile::new().unwrap());
    fill(&store).await;
    let path = dump.path().to_str().unwrap().to_owned();
    let backup = tokio::task::spawn_blocking(move || {
        Postgres::run("pg_dump", &["--format=custom", "--file", &path, &live]);
        Postgres::run(
            "pg_restore",
            &["--no-owner", "--single-transaction", "--dbname", &new, &path],
        );
    });
    while !backup.is_finished() {
        store.record(vec![Event::new("busy", "ok")]).await.unwrap();
    }
    backup.await.unwrap();
    copy_files(place.folder.path(), &restored);
    assert!(matches!(restored.verify(KEY).await, Verdict::Whole { last: 3.., .. }));
    assert_filled(&restored.open().await).await;
}
