//! Removing what is old, on a timer and on request.

use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::Failure;
use cloche_sessions::Policies;
use cloche_store::{CleanupReport, Event, Retention, Store};
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::Mutex;

use crate::pipeline::lacks;
use crate::{Context, Nothing, unavailable};

const RETRY_PAUSE: Duration = Duration::from_secs(60);

/// How much is kept, and for how long.
pub struct Upkeep {
    pub retention: Retention,
    /// A saved login that is older is refused, and kept.
    pub auth_max_age: Duration,
    pub interval: Duration,
    pub artifact_bytes_per_policy: u64,
}

crate::outputs! {
    MaintenanceStatus {
        cleanup_on_startup: bool,
        cleanup_interval_seconds: f64,
        artifact_retention_hours: f64,
        upload_retention_hours: f64,
        picture_retention_hours: f64,
        auth_max_age_hours: f64,
        /// Null for ever.
        audit_retention_hours: Option<f64>,
        artifact_bytes_per_policy: u64,
        last_report: Option<CleanupReport>,
    }
}

pub struct Maintenance {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) upkeep: Upkeep,
    /// Held while this process cleans up. Several processes may do so at once.
    pub(crate) running: Mutex<()>,
}

impl Maintenance {
    pub async fn status(&self, cx: &Context, _: Nothing) -> Result<MaintenanceStatus, Failure> {
        self.check_admin(cx)?;
        let Upkeep { retention, auth_max_age, interval, artifact_bytes_per_policy } = &self.upkeep;
        let hours = |span: Duration| span.as_secs_f64() / 3600.0;
        let _not_running = self.running.lock().await;
        Ok(MaintenanceStatus {
            cleanup_on_startup: true,
            cleanup_interval_seconds: interval.as_secs_f64(),
            artifact_retention_hours: hours(retention.artifacts),
            upload_retention_hours: hours(retention.uploads),
            picture_retention_hours: hours(retention.pictures),
            auth_max_age_hours: hours(*auth_max_age),
            audit_retention_hours: (retention.events < Duration::MAX)
                .then(|| hours(retention.events)),
            artifact_bytes_per_policy: *artifact_bytes_per_policy,
            last_report: self.store.last_cleanup().await.map_err(unavailable)?,
        })
    }

    pub async fn clean_up(&self, cx: &Context, _: Nothing) -> Result<CleanupReport, Failure> {
        self.check_admin(cx)?;
        cx.record_start().await?;
        self.clean().await
    }

    pub(crate) async fn clean_forever(self: Arc<Self>) {
        let interval = self.upkeep.interval;
        let mut cleaned = self.clean().await.is_ok();
        loop {
            tokio::time::sleep(if cleaned { interval } else { interval.min(RETRY_PAUSE) }).await;
            cleaned = self.was_cleaned_within(interval / 2).await || self.clean().await.is_ok();
        }
    }

    /// By any replica.
    async fn was_cleaned_within(&self, span: Duration) -> bool {
        let report = self.store.last_cleanup().await.ok().flatten();
        report.is_some_and(|it| Timestamp::now().duration_since(it.ran_at).unsigned_abs() < span)
    }

    async fn clean(&self) -> Result<CleanupReport, Failure> {
        let _alone = self.running.lock().await;
        let report = self.store.clean(self.upkeep.retention).await.map_err(unavailable)?;
        if let Some(flaw) = &report.audit_flaw {
            tracing::error!(flaw, "the audit trail is broken, and is not trimmed from there on");
        }
        if report.removed != Default::default() {
            self.store.note(Event {
                details: json!({ "removed": report.removed }),
                ..Event::new("cleanup", "ok")
            });
        }
        self.store.report_cleanup(&report).await.map_err(unavailable)?;
        Ok(report)
    }

    fn check_admin(&self, cx: &Context) -> Result<(), Failure> {
        match self.policies.are_administered_by(cx.caller()) {
            true => Ok(()),
            false => Err(lacks(cx.caller(), "the role admin in every namespace of this gateway")),
        }
    }
}
