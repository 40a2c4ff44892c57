//! The kinds of data that can be scrubbed.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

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

impl JsonSchema for Class {
    fn schema_name() -> Cow<'static, str> {
        "Class".into()
    }

    fn inline_schema() -> bool {
        true
    }

    /// Each name is also read in snake case, as Auto Browser spells it.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut names = Vec::from(Self::ALL.map(|class| format!("{class:?}")));
        if generator.contract().is_deserialize() {
            names.extend(
                Self::ALL.map(|it| super::credentials::words(&format!("{it:?}")).join("_")),
            );
        }
        json_schema!({ "type": "string", "enum": names })
    }
}
