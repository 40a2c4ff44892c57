//! Commands that change which page, or which part of it, is shown.

use super::{choices, parameters};

parameters! {
    Navigate { url: String, }
    Back {}
    Forward {}
    Reload {}

    Tabs {
        action: TabAction,
        ..
        index: Option<usize>,
        /// For new
        url: Option<String>,
    }

    Resize {
        width: u32,
        height: u32,
    }

    /// With no deltas: brings `target` into view or, with no target, goes one screen down.
    Scroll {
        ..
        target: Option<String>,
        delta_x: Option<f64>,
        delta_y: Option<f64>,
    }

    WaitFor {
        ..
        /// Seconds
        time: Option<f64>,
        text: Option<String>,
        text_gone: Option<String>,
        selector: Option<String>,
        state: ElementState,
        /// That selector, or ref, must hold
        value: Option<String>,
        /// Seconds, up to 50
        timeout: Option<f64>,
    }

    /// Answers with only the page's address and title, once earlier commands have finished.
    PageInfo {}
}

choices! {
    TabAction "lowercase" { List, New, Close, Select }
    ElementState "lowercase" { Visible, Hidden, Attached, Detached }
}

parameters! {
    RequestAccess {
        /// HOST[:PORT]: the site, and those that its pages load from
        hosts: Vec<String>,
        reason: String,
    }
}
