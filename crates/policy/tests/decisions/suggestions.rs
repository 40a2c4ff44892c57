use cloche_policy::suggest::{Consent, Run};
use cloche_policy::{ActionMode, Flow, Grant, Kind, Placement, Policy, RequestClass};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{allows, class_of, seeded, spec, url};

const CONSENTS: [Consent; 4] = [
    Consent::Listed,
    Consent::Unasked,
    Consent::Approved(Kind::Write),
    Consent::Approved(Kind::Payment),
];

fn after_a_click(consent: Consent) -> Policy {
    let mut run = Run::default();
    run.acted();
    run.wrote("POST", &url("https://shop.test/v1/orders/8f3a09c1/items"), None, consent);
    run.suggest().unwrap()
}

#[test]
fn a_run_that_only_read_gets_read_only_with_its_hosts_ports_ranges_and_grants() {
    let mut run = Run::default();
    run.reached(&"shop.test:443".parse().unwrap(), None);
    run.reached(&"SHOP.test:80".parse().unwrap(), None);
    run.reached(&"erp.test:8443".parse().unwrap(), Some("10.20.0.0/16".parse().unwrap()));
    run.wrote("POST", &url("https://erp.test:8443/graphql"), None, Consent::Unasked);
    run.used(Grant::Downloads);
    let expected = spec(
        "{actions: {mode: ReadOnly, grants: [Downloads]}, egress: {privateRanges: [10.20.0.0/16], \
         allow: [{host: erp.test, ports: [8443]}, \
         {host: erp.test, ports: [8443], methods: [POST], paths: [/graphql], exactPaths: true}, {host: shop.test}]}}",
    );
    assert_eq!(run.suggest().unwrap(), expected);
}

#[test]
fn a_write_that_was_approved_still_needs_approval_and_others_are_refused() {
    for (consent, mode, class) in [
        (Consent::Approved(Kind::Write), ActionMode::Confirm, RequestClass::Write),
        (Consent::Listed, ActionMode::NoWrites, RequestClass::ListedWrite),
        (Consent::Unasked, ActionMode::NoWrites, RequestClass::ListedWrite),
    ] {
        let policy = after_a_click(consent);
        assert_eq!(policy.actions.mode, mode);
        let post =
            |path: &str| class_of(&policy, "POST", &format!("https://shop.test/v1/{path}"), "");
        assert_eq!(post("orders/77/items"), Some(class));
        assert_eq!(["account", "orders/77", "orders/77/items/more"].map(post), [None; 3]);
    }
}

#[test]
fn a_version_in_a_path_is_no_id() {
    let mut run = Run::default();
    run.wrote("POST", &url("https://a.test/ajax-api/2.0/runs/search"), None, Consent::Unasked);
    let rule = run.suggest().unwrap().egress.allow.pop().unwrap();
    assert_eq!(rule.paths[0].to_string(), "/ajax-api/2.0/runs/search");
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
            run.wrote(method, &url(&format!("{site}{path}")), None, *consent);
        }
        let policy = run.suggest().unwrap();
        prop_assert_eq!(&spec(&serde_yaml::to_string(&policy).unwrap()), &policy);
        prop_assert!(!acted || policy.check_input().is_ok());
        for (method, site, path, consent) in &writes {
            prop_assert!(allows(&policy, site, Placement::Cluster));
            prop_assert_eq!(class_of(&policy, "GET", site, ""), Some(RequestClass::Read));
            let class = class_of(&policy, method, &format!("{site}{path}"), "").unwrap();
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

#[test]
fn a_flow_is_suggested_only_to_a_site_that_was_reached() {
    let mut run = Run::default();
    run.reached(&"mail.test:443".parse().unwrap(), None);
    let flow = |to: &str| Flow { from: "crm.test".parse().unwrap(), to: to.parse().unwrap() };
    ["mail.test", "10.20.0.2"].into_iter().for_each(|to| run.disclosed(flow(to)));
    assert_eq!(run.suggest().unwrap().egress.flows, [flow("mail.test")]);
}
