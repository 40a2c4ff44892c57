mod capacity;
mod histories;
mod steps;

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Placement;
use cloche_protocol::{Bound, DOMAIN_VERSION, Status};
use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, from_value, json};

use crate::{Observed, Spec, Timing};

const TIMING: Timing = Timing {
    start_timeout: Duration::from_secs(180),
    unreachable_timeout: Duration::from_secs(120),
    recheck: Duration::from_secs(2),
    isolation_proof: true,
};

/// What a browser of release 0.1 answers once it is bound.
const RELEASED_STATUS: &str = r#"{"domainVersion": 1, "browser": "HeadlessChrome/156",
    "chromiumSandbox": false, "isolation": "Proven", "idleMillis": 0,
    "bound": {"sessionUid": "s", "policyVersion": 1}, "awaitsRestore": false, "hasDesktop": false,
    "page": {"url": "https://shop.test/", "title": "Shop", "status": 200},
    "takeover": {"reason": null, "person": null}}"#;

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// Created at second 0, under a policy with these limits.
fn session(limits: Value) -> Observed {
    let policy = json!({"name": "shop", "limits": limits, "auth_profiles": ["ada"]});
    Observed::new(Spec::default(), Arc::new(from_value(policy).unwrap()), Placement::Cluster, at(0))
}

fn status(policy_version: Option<i64>) -> Status {
    Status {
        domain_version: DOMAIN_VERSION,
        bound: policy_version
            .map(|policy_version| Bound { session_uid: "s".into(), policy_version }),
        ..serde_json::from_str(RELEASED_STATUS).unwrap()
    }
}

fn spec(seen: &mut Observed) -> &mut Spec {
    seen.spec.as_mut().unwrap()
}
