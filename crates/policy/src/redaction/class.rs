//! The kinds of data that can be scrubbed.

use std::str::FromStr;

use serde::Serialize;

use crate::schema::schema;
use crate::text_form::{Invalid, deserialize_from_text, one_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Class {
    AwsAccessKey,
    AwsSecretKey,
    JwtToken,
    BearerToken,
    PemHeader,
    ApiKeyParam,
    PasswordField,
    CreditCard,
    Ssn,
    Email,
    PhoneUs,
    PhoneIntl,
    GcpSaKey,
    AzureSecret,
    GenericHexToken,
    GenericB64Secret,
}

impl Class {
    pub const ALL: [Self; 16] = [
        Self::AwsAccessKey,
        Self::AwsSecretKey,
        Self::JwtToken,
        Self::BearerToken,
        Self::PemHeader,
        Self::ApiKeyParam,
        Self::PasswordField,
        Self::CreditCard,
        Self::Ssn,
        Self::Email,
        Self::PhoneUs,
        Self::PhoneIntl,
        Self::GcpSaKey,
        Self::AzureSecret,
        Self::GenericHexToken,
        Self::GenericB64Secret,
    ];
}

impl FromStr for Class {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        one_of(text, "a redaction class", &Self::ALL)
    }
}

deserialize_from_text!(Class);

schema!(Class, { "type": "string", "enum": spellings() });

/// Each name also in snake case, as Auto Browser spells it.
fn spellings() -> Vec<String> {
    let names = Class::ALL.map(|class| format!("{class:?}"));
    let snake_case = names.each_ref().map(|name| super::credentials::words(name).join("_"));
    [names, snake_case].concat()
}
