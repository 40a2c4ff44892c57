//! A session as a Playwright script.
//!
//! ```text
//! browser --steps, with each response--> store --statements--> Python or TypeScript
//! ```

mod inputs;
mod language;
mod log;
mod statements;

use std::collections::BTreeMap;
use std::sync::Arc;

use cloche_protocol::Failure;
use cloche_protocol::commands::ReadRecording;
use cloche_protocol::recording::{RecordedAction, RecordedStep};
use cloche_sessions::BrowserClient;
use cloche_store::Store;
pub use language::Language;
pub(crate) use log::StepLog;

use crate::sessions::SessionResolver;
use crate::{Context, Reply, unavailable};

crate::inputs! { Export { .. language: Language, } }

crate::outputs! {
    Script {
        session_id: String,
        language: Language,
        script: String,
        event_count: usize,
        action_count: usize,
    }
}

pub struct Scripts {
    pub(crate) store: Store,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) log: Arc<StepLog>,
}

impl Scripts {
    pub async fn export(
        &self,
        cx: &Context,
        Export { language }: Export,
    ) -> Result<Reply<Script>, Failure> {
        Ok(Reply::done(self.script(cx, language.unwrap_or_default()).await?, None))
    }

    pub async fn script(&self, cx: &Context, language: Language) -> Result<Script, Failure> {
        let (record, live) = self.resolver.live_or_ended(cx).await?;
        if let Some(session) = live {
            // Another replica may still be writing them. A browser that has gone has no more to add.
            let newest = self.client.control(&session, &ReadRecording {}).await.records.steps;
            self.log.write(&session, newest).await?;
        }
        let kept = self.store.recorded_steps(&record).await.map_err(unavailable)?;
        let mut steps = in_order(&kept.steps);
        if let Some(last) = steps.last().filter(|_| kept.is_full) {
            steps.push(gap_beside(last, "all later steps, since a session keeps only so many"));
        }
        let is_action = |step: &&RecordedStep| {
            !matches!(
                step.action,
                RecordedAction::Start { .. }
                    | RecordedAction::Restore { .. }
                    | RecordedAction::Gap { .. }
            )
        };
        Ok(Script {
            script: statements::script(language, &record.id, &steps),
            session_id: record.id,
            language,
            event_count: steps.len(),
            action_count: steps.iter().filter(is_action).count(),
        })
    }
}

fn gap_beside(step: &RecordedStep, what: &str) -> RecordedStep {
    RecordedStep { action: RecordedAction::Gap { what: what.to_owned() }, ..step.clone() }
}

/// Says where a browser's numbers show that some were lost.
fn in_order(kept: &[(String, Vec<u8>)]) -> Vec<RecordedStep> {
    let mut browsers = BTreeMap::<_, Vec<RecordedStep>>::new();
    for (browser, json) in kept {
        browsers
            .entry(browser)
            .or_default()
            .extend(serde_json::from_slice::<RecordedStep>(json).ok());
    }
    let mut all = Vec::new();
    for mut steps in browsers.into_values() {
        steps.sort_by_key(|step| step.number);
        let (mut whole, mut last) = (Vec::new(), 0);
        for step in steps {
            if step.number.saturating_sub(last) > 1 {
                whole.push(gap_beside(&step, "steps that were lost before they were stored"));
            }
            last = step.number;
            whole.push(step);
        }
        whole.sort_by_key(|step| step.at);
        all.push(whole);
    }
    all.sort_by_key(|steps| steps.first().map(|step| step.at));
    all.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_approval_keeps_its_place_and_a_lost_step_is_said() {
        let kept = |browser: &str, number, at, action| {
            let step = RecordedStep { number, at, tab: Default::default(), action };
            (browser.to_owned(), serde_json::to_vec(&step).unwrap())
        };
        let all = [
            kept("a", 2, 40, RecordedAction::NewTab),
            kept("b", 3, 15, RecordedAction::Forward),
            kept("b", 1, 10, RecordedAction::Reload),
            kept("b", 2, 20, RecordedAction::Back),
        ];
        let actions = Vec::from_iter(in_order(&all).into_iter().map(|step| step.action));
        let expected = matches!(
            actions[..],
            [
                RecordedAction::Reload,
                RecordedAction::Forward,
                RecordedAction::Back,
                RecordedAction::Gap { .. },
                RecordedAction::NewTab
            ]
        );
        assert!(expected, "{actions:?}");
    }
}
