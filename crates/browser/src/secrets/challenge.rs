//! HTTP authentication with a secret.

use cloche_policy::secrets::placeholders;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::{Origin, Url};

use super::Secrets;
use crate::cdp::{BROWSER, Cdp};
use crate::text::field;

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
        let challenge = &params["authChallenge"];
        challenge["source"] != "Proxy"
            && params["frameId"] == self.tab
            && params["resourceType"] == "Document"
            && is_own(field(challenge, "origin"))
            && is_own(field(&params["request"], "url"))
    }
}

impl Secrets {
    /// Answers `Fetch.authRequired`. A second challenge means that the first answer was wrong.
    pub fn answer_challenge(&mut self, cdp: &Cdp, params: &Value) {
        let response = match self.login.take_if(|login| login.answers(params)) {
            Some(Login { user, password, .. }) => json!({
                "response": "ProvideCredentials",
                "username": user.expose_secret(),
                "password": password.expose_secret(),
            }),
            None => json!({ "response": "CancelAuth" }),
        };
        let answer = json!({ "requestId": params["requestId"], "authChallengeResponse": response });
        drop(cdp.send_raw(BROWSER, "Fetch.continueWithAuth", answer));
    }
}
