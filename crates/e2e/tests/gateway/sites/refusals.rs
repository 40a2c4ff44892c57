//! Under Confirm and ReadOnly, at a wall, and on pages that do not match.

use serde_json::{Value, json};

use super::witness::PASSWORD;
use super::{Stage, login};
use crate::get;

#[track_caller]
fn assert_says((status, answer): (u16, Value), expected: u16, words: &str) {
    let message = answer["error"]["message"].as_str().unwrap_or_default();
    assert!(status == expected && message.contains(words), "{status} {answer}");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_approval_covers_one_action_on_the_page_and_the_post_that_were_shown() {
    let stage = Stage::start("confirm").await;
    let (x, second) = (&stage.sites[0], json!({ "post_index": 1 }));
    let with = |mut body: Value, approval: &Value| {
        body["approval_id"] = approval["id"].clone();
        body
    };

    let approval = stage.approve("login", login("x", PASSWORD)).await;
    assert!(!approval.to_string().contains(PASSWORD) && x.take(0).await.is_empty());
    stage.ok("login", with(login("x", PASSWORD), &approval)).await;
    assert_eq!(x.take(3).await, ["user ada", &format!("password {PASSWORD}"), "code CODE"]);

    // A newer post moves the approved one down. A rule lists the request of a repost.
    stage.visit(&format!("{}/ann", x.url)).await;
    let approval = stage.approve("like", second.clone()).await;
    stage.gateway.ok(&stage.id, "browser_click", json!({ "target": "#news" })).await;
    assert_says(
        stage.social("repost", with(second.clone(), &approval)).await,
        403,
        "another action",
    );
    stage.ok("like", with(second.clone(), &approval)).await;
    assert_eq!(x.take(1).await, ["like"]);
    stage.acts(x, "repost", json!({ "post_index": 2 }), &["repost"]).await;
    stage.acts(x, "comment", json!({ "post_index": 2, "text": "Yes" }), &["comment Yes"]).await;
    let by_hand = json!({ "target": "aside button" });
    stage.gateway.fails(&stage.id, "browser_click", by_hand, "approval_required").await;

    let (_, held) = stage.social("follow", json!({})).await;
    let reject = format!("POST /approvals/{}/reject", held["approval"]["id"].as_str().unwrap());
    assert_eq!(stage.gateway.rest(&reject, json!({})).await.0, 200);
    assert_says(stage.execute(&held["approval"]).await, 409, "was rejected");
    let approval = stage.approve("follow", json!({})).await;
    stage.visit(&format!("{}/ann2", x.url)).await;
    assert_says(stage.execute(&approval).await, 409, "was left");
    assert_eq!(x.take(0).await, [""; 0]);

    let mismatch = "unfollow on x stopped at step 1 of 2 (click): the page has no button named \"Following @*\"";
    assert_says(stage.social("unfollow", json!({})).await, 404, mismatch);
    stage.visit(&format!("http://localhost:{}/ann", x.port())).await;
    assert_says(
        stage.social("follow", json!({ "platform": "x" })).await,
        403,
        "not among the site's hosts",
    );
    assert_eq!(stage.ok("posts", Value::Null).await[1]["author"], "@bob");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wall_goes_to_a_person_and_read_only_lets_a_site_be_read_and_no_more() {
    let mut stage = Stage::start("allow").await;
    let x = &stage.sites[0];
    assert_says(
        stage.social("login", login("x", "wrong-password-1")).await,
        400,
        "Wrong password!",
    );
    assert_says(
        stage.social("login", login("myspace", PASSWORD)).await,
        400,
        "linkedin, outlook, x",
    );
    assert_says(stage.social("post", json!({ "text": "{{secret:mine}}" })).await, 400, "a secret");
    let no_seed = json!({ "platform": "x", "username": "ada", "password": PASSWORD });
    assert_says(stage.social("login", no_seed).await, 409, "no totp_secret was given");
    x.take(4).await;

    let suspect = json!({ "platform": "x", "username": "suspect", "password": PASSWORD });
    let (status, wall) = stage.social("login", suspect).await;
    assert_eq!(wall["error"]["code"], "captcha_detected");
    assert_says((status, wall), 409, &format!("{}/ui/sessions/{} ", stage.gateway.url, stage.id));
    assert_eq!(x.take(1).await, ["user suspect"]);
    let session = get(&stage.gateway, &format!("/sessions/{}", stage.id)).await;
    assert!(session["takeover"].to_string().contains("Verify you are human"), "{session}");

    stage.id = stage
        .gateway
        .open(json!({ "policy": "readonly", "start_url": format!("{}/ann", x.url) }))
        .await;
    let text = json!({ "text": "No" });
    let acts = [
        ("like", json!({})),
        ("follow", json!({})),
        ("post", text),
        ("login", login("x", PASSWORD)),
    ];
    for (name, body) in acts {
        assert_says(stage.social(name, body).await, 403, "ReadOnly");
    }
    let scrolled = stage.ok("scroll", json!({ "screens": 1 })).await;
    assert_eq!(scrolled["action"], "scroll_feed");
    assert!(
        stage.gateway.ok(&stage.id, "browser_social_posts", json!({})).await.contains("First bell")
    );
    stage.ok("search", json!({ "query": "bells" })).await;
    assert_eq!(x.take(0).await, [""; 0]);
}
