//! The controller's metrics, in Prometheus's default registry.

use std::sync::LazyLock;

use prometheus::{
    Histogram, IntCounterVec, IntGauge, IntGaugeVec, register_histogram, register_int_counter_vec,
    register_int_gauge, register_int_gauge_vec,
};

pub(crate) struct Metrics {
    pub leader: IntGauge,
    pub reconciles: IntCounterVec,
    pub sessions: IntGaugeVec,
    pub endings: IntCounterVec,
    pub start_seconds: Histogram,
    pub starts: IntCounterVec,
    pub queued: IntGaugeVec,
    warm: IntGaugeVec,
    warm_wanted: IntGaugeVec,
}

impl Metrics {
    /// How many of a policy's warm pods are ready and how many it wants, if it wants any.
    pub fn set_warm(&self, namespace: &str, policy: &str, counts: Option<(u32, u32)>) {
        let labels = [namespace, policy];
        let (ready, wanted) = counts.unzip();
        for (gauges, count) in [(&self.warm, ready), (&self.warm_wanted, wanted)] {
            match count {
                Some(count) => gauges.with_label_values(&labels).set(count.into()),
                None => drop(gauges.remove_label_values(&labels)),
            }
        }
    }

    pub fn forget_warm(&self) {
        self.warm.reset();
        self.warm_wanted.reset();
    }
}

/// Adds one to a gauge for as long as it lives.
pub(crate) struct Counted(IntGauge);

impl Counted {
    pub fn new(gauge: IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub(crate) static METRICS: LazyLock<Metrics> =
    LazyLock::new(|| register().expect("each metric has a valid name of its own"));

fn register() -> prometheus::Result<Metrics> {
    let metrics = Metrics {
        leader: register_int_gauge!("cloche_controller_leader", "1 while this replica leads")?,
        reconciles: register_int_counter_vec!(
            "cloche_controller_reconciles_total",
            "Reconciliations, by kind and outcome",
            &["kind", "outcome"]
        )?,
        sessions: register_int_gauge_vec!(
            "cloche_controller_sessions",
            "BrowserSessions, by phase",
            &["phase"]
        )?,
        endings: register_int_counter_vec!(
            "cloche_controller_session_endings_total",
            "Sessions that the controller failed or deleted, by reason",
            &["reason"]
        )?,
        start_seconds: register_histogram!(
            "cloche_controller_session_start_seconds",
            "From a session's creation until it is ready",
            vec![1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 120.0]
        )?,
        starts: register_int_counter_vec!(
            "cloche_controller_session_starts_total",
            "Browsers that were bound to a session, by whether their pod was warm or cold",
            &["start"]
        )?,
        queued: register_int_gauge_vec!(
            "cloche_controller_queued_sessions",
            "Sessions that wait for room under maxSessions or for a quota",
            &["namespace"]
        )?,
        warm: register_int_gauge_vec!(
            "cloche_controller_warm_browsers",
            "Warm pods that are ready",
            &["namespace", "policy"]
        )?,
        warm_wanted: register_int_gauge_vec!(
            "cloche_controller_warm_browsers_wanted",
            "The policy's warmBrowsers",
            &["namespace", "policy"]
        )?,
    };
    for phase in ["Starting", "Active", "Suspended", "Failed"] {
        metrics.sessions.with_label_values(&[phase]);
    }
    Ok(metrics)
}
