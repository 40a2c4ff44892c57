//! A file that is being captured. It is removed unless it is finished.

use std::path::PathBuf;
use std::sync::Arc;

use cloche_protocol::FileInfo;

use crate::Result;
use crate::files::{Format, Kind};
use crate::state::Browser;

pub struct Capture {
    browser: Arc<Browser>,
    format: &'static Format,
    name: String,
    is_finished: bool,
}

impl Capture {
    pub fn begin(browser: &Arc<Browser>, format: &'static Format) -> Result<Self> {
        let name = browser.update(|state| state.files.begin_large(format))?;
        Ok(Self { browser: browser.clone(), format, name, is_finished: false })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.browser.update(|state| state.files.extend_large(&self.name, self.format, bytes))
    }

    pub fn path(&self) -> Result<PathBuf> {
        self.browser.read(|state| state.files.path(&self.name, &[Kind::Growing]))
    }

    pub fn finish(mut self) -> FileInfo {
        self.is_finished = true;
        self.browser.update(|state| state.files.finish_large(&self.name))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if !self.is_finished {
            self.browser.update(|state| state.files.remove(&self.name));
        }
    }
}
