//! One of everything, for tests to put in a store.

use std::time::Duration;

use cloche_policy::Kind;
use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_store::vault::{EntryKey, EntryKind};
use cloche_store::{
    Approval, ApprovalStatus, Error, Event, EventFilter, HeldWrite, NewArtifact, SessionRecord,
    Store,
};
use futures::{TryStreamExt, stream};
use jiff::Timestamp;

pub const EVERYWHERE: &[Reach] = &[Reach { role: Role::Admin, namespace: None, policy: None }];
pub const HOUR: Duration = Duration::from_secs(3600);

pub fn caller() -> Identity {
    Identity::local()
}

pub fn everything() -> Visibility {
    Visibility::of(&caller(), [])
}

pub fn session(id: &str) -> SessionRecord {
    SessionRecord {
        id: id.into(),
        created_at: Timestamp::UNIX_EPOCH + HOUR,
        namespace: "shop".into(),
        policy: "default".into(),
        name: None,
        created_by: None,
        expires_at: None,
        ending: None,
    }
}

pub fn approval(id: &str, hold_id: &str) -> Approval {
    let (session, now) = (session("s"), Timestamp::now());
    Approval {
        id: id.into(),
        namespace: session.namespace,
        policy: session.policy,
        session_id: session.id,
        session_created_at: session.created_at,
        browser: "browser".into(),
        hold_id: hold_id.into(),
        requester: "agent".into(),
        status: ApprovalStatus::Pending,
        scope: None,
        assets_only: Vec::new(),
        created_by: Some("agent".into()),
        delivery: None,
        created_at: now,
        updated_at: now,
        expires_at: now + HOUR,
        decided_at: None,
        decided_by: None,
        comment: None,
        executed_at: None,
        write: HeldWrite {
            rules: Vec::new(),
            flows: Vec::new(),
            already_sent: Vec::new(),
            job: None,
            kind: Kind::Write,
            reason: "it writes".into(),
            action: "click".into(),
            origin: "https://shop.test".into(),
            method: "POST".into(),
            url: "https://shop.test/buy".into(),
            headers: Default::default(),
            body: Some("item=1".into()),
            screenshot_type: None,
            command: String::new(),
            for_approver: None,
        },
    }
}

pub fn profile(name: &str) -> EntryKey {
    EntryKey {
        kind: EntryKind::Profile,
        namespace: "shop".into(),
        session: None,
        name: name.into(),
    }
}

pub fn file(name: &str) -> NewArtifact {
    let SessionRecord { namespace, policy, id: session_id, .. } = session("s");
    let (browser, name) = ("browser".into(), name.into());
    NewArtifact { namespace, policy, session_id, browser, name, upload: false, created_by: None }
}

pub async fn keep(store: &Store, name: &str, bytes: &[u8]) -> Result<(), Error> {
    let pieces = stream::iter(bytes.chunks(1_500_000).map(|piece| Ok(piece.to_vec())));
    store.keep_artifact(&file(name), pieces, u64::MAX).await
}

pub async fn read(store: &Store, session_id: &str, name: &str) -> Result<Option<Vec<u8>>, Error> {
    let Some(found) = store.artifact(session_id, name, &everything()).await? else {
        return Ok(None);
    };
    store.read_artifact(found).await?.try_concat().await.map(Some)
}

/// Oldest first.
pub async fn events(store: &Store, event_type: &str) -> Vec<Event> {
    let (event_type, mut all) = (Some(event_type.to_owned()), Vec::<Event>::new());
    loop {
        let after = Some(all.last().map_or(0, |last| last.id));
        let filter = EventFilter { event_type: event_type.clone(), after, ..Default::default() };
        store.flush().await.unwrap();
        let page = store.events(&filter, EVERYWHERE, true).await.unwrap();
        if page.is_empty() {
            return all;
        }
        all.extend(page);
    }
}
