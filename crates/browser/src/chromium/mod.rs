//! Finding Chromium, and starting it so that its only way out is our forwarder.

mod display;
mod find;
mod flags;
mod process;
mod source;

pub use find::{NoChromium, find_chromium, find_full_chromium};
pub use flags::{Forwarders, NOWHERE};
pub use source::Source;
