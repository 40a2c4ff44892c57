//! What kind of write a request is, judged from the request, the form and the control.
//!
//! A page chooses all three, so a sign can only add a kind. Under Confirm a write with no sign at
//! all is still held.

mod body;
mod signs;

use url::Url;

use self::body::Body;
use crate::{Host, Kind, KindRule, Policy};

/// All that is known about one write.
pub struct Evidence<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub content_type: &'a str,
    pub body: &'a [u8],
    pub source: &'a Source,
}

/// What the action that caused a write touched.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    /// The label of the control.
    pub control: String,
    /// The names, labels and autocomplete tokens of the filled fields of its form.
    pub fields: Vec<String>,
    /// Whether that form holds a written text of several lines, or a rich one.
    pub has_message: bool,
    /// Whether the page has been given a file.
    pub has_file: bool,
    /// The model's own label for the action.
    #[serde(skip)]
    pub label: Option<Kind>,
}

/// One kind that a write is of, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    pub sign: String,
}

impl Policy {
    /// Every kind that the write is of, riskiest first. The last is always `Write`.
    pub fn classify(&self, evidence: &Evidence) -> Vec<Finding> {
        let body = Body::read(evidence.content_type, evidence.body);
        let rules = self.approvals.rules.iter().enumerate();
        let mut found: Vec<_> = (rules.filter(|(_, rule)| rule.matches(evidence, &body)))
            .map(|(at, rule)| Finding { kind: rule.kind, sign: format!("approvals.rules[{at}]") })
            .collect();
        if !found.iter().any(|finding| finding.kind == Kind::Write) {
            found.extend(signs::find(evidence, &body));
        }
        let own = |kind, sign: &str| Finding { kind, sign: sign.to_owned() };
        found.extend(evidence.source.label.map(|kind| own(kind, "the agent's own label")));
        found.push(own(Kind::Write, "its method"));
        found.sort_by_key(|finding| std::cmp::Reverse(finding.kind));
        found.dedup_by_key(|finding| finding.kind);
        found
    }
}

/// Whether an address looks like one that only collects statistics or error reports.
pub fn is_telemetry(url: &Url) -> bool {
    let words = words(&format!("{} {}", url.host_str().unwrap_or_default(), url.path()));
    signs::TELEMETRY.iter().any(|phrase| has_phrase(&words, phrase))
}

impl KindRule {
    fn matches(&self, evidence: &Evidence, body: &Body) -> bool {
        fn any<T>(list: &[T], test: impl Fn(&T) -> bool) -> bool {
            list.is_empty() || list.iter().any(test)
        }
        let Evidence { method, url, source, .. } = *evidence;
        let host = url.host_str().and_then(|host| host.parse::<Host>().ok());
        let address = signs::address(url);
        let texts = [&source.control, &address].into_iter();
        let texts: Vec<_> =
            texts.chain(&source.fields).chain(&body.names).map(|text| words(text)).collect();
        let lowers = self.kind == Kind::Write;
        any(&self.hosts, |pattern| host.as_ref().is_some_and(|host| pattern.matches(host)))
            && any(&self.methods, |listed| listed.is(method))
            && any(&self.paths, |path| if lowers { path.holds(url) } else { path.may_hold(url) })
            && any(&self.words, |phrase| {
                texts.iter().any(|text| has_phrase(text, words(phrase).trim()))
            })
    }
}

/// Lower-case words between single spaces, with one at each end: `placeOrder` is ` place order `.
fn words(text: &str) -> String {
    let mut spaced = String::from(" ");
    let mut after_lower = false;
    for character in text.chars() {
        let breaks = !character.is_alphanumeric() || after_lower && character.is_uppercase();
        if breaks && !spaced.ends_with(' ') {
            spaced.push(' ');
        }
        if character.is_alphanumeric() {
            spaced.extend(character.to_lowercase());
        }
        after_lower = character.is_lowercase();
    }
    spaced + " "
}

fn has_phrase(words: &str, phrase: &str) -> bool {
    // Scripts such as Chinese put no space between words.
    let whole = |(at, _): (usize, &str)| {
        !phrase.is_ascii()
            || words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' ')
    };
    !phrase.is_empty() && words.match_indices(phrase).any(whole)
}
