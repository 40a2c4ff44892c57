use cloche_policy::{Kind, Method, PathPrefix, Policy, RequestClass};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{class_of, seeded, spec};

const MODES: [&str; 4] = ["ReadOnly", "NoWrites", "Confirm", "Allow"];
const WRITES: [&str; 8] = ["POST", "PUT", "PATCH", "DELETE", "WEBSOCKET", "TRACE", "get", "BREW"];
const HIGH_RISK: [Kind; 5] =
    [Kind::Post, Kind::Upload, Kind::AccountChange, Kind::Destructive, Kind::Payment];

fn shop(mode: &str, rules: &str) -> Policy {
    spec(&format!("{{actions: {{mode: {mode}}}, egress: {{allow: [{rules}]}}}}"))
}

fn class(policy: &Policy, method: &str, path: &str) -> Option<RequestClass> {
    class_of(policy, method, &format!("https://shop.test{path}"), "")
}

#[test]
fn read_only_passes_reads_and_only_the_writes_that_a_rule_lists() {
    let policy =
        shop("ReadOnly", "{host: shop.test}, {host: shop.test, methods: [post], paths: [/search]}");
    for method in ["GET", "HEAD", "OPTIONS"] {
        assert_eq!(class(&policy, method, "/cart"), Some(RequestClass::Read));
    }
    for method in WRITES {
        assert_eq!(class(&policy, method, "/cart?/search"), None, "{method}");
        let listed = (method == "POST").then_some(RequestClass::ListedWrite);
        assert_eq!(class(&policy, method, "/search/all"), listed, "{method}");
    }
}

#[test]
fn methods_and_paths_hold_in_every_mode_and_do_not_mix_between_rules() {
    for mode in MODES {
        let policy = shop(
            mode,
            "{host: shop.test, methods: [GET], paths: [/a]}, \
             {host: shop.test, methods: [POST], paths: [/b/]}, {host: shop.test, ports: [8443]}",
        );
        for (method, path, passes) in [
            ("GET", "/a", true),
            ("GET", "/%61/x", true),
            ("POST", "/b/x", true),
            ("POST", "/a", false),
            ("GET", "/b/x", false),
            ("HEAD", "/a", false),
            ("GET", "/ab", false),
            ("GET", "/A", false),
            ("POST", "/b", false),
        ] {
            assert_eq!(class(&policy, method, path).is_some(), passes, "{mode} {method} {path}");
        }
    }
}

#[test]
fn a_rule_holds_however_its_host_is_spelt() {
    let policy = shop("Allow", "{host: shop.test, methods: [GET]}");
    for address in ["https://SHOP.test./", "https://x@shop.test:443/", "wss://shop.test/"] {
        assert!(class_of(&policy, "POST", address, "").is_none(), "{address}");
    }
}

#[test]
fn what_is_no_method_or_no_start_of_a_path_is_refused() {
    for text in ["", "GETS", "CONNECT", "*", "GET POST"] {
        assert!(text.parse::<Method>().is_err(), "{text}");
    }
    for text in ["", "a", "/a?b", "/a#b", "/a/*", "/a b", "/a/../b", "/%2e%2e/", "https://a/"] {
        assert!(text.parse::<PathPrefix>().is_err(), "{text}");
    }
    for field in ["methods", "paths"] {
        let rule = format!("{{egress: {{allow: [{{host: a.test, {field}: []}}]}}}}");
        assert!(serde_yaml::from_str::<Policy>(&rule).is_err(), "{field}");
    }
}

#[test]
fn confirm_holds_every_write_but_an_ordinary_one_that_is_listed() {
    let policy = Policy::default();
    assert!(policy.needs_approval(Kind::Write, RequestClass::Write));
    assert!(!policy.needs_approval(Kind::Write, RequestClass::ListedWrite));
    assert!(!policy.needs_approval(Kind::Write, RequestClass::Read));
    for kind in HIGH_RISK {
        assert!(policy.needs_approval(kind, RequestClass::ListedWrite), "{kind}");
    }
}

#[test]
fn allow_holds_only_the_kinds_that_the_policy_lists() {
    let requiring =
        |kinds| spec(&format!("{{actions: {{mode: Allow}}, approvals: {{require: [{kinds}]}}}}"));
    for kind in HIGH_RISK.into_iter().chain([Kind::Write]) {
        assert!(!requiring("").needs_approval(kind, RequestClass::Write));
        assert!(requiring("Write").needs_approval(kind, RequestClass::Write));
        assert_eq!(
            requiring("payment").needs_approval(kind, RequestClass::Write),
            kind == Kind::Payment
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_spelling_of_a_parent_folder_leads_out_of_a_listed_path(
        mode in select(&MODES[..]),
        before in select(&["/", "%2f", "%2F", "%5c", "\\", "%252f"][..]),
        dots in vec(select(&[".", "%2e", "%2E", "%252e"][..]), 2),
        tail in select(&["", ";x", "%3b", "%00", "%20", "%09"][..]),
        after in select(&["/", "%2f", "%5C", "\\", "%255c"][..]),
    ) {
        let policy = shop(mode, "{host: shop.test, paths: [/open]}");
        let path = format!("/open{before}{}{tail}{after}admin", dots.concat());
        prop_assert_eq!(class(&policy, "GET", &path), None, "{}", path);
    }

    #[test]
    fn a_path_is_covered_by_whole_segments_only(
        listed in vec("[ab]{1,2}", 1..3),
        asked in vec("[ab]{1,2}", 1..4),
    ) {
        let policy = shop("Allow", &format!("{{host: shop.test, paths: [/{}]}}", listed.join("/")));
        let passes = class(&policy, "GET", &format!("/{}", asked.join("/"))).is_some();
        prop_assert_eq!(passes, asked.starts_with(&listed));
    }

    #[test]
    fn no_method_but_the_three_reads_passes_read_only(method in "[A-Za-z]{0,7}") {
        let passes = class(&shop("ReadOnly", "{host: '*'}"), &method, "/").is_some();
        prop_assert_eq!(passes, ["GET", "HEAD", "OPTIONS"].contains(&method.as_str()));
    }
}
