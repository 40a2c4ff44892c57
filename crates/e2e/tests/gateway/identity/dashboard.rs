//! The dashboard in a real browser. `tests/dashboard/person.js` plays the person.

mod deciding;
mod jobs;
mod sessions;
mod truth;
mod walkthrough;

use cloche_testkit::{node, printed};
use serde_json::{Value, json};

use super::provider::Provider;
use super::tenants::{CHECKOUT, Tenants};
use super::{ok, send, status};

const HOSTILE: &str = "<form method=post accept-charset=utf-8 action=/sink/note>
    <input type=hidden name=text value='<img src=x onerror=alert(1)> &#x202e;txet'>
    <button id=next>&lt;img src=x onerror=alert(1)&gt;</button></form>";

/// Plays a scene to its end, and gives what it printed.
pub async fn person(scene: &str, gateway: &str, details: &[&str]) -> String {
    let said = printed(node("dashboard/person.js").args([scene, gateway]).args(details)).await;
    said.trim().to_owned()
}

async fn approval(tenants: &Tenants, id: &str) -> Value {
    ok(&tenants.gateway, "agent", &format!("GET /approvals/{id}"), Value::Null).await
}

#[tokio::test]
async fn a_person_signs_in_and_approves_a_held_payment_from_the_inbox() {
    let tenants = Tenants::start();
    let session = tenants.open(CHECKOUT).await;
    let id = person("inbox", &tenants.gateway.url, &[&session]).await;
    assert_eq!(approval(&tenants, &id).await["decided_by"], "token:operator");
    assert_eq!(tenants.received().await, Value::Null);
    ok(&tenants.gateway, "agent", &format!("POST /approvals/{id}/execute"), Value::Null).await;
    assert_eq!(tenants.received().await, json!(["POST /sink/pay"]));
}

#[tokio::test]
async fn a_link_leads_through_the_provider_to_its_approval_where_page_text_stays_text() {
    let provider = Provider::start();
    let tenants = Tenants::on(|flags| provider.gateway(flags));
    let id = tenants.hold(&tenants.open(HOSTILE).await).await;
    person("link", &tenants.gateway.url, &[&id]).await;
    let decided = approval(&tenants, &id).await;
    assert_eq!([&decided["status"], &decided["decided_by"]], ["rejected", "oidc:ada"]);
    assert_eq!(decided["decision_comment"], "Not ours");
    let execute = format!("POST /approvals/{id}/execute");
    assert_eq!(status(&tenants.gateway, "agent", &execute).await, 409);
    assert_eq!(tenants.received().await, Value::Null);
}

#[tokio::test]
async fn a_person_allows_a_write_for_the_session_and_filters_pages_and_exports_the_audit() {
    let tenants = Tenants::start();
    let page = "<button id=next onclick=\"fetch('/sink/sort', {method: 'PUT'})\">Sort</button>";
    let session = tenants.open(page).await;
    for _ in 0..60 {
        ok(&tenants.gateway, "agent", &format!("GET /sessions/{session}/tabs"), Value::Null).await;
    }
    let id = tenants.hold(&session).await;
    person("audit", &tenants.gateway.url, &[]).await;
    assert_eq!(approval(&tenants, &id).await["scope"], "session");
}

#[tokio::test]
async fn a_person_allows_a_write_for_good_opens_hosts_and_revokes_the_rule() {
    let tenants = Tenants::start();
    let page =
        "<button id=next onclick=\"fetch('/sink/items/7/sort', {method: 'PUT'})\">Sort</button>";
    let (session, gateway) = (tenants.open(page).await, &tenants.gateway);
    let execute = async |id: &str| {
        ok(gateway, "agent", &format!("POST /approvals/{id}/execute"), Value::Null).await
    };
    let id = tenants.hold(&session).await;
    person("remember", &gateway.url, &[]).await;
    execute(&id).await;
    let arguments = json!({ "session_id": session, "hosts": ["app.localhost", "cdn.localhost"], "reason": "A test" });
    ok(
        gateway,
        "agent",
        "POST /mcp/tools/call",
        json!({ "name": "browser_request_access", "arguments": arguments }),
    )
    .await;
    person("open", &gateway.url, &[]).await;
    execute(
        ok(gateway, "agent", "GET /approvals?status=approved", Value::Null).await[0]["id"]
            .as_str()
            .unwrap(),
    )
    .await;

    let listed = async |token| ok(gateway, token, "GET /remembered-rules", Value::Null).await;
    let revoke =
        format!("DELETE /remembered-rules/{}", listed("operator").await[0]["id"].as_str().unwrap());
    for (stranger, refusal) in [("other-namespace", 404), ("other-policy", 404), ("agent", 403)] {
        assert_eq!(status(gateway, stranger, &revoke).await, refusal);
    }
    assert_eq!(listed("other-policy").await, json!([]));
    person("revoke", &gateway.url, &[]).await;
    let left = listed("operator").await;
    let assets_only = left.as_array().unwrap().iter().filter(|it| it["rule"]["assetsOnly"] == true);
    assert_eq!((left.as_array().unwrap().len(), assets_only.count()), (2, 1));
    tenants.hold(&session).await;
    assert_eq!(tenants.received().await, json!(["PUT /sink/items/7/sort"]));
}

#[tokio::test]
async fn the_pages_are_confined_and_a_sign_in_that_was_not_begun_here_ends_in_no_cookie() {
    let provider = Provider::start();
    let gateway = provider.gateway(&[]);
    for path in ["/", "/ui/approvals/any", "/ui/assets/main.js", "/ui/auth/callback?code=a&state=b"]
    {
        let response = send(&gateway, "", &format!("GET {path}")).await;
        assert!(response.status() == 200 && response.url().path().starts_with("/ui/"), "{path}");
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        assert!(policy.contains("frame-ancestors 'none'"), "{policy}");
    }
    assert_eq!(status(&gateway, "", "GET /ui/assets/..%2f..%2fCargo.toml").await, 404);

    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    let client = client.redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let get = |path: &str| client.get(format!("{}/ui/auth/{path}", gateway.url));
    let begun = get("oidc?next=//elsewhere.test/ui/").send().await.unwrap();
    let cookie = begun.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let address: url::Url = begun.headers()["location"].to_str().unwrap().parse().unwrap();
    let state = address.query_pairs().find(|(name, _)| name == "state").unwrap().1;
    for (state, cookie) in [("another", cookie), (&state, ""), (&state, cookie)] {
        let back = get(&format!("callback?code=made-up&state={state}")).header("cookie", cookie);
        let back = back.send().await.unwrap();
        assert_eq!(back.headers()["location"], "/ui/?failed=unauthorized");
        let mut cookies = back.headers().get_all("set-cookie").iter();
        assert!(cookies.all(|cookie| cookie.as_bytes().starts_with(b"cloche-sign-in=;")));
    }
}
