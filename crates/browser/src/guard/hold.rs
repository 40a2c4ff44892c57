//! A held write as everyone but its approver sees it.

use cloche_guard::{Held, Request};
use cloche_policy::Kind;
use cloche_policy::redaction::HIDDEN;
use cloche_protocol::{HeldRequest, Hold};

use super::approver::shown_headers;
use crate::secrets::{Redactor, is_credential_header};
use crate::text::clip;

const MAX_BODY_BYTES: usize = 60 * 1024;
const MAX_HEADERS: usize = 30;

pub fn describe_hold(held: &Held, redactor: &Redactor) -> Hold {
    let Held { id, action, request, finding, .. } = held;
    let shown = |text: &str, bytes| clip(&redactor.text(text), bytes);
    let what = match finding.kind {
        Kind::Write if request.is_socket() => "opens a WebSocket",
        Kind::Write => "is a write",
        Kind::Post => "looks like a post or a message",
        Kind::Upload => "looks like an upload",
        Kind::AccountChange => "looks like a change to an account",
        Kind::Destructive => "looks destructive",
        Kind::Payment => "looks like a payment",
    };
    let sign = (finding.kind > Kind::Write).then(|| format!(" ({})", finding.sign));
    let header = |name: &String| {
        let is_hidden = is_credential_header(name);
        let value = if is_hidden { HIDDEN.to_owned() } else { shown(request.header(name), 300) };
        (shown(name, 100), value.into())
    };
    Hold {
        id: id.clone(),
        kind: finding.kind,
        reason: format!(
            "{} {what}{}.",
            request.name(&|it| redactor.text(it)),
            sign.unwrap_or_default()
        ),
        action: shown(&action.description, 300),
        origin: action.origin.clone(),
        request: HeldRequest {
            method: clip(&request.method, 20),
            url: shown(request.url.as_str(), 2000),
            headers: shown_headers(request).take(MAX_HEADERS).map(header).collect(),
            body: shown_body(request, redactor),
        },
        screenshot: None,
        for_approver: None,
        is_repeat: held.is_repeat(),
    }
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
