use std::time::Duration;

use cloche_policy::{Egress, Span};
use proptest::prelude::*;

use crate::seeded;

#[test]
fn a_span_reads_as_its_writer_meant_it() {
    for (text, seconds) in
        [("90s", 90), ("1h30m", 5400), ("10M", 600), ("1h 30m", 5400), ("1.5h", 5400)]
    {
        assert_eq!(
            text.parse::<Span>().unwrap().duration(),
            Duration::from_secs(seconds),
            "{text}"
        );
    }
    for text in ["", "10", "0s", "-1s", "1ns", "8761h", "soon", "99999999999999999999h"] {
        assert!(text.parse::<Span>().is_err(), "{text}");
    }
}

#[test]
fn a_port_list_is_never_empty_or_out_of_range() {
    for ports in ["[]", "[0]", "[65536]", "[-1]", "443", "['*']"] {
        let egress = format!("{{allow: [{{host: a.test, ports: {ports}}}]}}");
        assert!(serde_yaml::from_str::<Egress>(&egress).is_err(), "{ports}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_span_reads_back_as_itself(text in "[1-9][0-9]{0,2}(h|m|s|ms)( ?[0-9]{1,3}(m|s|ms|us))?") {
        let span: Span = text.parse().unwrap();
        prop_assert_eq!(span.to_string().parse(), Ok(span));
    }

    #[test]
    fn no_text_makes_the_span_reader_panic(text in "[0-9.hmsy µ-]{0,30}") {
        if let Ok(span) = text.parse::<Span>() {
            prop_assert!(!span.duration().is_zero());
        }
    }
}
