//! What a session asks for, whether its policy admits that, and what its browser is told.

use std::time::Duration;

use cloche_policy::{Placement, Policy, Span, Target, web_url};
use cloche_protocol::emulation::Emulation;
use cloche_protocol::saved::Setup;
use cloche_protocol::tokens::{SigningKey, TokenError};
use cloche_protocol::{Binding, Viewport, tunnel};

use crate::{Cause, Reason};

#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub start_url: Option<String>,
    pub ttl: Option<Span>,
    pub viewport: Viewport,
    pub settings: SessionSettings,
    pub suspended: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionSettings {
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub emulation: Emulation,
    pub trace: bool,
    pub auth_profile: Option<String>,
    pub proxy_persona: Option<String>,
    pub headed: bool,
    /// Whether the first browser awaits a restore even without a profile.
    pub restores: bool,
}

impl Spec {
    /// `cap` is the policy's ttl.
    pub fn ttl(&self, cap: Span) -> Duration {
        self.ttl.unwrap_or(cap).min(cap).duration()
    }

    /// Checked when a session is new, and each time it is resumed.
    pub fn check(&self, policy: &Policy, placement: Placement, resumed: bool) -> Result<(), Cause> {
        let SessionSettings { auth_profile, proxy_persona, .. } = &self.settings;
        self.setup(resumed).check().map_err(|it| Cause::new(Reason::InvalidSpec, it.message))?;
        (auth_profile.iter().try_for_each(|name| policy.check_profile(name)))
            .map_err(|refusal| Cause::new(Reason::ProfileRefused, refusal.to_string()))?;
        (proxy_persona.iter().try_for_each(|name| policy.check_persona(name)))
            .map_err(|refusal| Cause::new(Reason::PersonaRefused, refusal.to_string()))?;
        // A resumed session opens its saved tabs, and the browser judges each of those.
        let Some(address) = self.start_url.as_deref().filter(|_| !resumed) else { return Ok(()) };
        let target = web_url(address)
            .and_then(|url| Target::of_url(&url))
            .map_err(|cause| Cause::new(Reason::InvalidSpec, format!("spec.startUrl: {cause}")))?;
        let route = self.browser_policy(policy).route(&target, placement).map(drop);
        route.map_err(|refusal| Cause::new(Reason::StartUrlRefused, refusal.to_string()))
    }

    /// `session_uid` is what the egress proxy knows the session by.
    pub fn binding(
        &self,
        session_uid: String,
        (policy, policy_version): (&Policy, i64),
        placement: Placement,
        resumed: bool,
        egress_key: &SigningKey,
    ) -> Result<Binding, TokenError> {
        Ok(Binding {
            egress_token: egress_key.egress_token(&session_uid)?,
            proxy_key: tunnel::proxy_key(egress_key)?,
            session_uid,
            policy: self.browser_policy(policy),
            policy_version,
            placement,
            start_url: self.start_url.clone(),
            viewport: self.viewport,
            setup: self.setup(resumed),
        })
    }

    pub(crate) fn needs_restore(&self, resumed: bool) -> bool {
        resumed || self.settings.restores || self.settings.auth_profile.is_some()
    }

    fn browser_policy(&self, policy: &Policy) -> Policy {
        policy.clone().for_browser(self.settings.proxy_persona.is_some())
    }

    fn setup(&self, resumed: bool) -> Setup {
        let SessionSettings { user_agent, locale, timezone, emulation, trace, .. } =
            self.settings.clone();
        let user_agent = user_agent.or_else(|| emulation.user_agent());
        Setup {
            user_agent,
            locale,
            timezone,
            emulation,
            trace,
            awaits_restore: self.needs_restore(resumed),
        }
    }
}
