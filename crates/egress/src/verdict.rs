//! What became of a connection: its answer, its log line, its metric and its report.

use std::sync::LazyLock;

use cloche_policy::{Refusal, Target};
use cloche_protocol::tunnel::REASON_HEADER;
use cloche_relay::Failure;
use prometheus::{IntCounterVec, IntGauge, register_int_counter_vec, register_int_gauge};

use crate::allowance::MAX_CONNECTIONS;
use crate::report::{Reporter, Verdict};

const MAX_REASON_BYTES: usize = 2000;

static VERDICTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "The egress proxy's verdicts.";
    register_int_counter_vec!("cloche_egress_verdicts_total", help, &["verdict"])
        .expect("a new metric")
});

static OPEN: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("cloche_egress_tunnels", "Tunnels that are open.").expect("a new metric")
});

/// Why a connection was not made, or was cut.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Denial {
    #[error("{0}")]
    Malformed(String),
    #[error("the egress token is not valid, or its session has ended.")]
    Unauthorized,
    #[error("this proxy takes a token only over TLS.")]
    Unencrypted,
    #[error(
        "{0} is under write rules, so it gets no tunnel. The proxy takes its requests one by one."
    )]
    NoTunnel(Target),
    #[error(transparent)]
    Blocked(#[from] Refusal),
    #[error("{0}")]
    Blocklisted(String),
    #[error("persona {0:?} cannot be used: {1}")]
    Persona(String, Box<Denial>),
    #[error("the session has {MAX_CONNECTIONS} connections open. Close some tabs.")]
    TooMany,
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Mismatch(String),
}

impl Denial {
    fn verdict_and_status(&self) -> (&'static str, &'static str) {
        match self {
            Self::Malformed(_) => ("malformed", "400 Bad Request"),
            Self::Unauthorized | Self::Unencrypted => {
                ("unauthorized", "407 Proxy Authentication Required")
            }
            Self::Blocked(_) | Self::Blocklisted(_) | Self::NoTunnel(_) => {
                ("blocked", "403 Forbidden")
            }
            Self::Persona(_, cause) => cause.verdict_and_status(),
            Self::TooMany => ("too_many", "429 Too Many Requests"),
            Self::Unreachable(_) => ("unreachable", "502 Bad Gateway"),
            Self::Mismatch(_) => ("mismatch", "403 Forbidden"),
        }
    }

    pub fn verdict(&self) -> &'static str {
        self.verdict_and_status().0
    }

    pub fn response(&self) -> String {
        let status = self.verdict_and_status().1;
        let reason = Failure::printable(&self.to_string());
        format!(
            "HTTP/1.1 {status}\r\n{REASON_HEADER}: {reason}\r\n\
             Content-Length: 0\r\nConnection: close\r\n\r\n"
        )
    }
}

/// Who asked for what, as far as it is known yet.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    pub reporter: Option<Reporter>,
    pub namespace: Option<String>,
    pub session: Option<String>,
    pub policy: Option<String>,
    pub target: Option<Target>,
    pub private_range: Option<String>,
}

impl Subject {
    pub fn record(&self, verdict: &'static str, reason: &str) {
        self.record_apart(verdict, reason, reason);
    }

    /// Only the audit gets the path, since it is scrubbed there.
    pub fn record_request(&self, verdict: &'static str, method: &str, path: &str, why: &str) {
        let [audited, logged] =
            [format!("{method:.20} {path:.300}: {why}"), format!("{method:.20}: {why}")];
        self.record_apart(verdict, &audited, &logged);
    }

    fn record_apart(&self, verdict: &'static str, reason: &str, logged: &str) {
        VERDICTS.with_label_values(&[verdict]).inc();
        let Self { reporter, namespace, session, policy, target, private_range } = self;
        let destination = target.as_ref().map(Target::to_string);
        let is_listed = reporter.as_ref().is_none_or(|reporter| {
            reporter.add(Verdict {
                time: jiff::Timestamp::now(),
                namespace: namespace.clone(),
                policy: policy.clone(),
                session: session.clone(),
                target: destination.clone(),
                verdict: verdict.to_owned(),
                reason: reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned(),
                private_range: private_range.clone(),
                count: None,
            })
        });
        if is_listed {
            tracing::info!(verdict, session, policy, destination, reason = logged, "egress");
        }
    }
}

/// Counts one open tunnel for as long as it lives.
pub(crate) struct Open(());

impl Open {
    pub fn count() -> Self {
        OPEN.inc();
        Self(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        OPEN.dec();
    }
}
