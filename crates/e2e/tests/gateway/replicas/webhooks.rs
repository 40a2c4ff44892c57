//! The webhook of an approval whose gateway dies while it waits for the receiver.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cloche_services::approvals::{Webhook, WebhookFormat};
use cloche_store::{Servers, Store};
use cloche_testkit::servers::Postgres;
use cloche_testkit::{DEADLINE, eventually};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::timeout;

use super::cluster::AsCluster;
use super::{KEY, local_backend, on_a_replica, open, policy_for, start_tools, tool};
use crate::approvals::site;

#[tokio::test(flavor = "multi_thread")]
async fn another_gateway_delivers_the_webhook_of_one_that_died() {
    let (site, data) = (site().await, tempfile::tempdir().unwrap());
    let (answers, (post, mut posted)) = (Arc::<AtomicBool>::default(), unbounded_channel());
    let may_answer = answers.clone();
    let receiver = axum::Router::new().fallback(async move |body: String| {
        let may_answer = may_answer.load(Ordering::SeqCst);
        post.send(serde_json::from_str::<Value>(&body).unwrap()).unwrap();
        if !may_answer {
            std::future::pending::<()>().await;
        }
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, receiver).into_future());

    let local = local_backend(vec![policy_for(&site, json!({}))], data.path()).await;
    let (backend, database) = (Arc::new(AsCluster::new(local)), Postgres::shared().database());
    let start = || {
        let (backend, folder) = (backend.clone(), data.path().join("store"));
        let servers = Servers { database: database.parse().ok(), bucket: None };
        let webhook =
            Webhook::new(url.parse().unwrap(), WebhookFormat::Signed(KEY.into())).unwrap();
        async move {
            let store = Store::open_with(&folder, KEY.parse().unwrap(), servers).await.unwrap();
            start_tools(backend, store, Some(webhook))
        }
    };
    let survivor = start().await;
    let id = open(&survivor, &site.url("/own/desk")).await;

    // All of a gateway's work ends at once with its runtime.
    let (doomed, starting) = (tokio::runtime::Runtime::new().unwrap(), start());
    let held = doomed.spawn(async move {
        tool(&starting.await, &id, "browser_click", json!({ "target": "#save" })).await.approval
    });
    let approval = held.await.unwrap().unwrap();
    let first = timeout(DEADLINE, posted.recv()).await.unwrap().unwrap();
    assert_eq!(first["approval"]["id"], approval.id);
    assert!(survivor.services.store.unannounced_approvals().await.unwrap().is_empty());
    tokio::task::spawn_blocking(|| drop(doomed)).await.unwrap();
    answers.store(true, Ordering::SeqCst);
    Postgres::psql(&database, "UPDATE leases SET expires_at = expires_at - 15001");

    let outcomes = "SELECT status FROM audit_events WHERE event_type = 'webhook'";
    let is_delivered = async || Postgres::psql(&database, outcomes) == "delivered";
    on_a_replica(&survivor, async |_| eventually("it was delivered", is_delivered).await).await;
    assert_eq!(posted.recv().await.unwrap(), first);
    Postgres::psql(&database, "UPDATE leases SET expires_at = expires_at - 15001");
    assert!(survivor.services.store.unannounced_approvals().await.unwrap().is_empty());
    survivor.services.shut_down().await;
}
