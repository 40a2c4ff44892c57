//! Downloads: refused without the grant, cut off at the size limit, and otherwise kept as files.

use std::collections::VecDeque;
use std::path::PathBuf;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use cloche_policy::Refusal;
use cloche_protocol::Download;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{MAX_UNTOLD, State, push_bounded};
use crate::cdp::{BROWSER, Event};
use crate::files::Kind;
use crate::secrets::{Matter, scrub_download};
use crate::text::{clip, field};

const MAX_RECORDS: usize = 1000;
const ARRIVING: &str = "It is still arriving.";

pub struct Downloads {
    incoming: PathBuf,
    records: VecDeque<Record>,
    /// Those of the session's earlier browsers.
    pub earlier: Vec<Download>,
    /// Set while the policy does not grant downloads.
    pub refusal: Option<Refusal>,
    /// The PDF that the last action opened, which `Cloche.read` then stands for.
    pub opened_pdf: Option<String>,
}

struct Record {
    guid: String,
    began: Instant,
    running: bool,
    told: bool,
    /// Whether the gateway has been told to keep its file.
    is_kept: bool,
    download: Download,
}

impl Downloads {
    pub(super) fn new(incoming: PathBuf) -> Self {
        Self {
            incoming,
            records: VecDeque::new(),
            earlier: Vec::new(),
            refusal: None,
            opened_pdf: None,
        }
    }

    /// Chromium names each file by its GUID, so no page chooses a path.
    pub fn behavior(&self) -> SetDownloadBehaviorParams {
        SetDownloadBehaviorParams {
            download_path: Some(self.incoming.display().to_string()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        }
    }

    pub fn list(&self) -> Vec<Download> {
        let all = self.earlier.iter().chain(self.records.iter().map(|record| &record.download));
        let count = self.earlier.len() + self.records.len();
        all.skip(count.saturating_sub(MAX_RECORDS)).cloned().collect()
    }

    /// The list, for a browser that will never finish those that still run.
    pub fn for_next_browser(&self) -> Vec<Download> {
        let mut all = self.list();
        for download in all.iter_mut().filter(|it| it.note.as_deref() == Some(ARRIVING)) {
            download.note = Some("It was cut off when the session was suspended.".to_owned());
        }
        all
    }

    /// `again`: also those that were given before, in case that reply was lost.
    pub(super) fn take_new_files(&mut self, again: bool) -> Vec<String> {
        let saved = self.records.iter_mut().filter(|record| record.download.saved);
        let new = saved.filter_map(|record| {
            let was_kept = std::mem::replace(&mut record.is_kept, true);
            (again || !was_kept).then(|| record.download.name.clone())
        });
        new.collect()
    }

    /// For each download that began since then: whether it still runs.
    pub fn since(&self, start: Instant) -> impl Iterator<Item = bool> {
        self.records.iter().filter(move |record| record.began >= start).map(|record| record.running)
    }

    pub(super) fn take_untold(&mut self) -> Vec<Download> {
        let untold = self.records.iter_mut().filter(|record| !record.told).take(MAX_UNTOLD);
        untold
            .map(|record| {
                record.told = true;
                record.download.clone()
            })
            .collect()
    }
}

fn is_pdf(name: &str) -> bool {
    name.to_lowercase().ends_with(".pdf")
}

impl State {
    pub(super) fn apply_download(&mut self, event: &Event) {
        let guid = field(event.params, "guid");
        let known = self.downloads.records.iter().rposition(|record| record.guid == guid);
        match (event.method, known) {
            ("Browser.downloadWillBegin", None) => self.begin_download(guid, event.params),
            ("Browser.downloadProgress", Some(at)) if self.downloads.records[at].running => {
                self.advance_download(at, event.params)
            }
            // A small file can finish before our cancel arrives.
            ("Browser.downloadProgress", _) if event.params["state"] == "completed" => {
                let _ = std::fs::remove_file(self.downloads.incoming.join(guid));
            }
            _ => {}
        }
    }

    fn begin_download(&mut self, guid: &str, params: &Value) {
        let suggested = &self.redactor(Matter::Granted).text(field(params, "suggestedFilename"));
        // To open a PDF is to read a page, which needs no grant.
        let named = match &self.downloads.refusal {
            Some(refusal) if !is_pdf(suggested) => Err(format!("blocked_by_policy: {refusal}")),
            _ => self.files.create(suggested).map_err(|failure| failure.to_string()),
        };
        let download = Download {
            name: named.clone().unwrap_or_else(|_| clip(suggested, 120)),
            url: self.redact_clipped(field(params, "url"), 500),
            size: 0,
            saved: false,
            note: Some(ARRIVING.to_owned()),
        };
        let record = Record {
            guid: guid.to_owned(),
            began: Instant::now(),
            running: true,
            told: false,
            is_kept: false,
            download,
        };
        push_bounded(&mut self.downloads.records, record, MAX_RECORDS);
        if let Err(why) = named {
            self.cdp.post(BROWSER, CancelDownloadParams::new(guid));
            self.end_download(self.downloads.records.len() - 1, Some(why));
        }
    }

    fn advance_download(&mut self, at: usize, params: &Value) {
        let Record { guid, download, .. } = &mut self.downloads.records[at];
        let (guid, name) = (guid.clone(), download.name.clone());
        let bytes = |name: &str| params[name].as_f64().unwrap_or_default() as u64;
        download.size = bytes("receivedBytes");
        let arrived = self.downloads.incoming.join(&guid);
        let kind = if self.downloads.refusal.is_some() { Kind::ReadOnly } else { Kind::Whole };
        let fault = match field(params, "state") {
            "canceled" => "The download failed.".to_owned(),
            "completed" => match scrub_download(&arrived, &self.redactor(Matter::Granted))
                .and_then(|()| self.files.adopt(&name, &arrived, kind))
            {
                Ok(size) => {
                    self.downloads.records[at].download.size = size;
                    if is_pdf(&name) {
                        self.notice("It is a PDF: browser_read gives its text.");
                        self.downloads.opened_pdf = Some(name);
                    }
                    let note = "Without the Downloads grant it can be read, and not fetched.";
                    return self
                        .end_download(at, (kind == Kind::ReadOnly).then(|| note.to_owned()));
                }
                Err(failure) => failure.to_string(),
            },
            _ => match self.files.reserve(&name, bytes("receivedBytes").max(bytes("totalBytes"))) {
                Ok(()) => return,
                Err(failure) => failure.to_string(),
            },
        };
        self.cdp.post(BROWSER, CancelDownloadParams::new(guid));
        let _ = std::fs::remove_file(arrived);
        self.files.remove(&name);
        self.end_download(at, Some(fault));
    }

    fn end_download(&mut self, at: usize, note: Option<String>) {
        let record = &mut self.downloads.records[at];
        (record.running, record.told) = (false, false);
        record.download.saved = note.is_none();
        record.download.note = note;
        let download = json!(record.download);
        self.announce("download", download);
    }
}
