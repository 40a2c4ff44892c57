//! What a policy permits, in words for the person who runs it.

use cloche_policy::{ActionMode, EgressMode, Policy};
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
        ActionMode::Confirm => "may act, and writes wait for approval",
        ActionMode::Allow => "may act",
    };
    let tenant = if namespace == "default" { String::new() } else { format!(" in {namespace}") };
    format!(
        "policy {name:?}{tenant} reaches {hosts}; the agent {acts}; grants {:?}",
        actions.grants
    )
}

/// What the policy permits, and what to do about it.
pub fn explain(policy: &Policy) {
    say(format_args!("The {}", summary(policy)));
    if policy.egress.mode == EgressMode::Audit {
        say("  Audit mode records unlisted hosts and lets them through. After a run that you \
             trust, `cloche policy suggest` prints its policy.");
    } else if policy.egress.allow.is_empty() && policy.egress.direct.is_empty() {
        say("  To reach a site, add --allow HOST, or list it in the policy's egress.allow. To \
             learn which hosts a task needs, run it once with --egress audit.");
    }
    match (policy.actions.mode, policy.approvals.elicitation) {
        (ActionMode::ReadOnly, _) => {
            say("  ReadOnly: to click and type, use --actions confirm or --actions allow, or set \
             actions.mode.")
        }
        (ActionMode::Confirm, asks) => say(format_args!(
            "  Confirm: a form or any other write is held until you approve it, {}by the link in \
             the reply. To send writes unasked, use --actions allow, or set actions.mode: Allow.",
            if asks { "in your MCP client or " } else { "" }
        )),
        (ActionMode::Allow, _) => {}
    }
}
