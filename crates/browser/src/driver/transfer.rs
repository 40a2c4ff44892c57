//! Files into and out of the session, and from there into a page.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use cloche_protocol::commands::{ReadFile, RestoreFile, Upload, WriteFile};
use cloche_protocol::{Code, Failure, Reply};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::forms::FieldKind;
use super::mouse::Press;
use super::page::page_changed;
use super::refs::Element;
use super::{ANSWER_BYTES, Driver, Outcome, answer};
use crate::files::Kind;
use crate::state::{Browser, Chooser};
use crate::text::{newest_lines, quote};

const CHOOSER_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct FileInput {
    r#ref: u64,
    multiple: bool,
}

pub fn read_file(browser: &Browser, command: &ReadFile) -> Outcome {
    let (file, piece) = browser.read(|state| state.files.read(&command.name, command.offset))?;
    Ok(Reply {
        file: Some(file),
        data: json!({ "base64": STANDARD.encode(piece) }),
        ..Reply::default()
    })
}

fn decoded(base64: &str) -> Outcome<Vec<u8>> {
    let unreadable = |error| Failure::invalid(format!("the content is not base64: {error}"));
    STANDARD.decode(base64).map_err(unreadable)
}

pub fn restore_file(browser: &Browser, command: &RestoreFile) -> Outcome {
    let (RestoreFile { name, offset, last, .. }, piece) = (command, decoded(&command.base64)?);
    browser.update(|state| state.files.restore(name, *offset, &piece, *last))?;
    Ok(Reply::default())
}

pub fn write_file(browser: &Browser, command: &WriteFile) -> Outcome {
    let piece = decoded(&command.base64)?;
    let file = browser.update(|state| {
        let name = if command.offset == 0 {
            state.files.create(&command.name)?
        } else {
            command.name.clone()
        };
        state.files.append(&name, command.offset, &piece, command.last)
    })?;
    Ok(Reply { file: Some(file), ..Reply::default() })
}

pub fn list_downloads(browser: &Browser) -> Reply {
    let downloads = browser.read(|state| state.downloads.list());
    let lines: Vec<_> = downloads
        .iter()
        .map(|download| {
            format!(
                "{} ({} bytes) {}",
                quote(&download.name, 200),
                download.size,
                download.note.as_deref().unwrap_or("is saved.")
            )
        })
        .collect();
    let text = if lines.is_empty() {
        "There are no downloads.".to_owned()
    } else {
        newest_lines(&lines, usize::MAX, ANSWER_BYTES).1
    };
    answer(text, json!({ "downloads": downloads }))
}

impl Driver {
    pub(super) async fn upload(&mut self, Upload { paths, target }: Upload) -> Outcome {
        let path_of = |name: &String| {
            self.browser
                .read(|state| state.files.path(name, &[Kind::Whole]))
                .map(|path| path.display().to_string())
        };
        let files = paths.iter().map(path_of).collect::<Outcome<Vec<_>>>()?;
        let chooser = match target {
            Some(target) => self.chooser_of(&target).await?,
            None => {
                let open = self.browser.read(|state| state.chooser.clone());
                let problem = "no file chooser is open. Give target: the file input, or the button that opens a chooser.";
                self.begin(None).await?;
                open.ok_or_else(|| Failure::new(Code::NotFound, problem))?
            }
        };
        if files.len() > 1 && !chooser.multiple {
            return Err(Failure::invalid(format!(
                "this input takes one file, and {} were given.",
                files.len()
            )));
        }
        self.browser.update(|state| state.close_chooser());
        if files.is_empty() {
            return Ok(answer("No file was chosen.", serde_json::Value::Null));
        }
        self.delivered = true;
        self.browser.update(|state| state.guard.given_file.insert(state.active.clone()));
        let command = SetFileInputFilesParams {
            backend_node_id: Some(BackendNodeId::new(chooser.node)),
            ..SetFileInputFilesParams::new(files)
        };
        self.ask(&chooser.session, command).await?;
        self.finish().await
    }

    async fn chooser_of(&mut self, target: &str) -> Outcome<Chooser> {
        let element = self.locate(target).await?;
        let is_input = self.field_facts(&element).await?.kind == FieldKind::File;
        self.begin(Some(&element.document)).await?;
        if is_input {
            let input: FileInput =
                self.call(&element.document, "fileInput", json!({ "ref": element.number })).await?;
            let node = self.describe(&Element { number: input.r#ref, ..element.clone() }).await?["backendNodeId"].as_i64();
            return Ok(Chooser {
                session: element.document.session,
                node: node.ok_or_else(page_changed)?,
                multiple: input.multiple,
            });
        }
        self.browser.update(|state| state.close_chooser());
        self.press_on(target, Press::default(), false).await?;
        let opened = self
            .browser
            .until_at(Instant::now() + CHOOSER_DEADLINE, |state| state.chooser.clone())
            .await;
        opened.ok_or_else(|| {
            Failure::new(
                Code::NotActionable,
                format!("{} was clicked, and opened no file chooser.", quote(target, 100)),
            )
        })
    }
}
