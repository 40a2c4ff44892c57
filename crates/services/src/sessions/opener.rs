//! Checking what is asked of a new session, and opening it.

use std::sync::Arc;

use cloche_policy::secrets::placeholders;
use cloche_policy::{AllowRule, Grant, Policy, Target, web_url};
use cloche_protocol::commands::Navigate;
use cloche_protocol::emulation::{ColorScheme, Device, Emulation, Geolocation};
use cloche_protocol::saved::{SavedState, Setup};
use cloche_protocol::{Code, Failure, Viewport};
use cloche_sessions::{Backend, NewSession, Policies, Session, SessionSettings, choose_policy};

use super::{History, SessionLocks, SessionManager};
use crate::logins::{StartState, Vault};
use crate::secrets::Totp;
use crate::{Context, inputs, random_hex};

const MAX_NAME_CHARS: usize = 200;

inputs! {
    #[derive(Default)]
    CreateSession {
        ..
        name: String,
        policy: String,
        namespace: String,
        start_url: String,
        /// Such as 10m
        ttl: String,
        viewport: Viewport,
        auth_profile: String,
        /// Playwright's storage state, or the saved_to of a saved one
        storage_state: String,
        proxy_persona: String,
        totp_secret: String,
        /// The default is the host of start_url
        totp_hosts: Vec<String>,
        /// Lets its codes go to plain http pages
        totp_allow_http: bool,
        user_agent: String,
        locale: String,
        timezone: String,
        device: Device,
        color_scheme: ColorScheme,
        geolocation: Geolocation,
        trace: bool,
        headed: bool,
    }
}

/// A session that has passed every check, and has no browser yet.
pub(crate) struct Plan {
    pub new: NewSession,
    pub settings: SessionSettings,
    pub state: Option<SavedState>,
    pub totp: Option<Totp>,
}

/// Whose something is.
pub struct Tenant {
    pub namespace: String,
    pub policy: String,
}

pub struct SessionOpener {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) policies: Policies,
    pub(crate) locks: Arc<SessionLocks>,
    pub(crate) vault: Arc<Vault>,
    pub(crate) history: Arc<History>,
    pub(crate) manager: Arc<SessionManager>,
}

impl SessionOpener {
    /// Refuses what opening this session would refuse now, and opens none.
    pub async fn check(&self, cx: &Context, asked: CreateSession) -> Result<Tenant, Failure> {
        let dry_run = cx.dry_run();
        let (new, policy) = self.plan_bare(&dry_run, &asked)?;
        cx.enter(&new.namespace, &new.policy)?;
        let Plan { new, .. } = self.add_login(&dry_run, new, &policy, asked).await?;
        Ok(Tenant { namespace: new.namespace, policy: new.policy })
    }

    /// Refuses all that can be refused before a browser is started.
    pub(crate) async fn plan(&self, cx: &Context, asked: CreateSession) -> Result<Plan, Failure> {
        let (new, policy) = self.plan_bare(cx, &asked)?;
        self.add_login(cx, new, &policy, asked).await
    }

    /// A caller chooses among its own policies only.
    pub(crate) fn plan_bare(
        &self,
        cx: &Context,
        asked: &CreateSession,
    ) -> Result<(NewSession, Arc<Policy>), Failure> {
        let CreateSession { name, policy, namespace, start_url, ttl, viewport, .. } = asked;
        let mut own = self.policies.usable_by(cx.caller());
        if let Some(namespace) = namespace {
            own.retain(|policy| policy.namespace == *namespace);
            if own.is_empty() {
                let message = format!("there is no policy in namespace \"{namespace:.64}\".");
                return Err(Failure::invalid(message));
            }
        }
        let policy = choose_policy(&own, policy.as_deref())?;
        let new = self.new_session(cx, None, &policy)?;
        if name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(Failure::invalid(format!("name is over {MAX_NAME_CHARS} characters.")));
        }
        if start_url.as_ref().is_some_and(|url| !placeholders(url).is_empty()) {
            let message = "start_url is stored, so it takes no secret. Open the session, and then \
                navigate.";
            return Err(Failure::invalid(message));
        }
        let start_url = start_url.as_ref().map(|url| self.check_url(url, &policy)).transpose()?;
        let ttl = ttl.as_ref().map(|ttl| ttl.parse()).transpose();
        let ttl = ttl.map_err(|cause| Failure::invalid(format!("ttl: {cause}.")))?;
        let viewport = viewport.map(Viewport::check).transpose()?;
        if let Some(url) = start_url.clone() {
            cx.audit().command(&Navigate { url }.into());
        }
        Ok((NewSession { name: name.clone(), start_url, ttl, viewport, ..new }, policy))
    }

    /// With no name, it gets a fresh one.
    pub(crate) fn new_session(
        &self,
        cx: &Context,
        name: Option<String>,
        policy: &Policy,
    ) -> Result<NewSession, Failure> {
        let name = name.unwrap_or_else(|| format!("s-{}", random_hex()));
        let id = self.backend.session_id(&policy.namespace, &name);
        cx.enter_session(&policy.namespace, &policy.name, &id)?;
        let (namespace, policy) = (policy.namespace.clone(), policy.name.clone());
        let owner = Some(cx.caller().name.clone());
        Ok(NewSession {
            id,
            name: None,
            owner,
            namespace,
            policy,
            start_url: None,
            ttl: None,
            viewport: None,
        })
    }

    /// Gives the address in its normal form. One that a person may have opened is checked later.
    pub(crate) fn check_url(&self, url: &str, policy: &Policy) -> Result<String, Failure> {
        let invalid = |cause| Failure::invalid(format!("{cause}."));
        let url = web_url(url).map_err(invalid)?;
        let (target, placement) =
            (Target::of_url(&url).map_err(invalid)?, self.backend.placement());
        if policy.check_access_request(&AllowRule::for_target(&target), placement).is_err() {
            policy.route(&target, placement)?;
            policy.check_opening(&target)?;
        }
        Ok(url.into())
    }

    /// Refuses a start address that neither the policy nor a person has opened.
    pub(crate) fn check_opened(
        &self,
        url: &str,
        policy: &Policy,
        opened: &[AllowRule],
    ) -> Result<(), Failure> {
        let target = web_url(url).and_then(|url| Target::of_url(&url));
        let target = target.map_err(|cause| Failure::invalid(format!("{cause}.")))?;
        let policy = policy.with_opened(opened, self.backend.placement());
        policy.route(&target, self.backend.placement())?;
        Ok(policy.check_opening(&target)?)
    }

    async fn add_login(
        &self,
        cx: &Context,
        new: NewSession,
        policy: &Policy,
        mut asked: CreateSession,
    ) -> Result<Plan, Failure> {
        let totp = Totp::of(&mut asked, new.start_url.as_deref())?;
        let CreateSession { user_agent, locale, timezone, auth_profile, proxy_persona, .. } = asked;
        let (device, color_scheme, geolocation) =
            (asked.device, asked.color_scheme, asked.geolocation);
        let emulation = Emulation { device, color_scheme, geolocation };
        let setup = Setup { user_agent, locale, timezone, emulation, ..Setup::default() };
        setup.check()?;
        let mut settings = SessionSettings {
            user_agent: setup.user_agent,
            locale: setup.locale,
            timezone: setup.timezone,
            emulation,
            trace: asked.trace.unwrap_or_default(),
            headed: asked.headed.unwrap_or_default(),
            restores: asked.storage_state.is_some(),
            auth_profile,
            proxy_persona,
        };
        if let Some(name) = &settings.proxy_persona {
            cx.audit().detail("persona", name);
            self.vault.check_persona(name, policy).await?;
        }
        let state = match (&settings.auth_profile, asked.storage_state) {
            (None, None) => None,
            (Some(name), None) => {
                cx.audit().detail("profile", name);
                Some(self.vault.profile_for(&cx.visibility(), policy, name).await?)
            }
            (None, Some(given)) => {
                cx.audit().grant(Grant::Storage);
                policy.check_grant(Grant::Storage)?;
                let (state, profile) =
                    self.vault.given_state(&cx.visibility(), policy, &given).await?;
                settings.auth_profile = profile;
                Some(state)
            }
            _ => return Err(Failure::invalid("give auth_profile or storage_state, and not both.")),
        };
        Ok(Plan { new, settings, state, totp })
    }

    pub(crate) async fn open(
        &self,
        cx: &Context,
        Plan { new, settings, state, totp }: Plan,
    ) -> Result<Session, Failure> {
        cx.record_start().await?;
        let _lock = self.locks.exclusive_here(&new.id).await?;
        // Or another replica would find the browser waiting, and restore it too.
        let lease = match state {
            Some(_) => Some(self.locks.lease(&new.id).await?),
            None => None,
        };
        let session = self.start(cx, new, settings).await?;
        let equipped = async {
            if let Some(totp) = totp {
                self.vault.put_totp(&session, totp).await?;
            }
            let Some(state) = state else { return Ok(()) };
            self.manager
                .restore(&session, StartState { state, ..StartState::default() }, cx.caller())
                .await
        };
        if let Err(failure) = equipped.await {
            // It would not be the session that was asked for.
            let _ = self.manager.close(&session, cx.caller()).await;
            return Err(failure);
        }
        if let Some(lease) = lease {
            lease.release().await;
        }
        Ok(session)
    }

    pub(crate) async fn start(
        &self,
        cx: &Context,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        let session = self.backend.open_with(new, settings).await?;
        // A backend gives the session that has this id already, whosever it is.
        if !cx.sees(&session) {
            let message = "this connection's session is out of your reach now. Connect again.";
            return Err(Failure::new(Code::SessionNotFound, message));
        }
        self.history.opened(&session, cx.caller()).await;
        Ok(session)
    }
}
