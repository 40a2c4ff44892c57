//! Opening an address, going through the history, and reloading.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
    StopLoadingParams,
};
use cloche_policy::secrets::placeholders;
use cloche_policy::{Target, web_url};
use cloche_protocol::{Code, Failure};
use tokio::time::{Instant, timeout};

use super::{Driver, Outcome};
use crate::state::Frame;
use crate::text::{field, quote};

/// A page that is being left gets this long to answer before its script is stopped.
const PARTING_DEADLINE: Duration = Duration::from_secs(2);

impl Driver {
    /// The proxy would refuse it too, but the tab would lose its page to an error page first.
    pub(super) fn check_address(&self, address: &str) -> Outcome<String> {
        if !placeholders(address).is_empty() {
            return Err(Failure::invalid("only browser_navigate takes a secret in an address."));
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
        self.policy.route(&target, self.placement)?;
        Ok(url.into())
    }

    pub(super) async fn navigate(&mut self, address: &str) -> Outcome {
        let (url, _offer) = self.offer_login(address).await?;
        let session = self.prepare_to_leave().await?;
        let sent = self.browser.cdp.send(&session, NavigateParams::new(&url));
        let answer = timeout(self.navigation_timeout(), sent)
            .await
            .map_err(|_| self.give_up_loading())??;
        let reply = self.finish().await?;
        let url = self.browser.read(|state| state.redact(&url));
        let downloaded = answer["isDownload"] == true;
        match field(&answer, "errorText") {
            error if error.is_empty() || downloaded => Ok(reply),
            "net::ERR_ABORTED" => Err(Failure::new(
                Code::NavigationFailed,
                format!("{} gave no page, so the tab stayed where it was.", quote(&url, 300)),
            )),
            error => Err(Failure::new(
                Code::NavigationFailed,
                format!("{} did not load: {error}.", quote(&url, 300)),
            )),
        }
    }

    pub(super) async fn reload(&mut self) -> Outcome {
        let session = self.prepare_to_leave().await?;
        self.expect_revisit();
        self.ask(&session, ReloadParams::default()).await?;
        self.finish().await
    }

    pub(super) async fn travel(&mut self, steps: isize) -> Outcome {
        let session = self.prepare_to_leave().await?;
        let history = self.ask(&session, GetNavigationHistoryParams {}).await?;
        let index = history["currentIndex"]
            .as_u64()
            .and_then(|now| (now as usize).checked_add_signed(steps));
        // The blank page that a tab starts with is no place to go back to.
        let entry = index
            .map(|index| &history["entries"][index])
            .filter(|entry| entry["url"] != "about:blank");
        let Some(id) = entry.and_then(|entry| entry["id"].as_i64()) else {
            let direction = if steps < 0 { "earlier" } else { "later" };
            return Err(Failure::new(Code::NotFound, format!("this tab has no {direction} page.")));
        };
        self.expect_revisit();
        self.ask(&session, NavigateToHistoryEntryParams::new(id)).await?;
        self.finish().await
    }

    fn expect_revisit(&self) {
        self.browser.update(|state| {
            state.guard.claim.iter_mut().for_each(|claim| claim.revisits = true);
            state.frames.get_mut(&state.active).map(|main| main.asked = Some(Instant::now()))
        });
    }

    /// A looping page would hold up its successor, which often shares its process.
    async fn prepare_to_leave(&mut self) -> Outcome<String> {
        let tab = self.tab().await?;
        if self.browser.read(|state| state.frames.get(&tab.id).is_some_and(Frame::awaits_response))
        {
            self.ask(&tab.session, StopLoadingParams {}).await?;
        }
        if !tab.crashed
            && !self
                .answers_within(&tab.session, PARTING_DEADLINE.max(self.action_timeout() / 5))
                .await
        {
            self.stop_hung_page(&tab.session).await;
        }
        self.begin_anew().await?;
        self.delivered = true;
        Ok(tab.session)
    }
}
