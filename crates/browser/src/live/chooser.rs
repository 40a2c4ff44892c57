//! The files that a person gives to a page's file chooser.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use cloche_protocol::MAX_FILE_BYTES;

use crate::state::Browser;

/// What a file costs at least, so that empty ones are bounded too.
const FILE_COST: u64 = 64 * 1024;

#[derive(Default)]
pub struct ChosenFiles {
    whole: Vec<String>,
    /// The file that is arriving, and its size so far.
    open: Option<(PathBuf, fs::File, u64)>,
}

impl ChosenFiles {
    pub fn add(
        &mut self,
        browser: &Browser,
        name: &str,
        offset: u64,
        base64: &str,
        last: bool,
    ) -> Result<(), String> {
        let piece = STANDARD.decode(base64).map_err(|_| "The file is not in base64.")?;
        let (folder, used) = browser.update(|state| {
            state.control.file_bytes += FILE_COST.max(piece.len() as u64);
            (state.control.folder.clone(), state.control.file_bytes)
        });
        let open = self.open.take();
        if used > MAX_FILE_BYTES {
            return Err("A session takes at most 100 MiB of files from people.".to_owned());
        }
        let unwritten = |error| format!("The file cannot be kept: {error}.");
        let (path, mut file, size) = match open {
            _ if offset == 0 => create(&folder, name).map_err(unwritten)?,
            Some(open) if open.2 == offset => open,
            _ => return Err("A piece of the file is missing. Choose it again.".to_owned()),
        };
        file.write_all(&piece).map_err(unwritten)?;
        if last {
            self.whole.push(path.display().to_string());
        } else {
            self.open = Some((path, file, size + piece.len() as u64));
        }
        Ok(())
    }

    pub fn give(&mut self, browser: &Browser) -> Result<(), String> {
        let mut files = std::mem::take(self).whole;
        let chooser =
            browser.read(|state| state.modals.chooser.clone()).ok_or("No file chooser is open.")?;
        browser.update(|state| state.modals.close_chooser(&mut state.notices));
        files.truncate(if chooser.multiple { usize::MAX } else { 1 });
        if !files.is_empty() {
            let node = Some(BackendNodeId::new(chooser.node));
            let command = SetFileInputFilesParams {
                backend_node_id: node,
                ..SetFileInputFilesParams::new(files)
            };
            browser.cdp.post(&chooser.session, command);
        }
        Ok(())
    }
}

/// In a folder of its own, since the page sees the file's name.
fn create(folder: &Path, name: &str) -> std::io::Result<(PathBuf, fs::File, u64)> {
    let folder = folder.join(uuid::Uuid::new_v4().to_string());
    fs::create_dir_all(&folder)?;
    let path = folder.join(Path::new(name).file_name().unwrap_or("file".as_ref()));
    fs::File::create_new(&path).map(|file| (path, file, 0))
}
