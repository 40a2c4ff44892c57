//! Finding Chromium, and starting it so that its only way out is our forwarder.

mod find;
mod flags;
mod process;

pub use find::{NoChromium, find_chromium};
pub use flags::{Forwarders, NOWHERE};
pub use process::Launch;
