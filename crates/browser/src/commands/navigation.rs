//! Opening an address, going through the history, and reloading.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
    StopLoadingParams,
};
use cloche_policy::secrets::placeholders;
use cloche_policy::{Target, web_url};
use cloche_protocol::commands::{Back, Forward, Navigate, PageInfo, Reload};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Advice, Binding, Code, Failure};
use tokio::time::{Instant, timeout};

use super::secrets::offer_login;
use crate::driver::{Handler, Intent, Step, StepKind, Targets, opening};
use crate::page::Page;
use crate::state::{Frame, can_be_asked_for};
use crate::text::{field, quote};
use crate::{Done, Result};

/// A page that is being left gets this long to answer before its script is stopped.
const PARTING_DEADLINE: Duration = Duration::from_secs(2);

impl Handler for Navigate {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        navigate(step, &self.url).await
    }

    fn intent(&self) -> Intent {
        Intent { verb: "open an address", ..Intent::of_kind(StepKind::Leave) }
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![opening(&self.url)])
    }
}

impl Handler for Back {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        travel(step, -1).await
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Leave)
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Back])
    }
}

impl Handler for Forward {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        travel(step, 1).await
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Leave)
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Forward])
    }
}

impl Handler for PageInfo {
    async fn run(self, _: &mut Step<'_>) -> Result<Done> {
        Ok(Done::default())
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Status)
    }
}

impl Handler for Reload {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let session = prepare_to_leave(step).await?;
        expect_revisit(&step.page);
        step.page.ask(&session, ReloadParams::default()).await?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Leave)
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Reload])
    }
}

/// The proxy would refuse it too, but the tab would lose its page to an error page first.
pub fn check_address(binding: &Binding, address: &str) -> Result<String> {
    if !placeholders(address).is_empty() {
        return Err(Failure::invalid(
            "only a navigation takes a secret in an address. Open the tab, and then navigate.",
        ));
    }
    let url = web_url(address).map_err(|error| {
        let names_scheme = url::Url::parse(address)
            .is_ok_and(|url| !url.scheme().contains('.') && url.scheme() != "localhost");
        Failure::new(
            if names_scheme { Code::BlockedByPolicy } else { Code::InvalidArgument },
            format!("{error}"),
        )
    })?;
    let target = Target::of_url(&url).map_err(|error| Failure::invalid(error.to_string()))?;
    let Binding { policy, placement, .. } = binding;
    policy.route(&target, *placement).map_err(|refusal| Failure {
        advice: can_be_asked_for(binding, &target).then_some(Advice::RequestAccess),
        ..refusal.into()
    })?;
    policy.check_opening(&target)?;
    Ok(url.into())
}

pub async fn navigate(step: &mut Step<'_>, address: &str) -> Result<Done> {
    let browser = step.page.browser;
    let (url, _offer) = offer_login(step, address).await?;
    step.check_address(&url)?;
    let session = prepare_to_leave(step).await?;
    let sent = browser.cdp.send(&session, NavigateParams::new(&url));
    let answer = timeout(step.page.navigation_timeout(), sent)
        .await
        .map_err(|_| step.page.give_up_loading())??;
    let done = step.finish().await?;
    let url = browser.read(|state| state.secrets.redact(&url));
    let what = match field(&answer, "errorText") {
        error if error.is_empty() || answer["isDownload"] == true => return Ok(done),
        "net::ERR_ABORTED" => "gave no page, so the tab stayed where it was".to_owned(),
        error => format!("did not load: {error}"),
    };
    Err(Failure::new(Code::NavigationFailed, format!("{} {what}.", quote(&url, 300))))
}

async fn travel(step: &mut Step<'_>, steps: isize) -> Result<Done> {
    let session = prepare_to_leave(step).await?;
    let history = step.page.ask(&session, GetNavigationHistoryParams {}).await?;
    let index =
        history["currentIndex"].as_u64().and_then(|now| (now as usize).checked_add_signed(steps));
    // The blank page that a tab starts with is no place to go back to.
    let entry =
        index.map(|index| &history["entries"][index]).filter(|entry| entry["url"] != "about:blank");
    let Some(id) = entry.and_then(|entry| entry["id"].as_i64()) else {
        let direction = if steps < 0 { "earlier" } else { "later" };
        return Err(Failure::new(Code::NotFound, format!("this tab has no {direction} page.")));
    };
    expect_revisit(&step.page);
    step.page.ask(&session, NavigateToHistoryEntryParams::new(id)).await?;
    step.finish().await
}

fn expect_revisit(page: &Page<'_>) {
    page.browser.update(|state| {
        state.guard.action.iter_mut().for_each(|cause| cause.revisits = true);
        state.tabs.frames.get_mut(&state.tabs.active).map(|main| main.asked = Some(Instant::now()))
    });
}

/// A looping page would hold up its successor, which often shares its process.
async fn prepare_to_leave(step: &mut Step<'_>) -> Result<String> {
    let (tab, page) = (step.page.tab().await?, &step.page);
    if page.browser.read(|state| state.tabs.frames.get(&tab.id).is_some_and(Frame::awaits_response))
    {
        page.ask(&tab.session, StopLoadingParams {}).await?;
    }
    let patience = PARTING_DEADLINE.max(page.action_timeout() / 5);
    if !tab.crashed && !page.answers_within(&tab.session, patience).await {
        page.stop_hung_page(&tab.session).await;
    }
    step.begin_anew().await?;
    step.delivered = true;
    Ok(tab.session)
}
