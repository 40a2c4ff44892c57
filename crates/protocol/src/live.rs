//! The live view. After [`Hello`], a link carries these messages and no more commands.
//!
//! Text messages are JSON. From the browser, a binary message is a JPEG frame of the active tab.
//! Under `desktop`, all messages are binary, and are VNC.

use serde::{Deserialize, Serialize};

use crate::{Dialog, TabInfo, Viewport};

/// The method of a link's first request, whose parameters are a [`Hello`]. It has no response.
pub const LIVE: &str = "Cloche.live";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hello {
    /// Who may take control on this link. With nobody, it only watches.
    pub person: Option<String>,
    /// Small frames, one a second at most.
    pub thumbnail: bool,
    /// The virtual display of a headed browser, for the person who has control.
    pub desktop: bool,
}

/// Who has the browser.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Takeover {
    /// Why a person is asked for. It stays until they hand back.
    pub reason: Option<String>,
    /// Who has control.
    pub person: Option<String>,
}

/// From the browser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Shown {
    /// Sent first, and after each change.
    State {
        tabs: Vec<TabInfo>,
        /// What a frame shows, and what the mouse's coordinates are within.
        viewport: Viewport,
        takeover: Takeover,
        /// Whether this link's person has control.
        in_control: bool,
        dialog: Option<Dialog>,
        /// Why the active tab's page did not load.
        #[serde(default)]
        load_failure: Option<String>,
        /// The origin that waits for a user name and a password, by HTTP authentication.
        #[serde(default)]
        challenge: Option<String>,
        /// Set while a file chooser is open: whether it takes several files.
        chooser: Option<bool>,
        has_desktop: bool,
    },
    /// A refusal or a failure, as a sentence.
    Notice { text: String },
    /// The answer to [`Input::Copy`].
    Copied { text: String },
}

/// From the person. All but `Take` need control. `modifiers` adds Alt 1, Control 2, Meta 4 and
/// Shift 8, and the other fields are those of the DOM's events.
#[derive(Clone, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    Take,
    Release,
    Mouse {
        kind: Motion,
        x: f64,
        y: f64,
        #[serde(default)]
        button: u8,
        #[serde(default)]
        buttons: u8,
        #[serde(default)]
        clicks: u8,
        #[serde(default)]
        modifiers: u8,
    },
    Wheel {
        x: f64,
        y: f64,
        delta_x: f64,
        delta_y: f64,
    },
    Key {
        down: bool,
        key: String,
        code: String,
        key_code: u16,
        #[serde(default)]
        modifiers: u8,
    },
    /// From an input method or a phone's keyboard.
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    /// Asks for the selected text.
    Copy,
    Navigate {
        url: String,
    },
    Back,
    Forward,
    Reload,
    OpenTab,
    SelectTab {
        index: usize,
    },
    CloseTab {
        index: usize,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    /// Answers the challenge. With no user, it cancels.
    Credentials {
        user: Option<String>,
        #[serde(default)]
        password: String,
    },
    /// A piece of a file for the open chooser, of at most 1 MiB. Offset 0 starts the next file.
    File {
        name: String,
        offset: u64,
        base64: String,
        last: bool,
    },
    /// Gives the chooser the files sent so far. With none, it cancels.
    Choose,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    Move,
    Down,
    Up,
}
