//! The values behind a command's placeholders. They go to the pod for that one command.

use std::time::{SystemTime, UNIX_EPOCH};

use cloche_policy::Policy;
use cloche_protocol::{Code, Command, Failure, SecretValue};
use cloche_sessions::Session;
use reqwest::Url;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use totp_rs::{Algorithm, Builder, Secret};

use crate::Tools;

/// What a session's own TOTP secret is called.
pub(crate) const SESSION_TOTP: &str = "session";

impl Tools {
    pub(crate) async fn secrets_for(
        &self,
        command: &Command,
        given: &[SecretValue],
        session: &Session,
        policy: &Policy,
    ) -> Result<Vec<SecretValue>, Failure> {
        let mut found = Vec::<SecretValue>::new();
        for placeholder in command.placeholders() {
            if found.iter().any(|known| known.placeholder == placeholder) {
                continue;
            }
            let own = match given.iter().find(|it| it.placeholder == placeholder) {
                Some(given) => Some((given.value.clone(), given.hosts.clone(), given.allow_http)),
                None if placeholder.totp && placeholder.name == SESSION_TOTP => {
                    Box::pin(self.totp_of(session))
                        .await?
                        .map(|it| (it.seed, it.hosts, it.allow_http))
                }
                None => None,
            };
            let (mut value, hosts, allow_http) = match own {
                Some(own) => own,
                None => {
                    let rule = policy.secret(&placeholder.name)?;
                    (self.backend.secret(policy, rule).await?, Vec::new(), false)
                }
            };
            if placeholder.totp {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                let code = code(value.expose_secret(), now.as_secs());
                value = code.ok_or_else(|| no_seed(&placeholder.name))?.into();
            }
            found.push(SecretValue { placeholder, value, hosts, allow_http });
        }
        Ok(found)
    }
}

/// What the agent may know: each secret's name and hosts.
pub(crate) fn names_json(policy: &Policy) -> Value {
    policy.secrets.iter().map(|rule| json!({ "name": rule.name, "hosts": rule.hosts })).collect()
}

fn no_seed(name: &str) -> Failure {
    let message = format!(
        "secret {name:?} is neither a base32 seed nor an otpauth://totp/ address, so it gives no \
         code. Use {{{{secret:{name}}}}}, or ask its owner."
    );
    Failure::new(Code::InvalidArgument, message)
}

pub(crate) fn code(seed: &str, unix_seconds: u64) -> Option<String> {
    let address = Url::parse(seed.trim()).ok();
    let is_totp = |url: &Url| url.host_str().is_some_and(|it| it.eq_ignore_ascii_case("totp"));
    if address.as_ref().is_some_and(|url| url.scheme() != "otpauth" || !is_totp(url)) {
        return None;
    }
    let setting = |name: &str, default: &str| {
        let mut pairs = address.iter().flat_map(Url::query_pairs);
        let given = pairs.find(|(key, _)| key.eq_ignore_ascii_case(name));
        given.map_or(default.into(), |(_, value)| value).to_ascii_uppercase()
    };
    let algorithm = match setting("algorithm", "SHA1").as_str() {
        "SHA1" => Algorithm::SHA1,
        "SHA256" => Algorithm::SHA256,
        "SHA512" => Algorithm::SHA512,
        _ => return None,
    };
    let digits = setting("digits", "6").parse().ok().filter(|it| (6..=8).contains(it))?;
    let period = setting("period", "30").parse().ok().filter(|it| *it > 0)?;
    // Sites show a seed in groups, and often in lower case.
    let base32 =
        setting("secret", seed).replace(|c: char| c.is_whitespace() || "-=".contains(c), "");
    let secret = Secret::try_from_base32(base32).ok().filter(|it| it.as_bytes().len() >= 10)?;
    let builder = Builder::new().with_algorithm(algorithm).with_digits(digits);
    // Many sites' seeds are shorter than the RFC asks.
    let totp = builder.with_step_duration(period).with_secret(secret).build_noncompliant();
    Some(totp.generate(unix_seconds).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// "12345678901234567890", the seed of RFC 6238's examples.
    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn a_seed_in_any_usual_form_gives_the_codes_of_rfc_6238() {
        assert_eq!(code(SEED, 59).unwrap(), "287082");
        let as_shown = "gezd gnbv gy3t qojq gezd gnbv gy3t qojq\r\n";
        assert_eq!(code(as_shown, 1_111_111_109).unwrap(), "081804");
        let address = format!("otpauth://totp/Shop:ada?secret={SEED}&digits=8&period=60\n");
        assert_eq!(code(&address, 119).unwrap(), "94287082");
    }

    #[test]
    fn what_is_no_seed_gives_no_code() {
        let address = |rest| format!("otpauth://{rest}secret={SEED}");
        let addresses = ["hotp/a?", "totp/a?period=0&", "totp/a?digits=40&"].map(address);
        for seed in addresses.iter().map(String::as_str).chain(["", "pass", "a password 1!"]) {
            assert_eq!(code(seed, 59), None, "{seed}");
        }
    }
}
