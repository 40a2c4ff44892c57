//! The decisions that depend on time. The rest are tested on a real API server.

use std::sync::Arc;
use std::time::Duration;

use cloche_api::{Reason, StoredPolicy};
use cloche_lifecycle::{Step, Unreachable, next_step};
use cloche_protocol::link::Fingerprint;
use cloche_protocol::{Bound, DOMAIN_VERSION, Isolation, Status};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value, json};

use super::snapshot::{BrowserReport, Snapshot};
use super::status::next_status;
use crate::Settings;
use crate::children::network_policy::required;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn policy(limits: Value) -> StoredPolicy {
    let metadata = json!({"name": "shop", "uid": "p", "generation": 1});
    from_value(json!({"metadata": metadata, "spec": {"limits": limits}})).unwrap()
}

/// A session that was created at second 0, and whose pod runs.
fn starting(spec: Value) -> Snapshot {
    let metadata = json!({"name": "s", "uid": "s", "creationTimestamp": at(0)});
    let status = json!({"policy": "shop", "policyUid": "p", "podUid": "x", "fingerprint": "f"});
    let container = json!({"name": "browser", "state": {"running": {}}});
    let pod = json!({"status": {"podIP": "10.0.0.1", "containerStatuses": [container]}});
    let policy = policy(json!({}));
    Snapshot {
        session: from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap(),
        network_policies: required(&policy, &Settings::example()).map(Arc::new).into(),
        policy: Some(policy),
        pod: Some(from_value(pod).unwrap()),
        outdated_crds: None,
        warm_pod: None,
        turn: None,
        quota: None,
        pod_refusal: None,
        browser: None,
    }
}

fn answer(
    isolation: Isolation,
    bound: bool,
    idle_millis: u64,
) -> Option<Result<BrowserReport, Unreachable>> {
    let status = Status {
        domain_version: DOMAIN_VERSION,
        browser: "Chrome".into(),
        chromium_sandbox: false,
        isolation,
        bound: bound.then(|| Bound { session_uid: "s".into(), policy_version: 1 }),
        idle_millis,
        page: None,
        awaits_restore: false,
        takeover: Default::default(),
        has_desktop: false,
        ended_holds: Vec::new(),
        start_page: Default::default(),
    };
    Some(Ok(BrowserReport {
        status,
        address: "10.0.0.1:9222".into(),
        fingerprint: Fingerprint("f".into()),
    }))
}

fn active(spec: Value) -> Snapshot {
    let mut seen = Snapshot { browser: answer(Isolation::Proven, true, 0), ..starting(spec) };
    assert!(matches!(advance(&mut seen, 1), Step::Serve(..)));
    seen
}

fn advance(seen: &mut Snapshot, second: i64) -> Step {
    let settings = Settings::example();
    let step = next_step(&seen.observed(&settings), &settings.timing(), at(second));
    seen.session.status = next_status(seen, &step, &settings, at(second));
    step
}

fn reason(step: Step) -> (&'static str, Reason) {
    match step {
        Step::Wait(cause, _) => ("wait", cause.reason),
        Step::Fail(cause) => ("fail", cause.reason),
        Step::End(cause) => ("end", cause.reason),
        other => panic!("{other:?} has no reason"),
    }
}

#[test]
fn a_ttl_is_capped_by_the_policy_and_can_only_shrink() {
    assert_eq!(active(json!({"ttl": "1500ms"})).expiry(), at(2));
    let mut seen = active(json!({"ttl": "5h"}));
    assert_eq!(seen.expiry(), at(3600));
    seen.policy = Some(policy(json!({"ttl": "9h"})));
    assert_eq!(seen.expiry(), at(3600));
    seen.policy = Some(policy(json!({"ttl": "1m"})));
    assert!(matches!(advance(&mut seen, 59), Step::Serve(..)));
    assert_eq!(reason(advance(&mut seen, 60)), ("end", Reason::Expired));
}

#[test]
fn an_active_session_is_next_looked_at_for_its_proof_or_when_it_could_be_idle() {
    let mut seen =
        Snapshot { browser: answer(Isolation::Proven, true, 400_000), ..active(json!({})) };
    assert_eq!(advance(&mut seen, 500), Step::Serve(Default::default(), Duration::from_secs(30)));
    seen.browser = answer(Isolation::Proven, true, 590_000);
    assert_eq!(advance(&mut seen, 600), Step::Serve(Default::default(), Duration::from_secs(10)));
    seen.browser = answer(Isolation::Proven, true, 600_000);
    assert_eq!(reason(advance(&mut seen, 700)), ("end", Reason::Idle));
}

#[test]
fn the_start_deadline_runs_from_first_sight_and_keeps_a_telling_reason() {
    for (isolation, last) in [
        (Isolation::Checking, Reason::StartTimeout),
        (Isolation::NotEnforced, Reason::NetworkPolicyNotEnforced),
        (Isolation::ProxyUnreachable, Reason::ProxyUnreachable),
    ] {
        let mut seen = Snapshot { browser: answer(isolation, false, 0), ..starting(json!({})) };
        assert_eq!(reason(advance(&mut seen, 1000)).0, "wait");
        assert_eq!(reason(advance(&mut seen, 1179)).0, "wait");
        assert_eq!(reason(advance(&mut seen, 1181)), ("fail", last));
        assert_eq!(advance(&mut seen, 1182), Step::RemovePod);
    }
}

#[test]
fn a_silent_browser_stays_ready_until_its_deadline() {
    let silence = Unreachable { since: at(100), error: "no answer".into() };
    let mut seen = Snapshot { browser: Some(Err(silence)), ..active(json!({})) };
    assert!(matches!(advance(&mut seen, 219), Step::Requeue(_)));
    assert!(seen.session.status.is_true("Ready"));
    assert_eq!(reason(advance(&mut seen, 220)), ("fail", Reason::BrowserUnreachable));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_browser_is_bound_only_behind_network_policies_that_are_whole_and_proven(
        isolation in prop::sample::select(&[
            Isolation::Checking, Isolation::ProxyUnreachable, Isolation::NotEnforced,
            Isolation::Proven, Isolation::NotChecked,
        ]),
        installed in 0..=2_usize,
        second in 0..7200_i64,
    ) {
        let mut seen = Snapshot { browser: answer(isolation, false, 0), ..starting(json!({})) };
        seen.network_policies.truncate(installed);
        let due = isolation == Isolation::Proven && installed == 2 && second < 3600;
        prop_assert_eq!(advance(&mut seen, second) == Step::Bind, due);
    }
}
