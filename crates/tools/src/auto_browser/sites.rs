//! The forms of the helpers for social and mail sites.

use cloche_protocol::PageState;
use cloche_services::outputs;
use cloche_services::sites::{SignedIn, SiteHelpers, SiteLogin};

use super::actions::acted;
use super::{Form, form};
use crate::Input;
use crate::catalogue::sites::{self, Action};
use crate::catalogue::{find, spec_of};

outputs! {
    SignInReply {
        #[serde(flatten)]
        signed_in: SignedIn,
        action: &'static str,
        after: Option<PageState>,
    }
}

pub(super) fn forms() -> Vec<Form> {
    let login = form(
        spec_of("browser_social_login"),
        sites::sign_in,
        SiteLogin::sign_in,
        |_, signed_in, it| {
            it.in_session(SignInReply {
                signed_in,
                action: "social_login",
                after: it.reply.report.page.clone(),
            })
        },
    );
    let list = |tool, parse: fn(sites::Limited) -> _| {
        form(spec_of(tool), parse, SiteHelpers::list, |_, items, _| items)
    };
    let profile = form(
        spec_of("browser_social_profile"),
        sites::platform,
        SiteHelpers::profile,
        |_, profile, _| profile,
    );
    let forms = [
        ("POST /sessions/{id}/social/login", login),
        (
            "POST /sessions/{id}/social/search",
            action("browser_social_search", "search_page", sites::search),
        ),
        (
            "POST /sessions/{id}/social/scroll",
            action("browser_social_scroll", "scroll_feed", sites::scroll),
        ),
        ("GET /sessions/{id}/social/posts", list("browser_social_posts", sites::posts)),
        ("GET /sessions/{id}/social/comments", list("browser_social_comments", sites::comments)),
        ("GET /sessions/{id}/social/profile", profile),
        (
            "POST /sessions/{id}/social/post",
            action("browser_social_post", "social_post", sites::post),
        ),
        (
            "POST /sessions/{id}/social/comment",
            action("browser_social_comment", "social_comment", sites::comment),
        ),
        (
            "POST /sessions/{id}/social/like",
            action("browser_social_like", "social_like", sites::like),
        ),
        (
            "POST /sessions/{id}/social/repost",
            action("browser_social_repost", "social_repost", sites::repost),
        ),
        (
            "POST /sessions/{id}/social/follow",
            action("browser_social_follow", "social_follow", sites::follow),
        ),
        (
            "POST /sessions/{id}/social/unfollow",
            action("browser_social_unfollow", "social_unfollow", sites::unfollow),
        ),
        ("POST /sessions/{id}/social/dm", action("browser_social_dm", "social_dm", sites::message)),
    ];
    let route = |(line, form): (_, Form)| {
        let summary =
            find(form.declaration.spec.name).map_or("", |it| it.description.trim_end_matches('.'));
        form.repeatable().route(line, summary)
    };
    forms.map(route).into()
}

fn action<A: Input + Clone>(tool: &str, name: &'static str, parse: fn(A) -> Action) -> Form {
    form(spec_of(tool), parse, SiteHelpers::act, move |_, _, it| acted(name, it))
}
