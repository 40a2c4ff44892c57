//! HTTP authentication, with a secret or by a person.

use cloche_policy::secrets::placeholders;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::{Origin, Url};

use super::Secrets;
use crate::cdp::{BROWSER, Cdp};
use crate::text::{clip, field};

/// Credentials that wait for one challenge, during one navigation.
pub struct Login {
    pub origin: Origin,
    pub tab: String,
    pub user: SecretString,
    pub password: SecretString,
}

/// The four parts of `SCHEME://USER:PASSWORD@REST`. A user may be a placeholder, which has a colon.
pub fn split_login(address: &str) -> Option<[&str; 4]> {
    let (scheme, rest) = address.trim().split_once("://")?;
    let (login, _) = rest.split(['/', '\\', '?', '#']).next()?.rsplit_once('@')?;
    let first = placeholders(login).into_iter().next().filter(|(range, _)| range.start == 0);
    let end = first.map(|(range, _)| range.end).or(login.find(':')).unwrap_or(login.len());
    let (user, password) = login.split_at(end);
    Some([scheme, user, password.strip_prefix(':').unwrap_or(password), &rest[login.len() + 1..]])
}

impl Login {
    fn answers(&self, params: &Value) -> bool {
        let is_own = |url: &str| Url::parse(url).is_ok_and(|url| url.origin() == self.origin);
        Challenge::is_for_page_of(params, &self.tab)
            && is_own(field(&params["authChallenge"], "origin"))
            && is_own(field(&params["request"], "url"))
    }
}

/// A request that waits for credentials.
pub struct Challenge {
    request_id: Value,
    pub origin: String,
}

impl Challenge {
    /// Takes `Fetch.authRequired`.
    pub fn new(params: &Value) -> Self {
        let origin = clip(field(&params["authChallenge"], "origin"), 300);
        Self { request_id: params["requestId"].clone(), origin }
    }

    /// Only a tab's own page may ask a person, or a picture from any site could.
    pub fn is_for_page_of(params: &Value, tab: &str) -> bool {
        params["authChallenge"]["source"] != "Proxy"
            && params["frameId"] == tab
            && params["resourceType"] == "Document"
    }

    /// With no user and password, it is cancelled.
    pub fn answer(self, cdp: &Cdp, credentials: Option<[&str; 2]>) {
        let response = match credentials {
            Some([user, password]) => {
                json!({ "response": "ProvideCredentials", "username": user, "password": password })
            }
            None => json!({ "response": "CancelAuth" }),
        };
        let answer = json!({ "requestId": self.request_id, "authChallengeResponse": response });
        drop(cdp.send_raw(BROWSER, "Fetch.continueWithAuth", answer));
    }
}

impl Secrets {
    /// Answers `Fetch.authRequired`. A second challenge means that the first answer was wrong.
    pub fn answer_challenge(&mut self, cdp: &Cdp, params: &Value) {
        let login = self.login.take_if(|login| login.answers(params));
        let credentials =
            login.as_ref().map(|it| [&it.user, &it.password].map(|text| text.expose_secret()));
        Challenge::new(params).answer(cdp, credentials);
    }
}
