use cloche_policy::redaction::{Class, Redaction, Scrubber};

use crate::scrubber;

/// Auto Browser's name, texts with what is hidden between « and », and near misses.
/// A `¦` is dropped: it keeps secret scanners from taking these for real keys.
const CASES: [(&str, &[&str], &[&str]); 16] = [
    (
        "aws_access_key",
        &["id «AKIA¦IOSFODNN7EXAMPLE».", "«ASIA¦IOSFODNN7EXAMPLE»"],
        &["AKIAIOSFODNN7EXAMPL", "AKIA¦IOSFODNN7EXAMPLE1", "ABCDIOSFODNN7EXAMPLE"],
    ),
    (
        "aws_secret_key",
        &["aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/¦bPxRfiCYEXAMPLEKEY»\n"],
        &["aws_secret_access_key = short", "wJalrXUtnFEMI/K7MDENG/¦bPxRfiCYEXAMPLEKEY"],
    ),
    (
        "jwt_token",
        &["got «eyJhbGciOiJIUzI1NiJ9.¦eyJzdWIiOiIxIn0.c2ln-_bmF0dXJl»."],
        &["eyJhbGciOiJIUzI1NiJ9", "eyJhbGciOiJIUzI1NiJ9.json", "monkeyJumps.over.fences"],
    ),
    (
        "bearer_token",
        &["sent Bearer «abc123.def-456==» twice", "bearer%20«abcdEFGHijkl»"],
        &["the bearer of bad news", "Bearer authentication failed"],
    ),
    (
        "pem_header",
        &[
            "a «-----BEGIN EC PRIVATE¦ KEY-----\nMHcC\n-----END EC PRIVATE KEY-----» b",
            "«-----BEGIN PRIVATE¦ KEY-----\nMIIE cut short»",
        ],
        &["-----BEGIN CERTIFICATE-----\nMIIB", "BEGIN PRIVATE KEY"],
    ),
    (
        "api_key_param",
        &["{apiKey: «k-123», a: 1}", "x-api-key: «k-123»", "access_token = '«a b»'"],
        &["keyboard: us", "max_tokens: 100", "nextPageToken: abc", "http://auth:8080/"],
    ),
    (
        "password_field",
        &["Password: «hunter2» was used", "new_pwd = \"«a\\\"b»\""],
        &["passenger: Ada", "bypass: on", "password: null", "password_length: 12"],
    ),
    (
        "credit_card",
        &["«4111 1111 1111 1111»", "in 2226 «5555-5555-5555-4444»", "«378282246310005»,"],
        &["4111 1111 1111 1112", "0.4111111111111111", "41111111111111110", "1766673107005"],
    ),
    ("ssn", &["SSN «078-05-1120»."], &["000-05-1120", "666-05-1120", "078-00-1120", "2026-12-25"]),
    (
        "email",
        &["to «ada.l+x@mail.example.org».", "?to=«ada%40example.org»&a=1"],
        &["logo@2x.png", "react@18.2.0", "@example.org", "ada@localhost"],
    ),
    (
        "phone_us",
        &["call «(415) 555-0132»", "«+1 415.555.0132»", "«415-555-0132»."],
        &["4155550132", "115-555-0132", "12-415-555-0132", "192.168.100.1000"],
    ),
    (
        "phone_intl",
        &["tel «+44 20 7946 0958».", "?to=«%2B4930901820»"],
        &["10:00:00+01:00", "+1234", "q=order+123456789", "+37.7749295"],
    ),
    (
        "gcp_sa_key",
        &[r#"{"private_key_id": "«0123456789abcdef0123456789abcdef01234567»"}"#],
        &[r#"{"private_key_id": "none"}"#, r#"{"project_id": "shop-1234"}"#],
    ),
    (
        "azure_secret",
        &[
            "AccountName=a;AccountKey=«Zm9vYmFyZm9vYmFyZm9vYmFyZm9vYmFyZm9v==»;",
            "is «abc8Q¦~dEfGhIjKlMnOpQrStUvWxYz0123456789» now",
        ],
        &["AccountKey=short", "tenant_id=72f988bf-86f1-41af-91ab-2d7cd011db47"],
    ),
    (
        "generic_hex_token",
        &["using «9f86d081884c7d659a2feaa0c55ad015» now"],
        &[
            "9f86d081884c7d659a2feaa0c55ad01",
            "/commit/9f86d081884c7d659a2feaa0c55ad015",
            "sha256:9f86d081884c7d659a2feaa0c55ad015",
            "11111111111111111111111111111111",
        ],
    ),
    (
        "generic_b64_secret",
        &["signing key: «dGhpcyBpcyBhIHNlY3JldCB2YWx1ZSE9PQ==»"],
        &[
            "key: dGhpcw==",
            "key=72f988bf-86f1-41af-91ab-2d7cd011db47",
            "dGhpcyBpcyBhIHNlY3JldCB2YWx1ZSE9",
        ],
    ),
];

#[test]
fn each_class_hides_its_hits_and_spares_its_near_misses() {
    let none = scrubber("classes: []");
    for ((name, hits, misses), class) in CASES.into_iter().zip(Class::ALL) {
        assert_eq!(name.parse(), Ok(class));
        let only = scrubber(&format!("classes: [{name}]"));
        for hit in hits {
            let text = hit.replace(['«', '»', '¦'], "");
            let (before, after) = (hit.split_once('«').unwrap().0, hit.split_once('»').unwrap().1);
            assert_eq!(only.text(&text), format!("{before}[hidden]{after}"), "{name}");
            assert_eq!(none.text(&text), text, "{name} is off");
        }
        for miss in misses.iter().map(|miss| miss.replace('¦', "")) {
            assert_eq!(only.text(&miss), miss, "{name}");
        }
    }
}

#[test]
fn ordinary_addresses_ids_times_and_refs_are_left_alone() {
    for text in [
        "https://shop.example.com:8443/orders/1234567890?page=2&sort=price&q=red+shoes#top",
        "https://cdn.example.net/npm/vue@3.4.1/app.9f86d081884c7d659a2feaa0c55ad015.js",
        "https://maps.example.com/@37.7749295,-122.4194155,15z?session_id=s-1a2b3c",
        "550e8400-e29b-41d4-a716-446655440000 at 2026-12-25T14:31:47.123+01:00 or 1766673107000",
        "- textbox \"Password\" [type=password] [ref=e12]",
        "type {{secret:shop-password}} at https://ada:{{secret:shop}}@shop.example.com/",
        "TypeError: x is undefined at http://127.0.0.1:41234/app.js:120:7",
    ] {
        assert_eq!(Scrubber::default().text(text), text);
    }
}

#[test]
fn a_policy_adds_its_own_patterns() {
    let own = scrubber(r"{classes: [], patterns: ['EMP-\d{6}']}");
    assert_eq!(own.text("EMP-123456, EMP%2D654321, EMP-1"), "[hidden], [hidden], EMP-1");
}

#[test]
fn an_unknown_class_or_a_bad_pattern_is_an_error() {
    for (spec, said) in [
        ("classes: [passport]".to_owned(), "\"passport\" is not a redaction class"),
        ("patterns: ['(a']".to_owned(), "unclosed group"),
        ("patterns: ['a*']".to_owned(), "matches empty text"),
        ("patterns: ['(a{1000}){1000}']".to_owned(), "too large"),
        (format!("patterns: [{}]", "a".repeat(513)), "over 512 characters"),
        (format!("patterns: [{}]", "a,".repeat(33)), "over 32 patterns"),
    ] {
        let error = serde_yaml::from_str::<Redaction>(&spec).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn the_schema_takes_both_spellings_of_a_class() {
    let schema = schemars::schema_for!(Class).to_value();
    let names = schema["enum"].as_array().unwrap();
    assert!(CASES.iter().all(|(name, ..)| names.contains(&(*name).into())), "{schema}");
    assert!(names.contains(&"CreditCard".into()));
}
