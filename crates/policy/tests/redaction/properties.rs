use cloche_policy::redaction::{Field, Scrubber, body_fields, card_digits, query_fields};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const AWKWARD: &str = r#"(\PC|[%\\&;:="'@/ {}]|%C3|%A9|\\u|d83d|&#x?|://|pwd|aws.secret|Bearer |form-data; name=|4111){0,60}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_found_is_in_order_and_on_whole_characters(text in AWKWARD) {
        let found = Scrubber::default().find(&text);
        prop_assert!(found.iter().all(|range| text.get(range.clone()).is_some_and(|it| !it.is_empty())));
        prop_assert!(found.windows(2).all(|pair| pair[0].end < pair[1].start));
    }

    #[test]
    fn no_part_of_any_password_survives_in_a_form_an_address_or_json(middle in "\\PC{0,20}") {
        let password = format!("QQ{middle}ZZ");
        let encoded = utf8_percent_encode(&password, NON_ALPHANUMERIC);
        let body = json!({ "password": password }).to_string();
        for text in [format!("a=1&password={encoded}&b=2"), format!("http://a:{encoded}@b/"), json!([body]).to_string(), body] {
            let scrubbed = Scrubber::default().text(&text);
            prop_assert!(!scrubbed.contains("QQ") && !scrubbed.contains("ZZ"), "{scrubbed}");
        }
    }

    #[test]
    fn a_field_lies_where_it_is_said_to_and_no_value_makes_another(value in AWKWARD) {
        let typed = format!("{value}&password=x\",\"password\":\"x");
        let form = url::form_urlencoded::Serializer::new(String::new()).append_pair("note", &typed).finish();
        let part = format!("--QZ\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\n{typed}\r\n--QZ--\r\n");
        let json = json!([{ "note": typed }]).to_string();
        for (kind, body) in [("x-www-form-urlencoded", form), ("multipart/form-data; boundary=QZ", part), ("json", json)] {
            let [Field { name, value, at }] = &body_fields(kind, &body)[..] else { panic!("{body}") };
            prop_assert_eq!((name.as_str(), value), ("note", &typed));
            let emptied = format!("{}{}", &body[..at.start], &body[at.end..]);
            prop_assert_eq!(&body_fields(kind, &emptied)[0].value, "");
        }
    }

    #[test]
    fn any_text_gives_fields_and_cards_that_lie_within_it(text in AWKWARD) {
        let bodies = ["urlencoded", "boundary=", "boundary=%", ""].map(|kind| body_fields(kind, &text));
        let fields = bodies.into_iter().flatten().chain(query_fields(&text)).map(|field| field.at);
        prop_assert!(fields.chain(card_digits(&text)).all(|at| text.get(at).is_some()));
    }

    #[test]
    fn a_card_keeps_its_last_four_digits(start in "4[0-9]{14}", gap in "[ -]?") {
        let spaced = |card: String| [0, 4, 8, 12].map(|at| &card[at..at + 4]).join(&gap);
        let cards = (0..10).map(|last| spaced(format!("{start}{last}")));
        let left = Vec::from_iter(cards.flat_map(|card| Some(card[card_digits(&card).first()?.end..].replace(&gap, ""))));
        prop_assert!(left.len() == 1 && left[0].len() == 4 && start.ends_with(&left[0][..3]), "{left:?}");
    }

    #[test]
    fn of_ten_last_digits_exactly_one_makes_a_card(start in "4[0-9]{14}") {
        let is_hidden = |last: &u8| Scrubber::default().text(&format!("{start}{last}")) == "[hidden]";
        prop_assert_eq!((0..10).filter(is_hidden).count(), 1);
    }
}

/// With quadratic time, these would not end.
#[test]
fn long_repetitive_text_is_scrubbed_to_its_end() {
    for unit in ["key=", "a:", "://", "4111 ", "a@", "eyJ-", "%25", "&", "pwd :{", "f", " "] {
        let text = unit.repeat(100_000 / unit.len()) + "\n ada@example.org";
        assert!(Scrubber::default().text(&text).ends_with(" [hidden]"), "{unit}");
    }
}
