//! Named logins. A caller sees those that one of its policies lists, unless they are another agent's.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_store::Event;
use cloche_store::vault::{Label, Shelf};
use serde_json::{Value, json};

use super::saved::{
    check_name, may_load, missing, only_named, only_namespace, owner_of, shared_slot,
};
use crate::audit::{Entry, unavailable};
use crate::reach::{check_person, too_low};
use crate::{Call, Tools};

pub(super) fn profile_event(status: &str, name: &str, policy: &Policy, call: &Call) -> Event {
    Event {
        action: Some(name.to_owned()),
        namespace: Some(policy.namespace.clone()),
        policy: Some(policy.name.clone()),
        ..Event::new("profile", status).by(&call.caller)
    }
}

/// Sites and counts, and no value.
pub(super) fn about(state: &SavedState, session_id: Option<&str>, call: &Call) -> Value {
    let mut about = json!(state.summary());
    about["saved_by"] = call.caller.name.clone().into();
    about["saved_from_session_id"] = json!(session_id);
    about
}

impl Tools {
    pub async fn profiles(&self, namespace: Option<&str>, call: &Call) -> Result<Value, Failure> {
        let entry = self.begin_for_approver("profiles.list", call);
        entry.finish(self.visible_profiles(namespace, call).await)
    }

    pub async fn profile(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("profiles.get", call);
        let found = self.find_profile(name, namespace, call, &mut entry).await;
        entry.finish(found.map(|label| self.profile_json(&label, call)))
    }

    pub async fn delete_profile(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut entry = self.begin("profiles.delete", call)?;
        let deleted = async {
            let Label { slot, .. } = self.find_profile(name, namespace, call, &mut entry).await?;
            let policy = self.operated(name, &slot.namespace, call)?;
            let event = profile_event("deleted", name, &policy, call);
            self.store.remove(&slot, event).await.map_err(unavailable)?;
            Ok(json!({ "deleted": true, "profile_name": name }))
        };
        let deleted = deleted.await;
        entry.finish(deleted)
    }

    /// Opens an agent's own profile to every policy that lists its name.
    pub async fn share_profile(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut entry = self.begin("profiles.share", call)?;
        let shared = async {
            let Label { slot, .. } = self.find_profile(name, namespace, call, &mut entry).await?;
            let policy = self.operated(name, &slot.namespace, call)?;
            check_person(&call.caller)?;
            let (mut label, state) = self.unseal(&slot).await?.ok_or_else(|| missing(&slot))?;
            label.about["owner"] = Value::Null;
            let event = Some(profile_event("shared", name, &policy, call));
            let stored =
                self.store.put_dated(slot, label.saved_at, label.about, state, event).await;
            Ok(self.profile_json(&stored.map_err(unavailable)?, call))
        };
        let shared = shared.await;
        entry.finish(shared)
    }

    /// Gives Playwright's storage state.
    pub async fn export_profile(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<String, Failure> {
        let mut entry = self.begin("profiles.export", call)?;
        let exported = async {
            let Label { slot, .. } = self.find_profile(name, namespace, call, &mut entry).await?;
            let policy = self.operated(name, &slot.namespace, call)?;
            check_person(&call.caller)?;
            let (_, state) = self.load(&slot).await?;
            let event = profile_event("exported", name, &policy, call);
            self.store.record(vec![event]).await.map_err(unavailable)?;
            Ok(state.to_playwright())
        };
        let exported = exported.await;
        entry.finish(exported)
    }

    /// `file` is read only once the caller is known to be allowed.
    pub async fn import_profile<E: From<Failure>>(
        &self,
        name: &str,
        namespace: Option<&str>,
        file: impl Future<Output = Result<Vec<u8>, E>>,
        call: &Call,
    ) -> Result<Value, E> {
        let mut entry = self.begin("profiles.import", call)?;
        let policy = match self.importing_policy(name, namespace, call, &mut entry) {
            Ok(policy) => policy,
            Err(failure) => return Ok(entry.finish(Err(failure))?),
        };
        let file = file.await?;
        let imported = async {
            let state = SavedState::from_playwright(&file)
                .map_err(|failure| Failure::invalid(failure.message))?;
            let slot = shared_slot(Shelf::Profile, &policy.namespace, name);
            let event = profile_event("imported", name, &policy, call);
            let label = self.keep_state(slot, about(&state, None, call), &state, event).await?;
            Ok(self.profile_json(&label, call))
        };
        let imported = imported.await;
        Ok(entry.finish(imported)?)
    }

    fn importing_policy(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Arc<Policy>, Failure> {
        entry.detail("profile", name);
        check_name("the profile's name", name)?;
        let policies = self.listing(name, namespace, call);
        let Some(namespace) = only_namespace(policies.iter().map(|it| &it.namespace))? else {
            let message = format!("no policy of yours lists {name:?} in authProfiles. Add it.");
            return Err(Failure::new(Code::BlockedByPolicy, message));
        };
        entry.place_in(namespace, policies.first().map(|it| it.name.as_str()));
        self.operated(name, namespace, call)
    }

    pub(super) async fn visible_profiles(
        &self,
        namespace: Option<&str>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let all = self.visible(namespace, call).await?;
        Ok(all.iter().map(|label| self.profile_json(label, call)).collect())
    }

    pub(super) async fn find_profile(
        &self,
        name: &str,
        namespace: Option<&str>,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Label, Failure> {
        entry.detail("profile", name);
        let label = only_named(self.visible(namespace, call).await?, name)?.ok_or_else(|| {
            let message = format!("there is no profile \"{name:.120}\". List the profiles.");
            Failure::new(Code::NotFound, message)
        })?;
        let policies = self.listing(name, Some(&label.slot.namespace), call);
        entry.place_in(&label.slot.namespace, policies.first().map(|it| it.name.as_str()));
        Ok(label)
    }

    pub(super) fn profile_json(&self, label: &Label, call: &Call) -> Value {
        let policies = self.listing(&label.slot.name, Some(&label.slot.namespace), call);
        json!({
            "profile_name": label.slot.name,
            "namespace": label.slot.namespace,
            "policies": Vec::from_iter(policies.iter().map(|policy| &policy.name)),
            "owner": owner_of(label),
            "auth_state": self.state_json(Some(label)),
            "metadata": label.about,
        })
    }

    async fn visible(&self, namespace: Option<&str>, call: &Call) -> Result<Vec<Label>, Failure> {
        let mut all = self.store.labels(Shelf::Profile, None).await.map_err(unavailable)?;
        let visible = self.visibility(call);
        all.retain(|label @ Label { slot, .. }| {
            namespace.is_none_or(|asked| asked == slot.namespace)
                && may_load(&visible, label)
                && !self.listing(&slot.name, Some(&slot.namespace), call).is_empty()
        });
        Ok(all)
    }

    /// The caller's policies that list a profile.
    fn listing(&self, name: &str, namespace: Option<&str>, call: &Call) -> Vec<Arc<Policy>> {
        let mut policies = self.policies_of(&call.caller);
        policies.retain(|policy| {
            namespace.is_none_or(|it| it == policy.namespace) && policy.check_profile(name).is_ok()
        });
        policies
    }

    /// A policy that lists the profile, and of which the caller is an operator.
    fn operated(&self, name: &str, namespace: &str, call: &Call) -> Result<Arc<Policy>, Failure> {
        let mut policies = self.listing(name, Some(namespace), call).into_iter();
        policies
            .find(|policy| call.caller.operates(namespace, &policy.name))
            .ok_or_else(|| too_low(&call.caller, "the role operator"))
    }
}
