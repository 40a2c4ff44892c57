//! A session as a Playwright script.
//!
//! ```text
//! pod --acts, with each reply--> store --statements--> Python or TypeScript
//! ```

mod inputs;
mod language;
mod statements;

use std::collections::BTreeMap;

use cloche_protocol::acts::{Act, Deed};
use cloche_protocol::commands::ReadActs;
use cloche_protocol::{Code, Effect, Extras, Failure};
use cloche_sessions::Session;
pub use language::Language;
use serde_json::{Value, json};

use crate::arguments::inputs;
use crate::audit::{Entry, unavailable};
use crate::sessions::record_of;
use crate::tool::Request;
use crate::{Call, Form, Tool, Tools};

/// More than an honest browser sends, and more writes than it can cause at once.
const MAX_ACTS_AT_ONCE: usize = 256;
const MAX_ACT_BYTES: usize = 64 * 1024;
const MAX_WRITES: usize = 256;

inputs! {
    Export {
        ..
        language: Language,
    }
}

pub(crate) fn tools() -> Vec<Tool> {
    let request = |Export { language }| Ok(Request::ExportScript(language.unwrap_or_default()));
    let description = "The session so far as a Playwright script.";
    let alias = Form::new(request, |_, done| done.answer.clone()).alias("browser.export_script");
    vec![Tool::new("browser_export_script", description, Effect::Reads, request).full().form(alias)]
}

impl Tools {
    /// `session_id`, `script`, `language`, `event_count` and `action_count`.
    pub async fn export_script(&self, language: Language, call: &Call) -> Result<Value, Failure> {
        let mut entry = self.begin("sessions.export_script", call)?;
        let script = self.script_of(language, call, &mut entry).await;
        entry.finish(script)
    }

    pub(crate) async fn script_of(
        &self,
        language: Language,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Value, Failure> {
        let record = match (self.existing_session(call, entry).await, &call.session_id) {
            (Ok(session), _) => {
                self.keep_newest_acts(&session).await?;
                record_of(&session)
            }
            (Err(failure), Some(id)) if failure.code == Code::SessionNotFound => {
                self.ended(id, call).await.ok_or(failure)?
            }
            (Err(failure), _) => return Err(failure),
        };
        let kept = self.store.acts(&record).await.map_err(unavailable)?;
        let mut acts = in_order(&kept.acts);
        if let Some(last) = acts.last().filter(|_| kept.is_full) {
            acts.push(gap_beside(last, "all later steps, since a session keeps only so many"));
        }
        let is_action = |act: &&Act| {
            !matches!(act.deed, Deed::Start { .. } | Deed::Restore { .. } | Deed::Gap { .. })
        };
        Ok(json!({
            "session_id": record.id,
            "language": language,
            "script": statements::script(language, &record.id, &acts),
            "event_count": acts.len(),
            "action_count": acts.iter().filter(is_action).count(),
        }))
    }

    /// Another replica may still be writing them. A browser that has gone has no more to add.
    async fn keep_newest_acts(&self, session: &Session) -> Result<(), Failure> {
        let newest = self.ask_browser(session, &ReadActs {}.into(), &Extras::default()).await;
        self.store_acts(session, newest.map(|reply| reply.acts).unwrap_or_default()).await
    }

    /// Does not hold up the reply. Closing or suspending the session waits for it.
    pub(crate) fn keep_acts(&self, session: &Session, acts: Vec<Act>) {
        if acts.is_empty() {
            return;
        }
        let copies = self.uses.touch(session).copies;
        if copies.len() >= MAX_WRITES {
            return tracing::warn!(session = session.id, "the store is too slow to keep a step");
        }
        let (tools, session) = (self.clone(), session.clone());
        copies.spawn(async move {
            if tools.store_acts(&session, acts).await.is_err() {
                tracing::warn!(session = session.id, "a step is not kept for export");
            }
        });
    }

    async fn store_acts(&self, session: &Session, acts: Vec<Act>) -> Result<(), Failure> {
        let Some(endpoint) = session.endpoint.as_ref().filter(|_| !acts.is_empty()) else {
            return Ok(());
        };
        let as_json = |act: &Act| (act.number, json!(act).to_string().into_bytes());
        let acts = acts.iter().take(MAX_ACTS_AT_ONCE).map(as_json);
        let acts = acts.filter(|(_, json)| json.len() <= MAX_ACT_BYTES).collect();
        self.store.add_acts(&record_of(session), &endpoint.pod_id, acts).await.map_err(unavailable)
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
