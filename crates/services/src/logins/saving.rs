//! Taking a browser's logins, and keeping them as a profile or under a name of the session's.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure, Notice};
use cloche_sessions::{Policies, Session};
use cloche_store::vault::{EntryKey, EntryKind, Label};
use cloche_store::{Event, Store};
use serde_json::{Value, json};

use super::entries::{check_name, may_load, own_entry, owner_of, shared_entry};
use super::profiles::{about, profile_event};
use super::{AuthState, Profile, Profiles, Vault};
use crate::audit::session_event;
use crate::sessions::{SessionManager, SessionNotes, SessionResolver};
use crate::{Context, Nothing, Reply, unavailable};

crate::inputs! {
    SaveProfile { profile_name: String, }
    SaveState {
        /// A name, such as cart.json
        path: String,
    }
}

crate::outputs! {
    SavedProfile {
        #[serde(flatten)]
        profile: Profile,
        saved_to: String,
        /// The notices about what could not be loaded or saved.
        warnings: Vec<String>,
    }
    SavedNamedState {
        /// How `storage_state` names it.
        saved_to: String,
        auth_state: NamedState,
    }
    NamedState {
        #[serde(flatten)]
        state: AuthState,
        path: Option<String>,
        metadata: Option<Value>,
    }
    /// The state that a session saved last, and the names of all that it saved.
    SessionStates {
        #[serde(flatten)]
        last: NamedState,
        saved: Vec<String>,
        auth_profile: Option<String>,
    }
}

pub struct LoginSaver {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) vault: Arc<Vault>,
    pub(crate) profiles: Arc<Profiles>,
    pub(crate) notes: Arc<SessionNotes>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) manager: Arc<SessionManager>,
}

/// How `storage_state` names it.
fn path_of(Label { entry, .. }: &Label) -> Option<String> {
    entry.session.as_ref().map(|(id, _)| format!("{id}/{}", entry.name))
}

impl LoginSaver {
    pub async fn save_profile(
        &self,
        cx: &Context,
        SaveProfile { profile_name: name }: SaveProfile,
    ) -> Result<Reply<SavedProfile>, Failure> {
        cx.audit().detail("profile", &name);
        let session = self.resolver.of(cx).await?;
        let policy = self.policies.of(&session)?;
        check_name("profile_name", &name)?;
        policy.check_profile(&name)?;
        self.check_no_wider(&session, &name)?;
        let entry = shared_entry(EntryKind::Profile, &session.namespace, &name);
        let (session, state, mut notices) = self.logins_of(cx, &session).await?;
        let owner = self.next_owner(cx, &entry, &policy).await?;
        let warnings = notices.iter().map(|notice| notice.text.clone()).collect();
        let event = Event {
            session_id: Some(session.id.clone()),
            ..profile_event("saved", &name, &policy, cx)
        };
        let mut about = about(&state, Some(&session.id), cx);
        (about["policy"], about["owner"]) = (json!(policy.name), json!(owner));
        let profile =
            self.profiles.describe(cx, self.vault.put(entry, about, &state, event).await?);
        notices
            .push(format!("Saved. To use it, open a session with auth_profile {name:?}.").into());
        if owner.is_none() && cx.caller().authenticated {
            notices.push("It is shared: the policy's other agents can load it.".into());
        }
        Ok(Reply::done(SavedProfile { profile, saved_to: name, warnings }, session).after(notices))
    }

    /// An operator's save is shared, and an agent's is its own. A name keeps the owner that it has.
    async fn next_owner(
        &self,
        cx: &Context,
        entry: &EntryKey,
        policy: &Policy,
    ) -> Result<Option<String>, Failure> {
        let is_operator = cx.caller().operates(&policy.namespace, &policy.name);
        match self.vault.label(entry).await? {
            Some(earlier) if !may_load(&cx.visibility(), &earlier) => Err(Failure::new(
                Code::Forbidden,
                format!("profile {:?} is someone else's. Choose another name.", entry.name),
            )),
            _ if is_operator => Ok(None),
            Some(earlier) => Ok(owner_of(&earlier).map(str::to_owned)),
            None => Ok(Some(cx.caller().name.clone())),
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
        if !self.policies.all().iter().any(|policy| would_gain(policy)) {
            return Ok(());
        }
        let message = format!(
            "this session holds the login of profile {loaded:?}, and a policy that may not load \
             that could load {name:?}. Save it under its own name."
        );
        Err(Failure::new(Code::BlockedByPolicy, message))
    }

    pub async fn save_state(
        &self,
        cx: &Context,
        SaveState { path: name }: SaveState,
    ) -> Result<Reply<SavedNamedState>, Failure> {
        cx.audit().detail("name", &name);
        let session = self.resolver.of(cx).await?;
        check_name("path", &name)?;
        let (session, state, mut notices) = self.logins_of(cx, &session).await?;
        let mut about = about(&state, Some(&session.id), cx);
        about["policy"] = session.policy.clone().into();
        about["owner"] = json!(session.owner);
        about["auth_profile"] = json!(session.settings.auth_profile);
        let event = session_event("session", "saved", &session).by(cx.caller());
        let label = self
            .vault
            .put(own_entry(EntryKind::State, &session, &name), about, &state, event)
            .await?;
        let saved_to = path_of(&label).unwrap_or_default();
        notices.push(format!("Saved. Its name for storage_state is {saved_to:?}.").into());
        let saved = SavedNamedState { saved_to, auth_state: self.describe(Some(&label)) };
        Ok(Reply::done(saved, session).after(notices))
    }

    pub async fn states(&self, cx: &Context, _: Nothing) -> Result<Reply<SessionStates>, Failure> {
        let session = self.resolver.of(cx).await?;
        let mut all =
            self.store.labels(EntryKind::State, Some(&session.id)).await.map_err(unavailable)?;
        let made = session.created_at.as_millisecond();
        all.retain(|it| it.entry.session.as_ref().is_some_and(|at| at.1.as_millisecond() == made));
        let states = SessionStates {
            last: self.describe(all.iter().max_by_key(|label| label.saved_at)),
            saved: all.iter().filter_map(path_of).collect(),
            auth_profile: session.settings.auth_profile.clone(),
        };
        Ok(Reply::done(states, session))
    }

    fn describe(&self, label: Option<&Label>) -> NamedState {
        let (path, metadata) = (label.and_then(path_of), label.map(|it| it.about.clone()));
        NamedState { state: self.vault.describe(label), path, metadata }
    }

    /// Resumes the session if it must.
    async fn logins_of(
        &self,
        cx: &Context,
        session: &Session,
    ) -> Result<(Session, SavedState, Vec<Notice>), Failure> {
        let (session, _lock) = self.manager.acquire(session, cx.caller()).await?;
        let (state, notices) = self.manager.take_state(&session).await?;
        let notices = [self.notes.take_notices(&session.id), notices].concat();
        Ok((session, state.without_tabs(), notices))
    }
}
