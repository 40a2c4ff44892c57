//! Listing, reading and searching a page's scripts. A source map is named, and never fetched.

use std::sync::Arc;

use cloche_protocol::commands::{ListScripts, ReadScript, SearchScripts};
use cloche_protocol::{Advice, Code, Failure, Report};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::source::Source;
use super::{Finally, Renderer, compute, number, report_of};
use crate::Result;
use crate::secrets::ContentKind;
use crate::text::{field, quote, size};

pub(super) const MAX_URL_BYTES: usize = 2000;
const MAX_SCRIPTS: usize = 5000;
const MAX_SCRIPT_LENGTH: u64 = 16_000_000;
const MAX_SEARCHED_LENGTH: u64 = 64_000_000;
const MAX_WANTED_BYTES: usize = 200;
const MAX_MATCHES: usize = 30;

pub(super) struct Script {
    pub id: u64,
    /// Scrubbed.
    pub url: String,
    /// Where it begins at that address, from 1.
    pub line: u64,
    pub column: u64,
    pub length: u64,
    has_source_map: bool,
}

/// On for one command only, since it slows the page.
pub(super) struct Debugger<'a> {
    page: &'a Renderer,
    pub scripts: Vec<Script>,
    _finally: Finally,
}

impl<'a> Debugger<'a> {
    pub async fn attach(page: &'a Renderer) -> Result<Self> {
        let redactor = page.browser.redactor(ContentKind::Traffic);
        let found = Arc::new(Mutex::new(Vec::new()));
        let seen = found.clone();
        let _tap = page.browser.cdp.tap(&page.session, "Debugger.scriptParsed", move |event| {
            let (script, mut scripts) = (event.params, seen.lock());
            // Our own scripts have no address, and most run in another world.
            let is_pages = !field(script, "url").is_empty()
                && script["executionContextAuxData"]["isDefault"] == true
                && script["scriptLanguage"] != "WebAssembly";
            if let Ok(id) = field(script, "scriptId").parse()
                && is_pages
                && scripts.len() < MAX_SCRIPTS
            {
                scripts.push(Script {
                    id,
                    url: redactor.clipped(field(script, "url"), MAX_URL_BYTES),
                    line: number(script, "startLine") + 1,
                    column: number(script, "startColumn") + 1,
                    length: number(script, "length"),
                    has_source_map: !field(script, "sourceMapURL").is_empty(),
                });
            }
        });
        let finally = page.finally(&["Debugger.disable"]);
        // First, so that no `debugger` statement finds a moment in which it would stop the page.
        page.ask("Debugger.setSkipAllPauses", json!({ "skip": true })).await?;
        page.ask("Debugger.enable", Value::Null).await?;
        let mut scripts = std::mem::take(&mut *found.lock());
        scripts.sort_by_key(|script| script.id);
        Ok(Self { page, scripts, _finally: finally })
    }

    fn matching(&self, filter: Option<String>) -> Vec<&Script> {
        let filter = filter.unwrap_or_default().to_lowercase();
        self.scripts.iter().filter(|script| script.url.to_lowercase().contains(&filter)).collect()
    }

    /// Scrubbed whole, so that neither a cut nor a search can show a part of what is hidden.
    async fn source(&self, script: &Script) -> Result<Source> {
        let params = json!({ "scriptId": script.id.to_string() });
        let answer = self.page.ask("Debugger.getScriptSource", params).await?;
        let redactor = self.page.browser.redactor(ContentKind::Traffic);
        let text = compute(move || redactor.text(field(&answer, "scriptSource"))).await?;
        Ok(Source { text, start: (script.line as usize, script.column as usize) })
    }
}

pub async fn list(
    page: &Renderer,
    ListScripts { filter }: ListScripts,
    bytes: usize,
) -> Result<Report> {
    let debugger = Debugger::attach(page).await?;
    let scripts = debugger.matching(filter);
    let mut lines = vec![format!("{} scripts. Number, size, address:", scripts.len())];
    let mut used = 0;
    for (shown, script) in scripts.iter().enumerate() {
        let Script { id, url, line, column, length, has_source_map } = script;
        let place =
            if (*line, *column) == (1, 1) { String::new() } else { format!(":{line}:{column}") };
        let map = if *has_source_map { " (has a source map)" } else { "" };
        let entry = format!("{id} {} {}{place}{map}", size(*length), quote(url, 200));
        used += entry.len() + 1;
        if used > bytes {
            lines.push(format!("({} more are left out. Give a filter.)", scripts.len() - shown));
            break;
        }
        lines.push(entry);
    }
    Ok(report_of(lines))
}

pub async fn read(page: &Renderer, asked: ReadScript, bytes: usize) -> Result<Report> {
    let debugger = Debugger::attach(page).await?;
    let script = debugger.scripts.iter().find(|it| it.id == asked.script).ok_or_else(|| {
        let problem = format!("this page has no script {}.", asked.script);
        Failure::new(Code::NotFound, problem).advising(Advice::ListScripts)
    })?;
    if script.length > MAX_SCRIPT_LENGTH {
        let problem = format!("the script is over the limit of {}.", size(MAX_SCRIPT_LENGTH));
        return Err(Failure::new(Code::LimitExceeded, problem));
    }
    let source = debugger.source(script).await?;
    let from = (asked.line.unwrap_or(source.start.0), asked.column.unwrap_or(1));
    let mut lines = vec![format!("Script {}: {}", script.id, quote(&script.url, 200))];
    lines.extend(source.excerpt(from, bytes)?);
    Ok(report_of(lines))
}

pub async fn search(
    page: &Renderer,
    SearchScripts { text, filter }: SearchScripts,
) -> Result<Report> {
    if text.is_empty() || text.len() > MAX_WANTED_BYTES || text.contains('\n') {
        return Err(Failure::invalid(format!(
            "text must be one line of 1 to {MAX_WANTED_BYTES} bytes."
        )));
    }
    let debugger = Debugger::attach(page).await?;
    let (mut lines, mut total, mut searched, mut skipped, mut length) = (Vec::new(), 0, 0, 0, 0);
    for script in debugger.matching(filter) {
        if script.length > MAX_SCRIPT_LENGTH || length + script.length > MAX_SEARCHED_LENGTH {
            skipped += 1;
            continue;
        }
        (searched, length) = (searched + 1, length + script.length);
        let room = MAX_MATCHES.saturating_sub(total);
        let (count, shown) = debugger.source(script).await?.search(&text, room);
        if !shown.is_empty() {
            lines.push(format!("Script {}: {}", script.id, quote(&script.url, 120)));
        }
        lines.extend(shown);
        total += count;
    }
    let mut head = format!("{total} matches in {searched} scripts.");
    if total > MAX_MATCHES {
        head += &format!(" The first {MAX_MATCHES} follow. Give a longer text, or a filter.");
    }
    if skipped > 0 {
        let (each, all) = (size(MAX_SCRIPT_LENGTH), size(MAX_SEARCHED_LENGTH));
        head +=
            &format!(" {skipped} more were left out: the limit is {each} each, and {all} in all.");
    }
    lines.insert(0, head);
    Ok(report_of(lines))
}
