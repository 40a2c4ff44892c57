//! May this request leave? The `methods` and `paths` of the rules, and then the action mode.

use std::fmt;
use std::str::FromStr;

use crate::risk::{Evidence, changes_by_read};
use crate::text_form::{Invalid, quoted, serde_as_text};
use crate::{ActionMode, AllowRule, Policy, Refusal, Target};

/// An HTTP method in a rule. The opening of a WebSocket counts as one, and so does a message on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Method(&'static str);

impl Method {
    pub const WEBSOCKET: &str = "WEBSOCKET";
    pub const MESSAGE: &str = "MESSAGE";
    pub(crate) const ALL: [&str; 18] = [
        "GET",
        "HEAD",
        "OPTIONS",
        "POST",
        "PUT",
        "PATCH",
        "DELETE",
        Self::WEBSOCKET,
        Self::MESSAGE,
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

/// What the rules make of a request that they do not refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestClass {
    Read,
    /// A write whose method a rule names, which allows it in advance.
    ListedWrite,
    Write,
}

impl Policy {
    /// Rules add up: one that covers the request is enough. Whether the host may be reached at all
    /// is [`Policy::route`]'s question, and what the mode makes of a write is [`Self::check_write`]'s.
    pub fn check_request(&self, request: &Evidence) -> Result<RequestClass, Refusal> {
        let Evidence { method, url, content, .. } = *request;
        let target = Target::of_url(url).map_err(|cause| Refusal::new(format!("{cause}.")))?;
        let covering =
            Vec::from_iter(self.rules_for(&target).filter(|it| it.covers(method, url, content)));
        // The rules have had their say on a message's socket.
        if covering.is_empty()
            && method != Method::MESSAGE
            && self.rules_for(&target).next().is_some()
        {
            return Err(self.not_covered(request));
        }
        let is_ruled_a_write = self.approvals.rules.iter().any(|rule| rule.makes_a_write(request));
        if Method::is_read(method) {
            // A rule for a whole folder says nothing of what one address in it does.
            let names_it = |rule: &&AllowRule| {
                rule.lists(method)
                    && (!rule.fields.is_empty()
                        || !rule.operations.is_empty()
                        || rule.exact_paths && !content.names_an_action())
            };
            let changes = changes_by_read(request).is_some() && !covering.iter().any(names_it);
            return Ok(if changes || is_ruled_a_write {
                RequestClass::Write
            } else {
                RequestClass::Read
            });
        }
        if request.only_queries() && !is_ruled_a_write {
            return Ok(RequestClass::Read);
        }
        Ok(match covering.iter().any(|rule| rule.lists(method)) {
            true => RequestClass::ListedWrite,
            false => RequestClass::Write,
        })
    }

    /// For the request that a CORS preflight asks about. Its body is judged when it comes.
    pub fn check_preflight(&self, asked: &Evidence) -> Result<(), Refusal> {
        let target =
            Target::of_url(asked.url).map_err(|cause| Refusal::new(format!("{cause}.")))?;
        let mut rules = self.rules_for(&target).peekable();
        match rules.peek().is_none()
            || rules.any(|rule| rule.covers_address(asked.method, asked.url))
        {
            true => Ok(()),
            false => Err(self.not_covered(asked)),
        }
    }

    fn not_covered(&self, request: &Evidence) -> Refusal {
        Refusal::new(format!(
            "{} is outside the methods and paths that egress.allow of policy {:?} lists for that \
             host. Ask its owner to add a rule.",
            request.name(),
            self.name
        ))
    }

    /// For a write that no rule lists.
    pub fn check_write(&self, request: &Evidence) -> Result<(), Refusal> {
        let mode = self.actions.mode;
        if !mode.refuses_writes() {
            return Ok(());
        }
        let (sign, rule) =
            match changes_by_read(request).filter(|_| Method::is_read(request.method)) {
                Some(sign) => (format!(" ({sign})"), "the method and its fields, or exactPaths,"),
                None => (String::new(), "the method and the path"),
            };
        Err(Refusal::new(format!(
            "{} is a write{sign}, and policy {:?} is {mode:?}. If the site reads that way, ask its \
             owner to list {rule} in egress.allow.",
            request.name(),
            self.name
        )))
    }

    /// Whether the agent may show a page of this host, and pages may not just load from it.
    pub fn check_opening(&self, target: &Target) -> Result<(), Refusal> {
        let mut rules = self.rules_for(target).peekable();
        if rules.peek().is_none() || rules.any(|rule| !rule.assets_only) {
            return Ok(());
        }
        Err(Refusal::new(format!(
            "{} is assetsOnly in policy {:?}: pages may load from it, and you cannot open it. Ask \
             its owner to allow it fully.",
            target.host, self.name
        ))
        .of(&target.host))
    }

    /// Whether every WebSocket to the target may open unasked, so that its path does not matter.
    pub fn opens_every_socket(&self, target: &Target) -> bool {
        let lists = |rule: &AllowRule| rule.lists(Method::WEBSOCKET);
        let is_whole = |rule: &&AllowRule| {
            rule.paths.is_empty() && rule.fields.is_empty() && rule.operations.is_empty()
        };
        let mut whole = self.rules_for(target).filter(is_whole);
        match self.actions.mode {
            _ if !self.approvals.require.is_empty() => false,
            ActionMode::Allow if self.rules_for(target).next().is_none() => true,
            ActionMode::Allow => whole.any(|rule| !rule.is_restricted() || lists(rule)),
            ActionMode::ReadOnly | ActionMode::NoWrites => whole.any(lists),
            ActionMode::Confirm => self.approvals.rules.is_empty() && whole.any(lists),
        }
    }
}
