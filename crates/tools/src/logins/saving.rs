//! Taking a browser's logins, and keeping them as a profile or under a name of the session's.

use cloche_policy::Policy;
use cloche_protocol::saved::{SavedState, collect};
use cloche_protocol::{Code, Extras, Failure};
use cloche_sessions::Session;
use cloche_store::Event;
use cloche_store::vault::{Label, Shelf, Slot};
use serde_json::{Value, json};

use super::profiles::{about, profile_event};
use super::saved::{check_name, may_load, own_slot, owner_of, shared_slot};
use crate::audit::{Entry, unavailable};
use crate::outcome::Outcome;
use crate::{Call, Tools};

const MAX_NOTICES: usize = 20;

/// How `storage_state` names it.
fn path_of(Label { slot, .. }: &Label) -> Option<String> {
    slot.session.as_ref().map(|(id, _)| format!("{id}/{}", slot.name))
}

pub(super) fn session_event(status: &str, session: &Session) -> Event {
    Event::new("session", status).in_session(&session.namespace, &session.policy, &session.id)
}

impl Tools {
    pub(super) async fn save_profile(
        &self,
        name: String,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        entry.detail("profile", &name);
        let session = outcome.session.insert(self.existing_session(call, entry).await?).clone();
        let policy = self.policy_of(&session)?;
        check_name("profile_name", &name)?;
        policy.check_profile(&name)?;
        self.check_no_wider(&session, &name)?;
        let slot = shared_slot(Shelf::Profile, &session.namespace, &name);
        let state = self.logins_of(&session, call, outcome).await?.without_tabs();
        let owner = self.next_owner(&slot, &policy, call).await?;
        let event = profile_event("saved", &name, &policy, call);
        let event = Event { session_id: Some(session.id.clone()), ..event };
        let mut about = about(&state, Some(&session.id), call);
        (about["policy"], about["owner"]) = (json!(policy.name), json!(owner));
        let label = self.keep_state(slot, about, &state, event).await?;
        outcome.answer = self.profile_json(&label, call);
        outcome.answer["saved_to"] = name.clone().into();
        let notice = format!("Saved. To use it, open a session with auth_profile {name:?}.");
        outcome.reply.notices.push(notice);
        if owner.is_none() && call.caller.authenticated {
            outcome
                .reply
                .notices
                .push("It is shared: the policy's other agents can load it.".into());
        }
        Ok(())
    }

    /// An operator's save is shared, and an agent's is its own. A name keeps the owner that it has.
    async fn next_owner(
        &self,
        slot: &Slot,
        policy: &Policy,
        call: &Call,
    ) -> Result<Option<String>, Failure> {
        let is_operator = call.caller.operates(&policy.namespace, &policy.name);
        match self.label(slot).await? {
            Some(earlier) if !may_load(&self.visibility(call), &earlier) => Err(Failure::new(
                Code::Forbidden,
                format!("profile {:?} is someone else's. Choose another name.", slot.name),
            )),
            _ if is_operator => Ok(None),
            Some(earlier) => Ok(owner_of(&earlier).map(str::to_owned)),
            None => Ok(Some(call.caller.name.clone())),
        }
    }

    /// Under a second name, a loaded login could reach a policy that may not have the first.
    fn check_no_wider(&self, session: &Session, name: &str) -> Result<(), Failure> {
        let Some(loaded) = &session.settings.auth_profile else { return Ok(()) };
        let would_gain = |policy: &Policy| {
            policy.namespace == session.namespace
                && policy.check_profile(name).is_ok()
                && policy.check_profile(loaded).is_err()
        };
        if !self.backend.policies().iter().any(|policy| would_gain(policy)) {
            return Ok(());
        }
        let message = format!(
            "this session holds the login of profile {loaded:?}, and a policy that may not load \
             that could load {name:?}. Save it under its own name."
        );
        Err(Failure::new(Code::BlockedByPolicy, message))
    }

    pub(super) async fn save_state(
        &self,
        name: String,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        entry.detail("name", &name);
        let session = outcome.session.insert(self.existing_session(call, entry).await?).clone();
        check_name("path", &name)?;
        let state = self.logins_of(&session, call, outcome).await?.without_tabs();
        let mut about = about(&state, Some(&session.id), call);
        about["policy"] = session.policy.clone().into();
        about["owner"] = json!(session.owner);
        about["auth_profile"] = json!(session.settings.auth_profile);
        let event = session_event("saved", &session).by(&call.caller);
        let slot = own_slot(Shelf::State, &session, &name);
        let label = self.keep_state(slot, about, &state, event).await?;
        let path = path_of(&label).unwrap_or_default();
        outcome.reply.notices.push(format!("Saved. Its name for storage_state is {path:?}."));
        outcome.answer = json!({ "saved_to": path, "auth_state": self.named_json(Some(&label)) });
        Ok(())
    }

    /// The state that the session saved last, and the names of all that it saved.
    pub(super) async fn describe_state(
        &self,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = outcome.session.insert(self.existing_session(call, entry).await?);
        let mut all =
            self.store.labels(Shelf::State, Some(&session.id)).await.map_err(unavailable)?;
        let made = session.created_at.as_millisecond();
        all.retain(|it| it.slot.session.as_ref().is_some_and(|at| at.1.as_millisecond() == made));
        let mut answer = self.named_json(all.iter().max_by_key(|label| label.saved_at));
        answer["saved"] = all.iter().filter_map(path_of).collect();
        answer["auth_profile"] = json!(session.settings.auth_profile);
        outcome.answer_with(answer);
        Ok(())
    }

    fn named_json(&self, label: Option<&Label>) -> Value {
        let mut json = self.state_json(label);
        json["path"] = json!(label.and_then(path_of));
        json["metadata"] = json!(label.map(|it| &it.about));
        json
    }

    pub(super) async fn keep_state(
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

    /// Resumes the session if it must.
    async fn logins_of(
        &self,
        session: &Session,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<SavedState, Failure> {
        let (session, _in_use) = self.keep_awake(session, call).await?;
        let (state, notices) = self.take_state(&session).await?;
        outcome.reply.notices.extend(self.beds.untold(&session.id).into_iter().chain(notices));
        outcome.session = Some(session);
        Ok(state)
    }

    /// Also gives what could not be saved.
    pub(super) async fn take_state(
        &self,
        session: &Session,
    ) -> Result<(SavedState, Vec<String>), Failure> {
        let run = |command| async move { self.send(session, &command, &Extras::default()).await };
        let (state, mut notices) = collect(run).await?;
        notices.truncate(MAX_NOTICES);
        Ok((state, notices))
    }
}
