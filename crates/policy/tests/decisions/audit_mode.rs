use std::net::IpAddr;

use cloche_policy::{AddressClass, Placement, Target, classify};
use proptest::prelude::*;

use crate::{allows, policy, seeded};

#[test]
fn audit_passes_unlisted_hosts_and_tells_them_from_listed_ones() {
    let policy = policy("{mode: audit, allow: [{host: shop.test}]}");
    for (target, listed) in
        [("shop.test:443", true), ("cdn.test:443", false), ("shop.test:8443", false)]
    {
        let permit = policy.check(&target.parse().unwrap(), Placement::Cluster).unwrap();
        assert_eq!(permit.is_listed(), listed, "{target}");
    }
}

#[test]
fn audit_opens_no_denied_host_no_private_literal_and_no_way_round_a_rules_paths() {
    let policy = policy(
        "{mode: Audit, deny: ['*.ads.test'], privateRanges: [10.0.0.0/8], \
          allow: [{host: api.test, ports: [443], paths: [/v1]}]}",
    );
    for placement in [Placement::Local, Placement::Cluster] {
        assert!(allows(&policy, "http://8.8.8.8/", placement));
        for host in ["x.ads.test", "localhost", "a.localhost", "127.0.0.1", "10.0.0.1", "api.test"]
        {
            assert!(!allows(&policy, &format!("http://{host}/"), placement), "{host}");
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn under_audit_an_unlisted_name_reaches_only_public_addresses_and_listed_ranges(
        first in prop::sample::select(&[0, 8, 10, 100, 127, 169, 172, 192, 224][..]),
        second in prop::sample::select(&[0, 16, 20, 64, 168, 254][..]),
        rest: [u8; 2],
        local: bool,
    ) {
        let policy = policy("{mode: Audit, privateRanges: [10.20.0.0/16]}");
        let ip = IpAddr::from([first, second, rest[0], rest[1]]);
        let placement = if local { Placement::Local } else { Placement::Cluster };
        let target: Target = "any.test:443".parse().unwrap();
        let admitted = policy.check(&target, placement).unwrap().admit(&[ip], |_| false).is_ok();
        prop_assert_eq!(admitted, classify(ip) == AddressClass::Public || (first, second) == (10, 20));
    }
}
