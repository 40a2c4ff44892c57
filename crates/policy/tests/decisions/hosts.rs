use cloche_policy::Placement::{Cluster, Local};
use cloche_policy::{AllowRule, Host, HostPattern, Target, web_url};
use proptest::prelude::*;

use crate::{allows, policy, seeded};

const NAME: &str = "[a-w][a-z0-9]{0,8}(\\.[a-w][a-z0-9]{0,8}){1,3}";

#[test]
fn every_spelling_of_a_host_has_one_normal_form() {
    for (written, normal) in [
        ("Shop.TEST.", "shop.test"),
        ("bücher.test", "xn--bcher-kva.test"),
        ("XN--BCHER-KVA.test", "xn--bcher-kva.test"),
        ("ｓｈｏｐ。test", "shop.test"),
        ("sh%6fp.test", "shop.test"),
        ("_service.shop.test", "_service.shop.test"),
        ("2130706433", "127.0.0.1"),
        ("0x7f.1", "127.0.0.1"),
        ("0177.0.0.1.", "127.0.0.1"),
        ("[::ffff:7f00:1]", "127.0.0.1"),
        ("2001:DB8:0::1", "[2001:db8::1]"),
    ] {
        assert_eq!(written.parse::<Host>().unwrap().to_string(), normal);
    }
}

#[test]
fn what_is_no_host_or_wildcard_is_refused() {
    let (label, name) = ("a".repeat(64), "abcdefghi.".repeat(26));
    for text in [
        "",
        ".",
        "a..test",
        "a.test..",
        ".a.test",
        "a b.test",
        "a.test/",
        "a.test:80",
        "u@a.test",
        "http://a.test",
        "a.test\0",
        "1.2.3.4.5",
        "256.1.1.1",
        "[fe80::1%eth0]",
        "**",
        "*.",
        "*a.test",
        "a.*.test",
        "a.*",
        "*.*.test",
        "*.10.0.0.1",
        &label,
        &name,
    ] {
        assert!(text.parse::<HostPattern>().is_err(), "{text:?}");
    }
}

#[test]
fn lookalikes_of_an_allowed_host_are_refused() {
    let shop = policy("{allow: [{host: shop.test}, {host: '*.cdn.test'}]}");
    for url in [
        "http://shop.test/",
        "https://SHOP.test.:443/",
        "http://evil.test@shop.test/",
        "https://a.b.cdn.test/",
    ] {
        assert!(allows(&shop, url, Cluster), "{url}");
    }
    for url in [
        "http://shop.test.evil.test/",
        "http://evilshop.test/",
        "http://www.shop.test/",
        "http://shop.test@evil.test/",
        "http://shop.test:80@evil.test/",
        "http://evil.test\\@shop.test/",
        "http://evil.test#@shop.test/",
        "http://evil.test/?shop.test",
        "http://sh\u{43e}p.test/",
        "http://shop.test:8080/",
        "https://cdn.test/",
        "https://evilcdn.test/",
        "ftp://shop.test:80/",
        "view-source:http://shop.test/",
        "blob:http://shop.test/1",
    ] {
        assert!(!allows(&shop, url, Cluster) && !allows(&shop, url, Local), "{url}");
    }
}

#[test]
fn a_refusal_names_the_host_the_policy_and_the_next_step() {
    let refusal = |egress, target: &str, placement| {
        policy(egress).check(&target.parse().unwrap(), placement).unwrap_err().to_string()
    };
    assert_eq!(
        refusal("{}", "a.test:443", Cluster),
        "a.test is not in egress.allow of policy \"shop\", which is empty. Ask its owner to add \
         {host: \"a.test\"}."
    );
    let other_port = refusal("{allow: [{host: a.test}]}", "a.test:81", Local);
    assert!(other_port.contains("ports [80, 443]") && other_port.contains("--allow a.test:81"));
}

#[test]
fn the_allow_flag_takes_a_host_and_perhaps_a_port() {
    for (text, host, ports) in [
        ("a.test", "a.test", &[80, 443][..]),
        (" *.a.test:8443 ", "*.a.test", &[8443]),
        ("[::1]:81", "[::1]", &[81]),
        ("::1", "[::1]", &[80, 443]),
    ] {
        let rule: AllowRule = text.parse().unwrap();
        assert_eq!((rule.host.to_string().as_str(), rule.ports.as_slice()), (host, ports));
    }
    for text in ["a.test:", "a.test:0", "a.test:65536", "a.test:+80", "a.test:*", ":80"] {
        assert!(text.parse::<AllowRule>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_normal_form_reads_back_as_itself(text in "\\PC{0,12}|[a-fx0-9.:%*\\[\\]。ß]{0,12}") {
        if let Ok(pattern) = text.parse::<HostPattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
        if let Ok(target) = text.parse::<Target>() {
            prop_assert_eq!(target.to_string().parse(), Ok(target));
        }
    }

    #[test]
    fn a_wildcard_matches_subdomains_and_nothing_else(apex in NAME, label in "[a-w]{1,8}") {
        let rule = policy(&format!("{{allow: [{{host: '*.{apex}'}}]}}"));
        let opens = |host: String| allows(&rule, &format!("http://{host}/"), Cluster);
        let inside = [format!("{label}.{apex}"), format!("x.{label}.{apex}.").to_uppercase()];
        let outside = [format!("{label}{apex}"), format!("x.{apex}.zz"), format!("x.{apex}@zz"), apex];
        prop_assert!(inside.into_iter().all(opens));
        prop_assert!(!outside.into_iter().any(opens));
    }

    #[test]
    fn deny_wins_in_every_spelling_and_on_every_port(name in NAME, port in 1_u16..) {
        let allow = format!("allow: [{{host: '{name}', ports: [{port}]}}, {{host: '*', ports: [{port}]}}]");
        let url = format!("http://{}.:{port}/", name.to_uppercase());
        let with = |deny: &str| policy(&format!("{{{allow}, deny: ['{deny}']}}"));
        prop_assert!(allows(&with("zz"), &url, Cluster));
        for deny in [&name, "*", &format!("*.{}", name.split_once('.').unwrap().1)] {
            prop_assert!(!allows(&with(deny), &url, Cluster));
        }
    }

    #[test]
    fn an_address_and_a_connection_take_the_same_ports(port in prop_oneof![0..3u32, 65_534..65_538u32]) {
        let of_address = web_url(&format!("https://shop.test:{port}/"));
        let of_address = of_address.and_then(|url| Target::of_url(&url)).ok();
        prop_assert_eq!(of_address.is_some(), (1..=65_535).contains(&port));
        prop_assert_eq!(of_address, format!("shop.test:{port}").parse().ok());
    }

    #[test]
    fn only_web_addresses_open(scheme in "[a-z-]{1,11}|https?", rest in ":(//)?[a-z./]{0,9}") {
        let opened = web_url(&format!("{scheme}{rest}")).is_ok();
        prop_assert!(!opened || scheme == "http" || scheme == "https");
    }
}

#[test]
fn a_refusal_lists_every_port_of_its_host() {
    let mut policy = cloche_policy::Policy::default();
    policy.egress.allow = ["shop.test:8443", "shop.test:8080"].map(|it| it.parse().unwrap()).into();
    let refusal = policy
        .check(&"shop.test:22".parse().unwrap(), cloche_policy::Placement::Local)
        .unwrap_err();
    assert!(refusal.to_string().contains("for ports [8080, 8443]"), "{refusal}");
    assert_eq!(refusal.host.as_deref(), Some("shop.test"));
}
