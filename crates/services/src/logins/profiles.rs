//! Named logins. A caller sees those that one of its policies lists, unless they are another agent's.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Policies;
use cloche_store::vault::{EntryKind, Label};
use cloche_store::{Event, Store};
use serde_json::{Value, json};

use super::entries::{
    check_name, may_load, missing, only_named, only_namespace, owner_of, shared_entry,
};
use super::{AuthState, Named, Vault, Within};
use crate::{Context, unavailable};

crate::outputs! {
    Profile {
        profile_name: String,
        namespace: String,
        /// The caller's that list it.
        policies: Vec<String>,
        /// With none, it is shared.
        owner: Option<String>,
        auth_state: AuthState,
        /// Its sites and counts, and who saved it.
        metadata: Value,
    }
    DeletedProfile {
        deleted: bool,
        profile_name: String,
    }
}

pub struct Profiles {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) vault: Arc<Vault>,
}

pub(super) fn profile_event(status: &str, name: &str, policy: &Policy, cx: &Context) -> Event {
    Event {
        action: Some(name.to_owned()),
        namespace: Some(policy.namespace.clone()),
        policy: Some(policy.name.clone()),
        ..Event::new("profile", status).by(cx.caller())
    }
}

/// Sites and counts, and no value.
pub(super) fn about(state: &SavedState, session_id: Option<&str>, cx: &Context) -> Value {
    let mut about = json!(state.summary());
    about["saved_by"] = cx.caller().name.clone().into();
    about["saved_from_session_id"] = json!(session_id);
    about
}

impl Profiles {
    pub async fn list(
        &self,
        cx: &Context,
        Within { namespace }: Within,
    ) -> Result<Vec<Profile>, Failure> {
        let all = self.visible(cx, namespace.as_deref()).await?;
        Ok(all.into_iter().map(|label| self.describe(cx, label)).collect())
    }

    pub async fn get(&self, cx: &Context, named: Named) -> Result<Profile, Failure> {
        Ok(self.describe(cx, self.find(cx, &named).await?.0))
    }

    pub async fn delete(&self, cx: &Context, named: Named) -> Result<DeletedProfile, Failure> {
        let (label, policy) = self.find(cx, &named).await?;
        let event = profile_event("deleted", &named.name, &policy, cx);
        self.store.remove(&label.entry, event).await.map_err(unavailable)?;
        Ok(DeletedProfile { deleted: true, profile_name: named.name })
    }

    /// Opens an agent's own profile to every policy that lists its name.
    pub async fn share(&self, cx: &Context, named: Named) -> Result<Profile, Failure> {
        let (Label { entry, .. }, policy) = self.find(cx, &named).await?;
        let (mut label, state) = self.vault.unseal(&entry).await?.ok_or_else(|| missing(&entry))?;
        label.about["owner"] = Value::Null;
        let event = Some(profile_event("shared", &named.name, &policy, cx));
        let stored = self.store.put_dated(entry, label.saved_at, label.about, state, event).await;
        Ok(self.describe(cx, stored.map_err(unavailable)?))
    }

    /// Gives Playwright's storage state.
    pub async fn export(&self, cx: &Context, named: &Named) -> Result<String, Failure> {
        let (label, policy) = self.find(cx, named).await?;
        let (_, state) = self.vault.load(&label.entry).await?;
        let event = profile_event("exported", &named.name, &policy, cx);
        self.store.record(vec![event]).await.map_err(unavailable)?;
        Ok(state.to_playwright())
    }

    /// `file` is read only once the caller is known to be allowed.
    pub async fn import<E: From<Failure>>(
        &self,
        cx: &Context,
        Named { name, namespace }: Named,
        file: impl Future<Output = Result<Vec<u8>, E>>,
    ) -> Result<Profile, E> {
        cx.audit().detail("profile", &name);
        check_name("the profile's name", &name)?;
        let policy = self.enter(cx, &name, namespace.as_deref())?;
        let state =
            SavedState::from_playwright(&file.await?).map_err(|it| Failure::invalid(it.message))?;
        let entry = shared_entry(EntryKind::Profile, &policy.namespace, &name);
        let event = profile_event("imported", &name, &policy, cx);
        Ok(self.describe(cx, self.vault.put(entry, about(&state, None, cx), &state, event).await?))
    }

    pub(super) fn describe(&self, cx: &Context, label: Label) -> Profile {
        let policies = self.listing(cx, &label.entry.name, Some(&label.entry.namespace));
        Profile {
            policies: policies.iter().map(|policy| policy.name.clone()).collect(),
            owner: owner_of(&label).map(str::to_owned),
            auth_state: self.vault.describe(Some(&label)),
            profile_name: label.entry.name,
            namespace: label.entry.namespace,
            metadata: label.about,
        }
    }

    async fn find(
        &self,
        cx: &Context,
        Named { name, namespace }: &Named,
    ) -> Result<(Label, Arc<Policy>), Failure> {
        cx.audit().detail("profile", name);
        let label =
            only_named(self.visible(cx, namespace.as_deref()).await?, name)?.ok_or_else(|| {
                let message = format!("there is no profile \"{name:.120}\". List the profiles.");
                Failure::new(Code::NotFound, message)
            })?;
        let policy = self.enter(cx, name, Some(&label.entry.namespace))?;
        Ok((label, policy))
    }

    /// Enters a policy that lists the profile: one where the caller has the role, if there is one.
    fn enter(
        &self,
        cx: &Context,
        name: &str,
        namespace: Option<&str>,
    ) -> Result<Arc<Policy>, Failure> {
        let policies = self.listing(cx, name, namespace);
        only_namespace(policies.iter().map(|it| &it.namespace))?;
        let lacks_role =
            |it: &Arc<Policy>| cx.caller().role_in(&it.namespace, &it.name) < Some(cx.spec.role);
        let policy = policies.into_iter().min_by_key(lacks_role).ok_or_else(|| {
            let message = format!("no policy of yours lists {name:?} in authProfiles. Add it.");
            Failure::new(Code::BlockedByPolicy, message)
        })?;
        cx.enter(&policy.namespace, &policy.name).map(|()| policy)
    }

    async fn visible(&self, cx: &Context, namespace: Option<&str>) -> Result<Vec<Label>, Failure> {
        let mut all = self.store.labels(EntryKind::Profile, None).await.map_err(unavailable)?;
        let visible = cx.visibility();
        all.retain(|label @ Label { entry, .. }| {
            namespace.is_none_or(|asked| asked == entry.namespace)
                && may_load(&visible, label)
                && !self.listing(cx, &entry.name, Some(&entry.namespace)).is_empty()
        });
        Ok(all)
    }

    /// The caller's policies that list a profile.
    fn listing(&self, cx: &Context, name: &str, namespace: Option<&str>) -> Vec<Arc<Policy>> {
        let mut policies = self.policies.usable_by(cx.caller());
        policies.retain(|policy| {
            namespace.is_none_or(|it| it == policy.namespace) && policy.check_profile(name).is_ok()
        });
        policies
    }
}
