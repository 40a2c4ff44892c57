//! What a session has done, in a form that a script can repeat. Its text comes from pages.
//!
//! In text, a placeholder stands for a secret, and `[hidden]` for any other value that is withheld.

use serde::{Deserialize, Serialize};

use crate::Viewport;
use crate::emulation::Emulation;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedStep {
    /// Counts a browser's steps as they become final, from 1.
    pub number: u64,
    /// Unix milliseconds. A step that waited for approval keeps its place by this.
    pub at: u64,
    /// The active tab's id and its index, before the step.
    pub tab: (String, usize),
    /// Stores hold it under that name.
    #[serde(rename = "deed")]
    pub action: RecordedAction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RecordedAction {
    Start {
        viewport: Viewport,
        user_agent: Option<String>,
        locale: Option<String>,
        timezone: Option<String>,
        #[serde(default, skip_serializing_if = "Emulation::is_none")]
        emulation: Emulation,
    },
    /// A saved state was loaded, which left these tabs.
    Restore {
        url: Vec<String>,
    },
    Open {
        url: String,
    },
    Back,
    Forward,
    Reload,
    NewTab,
    CloseTab {
        index: usize,
    },
    Resize {
        viewport: Viewport,
    },
    Scroll {
        on: Option<Locator>,
        by: Option<(f64, f64)>,
    },
    Pause {
        seconds: f64,
    },
    AwaitText {
        text: String,
        shown: bool,
    },
    AwaitSelector {
        selector: String,
        shown: bool,
    },
    Click {
        on: Spot,
        button: String,
        double: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        triple: bool,
        modifiers: Vec<String>,
    },
    Hover {
        on: Spot,
    },
    Drag {
        from: Spot,
        to: Spot,
    },
    MouseButton {
        button: String,
        down: bool,
    },
    HoldKey {
        key: String,
        down: bool,
    },
    Fill {
        on: Locator,
        text: String,
        append: bool,
        by_key: bool,
    },
    Press {
        on: Option<Locator>,
        key: String,
    },
    Check {
        on: Locator,
        checked: bool,
    },
    /// By `index`, or else by values or labels.
    Choose {
        on: Locator,
        options: Vec<String>,
        index: Option<usize>,
    },
    /// With no input, the files go to the open chooser.
    Upload {
        input: Option<Locator>,
        files: Vec<String>,
    },
    Answer {
        accept: bool,
        text: Option<String>,
    },
    Evaluate {
        script: String,
    },
    /// Something that a script cannot repeat, as a clause.
    Gap {
        what: String,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Spot {
    Point(f64, f64),
    Element(Locator),
    /// From the element's top left corner.
    Within(Locator, f64, f64),
}

/// An element, and the frames around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locator {
    /// Outermost first.
    pub frames: Vec<Selector>,
    pub element: Selector,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selector {
    /// Set where a role and a name will not do.
    pub css: Option<String>,
    pub role: String,
    pub name: String,
    /// Whether the name is matched as a part, and in any letter case.
    pub loose: bool,
    /// Which one, where several match.
    pub nth: Option<usize>,
    pub in_closed_root: bool,
}

impl RecordedAction {
    /// The control that it acts on, where that has a name.
    pub fn element(&self) -> Option<String> {
        let locator = match self {
            Self::Click { on, .. } | Self::Hover { on } | Self::Drag { from: on, .. } => match on {
                Spot::Element(locator) | Spot::Within(locator, ..) => locator,
                Spot::Point(..) => return None,
            },
            Self::Fill { on, .. } | Self::Check { on, .. } | Self::Choose { on, .. } => on,
            Self::Scroll { on, .. } | Self::Press { on, .. } | Self::Upload { input: on, .. } => {
                on.as_ref()?
            }
            _ => return None,
        };
        locator.element.named()
    }
}

impl Selector {
    /// Such as `button "Pay"`.
    pub fn named(&self) -> Option<String> {
        (!self.name.is_empty()).then(|| format!("{} {}", self.role, crate::quote(&self.name, 100)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_keeps_the_form_that_stores_hold() {
        let stored = r#"{"number":1,"at":2,"tab":["t",0],"deed":{"kind":"close_tab","index":3}}"#;
        let step: RecordedStep = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&step).unwrap(), stored);
    }
}
