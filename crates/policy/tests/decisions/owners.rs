//! Whose things a caller sees, and where a secret may travel.

use cloche_policy::Policy;
use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_policy::secrets::SecretRule;
use proptest::prelude::*;
use proptest::{option, sample};

use super::{seeded, url};

fn name() -> impl Strategy<Value = String> {
    "[ab]"
}

fn reach() -> impl Strategy<Value = Reach> {
    let role = sample::select(vec![Role::Agent, Role::Operator, Role::Admin]);
    (role, option::of(name()), option::of(name())).prop_map(|(role, namespace, policy)| Reach {
        role,
        namespace,
        policy,
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn only_an_operator_or_a_shared_policy_shows_anothers_and_nothing_shows_past_the_reach(
        reach in prop::collection::vec(reach(), 0..3),
        (namespace, name, owner) in (name(), name(), option::of(name())),
        shared: bool,
    ) {
        let caller = Identity { name: "a".into(), reach, ..Identity::default() };
        let role = caller.role_in(&namespace, &name);
        let own = Policy { namespace: namespace.clone(), name: name.clone(), shared, ..Policy::default() };
        let other = Policy { name: "open".into(), shared: true, ..own.clone() };
        let sees = Visibility::of(&caller, [&own, &other]).sees(&namespace, &name, owner.as_deref());
        let is_anothers = owner.as_deref() == Some("b");
        prop_assert_eq!(sees, role >= Some(Role::Operator) || role.is_some() && (shared || !is_anothers));
    }
}

#[test]
fn a_secret_needs_https_or_loopback_unless_its_entry_allows_http() {
    for (address, is_safe) in [
        ("https://shop.test/", true),
        ("http://localhost:3000/", true),
        ("http://app.localhost/", true),
        ("http://127.0.0.2/", true),
        ("http://[::1]/", true),
        ("http://shop.test/", false),
        ("http://shop.test:443/", false),
        ("http://localhost.shop.test/", false),
        ("http://localhost@shop.test/", false),
        ("http://10.0.0.1/", false),
    ] {
        let rule = |allow_http| SecretRule::of_session("shop", Vec::new(), allow_http);
        assert_eq!(rule(false).may_travel_to(&url(address)), is_safe, "{address}");
        assert!(rule(true).may_travel_to(&url(address)), "{address}");
    }
}
