//! A link with the scope `Cdp`. Text messages are the client's and Chromium's. Binary ones are
//! between the gateway and the browser, and the client can neither send nor see one.
//!
//! The browser starts with a [`RawReport`], and sends another whenever it has news. Any binary
//! message from the gateway asks for a last one.

use serde::{Deserialize, Serialize};

use crate::{Failure, Guarded};

/// Either way. Clients take screenshots and send files in one piece.
pub const MAX_RAW_MESSAGE_BYTES: usize = 32 * 1024 * 1024;

/// What a raw client has done since the last report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RawReport {
    pub calls: u64,
    /// Its navigations, the calls that needed a further grant, and those that were refused.
    pub noted: Vec<RawCall>,
    pub guarded: Vec<Guarded>,
    /// Why the browser refuses the client, or drops it now.
    pub ending: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RawCall {
    pub method: String,
    /// With no query.
    pub url: Option<String>,
    pub refusal: Option<Failure>,
    /// How many such calls there were.
    pub count: u32,
}
