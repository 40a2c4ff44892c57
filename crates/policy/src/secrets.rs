//! `spec.secrets`: values that an agent may type and never see.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text_form::not_empty;
use crate::{Host, HostPattern, Target};

/// A value that the agent types as {{secret:NAME}}, or as {{totp:NAME}} for a one-time code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretRule {
    /// What the agent calls it.
    #[schemars(length(min = 1, max = 63))]
    pub name: String,
    /// A Secret in the policy's namespace. In a cluster it needs the label
    /// cloche.dev/browser-secret: "true".
    pub secret_key_ref: KeyRef,
    /// The hosts whose frames it may be typed into, on any port.
    #[serde(deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 16))]
    pub hosts: Vec<HostPattern>,
    /// Lets it be typed into any text field, and not only a password or one-time-code field.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_field: bool,
    /// Lets it be typed into plain http pages, where anyone on the network can read it. Without
    /// this it needs https, or a loopback host.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_http: bool,
}

impl SecretRule {
    /// For a value that came with a session, and is in no Secret.
    pub fn of_session(name: &str, hosts: Vec<HostPattern>, allow_http: bool) -> Self {
        let secret_key_ref = KeyRef { name: String::new(), key: String::new() };
        Self { name: name.to_owned(), secret_key_ref, hosts, any_field: false, allow_http }
    }

    /// Whether the way to this address is safe enough for the secret.
    pub fn may_travel_to(&self, url: &Url) -> bool {
        let is_loopback = |Target { host, .. }| match host {
            Host::Ip(ip) => ip.is_loopback(),
            name => name.is_localhost(),
        };
        self.allow_http || url.scheme() == "https" || Target::of_url(url).is_ok_and(is_loopback)
    }
}

/// One key of a Secret or a ConfigMap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRef {
    /// The object's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The key in its data.
    #[schemars(length(min = 1, max = 253))]
    pub key: String,
}

/// `{{secret:NAME}}` or `{{totp:NAME}}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placeholder {
    pub name: String,
    /// Stands for the current code that the secret, a TOTP seed, gives.
    pub totp: bool,
}

/// The placeholders in a text, each with the bytes that it takes up.
pub fn placeholders(text: &str) -> Vec<(std::ops::Range<usize>, Placeholder)> {
    let at = |start: usize| {
        let inside = text.get(start + 2..)?.split_once("}}")?.0;
        let (sort, name) = inside.split_once(':').filter(|_| !inside.contains('{'))?;
        let totp = sort.trim().eq_ignore_ascii_case("totp");
        (totp || sort.trim().eq_ignore_ascii_case("secret")).then(|| {
            (start..start + inside.len() + 4, Placeholder { name: name.trim().to_owned(), totp })
        })
    };
    let starts = text.match_indices('{').map(|(start, _)| start);
    starts.filter(|start| text[*start..].starts_with("{{")).filter_map(at).collect()
}
