//! One raw client's link to a browser. What the browser reports is not trusted.

use std::future::ready;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cloche_policy::identity::Identity;
use cloche_protocol::link::{RawCall, RawReport};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_sessions::bounds::{self, cut};
use cloche_store::Event;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{CloseOnDrop, RawCdp};
use crate::audit::{guard_events, host_of, session_event};
use crate::socket::{Frame, Outbox, SEND_DEADLINE, outbox};

const FIRST_REPORT_DEADLINE: Duration = Duration::from_secs(20);
const LAST_REPORT_DEADLINE: Duration = Duration::from_secs(2);
const MAX_REPORT_BYTES: usize = 256 * 1024;
const MAX_NOTED: usize = 64;
/// A browser sends four a second at most. They may arrive in a heap after a stall.
const REPORTS_A_SECOND: u64 = 5;

pub struct RawLink {
    pub session_id: String,
    pub calls: RawCalls,
    pub messages: RawMessages,
    /// Resolves once the client has lost its right to the browser.
    pub ended: BoxFuture<'static, Failure>,
}

/// From the client.
pub struct RawCalls(Outbox);

/// For the client. Dropping it records the end of the connection.
pub struct RawMessages {
    cdp: Arc<RawCdp>,
    session: Session,
    caller: Identity,
    browser: BoxStream<'static, Frame>,
    opened: Instant,
    reports: u64,
    calls: u64,
    _close: Option<CloseOnDrop>,
}

pub(super) fn browser_gone() -> Failure {
    Failure::new(Code::SessionNotFound, "the session has ended, or its browser has gone.")
}

impl RawLink {
    pub(super) async fn open(
        cdp: Arc<RawCdp>,
        session: Session,
        caller: Identity,
        _close: Option<CloseOnDrop>,
    ) -> Result<Self, Failure> {
        let (outgoing, incoming) = cdp.client.socket(&session, Scope::Cdp).await?.split();
        let calls = RawCalls(outbox(outgoing));
        let frames = incoming.scan((), |(), message| ready(message.ok())).filter_map(|message| {
            ready(match message {
                it if it.is_binary() => Some(Frame::Binary(it.into_data().into())),
                it if it.is_text() => it.to_text().ok().map(|text| Frame::Text(text.to_owned())),
                _ => None,
            })
        });
        let mut browser = frames.boxed();
        match timeout(FIRST_REPORT_DEADLINE, browser.next()).await {
            Ok(Some(Frame::Binary(first))) => read_report(&first)?.ending.map_or(Ok(()), Err)?,
            _ => return Err(Failure::new(Code::Unavailable, "the browser is silent. Try again.")),
        }
        let (session_id, opened) = (session.id.clone(), Instant::now());
        let ended = cdp.clone().until_ended(session.clone()).boxed();
        let messages =
            RawMessages { cdp, session, caller, browser, opened, reports: 0, calls: 0, _close };
        Ok(Self { session_id, calls, messages, ended })
    }

    /// Records what the browser has not reported yet.
    pub async fn close(mut self) {
        let drain = async { while let Ok(Some(_)) = self.messages.next().await {} };
        let ask = self.calls.0.send(Frame::Binary(Vec::new()));
        let _ = timeout(LAST_REPORT_DEADLINE, futures::future::join(ask, drain)).await;
    }
}

impl RawCalls {
    pub async fn send(&mut self, call: String) -> Result<(), Failure> {
        match timeout(SEND_DEADLINE, self.0.send(Frame::Text(call))).await {
            Ok(sent) => sent.map_err(|()| browser_gone()),
            Err(_) => Err(Failure::new(Code::Timeout, "the browser takes no more calls.")),
        }
    }
}

fn read_report(bytes: &[u8]) -> Result<RawReport, Failure> {
    let report = Some(bytes).filter(|bytes| bytes.len() <= MAX_REPORT_BYTES);
    let report: Option<RawReport> = report.and_then(|bytes| serde_json::from_slice(bytes).ok());
    let report = report.ok_or_else(garbled)?;
    Ok(RawReport { ending: report.ending.map(bounds::failure), ..report })
}

fn garbled() -> Failure {
    Failure::new(Code::Internal, "the browser's reports cannot be read, or are too many.")
}

impl RawMessages {
    /// `None` once the browser has closed the link. Safe to cancel.
    pub async fn next(&mut self) -> Result<Option<String>, Failure> {
        loop {
            match self.browser.next().await {
                Some(Frame::Binary(report)) => self.record(read_report(&report)?)?,
                Some(Frame::Text(text)) => return Ok(Some(text)),
                None => return Ok(None),
            }
        }
    }

    fn record(&mut self, report: RawReport) -> Result<(), Failure> {
        let RawReport { calls, noted, mut guarded, ending } = report;
        self.reports += 1;
        if self.reports > REPORTS_A_SECOND * (self.opened.elapsed().as_secs() + 2) {
            return Err(garbled());
        }
        self.calls = self.calls.saturating_add(calls);
        if calls > 0 {
            self.cdp.activity.touch(&self.session);
        }
        let scrubber = self.cdp.policies.of(&self.session)?.redaction.scrubber();
        bounds::guarded(&mut guarded);
        guard_events(&self.session, &guarded, &scrubber, &self.caller)
            .for_each(|it| self.cdp.store.note(it));
        for RawCall { mut method, mut url, refusal, count } in noted.into_iter().take(MAX_NOTED) {
            cut(&mut method, 80);
            url.iter_mut().for_each(|url| cut(url, 400));
            let status = refusal.map_or_else(|| "ok".to_owned(), |it| it.code.to_string());
            let mut details =
                json!({ "host": url.as_deref().and_then(host_of), "url": url, "count": count });
            scrubber.json(&mut details);
            self.note(&status, Some(scrubber.text(&method).to_string()), details);
        }
        ending.map_or(Ok(()), Err)
    }

    fn note(&self, status: &str, action: Option<String>, details: Value) {
        let event = session_event("cdp", status, &self.session).by(&self.caller);
        self.cdp.store.note(Event { action, details, ..event });
    }
}

impl Drop for RawMessages {
    fn drop(&mut self) {
        let millis = self.opened.elapsed().as_millis() as u64;
        self.note("disconnected", None, json!({ "calls": self.calls, "millis": millis }));
    }
}
