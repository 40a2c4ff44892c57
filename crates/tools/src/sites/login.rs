//! Signing in: the password, then a code or a confirmation if the site asks, and then the profile.

use cloche_policy::Kind;
use cloche_policy::secrets::{Placeholder, placeholders};
use cloche_protocol::commands::{Consent, Perform, RequestTakeover};
use cloche_protocol::{Code, Command, Failure, SecretValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::description::{Login, Site};
use crate::audit::Entry;
use crate::logins::Ask;
use crate::outcome::Outcome;
use crate::secrets::{SESSION_TOTP, code};
use crate::{Call, Tools};

const KIND: Kind = Kind::AccountChange;

pub(super) struct Credentials {
    pub username: String,
    pub password: SecretString,
    pub totp_secret: Option<SecretString>,
    pub auth_profile: Option<String>,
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

impl Tools {
    pub(super) async fn log_in(
        &self,
        site: &Site,
        Credentials { username, password, totp_secret, auth_profile }: Credentials,
        approval_id: Option<String>,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (login, session) =
            (site.part("login", &site.login)?, self.existing_session(call, entry).await?);
        if let Some(name) = &auth_profile {
            self.policy_of(&session)?.check_profile(name)?;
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
            self.totp_of(&session).await?.map(|_| format!("{{{{totp:{SESSION_TOTP}}}}}").into());
        let seed = totp_secret.or(own_seed);

        let (password, secrets) = site.secret(&password, false);
        let values = [("username".to_owned(), username), ("password".to_owned(), password)].into();
        let first =
            login.ending(site.recipe("login", &login.steps, values), &[], Consent::OnRepeat(KIND));
        entry.command(&first);
        if let Some(id) = approval_id {
            self.execute_for(&id, &first, call, entry, outcome).await?;
            outcome.reply.notices.retain(|notice| !notice.starts_with("It is approved"));
        }
        self.run_for_site(first, secrets, call, entry, outcome).await?;

        let was_signed_in = outcome.data("typed") != true;
        let consent = if outcome.data("approved") == true {
            Consent::Given(KIND)
        } else {
            Consent::ByRequest
        };
        let (call, mut done) = (&Call { idempotency_key: None, ..call.clone() }, Vec::new());
        loop {
            let ending = outcome.data("ending");
            let (stage, steps, values, secrets) = match (ending[0].as_str(), &seed) {
                (Some("signed_in"), _) => break,
                (Some("code"), Some(seed)) if !done.contains(&"code") => {
                    let (typed, secrets) = site.secret(seed, true);
                    ("code", &login.code, [("code".to_owned(), typed)].into(), secrets)
                }
                (Some("confirm"), _) if !done.contains(&"confirm") => {
                    ("confirm", &login.confirm, Default::default(), Vec::new())
                }
                (Some("code"), None) => return Err(self.ask_for_code(call, entry).await?),
                _ => {
                    let said = json!(ending[1].as_str().map(|text| format!("{text:.200}")));
                    let name = &site.name;
                    return Err(Failure::invalid(format!(
                        "{name} refused the login. Its page says {said}."
                    )));
                }
            };
            done.push(stage);
            let recipe = site.recipe(&format!("login ({stage})"), steps, values);
            self.run_for_site(login.ending(recipe, &done, consent), secrets, call, entry, outcome)
                .await?;
        }

        let mut answer = json!({
            "platform": site.name,
            "already_signed_in": was_signed_in && done.is_empty(),
            "totp_used": done.contains(&"code"),
        });
        if let Some(name) = auth_profile {
            self.run_logins(Ask::SaveProfile(name), call, entry, outcome).await?;
            answer["auth_state"] = outcome.answer["auth_state"].clone();
            answer["saved_auth_profile"] = outcome.answer.take();
        }
        outcome.reply.notices.push(match was_signed_in {
            true => "The session was signed in already, perhaps to another account.".to_owned(),
            false => format!("Signed in to {}.", site.name),
        });
        outcome.answer = answer;
        Ok(())
    }

    async fn ask_for_code(&self, call: &Call, entry: &mut Entry) -> Result<Failure, Failure> {
        let session = self.existing_session(call, entry).await?;
        let reason = "Please enter the one-time code.".to_owned();
        self.tell(&session, &RequestTakeover { reason }.into(), &call.caller).await?;
        let message = "the site asks for a one-time code, and no totp_secret was given.";
        Ok(self.point_to_takeover(&session, Failure::new(Code::CaptchaDetected, message), call))
    }
}
