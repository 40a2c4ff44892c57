use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use cloche_policy::AddressClass::{LinkLocal, Loopback, Private, Public, Reserved};
use cloche_policy::Placement::{self, Cluster, Local};
use cloche_policy::{AddressClass, DirectCidr, Policy, PrivateRange, Route, classify};
use ipnet::IpNet;
use proptest::prelude::*;

use crate::{allows, policy, seeded};

/// IANA's special-purpose registries, multicast, and the clouds' metadata services. An earlier
/// line is an exception to a later one.
const SPECIAL: [(AddressClass, &str); 4] = [
    (
        LinkLocal,
        "169.254.0.0/16 fe80::/10 100.100.100.200/32 168.63.129.16/32 fd00:ec2::/32 \
         fd20:ce::254/128 fd00:c1::a9fe:a9fe/128 fd00:a9fe:a9fe::1/128",
    ),
    (Loopback, "127.0.0.0/8 ::1/128"),
    (
        Reserved,
        "0.0.0.0/8 192.0.0.0/24 192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.175.48.0/24 \
         224.0.0.0/4 255.255.255.255/32 ::/96 64:ff9b:1::/48 100::/63 2001::/23 2002::/16 \
         2620:4f:8000::/48 5f00::/16 ff00::/8",
    ),
    (
        Private,
        "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 \
         198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001:db8::/32 3fff::/20 fc00::/7 fec0::/10",
    ),
];

fn special() -> impl Iterator<Item = (AddressClass, IpNet)> {
    let ranges = |(class, text): (_, &'static str)| {
        text.split(' ').map(move |it| (class, it.parse().unwrap()))
    };
    SPECIAL.into_iter().flat_map(ranges)
}

fn expected(ip: IpAddr) -> AddressClass {
    let unicast = ip.is_ipv4() || "2000::/3".parse::<IpNet>().unwrap().contains(&ip);
    let listed = special().find(|(_, range)| range.contains(&ip));
    listed.map_or(if unicast { Public } else { Reserved }, |(class, _)| class)
}

fn step(ip: IpAddr, by: i32) -> IpAddr {
    match ip {
        IpAddr::V4(ip) => Ipv4Addr::from_bits(ip.to_bits().wrapping_add_signed(by)).into(),
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits().wrapping_add_signed(by.into())).into(),
    }
}

fn edges() -> Vec<IpAddr> {
    let of = |(_, range): (_, IpNet)| {
        [step(range.network(), -1), range.network(), range.broadcast(), step(range.broadcast(), 1)]
    };
    special().flat_map(of).collect()
}

fn nat64(ip: Ipv4Addr) -> IpAddr {
    Ipv6Addr::from_bits(0x64_ff9b << 96 | u128::from(ip.to_bits())).into()
}

fn admits(policy: &Policy, placement: Placement, resolved: &[IpAddr]) -> bool {
    let permit = policy.check(&"shop.test:443".parse().unwrap(), placement).unwrap();
    permit.admit(resolved, |_| false).is_ok()
}

fn ip(text: &str) -> IpAddr {
    text.parse().unwrap()
}

#[test]
fn every_special_range_is_known_to_its_edges_and_no_further() {
    let everything = policy("{allow: [{host: '*'}]}");
    for edge in edges() {
        assert_eq!(classify(edge), expected(edge), "{edge}");
        for placement in [Local, Cluster] {
            let url = format!("http://{}/", std::net::SocketAddr::new(edge, 80));
            assert_eq!(admits(&everything, placement, &[edge]), expected(edge) == Public, "{edge}");
            assert_eq!(allows(&everything, &url, placement), expected(edge) == Public, "{edge}");
        }
    }
}

#[test]
fn a_private_address_needs_its_range_and_one_bad_address_refuses_all() {
    let shop = policy("{allow: [{host: shop.test}], privateRanges: [10.20.0.0/16]}");
    assert!(admits(&shop, Cluster, &[ip("10.20.255.255"), ip("::ffff:10.20.0.1"), ip("8.8.8.8")]));
    assert!(!admits(&shop, Cluster, &[ip("10.21.0.0")]));
    assert!(!admits(&shop, Local, &[ip("8.8.8.8"), ip("127.0.0.1")]));
}

#[test]
fn only_local_mode_lets_a_rule_name_the_machine_itself() {
    for (host, local, cluster) in [
        ("localhost", true, false),
        ("app.localhost", true, false),
        ("127.0.0.1", true, false),
        ("[::1]", true, false),
        ("192.168.1.5", true, false),
        ("169.254.169.254", true, false),
        ("0.0.0.0", false, false),
        ("8.8.8.8", true, true),
    ] {
        let (named, url) =
            (policy(&format!("{{allow: [{{host: '{host}'}}]}}")), format!("http://{host}/"));
        assert_eq!([Local, Cluster].map(|it| allows(&named, &url, it)), [local, cluster], "{host}");
        assert_eq!(allows(&policy("{allow: [{host: '*'}]}"), &url, Local), cluster, "{host}");
    }
    assert!(!allows(&policy("{allow: [{host: 127.0.0.1}]}"), "http://127.0.0.2/", Local));
}

#[test]
fn a_denied_address_is_refused_behind_any_name_or_form() {
    let shop = policy("{allow: [{host: '*'}], deny: [8.8.8.8]}");
    assert!(admits(&shop, Cluster, &[ip("8.8.4.4")]));
    for form in ["8.8.8.8", "::ffff:8.8.8.8", "64:ff9b::808:808"] {
        assert!(!admits(&shop, Cluster, &[ip(form)]), "{form}");
    }
}

#[test]
fn a_direct_range_opens_its_addresses_and_ports_and_skips_the_deny_list() {
    let shop = policy("{direct: [{cidr: 10.30.0.0/24, ports: [443]}], deny: [10.30.0.9]}");
    let target = "10.30.0.9:443".parse().unwrap();
    assert!(matches!(shop.route(&target, Cluster), Ok(Route::Direct { rule: 0, .. })));
    assert!(shop.check(&target, Cluster).is_err(), "the proxy itself opens no direct range");
    assert!(!allows(&shop, "http://10.30.0.9/", Cluster));
    assert!(!allows(&shop, "https://10.30.1.0/", Cluster));
}

#[test]
fn a_range_that_would_open_too_much_or_is_mistyped_is_refused() {
    for text in [
        "0.0.0.0/0",
        "::/0",
        "0.0.0.0/1",
        "128.0.0.0/1",
        "169.254.169.254/32",
        "127.0.0.0/24",
        "fe80::/64",
        "fd00::/8",
        "::/64",
        "64:ff9b::/96",
        "64:ff9b::a9fe:a9fe/128",
    ] {
        assert!(text.parse::<DirectCidr>().is_err(), "{text}");
    }
    for text in ["10.0.0.1/8", "10.0.0.0", "10.0.0.0/33", "::ffff:10.0.0.0/104", "shop.test/8"] {
        assert!(
            text.parse::<DirectCidr>().is_err() && text.parse::<PrivateRange>().is_err(),
            "{text}"
        );
    }
    for text in ["10.0.0.0/8", "8.8.8.8/32", "fd12::/16"] {
        assert!(text.parse::<DirectCidr>().is_ok(), "{text}");
    }
}

fn any_address() -> impl Strategy<Value = IpAddr> {
    let near_an_edge = (prop::sample::select(edges()), -300..300).prop_map(|(ip, by)| step(ip, by));
    prop_oneof![near_an_edge, any::<u32>().prop_map(|bits| Ipv4Addr::from_bits(bits).into())]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_ipv4_address_gains_nothing_by_an_ipv6_form(address in any_address()) {
        prop_assert_eq!(classify(address), expected(address));
        if let IpAddr::V4(v4) = address {
            prop_assert_eq!(classify(v4.to_ipv6_mapped().into()), classify(address));
            prop_assert_eq!(classify(nat64(v4)) == Public, classify(address) == Public);
            prop_assert_ne!(classify(v4.to_ipv6_compatible().into()), Public);
        }
    }

    #[test]
    fn in_a_cluster_no_policy_opens_more_than_public_and_private(address in any_address()) {
        let widest = policy(&format!(
            "{{allow: [{{host: '*'}}, {{host: '{address}'}}], privateRanges: [0.0.0.0/0, '::/0']}}"
        ));
        let open = matches!(expected(address), Public | Private);
        let url = format!("http://{}/", std::net::SocketAddr::new(address, 80));
        prop_assert_eq!(admits(&widest, Cluster, &[address]), open);
        prop_assert_eq!(allows(&widest, &url, Cluster), open);
    }
}
