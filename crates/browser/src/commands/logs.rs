//! The console and the network log, filtered and bounded.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::network::GetResponseBodyParams;
use cloche_protocol::commands::{Console, Level, Network};
use cloche_protocol::outputs::{
    ConsoleLog, ConsoleMessage, LoggedRequest, NetworkLog, RequestContents,
};
use cloche_protocol::{AnyCommand, Code, Command, Failure, Response};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::in_range;
use crate::driver::{Handler, Intent, Step, StepKind};
use crate::page::Page;
use crate::secrets::ContentKind;
use crate::state::{Browser, ConsoleEntry, NetworkEntry};
use crate::text::{ANSWER_BYTES, field, newest_lines, quote};
use crate::{Done, Result, respond};

const MAX_BODY_BYTES: usize = 8000;
const BODY_DEADLINE: Duration = Duration::from_secs(3);
const STATIC_KINDS: [&str; 6] = ["Image", "Font", "Stylesheet", "Script", "Media", "Manifest"];

fn severity(level: Level) -> u8 {
    match level {
        Level::Debug => 0,
        Level::Info => 1,
        Level::Warning => 2,
        Level::Error => 3,
    }
}

pub fn console_message(entry: &ConsoleEntry) -> ConsoleMessage {
    ConsoleMessage {
        level: entry.level,
        text: entry.text.clone(),
        location: entry.location.clone(),
    }
}

impl Handler for Console {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<ConsoleLog>> {
        console(page.browser, &self)
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Log)
    }
}

fn console(browser: &Browser, command: &Console) -> Result<Done<ConsoleLog>> {
    let limit = in_range("limit", command.limit, 50, 1..=500)?;
    let entries: Vec<_> = browser.read(|state| {
        state
            .console
            .iter()
            .filter(|entry| severity(entry.level) >= severity(command.level))
            .cloned()
            .collect()
    });
    let line = |entry: &ConsoleEntry| {
        let level = if entry.uncaught {
            "uncaught".to_owned()
        } else {
            format!("{:?}", entry.level).to_lowercase()
        };
        let is_problem = severity(entry.level) > 1 && !entry.location.is_empty();
        format!(
            "{level}: {}{}",
            quote(&entry.text, 1000),
            if is_problem { format!(" at {}", quote(&entry.location, 150)) } else { String::new() }
        )
    };
    let (_, text) =
        newest_lines(&entries.iter().map(line).collect::<Vec<_>>(), limit, ANSWER_BYTES);
    let (errors, messages): (Vec<_>, Vec<_>) =
        entries[entries.len().saturating_sub(limit)..].iter().partition(|entry| entry.uncaught);
    let messages = messages.into_iter().map(console_message).collect();
    let page_errors = errors.into_iter().map(|entry| entry.text.clone()).collect();
    Ok(Done::new(
        if text.is_empty() { "The console holds nothing at this level.".to_owned() } else { text },
        ConsoleLog { messages, page_errors },
    ))
}

pub fn logged_request(request: &NetworkEntry) -> LoggedRequest {
    LoggedRequest {
        id: request.number,
        method: request.method.clone(),
        url: request.url.clone(),
        resource_type: request.kind.to_lowercase(),
        status: request.status,
        content_type: request.mime.clone(),
        size: request.bytes,
        duration_ms: request.ended.map(|ended| (ended - request.started).as_millis() as u64),
        failed: request.failure.is_some(),
        blocked: request.blocked,
        failure_text: request.failure.clone(),
        contents: None,
    }
}

fn request_line(request: &NetworkEntry) -> String {
    let outcome = match (request.status, &request.failure) {
        _ if request.blocked => "blocked by policy".to_owned(),
        (Some(status), None) => status.to_string(),
        (Some(status), Some(cause)) => format!("{status}, then failed: {}", quote(cause, 100)),
        (None, Some(cause)) => format!("failed: {}", quote(cause, 100)),
        (None, None) => "pending".to_owned(),
    };
    format!("{}. {} {} {outcome}", request.number, request.method, quote(&request.url, 200))
}

fn has_failed(request: &NetworkEntry) -> bool {
    request.failure.is_some() || request.status.is_some_and(|status| status >= 400)
}

fn list_requests(browser: &Browser, command: &Network) -> Result<Done<NetworkLog>> {
    let limit = in_range("limit", command.limit, 50, 1..=1000)?;
    let wanted = |request: &&NetworkEntry| {
        command
            .filter
            .as_ref()
            .is_none_or(|part| request.url.to_lowercase().contains(&part.to_lowercase()))
            && command
                .method
                .as_ref()
                .is_none_or(|method| request.method.eq_ignore_ascii_case(method))
            && (has_failed(request)
                || !command.failed
                    && (command.r#static || !STATIC_KINDS.contains(&request.kind.as_str())))
    };
    let (lines, mut entries): (Vec<_>, Vec<_>) = browser.read(|state| {
        state
            .network
            .iter()
            .filter(wanted)
            .map(|request| (request_line(request), logged_request(request)))
            .unzip()
    });
    let text = if lines.is_empty() {
        "No request matches.".to_owned()
    } else {
        newest_lines(&lines, limit, ANSWER_BYTES).1
    };
    entries.drain(..entries.len().saturating_sub(limit));
    Ok(Done::new(text, NetworkLog { entries }))
}

/// For a person who is watching.
pub fn look_quietly(browser: &Browser, command: &AnyCommand) -> Response {
    browser.reply_redactor().response(match command.on_page() {
        Some(Command::Console(it)) => respond::<Console>(console(browser, it)),
        Some(Command::Network(it)) if it.id.is_none() => {
            respond::<Network>(list_requests(browser, it))
        }
        _ => Failure::invalid("only the console and the list of requests can be read quietly.")
            .into(),
    })
}

impl Handler for Network {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<NetworkLog>> {
        if let Some(id) = self.id {
            return one_request(page, id).await;
        }
        list_requests(page.browser, &self)
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(if self.id.is_none() { StepKind::Log } else { StepKind::Plain })
    }
}

async fn one_request(page: &Page<'_>, id: u64) -> Result<Done<NetworkLog>> {
    let request = page
        .browser
        .read(|state| state.network.iter().find(|request| request.number == id).cloned());
    let request = request.ok_or_else(|| {
        Failure::new(Code::NotFound, format!("the log has no request with id {id}. List it first."))
    })?;
    // The hops of a redirect share one id in Chromium, and only the last has a body.
    let redirected =
        request.status.is_some_and(|status| (300..400).contains(&status) && status != 304);
    let asked =
        page.browser.cdp.send(&request.session, GetResponseBodyParams::new(request.id.clone()));
    let redactor = page.browser.redactor(ContentKind::Traffic);
    let scrubbed = |headers: Map<String, Value>| {
        headers.into_iter().map(|(name, value)| (name, redactor.json(value))).collect()
    };
    let body = match timeout(BODY_DEADLINE, asked).await {
        _ if redirected => String::new(),
        Ok(Ok(body)) if body["base64Encoded"] == true => "(not text)".to_owned(),
        Ok(Ok(body)) => redactor.clipped(field(&body, "body"), MAX_BODY_BYTES),
        _ => "(not kept: it is unfinished or too large, or its page has gone)".to_owned(),
    };
    let mut entry = logged_request(&request);
    entry.contents = Some(RequestContents {
        request_headers: scrubbed(request.request_headers),
        request_body: request.post_data,
        response_headers: scrubbed(request.response_headers),
        response_body: body,
    });
    Ok(Done::new(json!(entry).to_string(), NetworkLog { entries: vec![entry] }))
}
