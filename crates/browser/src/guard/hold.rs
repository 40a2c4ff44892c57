//! What is held, as everyone but its approver sees it.

use cloche_guard::{Held, Proposal, Request, Subject};
use cloche_policy::redaction::HIDDEN;
use cloche_policy::risk::Finding;
use cloche_policy::{Flow, Grant, Kind, Method, Policy};
use cloche_protocol::commands::{Navigate, Tabs};
use cloche_protocol::{Command, HeldRequest, Hold};
use url::Url;

use super::approver::shown_headers;
use crate::secrets::{Redactor, is_credential_header};
use crate::text::{clip, quote};

const MAX_BODY_BYTES: usize = 60 * 1024;
const MAX_HEADERS: usize = 30;

pub fn describe_hold(
    held: &Held,
    already_sent: &[String],
    policy: &Policy,
    redactor: &Redactor,
) -> Hold {
    let (Held { id, action, finding, flows, also, .. }, request) = (held, &held.joined());
    let shown = |text: &str, bytes| clip(&redactor.text(text), bytes);
    let mut reason = request.name(&|it| redactor.text(it));
    reason += &match (&flows[..], also) {
        ([], _) => format!(" {}.", what_it_is(held, finding)),
        (_, None) => format!(" {}", discloses(flows)),
        (_, Some(write)) => format!(" {}, and {}", what_it_is(held, write), discloses(flows)),
    };
    if held.is_export() && policy.check_grant(Grant::Downloads).is_err() {
        reason +=
            " It looks like an export, and with no Downloads grant its file would be refused.";
    }
    let header = |name: &String| {
        let is_hidden = is_credential_header(name);
        let value = if is_hidden { HIDDEN.to_owned() } else { shown(request.header(name), 300) };
        (shown(name, 100), value.into())
    };
    let shown_request = HeldRequest {
        method: clip(&request.method, 20),
        url: shown(request.url.as_str(), 2000),
        headers: shown_headers(request).take(MAX_HEADERS).map(header).collect(),
        body: shown_body(request, redactor),
    };
    Hold {
        action: shown(&action.description, 300),
        origin: action.origin.clone(),
        is_repeat: held.is_repeat(),
        rules: held.rules(),
        flows: flows.clone(),
        already_sent: already_sent.to_vec(),
        ..Hold::new(id.clone(), finding.kind, reason, shown_request)
    }
}

fn what_it_is(Held { request, followers, .. }: &Held, Finding { kind, sign }: &Finding) -> String {
    let what = match kind {
        Kind::Post => "looks like a post or a message",
        Kind::Upload => "looks like an upload",
        Kind::AccountChange => "looks like a change to an account",
        Kind::Destructive => "looks destructive",
        Kind::Payment => "looks like a payment",
        _ if request.is_socket() => return "opens a WebSocket".to_owned(),
        _ if request.is_message() && followers.is_empty() => {
            return "is a message on a WebSocket".to_owned();
        }
        _ if request.is_message() => {
            return format!("is the first of {} messages on a WebSocket", followers.len() + 1);
        }
        _ if Method::is_read(&request.method) => "is a write",
        _ => return "is a write".to_owned(),
    };
    format!("{what} ({sign})")
}

fn discloses(flows: &[Flow]) -> String {
    let names = |end: fn(&Flow) -> String| {
        let mut all = Vec::from_iter(flows.iter().map(end));
        all.sort_unstable();
        all.dedup();
        all.join(" and ")
    };
    format!(
        "could carry what was read on {} to {}. Approving allows that for the rest of the session.",
        names(|flow| flow.from.to_string()),
        names(|flow| flow.to.to_string()),
    )
}

/// Its request is not redacted yet. `page` is the address that its tab shows.
pub fn describe_proposal(Proposal { id, subject, .. }: &Proposal, page: &str, why: &str) -> Hold {
    let (flows, lines) = (subject.flows(), |lines: Vec<String>| Some(lines.join("\n")));
    let request = |method: &str, url: &str, body| HeldRequest {
        method: method.into(),
        url: url.into(),
        body,
        ..Default::default()
    };
    let (action, reason, request, rules) = match subject {
        Subject::Needs(needs) => {
            let first = needs.first().map(|need| need.name.as_str()).unwrap_or_default();
            let all = format!(
                "{first}{}",
                if needs.len() > 1 {
                    format!(" and {} more", needs.len() - 1)
                } else {
                    String::new()
                }
            );
            let reason = match flows.is_empty() {
                true => format!(
                    "The page needs {all} in order to load. Approving loads it again, and lets it send \
                     ordinary writes to its own site until it is given input."
                ),
                false => format!("The page asks for {all}, which {}", discloses(&flows)),
            };
            let shown = needs
                .iter()
                .map(|need| format!("{} {}\n  {}", need.method, need.url, quote(&need.body, 2000)));
            let rules =
                needs.iter().filter(|_| flows.is_empty()).filter_map(|need| need.rule.clone());
            (
                "load the page".to_owned(),
                reason,
                request(HeldRequest::LOAD, page, lines(shown.collect())),
                rules.collect(),
            )
        }
        Subject::Command { command, .. } => {
            let (what, request) = match &**command {
                Command::Navigate(Navigate { url })
                | Command::Tabs(Tabs { url: Some(url), .. }) => {
                    ("Opening this address", request("GET", url, None))
                }
                _ => (
                    "This input",
                    request(HeldRequest::INPUT, page, Some(command.params().to_string())),
                ),
            };
            (why.to_owned(), format!("{what} {}", discloses(&flows)), request, Vec::new())
        }
        Subject::Hosts(hosts) => {
            let shown = hosts.iter().map(|rule| format!("{} on ports {}", rule.host, rule.ports));
            // The gateway words the reason, from what it will open.
            (
                why.to_owned(),
                String::new(),
                request(HeldRequest::ACCESS, page, lines(shown.collect())),
                hosts.clone(),
            )
        }
    };
    let origin = Url::parse(page).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let origin = origin.map(|it| it.ascii_serialization()).unwrap_or_default();
    Hold { action, origin, rules, flows, ..Hold::new(id.clone(), subject.kind(), reason, request) }
}

/// Says what it leaves out, since a page could put what matters there.
fn shown_body(request: &Request, redactor: &Redactor) -> Option<String> {
    let text = redactor.text(&String::from_utf8_lossy(&request.body));
    let mut shown = clip(&text, MAX_BODY_BYTES);
    if text.len() > MAX_BODY_BYTES {
        shown += &format!("\n({} more bytes are not shown.)", text.len() - MAX_BODY_BYTES);
    }
    if !request.whole {
        shown += "\n(It also carries a file or a large body, which is not shown.)";
    }
    Some(shown).filter(|shown| !shown.is_empty())
}
