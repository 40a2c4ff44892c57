//! Tools on a session's own files.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Grant;
use cloche_protocol::commands::{ListDownloads, PrintPdf, Upload, WriteFile};
use cloche_protocol::{Effect, Failure};
use serde_json::json;

use super::acted;
use crate::arguments::{ignore, inputs};
use crate::outcome::download_json;
use crate::tool::Request;
use crate::{Form, Tool};

inputs! {
    Stage {
        name: String,
        ..
        text: String,
        base64: String,
    }
    Attach {
        /// The name of a staged or downloaded file
        file_path: String,
        ..
        selector: String,
        /// A ref
        element_id: String,
        /// Not used: the policy decides
        #[serde(rename = "approved")]
        _approved: bool,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let downloads = Form::new(
        |list: ListDownloads| Ok(list.into()),
        |_, done| {
            let listed = done.listed_downloads().unwrap_or_default();
            listed.iter().map(|download| download_json(done.session_id(), download)).collect()
        },
    );
    vec![
        Tool::page::<Upload>("browser_file_upload", "Give files to the open chooser, or target.")
            .adapting(|arguments| {
                arguments.entry("paths").or_insert(json!([]));
            })
            .form(
                Form::new(attach, |_, done| acted("upload", done))
                    .route("POST /sessions/{id}/actions/upload", "Give a file to the page"),
            ),
        Tool::new("browser_stage_file", "Make a file to upload.", Effect::Moves, stage)
            .under(Grant::Uploads),
        Tool::page::<ListDownloads>("browser_list_downloads", "List the session's downloads.")
            .full()
            .form(
                downloads
                    .route("GET /sessions/{id}/downloads", "List the downloads")
                    .alias("browser.list_downloads"),
            ),
        Tool::page::<PrintPdf>("browser_pdf_save", "Print the page to a PDF file.")
            .full()
            .adapting(|arguments| ignore(arguments, &["filename"])),
    ]
}

fn stage(Stage { name, text, base64 }: Stage) -> Result<Request, Failure> {
    let base64 = match (text, base64) {
        (Some(text), None) => STANDARD.encode(text),
        (None, Some(base64)) => base64.split_ascii_whitespace().collect(),
        _ => return Err(Failure::invalid("give either text or base64.")),
    };
    Ok(WriteFile { name, offset: 0, base64, last: true }.into())
}

pub(super) fn attach(asked: Attach) -> Result<Request, Failure> {
    Ok(Upload { paths: vec![asked.file_path], target: asked.element_id.or(asked.selector) }.into())
}
