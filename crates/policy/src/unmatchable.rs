//! Rules that no request can match. Each would look like a guard, and be none.

use crate::{
    AllowRule, Approvals, Egress, EgressMode, FieldValues, Flow, Host, HostPattern, Kind, KindRule,
    Method, Site,
};

/// Where such a rule stands, and why it matches nothing.
#[derive(Debug, PartialEq)]
pub struct Unmatchable {
    /// Such as `approvals.rules`.
    pub list: &'static str,
    pub index: usize,
    pub problem: String,
}

pub fn unmatchable(egress: &Egress, approvals: &Approvals) -> Option<Unmatchable> {
    let is_closed =
        egress.mode == EgressMode::Enforce && !approvals.hosts && egress.direct.is_empty();
    let listed = Some(egress.allow.as_slice()).filter(|_| is_closed);
    // Its other end may be a site of another policy.
    let flow = |flow: &Flow| {
        listed.is_some_and(|all| !leads_to_one_of(flow, all)).then(|| {
            format!("egress.allow has no host of {}. Allow it, or remove the flow", flow.to)
        })
    };
    let asks_for_hosts = |kind: &Kind| {
        (*kind == Kind::Host).then(|| "a host is never opened unasked. Remove Host".into())
    };
    first("egress.allow", &egress.allow, allow_rule)
        .or_else(|| first("egress.flows", &egress.flows, flow))
        .or_else(|| first("approvals.require", &approvals.require, asks_for_hosts))
        .or_else(|| first("approvals.rules", &approvals.rules, |rule| kind_rule(rule, listed)))
}

pub(crate) fn leads_to_one_of(flow: &Flow, rules: &[AllowRule]) -> bool {
    let HostPattern::Exact(host) = &flow.to else { return true };
    rules.iter().any(|rule| Site::of(host).is_named_by(&rule.host))
}

fn first<T>(
    list: &'static str,
    items: &[T],
    check: impl Fn(&T) -> Option<String>,
) -> Option<Unmatchable> {
    let (index, cause) =
        items.iter().enumerate().find_map(|(at, item)| Some((at, check(item)?)))?;
    Some(Unmatchable { list, index, problem: format!("this can never match: {cause}") })
}

fn allow_rule(rule: &AllowRule) -> Option<String> {
    if rule.exact_paths && rule.paths.is_empty() {
        return Some("exactPaths needs paths. Add them, or remove it".into());
    }
    content(&rule.methods, &rule.operations, &rule.fields)
}

fn kind_rule(rule: &KindRule, listed: Option<&[AllowRule]>) -> Option<String> {
    if !Kind::WRITES.contains(&rule.kind) {
        return Some(format!("no write is of kind {:?}. Use one of {:?}", rule.kind, Kind::WRITES));
    }
    if let Some(word) = rule.words.iter().find(|word| !word.contains(char::is_alphanumeric)) {
        return Some(format!("the word {word:?} has no letter or digit. Give one that has"));
    }
    let is_reached = |pattern: &HostPattern| {
        listed.is_none_or(|all| all.iter().any(|rule| overlap(pattern, &rule.host)))
    };
    if !rule.hosts.is_empty() && !rule.hosts.iter().any(is_reached) {
        return Some("egress.allow has none of its hosts. Correct them, or remove the rule".into());
    }
    content(&rule.methods, &rule.operations, &rule.fields)
}

fn content(methods: &[Method], operations: &[String], fields: &FieldValues) -> Option<String> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    if let Some(name) = operations.iter().find(|name| !is_name(name)) {
        return Some(format!(
            "{name:?} is no name of a GraphQL operation. Write one such as Search"
        ));
    }
    let carries_graphql =
        |method: &Method| ["GET", "POST", Method::MESSAGE].iter().any(|it| method.is(it));
    if !operations.is_empty() && !methods.is_empty() && !methods.iter().any(carries_graphql) {
        return Some("GraphQL travels by GET, POST or MESSAGE. List one of those".into());
    }
    let (name, _) = fields.0.iter().find(|(_, values)| values.is_empty())?;
    Some(format!("the field {name:?} lists no value. Give at least one"))
}

fn overlap(one: &HostPattern, other: &HostPattern) -> bool {
    let holds = |outer: &HostPattern, inner: &HostPattern| match inner {
        HostPattern::Any => true,
        HostPattern::Subdomains(apex) => outer.matches(&Host::Name(format!("a.{apex}"))),
        HostPattern::Exact(host) => outer.matches(host),
    };
    holds(one, other) || holds(other, one)
}
