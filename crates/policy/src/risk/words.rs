//! Text as the signs read it, and lists of phrases to look for.

use std::fmt;

/// The endings of pages, which say nothing of what they do.
const PAGE_ENDINGS: [&str; 10] =
    ["php", "asp", "aspx", "jsp", "do", "action", "cgi", "html", "htm", "json"];

/// Lower-case words between single spaces, with one at each end: `placeOrder` is ` place order `.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(from = "String")]
pub(super) struct Words(String);

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self::of(&text)
    }
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut spaced = String::from(" ");
        let mut after_lower = false;
        for character in text.chars().chain([' ']) {
            let breaks = !character.is_alphanumeric() || after_lower && character.is_uppercase();
            if breaks && !spaced.ends_with(' ') {
                spaced.push(' ');
            }
            if character.is_alphanumeric() {
                spaced.extend(character.to_lowercase());
            }
            after_lower = character.is_lowercase();
        }
        Self(spaced)
    }

    pub fn of_segment(segment: &str) -> Self {
        let name = segment.rsplit_once('.').filter(|(_, ending)| PAGE_ENDINGS.contains(ending));
        Self::of(name.map_or(segment, |(name, _)| name))
    }

    /// In a script with no spaces, two characters count as a word.
    pub fn count(&self) -> usize {
        let unspaced = self.0.chars().filter(|it| is_unspaced(*it)).count();
        self.0.split_whitespace().count().max(unspaced / 2)
    }

    pub fn has(&self, phrase: &Self) -> bool {
        phrase.0.len() > 1 && self.0.contains(phrase.pattern())
    }

    fn starts_with(&self, phrase: &Self) -> bool {
        self.0.starts_with(&phrase.0)
            || !phrase.0.is_ascii() && self.0.starts_with(phrase.0.trim_end())
    }

    /// Other languages join words, by their script or into compounds.
    fn pattern(&self) -> &str {
        if self.0.is_ascii() { &self.0 } else { self.0.trim() }
    }
}

fn is_unspaced(character: char) -> bool {
    character >= '\u{2e80}'
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.trim())
    }
}

#[derive(Default, serde::Deserialize)]
pub(super) struct Phrases(pub Vec<Words>);

impl Phrases {
    pub fn within(&self, text: &Words) -> Option<&Words> {
        self.0.iter().find(|phrase| text.has(phrase))
    }

    pub fn at_start(&self, text: &Words) -> Option<&Words> {
        self.0.iter().find(|phrase| text.starts_with(phrase))
    }

    pub fn opens(&self, text: &Words) -> bool {
        self.at_start(text).is_some()
    }

    pub fn holds(&self, text: &Words) -> bool {
        self.0.contains(text)
    }

    /// For a name whose words are run together, such as `deletecomment`.
    pub fn run_together(&self, text: &Words) -> Option<&Words> {
        let is_start = |phrase: &&Words| {
            let rest = text.0.strip_prefix(phrase.0.trim_end()).unwrap_or_default();
            // Not `deleted` or `cancellation`.
            phrase.0.len() > 5 && rest.trim().len() >= 4 && !rest.starts_with(['l', 'd'])
        };
        self.0.iter().find(is_start)
    }
}
