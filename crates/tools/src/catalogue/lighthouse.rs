//! Lighthouse.

use cloche_protocol::commands::Lighthouse;

use crate::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let description = "Audit a page with Lighthouse, in a new tab: scores, findings and a report.";
    vec![Tool::page::<Lighthouse>("browser_lighthouse", description).full()]
}
