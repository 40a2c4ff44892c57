//! The helpers for social and mail sites.

use cloche_policy::secrets::placeholders;
use cloche_protocol::{Effect, Failure};
use cloche_services::inputs;
use cloche_services::sites::{
    Credentials, Listing, OnSite, SiteAction, SiteHelpers, SiteLogin, Verb,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::render::Text;
use crate::{Input, Tool};

pub(crate) type Action = Result<OnSite<SiteAction>, Failure>;

#[derive(Clone, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Down,
    Up,
}

inputs! {
    SignIn {
        /// x, instagram, linkedin or outlook
        platform: String,
        username: String,
        /// Or {{secret:NAME}}
        password: String,
        ..
        /// A seed, or {{totp:NAME}}
        totp_secret: String,
        /// Save the login under this name
        auth_profile: String,
    }
    Scrolling { .. direction: Direction, screens: usize, }
    Searching { query: String, .. platform: String, }
    Limited { .. limit: usize, platform: String, }
    OnPage { .. platform: String, }
    OnPost { .. post_index: usize, platform: String, }
    Posting { text: String, .. platform: String, }
    Commenting { text: String, .. post_index: usize, platform: String, }
    Messaging { recipient: String, text: String, .. platform: String, }
}

pub(super) fn tools() -> Vec<Tool> {
    let login = ("browser_social_login", "Sign in to a social or mail site.");
    let reading = |name, parse: fn(Limited) -> _| {
        Tool::new(name, Effect::Reads, parse, SiteHelpers::list, Text::json)
    };
    let profile = ("browser_social_profile", "Read the profile that the page shows.");
    let tools = [
        Tool::new(login, Effect::Acts, sign_in, SiteLogin::sign_in, Text::none),
        action("browser_social_search", "Search the site.", search).counts_as(Effect::Moves),
        action("browser_social_scroll", "Scroll the feed.", scroll).counts_as(Effect::Moves),
        reading(("browser_social_posts", "Read the page's posts."), posts),
        reading(("browser_social_comments", "Read the page's comments."), comments),
        Tool::new(profile, Effect::Reads, platform, SiteHelpers::profile, Text::json),
        action("browser_social_post", "Post, once a person approves.", post),
        action("browser_social_comment", "Comment on a post, once a person approves.", comment),
        action("browser_social_like", "Like a post, once a person approves.", like),
        action("browser_social_repost", "Repost a post, once a person approves.", repost),
        action(
            "browser_social_follow",
            "Follow the profile that the page shows, once a person approves.",
            follow,
        ),
        action(
            "browser_social_unfollow",
            "Unfollow the profile that the page shows, once a person approves.",
            unfollow,
        ),
        action("browser_social_dm", "Send a message, once a person approves.", message),
    ];
    tools.map(Tool::full).into()
}

fn action<A: Input>(name: &'static str, description: &'static str, parse: fn(A) -> Action) -> Tool {
    Tool::new((name, description), Effect::Acts, parse, SiteHelpers::act, Text::none)
}

fn number(name: &str, given: usize, least: usize, most: usize) -> Result<usize, Failure> {
    let problem = || Failure::invalid(format!("{name} is {given}. Use {least} to {most}."));
    (least..=most).contains(&given).then_some(given).ok_or_else(problem)
}

fn check_length(name: &str, text: &str, most: usize) -> Result<(), Failure> {
    let length = if text.trim().is_empty() { 0 } else { text.chars().count() };
    number(&format!("the length of {name}"), length, 1, most).map(drop)
}

fn check_public(name: &str, text: &str, most: usize) -> Result<(), Failure> {
    check_length(name, text, most)?;
    match placeholders(text).is_empty() {
        true => Ok(()),
        false => Err(Failure::invalid(format!("{name} cannot hold a secret. Take it out."))),
    }
}

pub(crate) fn sign_in(
    SignIn { platform, username, password, totp_secret, auth_profile }: SignIn,
) -> Result<Credentials, Failure> {
    check_length("username", &username, 500)?;
    check_length("password", &password, 5000)?;
    let totp_secret = totp_secret.filter(|seed| !seed.is_empty()).map(Into::into);
    Ok(Credentials { platform, username, password: password.into(), totp_secret, auth_profile })
}

pub(crate) fn search(Searching { query, platform }: Searching) -> Action {
    check_public("query", &query, 500)?;
    Ok(OnSite { platform, task: SiteAction::Search(query) })
}

pub(crate) fn scroll(Scrolling { direction, screens }: Scrolling) -> Action {
    let screens = number("screens", screens.unwrap_or(3), 1, 20)? as i32;
    let task =
        SiteAction::Scroll(if direction == Some(Direction::Up) { -screens } else { screens });
    Ok(OnSite { platform: None, task })
}

pub(crate) fn posts(asked: Limited) -> Result<OnSite<Listing>, Failure> {
    list(asked, Listing::Posts)
}

pub(crate) fn comments(asked: Limited) -> Result<OnSite<Listing>, Failure> {
    list(asked, Listing::Comments)
}

fn list(
    Limited { limit, platform }: Limited,
    task: fn(usize) -> Listing,
) -> Result<OnSite<Listing>, Failure> {
    Ok(OnSite { platform, task: task(number("limit", limit.unwrap_or(20), 1, 100)?) })
}

pub(crate) fn platform(OnPage { platform }: OnPage) -> Result<Option<String>, Failure> {
    Ok(platform)
}

pub(crate) fn post(it: Posting) -> Action {
    write(Verb::Post, it.platform, None, &[("text", it.text, 5000)])
}

pub(crate) fn comment(it: Commenting) -> Action {
    write(Verb::Comment, it.platform, it.post_index, &[("text", it.text, 5000)])
}

pub(crate) fn like(it: OnPost) -> Action {
    write(Verb::Like, it.platform, it.post_index, &[])
}

pub(crate) fn repost(it: OnPost) -> Action {
    write(Verb::Repost, it.platform, it.post_index, &[])
}

pub(crate) fn follow(it: OnPage) -> Action {
    write(Verb::Follow, it.platform, None, &[])
}

pub(crate) fn unfollow(it: OnPage) -> Action {
    write(Verb::Unfollow, it.platform, None, &[])
}

pub(crate) fn message(Messaging { recipient, text, platform }: Messaging) -> Action {
    write(Verb::Dm, platform, None, &[("recipient", recipient, 200), ("text", text, 5000)])
}

/// Each of `texts` has its name, and how long it may be.
fn write(
    verb: Verb,
    platform: Option<String>,
    index: Option<usize>,
    texts: &[(&str, String, usize)],
) -> Action {
    texts.iter().try_for_each(|(name, text, most)| check_public(name, text, *most))?;
    let values = texts.iter().map(|(name, text, _)| ((*name).to_owned(), text.clone())).collect();
    let post_index = number("post_index", index.unwrap_or_default(), 0, 99)?;
    Ok(OnSite { platform, task: SiteAction::Write { verb, values, post_index } })
}
