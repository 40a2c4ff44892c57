//! What a request does, judged from the request, the form and the control.
//!
//! A page chooses all three, so a sign can only add a hold or a kind. Under Confirm a write with no
//! sign at all is still held.

mod kinds;
mod reads;
mod signs;
mod words;

use percent_encoding::percent_decode_str;
use url::Url;

pub(crate) use self::reads::changes_by_read;
use self::signs::SIGNS;
use self::words::Words;
use crate::{Approvals, Content, Host, Kind, KindRule, Method};

/// All that is known about one request.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub content: &'a Content,
    pub source: &'a Source,
    pub initiator: Initiator,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initiator {
    /// An image, a script, a style sheet or their like.
    Markup,
    /// A page's script or frame, by itself.
    Page,
    /// An action is waiting on it.
    Agent,
}

/// What the action that caused a write touched.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    /// The label of the control.
    pub control: String,
    /// The names, labels and autocomplete tokens of the fields of its form that were changed.
    pub fields: Vec<String>,
    /// The names of those that were left as they were.
    pub unchanged: Vec<String>,
    /// Whether a text of several lines, or a rich one, was written in that form.
    pub has_message: bool,
    /// Whether only a search box was filled in.
    pub is_search: bool,
    /// Whether the body may hold a file that the page was given.
    pub has_file: bool,
    /// The model's own label for the action.
    #[serde(skip)]
    pub label: Option<Kind>,
    /// The judge cannot see the page, so whatever the page could excuse is excused.
    #[serde(skip)]
    pub is_unknown: bool,
}

/// One kind that a write is of, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    pub sign: String,
}

impl Evidence<'_> {
    /// As a refusal names it.
    pub(crate) fn name(&self) -> String {
        let action = self.content.action_name().map(|name| format!(" ({name:.100})"));
        let (path, host) = (self.url.path(), self.url.host_str().unwrap_or_default());
        format!("{:.20} {path:.200}{} on {host}", self.method, action.unwrap_or_default())
    }

    /// Whether GraphQL's specification makes it a read, and its address says nothing else.
    pub(crate) fn only_queries(&self) -> bool {
        let operations = &self.content.operations;
        ["POST", Method::MESSAGE].contains(&self.method)
            && !operations.is_empty()
            && operations.iter().all(|it| it.is_query())
            && reads::path_sign(self).is_none()
    }

    /// Whether it looks like one that only reports statistics or errors.
    pub fn is_telemetry(&self) -> bool {
        let actions = self.content.action_fields().map(|field| Words::of(&field.value));
        // The start of a path may name a product, such as a tracker of experiments.
        let host = Words::of(self.url.host_str().unwrap_or_default());
        let segments = segments(self.url);
        let is_read = segments.last().is_some_and(|last| SIGNS.harmless.opens(last));
        let mut texts = actions.chain([host]).chain(segments.into_iter().filter(|_| !is_read));
        texts.any(|text| SIGNS.telemetry.within(&text).is_some())
    }

    /// Whether its answer is likely to be a file.
    pub fn is_export(&self) -> bool {
        let actions = self.content.action_fields().map(|field| Words::of(&field.value));
        let mut texts =
            actions.chain(segments(self.url).pop()).chain([Words::of(&self.source.control)]);
        texts.any(|text| SIGNS.exports.within(&text).is_some())
    }
}

impl Approvals {
    /// Every kind that the write is of, riskiest first. The last is always `Write`.
    pub fn classify(&self, evidence: &Evidence) -> Vec<Finding> {
        let rules = self.rules.iter().enumerate();
        let mut found: Vec<_> = (rules.filter(|(_, rule)| rule.matches(evidence)))
            .map(|(at, rule)| Finding { kind: rule.kind, sign: format!("approvals.rules[{at}]") })
            .collect();
        if !found.iter().any(|finding| finding.kind == Kind::Write) {
            found.extend(kinds::find(evidence));
        }
        let own = |kind, sign: &str| Finding { kind, sign: sign.to_owned() };
        let by_read = changes_by_read(evidence).filter(|_| Method::is_read(evidence.method));
        found.extend(by_read.map(|sign| Finding { kind: Kind::Write, sign }));
        found.extend(evidence.source.label.map(|kind| own(kind, "the agent's own label")));
        found.push(own(Kind::Write, "its method"));
        found.sort_by_key(|finding| std::cmp::Reverse(finding.kind));
        found.dedup_by_key(|finding| finding.kind);
        found
    }
}

/// The words of each segment of a path, but for its ids.
fn segments(url: &Url) -> Vec<Words> {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let named = path.split(['/', '\\']).filter(|it| !it.is_empty() && !crate::paths::is_id(it));
    named.map(Words::of_segment).collect()
}

impl KindRule {
    /// Whether it names a request that would count as a read.
    pub(crate) fn makes_a_write(&self, evidence: &Evidence) -> bool {
        let is_named = match Method::is_read(evidence.method) {
            // An icon may be called trash.svg.
            true if self.paths.is_empty() && reads::is_static(evidence.url) => false,
            true => self.methods.iter().any(|listed| listed.is(evidence.method)),
            false => !self.operations.is_empty(),
        };
        is_named && self.matches(evidence)
    }

    fn matches(&self, evidence: &Evidence) -> bool {
        fn any<T>(list: &[T], test: impl Fn(&T) -> bool) -> bool {
            list.is_empty() || list.iter().any(test)
        }
        let Evidence { method, url, source, content, .. } = *evidence;
        let host = url.host_str().and_then(|host| host.parse::<Host>().ok());
        let has_phrase = |phrase: &String| {
            let address = format!("{} {}", url.path(), url.query().unwrap_or_default());
            let address = percent_decode_str(&address).decode_utf8_lossy();
            let filled = content.fields.iter().filter(|it| !it.value.is_empty()).map(|it| it.key());
            let actions = content.action_fields().map(|it| it.value.as_str());
            let texts = [source.control.as_str(), &address].into_iter();
            let mut texts =
                texts.chain(source.fields.iter().map(String::as_str)).chain(filled).chain(actions);
            let phrase = Words::of(phrase);
            texts.any(|text| Words::of(text).has(&phrase))
        };
        let lowers = self.kind == Kind::Write;
        let names_content = !self.operations.is_empty() || !self.fields.is_empty();
        any(&self.hosts, |pattern| host.as_ref().is_some_and(|host| pattern.matches(host)))
            && any(&self.methods, |listed| listed.is(method))
            && any(
                &self.paths,
                |path| if lowers { path.holds(url, false) } else { path.may_hold(url) },
            )
            && match lowers {
                true => content.has_only(&self.operations, &self.fields),
                false => !names_content || content.may_have(&self.operations, &self.fields),
            }
            && (lowers && source.is_unknown || any(&self.words, has_phrase))
    }
}
