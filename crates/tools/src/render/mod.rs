//! A reply as text for a model.
//!
//! Cloche's own lines come first, each starting with a label, and a page's strings in them stay on
//! their line. All that follows the first blank line is page content.

mod advice;

pub use advice::worded;
pub(crate) use advice::{pointing_to_takeover, word_report};
use cloche_protocol::{Download, Failure, PageState};
use cloche_services::files::artifact_link;
use cloche_services::secrets::SecretName;
use cloche_services::sessions::LiveSession;
use cloche_services::{Call, Reply, one_line};
use cloche_sessions::{Phase, Session};
use cloche_store::SessionRecord;
use serde::Serialize;

/// What a tool's output adds to the browser's report.
#[derive(Default)]
pub(crate) struct Text {
    pub lines: Vec<String>,
    pub downloads: Vec<Download>,
    /// In place of the report's text.
    pub content: Option<String>,
}

impl Text {
    /// For a tool whose report says it all.
    pub fn none<T>(_: T, _: &Reply) -> Self {
        Self::default()
    }

    /// A model reads the same JSON as a program.
    pub fn json<T: Serialize>(output: T, _: &Reply) -> Self {
        Self { content: serde_json::to_string(&output).ok(), ..Self::default() }
    }

    pub fn lines(lines: impl IntoIterator<Item = String>) -> Self {
        Self { lines: lines.into_iter().collect(), ..Self::default() }
    }
}

pub(crate) fn text(reply: &Reply, failure: Option<&Failure>, own: Text, call: &Call) -> String {
    let (report, id) = (&reply.report, reply.session_id());
    let mut lines = Vec::from_iter(failure.map(Failure::to_string));
    if let Some(secrets) = &reply.opened {
        lines.push(format!("Session: {id} (a new browser; this is its session_id)"));
        lines.extend(secrets.iter().map(secret_line));
    }
    lines.extend(own.lines);
    lines.extend(report.page.iter().map(|page| format!("Page: {}", page_line(page))));
    lines.extend(report.dialog.iter().map(|dialog| {
        let message = quoted(&dialog.message);
        format!("Dialog: {} {message}. Answer it with browser_handle_dialog.", dialog.kind)
    }));
    lines.extend(report.opened_tabs.iter().map(|tab| {
        let hint = if tab.active { "now active" } else { "select it with browser_tabs" };
        format!("New tab {}: {} {} ({hint})", tab.index, tab.url, quoted(&tab.title))
    }));
    let file = |name: &str, size: u64| {
        format!(
            "{} ({size} bytes) at {}",
            quoted(name),
            artifact_link(call.base_url.as_deref(), id, name)
        )
    };

    lines.extend(own.downloads.iter().chain(&report.downloads).map(|download| match download {
        Download { saved: true, name, size, .. } => format!("Download: {}", file(name, *size)),
        Download { name, note, .. } => {
            format!("Download: {} is not saved: {}", quoted(name), note.as_deref().unwrap_or("?"))
        }
    }));
    lines.extend(report.file.iter().map(|it| format!("File: {}", file(&it.name, it.size))));
    lines.extend(report.blocked.iter().map(|blocked| format!("Blocked: {}", blocked.reason)));
    lines.extend(report.notices.iter().map(|notice| format!("Note: {}", notice.text)));

    let mut content =
        Vec::from_iter(own.content.or_else(|| report.text.clone()).filter(|text| !text.is_empty()));
    content.extend(report.snapshot.iter().map(|snapshot| format!("Snapshot:\n{snapshot}")));
    match report.changes.as_deref() {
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

pub(crate) fn session_line(LiveSession { session, page, .. }: &LiveSession) -> String {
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

pub(crate) fn ended_line(session: &SessionRecord) -> Option<String> {
    let ending = session.ending.as_ref()?;
    Some(format!("Session: {} is {}: {}", session.id, ending.status, ending.reason))
}

pub(crate) fn secret_line(SecretName { name, hosts, totp }: &SecretName) -> String {
    let hosts = Vec::from_iter(hosts.iter().map(ToString::to_string)).join(", ");
    format!(
        "Secret: {{{{{}:{name}}}}} can be typed on {hosts}",
        if *totp { "totp" } else { "secret" }
    )
}

#[cfg(test)]
mod tests {
    use cloche_protocol::{Blocked, Dialog, Report, TabInfo};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_page_cannot_forge_one_of_our_lines(s in "(\n|\r|\u{85}|\u{2028}|\"|Note: x|.){0,12}") {
            let s = || s.clone();
            let report = Report {
                page: Some(PageState { url: s(), title: s(), status: Some(200) }),
                dialog: Some(Dialog { kind: s(), message: s(), default_text: None }),
                opened_tabs: vec![TabInfo { index: 1, url: s(), title: s(), active: false }],
                downloads: vec![Download { name: s(), url: s(), size: 1, saved: true, note: None }],
                blocked: vec![Blocked { target: s(), reason: s() }],
                text: Some(s()),
                ..Report::default()
            };
            let failure = Failure::invalid(s());
            let text = text(&Reply { report, ..Reply::done((), None) }, Some(&failure), Text::default(), &Call::default());
            let ours = text.split("\n\n").next().unwrap().split(['\n', '\r', '\u{85}', '\u{2028}']);
            let labels: Vec<_> = ours.map(|line| line.split(':').next().unwrap()).collect();
            let expected = ["invalid_argument", "Page", "Dialog", "New tab 1", "Download", "Blocked"];
            prop_assert_eq!(labels, expected);
        }
    }
}
