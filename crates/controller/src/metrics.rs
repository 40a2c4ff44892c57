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
}

pub(crate) static METRICS: LazyLock<Metrics> =
    LazyLock::new(|| register().expect("each metric has a valid name of its own"));

fn register() -> prometheus::Result<Metrics> {
    Ok(Metrics {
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
    })
}
