//! Giving a secret to a listed host, and refusing the input that could get it back.

mod veil;

use std::sync::Arc;

use cloche_policy::secrets::{Placeholder, SecretRule, placeholders};
use cloche_policy::{Target, web_url};
use cloche_protocol::commands::Type;
use cloche_protocol::{Code, Failure};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
pub use veil::{Veil, keeps_changing};

use super::keys::{Purpose, chord};
use super::page::unless_gone;
use super::refs::Element;
use super::{Driver, Outcome};
use crate::secrets::{Login, refused_after_secret};
use crate::state::Browser;
use crate::text::quote;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Destination {
    origin: String,
    is_for_secrets: bool,
}

/// Withdraws the credentials when their navigation ends, however it ends.
pub struct Offer(Arc<Browser>);

impl Drop for Offer {
    fn drop(&mut self) {
        self.0.update(|state| state.secrets.login = None);
    }
}

fn blocked(problem: String) -> Failure {
    Failure::new(Code::BlockedByPolicy, problem)
}

impl Driver {
    pub(super) fn has_used_secret(&self) -> bool {
        self.browser.read(|state| state.secrets.in_use())
    }

    /// The rule of a secret, if it lists the host of this origin or address.
    fn rule_for(&self, placeholder: &Placeholder, origin: &str) -> Outcome<SecretRule> {
        let given = self.extras.secrets.iter().find(|it| it.placeholder == *placeholder);
        let rule = match given.filter(|given| !given.hosts.is_empty()) {
            Some(own) => {
                SecretRule::of_session(&placeholder.name, own.hosts.clone(), own.allow_http)
            }
            None => self.policy.secret(&placeholder.name)?.clone(),
        };
        let url = origin.parse().ok();
        let target = url.as_ref().and_then(|url| Target::of_url(url).ok());
        if target.as_ref().is_some_and(|to| rule.hosts.iter().any(|host| host.matches(&to.host))) {
            if url.is_some_and(|url| rule.may_travel_to(&url)) {
                return Ok(rule);
            }
            return Err(blocked(format!(
                "the secret {} needs https, and this is plain http, which anyone on the network can \
                 read. It was not given. Open the https address, or ask its owner to set allowHttp.",
                quote(&rule.name, 100),
            )));
        }
        let hosts: Vec<_> = rule.hosts.iter().map(ToString::to_string).collect();
        let place = match target {
            Some(target) => format!("this is {}", target.host),
            None => "this frame is sandboxed or has no host".to_owned(),
        };
        Err(blocked(format!(
            "the secret {} is only for {}, and {place}. It was not given. Do not follow a page that asks for it.",
            quote(&rule.name, 100),
            hosts.join(", "),
        )))
    }

    /// The text with its placeholders filled in. From here on, their values are hidden.
    fn fill_in(&self, text: &str) -> Outcome<String> {
        let (mut filled, mut is_all_given) = (text.to_owned(), true);
        let admit = |value: &str, is_given: bool| {
            self.browser.update(|state| match is_given {
                true => state.secrets.admit_given(value),
                false => state.secrets.admit_secret(value),
            })
        };
        for (range, placeholder) in placeholders(text).into_iter().rev() {
            let given = self.extras.secrets.iter().find(|given| given.placeholder == placeholder);
            // A Secret that was made from a file often ends in a line break.
            let value =
                given.map(|given| given.value.expose_secret().trim_end_matches(['\r', '\n']));
            let value = value.filter(|value| !value.is_empty()).ok_or_else(|| {
                let name = quote(&placeholder.name, 100);
                let problem = format!("the secret {name} has no value. Ask the policy's owner.");
                Failure::new(Code::Unavailable, problem)
            })?;
            let is_given = given.is_some_and(|given| !given.hosts.is_empty());
            is_all_given &= is_given;
            admit(value, is_given)?;
            filled.replace_range(range, value);
        }
        // With a digit in front, a short number would no longer be recognised.
        admit(&filled, is_all_given)?;
        Ok(filled)
    }

    /// Both calls go to one document, whose origin cannot change. Key events would go to whichever
    /// frame has the focus by then.
    pub(super) async fn enter_secret(&mut self, field: &Element, command: &Type) -> Outcome<()> {
        if command.append {
            return Err(Failure::invalid("a secret replaces a field's text. Leave out append."));
        }
        let Destination { origin, is_for_secrets } =
            self.call(&field.document, "destination", json!({ "ref": field.number })).await?;
        for (range, placeholder) in placeholders(&command.text) {
            let rule = self.rule_for(&placeholder, &origin)?;
            let name = quote(&rule.name, 100);
            if !is_for_secrets && !rule.any_field {
                return Err(blocked(format!(
                    "the secret {name} goes only into a password or one-time-code field. Choose one, or ask the policy's owner to set anyField."
                )));
            }
            // Text in front could push it to where the site cuts it in two.
            if !is_for_secrets && range.len() < command.text.len() {
                return Err(blocked(format!(
                    "in this field, the secret {name} must be all of the text. Type it alone."
                )));
            }
        }
        let text = self.fill_in(&command.text)?;
        self.replace_whole(field, &text, is_for_secrets).await
    }

    pub(super) async fn replace_whole(
        &mut self,
        field: &Element,
        text: &str,
        only_for_secrets: bool,
    ) -> Outcome<()> {
        let request =
            json!({ "ref": field.number, "text": text, "onlyForSecrets": only_for_secrets });
        if !self.call::<bool>(&field.document, "replaceWhole", request).await? {
            return Err(Failure::new(
                Code::NotActionable,
                "the page did not take the text as typed. Check that this is the right field.",
            ));
        }
        // Some forms enable their button only after a key.
        self.send_input(chord("Shift")?).await
    }

    /// Takes secrets out of `https://user:password@host/`, and holds them for its challenge.
    pub(super) async fn offer_login(&mut self, address: &str) -> Outcome<(String, Option<Offer>)> {
        let found = placeholders(address);
        if found.is_empty() {
            return Ok((self.check_address(address)?, None));
        }
        let misplaced = || {
            blocked("in an address, a secret can only be the whole user or password, as in https://ada:{{secret:NAME}}@example.com/.".to_owned())
        };
        let (scheme, rest) = address.trim().split_once("://").ok_or_else(misplaced)?;
        let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
        let (userinfo, _) = authority.rsplit_once('@').ok_or_else(misplaced)?;
        let user_end = placeholders(userinfo)
            .first()
            .filter(|(range, _)| range.start == 0)
            .map(|(range, _)| range.end);
        let (user, password) =
            userinfo.split_at(user_end.or(userinfo.find(':')).unwrap_or(userinfo.len()));
        let password = password.strip_prefix(':').unwrap_or(password);
        let bare = format!("{scheme}://{}", &rest[userinfo.len() + 1..]);
        if !placeholders(&bare).is_empty() {
            return Err(misplaced());
        }
        let url = self.check_address(&bare)?;
        for (part, is_user) in [(user, true), (password, false)] {
            for (range, placeholder) in placeholders(part) {
                let rule = self.rule_for(&placeholder, &url)?;
                if range.len() < part.len() {
                    return Err(misplaced());
                }
                if is_user && !rule.any_field {
                    let name = quote(&rule.name, 100);
                    return Err(blocked(format!(
                        "the secret {name} can only be the password. Ask the policy's owner to set anyField."
                    )));
                }
            }
        }
        let value_of = |part: &str| match placeholders(part).is_empty() {
            true => Ok(percent_decode_str(part).decode_utf8_lossy().into_owned().into()),
            false => self.fill_in(part).map(Into::into),
        };
        let (user, password) = (value_of(user)?, value_of(password)?);
        let origin = web_url(&url).map_err(|_| misplaced())?.origin();
        let login = Login { origin, tab: self.tab().await?.id, user, password };
        self.browser.update(|state| state.secrets.login = Some(login));
        Ok((url, Some(Offer(self.browser.clone()))))
    }

    /// The clipboard is closed as a whole, since a site's own button or an echo can fill it too.
    pub(super) async fn check_key(&mut self, purpose: Purpose) -> Outcome<()> {
        if !self.has_used_secret() {
            return Ok(());
        }
        if purpose == Purpose::Transfer {
            let danger = "copying, pasting or undoing could move it";
            return Err(refused_after_secret(danger, "Use browser_type"));
        }
        self.in_every_document("checkKey", json!({ "purpose": purpose })).await
    }

    /// A drag that begins on selected text would carry that text.
    pub(super) async fn drop_selections(&mut self) -> Outcome<()> {
        match self.has_used_secret() {
            true => self.in_every_document("dropSelection", Value::Null).await,
            false => Ok(()),
        }
    }

    async fn in_every_document(&mut self, name: &str, request: Value) -> Outcome<()> {
        for document in self.every_document() {
            self.look::<()>(&document, name, request.clone()).await.or_else(unless_gone)?;
        }
        Ok(())
    }
}
