//! Reading and writing the sealed states, with their limits of age and number.

use std::time::Duration;

use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Policies, Session};
use cloche_store::vault::{Label, Shelf, Slot};
use cloche_store::{Event, Store};
use jiff::Timestamp;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::personas::no_persona;
use super::slots::{
    called, check_name, corrupt, may_load, missing, own_slot, shared_slot, unreadable, unusable,
};
use crate::secrets::Totp;
use crate::unavailable;

/// Of profiles or personas in a namespace, or of one session's saved states.
const MAX_RECORDS: usize = 1000;
const MAX_SESSION_RECORDS: usize = 20;

pub(crate) struct Vault {
    pub store: Store,
    pub policies: Policies,
    /// A saved login that is older is refused, and kept.
    pub max_age: Duration,
}

/// What a new browser is given.
#[derive(Default)]
pub(crate) struct StartState {
    pub state: SavedState,
    pub is_resumed: bool,
    /// Whether `state` is what its last browser saved.
    pub is_saved: bool,
    /// A request for a person that the last browser had open.
    pub takeover_reason: Option<String>,
}

crate::outputs! {
    AuthState {
        exists: bool,
        encrypted: bool,
        #[schemars(with = "Option<String>")]
        last_modified: Option<Timestamp>,
        age_hours: Option<f64>,
        max_age_hours: f64,
        stale: bool,
        size: Option<u64>,
        encryption_enabled: bool,
        encryption_required: bool,
    }
}

impl Vault {
    pub async fn profile_for(
        &self,
        visible: &Visibility,
        policy: &Policy,
        name: &str,
    ) -> Result<SavedState, Failure> {
        check_name("auth_profile", name)?;
        policy.check_profile(name)?;
        // Another's is missing, whatever state it is in.
        let slot = shared_slot(Shelf::Profile, &policy.namespace, name);
        if self.label(&slot).await?.is_some_and(|label| !may_load(visible, &label)) {
            return Err(missing(&slot));
        }
        let (label, state) = self.load(&slot).await?;
        may_load(visible, &label).then_some(state).ok_or_else(|| missing(&slot))
    }

    /// From Playwright's JSON, or from `SESSION/NAME` of what a session of this same policy saved.
    /// Also gives the profile whose login that may still hold.
    pub async fn given_state(
        &self,
        visible: &Visibility,
        policy: &Policy,
        given: &str,
    ) -> Result<(SavedState, Option<String>), Failure> {
        let named = given.split_once('/').filter(|_| !given.contains('{'));
        let Some((id, name)) = named else {
            return Ok((SavedState::from_playwright(given.as_bytes())?, None));
        };
        let mut all = self.store.labels(Shelf::State, Some(id)).await.map_err(unavailable)?;

        all.retain(|it| {
            may_load(visible, it)
                && (&it.slot.namespace, it.slot.name.as_str()) == (&policy.namespace, name)
                && it.about["policy"] == policy.name
        });
        let label = all.iter().max_by_key(|label| label.saved_at).ok_or_else(|| {
            let message = "no session of this policy has saved a state of that name. Give the \
                saved_to that saving it answered with.";
            Failure::new(Code::NotFound, message)
        })?;
        let (label, state) = self.load(&label.slot).await?;
        let profile = label.about["auth_profile"].as_str().map(str::to_owned);
        profile.iter().try_for_each(|name| policy.check_profile(name))?;
        Ok((state, profile))
    }

    pub async fn put_start_state(
        &self,
        session: &Session,
        state: &SavedState,
        takeover_reason: Option<String>,
    ) -> Result<(), Failure> {
        let (slot, about) =
            (own_slot(Shelf::Start, session, ""), json!({ "takeover_reason": takeover_reason }));
        self.store
            .put(slot, about, state.to_json().into_bytes(), None)
            .await
            .map(drop)
            .map_err(unavailable)
    }

    /// What its last suspension saved, or else its profile.
    pub async fn start_state(&self, session: &Session) -> Result<StartState, Failure> {
        let slot = own_slot(Shelf::Start, session, "");
        if let Some((label, json)) = self.unseal(&slot).await? {
            let state = SavedState::from_json(&json).map_err(|_| corrupt(&slot))?;
            let takeover_reason = label.about["takeover_reason"].as_str().map(str::to_owned);
            return Ok(StartState { state, is_resumed: true, is_saved: true, takeover_reason });
        }
        if session.settings.restores {
            let message = "the state that this session starts from is not in the store. Try \
                again, or open a new session.";
            return Err(Failure::new(Code::Unavailable, message));
        }
        // With nothing to start from, only a resumed browser waits for a state.
        let Some(name) = &session.settings.auth_profile else {
            return Ok(StartState { is_resumed: true, ..StartState::default() });
        };
        let policy = self.policies.of(session)?;
        policy.check_profile(name)?;
        let state = match session.owner {
            // Its owner was checked when it was opened.
            Some(_) => self.load(&shared_slot(Shelf::Profile, &session.namespace, name)).await?.1,
            // A shared session would give an agent's own login to every other.
            None => self
                .profile_for(&self.any_agent_of(session), &policy, name)
                .await
                .map_err(unshared)?,
        };
        Ok(StartState { state, ..StartState::default() })
    }

    fn any_agent_of(&self, session: &Session) -> Visibility {
        let (namespace, policy) = (Some(session.namespace.clone()), Some(session.policy.clone()));
        let reach = vec![Reach { role: Role::Agent, namespace, policy }];
        self.policies.visibility(&Identity { reach, ..Identity::default() })
    }

    pub async fn put_totp(
        &self,
        session: &Session,
        Totp { seed, hosts, allow_http }: Totp,
    ) -> Result<(), Failure> {
        let (slot, seed) = (own_slot(Shelf::Totp, session, ""), seed.expose_secret().into());
        let about = json!({ "hosts": hosts, "allow_http": allow_http });
        self.store.put(slot, about, seed, None).await.map(drop).map_err(unavailable)
    }

    pub async fn totp(&self, session: &Session) -> Result<Option<Totp>, Failure> {
        let slot = own_slot(Shelf::Totp, session, "");
        let Some((label, seed)) = self.unseal(&slot).await? else { return Ok(None) };
        // Schema 6 stored the bare list.
        let hosts = label.about.get("hosts").unwrap_or(&label.about).clone();
        let hosts = serde_json::from_value(hosts).map_err(|_| corrupt(&slot))?;
        let allow_http = label.about["allow_http"] == true;
        Ok(Some(Totp { seed: String::from_utf8_lossy(&seed).as_ref().into(), hosts, allow_http }))
    }

    /// Whether a session of this policy can start with the persona.
    pub async fn check_persona(&self, name: &str, policy: &Policy) -> Result<(), Failure> {
        check_name("proxy_persona", name)?;
        policy.check_persona(name)?;
        let slot = shared_slot(Shelf::Persona, &policy.namespace, name);
        self.unseal(&slot).await?.map(drop).ok_or_else(|| no_persona(name))
    }

    pub(super) async fn put(
        &self,
        slot: Slot,
        about: Value,
        state: &SavedState,
        event: Event,
    ) -> Result<Label, Failure> {
        self.check_room(&slot).await?;
        let json = state.to_json().into_bytes();
        // What is stored must load again.
        SavedState::from_json(&json)?;
        self.store.put(slot, about, json, Some(event)).await.map_err(unavailable)
    }

    pub(super) async fn unseal(&self, slot: &Slot) -> Result<Option<(Label, Vec<u8>)>, Failure> {
        self.store.unseal(slot).await.map_err(|cause| unreadable(slot, cause))
    }

    /// A profile or a named state, if it may still be used.
    pub(super) async fn load(&self, slot: &Slot) -> Result<(Label, SavedState), Failure> {
        let (label, json) = self.unseal(slot).await?.ok_or_else(|| missing(slot))?;
        if self.describe(Some(&label)).stale {
            let cause = format!(
                "is stale: it was saved at {:.0}, and is past the maximum age (--auth-max-age). \
                 Log in and save it again",
                label.saved_at
            );
            return Err(unusable(slot, &cause));
        }
        Ok((label, SavedState::from_json(&json).map_err(|_| corrupt(slot))?))
    }

    /// Of a record that no session owns.
    pub(super) async fn label(&self, slot: &Slot) -> Result<Option<Label>, Failure> {
        let all = self.store.labels(slot.shelf, None).await.map_err(unavailable)?;
        let is_it =
            |it: &Label| (&it.slot.namespace, &it.slot.name) == (&slot.namespace, &slot.name);
        Ok(all.into_iter().find(is_it))
    }

    /// So that no caller can fill the disk with new names.
    pub(super) async fn check_room(&self, slot: &Slot) -> Result<(), Failure> {
        let owner = slot.session.as_ref().map(|(id, _)| id.as_str());
        let most = if owner.is_some() { MAX_SESSION_RECORDS } else { MAX_RECORDS };
        let mut others = self.store.labels(slot.shelf, owner).await.map_err(unavailable)?;
        others.retain(|Label { slot: other, .. }| {
            (&other.namespace, &other.session) == (&slot.namespace, &slot.session)
        });
        if others.len() < most || others.iter().any(|other| other.slot.name == slot.name) {
            return Ok(());
        }
        let message = format!("there are {most} besides {}. Use a name again.", called(slot));
        Err(Failure::new(Code::LimitExceeded, message))
    }

    pub(super) fn describe(&self, label: Option<&Label>) -> AuthState {
        let age =
            label.map(|it| Timestamp::now().duration_since(it.saved_at).as_secs_f64() / 3600.0);
        let max_age_hours = self.max_age.as_secs_f64() / 3600.0;
        AuthState {
            exists: label.is_some(),
            encrypted: label.is_some(),
            last_modified: label.map(|it| it.saved_at),
            age_hours: age.map(|hours| (hours * 1000.0).round() / 1000.0),
            max_age_hours,
            stale: age.is_some_and(|age| age > max_age_hours),
            size: label.map(|it| it.size),
            encryption_enabled: true,
            encryption_required: true,
        }
    }
}

fn unshared(mut failure: Failure) -> Failure {
    if failure.code == Code::NotFound {
        failure.message += " A session from kubectl loads only a shared profile, so have an \
                            operator share one that an agent has saved.";
    }
    failure
}
