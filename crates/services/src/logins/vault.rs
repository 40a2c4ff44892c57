//! Reading and writing the sealed states, with their limits of age and number.

use std::time::Duration;

use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Policies, Session};
use cloche_store::vault::{EntryKey, EntryKind, Label};
use cloche_store::{Event, Store};
use jiff::Timestamp;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::entries::{
    called, check_name, corrupt, may_load, missing, own_entry, shared_entry, unreadable, unusable,
};
use super::personas::no_persona;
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
        let entry = shared_entry(EntryKind::Profile, &policy.namespace, name);
        if self.label(&entry).await?.is_some_and(|label| !may_load(visible, &label)) {
            return Err(missing(&entry));
        }
        let (label, state) = self.load(&entry).await?;
        may_load(visible, &label).then_some(state).ok_or_else(|| missing(&entry))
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
        let mut all = self.store.labels(EntryKind::State, Some(id)).await.map_err(unavailable)?;

        all.retain(|it| {
            may_load(visible, it)
                && (&it.entry.namespace, it.entry.name.as_str()) == (&policy.namespace, name)
                && it.about["policy"] == policy.name
        });
        let label = all.iter().max_by_key(|label| label.saved_at).ok_or_else(|| {
            let message = "no session of this policy has saved a state of that name. Give the \
                saved_to that saving it answered with.";
            Failure::new(Code::NotFound, message)
        })?;
        let (label, state) = self.load(&label.entry).await?;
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
        let (entry, about) = (
            own_entry(EntryKind::Start, session, ""),
            json!({ "takeover_reason": takeover_reason }),
        );
        self.store
            .put(entry, about, state.to_json().into_bytes(), None)
            .await
            .map(drop)
            .map_err(unavailable)
    }

    /// What its last suspension saved, or else its profile.
    pub async fn start_state(&self, session: &Session) -> Result<StartState, Failure> {
        let entry = own_entry(EntryKind::Start, session, "");
        if let Some((label, json)) = self.unseal(&entry).await? {
            let state = SavedState::from_json(&json).map_err(|_| corrupt(&entry))?;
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
            Some(_) => {
                self.load(&shared_entry(EntryKind::Profile, &session.namespace, name)).await?.1
            }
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
        let (entry, seed) = (own_entry(EntryKind::Totp, session, ""), seed.expose_secret().into());
        let about = json!({ "hosts": hosts, "allow_http": allow_http });
        self.store.put(entry, about, seed, None).await.map(drop).map_err(unavailable)
    }

    pub async fn totp(&self, session: &Session) -> Result<Option<Totp>, Failure> {
        let entry = own_entry(EntryKind::Totp, session, "");
        let Some((label, seed)) = self.unseal(&entry).await? else { return Ok(None) };
        // Schema 6 stored the bare list.
        let hosts = label.about.get("hosts").unwrap_or(&label.about).clone();
        let hosts = serde_json::from_value(hosts).map_err(|_| corrupt(&entry))?;
        let allow_http = label.about["allow_http"] == true;
        Ok(Some(Totp { seed: String::from_utf8_lossy(&seed).as_ref().into(), hosts, allow_http }))
    }

    /// Whether a session of this policy can start with the persona.
    pub async fn check_persona(&self, name: &str, policy: &Policy) -> Result<(), Failure> {
        check_name("proxy_persona", name)?;
        policy.check_persona(name)?;
        let entry = shared_entry(EntryKind::Persona, &policy.namespace, name);
        self.unseal(&entry).await?.map(drop).ok_or_else(|| no_persona(name))
    }

    pub(super) async fn put(
        &self,
        entry: EntryKey,
        about: Value,
        state: &SavedState,
        event: Event,
    ) -> Result<Label, Failure> {
        self.check_room(&entry).await?;
        let json = state.to_json().into_bytes();
        // What is stored must load again.
        SavedState::from_json(&json)?;
        self.store.put(entry, about, json, Some(event)).await.map_err(unavailable)
    }

    pub(super) async fn unseal(
        &self,
        entry: &EntryKey,
    ) -> Result<Option<(Label, Vec<u8>)>, Failure> {
        self.store.unseal(entry).await.map_err(|cause| unreadable(entry, cause))
    }

    /// A profile or a named state, if it may still be used.
    pub(super) async fn load(&self, entry: &EntryKey) -> Result<(Label, SavedState), Failure> {
        let (label, json) = self.unseal(entry).await?.ok_or_else(|| missing(entry))?;
        if self.describe(Some(&label)).stale {
            let cause = format!(
                "is stale: it was saved at {:.0}, and is past the maximum age (--auth-max-age). \
                 Log in and save it again",
                label.saved_at
            );
            return Err(unusable(entry, &cause));
        }
        Ok((label, SavedState::from_json(&json).map_err(|_| corrupt(entry))?))
    }

    /// Of a record that no session owns.
    pub(super) async fn label(&self, entry: &EntryKey) -> Result<Option<Label>, Failure> {
        let all = self.store.labels(entry.kind, None).await.map_err(unavailable)?;
        let is_it =
            |it: &Label| (&it.entry.namespace, &it.entry.name) == (&entry.namespace, &entry.name);
        Ok(all.into_iter().find(is_it))
    }

    /// So that no caller can fill the disk with new names.
    pub(super) async fn check_room(&self, entry: &EntryKey) -> Result<(), Failure> {
        let owner = entry.session.as_ref().map(|(id, _)| id.as_str());
        let most = if owner.is_some() { MAX_SESSION_RECORDS } else { MAX_RECORDS };
        let mut others = self.store.labels(entry.kind, owner).await.map_err(unavailable)?;
        others.retain(|Label { entry: other, .. }| {
            (&other.namespace, &other.session) == (&entry.namespace, &entry.session)
        });
        if others.len() < most || others.iter().any(|other| other.entry.name == entry.name) {
            return Ok(());
        }
        let message = format!("there are {most} besides {}. Use a name again.", called(entry));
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
