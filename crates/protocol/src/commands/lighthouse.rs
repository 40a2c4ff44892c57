//! Lighthouse, run beside the browser.

use super::{choices, parameters};

choices! {
    AuditCategory "kebab-case" { Performance, Accessibility, BestPractices, Seo }
    AuditDevice "lowercase" { Mobile, Desktop }
}

parameters! {
    /// Loads a page in a tab of its own. Answers with the report as `file`.
    Lighthouse {
        ..
        /// The default is the active tab's
        url: Option<String>,
        /// The default is all
        categories: Vec<AuditCategory>,
        device: AuditDevice,
    }
}
