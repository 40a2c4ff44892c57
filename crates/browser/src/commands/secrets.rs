//! Giving a secret to a listed host, and refusing the input that could get it back.

use std::sync::Arc;

use cloche_guard::{Credential, CredentialKind};
use cloche_policy::secrets::{Placeholder, SecretRule, placeholders};
use cloche_policy::{HostPattern, Site, Target, web_url};
use cloche_protocol::commands::Type;
use cloche_protocol::{Advice, Code, Failure};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::navigation::check_address;
use crate::Result;
use crate::driver::Step;
use crate::page::keys::{Purpose, chord};
use crate::page::{Element, Page, unless_gone};
use crate::secrets::{Login, refused_after_secret, split_login};
use crate::state::Browser;
use crate::text::quote;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Destination {
    origin: String,
    is_for_secrets: bool,
    /// From this field on, those that take one character each.
    digit_boxes: usize,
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

fn not_taken() -> Failure {
    let problem = "the page did not take the text as typed. Check that this is the right field.";
    Failure::new(Code::NotActionable, problem)
}

/// The rule of a secret, if it lists the host of this origin or address.
fn rule_for(step: &Step<'_>, placeholder: &Placeholder, origin: &str) -> Result<SecretRule> {
    let given = step.extras.secrets.iter().find(|it| it.placeholder == *placeholder);
    let rule = match given.filter(|given| !given.hosts.is_empty()) {
        Some(own) => SecretRule::of_session(&placeholder.name, own.hosts.clone(), own.allow_http),
        None => step.page.policy.secret(&placeholder.name)?.clone(),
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
fn fill_in(step: &Step<'_>, text: &str) -> Result<String> {
    let (mut filled, mut is_all_given) = (text.to_owned(), true);
    let admit = |value: &str, is_given: bool| {
        step.page.browser.update(|state| match is_given {
            true => state.secrets.admit_given(value),
            false => state.secrets.admit_secret(value),
        })
    };
    for (range, placeholder) in placeholders(text).into_iter().rev() {
        let given = step.extras.secrets.iter().find(|given| given.placeholder == placeholder);
        // A Secret that was made from a file often ends in a line break.
        let value = given.map(|given| given.value.expose_secret().trim_end_matches(['\r', '\n']));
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
pub async fn enter_secret(step: &mut Step<'_>, field: &Element, command: &Type) -> Result<()> {
    if command.append {
        return Err(Failure::invalid("a secret replaces a field's text. Leave out append."));
    }
    let Destination { origin, is_for_secrets, digit_boxes } =
        step.page.call_on(field, "destination").await?;
    // Only a code is split, since the echo of one character cannot be recognised.
    let is_code = |(range, it): &(std::ops::Range<usize>, Placeholder)| {
        it.totp && range.len() == command.text.len()
    };
    let is_split = digit_boxes > 1 && placeholders(&command.text).iter().all(is_code);
    let is_for_secrets = is_for_secrets || is_split;
    let (mut kind, mut hosts) = (CredentialKind::Password, Vec::new());
    for (range, placeholder) in placeholders(&command.text) {
        let rule = rule_for(step, &placeholder, &origin)?;
        if step.page.policy.secrets.contains(&rule) && range.len() == command.text.len() {
            hosts.clone_from(&rule.hosts);
        }
        if placeholder.totp || !is_for_secrets {
            kind = if placeholder.totp { CredentialKind::Code } else { CredentialKind::UserName };
        }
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
    let text = fill_in(step, &command.text)?;
    note_credential(step.page.browser, field, &text, kind, hosts);
    if is_split {
        let request = json!({ "ref": field.number, "text": text });
        let filled = step.page.call(&field.document, "fillBoxes", request).await;
        // The last digit may send the form.
        let is_taken = filled.or_else(|failure| unless_gone(failure).map(|()| true))?;
        return if is_taken { Ok(()) } else { Err(not_taken()) };
    }
    replace_whole(&mut step.page, field, &text, is_for_secrets).await
}

/// `hosts` is empty unless it is a secret of the policy.
pub fn note_credential(
    browser: &Browser,
    field: &Element,
    value: &str,
    kind: CredentialKind,
    hosts: Vec<HostPattern>,
) {
    browser.update(|state| {
        let site = state.guard.memory.pages.site_of(&field.document.frame).cloned();
        if let Some(site) = site.filter(|_| !value.is_empty()) {
            state.guard.memory.note_credential(Credential {
                site,
                value: value.to_owned(),
                kind,
                hosts,
            });
        }
    });
}

pub async fn replace_whole(
    page: &mut Page<'_>,
    field: &Element,
    text: &str,
    only_for_secrets: bool,
) -> Result<()> {
    let request = json!({ "ref": field.number, "text": text, "onlyForSecrets": only_for_secrets });
    if !page.call::<bool>(&field.document, "replaceWhole", request).await? {
        return Err(not_taken());
    }
    // Some forms enable their button only after a key.
    page.send_input(chord("Shift")?).await
}

/// Takes secrets out of `https://user:password@host/`, and holds them for its challenge.
pub async fn offer_login(step: &mut Step<'_>, address: &str) -> Result<(String, Option<Offer>)> {
    let browser = step.page.browser;
    if placeholders(address).is_empty() {
        return Ok((check_address(step.binding, address)?, None));
    }
    let misplaced = || {
        blocked("in an address, a secret can only be the whole user or password, as in https://ada:{{secret:NAME}}@example.com/.".to_owned())
    };
    let [scheme, user, password, rest] = split_login(address).ok_or_else(misplaced)?;
    let bare = format!("{scheme}://{rest}");
    if !placeholders(&bare).is_empty() {
        return Err(misplaced());
    }
    let url = check_address(step.binding, &bare)?;
    for (part, is_user) in [(user, true), (password, false)] {
        for (range, placeholder) in placeholders(part) {
            let rule = rule_for(step, &placeholder, &url)?;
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
        false => fill_in(step, part).map(Into::into),
    };
    let (user, password) = (value_of(user)?, value_of(password)?);
    let parsed = web_url(&url).map_err(|_| misplaced())?;
    browser.update(|state| {
        Site::of_url(&parsed).map(|site| state.guard.memory.flows.note_login(site))
    });
    let origin = parsed.origin();
    let login = Login { origin, tab: step.page.tab().await?.id, user, password };
    browser.update(|state| state.secrets.login = Some(login));
    Ok((url, Some(Offer(browser.clone()))))
}

/// The clipboard is closed as a whole, since a site's own button or an echo can fill it too.
pub async fn check_key(page: &mut Page<'_>, purpose: Purpose) -> Result<()> {
    if !page.has_used_secret() {
        return Ok(());
    }
    if purpose == Purpose::Transfer {
        let danger = "copying, pasting or undoing could move it";
        return Err(refused_after_secret(danger, "Type the text").advising(Advice::Type));
    }
    in_every_document(page, "checkKey", json!({ "purpose": purpose })).await
}

/// A drag that begins on selected text would carry that text.
pub async fn drop_selections(page: &mut Page<'_>) -> Result<()> {
    match page.has_used_secret() {
        true => in_every_document(page, "dropSelection", Value::Null).await,
        false => Ok(()),
    }
}

async fn in_every_document(page: &mut Page<'_>, name: &str, request: Value) -> Result<()> {
    for document in page.every_document() {
        page.look::<()>(&document, name, request.clone()).await.or_else(unless_gone)?;
    }
    Ok(())
}
