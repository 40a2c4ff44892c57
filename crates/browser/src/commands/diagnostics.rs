//! The commands of the Diagnostics grant. `crate::diagnostics` does their work.

use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use cloche_protocol::Report;
use cloche_protocol::commands::{
    CollectGarbage, Coverage, CpuProfile, HeapDiff, HeapSnapshot, ListScripts, PerformanceTrace,
    ReadScript, RecordAction, SearchScripts, WebVitals,
};

use super::in_range;
use crate::diagnostics::{Recorder, Renderer, heap, scripts, vitals};
use crate::driver::{Handler, Step};
use crate::page::Page;
use crate::text::ANSWER_BYTES;
use crate::{Done, Result};

const USUAL_SECONDS: usize = 60;
const MAX_SECONDS: usize = 300;

/// Their reports say it all.
macro_rules! diagnostics {
    ($($name:ident |$asked:pat_param, $page:ident| $report:expr;)*) => {$(
        impl Handler for $name {
            async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done> {
                let ($asked, $page) = (self, page);
                $report.map(Done::from)
            }
        }
    )*};
}

diagnostics! {
    HeapSnapshot |_, page| heap::snapshot(&answering_page(page).await?).await;
    HeapDiff |it, page| page.browser.read(|state| heap::difference(state, it));
    CollectGarbage |_, page| heap::collect_garbage(&answering_page(page).await?).await;
    CpuProfile |it, page| run_recorder(page, Recorder::Cpu, it.action, it.seconds).await;
    PerformanceTrace |it, page| run_recorder(page, Recorder::Trace, it.action, it.seconds).await;
    Coverage |it, page| run_recorder(page, Recorder::Coverage, it.action, it.seconds).await;
    WebVitals |_, page| vitals::measure(&answering_page(page).await?, &page.top().await?).await;
    ListScripts |it, page| scripts::list(&answering_page(page).await?, it, ANSWER_BYTES).await;
    ReadScript |it, page| scripts::read(&answering_page(page).await?, it, ANSWER_BYTES).await;
    SearchScripts |it, page| scripts::search(&answering_page(page).await?, it).await;
}

/// The watchdog deals with a page that hangs already. It would take a long capture for one.
async fn answering_page(page: &mut Page<'_>) -> Result<Renderer> {
    let session = page.top().await?.session;
    page.ask(&session, EvaluateParams::new("0")).await?;
    Ok(Renderer { browser: page.browser.clone(), session })
}

async fn run_recorder(
    page: &mut Page<'_>,
    recorder: Recorder,
    action: RecordAction,
    seconds: Option<usize>,
) -> Result<Report> {
    if action == RecordAction::Start {
        let seconds = in_range("seconds", seconds, USUAL_SECONDS, 1..=MAX_SECONDS)?;
        let length = Duration::from_secs(seconds as u64);
        return recorder.start(answering_page(page).await?, length).await;
    }
    // A loop is stopped first. The profile that shows it is still wanted.
    if let Some(session) = recorder.awaited_session(page.browser)
        && let Err(failure) = page.ask(&session, EvaluateParams::new("0")).await
    {
        page.browser.notice(format!("Before the recording ended, {}", failure.message));
    }
    recorder.stop(page.browser).await
}
