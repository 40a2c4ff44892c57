//! What a policy permits, in words for the person who runs it.

use cloche_policy::{ActionMode, EgressMode, Flow, HostPattern, Kind, Policy, RequestClass};
use cloche_process::say;

/// One line on what a policy permits.
pub fn summary(policy: &Policy) -> String {
    const SHOWN: usize = 8;
    let Policy { name, namespace, egress, actions, .. } = policy;
    let allowed = egress.allow.iter().map(|rule| format!("{} {}", rule.host, rule.ports));
    let direct = egress.direct.iter().map(|range| format!("{} {} direct", range.cidr, range.ports));
    let mut hosts = Vec::from_iter(allowed.chain(direct));
    hosts.dedup();
    if hosts.len() > SHOWN {
        let more = hosts.drain(SHOWN..).count();
        hosts.push(format!("and {more} more"));
    }
    if egress.mode == EgressMode::Audit {
        hosts.insert(0, "every public host (Audit mode)".to_owned());
    }
    let hosts = if hosts.is_empty() { "nothing".to_owned() } else { hosts.join(", ") };
    let acts = match actions.mode {
        ActionMode::ReadOnly => "may look but not act",
        ActionMode::NoWrites => "may click and type, and no write leaves",
        ActionMode::Confirm => "may act, and writes wait for approval",
        ActionMode::Allow => "may act",
    };
    let tenant = if namespace == "default" { String::new() } else { format!(" in {namespace}") };
    format!(
        "policy {name:?}{tenant} reaches {hosts}; the agent {acts}; grants {:?}",
        actions.grants
    )
}

/// None where the proxy reads every request.
pub fn uninspected(policy: &Policy) -> Option<String> {
    let hosts = Some(policy.uninspected_hosts()).filter(|hosts| !hosts.is_empty())?;
    Some(format!("Not inspected by the proxy: {}.", hosts.join(", ")))
}

/// Where what an agent reads on a private site can go unasked.
pub fn open_flows(policy: &Policy) -> Vec<String> {
    let Policy { egress, actions, .. } = policy;
    if !actions.mode.refuses_writes()
        && !policy.needs_approval(Kind::Disclosure, RequestClass::Write)
    {
        let all = "Open flows: every one. What is read behind a login can reach any allowed host \
                   unasked. To hold that, add Disclosure to approvals.require.";
        return vec![all.to_owned()];
    }
    let listed = egress
        .flows
        .iter()
        .map(|Flow { from, to }| format!("from {from} to {to}, by egress.flows"));
    let by_rule = egress.allow.iter().filter_map(|rule| match &rule.host {
        host if rule.assets_only => {
            Some(format!("from any private page to {host}, which is assetsOnly"))
        }
        HostPattern::Any if rule.private == Some(false) => {
            Some("from any site that no other rule marks private".to_owned())
        }
        host => (rule.private == Some(false))
            .then(|| format!("from {host} to any allowed host, since it is not private")),
    });
    let lines = Vec::from_iter(listed.chain(by_rule).map(|flow| format!("Open flow: {flow}.")));
    let others = if actions.mode.refuses_writes() { "refused" } else { "held for approval" };
    let rest = match lines.is_empty() {
        true => format!(
            "Open flows: none. Carrying what is read behind a login to another site is {others}."
        ),
        false => format!("Every other flow from a private site is {others}."),
    };
    lines.into_iter().chain([rest]).collect()
}

/// What the policy permits, and what to do about it.
pub fn explain(policy: &Policy) {
    say(format_args!("The {}", summary(policy)));
    if policy.egress.mode == EgressMode::Audit {
        say("  Audit mode records unlisted hosts and lets them through. After a run that you \
             trust, `cloche policy suggest` prints its policy.");
    } else if policy.approvals.hosts {
        say(
            "  The agent can ask you to open other sites. To open one in advance, add --allow HOST.",
        );
    } else if policy.egress.allow.is_empty() && policy.egress.direct.is_empty() {
        say("  To reach a site, add --allow HOST, or list it in the policy's egress.allow. To \
             learn which hosts a task needs, run it once with --egress audit.");
    }
    match (policy.actions.mode, policy.approvals.elicitation) {
        (ActionMode::ReadOnly, _) => {
            say("  ReadOnly: to click and type, use --actions no-writes, confirm or allow, or set \
             actions.mode.")
        }
        (ActionMode::Confirm, asks) => say(format_args!(
            "  Confirm: a form or any other write is held until you approve it, {}by the link in \
             the reply. To send writes unasked, use --actions allow, or set actions.mode: Allow.",
            if asks { "in your MCP client or " } else { "" }
        )),
        (ActionMode::Allow | ActionMode::NoWrites, _) => {}
    }
}
