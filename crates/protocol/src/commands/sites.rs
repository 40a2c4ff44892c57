//! Commands that follow a site's description, and the parts of one. Site files hold these types.

use std::collections::BTreeMap;
use std::fmt;

use cloche_policy::{HostPattern, Kind};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{is_default, parameters};

parameters! {
    /// Answers with the newest recorded steps, reported or not.
    ReadRecording {}
}

/// Runs a recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Perform {
    /// For messages, such as `like on x`.
    pub name: String,
    /// The only hosts whose pages are given input. Empty: that of the page that is shown.
    pub hosts: Vec<HostPattern>,
    pub steps: Vec<SiteStep>,
    /// What `{NAME}` stands for in the steps.
    pub values: BTreeMap<String, String>,
    /// The post that the steps are about, and its index.
    pub post: Option<(Reading, usize)>,
    pub walls: Vec<Match>,
    /// If there are any, the recipe ends when one of them shows.
    pub endings: Vec<(String, Match)>,
    pub consent: Consent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Consent {
    /// Its requests are judged one by one, as any action's are.
    #[default]
    ByRequest,
    /// It is held before its first step, whatever the policy says, and runs once approved.
    Always(Kind),
    /// It is held if the policy holds writes. Once approved, it runs when it is sent again,
    /// since its secrets come only with it.
    OnRepeat(Kind),
    /// It goes on with a recipe that was approved.
    Given(Kind),
}

/// Reads a page's posts, comments or profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Survey {
    pub reading: Reading,
    pub limit: usize,
    pub walls: Vec<Match>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// With none, the page is the one item.
    pub item: Option<Match>,
    /// How many of the first items are none.
    pub skip: usize,
    /// Each is the text, or a picture's address, of its first match in the item.
    pub fields: BTreeMap<String, Match>,
}

/// Has one of `open`, `click`, `type`, `expect` and `gone`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SiteStep {
    #[serde(skip_serializing_if = "is_default")]
    pub open: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub click: Option<Match>,
    #[serde(skip_serializing_if = "is_default")]
    pub r#type: Option<Match>,
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Option<Match>,
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Option<Match>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub submit: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub in_post: bool,
}

impl SiteStep {
    pub fn target(&self) -> Option<&Match> {
        [&self.click, &self.r#type, &self.expect, &self.gone].into_iter().flatten().next()
    }
}

/// Visible elements that meet all that is given. Of a list, any will do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Match {
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "is_default")]
    pub role: Vec<String>,
    /// This and `text` are matched whole and in any letter case. `*` stands for anything.
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "is_default")]
    pub name: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "is_default")]
    pub text: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub css: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<Box<Match>>,
    /// Takes the first of several, where that would otherwise be an error.
    #[serde(skip_serializing_if = "is_default")]
    pub first: bool,
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let any =
            |all: &[String]| Vec::from_iter(all.iter().map(|it| format!("{it:?}"))).join(" or ");
        f.write_str(&if self.role.is_empty() { "element".into() } else { self.role.join(" or ") })?;
        let parts =
            [("named", &self.name[..]), ("with text", &self.text), ("at", self.css.as_slice())];
        for (word, all) in parts.into_iter().filter(|(_, all)| !all.is_empty()) {
            write!(f, " {word} {}", any(all))?;
        }
        self.within.iter().try_for_each(|outer| write!(f, " within {outer}"))
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    struct Texts;
    impl<'de> Visitor<'de> for Texts {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a text or a list of texts")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![text.to_owned()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
        }
    }
    from.deserialize_any(Texts)
}
