//! What a site's file holds, and what it must keep to.

use std::collections::BTreeMap;

use cloche_policy::{HostPattern, Target, web_url};
use cloche_protocol::commands::{Match, Reading, SiteStep};
use serde::Deserialize;

const MAX_STEPS: usize = 20;
const ROLES: &str = "alert alertdialog application article banner blockquote button cell checkbox \
    columnheader combobox complementary contentinfo definition dialog feed figure form grid \
    gridcell group heading iframe img link list listbox listitem log main menu menubar menuitem \
    menuitemcheckbox menuitemradio navigation note option progressbar radio radiogroup region row \
    rowheader search searchbox slider spinbutton status switch tab table tablist tabpanel term \
    textbox toolbar tooltip tree treegrid treeitem";

type Steps = Option<Vec<SiteStep>>;

/// A file that mends a site leaves out what stays as it is.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Site {
    #[serde(skip)]
    pub name: String,
    pub url: Option<String>,
    pub hosts: Option<Vec<HostPattern>>,
    pub walls: Option<Vec<Match>>,
    pub login: Option<Login>,
    pub posts: Option<Reading>,
    pub comments: Option<Reading>,
    pub profile: Option<BTreeMap<String, Match>>,
    pub search: Steps,
    pub post: Steps,
    pub comment: Steps,
    pub like: Steps,
    pub follow: Steps,
    pub unfollow: Steps,
    pub repost: Steps,
    pub dm: Steps,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Login {
    pub steps: Vec<SiteStep>,
    /// This and `confirm` each run if the element of their first step shows.
    #[serde(default)]
    pub code: Vec<SiteStep>,
    #[serde(default)]
    pub confirm: Vec<SiteStep>,
    pub signed_in: Match,
    pub refused: Option<Match>,
}

impl Site {
    pub fn over(self, base: Self) -> Self {
        Self {
            name: self.name,
            url: self.url.or(base.url),
            hosts: self.hosts.or(base.hosts),
            walls: self.walls.or(base.walls),
            login: self.login.or(base.login),
            posts: self.posts.or(base.posts),
            comments: self.comments.or(base.comments),
            profile: self.profile.or(base.profile),
            search: self.search.or(base.search),
            post: self.post.or(base.post),
            comment: self.comment.or(base.comment),
            like: self.like.or(base.like),
            follow: self.follow.or(base.follow),
            unfollow: self.unfollow.or(base.unfollow),
            repost: self.repost.or(base.repost),
            dm: self.dm.or(base.dm),
        }
    }

    pub fn has_host_of(&self, address: &str) -> bool {
        let target = web_url(address).ok().and_then(|url| Target::of_url(&url).ok());
        target.is_some_and(|at| self.hosts.iter().flatten().any(|host| host.matches(&at.host)))
    }

    /// The address that a step opens.
    pub fn address(&self, open: &str) -> String {
        let base = self.url.as_deref().filter(|_| open.starts_with('/')).unwrap_or_default();
        format!("{}{open}", base.trim_end_matches('/'))
    }

    /// `is_generic`: it is for pages of no site, and so has no address of its own.
    pub fn check(&self, is_generic: bool) -> Result<(), String> {
        match &self.url {
            _ if is_generic
                && (self.url.is_some() || self.hosts.is_some() || self.login.is_some()) =>
            {
                return Err("this one is for any host, so it takes no url, hosts or login".into());
            }
            Some(url) if !url.contains("://") || !self.has_host_of(url) => {
                return Err(format!("url: {url:?} must be a whole address on one of hosts"));
            }
            None if !is_generic => return Err("url is missing, such as https://example.com".into()),
            _ => {}
        }
        let recipes: [(_, _, &[&str], _); 8] = [
            ("search", &self.search, &["query"], false),
            ("post", &self.post, &["text"], false),
            ("comment", &self.comment, &["text"], true),
            ("like", &self.like, &[], true),
            ("repost", &self.repost, &[], true),
            ("follow", &self.follow, &[], false),
            ("unfollow", &self.unfollow, &[], false),
            ("dm", &self.dm, &["recipient", "text"], false),
        ];
        for (name, steps, values, has_post) in recipes {
            let Some(steps) = steps else { continue };
            self.check_steps(name, steps, values, has_post)?;
            if has_post && (self.posts.is_none() || !steps[0].in_post) {
                return Err(format!("{name}: it needs posts, and inPost on its first step"));
            }
        }
        if let Some(Login { steps, code, confirm, signed_in, refused }) = &self.login {
            self.check_steps("login.steps", steps, &["username", "password"], false)?;
            let later: [(_, _, &[&str]); 2] =
                [("login.code", code, &["code"]), ("login.confirm", confirm, &[])];
            for (name, steps, values) in later.into_iter().filter(|it| !it.1.is_empty()) {
                self.check_steps(name, steps, values, false)?;
                steps[0].target().ok_or(format!("{name}: its first step cannot be open"))?;
            }
            check_matches("login", refused.iter().chain([signed_in]))?;
        }
        for (name, reading) in [("posts", &self.posts), ("comments", &self.comments)] {
            let Some(Reading { item, fields, .. }) = reading else { continue };
            let item = item.as_ref().ok_or(format!("{name}: item is missing"))?;
            check_matches(name, fields.values().chain([item]))?;
        }
        check_matches("profile", self.profile.iter().flat_map(BTreeMap::values))?;
        check_matches("walls", self.walls.iter().flatten())
    }

    fn check_steps(
        &self,
        name: &str,
        steps: &[SiteStep],
        values: &[&str],
        has_post: bool,
    ) -> Result<(), String> {
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(format!("{name}: it has {} steps. Give 1 to {MAX_STEPS}", steps.len()));
        }
        for (at, step) in steps.iter().enumerate() {
            let place = format!("{name}, step {}", at + 1);
            self.check_step(step, values, has_post)
                .map_err(|problem| format!("{place}: {problem}"))?;
            check_matches(&place, step.target())?;
        }
        let is_used = |value: &&&str| steps.iter().flat_map(names_in).any(|used| used == **value);
        match values.iter().find(|value| !is_used(value)) {
            Some(unused) => Err(format!("{name}: no step uses {{{unused}}}")),
            None => Ok(()),
        }
    }

    fn check_step(&self, step: &SiteStep, values: &[&str], has_post: bool) -> Result<(), String> {
        let SiteStep { open, click, r#type, expect, gone, text, submit, in_post, .. } = step;
        let verbs =
            [click, r#type, expect, gone].into_iter().flatten().count() + open.iter().count();
        let secret_in = |text: &String| text.contains("{password}") || text.contains("{code}");
        let problem = if verbs != 1 {
            "give one of open, click, type, expect and gone"
        } else if r#type.is_some() != text.is_some() || *submit && text.is_none() {
            "type needs text, and text and submit need type"
        } else if *in_post && !has_post {
            "only comment, like and repost take inPost"
        } else if open.as_ref().is_some_and(|open| !self.has_host_of(&self.address(open))) {
            "open takes a path that starts with /, or an address on one of hosts"
        } else if open.as_ref().is_some_and(secret_in) {
            "a password or a code can only be typed"
        } else if let Some(unknown) = names_in(step).find(|name| !values.contains(name)) {
            return Err(format!("{{{unknown}}} has no value here. There are {values:?}"));
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }
}

/// Each `{NAME}` in what a step opens or types.
fn names_in(step: &SiteStep) -> impl Iterator<Item = &str> {
    let parts = step.open.iter().chain(&step.text).flat_map(|text| text.split('{').skip(1));
    parts.filter_map(|part| Some(part.split_once('}')?.0))
}

fn check_matches<'a>(place: &str, all: impl IntoIterator<Item = &'a Match>) -> Result<(), String> {
    let with_outer = |inner| std::iter::successors(Some(inner), |it: &&Match| it.within.as_deref());
    for Match { role, name, text, css, .. } in all.into_iter().flat_map(with_outer) {
        if role.is_empty() && name.is_empty() && text.is_empty() && css.is_none() {
            return Err(format!("{place}: an element needs a role, a name, a text or css"));
        }
        if let Some(odd) = role.iter().find(|role| !ROLES.split(' ').any(|it| it == *role)) {
            return Err(format!("{place}: {odd:?} is no role. Spell it as a snapshot does"));
        }
    }
    Ok(())
}
