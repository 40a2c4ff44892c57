//! A held write as its approver sees it.
//!
//! The agent chooses what is typed, so nothing is hidden for having been typed, or for how its text
//! begins. A password is known by its field, and a secret is one that the agent never had.

use std::collections::BTreeSet;
use std::ops::Range;

use cloche_guard::outside::{is_shown_header, printable};
use cloche_policy::redaction::{
    Field, HIDDEN, body_fields, card_digits, hide, names_credential, names_password, query_fields,
};
use cloche_protocol::{ApproverCopy, FormControl, HeldRequest};
use serde::Deserialize;
use serde_json::Value;

use super::Request;
use crate::secrets::{Redactor, is_credential_header};

const MAX_BODY_BYTES: usize = 1024 * 1024;
const MAX_URL_BYTES: usize = 64 * 1024;
const MAX_HEADERS: usize = 50;
const MAX_HEADER_BYTES: usize = 4096;

/// A password field of the page, as `page/sealed.js` tells it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PasswordField {
    /// Its name and its id.
    names: Vec<String>,
    value: String,
    /// It has no name, and no other kind of control holds the same text.
    is_anonymous: bool,
}

pub(super) fn shown_headers(request: &Request) -> impl Iterator<Item = &String> {
    request.headers.keys().filter(|name| is_shown_header(name))
}

pub struct Masker {
    secrets: Redactor,
    passwords: Vec<PasswordField>,
    has_typed_equals: bool,
    hidden: BTreeSet<String>,
    is_cut: bool,
}

impl Masker {
    pub fn new(secrets: Redactor, passwords: Vec<PasswordField>, has_typed_equals: bool) -> Self {
        Self { secrets, passwords, has_typed_equals, hidden: BTreeSet::new(), is_cut: false }
    }

    pub fn request(mut self, request: &Request) -> ApproverCopy {
        let url = self.address(request.url.as_str(), true);
        let names = Vec::from_iter(shown_headers(request));
        if names.len() > MAX_HEADERS {
            self.hidden.insert(format!("{} more headers", names.len() - MAX_HEADERS));
        }
        let headers = names.into_iter().take(MAX_HEADERS);
        let headers = headers.map(|name| self.header(name, request.header(name))).collect();
        let text = String::from_utf8_lossy(&request.body);
        let kind = match request.header("content-type") {
            // A script's form that names no type. Its fields are the page's, if the agent wrote none.
            plain
                if plain.starts_with("text/plain")
                    && !self.has_typed_equals
                    && !text.contains(' ') =>
            {
                "urlencoded"
            }
            named => named,
        };
        let fields = body_fields(kind, &text);
        let body = self.mask(&text, &fields, MAX_BODY_BYTES, "the body");
        let body = Some(printable(&body)).filter(|it| !it.is_empty());
        let is_partial = !request.whole || self.is_cut;
        ApproverCopy {
            is_partial,
            ..self.finish(HeldRequest { method: request.method.clone(), url, headers, body })
        }
    }

    /// Hides in them what it hides in a request.
    pub fn controls(&self, mut controls: Vec<FormControl>) -> Vec<FormControl> {
        for text in controls.iter_mut().flat_map(FormControl::texts) {
            let found = [self.secrets.find(text), card_digits(text)].concat();
            *text = hide(text, &crate::secrets::merged(found)).into_owned();
        }
        controls
    }

    /// For a site action, which has no fields.
    pub fn action(mut self, action: &HeldRequest) -> ApproverCopy {
        let url = self.address(&action.url, false);
        let body = action.body.as_ref().map(|it| self.mask(it, &[], MAX_BODY_BYTES, "the text"));
        self.finish(HeldRequest { url, body, ..action.clone() })
    }

    fn finish(self, request: HeldRequest) -> ApproverCopy {
        ApproverCopy {
            request,
            hidden: self.hidden.into_iter().collect(),
            ..ApproverCopy::default()
        }
    }

    /// A user name may be a secret, and a part of the site's name too. The site is always shown.
    fn address(&mut self, url: &str, has_fields: bool) -> String {
        let origin =
            url::Url::parse(url).map(|it| it.origin().ascii_serialization()).unwrap_or_default();
        let (origin, rest) = url.split_at(if url.starts_with(&origin) { origin.len() } else { 0 });
        let fields = if has_fields { query_fields(rest) } else { Vec::new() };
        origin.to_owned() + &self.mask(rest, &fields, MAX_URL_BYTES, "the address")
    }

    fn header(&mut self, name: &str, value: &str) -> (String, Value) {
        let value = match is_credential_header(name) {
            true => {
                self.hidden.insert("credential headers".to_owned());
                HIDDEN.to_owned()
            }
            false => self.mask(value, &query_fields(value), MAX_HEADER_BYTES, "a header"),
        };
        (self.secrets.clipped(name, 100), value.into())
    }

    fn mask(&mut self, text: &str, fields: &[Field], most: usize, part: &str) -> String {
        let passwords = fields.iter().filter(|field| self.is_password(field, fields));
        let found = [
            ("a password", passwords.map(|field| field.at.clone()).collect()),
            ("a secret", self.secrets.find(text)),
            ("a card number, but for its last four digits", card_digits(text)),
        ];
        let mut ranges = Vec::<Range<usize>>::new();
        for (what, found) in found.into_iter().filter(|(_, found)| !found.is_empty()) {
            self.hidden.insert(what.to_owned());
            ranges.extend(found);
        }
        let mut shown = hide(text, &crate::secrets::merged(ranges)).into_owned();
        if shown.len() > most {
            self.hidden.insert(format!("the last {} bytes of {part}", shown.len() - most));
            shown.truncate(shown.floor_char_boundary(most));
            shown.push('…');
            self.is_cut |= most == MAX_BODY_BYTES;
        }
        shown
    }

    fn is_password(&self, Field { name, value, .. }: &Field, all: &[Field]) -> bool {
        let same = Vec::from_iter(self.passwords.iter().filter(|it| it.value == *value));
        let is_from = |field: &&PasswordField| {
            field.names.contains(name)
                || names_credential(name)
                || field.is_anonymous
                    && all.iter().filter(|it| it.value == *value).count() <= same.len()
        };
        !value.is_empty() && (names_password(name) || same.iter().any(is_from))
    }
}
