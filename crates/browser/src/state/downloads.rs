//! Downloads: refused without the grant, cut off at the size limit, and otherwise kept as files.

use std::collections::VecDeque;
use std::path::PathBuf;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    CancelDownloadParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use cloche_guard::push_bounded;
use cloche_policy::Refusal;
use cloche_protocol::{Advice, Download, Notice};
use encoding_rs::{Encoding, UTF_8};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::notices::{MAX_REPORTED, Notices};
use crate::cdp::{BROWSER, Cdp, Event};
use crate::documents::charset_of;
use crate::files::{Files, Kind};
use crate::secrets::{ContentKind, Secrets, scrub_download};
use crate::text::{clip, field};

const MAX_RECORDS: usize = 1000;
const MAX_CHARSETS: usize = 50;
const ARRIVING: &str = "It is still arriving.";

pub struct Downloads {
    incoming: PathBuf,
    records: VecDeque<Record>,
    /// By address: the latest answers that declared an encoding other than UTF-8.
    charsets: VecDeque<(String, &'static Encoding)>,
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
    is_reported: bool,
    /// Whether the gateway has been told to keep its file.
    is_kept: bool,
    /// Of its file, once that is whole.
    kind: Option<Kind>,
    charset: Option<&'static Encoding>,
    download: Download,
}

impl Downloads {
    pub(super) fn new(incoming: PathBuf) -> Self {
        Self {
            incoming,
            records: VecDeque::new(),
            charsets: VecDeque::new(),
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

    /// Chromium does not give a download's headers.
    pub fn note_media_type(&mut self, url: &str, media_type: &str) {
        if let Some(charset) = charset_of(media_type).filter(|it| *it != UTF_8) {
            push_bounded(&mut self.charsets, (clip(url, 2000), charset), MAX_CHARSETS);
        }
    }

    pub(super) fn note_response(&mut self, response: &Value) {
        let mut headers = response["headers"].as_object().into_iter().flatten();
        if let Some((_, Value::String(media_type))) =
            headers.find(|(name, _)| name.eq_ignore_ascii_case("content-type"))
        {
            self.note_media_type(field(response, "url"), media_type);
        }
    }

    fn charset_at(&self, url: &str) -> Option<&'static Encoding> {
        match url.strip_prefix("data:") {
            Some(data) => charset_of(data.split(',').next()?.trim_end_matches(";base64")),
            None => {
                self.charsets.iter().rfind(|(known, _)| *known == clip(url, 2000)).map(|it| it.1)
            }
        }
    }

    pub fn charset_of(&self, name: &str) -> Option<&'static Encoding> {
        self.records.iter().rfind(|record| record.download.name == name)?.charset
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
    pub(super) fn take_new_files(&mut self, kind: Kind, again: bool) -> Vec<String> {
        let saved = self.records.iter_mut().filter(|record| record.kind == Some(kind));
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

    pub(super) fn take_unreported(&mut self) -> Vec<Download> {
        let unreported =
            self.records.iter_mut().filter(|record| !record.is_reported).take(MAX_REPORTED);
        unreported
            .map(|record| {
                record.is_reported = true;
                record.download.clone()
            })
            .collect()
    }

    pub(super) fn apply(
        &mut self,
        cdp: &Cdp,
        event: &Event,
        files: &mut Files,
        secrets: &Secrets,
        notices: &mut Notices,
    ) {
        let guid = field(event.params, "guid");
        let known = self.records.iter().rposition(|record| record.guid == guid);
        match (event.method, known) {
            ("Browser.downloadWillBegin", None) => {
                if let Err(why) = self.begin(guid, event.params, files, secrets) {
                    cdp.post(BROWSER, CancelDownloadParams::new(guid));
                    self.end(self.records.len() - 1, Some(why), notices);
                }
            }
            ("Browser.downloadProgress", Some(at)) if self.records[at].running => {
                if let Err(failure) = self.advance(at, event.params, files, secrets, notices) {
                    cdp.post(BROWSER, CancelDownloadParams::new(guid));
                    let _ = std::fs::remove_file(self.incoming.join(guid));
                    files.remove(&self.records[at].download.name);
                    self.end(at, Some(failure), notices);
                }
            }
            // A small file can finish before our cancel arrives.
            ("Browser.downloadProgress", _) if event.params["state"] == "completed" => {
                let _ = std::fs::remove_file(self.incoming.join(guid));
            }
            _ => {}
        }
    }

    fn begin(
        &mut self,
        guid: &str,
        params: &Value,
        files: &mut Files,
        secrets: &Secrets,
    ) -> Result<(), String> {
        let suggested =
            &secrets.redactor(ContentKind::Granted).text(field(params, "suggestedFilename"));
        // To open a PDF is to read a page, which needs no grant.
        let named = match &self.refusal {
            Some(refusal) if !is_pdf(suggested) => Err(format!("blocked_by_policy: {refusal}")),
            _ => files.create(suggested).map_err(|failure| failure.to_string()),
        };
        let download = Download {
            name: named.clone().unwrap_or_else(|_| clip(suggested, 120)),
            url: secrets.redact_clipped(field(params, "url"), 500),
            size: 0,
            saved: false,
            note: Some(ARRIVING.to_owned()),
        };
        let record = Record {
            guid: guid.to_owned(),
            began: Instant::now(),
            running: true,
            is_reported: false,
            is_kept: false,
            kind: None,
            charset: self.charset_at(field(params, "url")),
            download,
        };
        push_bounded(&mut self.records, record, MAX_RECORDS);
        named.map(drop)
    }

    fn advance(
        &mut self,
        at: usize,
        params: &Value,
        files: &mut Files,
        secrets: &Secrets,
        notices: &mut Notices,
    ) -> Result<(), String> {
        let Record { guid, download, .. } = &mut self.records[at];
        let bytes = |name: &str| params[name].as_f64().unwrap_or_default() as u64;
        download.size = bytes("receivedBytes");
        let (name, arrived) = (download.name.clone(), self.incoming.join(guid));
        let kind = if self.refusal.is_some() { Kind::ReadOnly } else { Kind::Whole };
        let kept = match field(params, "state") {
            "canceled" => return Err("The download failed.".to_owned()),
            "completed" => scrub_download(&arrived, &secrets.redactor(ContentKind::Granted))
                .and_then(|()| files.adopt(&name, &arrived, kind)),
            _ => {
                let reserved = files.reserve(&name, download.size.max(bytes("totalBytes")));
                return reserved.map_err(|failure| failure.to_string());
            }
        };
        download.size = kept.map_err(|failure| failure.to_string())?;
        self.records[at].kind = Some(kind);
        if is_pdf(&name) {
            notices.add(Notice::advising("It is a PDF.", Advice::ReadPdf));
            self.opened_pdf = Some(name);
        }
        let note = "Without the Downloads grant it can be read, and not fetched.";
        self.end(at, (kind == Kind::ReadOnly).then(|| note.to_owned()), notices);
        Ok(())
    }

    fn end(&mut self, at: usize, note: Option<String>, notices: &Notices) {
        let record = &mut self.records[at];
        (record.running, record.is_reported) = (false, false);
        record.download.saved = note.is_none();
        record.download.note = note;
        notices.announce("download", json!(record.download));
    }
}

fn is_pdf(name: &str) -> bool {
    name.to_lowercase().ends_with(".pdf")
}
