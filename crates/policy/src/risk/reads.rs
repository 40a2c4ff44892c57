//! The signs that a GET changes something.

use url::Url;

use super::signs::SIGNS;
use super::words::Words;
use super::{Evidence, Initiator, segments};
use crate::content::Field;
use crate::paths::is_id;
use crate::{Content, Kind};

/// Within the name of a field that holds an anti-forgery token.
const TOKEN_PARTS: [&str; 4] = ["csrf", "xsrf", "nonce", "requestverificationtoken"];
const TOKEN_NAMES: [&str; 10] = [
    "_token",
    "authenticity_token",
    "form_token",
    "form_key",
    "formhash",
    "sesskey",
    "sectok",
    "atl_token",
    "crumb",
    "jenkins-crumb",
];
/// They say where the reader came from or goes next, and so give a verb no object.
const PASSING_FIELDS: [&str; 9] =
    ["utm_", "ref", "next", "redirect", "return", "lang", "locale", "page", "_"];
const STATIC_ENDINGS: [&str; 17] = [
    "js", "mjs", "css", "map", "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "woff",
    "woff2", "ttf", "wasm", "pdf",
];

/// The sign, in words.
pub(crate) fn changes_by_read(evidence: &Evidence) -> Option<String> {
    let Evidence { url, content, initiator, .. } = *evidence;
    if content.operations.iter().any(|it| it.is_mutation()) {
        return Some("a GraphQL mutation in its address".to_owned());
    }
    if is_static(url) {
        return None;
    }
    let named = |phrase: &Words, place| format!("\"{phrase}\" in {place}");
    let in_action = |field: &Field| {
        let value = Words::of(&field.value);
        let possible = &SIGNS.possible_changes;
        let possible = possible.at_start(&value).or_else(|| possible.run_together(&value));
        let possible = possible.filter(|_| initiator == Initiator::Agent);
        SIGNS.changes.within(&value).or_else(|| SIGNS.changes.run_together(&value)).or(possible)
    };
    let in_name = |field: &Field| {
        let name = Words::of(&field.name);
        SIGNS.actions[&Kind::Destructive]
            .at_start(&name)
            .filter(|verb| name.count() <= 2 && SIGNS.changes.holds(verb))
            .filter(|_| !["0", "false"].contains(&field.value.as_str()))
    };
    let in_query = content
        .action_fields()
        .find_map(in_action)
        .or_else(|| content.fields.iter().find_map(in_name));
    (in_query.or_else(|| path_sign(evidence)).map(|phrase| named(phrase, "its address")))
        .or_else(|| control_sign(evidence).map(|phrase| named(phrase, "the control")))
        .or_else(|| {
            (has_token(content) && !is_search(evidence))
                .then(|| "an anti-forgery token in its address".to_owned())
        })
}

/// A list's search box may share its form, and so its token, with the list's bulk actions.
fn is_search(Evidence { source, .. }: &Evidence) -> bool {
    source.is_unknown
        || source.is_search && SIGNS.harmless.within(&Words::of(&source.control)).is_some()
}

pub(super) fn is_static(url: &Url) -> bool {
    url.path().rsplit_once('.').is_some_and(|(_, ending)| STATIC_ENDINGS.contains(&ending))
}

fn has_token(content: &Content) -> bool {
    // OpenID Connect's nonce guards the answer to a sign-in, and no change.
    let is_sign_in = content.value_of("client_id").is_some();
    content.fields.iter().filter(|field| !field.value.is_empty()).any(|field| {
        let name = field.name.to_lowercase();
        // Joomla makes the token the field's name.
        let is_own_name = name.len() == 32 && is_id(&name) && field.value == "1";
        (TOKEN_PARTS.iter().any(|part| name.contains(part)) && !(is_sign_in && name == "nonce"))
            && !name.contains("announce")
            || TOKEN_NAMES.contains(&name.as_str())
            || is_own_name
    })
}

fn has_object(Evidence { url, content, .. }: &Evidence) -> bool {
    let is_passing =
        |field: &Field| PASSING_FIELDS.iter().any(|start| field.name.starts_with(start));
    url.path().split('/').any(is_id) || !content.fields.iter().all(is_passing)
}

fn is_in_a_manual(evidence: &Evidence, path: &[Words]) -> bool {
    path.iter().any(|segment| SIGNS.manuals.holds(segment)) && !has_object(evidence)
}

pub(super) fn path_sign(evidence: &Evidence) -> Option<&'static Words> {
    let path = segments(evidence.url);
    if is_in_a_manual(evidence, &path) {
        return None;
    }
    let last = path.iter().rposition(|it| !SIGNS.generic.holds(it)).unwrap_or_default();
    // Also the one before, as in /delete/ada.
    let named = path[last.saturating_sub(1)..].iter().filter(|it| it.count() <= 2);
    let possible =
        path.last().filter(|it| it.count() <= 2).and_then(|it| SIGNS.possible_changes.at_start(it));
    let possible =
        possible.filter(|_| evidence.initiator == Initiator::Agent && has_object(evidence));
    named.rev().find_map(|it| SIGNS.changes.within(it)).or(possible)
}

fn control_sign(evidence: &Evidence) -> Option<&'static Words> {
    let label = Words::of(&evidence.source.control);
    let found = match label.count() {
        0 => return None,
        1..=3 => SIGNS.changes.within(&label),
        4..=6 => SIGNS.changes.at_start(&label),
        _ => None,
    };
    let is_about_a_view = SIGNS.harmless.within(&label).is_some();
    found.filter(|_| !is_about_a_view && !is_in_a_manual(evidence, &segments(evidence.url)))
}
