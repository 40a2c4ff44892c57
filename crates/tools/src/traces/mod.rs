//! A session's recorded steps: copied to the store as they happen, and read from there.
//!
//! ```text
//! pod --copying--> store --> the timeline, its pictures, and the zip for Playwright's viewer
//!            audit trail --> the timeline of a session that records no trace
//! ```

mod calls;
mod copying;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::trace::Step;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use cloche_store::SessionRecord;
use cloche_store::steps::KeptStep;
pub use cloche_store::steps::Moment;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::audit::{Entry, unavailable};
use crate::sessions::record_of;
use crate::{Call, Tools};

const PAGE: u32 = 100;

/// A whole trace is in memory while it is zipped.
static ZIPPING: Semaphore = Semaphore::const_new(2);

fn internal(cause: impl ToString) -> Failure {
    Failure::new(Code::Internal, format!("the trace cannot be read: {}.", cause.to_string()))
}

fn step_of(kept: &KeptStep) -> Result<Step, Failure> {
    let step = serde_json::from_slice(&kept.json).map_err(internal)?;
    Ok(Step { number: kept.number.unsigned_abs(), ..step })
}

fn step_json(step: &Step, before: Option<String>, after: Option<String>) -> Value {
    let mut json = json!(step);
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|name, _| name != "before" && name != "after");
    }
    json["before_url"] = before.into();
    json["after_url"] = after.into();
    json
}

impl Tools {
    /// A page of the steps that follow number `after`.
    pub async fn timeline(&self, id: &str, after: i64, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin_for_approver("sessions.timeline", call);
        let timeline = async {
            let (session, live) = self.live_or_ended(id, call, &mut entry).await?;
            let first = self.store.steps(&session, 0, 1).await.map_err(unavailable)?;
            if first.is_empty() && !live.is_some_and(|live| live.settings.trace) {
                return self.timeline_of_calls(&session, after, call).await;
            }
            let kept = self.store.steps(&session, after, PAGE + 1).await.map_err(unavailable)?;
            let steps = kept.iter().take(PAGE as usize).map(|kept| {
                let url = |moment| format!("/sessions/{id}/timeline/{}/{moment}", kept.number);
                let before = kept.has_before.then(|| url("before"));
                Ok(step_json(&step_of(kept)?, before, kept.has_after.then(|| url("after"))))
            });
            Ok(json!({
                "session_id": id,
                "source": "trace",
                "trace_url": first.first().map(|_| format!("/sessions/{id}/trace")),
                "steps": steps.collect::<Result<Value, Failure>>()?,
                "more": kept.len() > PAGE as usize,
            }))
        };
        let timeline = timeline.await;
        self.finish_poll(entry, &format!("timeline {id}"), call, timeline)
    }

    /// A JPEG.
    pub async fn step_picture(
        &self,
        id: &str,
        number: i64,
        moment: Moment,
        call: &Call,
    ) -> Result<Vec<u8>, Failure> {
        let mut entry = self.begin_for_approver("sessions.timeline", call);
        let picture = async {
            let (session, _) = self.live_or_ended(id, call, &mut entry).await?;
            let picture = self.store.step_picture(&session, number, moment).await;
            picture.map_err(unavailable)?.ok_or_else(|| {
                let message = "there is no such picture. Pictures go after --picture-retention.";
                Failure::new(Code::NotFound, message)
            })
        };
        let picture = picture.await;
        self.finish_poll(entry, &format!("timeline {id}"), call, picture)
    }

    /// The zip for Playwright's viewer, unless no step is recorded.
    pub async fn trace(&self, id: &str, call: &Call) -> Result<Option<Vec<u8>>, Failure> {
        let mut entry = self.begin_for_approver("sessions.trace", call);
        let zip = async {
            let (session, live) = self.live_or_ended(id, call, &mut entry).await?;
            if let Some(live) = &live {
                self.keep_last_steps(live).await;
            }
            let turn = ZIPPING.acquire().await.map_err(internal)?;
            let (steps, title) = (self.whole_steps(&session).await?, id.to_owned());
            let zip = tokio::task::spawn_blocking(move || {
                let _turn = turn;
                (!steps.is_empty()).then(|| cloche_trace::archive(&title, &steps)).transpose()
            });
            zip.await.map_err(internal)?.map_err(internal)
        };
        let zip = zip.await;
        entry.finish(zip)
    }

    async fn whole_steps(&self, session: &SessionRecord) -> Result<Vec<Step>, Failure> {
        let mut steps = Vec::new();
        for kept in self.store.steps(session, 0, u32::MAX).await.map_err(unavailable)? {
            let mut step = step_of(&kept)?;
            for (picture, moment) in
                [(&mut step.before, Moment::Before), (&mut step.after, Moment::After)]
            {
                let bytes = self.store.step_picture(session, kept.number, moment).await;
                *picture = bytes.map_err(unavailable)?.map(|bytes| STANDARD.encode(bytes));
            }
            steps.push(step);
        }
        Ok(steps)
    }

    /// The session of this id that is live, or else the last that ended.
    async fn live_or_ended(
        &self,
        id: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<(SessionRecord, Option<Session>), Failure> {
        match self.session(id, call, entry).await {
            Ok(session) => Ok((record_of(&session), Some(session))),
            Err(failure) if failure.code == Code::SessionNotFound => {
                Ok((self.ended(id, call).await.ok_or(failure)?, None))
            }
            Err(failure) => Err(failure),
        }
    }
}
