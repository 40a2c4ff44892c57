//! Helpers for social and mail sites. A site is data, and its recipes run in the browser.
//!
//! ```text
//! site file + arguments --> Cloche.survey | Cloche.perform --held as a whole--> approval
//! ```

mod catalogue;
mod description;
mod loading;
mod login;

use std::collections::BTreeMap;

pub(crate) use catalogue::tools;
use cloche_policy::Kind;
use cloche_protocol::commands::{
    Batch, Consent, Navigate, PageInfo, Perform, Reading, Scroll, SiteStep, Survey,
};
use cloche_protocol::{Code, Command, Effect, Failure, SecretValue};
use cloche_sessions::Session;
use cloche_store::Event;
use description::Site;
pub use loading::Sites;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::audit::{Entry, effect};
use crate::outcome::{Outcome, session_page};
use crate::{Call, Tools};

/// What Auto Browser's profile has, null where the site does not say.
const PROFILE_FIELDS: &str = "username display_name bio followers following post_count avatar_url";

pub(crate) struct Errand {
    platform: Option<String>,
    task: Task,
    /// The errand was held, and is repeated with this approval.
    pub approval_id: Option<String>,
}

enum Task {
    Login(login::Credentials),
    /// Screens down, or up if below zero.
    Scroll(i32),
    Search(String),
    Posts(usize),
    Comments(usize),
    Profile,
    Act {
        verb: Verb,
        values: BTreeMap<String, String>,
        post_index: usize,
    },
}

#[derive(Clone, Copy)]
enum Verb {
    Post,
    Comment,
    Like,
    Follow,
    Unfollow,
    Repost,
    Dm,
}

impl Site {
    fn part<'a, T>(&self, name: &str, part: &'a Option<T>) -> Result<&'a T, Failure> {
        part.as_ref().ok_or_else(|| {
            let site = &self.name;
            Failure::invalid(format!(
                "the site {site} has no {name}. A file in --sites-dir can add it."
            ))
        })
    }

    fn recipe(&self, name: &str, steps: &[SiteStep], values: BTreeMap<String, String>) -> Perform {
        let whole = |step: &SiteStep| SiteStep {
            open: step.open.as_ref().map(|it| self.address(it)),
            ..step.clone()
        };
        Perform {
            name: format!("{name} on {}", self.name),
            hosts: self.hosts.clone().unwrap_or_default(),
            steps: steps.iter().map(whole).collect(),
            values,
            walls: self.walls.clone().unwrap_or_default(),
            ..Perform::default()
        }
    }

    fn survey(&self, reading: &Reading, limit: usize) -> Command {
        Survey { reading: reading.clone(), limit, walls: self.walls.clone().unwrap_or_default() }
            .into()
    }

    /// A search that is only an address gives no input, and so works under ReadOnly.
    fn searching(&self, query: &str) -> Result<Command, Failure> {
        Ok(match &self.part("search", &self.search)?[..] {
            [SiteStep { open: Some(open), .. }] => {
                let query = utf8_percent_encode(query, NON_ALPHANUMERIC).to_string();
                Navigate { url: self.address(open).replace("{query}", &query) }.into()
            }
            steps => self.recipe("search", steps, [("query".into(), query.into())].into()).into(),
        })
    }

    fn acting(
        &self,
        verb: Verb,
        values: BTreeMap<String, String>,
        index: usize,
    ) -> Result<Command, Failure> {
        let (name, steps, kind) = match verb {
            Verb::Post => ("post", &self.post, Kind::Post),
            Verb::Comment => ("comment", &self.comment, Kind::Post),
            Verb::Like => ("like", &self.like, Kind::Post),
            Verb::Repost => ("repost", &self.repost, Kind::Post),
            Verb::Dm => ("dm", &self.dm, Kind::Post),
            Verb::Follow => ("follow", &self.follow, Kind::AccountChange),
            Verb::Unfollow => ("unfollow", &self.unfollow, Kind::Destructive),
        };
        let steps = self.part(name, steps)?;
        let post = self.posts.clone().filter(|_| steps.iter().any(|step| step.in_post));
        let (post, consent) = (post.map(|posts| (posts, index)), Consent::Always(kind));
        Ok(Perform { post, consent, ..self.recipe(name, steps, values) }.into())
    }
}

fn scrolling(screens: i32, session: &Session) -> Command {
    let delta_y = Some(f64::from(session.viewport.height) * f64::from(screens.signum()));
    let screen = Command::from(Scroll { delta_y, ..Scroll::default() });
    Batch { steps: vec![screen; screens.unsigned_abs() as usize] }.into()
}

impl Tools {
    pub(crate) async fn run_errand(
        &self,
        Errand { platform, task, approval_id }: Errand,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = outcome.session.insert(self.existing_session(call, entry).await?).clone();
        let site = match &platform {
            Some(name) => self.settings.sites.named(name)?,
            None => {
                let look = Call { idempotency_key: None, ..call.clone() };
                self.drive(&session, PageInfo {}.into(), &look, outcome).await?;
                self.settings.sites.of_page(outcome.reply.page.as_ref().map_or("", |it| &it.url))?
            }
        };
        entry.detail("platform", &site.name);
        let earlier = std::mem::take(&mut outcome.reply);
        let is_profile = matches!(task, Task::Profile);
        let command = match task {
            Task::Login(credentials) => {
                outcome.reply.notices = earlier.notices;
                return self.log_in(&site, credentials, approval_id, call, entry, outcome).await;
            }
            Task::Scroll(screens) => scrolling(screens, &session),
            Task::Search(query) => site.searching(&query)?,
            Task::Posts(limit) => site.survey(site.part("posts", &site.posts)?, limit),
            Task::Comments(limit) => site.survey(site.part("comments", &site.comments)?, limit),
            Task::Profile => {
                let fields = site.part("profile", &site.profile)?.clone();
                site.survey(&Reading { fields, ..Reading::default() }, 1)
            }
            Task::Act { verb, values, post_index } => site.acting(verb, values, post_index)?,
        };
        outcome.reply.notices = earlier.notices;
        let is_survey = matches!(command, Command::Survey(_));
        entry.command(&command);
        match approval_id {
            Some(id) => self.execute_for(&id, &command, call, entry, outcome).await?,
            None => self.run_for_site(command, Vec::new(), call, entry, outcome).await?,
        }
        outcome.reply.opened_tabs.extend(earlier.opened_tabs);
        outcome.reply.downloads.extend(earlier.downloads);
        outcome.reply.blocked.extend(earlier.blocked);
        if is_survey {
            outcome.answer_with(if is_profile { profile(outcome) } else { outcome.data("items") });
        }
        Ok(())
    }

    async fn run_for_site(
        &self,
        command: Command,
        secrets: Vec<SecretValue>,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        command.check(&*self.policy_of(&session)?)?;
        if effect(&command) != Effect::Reads {
            entry.record_start().await?;
        }
        self.drive_with(&session, command, secrets, call, outcome).await
    }

    /// The browser has asked for a person already. This says where they are needed.
    pub(crate) fn point_to_takeover(
        &self,
        session: &Session,
        wall: Failure,
        call: &Call,
    ) -> Failure {
        let event = Event::new("takeover", "requested").by(&call.caller);
        self.store.note(event.in_session(&session.namespace, &session.policy, &session.id));
        let wait = match call.over_rest {
            true => format!("POST /sessions/{}/takeover with a timeout", session.id),
            false => "browser_request_human_takeover".to_owned(),
        };
        let message = format!(
            "{} A person must do this. Give them the link {} , wait for the \
             hand-back with {wait}, and then call again.",
            wall.message,
            session_page(call.link_base().unwrap_or_default(), &session.id),
        );
        Failure { code: Code::CaptchaDetected, message, ..wall }
    }
}

fn profile(outcome: &Outcome) -> Value {
    let page = outcome.reply.page.clone().unwrap_or_default();
    let mut fields = outcome.data("items")[0].as_object().cloned().unwrap_or_default();
    for name in PROFILE_FIELDS.split(' ') {
        fields.entry(name).or_insert(Value::Null);
    }
    fields.extend([
        ("page_title".to_owned(), json!(page.title)),
        ("url".to_owned(), json!(page.url)),
    ]);
    fields.into()
}
