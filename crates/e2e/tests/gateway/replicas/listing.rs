//! Listing thousands of sessions whose browsers never answer.

use std::sync::Arc;

use cloche_protocol::link::Endpoint;
use cloche_sessions::{Phase, Session, SessionSource};
use cloche_testkit::{Site, http};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::cluster::AsCluster;
use super::{local_backend, on_a_replica, open, policy_for, start_tools, store_in, tool};

#[tokio::test(flavor = "multi_thread")]
async fn five_thousand_silent_browsers_hold_up_no_page_of_the_list() {
    let (site, data) = (Site::start(), tempfile::tempdir().unwrap());
    let local = local_backend(vec![policy_for(&site, json!({}))], data.path()).await;
    let store = store_in(data.path()).await;
    let opener = start_tools(local.clone(), store.clone(), None);
    let id = open(&opener, &site.url("/basic")).await;

    let never_accepts = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, real) = (never_accepts.local_addr().unwrap(), local.get(&id).await.unwrap());
    let silent = |number| {
        let endpoint =
            real.endpoint.clone().map(|it| Endpoint { address: address.to_string(), ..it });
        // The history leaves out those that are starting, which spares this test 5,000 writes.
        Session {
            id: format!("silent-{number:04}"),
            endpoint,
            phase: Phase::Starting,
            ..real.clone()
        }
    };
    let mut backend = AsCluster::new(local);
    backend.others = (1..=5000).map(silent).collect();
    let tools = start_tools(Arc::new(backend), store, None);

    on_a_replica(&tools, async |url| {
        let get = async |query| http().get(format!("{url}/sessions{query}")).send().await.unwrap();
        let page = async |query| get(query).await.json::<Vec<Value>>().await.unwrap();
        // Waiting for each of them in turn would outlast the client's deadline.
        let (first, middle, last, for_a_model) = tokio::join!(
            page(""),
            page("?offset=500&limit=2"),
            page("?offset=5000"),
            tool(&tools, "", "browser_list_sessions", json!({ "offset": 50 })),
        );
        let ids = |page: &[Value]| Vec::from_iter(page.iter().map(|it| it["id"].clone()));
        assert_eq!((first.len(), &first[0]["id"]), (500, &json!(id)));
        assert_eq!(first[0]["current_url"], site.url("/basic"));
        assert_eq!(
            (&first[499]["id"], &first[499]["current_url"]),
            (&json!("silent-0499"), &json!(""))
        );
        assert_eq!(ids(&middle), ["silent-0500", "silent-0501"]);
        assert_eq!(ids(&last), ["silent-5000"]);
        let lines = Vec::from_iter(for_a_model.text.lines());
        assert!(lines[0].starts_with("Session: silent-0050"), "{}", lines[0]);
        assert_eq!(lines[50..], ["Note: There are 5001. For more, pass offset 100."]);

        tool(&tools, &id, "browser_close", json!({})).await;
        assert_eq!(page("?offset=5000").await[0]["status"], "closed");
        assert!(page("?offset=5001").await.is_empty());
        for query in ["?limit=0", "?limit=501", "?offset=-1"] {
            assert_eq!(get(query).await.status(), 400, "{query}");
        }
    })
    .await;
    tools.services.shut_down().await;
}
