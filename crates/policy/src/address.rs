//! What kind of place an IP address is, after IANA's special-purpose registries.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressClass {
    Public,
    /// Routed inside networks only. `privateRanges` can open it.
    Private,
    Loopback,
    /// Link-local, or a cloud's metadata service on some other range.
    LinkLocal,
    /// No web server's address, or one that hides another. Nothing opens it.
    Reserved,
}

impl AddressClass {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Loopback => "loopback",
            Self::LinkLocal => "link-local or metadata",
            Self::Reserved => "reserved",
        }
    }
}

/// The first range that holds an address decides.
static RANGES: LazyLock<Vec<(IpNet, AddressClass)>> = LazyLock::new(|| {
    use AddressClass::{LinkLocal, Loopback, Private, Public, Reserved};
    [
        ("100.100.100.200/32", LinkLocal),     // Alibaba Cloud metadata
        ("168.63.129.16/32", LinkLocal),       // Azure's host agent
        ("fd00:ec2::/32", LinkLocal),          // AWS metadata and DNS
        ("fd20:ce::254/128", LinkLocal),       // Google Cloud metadata
        ("fd00:c1::a9fe:a9fe/128", LinkLocal), // Oracle Cloud metadata
        ("fd00:a9fe:a9fe::1/128", LinkLocal),  // Akamai Cloud metadata
        ("169.254.0.0/16", LinkLocal),
        ("fe80::/10", LinkLocal),
        ("127.0.0.0/8", Loopback),
        ("::1/128", Loopback),
        ("0.0.0.0/8", Reserved),
        ("192.0.0.0/24", Reserved),    // protocol assignments
        ("192.31.196.0/24", Reserved), // AS112
        ("192.52.193.0/24", Reserved), // AMT
        ("192.88.99.0/24", Reserved),  // 6to4 relays
        ("192.175.48.0/24", Reserved), // AS112
        ("224.0.0.0/4", Reserved),     // multicast
        ("255.255.255.255/32", Reserved),
        ("10.0.0.0/8", Private),
        ("100.64.0.0/10", Private), // carrier-grade NAT, Tailscale
        ("172.16.0.0/12", Private),
        ("192.0.2.0/24", Private), // documentation
        ("192.168.0.0/16", Private),
        ("198.18.0.0/15", Private),   // benchmarking
        ("198.51.100.0/24", Private), // documentation
        ("203.0.113.0/24", Private),  // documentation
        ("240.0.0.0/4", Private),     // some clusters take pod addresses from here
        ("0.0.0.0/0", Public),
        ("fc00::/7", Private),
        ("fec0::/10", Private),          // site-local
        ("2001:db8::/32", Private),      // documentation
        ("3fff::/20", Private),          // documentation
        ("2001::/23", Reserved),         // protocol assignments, with Teredo
        ("2002::/16", Reserved),         // 6to4
        ("2620:4f:8000::/48", Reserved), // AS112
        ("2000::/3", Public),
    ]
    .into_iter()
    .map(|(range, class)| (range.parse().expect("a literal range"), class))
    .collect()
});

pub fn classify(ip: IpAddr) -> AddressClass {
    let ip = ip.to_canonical();
    if let Some(inner) = behind_nat64(ip) {
        // IPv6-only clusters reach the IPv4 internet this way. Nothing else may hide there.
        return match classify(inner.into()) {
            AddressClass::Public => AddressClass::Public,
            _ => AddressClass::Reserved,
        };
    }
    let listed = RANGES.iter().find(|(range, _)| range.contains(&ip));
    listed.map_or(AddressClass::Reserved, |(_, class)| *class)
}

pub(crate) fn behind_nat64(ip: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(ip) = ip else { return None };
    let [.., a, b, c, d] = ip.octets();
    matches!(ip.segments(), [0x64, 0xff9b, 0, 0, 0, 0, _, _]).then(|| Ipv4Addr::new(a, b, c, d))
}

/// A loopback or link-local range that `range` shares addresses with.
pub(crate) fn overlap_with_host_only(range: &IpNet) -> Option<(IpNet, AddressClass)> {
    // Through NAT64, an IPv6 range would reach IPv4's metadata address.
    let translated = "64:ff9b::a9fe:0/112".parse().map(|range| (range, AddressClass::LinkLocal));
    RANGES.iter().copied().chain(translated).find(|(other, class)| {
        matches!(class, AddressClass::Loopback | AddressClass::LinkLocal)
            && (range.contains(other) || other.contains(range))
    })
}
