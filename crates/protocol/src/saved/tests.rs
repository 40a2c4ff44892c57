use cloche_policy::{Placement, Policy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::{Code, Report};

fn sample() -> Value {
    let items = json!([{ "name": "token", "value": "hush-é" }]);
    let records = json!([{ "key": 1, "value": null }, { "key": 2, "value": "hush" }]);
    let database =
        json!({ "name": "auth", "version": 2, "stores": [{ "name": "s", "records": records }] });
    json!({
        "cookies": [
            { "name": "a", "value": "hush", "domain": ".Shop.example", "expires": 2e9, "sameSite": "lax" },
            { "name": "b", "value": "hush", "url": "https://id.example/in/page", "expires": -1 },
        ],
        "origins": [{ "origin": "https://Shop.example/", "localStorage": items, "indexedDB": [database] }],
        "tabs": [{ "url": "https://shop.example/?hush", "active": true }],
        "hidden": { "secrets": ["typed-hush"] },
        "fromTheFuture": true,
    })
}

fn read(file: &Value) -> SavedState {
    SavedState::from_json(file.to_string().as_bytes()).unwrap()
}

fn refusal(text: &str) -> String {
    SavedState::from_playwright(text.as_bytes()).unwrap_err().message
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = format!("\u{feff}{:#}\n", sample()).replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let parsed = |state: SavedState| serde_json::from_str::<Value>(&state.to_json()).unwrap();
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(parsed(SavedState::from_json(&bytes).unwrap()), parsed(read(&sample())));
    }
}

#[test]
fn an_export_is_complete_for_playwright_and_has_no_tabs_or_typed_secrets() {
    let file: Value = serde_json::from_str(&read(&sample()).to_playwright()).unwrap();
    assert_eq!(file.as_object().unwrap().keys().collect::<Vec<_>>(), ["cookies", "origins"]);
    let cookie = json!({
        "name": "b", "value": "hush", "domain": "id.example", "path": "/in", "expires": -1.0,
        "httpOnly": false, "secure": true, "sameSite": "Lax",
    });
    assert_eq!(file["cookies"][1], cookie);
    assert_eq!(file["origins"][0]["origin"], "https://shop.example");
    let imported = SavedState::from_playwright(sample().to_string().as_bytes()).unwrap();
    assert!(imported.tabs.is_empty() && imported.hidden.is_empty());
}

#[test]
fn a_summary_and_debug_text_show_no_value() {
    let state = read(&sample());
    let expected = json!({
        "domains": ["id.example", "shop.example"], "origins": ["https://shop.example"],
        "cookies": 2, "local_storage_items": 1, "session_storage_items": 0,
        "indexed_db_records": 2, "tabs": 1, "earliest_expiry": 2_000_000_000,
    });
    assert_eq!(json!(state.summary()), expected);
    assert!(!format!("{state:#?}").contains("hush"));
}

#[test]
fn half_of_a_surrogate_pair_survives() {
    let text = r#"{"origins":[{"origin":"https://a.example","localStorage":[{"name":"z","value":"\ud83d"}]}]}"#;
    assert!(SavedState::from_playwright(text.as_bytes()).unwrap().to_json().contains(r"\ud83d"));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let deep = format!(r#"{{"cookies":[],"x":{}{}}}"#, "[".repeat(300), "]".repeat(300));
    for (text, cause) in [
        ("", "not a JSON object"),
        (r#"[{"name":"a"}]"#, "missing field `value`"),
        ("[]", "no cookies"),
        (r#"{"name":"package"}"#, "neither cookies nor origins"),
        (r#"{"cookies":["#, "cut short"),
        (r#"{"cookies":[],}"#, "not JSON at line 1 column 15"),
        (r#"{"cookies":[{"name":"a"}]}"#, "missing field `value`"),
        (r#"{"cookies":[{"name":"a","value":"b"}]}"#, "cookies[0].domain is not a host name"),
        (r#"{"cookies":[{"expires":"soon"}]}"#, "should hold a number"),
        (r#"{"origins":[{"origin":"file:///a"}]}"#, "origins[0].origin is not an http"),
        (&deep, "deeper than 256"),
    ] {
        assert!(refusal(text).contains(cause), "{}", refusal(text));
    }
    let large = SavedState::from_json(&vec![b' '; MAX_STATE_BYTES + 1]);
    assert_eq!(large.unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn a_flood_of_tiny_records_is_refused_and_one_record_with_as_many_numbers_is_not() {
    let with = |records: &str| {
        let store = format!(r#"{{"name": "s", "records" : [{records}]}}"#);
        let database = format!(r#"{{"name": "d", "version": 1, "stores": [{store}]}}"#);
        format!(r#"{{"origins": [{{"origin": "https://a.test", "indexedDB": [{database}]}}]}}"#)
    };
    let numbers = "0,".repeat(500_000) + "0";
    assert!(refusal(&with(&numbers)).contains("over 500000 items"));
    assert!(
        SavedState::from_json(with(&format!(r#"{{"value": [{numbers}]}}"#)).as_bytes()).is_ok()
    );
}

fn keeps(egress: &Value, file: &Value) -> bool {
    let policy: Policy = serde_json::from_value(json!({ "egress": egress })).unwrap();
    let mut state = read(file);
    let left_out = state.keep_allowed(&policy, Placement::Cluster);
    assert_eq!(left_out.is_some(), state.cookies.is_empty() && state.origins.is_empty());
    left_out.is_none()
}

fn cookie(domain: &str) -> Value {
    json!({ "cookies": [{ "name": "a", "value": "b", "domain": domain }] })
}

#[test]
fn only_what_the_session_could_send_or_open_is_kept() {
    let origin = |origin: &str| json!({ "origins": [{ "origin": origin }] });
    let within = |site: &str| {
        let mut file = cookie("app.shop.example");
        file["cookies"][0]["partitionKey"] = site.into();
        file
    };
    let one = json!({ "allow": [{ "host": "app.shop.example", "ports": [8443] }] });
    let many = json!({ "allow": [{ "host": "*.shop.example" }], "deny": ["pay.shop.example"] });
    let denied = json!({ "allow": [{ "host": "*" }], "deny": ["shop.example", "*.shop.example"] });
    let audit = json!({ "mode": "Audit", "deny": ["bank.example"] });
    for (egress, file, expected) in [
        (&one, cookie("app.shop.example"), true),
        (&one, cookie(".shop.example"), true),
        (&one, cookie("shop.example"), false),
        (&one, cookie(".hop.example"), false),
        (&one, cookie(".mail.shop.example"), false),
        (&one, origin("https://app.shop.example:8443"), true),
        (&one, origin("https://app.shop.example"), false),
        (&one, within("https://shop.example"), true),
        (&one, within("https://news.example"), false),
        (&many, cookie(".shop.example"), true),
        (&many, cookie("pay.shop.example"), false),
        (&denied, cookie(".shop.example"), false),
        (&denied, cookie(".news.example"), true),
        (&audit, cookie("news.example"), true),
        (&audit, cookie("bank.example"), false),
        (&json!({}), cookie(".shop.example"), false),
    ] {
        assert_eq!(keeps(egress, &file), expected, "{file} under {egress}");
    }
}

#[tokio::test]
async fn pieces_of_two_takes_are_never_joined() {
    let texts = ["é", "ü"].map(|letter| {
        let mut state = read(&cookie("a.example"));
        state.cookies[0].value = letter.repeat(1 << 20);
        state.to_json()
    });
    let mut calls = 0;
    let collected = SavedState::take(|save| {
        let take = usize::from(calls > 0);
        calls += 1;
        let piece = Piece::of(&texts[take], take as u64, save.offset);
        async { Ok((piece, Report::default())) }
    });
    assert!(collected.await.unwrap().0.to_json() == texts[1]);
}

#[test]
fn a_bad_setup_is_refused_with_the_way_to_write_it() {
    let check = |setup| serde_json::from_value::<Setup>(setup).unwrap().check();
    check(json!({ "userAgent": "Bot/1 (x)", "locale": "zh-Hant-TW", "timezone": "UTC" })).unwrap();
    for (setup, advice) in [
        (json!({ "userAgent": "Bot\r\nCookie: a" }), "one line"),
        (json!({ "userAgent": " " }), "one line"),
        (json!({ "locale": "de_DE" }), "with a hyphen"),
        (json!({ "timezone": "europe/paris" }), "Write Europe/Paris."),
        (json!({ "timezone": "Mars/Olympus" }), "IANA"),
    ] {
        assert!(check(setup).unwrap_err().message.contains(advice), "{advice}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_never_quoted(at in 0..500_usize, cut in 0..12_usize, put in r#"[\[\]{}",:\\1]{0,2}|"hush, expected hush""#) {
        let mut bytes = sample().to_string().into_bytes();
        let at = at.min(bytes.len());
        bytes.splice(at..(at + cut).min(bytes.len()), put.bytes());
        if let Err(failure) = SavedState::from_json(&bytes) {
            prop_assert!(!failure.message.contains("hush"), "{failure}");
        }
    }

    #[test]
    fn any_text_comes_back_from_a_file(name: String, value: String) {
        let items = json!([{ "name": name, "value": value }]);
        let file = json!({ "origins": [{ "origin": "http://a.example", "localStorage": items }] });
        let again: Value = serde_json::from_str(&read(&file).to_playwright()).unwrap();
        prop_assert_eq!(&again["origins"], &file["origins"]);
    }

    #[test]
    fn a_cookie_is_kept_just_if_it_would_go_to_the_allowed_host(host in "([ab]{1,2}\\.){1,3}example", domain in "\\.?([ab]{1,2}\\.){1,2}example") {
        let goes = host == domain || domain.starts_with('.') && format!(".{host}").ends_with(&domain);
        prop_assert_eq!(keeps(&json!({ "allow": [{ "host": host }] }), &cookie(&domain)), goes);
    }
}

#[test]
fn cookies_that_an_extension_exports_are_imported() {
    let exported = r#"[
        {"domain": "shop.test", "hostOnly": false, "expirationDate": 4000000000.5, "httpOnly": true, "name": "a",
         "path": "/", "sameSite": "no_restriction", "secure": true, "session": false, "storeId": null, "value": "1",
         "partitionKey": {"topLevelSite": "https://top.test"}},
        {"domain": "shop.test", "hostOnly": true, "name": "b", "sameSite": null, "session": true, "value": "2", "id": 2}]"#;
    let state = SavedState::from_playwright(exported.as_bytes()).unwrap();
    let [a, b] = &state.cookies[..] else { panic!("two cookies") };
    assert_eq!(
        (a.domain.as_str(), a.expires, a.http_only),
        (".shop.test", Some(4_000_000_000.5), true)
    );
    assert_eq!(a.partition_key.as_deref(), Some("https://top.test"));
    assert_eq!((b.domain.as_str(), b.expires), ("shop.test", None));
}
