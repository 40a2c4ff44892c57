//! A recipe's steps. Each runs as the command that an agent would send.

use std::collections::BTreeMap;
use std::time::Duration;

use cloche_policy::{HostPattern, Target};
use cloche_protocol::commands::{Click, Match, Navigate, Perform, SiteStep, Type};
use cloche_protocol::outputs::Performed;
use cloche_protocol::{Code, Failure, Report, Response, StepResult};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::hand_over;
use crate::driver::{Call, StepCommand, StepMode, dialog_open, held};
use crate::page::{Page, unless_gone};
use crate::text::quote;
use crate::{Done, Result};

const POLL: Duration = Duration::from_millis(100);
/// For what a site shows only at times. The step before it has settled by then.
const OPTIONAL_PATIENCE: Duration = Duration::from_secs(1);
/// With the time for one more navigation, the gateway is still waiting.
const RECIPE_DEADLINE: Duration = Duration::from_secs(60);

#[derive(Default, Deserialize)]
pub struct Sight {
    origin: String,
    captcha: Option<String>,
    /// The post's author, text and links.
    pub post: Value,
    count: usize,
    r#ref: Option<u64>,
    /// Its name, and its text.
    ending: Option<(String, String)>,
}

/// One run of a recipe.
pub struct Run<'a> {
    pub recipe: &'a Perform,
    pub hosts: Vec<HostPattern>,
    pub post: Value,
    /// How many of its steps are behind it.
    pub done: usize,
    typed: bool,
    deadline: Instant,
}

impl<'a> Run<'a> {
    pub fn new(recipe: &'a Perform, address: &str, post: Value) -> Self {
        let mut hosts = recipe.hosts.clone();
        if hosts.is_empty() {
            hosts.extend(
                target_of(address).and_then(|it| it.host.to_string().parse::<HostPattern>().ok()),
            );
        }
        let deadline = Instant::now() + RECIPE_DEADLINE;
        Self { recipe, hosts, post, done: 0, typed: false, deadline }
    }

    /// Names the step that failed.
    pub fn explain(&self, failure: Failure) -> Failure {
        Failure { message: format!("{}: {}", self.stopped(), failure.message), ..failure }
    }

    fn stopped(&self) -> String {
        let Perform { name, steps, .. } = self.recipe;
        let place = match steps.get(self.done) {
            Some(step) => format!("at step {} of {} ({})", self.done + 1, steps.len(), verb(step)),
            None => "after its last step".to_owned(),
        };
        format!("{name} stopped {place}")
    }
}

fn target_of(address: &str) -> Option<Target> {
    Target::of_url(&address.parse().ok()?).ok()
}

fn verb(step: &SiteStep) -> &'static str {
    match step {
        SiteStep { open: Some(_), .. } => "open",
        SiteStep { click: Some(_), .. } => "click",
        SiteStep { r#type: Some(_), .. } => "type",
        SiteStep { gone: Some(_), .. } => "gone",
        _ => "expect",
    }
}

/// In one pass, so that a value is never read as a name.
fn fill(template: &str, values: &BTreeMap<String, String>, encode: fn(&str) -> String) -> String {
    let mut parts = template.split('{');
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |whole, part| {
        match part.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            Some((value, rest)) => whole + &encode(value) + rest,
            None => whole + "{" + part,
        }
    })
}

fn mismatch(problem: String) -> Failure {
    let next =
        "Check that this is the right page and that it is signed in, or fix the site's file.";
    Failure::new(Code::NotFound, format!("{problem}. {next}"))
}

pub async fn run_recipe(call: &mut Call<'_>, run: &mut Run<'_>) -> Result<Response<Performed>> {
    let (recipe, mut report, mut ending) = (run.recipe, Report::default(), None);
    while let Some(step) = recipe.steps.get(run.done).filter(|_| ending.is_none()) {
        let mut sight = await_step(&mut call.page, run, step).await?;
        let target = sight.r#ref.map(|number| format!("e{number}"));
        let command: Option<Box<dyn StepCommand + Send>> = match (step, target) {
            (SiteStep { open: Some(address), .. }, _) => {
                let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
                Some(Box::new(Navigate { url: fill(address, &recipe.values, encode) }))
            }
            (_, None) => {
                ending = sight.ending.take();
                None
            }
            (SiteStep { click: Some(_), .. }, target) => {
                Some(Box::new(Click { target, ..Click::default() }))
            }
            (SiteStep { text: Some(text), submit, .. }, Some(target)) => {
                run.typed = true;
                let text = fill(text, &recipe.values, str::to_owned);
                Some(Box::new(Type { target, text, submit: *submit, ..Type::default() }))
            }
            _ => None,
        };
        if let Some(command) = command {
            let (response, was_delivered) = call.step(&*command, StepMode::Plain).await;
            report = match response.result {
                StepResult::Done(_) => response.report,
                StepResult::Held(hold) => {
                    let notices = vec![format!("{}.", run.stopped()).into()];
                    return Ok(held(*hold, Report { notices, ..response.report }));
                }
                // The page drew the element anew before it got the input.
                StepResult::Failed(it) if it.code == Code::StaleRef && !was_delivered => continue,
                StepResult::Failed(failure) => return Err(failure),
            };
        }
        run.done += 1;
    }
    let patience = Instant::now() + call.page.navigation_timeout();
    ending = ending.or(seek(&mut call.page, run, None, false).await?.ending);
    while ending.is_none() && !recipe.endings.is_empty() {
        if Instant::now() >= patience.min(run.deadline) {
            let awaited = Vec::from_iter(recipe.endings.iter().map(|(_, it)| it.to_string()));
            return Err(mismatch(format!("the page shows no {}", awaited.join(", and no "))));
        }
        sleep(POLL).await;
        ending = seek(&mut call.page, run, None, false).await?.ending;
    }
    Ok(Done { output: Performed { ending, typed: run.typed, approved: false }, report }.into())
}

/// Waits until the step can be done, is to be left out, or an ending shows in its place.
pub async fn await_step(page: &mut Page<'_>, run: &Run<'_>, step: &SiteStep) -> Result<Sight> {
    if Instant::now() >= run.deadline {
        let problem = format!("a recipe may take {RECIPE_DEADLINE:?}. Try again later.");
        return Err(Failure::new(Code::Timeout, problem));
    }
    let Some(target) = step.target() else { return Ok(Sight::default()) };
    let patience = if step.optional { OPTIONAL_PATIENCE } else { page.action_timeout() };
    let deadline = run.deadline.min(Instant::now() + patience);
    loop {
        let is_last_look = Instant::now() >= deadline;
        let sight = seek(page, run, Some(target), step.in_post).await?;
        let is_input = step.click.is_some() || step.r#type.is_some();
        let problem = match sight.count {
            0 if sight.origin.is_empty() => "the page keeps changing".to_owned(),
            0 if step.in_post && sight.post.is_null() => "the post is not on the page".to_owned(),
            0 if step.gone.is_some() || sight.ending.is_some() => return Ok(sight),
            0 if step.optional && is_last_look => return Ok(sight),
            0 => format!("the page has no {target}"),
            _ if step.gone.is_some() => format!("the page still has a {target}"),
            count @ 2.. if is_input && !target.first => {
                format!("the page has {count} of {target}, and only one may match")
            }
            _ => return check_host(run, &sight.origin).map(|()| sight),
        };
        if is_last_look {
            return Err(mismatch(problem));
        }
        sleep(POLL).await;
    }
}

/// Fails at a CAPTCHA.
pub async fn seek(
    page: &mut Page<'_>,
    run: &Run<'_>,
    target: Option<&Match>,
    in_post: bool,
) -> Result<Sight> {
    let Perform { post, walls, endings, values, .. } = run.recipe;
    let request = json!({
        "target": target,
        "post": post.as_ref().filter(|_| in_post),
        "identity": run.post,
        "walls": walls,
        "endings": endings,
        "values": values,
    });
    let browser = page.browser;
    let look = async {
        let top = page.top().await?;
        page.look::<Sight>(&top, "seek", request).await
    };
    let sight = tokio::select! {
        biased;
        refusal = browser.until(|state| state.control.refusal()) => return Err(refusal),
        (_, dialog) = browser.until(|state| state.modals.dialogs.front().cloned()) => {
            return Err(dialog_open(&dialog));
        }
        sight = look => sight.or_else(unless_gone)?,
    };
    match &sight.captcha {
        Some(captcha) => Err(hand_over(page, captcha)),
        None => Ok(sight),
    }
}

fn check_host(run: &Run, origin: &str) -> Result<()> {
    if target_of(origin).is_some_and(|at| run.hosts.iter().any(|host| host.matches(&at.host))) {
        return Ok(());
    }
    let problem =
        format!("{} is not among the site's hosts, so it got no input.", quote(origin, 200));
    Err(Failure::new(Code::BlockedByPolicy, problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_looks_like_a_name_stays_as_it_is() {
        let values = [("text", "{recipient} {"), ("recipient", "ann")];
        let values = values.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let filled = fill("{text}|{recipient}|{other}", &values, str::to_owned);
        assert_eq!(filled, "{recipient} {|ann|{other}");
    }
}
