//! Holding a recipe for approval, and running it once approved.

use cloche_policy::{Kind, RequestClass};
use cloche_protocol::commands::{Consent, Decide, Perform, SiteStep};
use cloche_protocol::{Code, Delivery, Failure, HeldRequest, Hold, Reply};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::steps::Run;
use crate::driver::{Driver, Outcome, answer};
use crate::guard::{Cover, HeldRecipe, MAX_HELD_RECIPES};

/// Stands in an approval where a request's method would.
const METHOD: &str = "ACTION";

impl Driver {
    pub(in crate::driver) async fn perform(&mut self, recipe: Perform) -> Outcome {
        let is_permit = |held: &HeldRecipe| held.approved && held.recipe == recipe;
        let cover = match recipe.consent {
            Consent::Given(kind) => Some(kind),
            Consent::OnRepeat(kind) if self.policy.needs_approval(kind, RequestClass::Write) => {
                match self.browser.update(|state| state.guard.take_recipe(is_permit)) {
                    Some(held) => {
                        self.end_recipe(&held.id, Delivery::UNANSWERED);
                        Some(kind)
                    }
                    None => return self.hold_recipe(recipe, kind).await,
                }
            }
            Consent::Always(kind) => return self.hold_recipe(recipe, kind).await,
            Consent::ByRequest | Consent::OnRepeat(_) => None,
        };
        let mut run = Run::new(&recipe, &self.address(), Value::Null);
        let mut reply = self.run_covered(&mut run, cover).await?;
        reply.data["approved"] = cover.is_some().into();
        Ok(reply)
    }

    fn address(&self) -> String {
        self.browser
            .read(|state| state.active_tab().map(|tab| tab.page.url.clone()))
            .unwrap_or_default()
    }

    async fn run_covered(&mut self, run: &mut Run<'_>, kind: Option<Kind>) -> Outcome {
        let (tab, hosts) = (self.tab().await?.id, run.hosts.clone());
        self.browser
            .update(|state| state.guard.cover = kind.map(|kind| Cover { tab, hosts, kind }));
        let outcome = self.run_recipe(run).await;
        self.browser.update(|state| state.guard.cover = None);
        outcome.map_err(|failure| run.explain(failure))
    }

    /// Nothing is typed yet, since a site may send drafts.
    async fn hold_recipe(&mut self, recipe: Perform, kind: Kind) -> Outcome {
        let address = self.address();
        let run = Run::new(&recipe, &address, Value::Null);
        // Nobody is asked about a recipe that cannot begin.
        let mut post = Value::Null;
        if let Some(first) = recipe.steps.first() {
            post = self.await_step(&run, first).await.map_err(|it| run.explain(it))?.post;
        }
        if let Some((_, index)) = recipe.post.as_ref().filter(|_| post.is_null()) {
            post = self.seek(&run, None, true).await?.post;
            if post.is_null() {
                let problem = format!("the page has no post at index {index}. Read its posts.");
                return Err(Failure::new(Code::NotFound, problem));
            }
        }
        let page = (self.top().await?, address);
        let held = HeldRecipe {
            id: uuid::Uuid::new_v4().to_string(),
            kind: self.extras.risk.map_or(kind, |label| label.max(kind)),
            deadline: Instant::now() + self.policy.approvals.ttl.duration(),
            approved: false,
            recipe,
            page,
            post,
        };
        let mut hold = describe(&held);
        hold.id = self.browser.update(|state| {
            let all = state.guard.recipes();
            let is_same = |it: &&HeldRecipe| {
                (&it.recipe, &it.page, &it.post) == (&held.recipe, &held.page, &held.post)
            };
            if let Some(same) = all.iter().find(is_same) {
                return Ok(same.id.clone());
            }
            if all.len() >= MAX_HELD_RECIPES {
                let problem = format!("{MAX_HELD_RECIPES} site actions wait for approval already.");
                return Err(Failure::new(Code::LimitExceeded, problem));
            }
            let id = held.id.clone();
            all.push(held);
            Ok(id)
        })?;
        Err(self.offer_hold(hold, Reply::default()).await)
    }

    fn end_recipe(&self, hold: &str, delivery: Delivery) {
        self.browser.update(|state| state.guard.deliveries.end_hold(hold, delivery));
    }

    pub(in crate::driver) async fn decide_recipe(&mut self, decide: Decide) -> Outcome {
        let closed =
            |why: &str| Failure::new(Code::ApprovalClosed, format!("{why} Nothing was done."));
        let held = self.browser.update(|state| state.guard.take_recipe(|it| it.id == decide.hold));
        let held = held.ok_or_else(|| closed("the action has expired."))?;
        if !decide.send {
            return Ok(answer("The action was dropped.", Value::Null));
        }
        self.end_recipe(&decide.hold, Delivery::not_sent("the action could not begin"));
        self.policy.check_input()?;
        if matches!(held.recipe.consent, Consent::OnRepeat(_)) {
            self.end_recipe(&decide.hold, Delivery::unknown("it runs when the call is made again"));
            self.browser
                .update(|state| state.guard.recipes().push(HeldRecipe { approved: true, ..held }));
            self.notice("It is approved. Make the same call again, and it runs once.");
            return Ok(Reply::default());
        }
        if held.page != (self.top().await?, self.address()) {
            return Err(closed("the page that the approver saw was left. Ask again."));
        }
        let mut run = Run::new(&held.recipe, &held.page.1, held.post);
        let (Consent::Always(kind) | Consent::Given(kind) | Consent::OnRepeat(kind)) =
            held.recipe.consent
        else {
            return Err(closed("the action was not held."));
        };
        self.end_recipe(&decide.hold, Delivery::unknown("the action was cut short"));
        let outcome = self.run_covered(&mut run, Some(kind)).await;
        let gives_input = |step: &SiteStep| step.click.is_some() || step.r#type.is_some();
        let is_sent = !held.recipe.steps.iter().skip(run.done).any(gives_input);
        let delivery = match outcome.as_ref().map_err(|failure| (failure.code, &failure.message)) {
            _ if is_sent => Delivery::UNANSWERED,
            Err((
                Code::NotFound
                | Code::NotActionable
                | Code::BlockedByPolicy
                | Code::CaptchaDetected,
                cause,
            )) => Delivery::not_sent(cause.trim_end_matches('.')),
            _ => return outcome,
        };
        self.end_recipe(&decide.hold, delivery);
        outcome
    }
}

fn describe(HeldRecipe { id, recipe, kind, page: (_, address), post, .. }: &HeldRecipe) -> Hold {
    // A recipe that opens a page of its own does nothing on the one that is shown.
    let address = recipe.steps.first().and_then(|step| step.open.as_ref()).unwrap_or(address);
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
    Hold {
        id: id.clone(),
        kind: *kind,
        reason: format!("{} acts in an account's name.", recipe.name),
        action: recipe.name.clone(),
        origin: origin.unwrap_or_default(),
        request: HeldRequest {
            method: METHOD.to_owned(),
            url: address.clone(),
            body: Some(lines.join("\n")).filter(|body| !body.is_empty()),
            ..HeldRequest::default()
        },
        screenshot: None,
        for_approver: None,
        is_repeat: false,
    }
}
