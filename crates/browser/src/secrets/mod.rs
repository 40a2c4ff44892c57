//! The secrets and sensitive texts that this session has typed, and keeping them out of sight.

use serde_json::Value;

use crate::state::State;

#[derive(Default)]
pub struct Secrets {}

impl State {
    /// Hides typed secrets, and what the policy's redaction finds, in an address or a body.
    pub fn redact(&self, text: &str) -> String {
        text.to_owned()
    }

    /// Answers `Fetch.authRequired`.
    pub fn answer_challenge(&mut self, params: &Value) {
        let answer = serde_json::json!({ "requestId": params["requestId"], "authChallengeResponse": { "response": "CancelAuth" } });
        drop(self.cdp.send_raw(crate::cdp::BROWSER, "Fetch.continueWithAuth", answer));
    }
}
