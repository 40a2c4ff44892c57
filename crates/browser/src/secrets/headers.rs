//! The headers whose values neither the agent's network log nor an approver is shown.

use cloche_policy::redaction::names_credential;

const WORDS: [&str; 8] = ["auth", "cookie", "token", "secret", "key", "csrf", "xsrf", "session"];

/// `name` is in lower case.
pub fn is_credential_header(name: &str) -> bool {
    names_credential(name) || WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_that_holds_a_password_or_a_login_is_hidden_and_a_plain_one_is_not() {
        let hidden = ["x-password", "x-otp", "x-amz-signature", "x-session-id", "x-csrf", "cookie"];
        assert_eq!(hidden.map(is_credential_header), [true; 6]);
        assert_eq!(["content-type", "keep-alive", "origin"].map(is_credential_header), [false; 3]);
    }
}
