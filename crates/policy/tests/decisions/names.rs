use cloche_policy::{NamePattern, Placement, Policy, Target};
use proptest::prelude::*;

use crate::{allows, policy, seeded, spec};

#[test]
fn a_policy_allows_only_the_profiles_and_personas_that_it_lists() {
    let listing = spec("{auth_profiles: [shop-*, bank, a*a], proxy_personas: ['*-eu']}");
    for name in ["shop-", "shop-ada", "bank", "aa", "aba"] {
        assert_eq!(listing.check_profile(name), Ok(()), "{name}");
        assert!(listing.check_persona(name).is_err() && spec("{}").check_profile(name).is_err());
    }
    for name in ["shop", "Shop-ada", "my-shop-1", "bank2", "a", "shop-*", "shop-/../bank", ""] {
        assert!(listing.check_profile(name).is_err(), "{name}");
    }
    assert_eq!(listing.check_persona("fast-eu"), Ok(()));
    for wrong in ["", "a b", "shop-?", "../x", &"x".repeat(129)] {
        assert!(wrong.parse::<NamePattern>().is_err(), "{wrong}");
    }
}

#[test]
fn a_browser_with_a_persona_has_no_direct_ranges() {
    let direct = policy("{direct: [{cidr: 10.30.0.0/24, ports: [443]}]}");
    let reaches = |policy: Policy| allows(&policy, "https://10.30.0.1/", Placement::Cluster);
    assert!(reaches(direct.clone().for_browser(false)) && !reaches(direct.for_browser(true)));
}

#[test]
fn an_upstream_is_no_way_into_loopback_or_the_private_network() {
    let policy = policy("{privateRanges: [10.20.0.0/16], deny: [bad.test, 8.8.4.4]}");
    for (server, address, in_cluster, locally) in [
        ("proxy.test:80", "8.8.8.8", true, true),
        ("proxy.test:80", "10.20.0.1", true, true),
        ("proxy.test:80", "10.96.0.1", false, false),
        ("proxy.test:80", "127.0.0.1", false, false),
        ("proxy.test:80", "8.8.4.4", false, false),
        ("bad.test:80", "8.8.8.8", false, false),
        ("localhost:80", "127.0.0.1", false, true),
        ("10.96.0.1:80", "10.96.0.1", false, true),
        ("169.254.169.254:80", "169.254.169.254", false, false),
    ] {
        let (target, resolved): (Target, _) = (server.parse().unwrap(), [address.parse().unwrap()]);
        let admits = |at, own| policy.admit_upstream(&target, at, &resolved, |_| own).is_ok();
        assert_eq!(admits(Placement::Cluster, false), in_cluster, "{server} at {address}");
        assert_eq!(admits(Placement::Local, false), locally, "{server} at {address}");
        assert!(!admits(Placement::Local, true));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_pattern_matches_as_its_regular_expression_does(pattern in "[ab*]{1,6}", name in "[ab]{1,6}") {
        let expression = regex::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
        let policy = Policy { auth_profiles: vec![pattern.parse().unwrap()], ..Policy::default() };
        prop_assert_eq!(policy.check_profile(&name).is_ok(), expression.is_match(&name));
    }
}
