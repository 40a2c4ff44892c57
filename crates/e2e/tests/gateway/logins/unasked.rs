//! Sessions that no call opened, as those from kubectl.

use cloche_policy::identity::Identity;

use cloche_sessions::{NewSession, PolicySource, SessionControl, SessionSettings};
use cloche_testkit::{Site, eventually, http};
use cloche_tools::Call;
use serde_json::json;

#[tokio::test]
async fn a_session_that_no_call_opened_loads_its_profile_or_says_why_not() {
    let (site, data, client) = (Site::start(), tempfile::tempdir().unwrap(), http());
    let (backend, start) = crate::replicas::backend(&site, data.path()).await;
    let (tools, call) = (start(), Call { caller: Identity::local(), ..Call::default() });
    let page = "<script>fetch('/sink/' + document.cookie)</script>";
    client.put(site.url("/own/cookie")).body(page).send().await.unwrap();
    let import = async |url| {
        client
            .post(format!("{url}/auth-profiles/shop/import"))
            .body(super::state_file("saved"))
            .send()
            .await
    };
    assert_eq!(crate::replicas::on_a_replica(&tools, import).await.unwrap().status(), 200);

    for name in ["shop", "absent"] {
        let policy = &backend.policies()[0];
        let new = NewSession {
            owner: None,
            id: name.into(),
            name: None,
            namespace: policy.namespace.clone(),
            policy: policy.name.clone(),
            start_url: Some(site.url("/own/cookie")),
            ttl: None,
            viewport: None,
        };
        let settings = SessionSettings { auth_profile: Some(name.into()), ..Default::default() };
        backend.open_with(new, settings).await.unwrap();
    }
    let seen = async || site.outcomes().await["events"]["sink"].take();
    eventually("the start page was opened", async || seen().await.is_array()).await;
    let absent = Call { session_id: Some("absent".into()), ..call };
    let answer = tools.call("browser_snapshot", Default::default(), absent).await.unwrap();
    assert!(answer.text.starts_with("not_found: there is no profile"), "{}", answer.text);
    assert_eq!(seen().await, json!(["GET /sink/visit=saved"]));
    tools.services.shut_down().await;
}
