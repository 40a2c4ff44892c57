//! A person at one replica, and the agent at another.

use std::sync::Arc;

use cloche_store::{Servers, Store};
use cloche_testkit::OPERATOR_TOKEN;
use cloche_testkit::servers::Postgres;
use serde_json::json;

use super::cluster::AsCluster;
use super::{KEY, local_backend, on_a_replica, open, policy_for, start_tools};
use crate::approvals::{sent, site};
use crate::identity::dashboard::person;

#[tokio::test(flavor = "multi_thread")]
async fn a_person_decides_and_sees_the_outcome_the_rule_and_a_refusal_of_another_replica() {
    let (site, data, _tls) = (site().await, tempfile::tempdir().unwrap(), cloche_testkit::http());
    let local = local_backend(vec![policy_for(&site, json!({}))], data.path()).await;
    let (backend, database) = (Arc::new(AsCluster::new(local)), Postgres::shared().database());
    let start = async || {
        let servers = Servers { database: database.parse().ok(), bucket: None };
        let store =
            Store::open_with(&data.path().join("store"), KEY.parse().unwrap(), servers).await;
        start_tools(backend.clone(), store.unwrap(), None)
    };
    let (persons, agents) = (start().await, start().await);
    let id = open(&agents, &site.url("/own/desk")).await;
    let scene = async |own: String| {
        on_a_replica(&agents, async |other| {
            person("replicas", &own, &[&id, &other, OPERATOR_TOKEN]).await
        })
        .await
    };
    on_a_replica(&persons, scene).await;
    assert_eq!(sent(&site).await, ["POST /sink/save"]);
    agents.services.shut_down().await;
}
