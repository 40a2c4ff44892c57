//! Sites, and the hosts that a person may open.

use cloche_policy::{AllowRule, Flow, Placement, Site, Target};
use proptest::prelude::*;

use crate::{allows, class_of, seeded, spec};

fn site(host: &str) -> Site {
    host.parse().unwrap()
}

#[test]
fn a_site_is_a_registrable_domain_or_an_address() {
    for (host, expected) in [
        ("crm.eu.example.com", "example.com"),
        ("shop.example.co.uk", "example.co.uk"),
        ("ada.github.io", "ada.github.io"),
        ("a.crm.localhost", "crm.localhost"),
        ("localhost", "localhost"),
        ("10.1.2.3", "10.1.2.3"),
    ] {
        assert_eq!(site(host).to_string(), expected);
    }
    let flow: Flow = serde_yaml::from_str("{from: crm.example.com, to: '*.example.org'}").unwrap();
    assert!(flow.opens(&site("example.com"), &site("maps.example.org")));
    assert!(!flow.opens(&site("example.org"), &site("example.com")));
}

#[test]
fn a_rule_for_a_site_wins_over_one_for_all() {
    let egress = spec(
        "egress: {allow: [{host: '*', private: true}, {host: maps.example.org, private: false}]}",
    )
    .egress;
    assert_eq!(
        ["a.test", "example.org"].map(|it| egress.marks_private(&site(it))),
        [Some(true), Some(false)]
    );
}

#[test]
fn an_opened_host_is_public_undenied_and_no_wider_than_its_rules() {
    let policy = spec(
        "{approvals: {hosts: true}, egress: {privateRanges: [10.0.0.0/8], deny: [ads.test], \
         allow: [{host: api.shop.test, methods: [GET]}]}}",
    );
    let rule = |host: &str| host.parse::<AllowRule>().unwrap();
    for placement in [Placement::Local, Placement::Cluster] {
        let asked =
            ["*", "*.com", "10.0.0.1", "169.254.169.254", "[fd00::1]", "ads.test", "api.shop.test"]
                .map(rule);
        assert_eq!(policy.with_opened(&asked, placement), policy);
        let opened = policy.with_opened(&["*.shop.test", "localhost"].map(rule), placement);
        assert!(allows(&opened, "https://www.shop.test", placement));
        assert_eq!(allows(&opened, "http://localhost", placement), placement == Placement::Local);
        assert_eq!(class_of(&opened, "POST", "https://api.shop.test/", ""), None);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_opened_name_reaches_only_public_addresses(first in prop::sample::select(&[8_u8, 10, 100, 127, 169, 172, 192][..]), rest: [u8; 3]) {
        let policy = spec("{approvals: {hosts: true}, egress: {privateRanges: [10.0.0.0/8, 127.0.0.0/8]}}");
        let opened = policy.with_opened(&["a.test".parse().unwrap()], Placement::Local);
        let ip = [first, rest[0], rest[1], rest[2]].into();
        let permit = opened.check(&"a.test:443".parse::<Target>().unwrap(), Placement::Local).unwrap();
        prop_assert_eq!(permit.admit(&[ip], |_| false).is_ok(), cloche_policy::classify(ip) == cloche_policy::AddressClass::Public);
    }
}
