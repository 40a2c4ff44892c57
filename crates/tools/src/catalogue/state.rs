//! Tools that reach behind the page: its logs, the session's files, scripts, cookies and storage.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Grant;
use cloche_protocol::commands::{
    Console, Evaluate, GetCookies, GetStorage, ListDownloads, Network, PrintPdf, SetCookies,
    SetStorage, Upload, WriteFile,
};
use cloche_protocol::outputs::DownloadList;
use cloche_protocol::{Command, Effect, Failure};
use cloche_services::inputs;
use serde_json::json;

use crate::arguments::ignore;
use crate::render::Text;
use crate::{Arguments, Tool};

inputs! { Stage { name: String, .. text: String, base64: String, } }

pub(super) fn tools() -> Vec<Tool> {
    let for_logs = |arguments: &mut Arguments| ignore(arguments, &["all", "filename"]);
    let unnamed = |arguments: &mut Arguments| ignore(arguments, &["filename"]);
    let listed = |output| {
        let DownloadList { downloads } = serde_json::from_value(output).unwrap_or_default();
        Text { downloads, ..Text::default() }
    };
    vec![
        Tool::page::<Console>("browser_console_messages", "Console messages and page errors.")
            .adapting(for_logs),
        Tool::page::<Network>("browser_network_requests", "The network log.").adapting(for_logs),
        Tool::page::<Upload>("browser_file_upload", "Give files to the open chooser, or target.")
            .may_write()
            .adapting(|arguments| {
                arguments.entry("paths").or_insert(json!([]));
            }),
        Tool::command("browser_stage_file", "Make a file to upload.", Effect::Moves, stage)
            .under(Grant::Uploads),
        Tool::page::<ListDownloads>("browser_list_downloads", "List the session's downloads.")
            .full()
            .describing(listed),
        Tool::page::<PrintPdf>("browser_pdf_save", "Print the page to a PDF file.")
            .full()
            .adapting(unnamed),
        Tool::page::<Evaluate>("browser_evaluate", "Run JavaScript in the page.")
            .may_write()
            .adapting(unnamed),
        Tool::page::<GetCookies>("browser_get_cookies", "Read cookies.").full(),
        Tool::page::<SetCookies>("browser_set_cookies", "Set cookies, by default for this page.")
            .full(),
        Tool::page::<GetStorage>("browser_get_storage", "Read localStorage or sessionStorage.")
            .full(),
        Tool::page::<SetStorage>("browser_set_storage", "Write localStorage or sessionStorage.")
            .full(),
    ]
}

fn stage(Stage { name, text, base64 }: Stage) -> Result<Command, Failure> {
    let base64 = match (text, base64) {
        (Some(text), None) => STANDARD.encode(text),
        (None, Some(base64)) => base64.split_ascii_whitespace().collect(),
        _ => return Err(Failure::invalid("give either text or base64.")),
    };
    Ok(WriteFile { name, offset: 0, base64, last: true }.into())
}
