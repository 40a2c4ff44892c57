use proptest::prelude::*;

use crate::{seeded, spec};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_host_under_any_write_rule_is_inspected_and_every_other_is_named(
        mode in "ReadOnly|NoWrites|Confirm|Allow",
        require in "|Disclosure|Payment",
        limit in "|methods: \\[GET\\]|paths: \\[/a\\]|assetsOnly: true",
        inspect in "|inspect: true|inspect: false",
    ) {
        let policy = spec(&format!(
            "{{actions: {{mode: {mode}}}, approvals: {{require: [{require}]}}, \
             egress: {{allow: [{{host: a.test, {limit}}}, {{host: a.test, {inspect}}}]}}}}"
        ));
        let has_rules = mode != "Allow" || require == "Payment" || !limit.is_empty();
        let expected = inspect != "inspect: false" && (has_rules || !inspect.is_empty());
        prop_assert_eq!(policy.inspects(&"a.test:443".parse().unwrap()), expected);
        prop_assert_eq!(policy.uninspected_hosts().is_empty(), expected);
    }
}
