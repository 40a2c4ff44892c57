//! A handler for each command, by family.

pub mod batch;
mod diagnostics;
mod dialogs;
mod drag;
mod evaluate;
pub mod files;
mod forms;
mod keyboard;
pub mod lighthouse;
pub mod logs;
mod mouse;
mod navigation;
mod observe;
mod pictures;
mod read;
pub mod saving;
mod scroll;
mod search;
mod secrets;
mod selection;
pub mod sites;
mod snapshot;
mod storage;
mod tabs;
mod typing;
mod waiting;

use cloche_protocol::Failure;

use crate::Result;

/// A number that a caller may leave out, within its range.
pub fn in_range(
    name: &str,
    given: Option<usize>,
    default: usize,
    range: std::ops::RangeInclusive<usize>,
) -> Result<usize> {
    match given.unwrap_or(default) {
        value if range.contains(&value) => Ok(value),
        value => Err(Failure::invalid(format!(
            "{name} is {value}. Use {} to {}.",
            range.start(),
            range.end()
        ))),
    }
}
