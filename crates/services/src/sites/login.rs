//! Signing in: the password, then a code or a confirmation if the site asks, and then the profile.

use std::sync::Arc;

use cloche_policy::Kind;
use cloche_policy::secrets::{Placeholder, placeholders};
use cloche_protocol::commands::{Consent, Perform, RequestTakeover};
use cloche_protocol::outputs::Performed;
use cloche_protocol::{Advice, Code, Command, Failure, SecretValue};
use cloche_sessions::Policies;
use cloche_store::Store;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::Sites;
use super::description::{Login, Site};
use crate::approvals::HeldWrites;
use crate::audit::session_event;
use crate::logins::{AuthState, LoginSaver, SaveProfile, SavedProfile, Vault};
use crate::pages::{Execution, Pages};
use crate::reply::when_done;
use crate::secrets::{SESSION_TOTP, code};
use crate::sessions::SessionResolver;
use crate::{Context, Reply};

const KIND: Kind = Kind::AccountChange;

pub struct Credentials {
    pub platform: String,
    pub username: String,
    pub password: SecretString,
    pub totp_secret: Option<SecretString>,
    pub auth_profile: Option<String>,
}

crate::outputs! {
    SignedIn {
        platform: String,
        already_signed_in: bool,
        totp_used: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        auth_state: Option<AuthState>,
        #[serde(skip_serializing_if = "Option::is_none")]
        saved_auth_profile: Option<SavedProfile>,
    }
}

pub struct SiteLogin {
    pub(crate) sites: Arc<Sites>,
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) vault: Arc<Vault>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) pages: Arc<Pages>,
    pub(crate) writes: Arc<HeldWrites>,
    pub(crate) saver: Arc<LoginSaver>,
}

/// The policy's secret that the whole text names, if it does.
fn named_secret(text: &SecretString) -> Option<String> {
    let text = text.expose_secret();
    let whole = placeholders(text).into_iter().find(|(range, _)| range.len() == text.len());
    whole.map(|(_, placeholder)| placeholder.name)
}

impl Site {
    /// What is typed for a value, and the value itself unless the policy has it. The browser then
    /// treats both alike.
    fn secret(&self, value: &SecretString, totp: bool) -> (String, Vec<SecretValue>) {
        let (sort, own) = match totp {
            true => ("totp", self.name.clone()),
            false => ("secret", format!("{}-password", self.name)),
        };
        let named = named_secret(value);
        let given = named.is_none().then(|| SecretValue {
            placeholder: Placeholder { name: own.clone(), totp },
            value: value.clone(),
            hosts: self.hosts.clone().unwrap_or_default(),
            allow_http: false,
        });
        (format!("{{{{{sort}:{}}}}}", named.unwrap_or(own)), Vec::from_iter(given))
    }
}

impl Login {
    /// What may follow, but for the stages that are `done`.
    fn ending(&self, recipe: Perform, done: &[&str], consent: Consent) -> Command {
        let all = [
            ("refused", self.refused.as_ref()),
            ("code", self.code.first().and_then(|step| step.target())),
            ("confirm", self.confirm.first().and_then(|step| step.target())),
            ("signed_in", Some(&self.signed_in)),
        ];
        let open = all.into_iter().filter(|(name, _)| !done.contains(name));
        let endings = open.filter_map(|(name, it)| Some((name.to_owned(), it?.clone()))).collect();
        Perform { endings, consent, ..recipe }.into()
    }
}

impl SiteLogin {
    pub async fn sign_in(
        &self,
        cx: &Context,
        credentials: Credentials,
    ) -> Result<Reply<SignedIn>, Failure> {
        let Credentials { platform, username, password, totp_secret, auth_profile } = credentials;
        let session = self.resolver.of(cx).await?;
        let site = self.sites.named(&platform)?;
        cx.audit().detail("platform", &site.name);
        let login = site.part("login", &site.login)?;
        if let Some(name) = &auth_profile {
            self.policies.of(&session)?.check_profile(name)?;
        }
        let is_bad = |seed: &SecretString| {
            named_secret(seed).is_none() && code(seed.expose_secret(), 0).is_none()
        };
        if totp_secret.as_ref().is_some_and(is_bad) {
            return Err(Failure::invalid(
                "totp_secret is neither a base32 seed nor an otpauth://totp/ address.",
            ));
        }
        let own_seed =
            self.vault.totp(&session).await?.map(|_| format!("{{{{totp:{SESSION_TOTP}}}}}").into());
        let seed = totp_secret.or(own_seed);

        let (password, secrets) = site.secret(&password, false);
        let values = [("username".to_owned(), username), ("password".to_owned(), password)].into();
        let first =
            login.ending(site.recipe("login", &login.steps, values), &[], Consent::OnRepeat(KIND));
        cx.audit().command(&first);
        let mut notices = Vec::new();
        if let Some(id) = &cx.call.approval_id {
            notices = when_done!(self.writes.execute_for(cx, &session, id, &first).await?)
                .1
                .report
                .notices;
            notices.retain(|notice| notice.advice != Some(Advice::RepeatCall));
        }
        let reply = self
            .pages
            .check_and_execute(cx, &session, Execution { secrets, ..Execution::of(first) })
            .await?;
        let (Performed { mut ending, typed, approved }, mut reply) =
            when_done!(reply.after(notices).typed());

        let consent = if approved { Consent::Given(KIND) } else { Consent::ByRequest };
        let mut done = Vec::new();
        loop {
            let (stage, steps, values, secrets) =
                match (ending.as_ref().map(|(name, _)| name.as_str()), &seed) {
                    (Some("signed_in"), _) => break,
                    (Some("code"), Some(seed)) if !done.contains(&"code") => {
                        let (typed, secrets) = site.secret(seed, true);
                        ("code", &login.code, [("code".to_owned(), typed)].into(), secrets)
                    }
                    (Some("confirm"), _) if !done.contains(&"confirm") => {
                        ("confirm", &login.confirm, Default::default(), Vec::new())
                    }
                    (Some("code"), None) => {
                        let reason = "Please enter the one-time code.".to_owned();
                        let ask = Execution::internal(RequestTakeover { reason });
                        when_done!(self.pages.execute(cx, &session, ask).await);
                        self.store
                            .note(session_event("takeover", "requested", &session).by(cx.caller()));
                        let message =
                            "the site asks for a one-time code, and no totp_secret was given.";
                        return Ok(reply.with(Failure::new(Code::CaptchaDetected, message)));
                    }
                    _ => {
                        let (name, said) =
                            (&site.name, json!(ending.map(|(_, text)| format!("{text:.200}"))));
                        return Ok(reply.with(Failure::invalid(format!(
                            "{name} refused the login. Its page says {said}."
                        ))));
                    }
                };
            done.push(stage);
            let recipe = login.ending(
                site.recipe(&format!("login ({stage})"), steps, values),
                &done,
                consent,
            );
            let next = self
                .pages
                .check_and_execute(
                    cx,
                    &session,
                    Execution { secrets, ..Execution::internal(recipe) },
                )
                .await?;
            (Performed { ending, .. }, reply) =
                when_done!(next.after(reply.report.notices).typed());
        }

        let mut saved_auth_profile = None;
        if let Some(profile_name) = auth_profile {
            let (saved, rest) =
                when_done!(self.saver.save_profile(cx, SaveProfile { profile_name }).await?);
            reply.report.notices.extend(rest.report.notices);
            saved_auth_profile = Some(saved);
        }
        let notice = match typed {
            true => format!("Signed in to {}.", site.name),
            false => "The session was signed in already, perhaps to another account.".to_owned(),
        };
        Ok(reply.noting(notice).map(|()| SignedIn {
            platform: site.name.clone(),
            already_signed_in: !typed && done.is_empty(),
            totp_used: done.contains(&"code"),
            auth_state: saved_auth_profile.as_ref().map(|it| it.profile.auth_state.clone()),
            saved_auth_profile,
        }))
    }
}
