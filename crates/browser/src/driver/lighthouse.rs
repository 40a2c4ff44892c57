//! `Cloche.lighthouse`.

use std::time::Duration;

use cloche_policy::{Target, web_url};
use cloche_protocol::commands::Lighthouse;
use cloche_protocol::{Code, Failure, Reply};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Driver, Outcome, answer};
use crate::lighthouse::{Installation, summarise};
use crate::raw::Role;
use crate::secrets::{Matter, refused_after_secret};
use crate::state::State;
use crate::text::{field, quote};

const DEADLINE: Duration = Duration::from_secs(180);

impl Driver {
    pub(super) async fn lighthouse(&mut self, asked: Lighthouse) -> Outcome {
        let installation = Installation::find()?;
        // The report cuts page text short, and a part of a secret cannot be scrubbed.
        if self.browser.read(|state| state.secrets.in_use()) {
            return Err(refused_after_secret("a report could show it", "Do without Lighthouse"));
        }
        let url = self.address_to_audit(asked.url).await?;
        let request = json!({ "url": url, "categories": asked.categories, "device": asked.device });
        let hindrance =
            |state: &State| state.control.refusal().or(Role::Lighthouse.check(state).err());
        let report = tokio::select! {
            report = installation.run(self.browser.clone(), &request) => report?,
            refusal = self.browser.until(hindrance) => return Err(refusal),
            () = sleep(DEADLINE) => {
                let message = format!("Lighthouse took over {DEADLINE:?}. Ask for fewer categories.");
                return Err(Failure::new(Code::Timeout, message));
            }
        };
        let report = self.browser.read(|state| state.redactor(Matter::Traffic)).json(report);
        if let Some(error) = report.get("runtimeError") {
            let cause = quote(field(error, "message"), 400);
            return Err(Failure::new(Code::NavigationFailed, format!("Lighthouse says {cause}.")));
        }
        let (text, data) = summarise(&report);
        let bytes = report.to_string().into_bytes();
        let file =
            self.browser.update(|state| state.files.capture("lighthouse", "json", &bytes))?;
        Ok(Reply { file: Some(file), ..answer(text, data) })
    }

    async fn address_to_audit(&self, given: Option<String>) -> Outcome<String> {
        let text = match given {
            Some(text) => text,
            // The address that we keep is redacted.
            None => {
                let tab = json!({ "targetId": self.browser.read(|state| state.active.clone()) });
                let ask =
                    self.browser.cdp.send_raw(crate::cdp::BROWSER, "Target.getTargetInfo", tab);
                let info: Value = ask.await.unwrap_or_default();
                let url =
                    Some(field(&info["targetInfo"], "url")).filter(|it| it.starts_with("http"));
                url.ok_or_else(|| Failure::invalid("no page is open. Give url."))?.to_owned()
            }
        };
        let invalid = |cause| Failure::invalid(format!("{cause}."));
        let url = web_url(&text).map_err(invalid)?;
        self.policy.route(&Target::of_url(&url).map_err(invalid)?, self.placement)?;
        self.policy.check_request("GET", &url)?;
        Ok(url.into())
    }
}
