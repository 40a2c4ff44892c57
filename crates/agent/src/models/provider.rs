//! The vendors, and the names that go with each.

use std::fmt;
use std::str::FromStr;

use cloche_protocol::Failure;
use serde::{Deserialize, Serialize};

const MAX_MODEL_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Provider {
    /// OpenAI, or any other server that has its Chat Completions API.
    OpenAi,
    Claude,
    Gemini,
}

impl Provider {
    pub(crate) const ALL: [Self; 3] = [Self::OpenAi, Self::Claude, Self::Gemini];

    /// What the vendor's own variables start with.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI",
            Self::Claude => "ANTHROPIC",
            Self::Gemini => "GEMINI",
        }
    }

    pub(crate) fn default_model(self) -> &'static str {
        match self {
            Self::OpenAi => "gpt-5.4-mini",
            Self::Claude => "claude-sonnet-5",
            Self::Gemini => "gemini-flash-latest",
        }
    }

    /// A name goes into a CLI's arguments, and Gemini's goes into the path of a request.
    pub(crate) fn check_model(self, name: &str) -> Result<(), Failure> {
        let signs = if self == Self::Gemini { "._-" } else { "._-:/" };
        let is_sound = name.len() <= MAX_MODEL_BYTES
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
            && !name.contains("::");
        is_sound.then_some(()).ok_or_else(|| {
            Failure::invalid(format!(
                "a model's name for {self} starts with a letter or a digit, and has at most \
                 {MAX_MODEL_BYTES} of those and of the signs {signs}"
            ))
        })
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Provider {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |provider: &Self| provider.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or("use openai, claude or gemini")
    }
}

impl TryFrom<String> for Provider {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// How a vendor is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AuthMode {
    /// Its HTTP API, with a key.
    #[default]
    Api,
    /// Its command-line program, with the subscription that a person has signed in to.
    Cli,
}

impl FromStr for AuthMode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "api" => Ok(Self::Api),
            "cli" => Ok(Self::Cli),
            _ => Err("use api or cli"),
        }
    }
}
