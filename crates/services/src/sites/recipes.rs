//! The commands that a site's description comes to.

use std::collections::BTreeMap;

use cloche_policy::Kind;
use cloche_protocol::commands::{Consent, Navigate, Perform, Reading, SiteStep, Survey};
use cloche_protocol::{Command, Failure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::description::Site;

#[derive(Clone, Copy)]
pub enum Verb {
    Post,
    Comment,
    Like,
    Follow,
    Unfollow,
    Repost,
    Dm,
}

impl Site {
    pub(super) fn part<'a, T>(&self, name: &str, part: &'a Option<T>) -> Result<&'a T, Failure> {
        part.as_ref().ok_or_else(|| {
            let site = &self.name;
            Failure::invalid(format!(
                "the site {site} has no {name}. A file in --sites-dir can add it."
            ))
        })
    }

    pub(super) fn recipe(
        &self,
        name: &str,
        steps: &[SiteStep],
        values: BTreeMap<String, String>,
    ) -> Perform {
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

    pub(super) fn survey(&self, reading: &Reading, limit: usize) -> Command {
        Survey { reading: reading.clone(), limit, walls: self.walls.clone().unwrap_or_default() }
            .into()
    }

    /// A search that is only an address gives no input, and so works under ReadOnly.
    pub(super) fn searching(&self, query: &str) -> Result<Command, Failure> {
        Ok(match &self.part("search", &self.search)?[..] {
            [SiteStep { open: Some(open), .. }] => {
                let query = utf8_percent_encode(query, NON_ALPHANUMERIC).to_string();
                Navigate { url: self.address(open).replace("{query}", &query) }.into()
            }
            steps => self.recipe("search", steps, [("query".into(), query.into())].into()).into(),
        })
    }

    pub(super) fn acting(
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
