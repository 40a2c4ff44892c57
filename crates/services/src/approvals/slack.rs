//! An announcement as Slack's incoming webhooks take it.

use cloche_protocol::clip;
use serde_json::{Value, json};

/// Slack refuses a section of over 3,000 characters, and an escape takes five.
const MAX_LINE_BYTES: usize = 590;

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// `title` is ours. `lines` may be a page's, so they go where Slack reads no markup and makes no link.
pub(super) fn message(title: &str, lines: &[&str], link: &str) -> Value {
    let section = |text: Value| json!({ "type": "section", "text": text });
    let plain = |line: &&str| {
        section(
            json!({ "type": "plain_text", "text": escaped(&clip(line, MAX_LINE_BYTES)), "emoji": false }),
        )
    };
    let open = match link.starts_with("http") {
        true => format!("*{title}* <{}|Open it>", escaped(link)),
        false => format!("*{title}* It is at {} on the dashboard.", escaped(link)),
    };
    let mut blocks = vec![section(json!({ "type": "mrkdwn", "text": open, "verbatim": true }))];
    blocks.extend(lines.iter().filter(|line| !line.is_empty()).map(plain));
    json!({ "text": title, "blocks": blocks, "unfurl_links": false, "unfurl_media": false })
}
