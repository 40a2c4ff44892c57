//! `spec.approvals`: which writes wait for a person.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text_form::{Invalid, deserialize_from_text, not_empty, one_of};
use crate::{FieldValues, HostPattern, Method, PathPrefix, Span};

/// Which writes wait for a person, and for how long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Approvals {
    /// Kinds that need approval in every mode, Allow too. Write stands for every write, and
    /// Disclosure for carrying what was read behind a login to another site.

    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub require: Vec<Kind>,
    /// How long a held write waits. After that it is never sent.
    pub ttl: Span,
    /// Whether the user of an MCP client may approve, when the client can ask them.
    pub elicitation: bool,
    /// Whether an approver may answer "always", which keeps a rule for all of this policy's sessions.
    pub remember: bool,
    /// Whether the agent may ask a person to open hosts that egress.allow does not list.
    pub hosts: bool,
    /// Says what kind a write is. A rule of kind Write switches the built-in signs off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub rules: Vec<KindRule>,
}

impl Default for Approvals {
    fn default() -> Self {
        Self {
            require: Vec::new(),
            ttl: Span::minutes(15),
            elicitation: false,
            remember: true,
            hosts: false,
            rules: Vec::new(),
        }
    }
}

/// Gives its kind to the writes that match every list that it sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KindRule {
    /// Write marks a request as ordinary, where the built-in signs misjudge it.
    pub kind: Kind,
    /// Hosts, written as in egress.allow.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 16))]
    pub hosts: Vec<HostPattern>,
    /// Methods, written as in egress.allow. With GET, the reads that it matches are writes.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 32))]
    pub methods: Vec<Method>,
    /// Starts of paths, written as in egress.allow.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 64))]
    pub paths: Vec<PathPrefix>,
    /// Words or phrases in the control's label, the address, or the name of a field.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 64), inner(length(max = 100)))]
    pub words: Vec<String>,
    /// GraphQL operations, written as in egress.allow. A query that it names is a write.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 32), inner(length(max = 100)))]
    pub operations: Vec<String>,
    /// Fields of the query or the body, written as in egress.allow.
    #[serde(default, skip_serializing_if = "FieldValues::is_empty")]
    pub fields: FieldValues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub enum Kind {
    // From the lowest risk to the highest.
    Write,
    Post,
    Upload,
    AccountChange,
    Destructive,
    Payment,
    // These two are no writes, and no rule or label gives them.
    Disclosure,
    Host,
}

impl Kind {
    pub const WRITES: [Self; 6] = [
        Self::Write,
        Self::Post,
        Self::Upload,
        Self::AccountChange,
        Self::Destructive,
        Self::Payment,
    ];

    /// For a label, which says what a write does.
    pub fn of_write(text: &str) -> Result<Self, Invalid> {
        one_of(text, "a kind of write", &Self::WRITES)
    }
}

impl FromStr for Kind {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        one_of(
            text,
            "a kind of approval",
            &[&Self::WRITES[..], &[Self::Disclosure, Self::Host]].concat(),
        )
    }
}

/// As tools and routes spell it.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Write => "write",
            Self::Post => "post",
            Self::Upload => "upload",
            Self::AccountChange => "account_change",
            Self::Destructive => "destructive",
            Self::Payment => "payment",
            Self::Disclosure => "disclosure",
            Self::Host => "host",
        })
    }
}

deserialize_from_text!(Kind);
