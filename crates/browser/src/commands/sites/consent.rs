//! Holding a recipe for approval, and running it once approved.

use std::time::Instant;

use cloche_guard::{ApprovedScope, HeldSiteAction, ShownPage};
use cloche_policy::{Kind, RequestClass};
use cloche_protocol::commands::{Consent, Decide, Perform, SiteStep};
use cloche_protocol::outputs::{Empty, Performed};
use cloche_protocol::{
    Advice, Code, Delivery, Failure, HeldRequest, Hold, Notice, Report, Response,
};
use serde_json::{Value, json};

use super::steps::{Run, await_step, run_recipe, seek};
use crate::driver::{Call, held, illustrate};
use crate::page::Page;
use crate::state::{Document, State};
use crate::{Done, Result};

pub async fn perform(call: &mut Call<'_>, recipe: &Perform) -> Result<Response<Performed>> {
    let approved = match recipe.consent {
        Consent::Given(kind) => Some(kind),
        Consent::OnRepeat(kind) if call.page.policy.needs_approval(kind, RequestClass::Write) => {
            let take =
                |state: &mut State| state.guard.site_actions.take_approval(recipe, Instant::now());
            let Some(hold) = call.page.browser.update(take) else {
                return hold_recipe(call, recipe.clone(), kind).await;
            };
            call.page.browser.update(|state| state.guard.end_hold(&hold, Delivery::UNANSWERED));
            Some(kind)
        }
        Consent::Always(kind) => return hold_recipe(call, recipe.clone(), kind).await,
        Consent::ByRequest | Consent::OnRepeat(_) => None,
    };
    let mut run = Run::new(recipe, &active_url(&call.page), Value::Null);
    let response = run_approved(call, &mut run, approved).await?;
    Ok(response.map(|output| Performed { approved: approved.is_some(), ..output }))
}

fn active_url(page: &Page<'_>) -> String {
    let url = page.browser.read(|state| state.tabs.active_tab().map(|tab| tab.page.url.clone()));
    url.unwrap_or_default()
}

async fn shown_page(page: &mut Page<'_>) -> Result<ShownPage> {
    let Document { frame, id, .. } = page.top().await?;
    Ok(ShownPage { frame, document: id, url: active_url(page) })
}

async fn run_approved(
    call: &mut Call<'_>,
    run: &mut Run<'_>,
    kind: Option<Kind>,
) -> Result<Response<Performed>> {
    let browser = call.page.browser;
    let (tab, hosts) = (call.page.tab().await?.id, run.hosts.clone());
    let scope = kind.map(|kind| ApprovedScope { tab, hosts, kind });
    browser.update(|state| state.guard.site_actions.running = scope);
    let outcome = run_recipe(call, run).await;
    browser.update(|state| state.guard.site_actions.running = None);
    outcome.map_err(|failure| run.explain(failure))
}

/// Nothing is typed yet, since a site may send drafts.
async fn hold_recipe(
    call: &mut Call<'_>,
    recipe: Perform,
    kind: Kind,
) -> Result<Response<Performed>> {
    let browser = call.page.browser;
    let address = active_url(&call.page);
    let run = Run::new(&recipe, &address, Value::Null);
    // Nobody is asked about a recipe that cannot begin.
    let mut post = Value::Null;
    if let Some(first) = recipe.steps.first() {
        post = await_step(&mut call.page, &run, first).await.map_err(|it| run.explain(it))?.post;
    }
    if let Some((_, index)) = recipe.post.as_ref().filter(|_| post.is_null()) {
        post = seek(&mut call.page, &run, None, true).await?.post;
        if post.is_null() {
            let problem = format!("the page has no post at index {index}. Read its posts.");
            return Err(Failure::new(Code::NotFound, problem));
        }
    }
    let waiting = HeldSiteAction {
        id: browser.update(|state| state.guard.new_hold_id()),
        kind: call.extras.risk.map_or(kind, |label| label.max(kind)),
        deadline: Instant::now() + call.page.policy.approvals.ttl.duration(),
        page: ShownPage { url: address, ..shown_page(&mut call.page).await? },
        recipe,
        post,
    };
    let mut hold = describe(&waiting);
    hold.id = browser.update(|state| state.guard.site_actions.hold(waiting, Instant::now()))?;
    Ok(held(illustrate(&mut call.page, hold).await, Report::default()))
}

pub async fn decide_recipe(call: &mut Call<'_>, decide: &Decide) -> Result<Response<Empty>> {
    let browser = call.page.browser;
    let end = |delivery| browser.update(|it| it.guard.end_hold(&decide.hold, delivery));
    let closed = |why: &str| Failure::new(Code::ApprovalClosed, format!("{why} Nothing was done."));
    let held = browser.update(|state| state.guard.site_actions.take(&decide.hold, Instant::now()));
    let held = held.ok_or_else(|| closed("the action has expired."))?;
    if !decide.send {
        return Ok(Done::new("The action was dropped.", Empty {}).into());
    }
    end(Delivery::not_sent("the action could not begin"));
    call.page.policy.check_input()?;
    if matches!(held.recipe.consent, Consent::OnRepeat(_)) {
        end(Delivery::unknown("it runs when the call is made again"));
        browser.update(|state| state.guard.site_actions.approve_repeat(held));
        browser.notice(Notice::advising("It is approved.", Advice::RepeatCall));
        return Ok(Done::<Empty>::default().into());
    }
    if held.page != shown_page(&mut call.page).await? {
        return Err(closed("the page that the approver saw was left. Ask again."));
    }
    let mut run = Run::new(&held.recipe, &held.page.url, held.post);
    let (Consent::Always(kind) | Consent::Given(kind) | Consent::OnRepeat(kind)) =
        held.recipe.consent
    else {
        return Err(closed("the action was not held."));
    };
    end(Delivery::unknown("the action was cut short"));
    let outcome = run_approved(call, &mut run, Some(kind)).await.map(|it| it.map(|_| Empty {}));
    let gives_input = |step: &SiteStep| step.click.is_some() || step.r#type.is_some();
    let is_sent = !held.recipe.steps.iter().skip(run.done).any(gives_input);
    let delivery = match outcome.as_ref().map_err(|failure| (failure.code, &failure.message)) {
        _ if is_sent => Delivery::UNANSWERED,
        Err((
            Code::NotFound | Code::NotActionable | Code::BlockedByPolicy | Code::CaptchaDetected,
            cause,
        )) => Delivery::not_sent(cause.trim_end_matches('.')),
        _ => return outcome,
    };
    end(delivery);
    outcome
}

fn describe(HeldSiteAction { id, recipe, kind, page, post, .. }: &HeldSiteAction) -> Hold {
    // A recipe that opens a page of its own does nothing on the one that is shown.
    let address = recipe.steps.first().and_then(|step| step.open.as_ref()).unwrap_or(&page.url);
    let origin = url::Url::parse(address).map(|url| url.origin().ascii_serialization());
    let mut lines = Vec::new();
    if let Some(text) = post[1].as_str() {
        lines.push(format!("The post, by {}: {}", post[0], json!(text)));
    }
    // The text comes last, and only it spans lines, so that it cannot pass for another part.
    let short =
        recipe.values.iter().filter(|(name, _)| !["text", "password"].contains(&name.as_str()));
    lines.extend(short.map(|(name, value)| format!("The {name}: {}", json!(value))));
    lines.extend(recipe.values.get("text").map(|text| format!("The text:\n{text}")));
    let request = HeldRequest {
        method: HeldRequest::ACTION.to_owned(),
        url: address.clone(),
        body: Some(lines.join("\n")).filter(|body| !body.is_empty()),
        ..HeldRequest::default()
    };
    let reason = format!("{} acts in an account's name.", recipe.name);
    Hold {
        action: recipe.name.clone(),
        origin: origin.unwrap_or_default(),
        ..Hold::new(id.clone(), *kind, reason, request)
    }
}
