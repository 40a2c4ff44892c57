//! A session's steps as the dashboard shows them.

use cloche_protocol::trace::{ConsoleLine, Exchange, Step};
use cloche_protocol::{PageState, Viewport};
use cloche_store::Event;
use serde_json::{Value, json};

crate::outputs! {
    Timeline {
        session_id: String,
        /// `trace`, or `audit` for a session that records none.
        source: &'static str,
        trace_url: Option<String>,
        steps: Vec<TimelineStep>,
        more: bool,
        /// For operators: the newest 200 that the proxy or the guard stopped, oldest first.
        refusals: Vec<RefusedRequest>,
        /// For operators: the session that this is a copy of.
        forked_from: Option<String>,
    }
    RefusedRequest {
        /// In Unix milliseconds.
        time: u64,
        /// None where a connection was refused.
        method: Option<String>,
        /// An address with no query, or HOST:PORT.
        url: String,
        reason: String,
    }
    TimelineStep {
        number: u64,
        command: String,
        arguments: Value,
        /// The control that it acted on, such as `button "Pay"`.
        element: Option<String>,
        /// In Unix milliseconds, as is `ended`.
        started: u64,
        ended: u64,
        failure: Option<StepFailure>,
        from: String,
        page: PageState,
        viewport: Viewport,
        console: Vec<ConsoleLine>,
        requests: Vec<Exchange>,
        left_out: usize,
        before_url: Option<String>,
        after_url: Option<String>,
        /// Who made the call, where the source is the audit trail.
        #[serde(skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
    }
    StepFailure {
        code: String,
        message: String,
    }
}

impl From<Step> for TimelineStep {
    fn from(step: Step) -> Self {
        let Step { number, command, arguments, started, ended, from, page, viewport, .. } = step;
        Self {
            number,
            command,
            arguments,
            element: step.element,
            started,
            ended,
            failure: step
                .failure
                .map(|it| StepFailure { code: it.code.to_string(), message: it.message }),
            from,
            page,
            viewport,
            console: step.console,
            requests: step.requests,
            left_out: step.left_out,
            before_url: None,
            after_url: None,
            identity: None,
        }
    }
}

impl RefusedRequest {
    pub(super) fn of(Event { timestamp, event_type, action, details, .. }: Event) -> Option<Self> {
        let text = |name| details[name].as_str().map(str::to_owned);
        let (method, url) = match event_type.as_str() {
            "egress" => (None, action?),
            "write" => (action, text("url")?),
            _ => return None,
        };
        Some(Self {
            time: timestamp.as_millisecond().unsigned_abs(),
            method,
            url,
            reason: text("reason")?,
        })
    }
}

impl TimelineStep {
    /// Leaves out what only looks at the session from outside, as the dashboard does.
    pub(super) fn of_call(
        Event { id, timestamp, status, action, identity, details, .. }: &Event,
    ) -> Option<Self> {
        let tool = action.as_deref()?;
        let is_look = matches!(tool, "browser_get_session" | "browser_list_sessions");
        if !tool.starts_with("browser_") || is_look || status == "started" {
            return None;
        }
        let (ended, text) = (timestamp.as_millisecond().unsigned_abs(), |name| {
            details[name].as_str().unwrap_or_default().to_owned()
        });
        let step = Step {
            number: id.unsigned_abs(),
            command: tool.to_owned(),
            arguments: details["commands"].get(0).cloned().unwrap_or_else(|| json!({})),
            started: ended.saturating_sub(details["millis"].as_u64().unwrap_or_default()),
            ended,
            page: PageState { url: text("page"), ..PageState::default() },
            ..Step::default()
        };
        let failure = (status != "ok")
            .then(|| StepFailure { code: status.clone(), message: text("message") });
        Some(Self { failure, identity: identity.clone(), ..step.into() })
    }
}
