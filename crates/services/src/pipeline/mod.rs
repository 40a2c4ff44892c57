//! The one way to run a call: authorise it, run it, and audit it however it ends.

mod call;
mod context;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

pub use call::{Call, Channel, RemoteAccess};
use cloche_policy::Grant;
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Effect, Failure};
use cloche_sessions::Policies;
use cloche_store::Store;
pub use context::Context;
pub(crate) use context::lacks;
use parking_lot::Mutex;
use prometheus::{HistogramVec, register_histogram_vec};
use tracing::field::Empty;
use tracing::{Instrument, Span};

/// Of polls that succeed, only one after such a pause is recorded. A hidden tab polls once a minute.
const POLL_PAUSE: Duration = Duration::from_secs(300);

static TOOL_CALLS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "Tool calls, by tool and by ok or the failure's code.";
    let buckets = vec![0.01, 0.05, 0.25, 1.0, 5.0, 30.0];
    register_histogram_vec!("cloche_tool_call_seconds", help, &["tool", "code"], buckets)
        .expect("a new metric")
});

/// What the pipeline knows of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// Its `action` in the audit trail.
    pub name: &'static str,
    /// The least role, in the policy that the call concerns.
    pub role: Role,
    pub effect: Effect,
    pub grant: Option<Grant>,
    /// With no authentication, it needs the operator token.
    pub needs_person: bool,
    /// It is also served on the port that `cloche mcp` opens for the dashboard.
    pub is_for_dashboard: bool,
    /// The dashboard repeats it every few seconds.
    pub is_polled: bool,
}

impl Spec {
    pub const fn new(name: &'static str, role: Role, effect: Effect) -> Self {
        Self {
            name,
            role,
            effect,
            grant: None,
            needs_person: false,
            is_for_dashboard: false,
            is_polled: false,
        }
    }

    pub const fn for_person(self) -> Self {
        Self { needs_person: true, ..self }
    }

    pub const fn for_dashboard(self) -> Self {
        Self { is_for_dashboard: true, ..self }
    }

    pub const fn polled(self) -> Self {
        Self { is_polled: true, ..self }
    }

    pub fn is_tool(&self) -> bool {
        self.name.starts_with("browser_")
    }
}

type Polls = HashMap<(String, &'static str, Option<String>), Instant>;

#[derive(Clone)]
pub struct Pipeline {
    store: Store,
    policies: Policies,
    polls: Arc<Mutex<Polls>>,
    is_dashboard_only: bool,
}

/// Writes a call's audit event when it is dropped, so also if its caller leaves.
struct Running<'a> {
    cx: Context,
    polls: &'a Mutex<Polls>,
    span: Span,
    started: Instant,
}

impl Pipeline {
    pub(crate) fn new(store: Store, policies: Policies) -> Self {
        Self { store, policies, polls: Arc::default(), is_dashboard_only: false }
    }

    /// For a port that is there only so that a person can watch and decide.
    pub fn dashboard_only(&self) -> Self {
        Self { is_dashboard_only: true, ..self.clone() }
    }

    pub async fn run<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        spec: Spec,
        call: Call,
        operation: impl FnOnce(Context) -> F,
    ) -> Result<T, Failure> {
        let running = self.start(spec, call);
        let result = match self.admit(&running.cx) {
            Ok(()) => operation(running.cx.clone()).instrument(running.span.clone()).await,
            Err(refusal) => Err(refusal),
        };
        running.cx.audit().finish(result.as_ref().err());
        result
    }

    fn start(&self, spec: Spec, call: Call) -> Running<'_> {
        // It leaves the process, so it holds no argument and nothing of a page.
        let span = match spec.is_tool() {
            false => Span::none(),
            true => tracing::debug_span!(
                target: "cloche_spans",
                "tool",
                otel.name = format!("execute_tool {}", spec.name),
                gen_ai.tool.name = spec.name,
                cloche.session = Empty,
                otel.status_code = Empty,
                "error.type" = Empty,
            ),
        };
        let cx = Context::new(spec, call, self.store.clone(), self.policies.clone());
        Running { cx, polls: &self.polls, span, started: Instant::now() }
    }

    /// A call with a subject is checked once that is found, so that what is out of the caller's
    /// scope answers as if it did not exist.
    fn admit(&self, cx: &Context) -> Result<(), Failure> {
        let is_served =
            cx.spec.is_for_dashboard && (!cx.spec.is_polled || cx.call.channel == Channel::Rest);
        if self.is_dashboard_only && !is_served {
            let message = "this port serves approvals only. For the rest, run cloche serve.";
            return Err(Failure::new(Code::NotFound, message));
        }
        if cx.spec.role > Role::Agent && cx.call.subject.is_none() {
            cx.scope()?;
        }
        Ok(())
    }
}

impl Running<'_> {
    fn is_repeated_poll(&self) -> bool {
        let Call { caller, channel, subject, .. } = &self.cx.call;
        if !self.cx.spec.is_polled || *channel != Channel::Rest {
            return false;
        }
        let mut recent = self.polls.lock();
        let key = (caller.name.clone(), self.cx.spec.name, subject.clone());
        let is_repeat =
            recent.insert(key, Instant::now()).is_some_and(|last| last.elapsed() < POLL_PAUSE);
        if !is_repeat {
            recent.retain(|_, last| last.elapsed() < POLL_PAUSE);
        }
        is_repeat
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let (took, spec) = (self.started.elapsed(), self.cx.spec);
        let event = self.cx.audit().last_event(took);
        let (code, session) = (event.status.as_str(), event.session_id.as_deref());
        if spec.is_tool() {
            self.span.record("cloche.session", session);
            if code != "ok" {
                self.span.record("otel.status_code", "error").record("error.type", code);
            }
            TOOL_CALLS.with_label_values(&[spec.name, code]).observe(took.as_secs_f64());
        }
        if code == "ok" && self.is_repeated_poll() {
            return;
        }
        if spec.is_tool() {
            // Arguments and answers stay out of the log: they hold passwords and page content.
            let (session, millis) = (session.unwrap_or_default(), took.as_millis() as u64);
            tracing::info!(tool = spec.name, session, code, millis, "call");
        }
        self.cx.note(event);
    }
}
