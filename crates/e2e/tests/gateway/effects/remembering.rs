//! An approver's `always`, and the policy file as it changes.

use serde_json::{Value, json};

use super::{Office, holds, on};
use crate::get;

const PAGE: &str = r#"<script>const submit = (path, body) => fetch('/sink/' + path, {method: 'POST', body})</script>
    <button id=one onclick="submit('items/1', 'action=view')">One</button>
    <button id=two onclick="submit('items/2', 'action=view')">Two</button>
    <button id=other onclick="submit('items/2', 'action=archive')">Other</button>
    <button id=below onclick="submit('items/2/more', 'action=view')">Below</button>
    <button id=pay onclick="submit('items/2', 'action=view')">Pay now</button>
    <button id=large onclick="submit('items/3', 'text=' + 'x'.repeat(300000))">Large</button>"#;

#[tokio::test]
async fn always_is_narrow_shared_by_gateways_audited_listed_and_revoked() {
    let mut office = Office::start("").await;
    office.show(PAGE).await;
    office.send(&office.held("click", on("#one")).await, "always").await;

    office.gateway =
        office.gateway.another(&["--policy", office.policy.path().to_str().unwrap()], &[]);
    office.id = office.gateway.open(json!({ "start_url": office.url("crm/own/page") })).await;
    office.ok("click", on("#two")).await;
    for (target, refusal) in
        [("#other", ""), ("#below", ""), ("#pay", "every time"), ("#large", "too large")]
    {
        let approval = office.held("click", on(target)).await;
        if !refusal.is_empty() {
            holds(
                &office
                    .decide(&approval, "approve", json!({ "scope": "always" }))
                    .await
                    .1
                    .to_string(),
                &[refusal],
            );
        }
        office.reject(&approval).await;
    }
    office.arrives(&["POST /sink/items/1", "POST /sink/items/2"]).await;

    let listed = get(&office.gateway, "/remembered-rules").await;
    let expected = json!({
        "host": "crm.localhost", "ports": [office.site.port], "methods": ["POST"],
        "paths": ["/sink/items/:id"], "exactPaths": true, "fields": { "action": ["view"] },
    });
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["rule"]), (1, &expected));
    let revoke = format!("DELETE /remembered-rules/{}", listed[0]["id"].as_str().unwrap());
    assert_eq!(
        [
            office.gateway.rest(&revoke, Value::Null).await.0,
            office.gateway.rest(&revoke, Value::Null).await.0
        ],
        [200, 404]
    );
    office.held("click", on("#two")).await;
    let events = office.events("event_type=rule").await;
    assert_eq!(
        Vec::from_iter(
            events.iter().map(|it| (it["status"].as_str().unwrap(), &it["details"]["rule"]))
        ),
        [("revoked", &expected), ("remembered", &expected)]
    );
    office.arrives(&[]).await;
}

#[tokio::test]
async fn a_rule_gets_past_no_policy_and_a_bad_file_leaves_the_old_policy() {
    let office = Office::start("").await;
    office.show(PAGE).await;
    office.send(&office.held("click", on("#one")).await, "always").await;
    office.arrives(&["POST /sink/items/1"]).await;
    let allowing =
        |rest: &str| format!("egress: {{allow: [{{host: crm.localhost, ports: [PORT]{rest}}}]}}");
    for spec in [
        allowing(", methods: [GET]"),
        allowing(", paths: [/own]"),
        "actions: {mode: NoWrites}".to_owned(),
    ] {
        office.set_policy(&spec).await;
        holds(&office.ok("click", on("#two")).await, &["was refused"]);
    }
    office.set_policy("actions: {mode: Alow}").await;
    holds(&office.gateway.log(), &["the old policies stay", "Alow"]);
    holds(&office.ok("click", on("#two")).await, &["was refused"]);

    office.set_policy("approvals: {remember: false}").await;
    let approval = office.held("click", on("#two")).await;
    assert_eq!(office.decide(&approval, "approve", json!({ "scope": "always" })).await.0, 400);
    office.reject(&approval).await;
    office
        .set_policy(
            "egress: {allow: [{host: '*.localhost', ports: [PORT]}], deny: [crm.localhost]}",
        )
        .await;
    office.call("click", on("#two")).await;
    office.refused("navigate", office.at("crm/sink/denied")).await;
    office.set_policy("").await;
    office.ok("click", on("#two")).await;
    office.arrives(&["POST /sink/items/2"]).await;
}
