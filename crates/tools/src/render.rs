//! An outcome as text for a model.
//!
//! Cloche's own lines come first, each starting with a label, and a page's strings in them stay on
//! their line. All that follows the first blank line is page content.

use cloche_protocol::{Download, Failure, PageState};
use cloche_sessions::{Phase, Session};

use crate::files::link;
use crate::outcome::Outcome;
use crate::secrets::SESSION_TOTP;

/// `base_url` is where the caller reaches this gateway over HTTP.
pub(crate) fn text(outcome: &Outcome, failure: Option<&Failure>, base_url: Option<&str>) -> String {
    let (reply, id) = (&outcome.reply, outcome.session_id());
    let mut lines = Vec::from_iter(failure.map(Failure::to_string));
    if outcome.opened {
        lines.push(format!("Session: {id} (a new browser; this is its session_id)"));
    } else if outcome.closed {
        lines.push(format!("Session: {id} is closed."));
    }
    if let Some(sessions) = &outcome.sessions {
        lines.extend(sessions.iter().map(|(it, seen)| session_line(it, seen.page.as_ref())));
        lines.extend(sessions.is_empty().then(|| "There are no sessions.".to_owned()));
    }
    lines.extend(outcome.ended.iter().filter_map(|session| {
        let ending = session.ending.as_ref()?;
        Some(format!("Session: {} is {}: {}", session.id, ending.status, ending.reason))
    }));
    lines.extend(outcome.policy.iter().flat_map(|policy| &policy.secrets).map(|secret| {
        let hosts = Vec::from_iter(secret.hosts.iter().map(ToString::to_string)).join(", ");
        format!("Secret: {{{{secret:{}}}}} can be typed on {hosts}", secret.name)
    }));
    lines.extend(outcome.totp_hosts.iter().map(|hosts| {
        let hosts = Vec::from_iter(hosts.iter().map(ToString::to_string)).join(", ");
        format!("Secret: {{{{totp:{SESSION_TOTP}}}}} can be typed on {hosts}")
    }));
    lines.extend(reply.page.iter().map(|page| format!("Page: {}", page_line(page))));
    lines.extend(reply.dialog.iter().map(|dialog| {
        let message = quoted(&dialog.message);
        format!("Dialog: {} {message}. Answer it with browser_handle_dialog.", dialog.kind)
    }));
    lines.extend(reply.opened_tabs.iter().map(|tab| {
        let hint = if tab.active { "now active" } else { "select it with browser_tabs" };
        format!("New tab {}: {} {} ({hint})", tab.index, tab.url, quoted(&tab.title))
    }));
    let file = |name: &str, size: u64| {
        format!("{} ({size} bytes) at {}", quoted(name), link(base_url, id, name))
    };
    let listed = outcome.listed_downloads();
    lines.extend(listed.iter().flatten().chain(&reply.downloads).map(|download| match download {
        Download { saved: true, name, size, .. } => format!("Download: {}", file(name, *size)),
        Download { name, note, .. } => {
            format!("Download: {} is not saved: {}", quoted(name), note.as_deref().unwrap_or("?"))
        }
    }));
    lines.extend(reply.file.iter().map(|it| format!("File: {}", file(&it.name, it.size))));
    lines.extend(reply.blocked.iter().map(|blocked| format!("Blocked: {}", blocked.reason)));
    lines.extend(reply.notices.iter().map(|notice| format!("Note: {notice}")));

    let mut content = Vec::from_iter(reply.text.clone().filter(|text| !text.is_empty()));
    content.extend(reply.snapshot.iter().map(|snapshot| format!("Snapshot:\n{snapshot}")));
    match reply.changes.as_deref() {
        Some("") => lines.push("Changes: none".to_owned()),
        Some(changes) => content.push(format!("Changes:\n{changes}")),
        None => {}
    }
    let mut text = lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n");
    if text.is_empty() {
        text.push_str("Done.");
    }
    for part in content {
        text.push_str("\n\n");
        text.push_str(part.trim_end());
    }
    text
}

fn page_line(page: &PageState) -> String {
    let status = page.status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    format!("{} {}{status}", page.url, quoted(&page.title))
}

fn session_line(session: &Session, page: Option<&PageState>) -> String {
    let name = session.name.as_deref().map(|name| format!(" {}", quoted(name)));
    let state = match (session.phase, page, &session.reason) {
        (Phase::Active, Some(page), _) => format!("at {}", page_line(page)),
        (phase, _, Some(reason)) => format!("{phase:?}: {reason}"),
        (phase, _, None) => format!("{phase:?}"),
    };
    let Session { id, policy, .. } = session;
    format!("Session: {id}{}, policy {policy:?}, {state}", name.unwrap_or_default())
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub(crate) fn one_line(line: &str) -> String {
    line.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

#[cfg(test)]
mod tests {
    use cloche_protocol::{Blocked, Dialog, Reply, TabInfo};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_page_cannot_forge_one_of_our_lines(s in "(\n|\r|\u{85}|\u{2028}|\"|Note: x|.){0,12}") {
            let s = || s.clone();
            let reply = Reply {
                page: Some(PageState { url: s(), title: s(), status: Some(200) }),
                dialog: Some(Dialog { kind: s(), message: s() }),
                opened_tabs: vec![TabInfo { index: 1, url: s(), title: s(), active: false }],
                downloads: vec![Download { name: s(), url: s(), size: 1, saved: true, note: None }],
                blocked: vec![Blocked { target: s(), reason: s() }],
                text: Some(s()),
                ..Reply::default()
            };
            let failure = Failure::invalid(s());
            let text = text(&Outcome { reply, ..Outcome::default() }, Some(&failure), None);
            let ours = text.split("\n\n").next().unwrap().split(['\n', '\r', '\u{85}', '\u{2028}']);
            let labels: Vec<_> = ours.map(|line| line.split(':').next().unwrap()).collect();
            let expected = ["invalid_argument", "Page", "Dialog", "New tab 1", "Download", "Blocked"];
            prop_assert_eq!(labels, expected);
        }
    }
}
