//! Creates a `BrowserSession`, and waits until the controller has bound it or refused it.

use std::sync::Arc;

use cloche_api::{BrowserSession, StoredSession};
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use kube::api::PostParams;
use kube::{Api, ResourceExt};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use super::calls::{call, delete};
use super::tenant::Tenant;
use super::view::{describe, is_over, outcome};

impl Tenant {
    pub async fn open(&self, resource: BrowserSession) -> Result<Session, Failure> {
        let mut waiting_on = None;
        let opening = self.create_and_wait(&resource, &mut waiting_on);
        let opened = timeout(self.open_timeout, opening).await;
        opened.unwrap_or_else(|_| {
            let cause =
                waiting_on.as_deref().unwrap_or("no controller took it up. Check that one runs.");
            let message =
                format!("the session was not ready within {:?}: {cause}", self.open_timeout);
            Err(Failure::new(Code::SessionFailed, message))
        })
    }

    async fn create_and_wait(
        &self,
        resource: &BrowserSession,

        waiting_on: &mut Option<String>,
    ) -> Result<Session, Failure> {
        let name = resource.name_any();
        let mut changes = self.cache.changes(&name);
        let mut claim: Option<Claim> = None;
        // A name is nearly always free, so nothing is read before the first try.
        let mut current = match self.cache.session(&name) {
            Some(_) => self.read(&name).await?.map(Arc::new),
            None => None,
        };
        loop {
            match current.filter(|found| claim.as_ref().is_none_or(|ours| ours.uid == found.uid()))
            {
                None if claim.is_some() => {
                    let message =
                        format!("session {name} was ended before it was ready. Open another.");
                    return Err(Failure::new(Code::SessionFailed, message));
                }
                None => {
                    claim = self.quota.in_turn(|| self.create(resource)).await?;
                    if claim.is_none() {
                        current = self.read(&name).await?.map(Arc::new);
                        continue;
                    }
                }
                // The last session of this name is on its way out.
                Some(old) if is_over(&old) => {}
                Some(session) => match outcome(&session) {
                    Some(Ok(ready)) => {
                        let is_it = |it: &StoredSession| {
                            it.uid() == session.uid()
                                && it.status.is_serving() == session.status.is_serving()
                        };
                        // So that this replica lists what it has opened.
                        self.cache.until(&name, |cached| cached.is_some_and(is_it)).await;
                        claim.map(Claim::keep);
                        return Ok(ready);
                    }
                    Some(Err(failure)) => {
                        if let Some(claim) = claim {
                            // Before answering, so that a retry under this id starts afresh.
                            self.remove(&name, claim.keep()).await?;
                        }
                        return Err(failure);
                    }
                    None => *waiting_on = describe(&session).reason,
                },
            }
            let is_watched = changes.next().await;
            let is_ours = |it: &Arc<StoredSession>| claim.iter().any(|ours| ours.uid == it.uid());
            current = match self.cache.session(&name).filter(|it| is_watched && is_ours(it)) {
                None => self.read(&name).await?.map(Arc::new),
                cached => cached,
            };
        }
    }

    /// `None` when the name is taken. In a task of its own, so that a caller who leaves during the
    /// request leaves no session behind.
    async fn create(&self, resource: &BrowserSession) -> Result<Option<Claim>, Failure> {
        let creator =
            Api::<BrowserSession>::namespaced(self.api.clone().into_client(), &self.namespace);
        let (api, tasks, resource) = (self.api.clone(), self.tasks.clone(), resource.clone());
        let created = self.tasks.spawn(call(async move {
            let name = resource.name_any();
            match creator.create(&PostParams::default(), &resource).await {
                Ok(made) => Ok(Some(Claim { api, tasks, id: name, uid: made.uid() })),
                Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(None),
                // A quota answers before the name is looked at.
                Err(kube::Error::Api(status)) if status.is_forbidden() => {
                    api.get_opt(&name).await?.map(|_| None).ok_or(kube::Error::Api(status))
                }
                Err(error) => Err(error),
            }
        }));
        created.await.map_err(|cause| Failure::new(Code::Internal, cause.to_string()))?
    }
}

/// A session that this call created. Dropping it deletes the session.
struct Claim {
    api: Api<StoredSession>,
    tasks: TaskTracker,
    id: String,
    uid: Option<String>,
}

impl Claim {
    fn keep(mut self) -> Option<String> {
        self.uid.take()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let Some(uid) = self.uid.take() else { return };
        let (api, id) = (self.api.clone(), self.id.clone());
        self.tasks.spawn(async move {
            if let Err(error) = delete(&api, &id, Some(uid)).await {
                tracing::warn!(session = id, %error, "left to its idle timeout");
            }
        });
    }
}
