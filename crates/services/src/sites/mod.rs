//! Helpers for social and mail sites. A site is data, and its recipes run in the browser.
//!
//! ```text
//! site file + arguments --> Cloche.survey | Cloche.perform --held as a whole--> approval
//! ```

mod description;
mod loading;
mod login;
mod recipes;

use std::collections::BTreeMap;
use std::sync::Arc;

use cloche_protocol::commands::{Batch, PageInfo, Reading, Scroll};
use cloche_protocol::outputs::SiteItems;
use cloche_protocol::{Command, Failure};
use cloche_sessions::Session;
use description::Site;
pub use loading::Sites;
pub use login::{Credentials, SignedIn, SiteLogin};
pub use recipes::Verb;
use serde_json::Value;

use crate::approvals::HeldWrites;
use crate::pages::{Execution, Pages};
use crate::reply::when_done;
use crate::sessions::SessionResolver;
use crate::{Context, Reply};

/// What Auto Browser's profile has, null where the site does not say.
const PROFILE_FIELDS: &str = "username display_name bio followers following post_count avatar_url";

/// A post, a comment or a profile, with the fields that its site's file names.
pub type Item = serde_json::Map<String, Value>;

/// With no platform, the site is that of the page.
pub struct OnSite<T> {
    pub platform: Option<String>,
    pub task: T,
}

pub enum SiteAction {
    /// Screens down, or up if below zero.
    Scroll(i32),
    Search(String),
    Write {
        verb: Verb,
        values: BTreeMap<String, String>,
        post_index: usize,
    },
}

pub enum Listing {
    Posts(usize),
    Comments(usize),
}

pub struct SiteHelpers {
    pub(crate) sites: Arc<Sites>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) pages: Arc<Pages>,
    pub(crate) writes: Arc<HeldWrites>,
}

fn scrolling(screens: i32, session: &Session) -> Command {
    let delta_y = Some(f64::from(session.viewport.height) * f64::from(screens.signum()));
    let screen = Command::from(Scroll { delta_y, ..Scroll::default() });
    Batch { steps: vec![screen; screens.unsigned_abs() as usize] }.into()
}

impl SiteHelpers {
    pub async fn act(
        &self,
        cx: &Context,
        OnSite { platform, task }: OnSite<SiteAction>,
    ) -> Result<Reply<Value>, Failure> {
        let command = |site: &Site, session: &Session| match task {
            SiteAction::Scroll(screens) => Ok(scrolling(screens, session)),
            SiteAction::Search(query) => site.searching(&query),
            SiteAction::Write { verb, values, post_index } => site.acting(verb, values, post_index),
        };
        self.run(cx, platform, command).await
    }

    pub async fn list(
        &self,
        cx: &Context,
        OnSite { platform, task }: OnSite<Listing>,
    ) -> Result<Reply<Vec<Item>>, Failure> {
        let command = |site: &Site, _: &Session| match task {
            Listing::Posts(limit) => Ok(site.survey(site.part("posts", &site.posts)?, limit)),
            Listing::Comments(limit) => {
                Ok(site.survey(site.part("comments", &site.comments)?, limit))
            }
        };
        Ok(self.run(cx, platform, command).await?.typed().map(|SiteItems { items }| items))
    }

    pub async fn profile(
        &self,
        cx: &Context,
        platform: Option<String>,
    ) -> Result<Reply<Item>, Failure> {
        let command = |site: &Site, _: &Session| {
            let fields = site.part("profile", &site.profile)?.clone();
            Ok(site.survey(&Reading { fields, ..Reading::default() }, 1))
        };
        Ok(self.run(cx, platform, command).await?.typed().and_then(|SiteItems { items }, reply| {
            let page = reply.report.page.clone().unwrap_or_default();
            let mut profile: Item =
                PROFILE_FIELDS.split(' ').map(|name| (name.into(), Value::Null)).collect();
            profile.extend(items.into_iter().take(1).flatten());
            profile.extend([
                ("page_title".into(), page.title.into()),
                ("url".into(), page.url.into()),
            ]);
            Ok(profile)
        }))
    }

    async fn run(
        &self,
        cx: &Context,
        platform: Option<String>,
        command: impl FnOnce(&Site, &Session) -> Result<Command, Failure>,
    ) -> Result<Reply<Value>, Failure> {
        let session = self.resolver.of(cx).await?;
        let (site, earlier) = match &platform {
            Some(name) => (self.sites.named(name)?, Default::default()),
            None => {
                let (_, seen) = when_done!(
                    self.pages.execute(cx, &session, Execution::internal(PageInfo {})).await
                );
                (
                    self.sites.of_page(seen.report.page.as_ref().map_or("", |it| &it.url))?,
                    seen.report,
                )
            }
        };
        cx.audit().detail("platform", &site.name);
        let command = command(&site, &session)?;
        cx.audit().command(&command);
        let mut reply = match &cx.call.approval_id {
            Some(id) => self.writes.execute_for(cx, &session, id, &command).await?,
            None => self.pages.check_and_execute(cx, &session, Execution::of(command)).await?,
        };
        reply.report.opened_tabs.extend(earlier.opened_tabs);
        reply.report.downloads.extend(earlier.downloads);
        reply.report.blocked.extend(earlier.blocked);
        Ok(reply.after(earlier.notices))
    }
}
