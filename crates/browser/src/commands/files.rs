//! Files into and out of the session, and from there into a page.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use cloche_protocol::commands::{ListDownloads, ReadFile, RestoreFile, Upload, WriteFile};
use cloche_protocol::outputs::{DownloadList, Empty, FilePiece};
use cloche_protocol::recording::{RecordedAction, Spot};
use cloche_protocol::{Code, Download, Failure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::drag::send_drag;
use super::forms::FieldFacts;
use super::mouse::click_on;
use crate::driver::{FieldKind, Handler, Intent, Step, StepKind, Subject, Targets};
use crate::files::{Kind, smallest_size};
use crate::page::{Element, Use, page_changed};
use crate::state::{Browser, Chooser};
use crate::text::{ANSWER_BYTES, newest_lines, quote};
use crate::{Done, Result};

const CHOOSER_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct FileInput {
    r#ref: u64,
    multiple: bool,
}

pub fn read_file(browser: &Browser, command: &ReadFile) -> Result<Done<FilePiece>> {
    let (file, piece) =
        browser.read(|state| state.files.read(&command.name, command.offset, command.read_only))?;
    Ok(Done::silent(FilePiece { base64: STANDARD.encode(piece) }).with_file(Some(file)))
}

fn decoded(base64: &str) -> Result<Vec<u8>> {
    let unreadable = |error| Failure::invalid(format!("the content is not base64: {error}"));
    STANDARD.decode(base64).map_err(unreadable)
}

pub fn restore_file(browser: &Browser, command: &RestoreFile) -> Result<Done> {
    let (RestoreFile { name, offset, last, read_only, .. }, piece) =
        (command, decoded(&command.base64)?);
    browser.update(|state| state.files.restore(name, *offset, &piece, *last, *read_only))?;
    Ok(Done::default())
}

pub fn write_file(browser: &Browser, command: &WriteFile) -> Result<Done> {
    let piece = decoded(&command.base64)?;
    let file = browser.update(|state| {
        let name = if command.offset == 0 {
            state.files.create(&command.name)?
        } else {
            command.name.clone()
        };
        state.files.append(&name, command.offset, &piece, command.last)
    })?;
    Ok(Done::default().with_file(Some(file)))
}

impl Handler for ListDownloads {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<DownloadList>> {
        let downloads = page.browser.read(|state| state.downloads.list());
        let line = |Download { name, size, note, .. }: &Download| {
            format!(
                "{} ({size} bytes) {}",
                quote(name, 200),
                note.as_deref().unwrap_or("is saved.")
            )
        };
        let lines: Vec<_> = downloads.iter().map(line).collect();
        let text = if lines.is_empty() {
            "There are no downloads.".to_owned()
        } else {
            newest_lines(&lines, usize::MAX, ANSWER_BYTES).1
        };
        Ok(Done::new(text, DownloadList { downloads }))
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Log)
    }
}

impl Handler for Upload {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let browser = step.page.browser;
        let Self { paths, target } = self;
        let path_of = |name: &String| {
            browser
                .read(|state| state.files.path(name, &[Kind::Whole]))
                .map(|path| path.display().to_string())
        };
        let files = paths.iter().map(path_of).collect::<Result<Vec<_>>>()?;
        let chooser = match target {
            Some(target) => match chooser_of(step, &target).await? {
                Some(chooser) => chooser,
                None => return drop_files(step, &target, &paths, files).await,
            },
            None => {
                let open = browser.read(|state| state.modals.chooser.clone());
                let problem = "no file chooser is open. Give target: the file input, or the button that opens a chooser.";
                step.begin(None).await?;
                open.ok_or_else(|| Failure::new(Code::NotFound, problem))?
            }
        };
        if files.len() > 1 && !chooser.multiple {
            return Err(Failure::invalid(format!(
                "this input takes one file, and {} were given.",
                files.len()
            )));
        }
        browser.update(|state| state.modals.close_chooser(&mut state.notices));
        if files.is_empty() {
            // A page may be waiting to hear of it.
            let node = step
                .page
                .ask_raw(
                    &chooser.session,
                    "DOM.resolveNode",
                    json!({ "backendNodeId": chooser.node }),
                )
                .await?;
            let cancel =
                "function () { this.dispatchEvent(new Event('cancel', { bubbles: true })); }";
            let call =
                json!({ "objectId": node["object"]["objectId"], "functionDeclaration": cancel });
            step.page.ask_raw(&chooser.session, "Runtime.callFunctionOn", call).await?;
            return Ok(step.finish().await?.with("No file was chosen.", Empty {}));
        }
        let documents = browser.read(|state| state.tabs.documents());
        step.check_document(documents.iter().find(|it| it.session == chooser.session))?;
        step.delivered = true;
        browser.update(|state| {
            state.guard.memory.pages.note_files(&state.tabs.active, &paths, smallest_size(&files))
        });
        let command = SetFileInputFilesParams {
            backend_node_id: Some(BackendNodeId::new(chooser.node)),
            ..SetFileInputFilesParams::new(files)
        };
        step.page.ask(&chooser.session, command).await?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::filling("give the page a file", Subject::Page)
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let upload = |input| RecordedAction::Upload { input, files: self.paths.clone() };
        let Some(target) = &self.target else { return Some(vec![upload(None)]) };
        let on = targets.locator(target)?;
        if targets.kind(target)? == FieldKind::File {
            return Some(vec![upload(Some(on))]);
        }
        let (on, button) = (Spot::Element(on), "left".to_owned());
        Some(vec![
            RecordedAction::Click {
                on,
                button,
                double: false,
                triple: false,
                modifiers: Vec::new(),
            },
            upload(None),
        ])
    }
}

async fn chooser_of(step: &mut Step<'_>, target: &str) -> Result<Option<Chooser>> {
    let browser = step.page.browser;
    let element = step.locate(target).await?;
    let FieldFacts { kind, .. } = step.page.call_on(&element, "fieldKind").await?;
    step.begin(Some(&element.document)).await?;
    if kind == FieldKind::File {
        let input: FileInput = step.page.call_on(&element, "fileInput").await?;
        let node = step.page.describe(&Element { number: input.r#ref, ..element.clone() }).await?["backendNodeId"].as_i64();
        return Ok(Some(Chooser {
            session: element.document.session,
            node: node.ok_or_else(page_changed)?,
            multiple: input.multiple,
        }));
    }
    browser.update(|state| state.modals.close_chooser(&mut state.notices));
    click_on(step, target).await?;
    let opened = browser.until(|state| state.modals.chooser.clone());
    Ok(timeout(CHOOSER_DEADLINE, opened).await.ok())
}

/// Only if the page says that it takes them. Chromium would otherwise open the file itself.
async fn drop_files(
    step: &mut Step<'_>,
    target: &str,
    names: &[String],
    files: Vec<String>,
) -> Result<Done> {
    let (zone, at) = step.ready(target, Use::Drop).await?;
    let size = smallest_size(&files);
    let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
    send_drag(&mut step.page, &["dragEnter", "dragOver", "dragOver"], at, &data).await?;
    let is_taken: bool = step.page.call(&zone.document, "takesDrop", Value::Null).await?;
    if files.is_empty() || !is_taken {
        send_drag(&mut step.page, &["dragCancel"], at, &data).await?;
        let problem = format!(
            "{} was clicked, and opened no file chooser. It takes no dropped file either.",
            quote(target, 100)
        );
        return Err(Failure::new(Code::NotActionable, problem));
    }
    step.delivered = true;
    step.page
        .browser
        .update(|state| state.guard.memory.pages.note_files(&state.tabs.active, names, size));
    send_drag(&mut step.page, &["drop"], at, &data).await?;
    Ok(step
        .finish()
        .await?
        .with("It opened no file chooser, so the files were dropped on it.", Empty {}))
}
