//! What travels with a command besides its parameters.

use cloche_policy::secrets::Placeholder;
use cloche_policy::{HostPattern, Kind};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Extras {
    /// A command that repeats the key of a recent one gets that one's answer, and does not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    /// What `Cloche.cancel` knows this command by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The model's own label for the action. It can only add to what needs approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<Kind>,
    /// For `Console` and `Network`: a look that the agent does not notice. It does not wait its
    /// turn, count as use, or take what the next reply should tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// The value of each of [`crate::Command::placeholders`]. For `totp`, the code and not the seed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretValue>,
    /// With none, the last one holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<crate::Standing>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SecretValue {
    pub placeholder: Placeholder,
    #[serde(serialize_with = "expose", deserialize_with = "conceal")]
    pub value: SecretString,
    /// For a secret of the session's own, which its policy does not list: where it may be typed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<HostPattern>,
    /// For such a secret: whether plain http pages may have it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_http: bool,
}

fn expose<S: Serializer>(value: &SecretString, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(value.expose_secret())
}

fn conceal<'de, D: Deserializer<'de>>(from: D) -> Result<SecretString, D::Error> {
    String::deserialize(from).map(SecretString::from)
}
