//! The rules and marks that come with a call.

use std::time::Duration;

use cloche_policy::{AllowRule, Policy};
use cloche_protocol::{Mark, Standing};
use jiff::Timestamp;
use serde_json::{from_value, json};

use crate::filling::*;
use crate::places;

#[tokio::test]
async fn a_call_gets_only_the_rules_of_its_session_and_policy_and_the_marks_of_its_caller() {
    let write: AllowRule = from_value(json!({ "host": "a.test", "methods": ["POST"] })).unwrap();
    let host: AllowRule = from_value(json!({ "host": "b.test" })).unwrap();
    let marks = vec![Mark { site: "c.test".parse().unwrap(), peers: Vec::new() }];
    for place in places().await {
        let (store, approval) = (place.open().await, approval("a", "hold"));
        assert!(store.remember(&approval, &write, true).await.unwrap());
        assert!(store.remember(&approval, &host, false).await.unwrap());
        store.add_marks(&["ada".into()], &marks, Duration::from_secs(3600)).await.unwrap();
        store.add_marks(&["lapsed".into()], &marks, Duration::ZERO).await.unwrap();

        let (name, namespace) = (approval.policy.clone(), approval.namespace.clone());
        let mut policy = Policy { name, namespace, ..Policy::default() };
        policy.approvals.remember = true;
        let own = Some((approval.session_id.as_str(), approval.session_created_at));
        let (rules, hosts) = (vec![write.clone()], vec![host.clone()]);
        let all = Standing { rules: rules.clone(), hosts: hosts.clone(), marks: marks.clone() };
        assert_eq!(store.standing(&policy, own, Some("ada")).await.unwrap(), all);

        let namesake = Some((approval.session_id.as_str(), Timestamp::MAX));
        for (session, subject) in [(None, None), (namesake, Some("lapsed"))] {
            let of_policy = Standing { rules: rules.clone(), ..Standing::default() };
            assert_eq!(store.standing(&policy, session, subject).await.unwrap(), of_policy);
        }
        policy.approvals.remember = false;
        let of_session = Standing { hosts, ..Standing::default() };
        assert_eq!(store.standing(&policy, own, None).await.unwrap(), of_session);
        policy.namespace = "other".into();
        assert_eq!(store.standing(&policy, own, None).await.unwrap(), Standing::default());
    }
}
