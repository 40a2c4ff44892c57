use cloche_policy::blocklist::{Blocklist, BlocklistSource};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

const HOSTS_FILE: &str = "\
# Title: bad places
127.0.0.1 localhost
127.0.0.1 localhost.localdomain
255.255.255.255 broadcasthost
::1 ip6-localhost ip6-loopback
fe80::1%lo0 localhost
0.0.0.0 0.0.0.0

0.0.0.0 ads.test # since May
127.0.0.1\tTracker.Example.  bücher.test
";

fn holds(list: &Blocklist, host: &str) -> bool {
    list.holds(&host.parse().unwrap())
}

#[test]
fn a_list_reads_the_same_in_each_format_and_however_it_was_saved() {
    let windows = format!("\u{feff}{}", HOSTS_FILE.replace('\n', "\r\n"));
    for bytes in [
        HOSTS_FILE.into(),
        HOSTS_FILE.replace('\n', "\r").into_bytes(),
        [b"# caf\xe9\n", HOSTS_FILE.as_bytes()].concat(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        "ads.test\n  tracker.example  \nxn--bcher-kva.test".into(),
        "\"ads.test\"\r\ntracker.example,,\r\n\"bücher.test\";\r\n".into(),
        "; wildcards\n*.ads.test\n.tracker.example\n*.bücher.test#why\n".into(),
        "[Adblock Plus]\n! x\n||ads.test^\n||tracker.example^\n||bücher.test^\nok.test##.ad".into(),
    ] {
        let (list, text) = (Blocklist::parse(&bytes).unwrap(), String::from_utf8_lossy(&bytes));
        assert_eq!((list.entries(), list.skipped()), (3, 0), "{text}");
        for host in ["ads.test", "a.b.ADS.test.", "tracker.example", "www.bücher.test"] {
            assert!(holds(&list, host), "{host} in {text}");
        }
        for host in ["localhost", "127.0.0.1", "bads.test", "ads.test.ok.test", "ok.test"] {
            assert!(!holds(&list, host), "{host} in {text}");
        }
    }
}

#[test]
fn a_listed_address_is_held_in_every_spelling() {
    let list = Blocklist::parse(b"8.8.4.4\n2001:db8::1\n").unwrap();
    for host in ["8.8.4.4", "0x08080404", "::ffff:8.8.4.4", "64:ff9b::8.8.4.4", "[2001:DB8:0::1]"] {
        assert!(holds(&list, host), "{host}");
    }
    assert!(!holds(&list, "8.8.4.5"));
}

#[test]
fn a_failed_download_is_an_error_that_does_not_quote_it_and_a_little_junk_is_not() {
    for text in ["", " \r\n", "404: Not Found", "<html>\n<p>Not Found</p>\nFound\n</html>"] {
        let problem = Blocklist::parse(text.as_bytes()).err().unwrap().to_string();
        assert!(!problem.contains("Found"), "{problem}");
    }
    let list = Blocklist::parse(b"a.test\nhttp://b.test/x\nc.test\n").unwrap();
    assert_eq!((list.entries(), list.skipped()), (2, 1));
    assert_eq!(Blocklist::parse(b"# none yet\n").unwrap().entries(), 0);
}

#[test]
fn a_line_that_blocks_nothing_is_counted_and_the_first_is_named_by_number() {
    for end in ["\n", "\r\n", "\r"] {
        let text =
            ["# why", "a.test", "", "8.8.4.4\t12", "b.test", "c.test,ads", "d.test"].join(end);
        let list = Blocklist::parse(text.as_bytes()).unwrap();
        assert_eq!((list.entries(), list.skipped(), list.first_skipped()), (3, 2, Some(4)));
    }
    let problem = Blocklist::parse(b"# scores\n8.8.4.4 12\n8.8.8.8 3\n").err().unwrap().to_string();
    assert!(problem.starts_with("2 of its 2 lines name no host, and the first is line 2"));
}

#[test]
fn every_name_on_a_long_line_is_held() {
    let names: String = (0..1500).map(|number| format!(" n{number}.test")).collect();
    let list = Blocklist::parse(format!("0.0.0.0{names}").as_bytes()).unwrap();
    assert!(list.entries() == 1500 && holds(&list, "n1499.test"));
}

#[test]
fn a_source_is_a_config_map_or_a_file_and_never_both() {
    let read = serde_yaml::from_str::<BlocklistSource>;
    for text in ["{file: a.txt}", "{configMapKeyRef: {name: a, key: b}}"] {
        let source = read(text).unwrap();
        assert_eq!(
            serde_json::from_value::<BlocklistSource>(serde_json::json!(source)).unwrap(),
            source
        );
    }
    for text in ["{}", "{file: a, configMapKeyRef: {name: a, key: b}}", "{url: a}"] {
        assert!(read(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_list_holds_its_domains_and_their_subdomains_and_nothing_else(
        domains in vec(r"[ab]{1,2}(\.[ab]{1,2}){1,2}", 1..8),
        prefix in prop::sample::select(&["", "0.0.0.0 ", "::\t", "*."][..]),
        asked in r"[ab]{1,2}(\.[ab]{1,2}){0,4}",
    ) {
        let text: String = domains.iter().flat_map(|domain| [prefix, domain, "\n"]).collect();
        let expected = domains.iter().any(|it| asked == *it || asked.ends_with(&format!(".{it}")));
        prop_assert_eq!(holds(&Blocklist::parse(text.as_bytes()).unwrap(), &asked), expected);
    }

    #[test]
    fn a_damaged_line_never_hides_the_others(junk in vec(any::<u8>(), 0..40)) {
        let junk: Vec<_> = junk.into_iter().filter(|byte| !b"\r\n".contains(byte)).collect();
        let list = Blocklist::parse(&[b"a.test\n", &junk[..], b"\nb.test"].concat()).unwrap();
        prop_assert!(holds(&list, "a.test") && holds(&list, "b.test"));
    }
}
