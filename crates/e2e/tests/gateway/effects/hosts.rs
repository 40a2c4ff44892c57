//! Starting with no policy, and asking a person for hosts.

use cloche_testkit::Gateway;
use serde_json::{Value, json};

use super::{Office, holds};
use crate::get;

fn asking(office: &Office, names: &[&str]) -> Value {
    let hosts =
        Vec::from_iter(names.iter().map(|name| format!("{name}.localhost:{}", office.site.port)));
    json!({ "hosts": hosts, "reason": "To read the news" })
}

#[tokio::test]
async fn with_no_flags_nothing_is_reached_until_a_person_opens_it() {
    let mut office = Office::start("").await;
    office.gateway = Gateway::start(&[]);
    office.id = office.gateway.open(json!({})).await;
    office
        .put("page", "<h1>News</h1><img src='@cdn/sink/logo'><img src='@evil/sink/tracker'>")
        .await;
    holds(
        &office.refused("navigate", office.at("crm/own/page")).await,
        &["browser_request_access"],
    );
    let approval = office.held("request_access", asking(&office, &["crm", "cdn"])).await;
    assert_eq!(approval["kind"], "host");
    let decision = json!({ "scope": "session", "assets_only": ["cdn.localhost"] });
    assert_eq!(office.decide(&approval, "approve", decision).await.0, 200);
    office.refused("navigate", office.at("crm/own/page")).await;
    office.ok("wait_for_approval", json!({ "approval_id": approval["id"] })).await;
    holds(&office.go("crm/own/page").await, &["News", "evil.localhost", "browser_request_access"]);
    holds(&office.refused("navigate", office.at("cdn/sink/page")).await, &["assetsOnly"]);
    office.arrives(&["GET /sink/logo"]).await;

    office.id = office.gateway.open(json!({})).await;
    office.refused("navigate", office.at("crm/own/page")).await;
    office.send(&office.held("request_access", asking(&office, &["maps"])).await, "always").await;
    office.id = office.gateway.open(json!({ "start_url": office.url("maps/sink/start") })).await;
    let rules = get(&office.gateway, "/remembered-rules").await;
    let for_good = rules.as_array().unwrap().iter().find(|it| it["session_id"].is_null()).unwrap();
    office
        .gateway
        .rest(
            &format!("DELETE /remembered-rules/{}", for_good["id"].as_str().unwrap()),
            Value::Null,
        )
        .await;
    office.refused("navigate", office.at("maps/sink/revoked")).await;
    office.arrives(&["GET /sink/start"]).await;
}

#[tokio::test]
async fn no_approval_opens_what_the_policy_keeps_shut() {
    let egress = "egress: {allow: [{host: crm.localhost, methods: [GET]}], deny: [evil.localhost]}";
    let office = Office::start(egress).await;
    holds(
        &office.refused("request_access", asking(&office, &["maps"])).await,
        &["approvals.hosts is off"],
    );
    office.set_policy(&format!("{egress}, approvals: {{hosts: true}}")).await;
    holds(
        &office.refused("request_access", asking(&office, &["maps", "evil"])).await,
        &["egress.deny"],
    );
    holds(&office.refused("request_access", asking(&office, &["crm"])).await, &["restricted"]);
    office.send(&office.held("request_access", asking(&office, &["maps"])).await, "always").await;
    office.go("maps/sink/opened").await;
    office.set_policy(egress).await;
    office.refused("navigate", office.at("maps/sink/closed")).await;
    office.arrives(&["GET /sink/opened"]).await;
}
