//! What the store counts, in the process's registry.

use std::sync::LazyLock;

use prometheus::{
    Histogram, IntCounter, IntCounterVec, IntGauge, register_histogram, register_int_counter,
    register_int_counter_vec, register_int_gauge,
};

pub(crate) static QUERY_SECONDS: LazyLock<Histogram> = LazyLock::new(|| {
    let help = "How long the database took, with the wait for a connection or a lock.";
    let buckets = vec![0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0];
    register_histogram!("cloche_store_query_seconds", help, buckets).expect("a new metric")
});

static ERRORS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Failures of the database, and of the place where artifacts are kept.";
    register_int_counter_vec!("cloche_store_errors_total", help, &["part"]).expect("a new metric")
});

pub(crate) static EVENTS_LOST: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Events that no call waited for, and that the trail could not take.";
    register_int_counter!("cloche_audit_events_lost_total", help).expect("a new metric")
});

pub(crate) static CHAIN_BROKEN: LazyLock<IntGauge> = LazyLock::new(|| {
    let help = "1 if the last cleanup found a flaw among the events that it was to remove.";
    register_int_gauge!("cloche_audit_chain_broken", help).expect("a new metric")
});

/// An alert on a rise misses the first one of a series that was not there before.
pub(crate) fn start_at_zero() {
    for part in ["database", "artifacts"] {
        ERRORS.with_label_values(&[part]).inc_by(0);
    }
    LazyLock::force(&EVENTS_LOST);
    LazyLock::force(&CHAIN_BROKEN);
}

pub(crate) fn count_error(part: &'static str) {
    ERRORS.with_label_values(&[part]).inc();
}
