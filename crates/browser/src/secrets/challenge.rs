//! HTTP authentication with a secret.

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::{Origin, Url};

use crate::cdp::BROWSER;
use crate::state::State;
use crate::text::field;

/// Credentials that wait for one challenge, during one navigation.
pub struct Login {
    pub origin: Origin,
    pub tab: String,
    pub user: SecretString,
    pub password: SecretString,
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

impl State {
    /// Answers `Fetch.authRequired`. A second challenge means that the first answer was wrong.
    pub fn answer_challenge(&mut self, params: &Value) {
        let response = match self.secrets.login.take_if(|login| login.answers(params)) {
            Some(Login { user, password, .. }) => json!({
                "response": "ProvideCredentials",
                "username": user.expose_secret(),
                "password": password.expose_secret(),
            }),
            None => json!({ "response": "CancelAuth" }),
        };
        let answer = json!({ "requestId": params["requestId"], "authChallengeResponse": response });
        drop(self.cdp.send_raw(BROWSER, "Fetch.continueWithAuth", answer));
    }
}
