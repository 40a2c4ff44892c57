//! The sessions of one namespace, by name.

use std::time::Duration;

use cloche_api::{ACTIVITY_ANNOTATION, Activity, StoredSession};
use cloche_protocol::Failure;
use cloche_sessions::{Phase, Session, not_found};
use kube::api::{Patch, PatchParams};
use kube::{Api, ResourceExt};
use serde_json::{Value, json};
use tokio_util::task::TaskTracker;

use super::cache::Cache;
use super::calls::{call, delete};
use super::quota::Quota;
use super::view::{describe, is_over};

pub(super) struct Tenant {
    pub namespace: String,
    pub api: Api<StoredSession>,
    pub cache: Cache,
    pub open_timeout: Duration,
    pub quota: Quota,
    pub tasks: TaskTracker,
}

impl Tenant {
    pub async fn get(&self, name: &str) -> Result<Session, Failure> {
        let cached = self.cache.session(name).filter(|it| !is_over(it)).map(|it| describe(&it));
        match cached.filter(|session| session.phase == Phase::Active) {
            Some(ready) => Ok(ready),
            // Another replica may have opened it a moment ago.
            None => Ok(describe(&self.live(name).await?)),
        }
    }

    pub fn list(&self) -> impl Iterator<Item = Session> {
        self.cache.sessions().into_iter().filter(|it| !is_over(it)).map(|it| describe(&it))
    }

    pub async fn close(&self, name: &str) -> Result<(), Failure> {
        self.remove(name, self.live(name).await?.uid()).await
    }

    pub async fn show_activity(
        &self,
        name: &str,
        refused: &[String],
        pending: &[String],
    ) -> Result<(), Failure> {
        let Some(session) = self.cache.session(name) else { return Ok(()) };
        let before = Activity::of(session.annotations());
        let after = before.with(refused, pending);
        if after != before {
            let annotations = json!({ ACTIVITY_ANNOTATION: json!(after).to_string() });
            self.edit(&session, json!({}), annotations).await?;
        }
        Ok(())
    }

    /// Edits that very session, and not a newer one of its name.
    pub async fn edit(
        &self,
        session: &StoredSession,
        spec: Value,
        annotations: Value,
    ) -> Result<StoredSession, Failure> {
        let metadata = json!({ "uid": session.uid(), "annotations": annotations });
        let patch = Patch::Merge(json!({ "metadata": metadata, "spec": spec }));
        call(self.api.patch(&session.name_any(), &PatchParams::default(), &patch)).await
    }

    pub async fn read(&self, name: &str) -> Result<Option<StoredSession>, Failure> {
        call(self.api.get_opt(name)).await
    }

    pub async fn live(&self, name: &str) -> Result<StoredSession, Failure> {
        self.read(name).await?.filter(|session| !is_over(session)).ok_or_else(|| not_found(name))
    }

    pub async fn remove(&self, name: &str, uid: Option<String>) -> Result<(), Failure> {
        delete(&self.api, name, uid.clone()).await?;
        self.cache.until(name, |it| it.is_none_or(|it| it.uid() != uid || is_over(it))).await;
        Ok(())
    }
}
