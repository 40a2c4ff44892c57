//! Sessions as `BrowserSession` resources. The controller does the rest, so any replica of the
//! gateway knows every session.

mod cache;
mod suspension;
mod view;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use cloche_api::{BrowserSession, StoredSession};
use cloche_egress::{PersonaSource, Personas};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{DeleteParams, PostParams, Preconditions};
use kube::{Api, Client, ResourceExt};
use secrecy::SecretString;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use self::cache::Cache;
use self::view::{describe, is_over, outcome, resource};
use crate::{Backend, NewSession, Phase, Reported, Session, SessionSettings, secret};

const API_DEADLINE: Duration = Duration::from_secs(30);
/// For this replica's watch to show what this replica did.
const CACHE_DEADLINE: Duration = Duration::from_secs(5);
const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(1);
/// Without it, whoever may write a policy could have any Secret typed into a page of their own.
const SECRET_LABEL: &str = "cloche.dev/browser-secret";

pub struct KubernetesBackend {
    api: Api<StoredSession>,
    creator: Api<BrowserSession>,
    secrets: Api<Secret>,
    verdicts: Mutex<Option<mpsc::Receiver<Reported>>>,
    personas: Personas,
    cache: Cache,
    key: SigningKey,
    open_timeout: Duration,
    tasks: TaskTracker,
}

impl KubernetesBackend {
    /// Returns once it has listed the namespace's policies and sessions, logging each failure.
    pub async fn connect(
        client: Client,
        namespace: &str,
        key: SigningKey,
        open_timeout: Duration,
    ) -> Self {
        let api = Api::namespaced(client.clone(), namespace);
        let cache = Cache::fill(Api::namespaced(client.clone(), namespace), api.clone()).await;
        let creator = Api::namespaced(client.clone(), namespace);
        let (secrets, verdicts) = (Api::namespaced(client, namespace), Mutex::default());
        Self {
            api,
            creator,
            secrets,
            verdicts,
            personas: Personas::default(),
            cache,
            key,
            open_timeout,
            tasks: TaskTracker::new(),
        }
    }

    /// Hands on what `cloche_egress::serve_proxies` receives.
    pub fn with_verdicts(self, verdicts: mpsc::Receiver<Reported>) -> Self {
        Self { verdicts: Mutex::new(Some(verdicts)), ..self }
    }

    /// What `cloche_egress::serve_proxies` answers from.
    pub fn with_personas(self, personas: Personas) -> Self {
        Self { personas, ..self }
    }

    fn serves(&self, namespace: &str) -> Result<(), Failure> {
        if self.api.namespace() == Some(namespace) {
            return Ok(());
        }
        Err(Failure::invalid(format!("this gateway does not serve the namespace {namespace:?}.")))
    }

    async fn read(&self, id: &str) -> Result<Option<StoredSession>, Failure> {
        // The id goes into a URL's path.
        let is_name = id.len() <= 63
            && id.starts_with(|first: char| first.is_ascii_alphanumeric())
            && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
        if is_name { call(self.api.get_opt(id)).await } else { Ok(None) }
    }

    /// `None` when the name is taken. In a task of its own, so that a caller who leaves during the
    /// request leaves no session behind.
    async fn create(&self, resource: BrowserSession) -> Result<Option<Claim>, Failure> {
        let (creator, api, tasks) = (self.creator.clone(), self.api.clone(), self.tasks.clone());
        let created = self.tasks.spawn(call(async move {
            match creator.create(&PostParams::default(), &resource).await {
                Ok(made) => Ok(Some(Claim { api, tasks, id: made.name_any(), uid: made.uid() })),
                Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(None),
                Err(error) => Err(error),
            }
        }));
        created.await.map_err(|cause| Failure::new(Code::Internal, cause.to_string()))?
    }

    async fn create_and_wait(
        &self,
        resource: &BrowserSession,
        waiting_on: &mut Option<String>,
    ) -> Result<Session, Failure> {
        let id = resource.name_any();
        let mut changes = self.cache.changes();
        let mut claim = None;
        loop {
            let current = self.read(&id).await?;
            match current
                .filter(|found| claim.as_ref().is_none_or(|ours: &Claim| ours.uid == found.uid()))
            {
                None if claim.is_some() => {
                    let message =
                        format!("session {id} was ended before it was ready. Open another.");
                    return Err(Failure::new(Code::SessionFailed, message));
                }
                None => {
                    claim = self.create(resource.clone()).await?;
                    continue;
                }
                // The last session of this name is on its way out.
                Some(old) if is_over(&old) => {}
                Some(session) => match outcome(&session) {
                    Some(Ok(ready)) => {
                        claim.map(Claim::keep);
                        return Ok(ready);
                    }
                    Some(Err(failure)) => {
                        if let Some(claim) = claim {
                            // Before answering, so that a retry under this id starts afresh.
                            self.remove(&id, claim.keep()).await?;
                        }
                        return Err(failure);
                    }
                    None => *waiting_on = describe(&session).reason,
                },
            }
            changes.next_for(&id).await;
        }
    }

    async fn remove(&self, id: &str, uid: Option<String>) -> Result<(), Failure> {
        delete(&self.api, id, uid.clone()).await?;
        self.until_cached(id, |cached| cached.uid() != uid || is_over(cached)).await;
        Ok(())
    }
}

#[async_trait]
impl Backend for KubernetesBackend {
    fn placement(&self) -> Placement {
        Placement::Cluster
    }

    fn gateway_key(&self) -> &SigningKey {
        &self.key
    }

    fn policies(&self) -> Vec<Arc<Policy>> {
        self.cache.policies()
    }

    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure> {
        self.serves(&policy.namespace)?;
        let place = &rule.secret_key_ref;
        let found = call(async {
            match self.secrets.get_opt(&place.name).await {
                Err(kube::Error::Api(status)) if status.is_forbidden() => {
                    tracing::warn!(name = place.name, "RBAC keeps the gateway from a Secret");
                    Ok(None)
                }
                outcome => outcome,
            }
        });
        let opts_in = |it: &Secret| it.labels().get(SECRET_LABEL).is_some_and(|is| is == "true");
        // One answer for every cause, so that a policy cannot probe for Secrets.
        let value = found.await?.filter(opts_in).and_then(|it| it.data?.remove(&place.key));
        let value = value.ok_or_else(|| {
            let message = format!(
                "secret {:?} of policy {:?} needs a Secret {:?} with the key {:?} and the label \
                 {SECRET_LABEL}=true, and the gateway can read none. Ask the Secret's owner.",
                rule.name, policy.name, place.name, place.key
            );
            Failure::new(Code::BlockedByPolicy, message)
        })?;
        secret::as_text(rule, &value.0)
    }

    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>> {
        self.verdicts.lock().ok()?.take()
    }

    fn use_personas(&self, source: Arc<dyn PersonaSource>) {
        self.personas.set(source);
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        self.release_pod(id).await
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        self.ask_for_pod(id, headed).await
    }

    async fn open_with(
        &self,
        session: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        self.serves(&session.namespace)?;
        if let Some(policy) = self.policies().iter().find(|it| it.name == session.policy) {
            settings.check(policy)?;
        }
        let mut waiting_on = None;
        let resource = resource(session, settings)?;
        let opened =
            timeout(self.open_timeout, self.create_and_wait(&resource, &mut waiting_on)).await;
        opened.unwrap_or_else(|_| {
            let cause =
                waiting_on.as_deref().unwrap_or("no controller took it up. Check that one runs.");
            let message =
                format!("the session was not ready within {:?}: {cause}", self.open_timeout);
            Err(Failure::new(Code::SessionFailed, message))
        })
    }

    async fn get(&self, id: &str) -> Result<Session, Failure> {
        let cached = self.cache.session(id).filter(|it| !is_over(it)).map(|it| describe(&it));
        if let Some(ready) = cached.filter(|session| session.phase == Phase::Active) {
            return Ok(ready);
        }
        // Another replica may have opened it a moment ago.
        let live = self.read(id).await?.filter(|session| !is_over(session));
        live.map(|session| describe(&session)).ok_or_else(|| not_found(id))
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        let all = call(self.api.list(&Default::default())).await?;
        Ok(all.iter().filter(|session| !is_over(session)).map(describe).collect())
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        let session = self.read(id).await?.filter(|session| !is_over(session));
        self.remove(id, session.ok_or_else(|| not_found(id))?.uid()).await
    }

    /// Sessions outlive the gateway. Only those that were given up while opening are removed.
    async fn shut_down(&self) {
        self.tasks.close();
        let _ = timeout(SHUTDOWN_DEADLINE, self.tasks.wait()).await;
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

/// Deletes that very session, and not a newer one of its name.
async fn delete(api: &Api<StoredSession>, id: &str, uid: Option<String>) -> Result<(), Failure> {
    let params =
        DeleteParams::background().preconditions(Preconditions { uid, resource_version: None });
    call(async {
        match api.delete(id, &params).await {
            Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    })
    .await
}

async fn call<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Failure> {
    let cause = match timeout(API_DEADLINE, request).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(kube::Error::Api(status))) if status.is_invalid() => {
            return Err(Failure::invalid(status.message));
        }
        Ok(Err(kube::Error::Api(status))) if status.message.contains("exceeded quota") => {
            return Err(Failure::new(Code::LimitExceeded, status.message));
        }
        Ok(Err(error)) => error.to_string(),
        Err(elapsed) => elapsed.to_string(),
    };
    tracing::warn!(cause, "a call to the API server failed");
    let message = "the gateway cannot use the Kubernetes API. Try again. Its log has the cause.";
    Err(Failure::new(Code::Unavailable, message))
}

fn not_found(id: &str) -> Failure {
    let id: String = id.chars().take(100).collect();
    Failure::new(
        Code::SessionNotFound,
        format!("there is no session {id:?}. It may have ended. Open a new one."),
    )
}
