//! Opening a session with a login: from a profile, a given state or another session.

use cloche_policy::{Grant, HostPattern, Policy, web_url};
use cloche_protocol::saved::{SavedState, Setup};
use cloche_protocol::{Code, Command, Failure};
use cloche_sessions::{NewSession, Session, SessionSettings};
use cloche_store::vault::Shelf;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::saved::{check_name, corrupt, may_load, own_slot, shared_slot};
use super::waking::Start;
use crate::arguments::{inputs, rename};
use crate::audit::{Entry, unavailable};
use crate::outcome::Outcome;
use crate::sessions::CreateSession;
use crate::{Arguments, Call, Tools};

const MAX_TOTP_HOSTS: usize = 16;

inputs! {
    Fork {
        ..
        name: String,
        /// In place of the tabs
        start_url: String,
    }
}

/// A session that has passed every check, and has no browser yet.
pub(crate) struct Plan {
    new: NewSession,
    settings: SessionSettings,
    state: Option<SavedState>,
    totp: Option<Totp>,
}

pub(crate) struct Totp {
    pub seed: SecretString,
    pub hosts: Vec<HostPattern>,
    pub allow_http: bool,
}

/// A state stays text, since the nulls in it are values. Auto Browser has another name for it.
pub(crate) fn accept_state(arguments: &mut Arguments) {
    rename(arguments, "storage_state_path", "storage_state");
    if let Some(state) = arguments.get_mut("storage_state").filter(|it| it.is_object()) {
        *state = state.to_string().into();
    }
}

fn asked_totp(asked: &mut CreateSession, start_url: Option<&str>) -> Result<Option<Totp>, Failure> {
    let hosts = asked.totp_hosts.take().filter(|hosts| !hosts.is_empty());
    let Some(seed) = asked.totp_secret.take() else {
        return hosts.map_or(Ok(None), |_| Err(Failure::invalid("totp_hosts needs totp_secret.")));
    };
    if seed.len() > 1000 || crate::secrets::code(&seed, 0).is_none() {
        let message = "totp_secret is neither a base32 seed nor an otpauth://totp/ address.";
        return Err(Failure::invalid(message));
    }
    let of_start = || Some(vec![web_url(start_url?).ok()?.host_str()?.to_owned()]);
    let hosts =
        hosts.or_else(of_start).filter(|all| all.len() <= MAX_TOTP_HOSTS).ok_or_else(|| {
            Failure::invalid(format!(
                "totp_secret needs start_url, or 1 to {MAX_TOTP_HOSTS} totp_hosts: its codes are \
             typed only there."
            ))
        })?;
    let hosts = hosts.iter().map(|host| host.parse()).collect::<Result<_, _>>();
    let hosts = hosts.map_err(|cause| Failure::invalid(format!("totp_hosts: {cause}.")))?;
    let allow_http = asked.totp_allow_http.unwrap_or_default();
    Ok(Some(Totp { seed: seed.into(), hosts, allow_http }))
}

impl Tools {
    /// Refuses all that can be refused before a browser is started.
    pub(crate) async fn plan_with_login(
        &self,
        asked: CreateSession,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Plan, Failure> {
        let (new, policy) = self.plan(&asked, call, entry)?;
        self.add_login(new, &policy, asked, call, entry).await
    }

    /// The second half of [`Self::plan_with_login`].
    pub(crate) async fn add_login(
        &self,
        new: NewSession,
        policy: &Policy,
        mut asked: CreateSession,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Plan, Failure> {
        let totp = asked_totp(&mut asked, new.start_url.as_deref())?;
        let CreateSession { user_agent, locale, timezone, auth_profile, proxy_persona, .. } = asked;
        let setup = Setup { user_agent, locale, timezone, ..Setup::default() };
        setup.check()?;
        let mut settings = SessionSettings {
            user_agent: setup.user_agent,
            locale: setup.locale,
            timezone: setup.timezone,
            trace: asked.trace.unwrap_or_default(),
            headed: asked.headed.unwrap_or_default(),
            restores: asked.storage_state.is_some(),
            auth_profile,
            proxy_persona,
        };
        if let Some(name) = &settings.proxy_persona {
            entry.detail("persona", name);
            self.check_persona(name, policy).await?;
        }
        let state = match (settings.auth_profile.clone(), asked.storage_state) {
            (None, None) => None,
            (Some(name), None) => {
                entry.detail("profile", &name);
                check_name("auth_profile", &name)?;
                policy.check_profile(&name)?;
                let slot = shared_slot(Shelf::Profile, &policy.namespace, &name);
                Some(self.load_for(&slot, &self.visibility(call)).await?)
            }
            (None, Some(given)) => {
                entry.grant(Grant::Storage);
                policy.check_grant(Grant::Storage)?;
                Some(self.given_state(&given, policy, call, &mut settings).await?)
            }
            _ => return Err(Failure::invalid("give auth_profile or storage_state, and not both.")),
        };
        Ok(Plan { new, settings, state, totp })
    }

    /// Playwright's JSON, or `SESSION/NAME` of what a session of this same policy saved.
    async fn given_state(
        &self,
        given: &str,
        policy: &Policy,
        call: &Call,
        settings: &mut SessionSettings,
    ) -> Result<SavedState, Failure> {
        let named = given.split_once('/').filter(|_| !given.contains('{'));
        let Some((id, name)) = named else { return SavedState::from_playwright(given.as_bytes()) };
        let mut all = self.store.labels(Shelf::State, Some(id)).await.map_err(unavailable)?;
        let visible = self.visibility(call);
        all.retain(|it| {
            may_load(&visible, it)
                && (&it.slot.namespace, it.slot.name.as_str()) == (&policy.namespace, name)
                && it.about["policy"] == policy.name
        });
        let label = all.iter().max_by_key(|label| label.saved_at).ok_or_else(|| {
            let message = "no session of this policy has saved a state of that name. Give the \
                saved_to that saving it answered with.";
            Failure::new(Code::NotFound, message)
        })?;
        let (label, state) = self.load(&label.slot).await?;
        // It may still hold that profile's login.
        settings.auth_profile = label.about["auth_profile"].as_str().map(str::to_owned);
        settings.auth_profile.iter().try_for_each(|name| policy.check_profile(name))?;
        Ok(state)
    }

    pub(super) async fn fork(
        &self,
        Fork { name, start_url }: Fork,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let source = self.existing_session(call, entry).await?;
        entry.detail("forked_from", &source.id);
        let Session { policy, namespace, viewport, .. } = source.clone();
        let (policy, namespace, viewport) = (Some(policy), Some(namespace), Some(viewport));
        let asked =
            CreateSession { name, start_url, policy, namespace, viewport, ..Default::default() };
        let (new, policy) = self.plan(&asked, call, entry)?;
        let settings = SessionSettings { restores: true, ..source.settings.clone() };
        settings.auth_profile.iter().try_for_each(|name| policy.check_profile(name))?;
        if let Some(name) = &settings.proxy_persona {
            self.check_persona(name, &policy).await?;
        }
        let (source, in_use) = self.keep_awake(&source, call).await?;
        self.check_unattended(&source).await?;
        let (state, notices) = self.take_state(&source).await?;
        drop(in_use);
        let state = Some(if new.start_url.is_some() {
            state.without_tabs()
        } else {
            state.without_history()
        });
        let plan = Plan { new, settings, state, totp: self.totp_of(&source).await? };
        outcome.reply.notices.extend(notices);
        outcome.answer = json!({ "forked_from": source.id });
        let look = cloche_protocol::commands::PageInfo {}.into();
        self.create(plan, look, call, entry, outcome).await
    }

    /// Opens the session, and answers with the reply to `look`.
    pub(crate) async fn create(
        &self,
        Plan { new, settings, state, totp }: Plan,
        look: Command,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        entry.record_start().await?;
        let changing = self.beds.take(&new.id).await?;
        // Or another replica would find the browser waiting, and restore it too.
        let lease = match state {
            Some(_) => Some(self.wait_for_lease(&new.id).await?),
            None => None,
        };
        let session = self.open(new, settings, call, outcome).await?;
        outcome.totp_hosts = totp.as_ref().map(|totp| totp.hosts.clone());
        if let Err(failure) = self.equip(&session, state, totp, call).await {
            // It would not be the session that was asked for.
            let _ = self.close(&session, &call.caller).await;
            *outcome = Outcome::default();
            return Err(failure);
        }
        if let Some(lease) = lease {
            lease.release().await;
        }
        drop(changing);
        // The session exists, so its caller must learn of it whatever its first page does.
        let call = Call { idempotency_key: None, ..call.clone() };
        if let Err(failure) = self.drive(&session, look, &call, outcome).await {
            outcome.absorb(failure.so_far.as_deref().cloned().unwrap_or_default());
            outcome.reply.notices.push(failure.to_string());
        }
        outcome.seen = Some(self.look_at(&session).await);
        Ok(())
    }

    async fn equip(
        &self,
        session: &Session,
        state: Option<SavedState>,
        totp: Option<Totp>,
        call: &Call,
    ) -> Result<(), Failure> {
        if let Some(Totp { seed, hosts, allow_http }) = totp {
            let (slot, seed) = (own_slot(Shelf::Totp, session, ""), seed.expose_secret().into());
            let about = json!({ "hosts": hosts, "allow_http": allow_http });
            self.store.put(slot, about, seed, None).await.map_err(unavailable)?;
        }
        match state {
            Some(state) => {
                self.restore(session, Start { state, ..Start::default() }, &call.caller).await?;
            }
            None => self.beds.set_ready(session),
        }
        Ok(())
    }

    pub(crate) async fn totp_of(&self, session: &Session) -> Result<Option<Totp>, Failure> {
        let slot = own_slot(Shelf::Totp, session, "");
        let Some((label, seed)) = self.unseal(&slot).await? else { return Ok(None) };
        // Schema 6 stored the bare list.
        let hosts = label.about.get("hosts").unwrap_or(&label.about).clone();
        let hosts = serde_json::from_value(hosts).map_err(|_| corrupt(&slot))?;
        let allow_http = label.about["allow_http"] == true;
        Ok(Some(Totp { seed: String::from_utf8_lossy(&seed).as_ref().into(), hosts, allow_http }))
    }
}
