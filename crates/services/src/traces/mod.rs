//! A session's recorded steps: copied to the store as they happen, and read from there.
//!
//! ```text
//! browser --copier--> store --> the timeline, its pictures, and the zip for Playwright's viewer
//!               audit trail --> the timeline of a session that records no trace
//! ```

mod copier;
mod timeline;

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::recording::RecordedStep;
use cloche_protocol::trace::Step;
use cloche_protocol::{Code, Failure};
use cloche_store::steps::{KeptStep, Moment};
use cloche_store::{Event, EventFilter, SessionRecord, Store};
pub(crate) use copier::TraceCopier;
use serde::Deserialize;
use serde_json::{Value, json};
pub use timeline::{RefusedRequest, Timeline, TimelineStep};
use tokio::sync::Semaphore;

use crate::audit::AuditTrail;
use crate::pipeline::lacks;
use crate::sessions::SessionResolver;
use crate::{Context, unavailable};

const PAGE: usize = 100;
const EVENTS_AT_ONCE: u32 = 1000;
const MAX_EVENT_READS: usize = 20;
const MAX_REFUSALS: u32 = 200;

/// A whole trace is in memory while it is zipped.
static ZIPPING: Semaphore = Semaphore::const_new(2);

#[derive(Deserialize, schemars::JsonSchema)]
pub struct After {
    #[serde(default)]
    after: i64,
}

crate::inputs! {
    StepPicture {
        number: i64,
        #[schemars(with = "String")]
        moment: Moment,
    }
}

pub struct Traces {
    pub(crate) store: Store,
    pub(crate) audit: Arc<AuditTrail>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) copier: Arc<TraceCopier>,
}

fn internal(cause: impl ToString) -> Failure {
    Failure::new(Code::Internal, format!("the trace cannot be read: {}.", cause.to_string()))
}

fn events_of(session: &SessionRecord) -> EventFilter {
    EventFilter {
        namespace: Some(session.namespace.clone()),
        policy: Some(session.policy.clone()),
        session_id: Some(session.id.clone()),
        since: Some(session.created_at),
        ..EventFilter::default()
    }
}

fn step_of(kept: &KeptStep) -> Result<Step, Failure> {
    let step = serde_json::from_slice(&kept.json).map_err(internal)?;
    Ok(Step { number: kept.number.unsigned_abs(), ..step })
}

impl Traces {
    /// A page of the steps that follow number `after`.
    pub async fn timeline(
        &self,
        cx: &Context,
        After { after }: After,
    ) -> Result<Timeline, Failure> {
        let (session, live) = self.resolver.live_or_ended(cx).await?;
        let (id, first) =
            (&session.id, self.store.steps(&session, 0, 1).await.map_err(unavailable)?);
        let (source, mut steps) =
            match first.is_empty() && !live.is_some_and(|it| it.settings.trace) {
                true => ("audit", self.calls(cx, &session, after).await?),
                false => ("trace", self.steps(&session, after).await?),
            };
        let (trace_url, more) =
            (first.first().map(|_| format!("/sessions/{id}/trace")), steps.len() > PAGE);
        steps.truncate(PAGE);
        let (refusals, forked_from) =
            match cx.caller().operates(&session.namespace, &session.policy) {
                true => (self.refusals(cx, &session).await?, self.source_of(cx, &session).await?),
                false => Default::default(),
            };
        Ok(Timeline {
            session_id: session.id,
            source,
            trace_url,
            steps,
            more,
            refusals,
            forked_from,
        })
    }

    /// These outlast the browser, and need no step to follow them.
    async fn refusals(
        &self,
        cx: &Context,
        session: &SessionRecord,
    ) -> Result<Vec<RefusedRequest>, Failure> {
        let filter = EventFilter { refused: true, limit: Some(MAX_REFUSALS), ..events_of(session) };
        let events = self.audit.read_more(cx, &filter).await?;
        Ok(events.into_iter().rev().filter_map(RefusedRequest::of).collect())
    }

    async fn source_of(
        &self,
        cx: &Context,
        session: &SessionRecord,
    ) -> Result<Option<String>, Failure> {
        let filter = EventFilter { status: Some("forked".to_owned()), ..events_of(session) };
        let events = self.audit.read_more(cx, &filter).await?;
        Ok(events.first().and_then(|it| it.details["from"].as_str().map(str::to_owned)))
    }

    /// The controls that the session's steps acted on, by their browser and number.
    async fn elements(&self, session: &SessionRecord) -> Result<HashMap<Value, String>, Failure> {
        let recorded = self.store.recorded_steps(session).await.map_err(unavailable)?;
        let named = recorded.steps.into_iter().filter_map(|(browser, json)| {
            let step: RecordedStep = serde_json::from_slice(&json).ok()?;
            Some((json!([browser, step.number]), step.action.element()?))
        });
        Ok(named.collect())
    }

    /// A step that was held is recorded only once it is sent, so its approval's action stands for it.
    async fn name_elements(
        &self,
        session: &SessionRecord,
        steps: &mut [(TimelineStep, Event)],
    ) -> Result<(), Failure> {
        let mut elements = HashMap::new();
        if steps.iter().any(|(_, call)| call.details["recorded_step"].is_array()) {
            elements = self.elements(session).await?;
        }
        for (step, call) in steps {
            step.element = elements.remove(&call.details["recorded_step"]);
            if let Some(id) = call.approval_id.as_ref().filter(|_| step.element.is_none()) {
                let approval = self.store.approval(id).await.map_err(unavailable)?;
                step.element = approval.map(|it| it.write.action);
            }
        }
        Ok(())
    }

    async fn steps(
        &self,
        session: &SessionRecord,
        after: i64,
    ) -> Result<Vec<TimelineStep>, Failure> {
        let kept = self.store.steps(session, after, PAGE as u32 + 1).await.map_err(unavailable)?;
        let step = |kept: &KeptStep| {
            let url =
                |moment| format!("/sessions/{}/timeline/{}/{moment}", session.id, kept.number);
            let (before_url, after_url) =
                (kept.has_before.then(|| url("before")), kept.has_after.then(|| url("after")));
            Ok(TimelineStep { before_url, after_url, ..step_of(kept)?.into() })
        };
        kept.iter().map(step).collect()
    }

    /// These come from the audit trail, which is for operators.
    async fn calls(
        &self,
        cx: &Context,
        session: &SessionRecord,
        after: i64,
    ) -> Result<Vec<TimelineStep>, Failure> {
        if !cx.caller().operates(&session.namespace, &session.policy) {
            return Err(lacks(cx.caller(), "the role operator"));
        }
        let mut filter = EventFilter {
            event_type: Some("call".to_owned()),
            after: Some(after),
            limit: Some(EVENTS_AT_ONCE),
            ..events_of(session)
        };
        let mut steps = Vec::new();
        for _ in 0..MAX_EVENT_READS {
            let events = self.audit.read_more(cx, &filter).await?;
            filter.after = events.get(EVENTS_AT_ONCE as usize - 1).map(|last| last.id);
            steps.extend(
                events.into_iter().filter_map(|it| Some((TimelineStep::of_call(&it)?, it))),
            );
            if filter.after.is_none() || steps.len() > PAGE {
                break;
            }
        }
        steps.truncate(PAGE + 1);
        self.name_elements(session, &mut steps).await?;
        Ok(steps.into_iter().map(|(step, _)| step).collect())
    }

    /// A JPEG.
    pub async fn picture(
        &self,
        cx: &Context,
        StepPicture { number, moment }: StepPicture,
    ) -> Result<Vec<u8>, Failure> {
        let (session, _) = self.resolver.live_or_ended(cx).await?;
        let picture = self.store.step_picture(&session, number, moment).await;
        picture.map_err(unavailable)?.ok_or_else(|| {
            let message = "there is no such picture. Pictures go after --picture-retention.";
            Failure::new(Code::NotFound, message)
        })
    }

    /// The zip for Playwright's viewer, unless no step is recorded.
    pub async fn archive(&self, cx: &Context) -> Result<Option<Vec<u8>>, Failure> {
        let (session, live) = self.resolver.live_or_ended(cx).await?;
        if let Some(live) = &live {
            self.copier.copy(live).await;
        }
        let permit = ZIPPING.acquire().await.map_err(internal)?;
        let steps = self.whole_steps(&session).await?;
        let zip = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            (!steps.is_empty()).then(|| cloche_trace::archive(&session.id, &steps)).transpose()
        });
        zip.await.map_err(internal)?.map_err(internal)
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
}
