//! The values behind a command's placeholders. They go to the pod for that one command.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use cloche_policy::{HostPattern, Policy, web_url};
use cloche_protocol::{Code, Command, Failure, SecretValue};
use cloche_sessions::{Policies, Session};
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use totp_rs::{Algorithm, Builder, Secret};

use crate::logins::Vault;
use crate::sessions::CreateSession;

/// What a session's own TOTP secret is called.
pub(crate) const SESSION_TOTP: &str = "session";
const MAX_TOTP_HOSTS: usize = 16;

crate::outputs! {
    /// What the agent may know of a secret.
    SecretName {
        name: String,
        #[schemars(with = "Vec<String>")]
        hosts: Vec<HostPattern>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        totp: bool,
    }
}

impl SecretName {
    pub(crate) fn all(policy: Option<&Policy>, totp_hosts: Option<Vec<HostPattern>>) -> Vec<Self> {
        let listed = policy.into_iter().flat_map(|policy| &policy.secrets);
        let listed = listed.map(|rule| Self {
            name: rule.name.to_string(),
            hosts: rule.hosts.clone(),
            totp: false,
        });
        listed
            .chain(totp_hosts.map(|hosts| Self { name: SESSION_TOTP.into(), hosts, totp: true }))
            .collect()
    }
}

/// A session's own TOTP secret.
pub(crate) struct Totp {
    pub seed: SecretString,
    pub hosts: Vec<HostPattern>,
    pub allow_http: bool,
}

impl Totp {
    pub fn of(asked: &mut CreateSession, start_url: Option<&str>) -> Result<Option<Totp>, Failure> {
        let hosts = asked.totp_hosts.take().filter(|hosts| !hosts.is_empty());
        let Some(seed) = asked.totp_secret.take() else {
            return hosts
                .map_or(Ok(None), |_| Err(Failure::invalid("totp_hosts needs totp_secret.")));
        };
        if seed.len() > 1000 || code(&seed, 0).is_none() {
            let message = "totp_secret is neither a base32 seed nor an otpauth://totp/ address.";
            return Err(Failure::invalid(message));
        }
        let of_start = || Some(vec![web_url(start_url?).ok()?.host_str()?.to_owned()]);
        let hosts =
        hosts.or_else(of_start).filter(|all| all.len() <= MAX_TOTP_HOSTS).ok_or_else(|| {
            Failure::invalid(format!(
                "totp_secret needs start_url, or 1 to {MAX_TOTP_HOSTS} totp_hosts: its codes are \
             typed only there."
            ))
        })?;
        let hosts = hosts.iter().map(|host| host.parse()).collect::<Result<_, _>>();
        let hosts = hosts.map_err(|cause| Failure::invalid(format!("totp_hosts: {cause}.")))?;
        let allow_http = asked.totp_allow_http.unwrap_or_default();
        Ok(Some(Totp { seed: seed.into(), hosts, allow_http }))
    }
}

pub(crate) struct Secrets {
    pub policies: Policies,
    pub vault: Arc<Vault>,
}

impl Secrets {
    /// `given` are the secrets that came with the call.
    pub async fn values_for(
        &self,
        command: &Command,
        given: &[SecretValue],
        session: &Session,
    ) -> Result<Vec<SecretValue>, Failure> {
        let mut found = Vec::<SecretValue>::new();
        for placeholder in command.placeholders() {
            if found.iter().any(|known| known.placeholder == placeholder) {
                continue;
            }
            let own = match given.iter().find(|it| it.placeholder == placeholder) {
                Some(given) => Some((given.value.clone(), given.hosts.clone(), given.allow_http)),
                None if placeholder.totp && placeholder.name == SESSION_TOTP => {
                    Box::pin(self.vault.totp(session))
                        .await?
                        .map(|it| (it.seed, it.hosts, it.allow_http))
                }
                None => None,
            };
            let (mut value, hosts, allow_http) = match own {
                Some(own) => own,
                None => {
                    let policy = self.policies.of(session)?;
                    let rule = policy.secret(&placeholder.name)?;
                    (self.policies.0.secret(&policy, rule).await?, Vec::new(), false)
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
