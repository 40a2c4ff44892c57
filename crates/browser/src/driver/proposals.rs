//! Asking a person before a command runs, or before a page loads again, and going on after.

use cloche_guard::{Context, Guard, Proposal, Subject};
use cloche_policy::{AllowRule, Flow, Site, Target};
use cloche_protocol::commands::{Decide, Reload, RequestAccess};
use cloche_protocol::outputs::Empty;
use cloche_protocol::{Code, Command, Delivery, Failure, Hold, Report, Response, StepResult};
use serde_json::{Value, json};
use url::Url;

use super::approval::{held, illustrate};
use super::handler::{StepCommand, as_step};
use super::step::Step;
use super::{Call, StepMode};
use crate::guard::describe_proposal;
use crate::page::Page;
use crate::secrets::ContentKind;
use crate::state::Document;
use crate::text::{clip, quote};
use crate::trace::shown_arguments;
use crate::{Done, Result, respond};

const MAX_HOSTS: usize = 30;

/// Each of these stops a step that would disclose. [`hold_command`] then asks about it.
impl Step<'_> {
    pub fn check_address(&mut self, address: &str) -> Result<()> {
        let Ok(url) = Url::parse(address) else { return Ok(()) };
        self.check_flows(|guard, cx| guard.check_address(&url, cx))
    }

    pub fn check_sites(&mut self, sites: &[Site]) -> Result<()> {
        self.check_flows(|guard, cx| guard.check_sites(sites, cx))
    }

    /// With no document, the active tab's own.
    pub fn check_document(&mut self, document: Option<&Document>) -> Result<()> {
        let (tab, is_input) =
            (self.page.browser.read(|state| state.tabs.active.clone()), self.gives_input);
        let frame = document.map_or(&tab, |document| &document.frame);
        self.check_flows(|guard, cx| guard.check_frame(&tab, frame, is_input, cx))
    }

    fn check_flows(
        &mut self,
        check: impl FnOnce(&mut Guard, &Context) -> Result<Vec<Flow>>,
    ) -> Result<()> {
        if self.can_disclose {
            self.closed_flows = self.page.browser.update(|state| state.with_guard(check))?;
        }
        match self.closed_flows.is_empty() {
            true => Ok(()),
            false => {
                Err(Failure::new(Code::ApprovalRequired, "this would disclose what was read."))
            }
        }
    }
}

pub(super) async fn hold_command(
    step: &mut Step<'_>,
    step_command: &dyn StepCommand,
) -> Result<Hold> {
    let (method, params) = (step_command.method(), step_command.params());
    let command = serde_json::from_value(json!({ "method": method, "params": params }));
    let command = command.map_err(|_| Failure::new(Code::Internal, "this step cannot be held."))?;
    let extras =
        cloche_protocol::Extras { call_id: None, standing: None, ..step.extras.clone() }.into();
    let subject =
        Subject::Command { command, extras, flows: std::mem::take(&mut step.closed_flows) };
    let mut hold = propose(&mut step.page, subject, step.intent.verb).await?;
    // Nothing is typed yet, so nothing is known to be a password.
    if hold.request.body.is_some() && has_password_field(&mut step.page).await {
        let redactor = step.page.browser.redactor(ContentKind::Traffic);
        hold.request.body = Some(shown_arguments(method, params, &redactor).to_string());
    }
    Ok(hold)
}

async fn has_password_field(page: &mut Page<'_>) -> bool {
    if page.browser.read(|state| !state.modals.dialogs.is_empty()) {
        return true;
    }
    for document in page.every_document() {
        if page.call(&document, "hasPasswordField", Value::Null).await.unwrap_or(true) {
            return true;
        }
    }
    false
}

/// `why` is what the agent did, or says.
pub(super) async fn propose(page: &mut Page<'_>, subject: Subject, why: &str) -> Result<Hold> {
    let (browser, tab) = (page.browser, page.tab().await?);
    let proposal = browser
        .update(|state| state.with_guard(|guard, cx| guard.propose(&tab.id, subject, cx)))?;
    let mut hold = illustrate(page, describe_proposal(&proposal, &tab.page.url, why)).await;
    let redactor = browser.redactor(ContentKind::Traffic);
    hold.request.url = redactor.clipped(&hold.request.url, 2000);
    hold.request.body = hold.request.body.map(|body| redactor.clipped(&body, 60 * 1024));
    Ok(hold)
}

pub(super) async fn request_access(
    call: &mut Call<'_>,
    asked: &RequestAccess,
) -> Result<Response<Empty>> {
    let (policy, placement) = (call.page.policy, call.binding.placement);
    if !(1..=MAX_HOSTS).contains(&asked.hosts.len()) {
        return Err(Failure::invalid(format!(
            "hosts has {} items. Give 1 to {MAX_HOSTS}.",
            asked.hosts.len()
        )));
    }
    let mut hosts = Vec::new();
    for text in &asked.hosts {
        // A whole address, and a host as a refusal names it, are taken too.
        let target = cloche_policy::web_url(text)
            .and_then(|url| Target::of_url(&url))
            .or_else(|_| text.parse());
        let rule =
            target.as_ref().map(AllowRule::for_target).or_else(|_| text.parse::<AllowRule>());
        let rule = rule.map_err(|cause| Failure::invalid(format!("hosts: {cause}.")))?;
        let is_open = |port: &u16| {
            let target = format!("{}:{port}", rule.host).parse();
            target.is_ok_and(|it| {
                policy.route(&it, placement).is_ok() && policy.check_opening(&it).is_ok()
            })
        };
        if !rule.ports.as_slice().iter().all(is_open) && !hosts.contains(&rule) {
            policy.check_access_request(&rule, placement)?;
            hosts.push(rule);
        }
    }
    if hosts.is_empty() {
        return Ok(Done::new("Those hosts are open already.", Empty {}).into());
    }
    let why = format!("ask for access: {}", quote(&clip(&asked.reason, 500), 600));
    Ok(held(propose(&mut call.page, Subject::Hosts(hosts), &why).await?, Report::default()))
}

/// Does what was approved.
pub(super) async fn carry_out(
    call: &mut Call<'_>,
    Decide { hold, remember, .. }: &Decide,
) -> Result<Response> {
    let browser = call.page.browser;
    let Proposal { tab, subject, .. } =
        browser.update(|state| state.with_guard(|guard, cx| guard.approve(hold, *remember, cx)))?;
    let end = |delivery| browser.update(|state| state.guard.end_hold(hold, delivery));
    let (command, extras) = match subject {
        Subject::Hosts(_) => {
            end(Delivery::UNANSWERED);
            let text = "The hosts are open. Open the page, or load it again.";
            return Ok(respond::<Decide>(Ok(Done::new(text, Empty {}))));
        }
        Subject::Needs(_) => (Command::from(Reload {}), Default::default()),
        Subject::Command { command, extras, .. } => (*command, *extras),
    };
    command
        .check(call.page.policy)
        .inspect_err(|_| end(Delivery::not_sent("the policy has narrowed")))?;
    let step = as_step(&command).ok_or_else(|| Failure::new(Code::Internal, "that is no step."))?;
    browser.update(|state| state.tabs.active = tab);
    let (response, is_delivered) = call.with_extras(&extras).step(step, StepMode::Plain).await;
    end(match &response.result {
        StepResult::Failed(failure) if !is_delivered => {
            Delivery::not_sent(failure.message.trim_end_matches('.'))
        }
        _ => Delivery::UNANSWERED,
    });
    Ok(response)
}
