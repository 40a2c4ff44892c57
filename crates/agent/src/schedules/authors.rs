//! Whether the identity that a schedule acts as may still act.

use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_store::schedules::Schedule;
use futures::future::BoxFuture;
use jiff::Timestamp;

/// What the gateway knows of an identity that is not calling it.
pub enum AuthorStatus {
    Current(Identity),
    Revoked,
    /// Only its provider knows, and says so only when it signs in.
    Unknown,
}

pub trait Authors: Send + Sync {
    fn status<'a>(&'a self, name: &'a str) -> BoxFuture<'a, AuthorStatus>;

    /// How long a schedule of unknown status runs after its author last saved it.
    fn renewal(&self) -> Duration;
}

#[derive(Default)]
pub(super) struct Authority {
    pub renew_by: Option<Timestamp>,
    /// Why the schedule does not run.
    pub stopped: Option<String>,
}

impl Authority {
    pub async fn of(schedule: &Schedule, author: &str, authors: &dyn Authors) -> Self {
        let (namespace, policy) = (&schedule.namespace, &schedule.policy);
        match authors.status(author).await {
            AuthorStatus::Current(now) if now.operates(namespace, policy) => Self::default(),
            AuthorStatus::Current(_) | AuthorStatus::Revoked => {
                let why = format!(
                    "it acts as {author}, who is no longer an operator of its policy. To have it \
                     act as you, edit what it does."
                );
                Self { renew_by: None, stopped: Some(why) }
            }
            AuthorStatus::Unknown => {
                let renew_by = schedule.renewed_at.checked_add(authors.renewal()).ok();
                let stopped = renew_by.filter(|end| *end <= Timestamp::now()).map(|end| {
                    format!(
                        "it acts as {author}, who had to renew it by {end:.0}. They renew it by \
                         saving it. To have it act as you, edit what it does."
                    )
                });
                Self { renew_by, stopped }
            }
        }
    }
}
