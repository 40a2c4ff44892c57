use cloche_policy::suggest::{Consent, Run};
use cloche_policy::{ActionMode, Grant, Kind, Placement, Policy, RequestClass};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{allows, seeded, spec, url};

const CONSENTS: [Consent; 4] = [
    Consent::Listed,
    Consent::Unasked,
    Consent::Approved(Kind::Write),
    Consent::Approved(Kind::Payment),
];

fn after_a_click(consent: Consent) -> Policy {
    let mut run = Run::default();
    run.acted();
    run.wrote("POST", &url("https://shop.test/v1/orders/8f3a/items"), consent);
    run.suggest().unwrap()
}

#[test]
fn a_run_that_only_read_gets_read_only_with_its_hosts_ports_ranges_and_grants() {
    let mut run = Run::default();
    run.reached(&"shop.test:443".parse().unwrap(), None);
    run.reached(&"SHOP.test:80".parse().unwrap(), None);
    run.reached(&"erp.test:8443".parse().unwrap(), Some("10.20.0.0/16".parse().unwrap()));
    run.wrote("POST", &url("https://erp.test:8443/graphql"), Consent::Unasked);
    run.used(Grant::Downloads);
    let expected = spec(
        "{actions: {mode: ReadOnly, grants: [Downloads]}, egress: {privateRanges: [10.20.0.0/16], \
         allow: [{host: erp.test, ports: [8443]}, \
         {host: erp.test, ports: [8443], methods: [POST], paths: [/graphql]}, {host: shop.test}]}}",
    );
    assert_eq!(run.suggest().unwrap(), expected);
}

#[test]
fn a_write_that_was_approved_still_needs_approval_and_others_are_refused() {
    for (consent, mode, class) in [
        (Consent::Approved(Kind::Write), ActionMode::Confirm, RequestClass::Write),
        (Consent::Listed, ActionMode::Confirm, RequestClass::ListedWrite),
        (Consent::Unasked, ActionMode::Allow, RequestClass::ListedWrite),
    ] {
        let policy = after_a_click(consent);
        assert_eq!(policy.actions.mode, mode);
        let another_order = url("https://shop.test/v1/orders/77/items");
        assert_eq!(policy.check_request("POST", &another_order), Ok(class));
        assert!(policy.check_request("POST", &url("https://shop.test/v1/account")).is_err());
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_suggestion_allows_all_of_its_run_and_no_other_host_or_port(
        writes in vec((
            select(&["POST", "DELETE", "WEBSOCKET", "BREW", "post"][..]),
            select(&["https://a.test", "http://a.test:81", "https://b.a.test", "https://8.8.8.8"][..]),
            r"(/([a-c]|v2|7|\.\.%2f|\[hidden\]|\*|é|)){1,3}",
            select(&CONSENTS[..]),
        ), 1..30),
        acted: bool,
    ) {
        let mut run = Run::default();
        if acted {
            run.acted();
        }
        for (method, site, path, consent) in &writes {
            run.wrote(method, &url(&format!("{site}{path}")), *consent);
        }
        let policy = run.suggest().unwrap();
        prop_assert_eq!(&spec(&serde_yaml::to_string(&policy).unwrap()), &policy);
        prop_assert!(!acted || policy.check_input().is_ok());
        for (method, site, path, consent) in &writes {
            prop_assert!(allows(&policy, site, Placement::Cluster));
            prop_assert_eq!(policy.check_request("GET", &url(site)), Ok(RequestClass::Read));
            let class = policy.check_request(method, &url(&format!("{site}{path}"))).unwrap();
            match consent {
                Consent::Approved(Kind::Write) => {}
                Consent::Approved(kind) => prop_assert!(policy.needs_approval(*kind, class)),
                _ => prop_assert!(!policy.needs_approval(Kind::Write, class)),
            }
        }
        for other in ["https://c.a.test", "https://a.test:444", "https://8.8.4.4"] {
            prop_assert!(!allows(&policy, other, Placement::Cluster));
        }
    }
}
