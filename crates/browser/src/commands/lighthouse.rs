//! `Cloche.lighthouse`.

use std::time::Duration;

use cloche_policy::risk::{Evidence, Initiator, Source};
use cloche_policy::{Content, RequestClass, Target, web_url};
use cloche_protocol::commands::Lighthouse;
use cloche_protocol::outputs::LighthouseSummary;
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::driver::Call;
use crate::lighthouse::{Installation, summarise};
use crate::raw::Role;
use crate::secrets::{ContentKind, refused_after_secret};
use crate::state::State;
use crate::text::{field, quote};
use crate::{Done, Result};

const DEADLINE: Duration = Duration::from_secs(180);

pub async fn run(call: &mut Call<'_>, asked: &Lighthouse) -> Result<Done<LighthouseSummary>> {
    let browser = call.page.browser;
    let installation = Installation::find()?;
    // The report cuts page text short, and a part of a secret cannot be scrubbed.
    if browser.read(|state| state.secrets.in_use()) {
        return Err(refused_after_secret("a report could show it", "Do without Lighthouse"));
    }
    let url = address_to_audit(call, asked.url.clone()).await?;
    let request = json!({ "url": url, "categories": asked.categories, "device": asked.device });
    let hindrance = |state: &State| state.control.refusal().or(Role::Lighthouse.check(state).err());
    let report = tokio::select! {
        report = installation.run(browser.clone(), &request) => report?,
        refusal = browser.until(hindrance) => return Err(refusal),
        () = sleep(DEADLINE) => {
            let message = format!("Lighthouse took over {DEADLINE:?}. Ask for fewer categories.");
            return Err(Failure::new(Code::Timeout, message));
        }
    };
    let report = browser.redactor(ContentKind::Traffic).json(report);
    if let Some(error) = report.get("runtimeError") {
        let cause = quote(field(error, "message"), 400);
        return Err(Failure::new(Code::NavigationFailed, format!("Lighthouse says {cause}.")));
    }
    let (text, summary) = summarise(&report);
    let bytes = report.to_string().into_bytes();
    let file = browser.update(|state| state.files.capture("lighthouse", "json", &bytes))?;
    Ok(Done::new(text, summary).with_file(Some(file)))
}

async fn address_to_audit(call: &Call<'_>, given: Option<String>) -> Result<String> {
    let browser = call.page.browser;
    let text = match given {
        Some(text) => text,
        // The address that we keep is redacted.
        None => {
            let tab = json!({ "targetId": browser.read(|state| state.tabs.active.clone()) });
            let ask = browser.cdp.send_raw(crate::cdp::BROWSER, "Target.getTargetInfo", tab);
            let info: Value = ask.await.unwrap_or_default();
            let url = Some(field(&info["targetInfo"], "url")).filter(|it| it.starts_with("http"));
            url.ok_or_else(|| Failure::invalid("no page is open. Give url."))?.to_owned()
        }
    };
    let invalid = |cause| Failure::invalid(format!("{cause}."));
    let url = web_url(&text).map_err(invalid)?;
    call.page.policy.route(&Target::of_url(&url).map_err(invalid)?, call.binding.placement)?;
    let (content, source) = (&Content::of_address(&url), &Source::default());
    let request =
        Evidence { method: "GET", url: &url, content, source, initiator: Initiator::Agent };
    let flows =
        browser.update(|state| state.with_guard(|guard, cx| guard.check_address(&url, cx)))?;
    if call.page.policy.check_request(&request)? != RequestClass::Read || !flows.is_empty() {
        let problem = "opening that address would need approval, and Lighthouse cannot wait for one. Navigate to it first.";
        return Err(Failure::new(Code::BlockedByPolicy, problem));
    }
    Ok(url.into())
}
