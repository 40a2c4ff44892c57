//! May this request leave? The `methods` and `paths` of the rules, and then the action mode.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::text_form::{Invalid, quoted, serde_as_text};
use crate::{ActionMode, AllowRule, Policy, Refusal, Target};

const MAX_PATH_BYTES: usize = 1024;

/// An HTTP method in a rule. The opening of a WebSocket counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Method(&'static str);

impl Method {
    pub const WEBSOCKET: &str = "WEBSOCKET";
    pub(crate) const ALL: [&str; 17] = [
        "GET",
        "HEAD",
        "OPTIONS",
        "POST",
        "PUT",
        "PATCH",
        "DELETE",
        Self::WEBSOCKET,
        "QUERY",
        "SEARCH",
        "PROPFIND",
        "PROPPATCH",
        "REPORT",
        "MKCOL",
        "COPY",
        "MOVE",
        "LOCK",
    ];

    pub fn is_read(method: &str) -> bool {
        matches!(method, "GET" | "HEAD" | "OPTIONS")
    }

    pub(crate) fn is(self, method: &str) -> bool {
        self.0 == method
    }
}

impl FromStr for Method {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let known = Self::ALL.into_iter().find(|name| name.eq_ignore_ascii_case(text));
        known.map(Self).ok_or_else(|| {
            Invalid(format!(
                "{} is not a method. Use one of {}",
                quoted(text),
                Self::ALL.join(", ")
            ))
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }
}

serde_as_text!(Method);

/// A path and all below it, by whole segments: `/cart` holds `/cart/add` and not `/cartoon`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPrefix(String);

impl PathPrefix {
    /// A path that a server may read as another one matches nothing.
    pub(crate) fn holds(&self, url: &Url) -> bool {
        let path = decoded(url.path());
        !may_climb(&path) && is_below(&path, &decoded(&self.0))
    }

    /// For rules that add a duty: true if any reading of the path matches.
    pub(crate) fn may_hold(&self, url: &Url) -> bool {
        let path = decoded(&decoded(url.path())).to_lowercase();
        let segments = path.split(['/', '\\']).filter_map(|segment| segment.split(';').next());
        let plain: String = segments
            .filter(|it| !["", "."].contains(it))
            .flat_map(|segment| ["/", segment])
            .collect();
        may_climb(&path) || is_below(&plain, decoded(&self.0).to_lowercase().trim_end_matches('/'))
    }
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn is_below(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix)
        .is_some_and(|rest| rest.is_empty() || prefix.ends_with('/') || rest.starts_with('/'))
}

/// Servers differ on `..%2f`, `..;/`, `..\` and double encoding, so each counts as `../`.
fn may_climb(path: &str) -> bool {
    let path = decoded(&decoded(path));
    let climbs = |segment: &str| {
        segment.split([';', '\0', '?', '#']).next().is_some_and(|name| name.trim() == "..")
    };
    path.split(['/', '\\']).any(climbs)
}

impl FromStr for PathPrefix {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let plain = !text.contains(|c: char| "?#*\\".contains(c) || c.is_whitespace());
        if text.starts_with('/') && text.len() <= MAX_PATH_BYTES && plain && !may_climb(text) {
            return Ok(Self(text.to_owned()));
        }
        Err(Invalid(format!(
            "{} is not the start of a path. Write one such as /v1/catalog/, with no host, query \
             or wildcard",
            quoted(text)
        )))
    }
}

impl fmt::Display for PathPrefix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(PathPrefix);

/// What the rules make of a request that they do not refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestClass {
    Read,
    /// A write whose method a rule names, which allows it in advance.
    ListedWrite,
    Write,
}

impl AllowRule {
    fn covers(&self, method: &str, url: &Url) -> bool {
        (self.methods.is_empty() || self.methods.iter().any(|listed| listed.is(method)))
            && (self.paths.is_empty() || self.paths.iter().any(|prefix| prefix.holds(url)))
    }
}

impl Policy {
    /// Rules add up: one that covers the request is enough. Whether the host may be reached at all
    /// is [`Policy::route`]'s question.
    pub fn check_request(&self, method: &str, url: &Url) -> Result<RequestClass, Refusal> {
        let target = Target::of_url(url).map_err(|cause| Refusal::new(format!("{cause}.")))?;
        let covering: Vec<_> =
            self.rules_for(&target).filter(|it| it.covers(method, url)).collect();
        let name = &self.name;
        let what = || format!("{method:.20} {:.200} on {}", url.path(), target.host);
        if covering.is_empty() && self.rules_for(&target).next().is_some() {
            return Err(Refusal::new(format!(
                "{} is outside the methods and paths that egress.allow of policy {name:?} lists \
                 for that host. Ask its owner to add a rule.",
                what()
            )));
        }
        if Method::is_read(method) {
            return Ok(RequestClass::Read);
        }
        if covering.iter().any(|rule| !rule.methods.is_empty()) {
            return Ok(RequestClass::ListedWrite);
        }
        if self.actions.mode == ActionMode::ReadOnly {
            return Err(Refusal::new(format!(
                "{} is a write, and policy {name:?} is ReadOnly. If the site reads that way, ask \
                 its owner to list the method and the path in egress.allow.",
                what()
            )));
        }
        Ok(RequestClass::Write)
    }

    /// Whether every WebSocket to the target may open unasked, so that its path does not matter.
    pub fn opens_every_socket(&self, target: &Target) -> bool {
        let lists = |rule: &AllowRule| rule.methods.iter().any(|it| it.is(Method::WEBSOCKET));
        let mut whole = self.rules_for(target).filter(|rule| rule.paths.is_empty());
        match self.actions.mode {
            _ if !self.approvals.require.is_empty() => false,
            ActionMode::Allow if self.rules_for(target).next().is_none() => true,
            ActionMode::Allow => whole.any(|rule| rule.methods.is_empty() || lists(rule)),
            ActionMode::ReadOnly => whole.any(lists),
            ActionMode::Confirm => self.approvals.rules.is_empty() && whole.any(lists),
        }
    }

    fn rules_for<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a AllowRule> {
        (self.egress.allow.iter())
            .filter(|rule| rule.host.matches(&target.host) && rule.ports.contains(target.port))
    }
}
