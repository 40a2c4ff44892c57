//! The console and the network log, filtered and bounded.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::network::GetResponseBodyParams;
use cloche_protocol::commands::{Console, Level, Network};
use cloche_protocol::{Code, Command, Failure};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::{ANSWER_BYTES, Driver, Outcome, answer, in_range};
use crate::secrets::{Matter, Outgoing};
use crate::state::{Browser, ConsoleEntry, Request};
use crate::text::{field, newest_lines, quote};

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

pub fn console_json(entry: &ConsoleEntry) -> Value {
    json!({ "level": entry.level, "text": entry.text, "location": entry.location })
}

pub fn console(browser: &Browser, command: &Console) -> Outcome {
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
    let data = json!({
        "messages": messages.into_iter().map(console_json).collect::<Vec<_>>(),
        "page_errors": errors.into_iter().map(|entry| &entry.text).collect::<Vec<_>>(),
    });
    Ok(answer(
        if text.is_empty() { "The console holds nothing at this level.".to_owned() } else { text },
        data,
    ))
}

pub fn request_json(request: &Request) -> Value {
    json!({
        "id": request.number,
        "method": request.method,
        "url": request.url,
        "resource_type": request.kind.to_lowercase(),
        "status": request.status,
        "content_type": request.mime,
        "size": request.bytes,
        "duration_ms": request.ended.map(|ended| (ended - request.started).as_millis() as u64),
        "failed": request.failure.is_some(),
        "blocked": request.blocked,
        "failure_text": request.failure,
    })
}

fn request_line(request: &Request) -> String {
    let outcome = match (request.status, &request.failure) {
        _ if request.blocked => "blocked by policy".to_owned(),
        (Some(status), None) => status.to_string(),
        (Some(status), Some(cause)) => format!("{status}, then failed: {}", quote(cause, 100)),
        (None, Some(cause)) => format!("failed: {}", quote(cause, 100)),
        (None, None) => "pending".to_owned(),
    };
    format!("{}. {} {} {outcome}", request.number, request.method, quote(&request.url, 200))
}

fn has_failed(request: &Request) -> bool {
    request.failure.is_some() || request.status.is_some_and(|status| status >= 400)
}

fn list_requests(browser: &Browser, command: &Network) -> Outcome {
    let limit = in_range("limit", command.limit, 50, 1..=1000)?;
    let wanted = |request: &&Request| {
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
    let (lines, entries): (Vec<_>, Vec<_>) = browser.read(|state| {
        state
            .requests
            .iter()
            .filter(wanted)
            .map(|request| (request_line(request), request_json(request)))
            .unzip()
    });
    let text = if lines.is_empty() {
        "No request matches.".to_owned()
    } else {
        newest_lines(&lines, limit, ANSWER_BYTES).1
    };
    Ok(answer(text, json!({ "entries": entries[entries.len().saturating_sub(limit)..] })))
}

/// For a person who is watching.
pub fn look_quietly(browser: &Browser, command: &Command) -> Outcome {
    let outcome = match command {
        Command::Console(command) => console(browser, command),
        Command::Network(command) if command.id.is_none() => list_requests(browser, command),
        _ => {
            Err(Failure::invalid("only the console and the list of requests can be read quietly."))
        }
    };
    browser.read(Outgoing::new).outcome(outcome)
}

impl Driver {
    pub(super) async fn network(&mut self, command: Network) -> Outcome {
        if let Some(id) = command.id {
            return self.one_request(id).await;
        }
        list_requests(&self.browser, &command)
    }

    async fn one_request(&self, id: u64) -> Outcome {
        let request = self
            .browser
            .read(|state| state.requests.iter().find(|request| request.number == id).cloned());
        let request = request.ok_or_else(|| {
            Failure::new(
                Code::NotFound,
                format!("the log has no request with id {id}. List it first."),
            )
        })?;
        // The hops of a redirect share one id in Chromium, and only the last has a body.
        let redirected =
            request.status.is_some_and(|status| (300..400).contains(&status) && status != 304);
        let asked =
            self.browser.cdp.send(&request.session, GetResponseBodyParams::new(request.id.clone()));
        let redactor = self.redactor(Matter::Traffic);
        let scrubbed = |headers: Map<String, Value>| -> Value {
            headers.into_iter().map(|(name, value)| (name, redactor.json(value))).collect()
        };
        let body = match timeout(BODY_DEADLINE, asked).await {
            _ if redirected => String::new(),
            Ok(Ok(body)) if body["base64Encoded"] == true => "(not text)".to_owned(),
            Ok(Ok(body)) => redactor.clipped(field(&body, "body"), MAX_BODY_BYTES),
            _ => "(not kept: it is unfinished or too large, or its page has gone)".to_owned(),
        };
        let mut entry = request_json(&request);
        entry["request_headers"] = scrubbed(request.request_headers);
        entry["request_body"] = request.post_data.into();
        entry["response_headers"] = scrubbed(request.response_headers);
        entry["response_body"] = body.into();
        Ok(answer(entry.to_string(), json!({ "entries": [entry] })))
    }
}
