use cloche_policy::{ActionMode, Grant, Policy};
use proptest::prelude::*;

use crate::seeded;

const FILTERED: [&str; 12] = [
    "fetch(",
    "XMLHttpRequest",
    "navigator.sendBeacon",
    "localStorage",
    "sessionStorage",
    "document.cookie",
    "window.open(",
    "eval(",
    "Function(",
    "import(",
    "\\u0066",
    "\\u{66}",
];

fn policy(actions: &str) -> Policy {
    Policy { actions: serde_yaml::from_str(actions).unwrap(), ..Policy::default() }
}

#[test]
fn read_only_refuses_input_and_each_grant_is_off_until_listed() {
    assert!(policy("{mode: read-only}").check_input().is_err());
    assert_eq!(policy("{}").actions.mode, ActionMode::Confirm);
    let listed = policy("{mode: allow, grants: [STORAGE]}");
    assert!(listed.check_input().is_ok() && listed.check_grant(Grant::Storage).is_ok());
    for grant in [Grant::Evaluate, Grant::Uploads, Grant::Downloads] {
        assert!(listed.check_grant(grant).is_err());
    }
}

#[test]
fn the_script_filter_lets_plain_scripts_by_and_can_be_switched_off() {
    for script in ["() => document.title", "function () { return 1 }", "'C:\\users'", "e.fetched"] {
        assert!(policy("{}").check_script(script).is_ok(), "{script}");
    }
    for script in FILTERED.into_iter().chain(["fetch?.('/')", "document?.cookie"]) {
        assert!(policy("{}").check_script(script).is_err(), "{script}");
        assert!(policy("{filterScripts: false}").check_script(script).is_ok());
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn white_space_and_surroundings_hide_nothing_from_the_script_filter(
        part in prop::sample::select(&FILTERED[..]),
        space in "[ \t\r\n\u{a0}\u{feff}\u{2028}]{0,3}",
        before in "\\PC{0,9}",
        after in "\\PC{0,9}",
    ) {
        let spaced = part.replace('.', &format!("{space}.{space}")).replace('(', &format!("{space}("));
        let script = format!("{before}{spaced}{after}");
        prop_assert!(Policy::default().check_script(&script).is_err());
    }
}
