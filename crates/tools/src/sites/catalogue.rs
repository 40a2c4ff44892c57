//! The site helpers as tools and as Auto Browser's routes.

use cloche_policy::secrets::placeholders;
use cloche_protocol::{Effect, Failure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::login::Credentials;
use super::{Errand, Task, Verb};
use crate::arguments::inputs;
use crate::catalogue::acted;
use crate::outcome::Outcome;
use crate::tool::{Request, Shape};
use crate::{Arguments, Form, Tool};

type Parsed = Result<Request, Failure>;

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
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
    Listing { .. limit: usize, platform: String, }
    OnPage { .. platform: String, }
    OnPost { .. post_index: usize, platform: String, }
    Posting { text: String, .. platform: String, }
    Commenting { text: String, .. post_index: usize, platform: String, }
    Messaging { recipient: String, text: String, .. platform: String, }
}

pub(crate) fn tools() -> Vec<Tool> {
    macro_rules! helpers {
        ($($method:literal $name:literal $effect:ident $text:literal, $request:expr, $shape:expr;)*) => {
            vec![$(helper(
                (concat!("browser_social_", $name), concat!($method, " /sessions/{id}/social/", $name)),
                (concat!($text, "."), $text),
                Effect::$effect,
                $request,
                $shape,
            )),*]
        };
    }
    helpers! {
        "POST" "login" Acts "Sign in to a social or mail site", sign_in, signed_in;
        "POST" "search" Moves "Search the site", search, |_, done| acted("search_page", done);
        "POST" "scroll" Moves "Scroll the feed", scroll, |_, done| acted("scroll_feed", done);
        "GET" "posts" Reads "Read the page's posts", |it: Listing| list(it, Task::Posts), read;
        "GET" "comments" Reads "Read the page's comments", |it: Listing| list(it, Task::Comments), read;
        "GET" "profile" Reads "Read the profile that the page shows",
            |it: OnPage| errand(it.platform, Task::Profile), read;
        "POST" "post" Acts "Post, once a person approves",
            |it: Posting| act(Verb::Post, it.platform, None, &[("text", it.text, 5000)]),
            |_, done| acted("social_post", done);
        "POST" "comment" Acts "Comment on a post, once a person approves",
            |it: Commenting| act(Verb::Comment, it.platform, it.post_index, &[("text", it.text, 5000)]),
            |_, done| acted("social_comment", done);
        "POST" "like" Acts "Like a post, once a person approves",
            |it: OnPost| act(Verb::Like, it.platform, it.post_index, &[]),
            |_, done| acted("social_like", done);
        "POST" "repost" Acts "Repost a post, once a person approves",
            |it: OnPost| act(Verb::Repost, it.platform, it.post_index, &[]),
            |_, done| acted("social_repost", done);
        "POST" "follow" Acts "Follow the profile that the page shows, once a person approves",
            |it: OnPage| act(Verb::Follow, it.platform, None, &[]),
            |_, done| acted("social_follow", done);
        "POST" "unfollow" Acts "Unfollow the profile that the page shows, once a person approves",
            |it: OnPage| act(Verb::Unfollow, it.platform, None, &[]),
            |_, done| acted("social_unfollow", done);
        "POST" "dm" Acts "Send a message, once a person approves", message,
            |_, done| acted("social_dm", done);
    }
}

fn helper<I: DeserializeOwned + JsonSchema + 'static>(
    (name, route): (&'static str, &'static str),
    (description, summary): (&'static str, &'static str),
    effect: Effect,
    request: fn(I) -> Parsed,
    shape: Shape,
) -> Tool {
    let form = Form::new(request, shape).route(route, summary);
    Tool::new(name, description, effect, request).full().form(form)
}

fn errand(platform: Option<String>, task: Task) -> Parsed {
    Ok(Request::Site(Box::new(Errand { platform, task, approval_id: None })))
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

fn sign_in(SignIn { platform, username, password, totp_secret, auth_profile }: SignIn) -> Parsed {
    check_length("username", &username, 500)?;
    check_length("password", &password, 5000)?;
    let totp_secret = totp_secret.filter(|seed| !seed.is_empty()).map(Into::into);
    let credentials =
        Credentials { username, password: password.into(), totp_secret, auth_profile };
    errand(Some(platform), Task::Login(credentials))
}

fn search(Searching { query, platform }: Searching) -> Parsed {
    check_public("query", &query, 500)?;
    errand(platform, Task::Search(query))
}

fn scroll(Scrolling { direction, screens }: Scrolling) -> Parsed {
    let screens = number("screens", screens.unwrap_or(3), 1, 20)? as i32;
    errand(None, Task::Scroll(if direction == Some(Direction::Up) { -screens } else { screens }))
}

fn list(Listing { limit, platform }: Listing, task: fn(usize) -> Task) -> Parsed {
    errand(platform, task(number("limit", limit.unwrap_or(20), 1, 100)?))
}

fn message(Messaging { recipient, text, platform }: Messaging) -> Parsed {
    act(Verb::Dm, platform, None, &[("recipient", recipient, 200), ("text", text, 5000)])
}

/// Each of `texts` has its name, and how long it may be.
fn act(
    verb: Verb,
    platform: Option<String>,
    index: Option<usize>,
    texts: &[(&str, String, usize)],
) -> Parsed {
    texts.iter().try_for_each(|(name, text, most)| check_public(name, text, *most))?;
    let values = texts.iter().map(|(name, text, _)| ((*name).to_owned(), text.clone())).collect();
    let post_index = number("post_index", index.unwrap_or_default(), 0, 99)?;
    errand(platform, Task::Act { verb, values, post_index })
}

fn read(_: &Arguments, outcome: &Outcome) -> Value {
    outcome.answer.clone()
}

fn signed_in(_: &Arguments, outcome: &Outcome) -> Value {
    let mut json = outcome.json(outcome.answer.clone());
    json["action"] = "social_login".into();
    json["after"] = json!(outcome.reply.page);
    json
}
