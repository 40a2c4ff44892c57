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
use cloche_protocol::acts::{Act, Deed};
use cloche_protocol::commands::ReadActs;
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
            let newest = self.client.control(&session, &ReadActs {}).await.records.acts;
            self.log.write(&session, newest).await?;
        }
        let kept = self.store.acts(&record).await.map_err(unavailable)?;
        let mut acts = in_order(&kept.acts);
        if let Some(last) = acts.last().filter(|_| kept.is_full) {
            acts.push(gap_beside(last, "all later steps, since a session keeps only so many"));
        }
        let is_action = |act: &&Act| {
            !matches!(act.deed, Deed::Start { .. } | Deed::Restore { .. } | Deed::Gap { .. })
        };
        Ok(Script {
            script: statements::script(language, &record.id, &acts),
            session_id: record.id,
            language,
            event_count: acts.len(),
            action_count: acts.iter().filter(is_action).count(),
        })
    }
}

fn gap_beside(act: &Act, what: &str) -> Act {
    Act { deed: Deed::Gap { what: what.to_owned() }, ..act.clone() }
}

/// Says where a browser's numbers show that some were lost.
fn in_order(kept: &[(String, Vec<u8>)]) -> Vec<Act> {
    let mut browsers = BTreeMap::<_, Vec<Act>>::new();
    for (browser, json) in kept {
        browsers.entry(browser).or_default().extend(serde_json::from_slice::<Act>(json).ok());
    }
    let mut all = Vec::new();
    for mut acts in browsers.into_values() {
        acts.sort_by_key(|act| act.number);
        let (mut whole, mut last) = (Vec::new(), 0);
        for act in acts {
            if act.number.saturating_sub(last) > 1 {
                whole.push(gap_beside(&act, "steps that were lost before they were stored"));
            }
            last = act.number;
            whole.push(act);
        }
        whole.sort_by_key(|act| act.at);
        all.push(whole);
    }
    all.sort_by_key(|acts| acts.first().map(|act| act.at));
    all.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_approval_keeps_its_place_and_a_lost_step_is_said() {
        let kept = |browser: &str, number, at, deed| {
            let act = Act { number, at, tab: Default::default(), deed };
            (browser.to_owned(), serde_json::to_vec(&act).unwrap())
        };
        let all = [
            kept("a", 2, 40, Deed::NewTab),
            kept("b", 3, 15, Deed::Forward),
            kept("b", 1, 10, Deed::Reload),
            kept("b", 2, 20, Deed::Back),
        ];
        let deeds = Vec::from_iter(in_order(&all).into_iter().map(|act| act.deed));
        let expected = matches!(
            deeds[..],
            [Deed::Reload, Deed::Forward, Deed::Back, Deed::Gap { .. }, Deed::NewTab]
        );
        assert!(expected, "{deeds:?}");
    }
}
