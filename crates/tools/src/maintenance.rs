//! Removing what is old, on a timer and on request.

use std::time::Duration;

use cloche_protocol::Failure;
use cloche_store::{Event, Retention};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::audit::unavailable;
use crate::reach::too_low;
use crate::{Call, Tools};

const RETRY_PAUSE: Duration = Duration::from_secs(60);

/// How much is kept, and for how long.
pub struct Upkeep {
    pub retention: Retention,
    /// A saved login that is older is refused, and kept.
    pub auth_max_age: Duration,
    pub interval: Duration,
    pub artifact_bytes_per_policy: u64,
}

/// Held while this process cleans up. Several processes may do so at once.
#[derive(Default)]
pub(crate) struct LastCleanup(Mutex<()>);

impl Tools {
    pub async fn maintenance_status(&self, call: &Call) -> Result<Value, Failure> {
        let entry = self.begin("maintenance.status", call)?;
        let Upkeep { retention, auth_max_age, interval, artifact_bytes_per_policy } =
            &self.settings.upkeep;
        let hours = |span: Duration| span.as_secs_f64() / 3600.0;
        let status = async {
            self.check_admin(call)?;
            let _not_running = self.last_cleanup.0.lock().await;
            let last_report = self.store.last_cleanup().await.map_err(unavailable)?;
            Ok(json!({
                "cleanup_on_startup": true,
                "cleanup_interval_seconds": interval.as_secs_f64(),
                "artifact_retention_hours": hours(retention.artifacts),
                "upload_retention_hours": hours(retention.uploads),
                "picture_retention_hours": hours(retention.pictures),
                "auth_max_age_hours": hours(*auth_max_age),
                "audit_retention_hours": hours(retention.events),
                "artifact_bytes_per_policy": artifact_bytes_per_policy,
                "last_report": last_report,
            }))
        };
        entry.finish(status.await)
    }

    pub async fn clean_up(&self, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin("maintenance.cleanup", call)?;
        let report = async {
            self.check_admin(call)?;
            entry.record_start().await?;
            self.clean().await
        };
        let report = report.await;
        entry.finish(report)
    }

    pub(crate) async fn clean_on_a_timer(self) {
        let interval = self.settings.upkeep.interval;
        let mut cleaned = self.clean().await.is_ok();
        loop {
            tokio::time::sleep(if cleaned { interval } else { interval.min(RETRY_PAUSE) }).await;
            cleaned = self.was_cleaned_within(interval / 2).await || self.clean().await.is_ok();
        }
    }

    /// By any replica.
    async fn was_cleaned_within(&self, span: Duration) -> bool {
        let report = self.store.last_cleanup().await.unwrap_or_default();
        let ran_at = report["ran_at"].as_str().and_then(|it| it.parse().ok());
        ran_at.is_some_and(|at| Timestamp::now().duration_since(at).unsigned_abs() < span)
    }

    async fn clean(&self) -> Result<Value, Failure> {
        let _alone = self.last_cleanup.0.lock().await;
        let cleaned =
            self.store.clean(self.settings.upkeep.retention).await.map_err(unavailable)?;
        if let Some(flaw) = &cleaned.audit_flaw {
            tracing::error!(flaw, "the audit trail is broken, and is not trimmed from there on");
        }
        let removed = json!(cleaned.removed);
        if cleaned.removed != Default::default() {
            let details = json!({ "removed": removed });
            self.store.note(Event { details, ..Event::new("cleanup", "ok") });
        }
        self.store.report_cleanup(&cleaned).await.map_err(unavailable)
    }

    fn check_admin(&self, Call { caller, .. }: &Call) -> Result<(), Failure> {
        match self.administers(caller) {
            true => Ok(()),
            false => Err(too_low(caller, "the role admin in every namespace of this gateway")),
        }
    }
}
