//! Whether an API's answer may be acted on, and if not, whether to ask again.
//!
//! genai's errors quote whole requests and bodies, so their text is never shown or logged.

use std::time::Duration;

use cloche_policy::redaction::Scrubber;
use cloche_protocol::{Code, clip};
use genai::chat::{ChatResponse, MessageContent, StopReason};
use genai::{Error, webc};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::retrying::{Attempt, Trouble};
use super::{Provider, Usage, relay};

pub(super) const MAX_ANSWER_BYTES: usize = 64 * 1024;
const MAX_QUOTE_BYTES: usize = 300;
const CUT_OFF: &str = "the model's answer was cut off";
const MALFORMED: &str = "the model's answer was malformed";

pub(super) struct Judge<'a> {
    pub provider: Provider,
    pub key: Option<&'a str>,
    pub bytes_sent: usize,
}

impl Judge<'_> {
    pub fn attempt(&self, answer: Result<genai::Result<ChatResponse>, relay::Failure>) -> Attempt {
        let trouble = match answer {
            Ok(answer) => return self.read(answer),
            Err(relay::Failure::Vendor(cause)) => self.failed(webc::Error::Reqwest(cause)),
            Err(relay::Failure::TooLarge) => Trouble::Lasting(format!(
                "its server sent over 4 MiB. Check {}_BASE_URL.",
                self.provider.prefix()
            )),
            Err(relay::Failure::Socket(cause)) => {
                Trouble::Lasting(format!("cannot make a socket: {cause}. Check TMPDIR."))
            }
        };
        trouble.into()
    }

    fn read(&self, answer: genai::Result<ChatResponse>) -> Attempt {
        match answer {
            Ok(ChatResponse { content, stop_reason, usage, captured_raw_body, .. }) => {
                let count = |tokens: Option<i32>| tokens.unwrap_or(0).max(0) as u64;
                let (input, total) = (count(usage.prompt_tokens), count(usage.total_tokens));
                let output = count(usage.completion_tokens).max(total.saturating_sub(input));
                let usage = Usage::of(input, output).or_estimate(self.bytes_sent, content.size());
                let raw = captured_raw_body.unwrap_or_default();
                Attempt { said: self.usable(content, stop_reason, &raw), usage }
            }
            Err(Error::ChatResponseGeneration { response_body, .. }) => {
                self.unreadable(&response_body)
            }
            Err(Error::WebModelCall { webc_error, .. }) => self.failed(webc_error).into(),
            Err(_) => Trouble::Lasting("the request could not be put together.".into()).into(),
        }
    }

    fn usable(
        &self,
        content: MessageContent,
        stop: Option<StopReason>,
        raw: &Value,
    ) -> Result<MessageContent, Trouble> {
        let items = raw["output"].as_array().into_iter().flatten();
        let parts = items.flat_map(|item| item["content"].as_array().into_iter().flatten());
        let mut messages = parts.chain([&raw["choices"][0]["message"]]);
        let refusal = messages.find_map(|message| message["refusal"].as_str());
        if let Some(refusal) = refusal.filter(|refusal| !refusal.is_empty()) {
            return Err(self.refused(refusal));
        }
        let calls = content.tool_calls();
        let is_sound = calls.iter().all(|call| {
            !call.fn_name.is_empty()
                && (call.fn_arguments.is_object() || call.fn_arguments.is_null())
        });
        let is_silent = content.texts().iter().all(|text| text.trim().is_empty());
        let cause = match stop {
            Some(StopReason::ContentFilter(reason)) => return Err(self.refused(&reason)),
            // Even a call that parses may lack the arguments that were still to come.
            Some(StopReason::MaxTokens(_)) => CUT_OFF,
            Some(StopReason::Other(reason)) if is_failure(&reason) => MALFORMED,
            Some(StopReason::ToolCall(_)) if calls.is_empty() => MALFORMED,
            _ if !is_sound => MALFORMED,
            _ if calls.is_empty() && is_silent => "the model's answer was empty",
            _ if content.size() > MAX_ANSWER_BYTES => "the model's answer was over 64 KiB",
            _ => return Ok(content),
        };
        Err(Trouble::Unusable(cause.into()))
    }

    /// The body is JSON, in which genai found no answer.
    fn unreadable(&self, raw: &Value) -> Attempt {
        let trouble = match raw["promptFeedback"]["blockReason"].as_str() {
            Some(reason) => self.refused(reason),
            None if raw["choices"][0]["finish_reason"] == "length"
                || raw["status"] == "incomplete" =>
            {
                Trouble::Unusable(CUT_OFF.into())
            }
            None => Trouble::Unusable(MALFORMED.into()),
        };
        let count = |name: &str| raw["usage"][name].as_u64().unwrap_or(0);
        let input = count("prompt_tokens").max(count("input_tokens"));
        let usage = Usage::of(input, count("completion_tokens").max(count("output_tokens")));
        Attempt { said: Err(trouble), usage: usage.or_estimate(self.bytes_sent, 0) }
    }

    fn failed(&self, error: webc::Error) -> Trouble {
        let passing =
            |code, cause: &str| Trouble::Passing { code, cause: cause.into(), wait: None };
        match error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let body = serde_json::from_str(&body).unwrap_or_default();
                self.of_status(status.as_u16(), &headers, &body)
            }
            webc::Error::Reqwest(cause) if cause.is_connect() => {
                let cause = format!("its server cannot be reached: {}", self.quote(&root(&cause)));
                passing(Code::Unavailable, &cause)
            }
            webc::Error::Reqwest(cause) if cause.is_timeout() => {
                passing(Code::Timeout, "its server did not answer in time")
            }
            webc::Error::Reqwest(_) => passing(Code::Unavailable, "the connection broke"),
            _ => Trouble::Unusable(MALFORMED.into()),
        }
    }

    fn of_status(&self, status: u16, headers: &HeaderMap, body: &Value) -> Trouble {
        let (error, prefix) = (&body["error"], self.provider.prefix());
        let mut cause = format!("its server answered {status}");
        // A server that refuses a key may quote a part of it.
        if let Some(message) = error["message"].as_str().filter(|_| !matches!(status, 401 | 403)) {
            cause = format!("{cause}: {}", self.quote(message.trim_end_matches('.')));
        }
        let lasting = |advice: &str| Trouble::Lasting(format!("{cause}. {advice}"));
        let code = match status {
            401 | 403 => return lasting(&format!("Check {prefix}_API_KEY.")),
            429 if error["code"] == "insufficient_quota" => return lasting("Check the account."),
            429 => Code::RateLimited,
            408 | 409 | 500.. => Code::Unavailable,
            _ => return lasting(&format!("Check the model's name and {prefix}_BASE_URL.")),
        };
        Trouble::Passing { code, cause, wait: asked_wait(headers, error, Timestamp::now()) }
    }

    fn refused(&self, reason: &str) -> Trouble {
        Trouble::Lasting(format!("the model refused ({}). Reword the request.", self.quote(reason)))
    }

    fn quote(&self, text: &str) -> String {
        let text = self.key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
        clip(&Scrubber::default().text(&text), MAX_QUOTE_BYTES)
    }
}

/// Gemini's reasons, such as `MALFORMED_FUNCTION_CALL`, are in capitals. Compatible servers have
/// words of their own for a good end, such as `eos`.
fn is_failure(reason: &str) -> bool {
    !reason.is_empty() && reason == reason.to_uppercase()
        || matches!(reason, "error" | "abort" | "pause_turn" | "failed" | "cancelled")
}

/// The innermost cause, which unlike the outer ones does not hold the address.
fn root(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// `Retry-After` in either form, OpenAI's finer header, or the `RetryInfo` in Gemini's error.
fn asked_wait(headers: &HeaderMap, error: &Value, now: Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |text: &str| {
        let then = DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(Duration::try_from(then.duration_since(now)).unwrap_or_default())
    };
    let in_body = || {
        let mut details = error["details"].as_array()?.iter();
        seconds(details.find_map(|detail| detail["retryDelay"].as_str())?.strip_suffix('s')?)
    };
    (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(in_body)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wait_is_read_in_every_form_that_vendors_use() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        for (name, value, millis) in [
            ("retry-after", "7", Some(7000)),
            ("retry-after", "Sun, 01 Mar 2026 12:00:30 GMT", Some(30_000)),
            ("retry-after", "Sun, 01 Mar 2026 11:00:00 GMT", Some(0)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "-1", None),
            ("retry-after", "1e999", None),
            ("retry-after", "soon", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            let wait = asked_wait(&headers, &Value::Null, now);
            assert_eq!(wait, millis.map(Duration::from_millis), "{value}");
        }
        let error = json!({ "details": [{ "violations": [] }, { "retryDelay": "1.5s" }] });
        assert_eq!(asked_wait(&HeaderMap::new(), &error, now), Some(Duration::from_millis(1500)));
    }

    #[test]
    fn no_error_quotes_the_key_or_a_part_of_it() {
        let judge = Judge { provider: Provider::OpenAi, key: Some("open-sesame"), bytes_sent: 0 };
        for (status, message) in
            [(401, "Bad key ope***same"), (400, "Bad open-sesame"), (500, "open-sesame")]
        {
            let body = json!({ "error": { "message": message } });
            let trouble = format!("{:?}", judge.of_status(status, &HeaderMap::new(), &body));
            assert!(
                trouble.contains(&status.to_string()) && !trouble.contains("same"),
                "{trouble}"
            );
        }
    }

    #[test]
    fn a_spent_quota_is_not_tried_again() {
        let judge = Judge { provider: Provider::OpenAi, key: None, bytes_sent: 0 };
        let body = json!({ "error": { "message": "No credit.", "code": "insufficient_quota" } });
        assert!(matches!(judge.of_status(429, &HeaderMap::new(), &body), Trouble::Lasting(_)));
    }
}
