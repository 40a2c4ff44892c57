//! The API server and the Rust parsers agree on what is valid.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_testkit::cluster::Installation;
use serde_json::{Value, from_value, json};

async fn agree(good: &[&str], bad: &[&str], spec: impl Fn(&str) -> Value) {
    let cluster = Installation::new().await;
    for (valid, texts) in [(true, good), (false, bad)] {
        for text in texts {
            let read = from_value::<StoredPolicy>(json!({"metadata": {}, "spec": spec(text)}));
            assert_eq!(read.unwrap().spec.is_ok(), valid, "the parser, on {text:?}");
            let applied = cluster.try_apply::<StoredPolicy>("p", spec(text)).await;
            assert_eq!(applied.is_ok(), valid, "the API server, on {text:?}: {applied:?}");
        }
    }
}

#[tokio::test]
async fn both_take_the_same_hosts() {
    let longest = ["a".repeat(63), "b".repeat(63), "c".repeat(63), "d".repeat(61)].join(".");
    let (long_name, long_label) = (format!("{longest}d"), format!("{}.test", "a".repeat(64)));
    #[rustfmt::skip]
    let good = [
        "*", "*.example.net", "Shop.Example.COM", "shop.test.", "bücher.example", "*.例え.テスト",
        "xn--bcher-kva.example", "_dmarc.a-b.test", "localhost", "3com.test", "10.0.0.1", "::1",
        "[2001:DB8::1]", &longest,
    ];
    #[rustfmt::skip]
    let bad = [
        "", ".", "**", "*example.com", "a.*.com", "*.", "*.*.com", "example.*", "*.10.0.0.1",
        "https://example.com", "example.com/path", "example.com:443", "me@example.com", "a b.com",
        "a..com", ".example.com", "10.0.0.256", "shop.1", "10.0.0.0/8", "[10.0.0.1]", "[::1]:80",
        "fe80::1%eth0", &long_name, &long_label,
    ];
    agree(&good, &bad, |host| json!({"egress": {"allow": [{"host": host}], "deny": [host]}})).await;
}

#[tokio::test]
async fn both_refuse_direct_ranges_that_open_everything_or_the_host() {
    let good = ["10.30.0.0/24", "203.0.113.7/32", "2001:db8::/32", "169.255.0.0/16"];
    #[rustfmt::skip]
    let bad = [
        "0.0.0.0/0", "::/0", "0.0.0.0/1", "128.0.0.0/1", "169.254.169.254/32", "169.254.0.0/15",
        "127.0.0.1/32", "::1/128", "fe80::/64", "100.64.0.0/10", "168.63.129.16/32", "fd00::/8",
        "::ffff:169.254.0.0/112", "10.0.0.1/8", "10.0.0.0", "10.0.0.0/33", "ten",
    ];
    agree(&good, &bad, |cidr| json!({"egress": {"direct": [{"cidr": cidr}]}})).await;
}

#[tokio::test]
async fn both_take_the_same_private_ranges() {
    let (good, bad) = (["10.0.0.0/8", "FC00::/7", "100.64.0.0/10"], ["10.0.0.1/8", "10.0.0.0", ""]);
    agree(&good, &bad, |cidr| json!({"egress": {"privateRanges": [cidr]}})).await;
}

#[tokio::test]
async fn both_take_the_same_lengths_of_time() {
    let good = ["1ms", "90s", "1h30m", "10M", "1.5h", "8760h", "7d", "365d"];
    let bad =
        ["", "0s", "0d", "-1s", "10", "soon", "8761h", "366d", "1us", "99999999999999999999h"];
    agree(&good, &bad, |span| json!({"limits": {"ttl": span}})).await;
}

#[tokio::test]
async fn both_refuse_unknown_fields_and_values_out_of_range() {
    let good = [
        r#"{"egress": {"allow": [{"host": "a.test", "ports": [1, 65535]}]}}"#,
        r#"{"actions": {"mode": "Allow", "grants": ["Evaluate"]}}"#,
        r#"{"pod": {"resources": {"limits": {"cpu": 2, "memory": "1.5Gi"}}}}"#,
    ];
    let bad = [
        r#"{"egress": {"allow": [{"host": "a.test", "ports": []}]}}"#,
        r#"{"egress": {"allow": [{"host": "a.test", "ports": [0]}]}}"#,
        r#"{"egress": {"alow": []}}"#,
        r#"{"actions": {"mode": "Sometimes"}}"#,
        r#"{"limits": {"maxSessions": -1}}"#,
        r#"{"pod": {"resources": {"limits": {"memory": "1GB"}}}}"#,
        r#"{"pod": {"resources": {"limits": {"cpu": -1}}}}"#,
        r#"{"pod": {"sandbox": "None"}}"#,
        r#"{"pod": {"hostNetwork": true}}"#,
    ];
    agree(&good, &bad, |spec| serde_json::from_str(spec).unwrap()).await;
}

#[tokio::test]
async fn both_take_the_same_paths() {
    let good = ["/", "/v1/catalog/", "/a..b", "/.well-known", "/bücher", "/a%20b"];
    let bad = ["", "v1", "/a?b", "/a/*", "/a b", "/a/..", "/../a", "/a/%2E%2e/b", "/a%2f..;/b"];
    let spec = |path: &str| json!({"egress": {"allow": [{"host": "a.test", "paths": [path]}]}});
    agree(&good, &bad, spec).await;
}

#[tokio::test]
async fn both_take_the_same_secrets_blocklists_approvals_and_redaction() {
    let rule = r#"{"name": "pin", "secretKeyRef": {"name": "a", "key": "b"}, "hosts": ["a.test"]}"#;
    let secrets = |rules: &str| format!(r#"{{"secrets": [{rules}]}}"#);
    let good = [
        &secrets(rule),
        r#"{"egress": {"mode": "Audit", "denyFrom": [{"file": "lists/a.txt"}]}}"#,
        r#"{"egress": {"denyFrom": [{"configMapKeyRef": {"name": "a.b", "key": "c_d.gz"}}]}}"#,
        r#"{"egress": {"allow": [{"host": "a.test", "methods": ["POST", "WEBSOCKET"]}]}}"#,
        r#"{"approvals": {"ttl": "5m", "rules": [{"kind": "Payment", "words": ["zahlen"]}]}}"#,
        r#"{"redaction": {"classes": [], "patterns": ["ID-[0-9]+"]}}"#,
    ];
    let bad = [
        &secrets(&format!("{rule}, {rule}")),
        &secrets(&rule.replace("pin", "p n")),
        &secrets(&rule.replace(r#""a","#, r#""../a","#)),
        &secrets(&rule.replace(r#""a.test""#, "")),
        r#"{"egress": {"mode": "Log"}}"#,
        r#"{"egress": {"denyFrom": [{}]}}"#,
        r#"{"egress": {"denyFrom": [{"file": ""}]}}"#,
        r#"{"egress": {"denyFrom": [{"file": "a", "configMapKeyRef": {"name": "a", "key": "b"}}]}}"#,
        r#"{"egress": {"allow": [{"host": "a.test", "methods": []}]}}"#,
        r#"{"egress": {"allow": [{"host": "a.test", "methods": ["CONNECT"]}]}}"#,
        r#"{"approvals": {"require": ["Theft"]}}"#,
        r#"{"redaction": {"classes": ["Shoe"]}}"#,
    ];
    agree(&good, &bad, |spec| serde_json::from_str(spec).unwrap()).await;
}

#[tokio::test]
async fn a_clusters_policy_cannot_name_a_file_outside_the_blocklist_folder() {
    let cluster = Installation::new().await;
    for file in ["/etc/cloche/egress", "../keys", "a/../../keys"] {
        let spec = json!({"egress": {"denyFrom": [{"file": file}]}});
        assert!(cluster.try_apply::<StoredPolicy>("p", spec).await.is_err(), "{file}");
    }
}

#[tokio::test]
async fn the_largest_policy_fits_the_budget_for_validation() {
    let cluster = Installation::new().await;
    let hosts: Vec<_> =
        (0..1000).map(|n| format!("{}.host-{n}.example.com", "a".repeat(60))).collect();
    let allow: Vec<_> = hosts.iter().map(|host| json!({ "host": host })).collect();
    let direct: Vec<_> = (0..64).map(|n| json!({ "cidr": format!("10.{n}.0.0/16") })).collect();
    let (few, place) = (&hosts[..16], json!({"name": "a", "key": "b"}));
    let secrets: Vec<_> = (0..64)
        .map(|n| json!({"name": format!("s{n}"), "secretKeyRef": place, "hosts": few}))
        .collect();
    let spec = json!({
        "egress": {"allow": allow, "deny": hosts, "direct": direct},
        "secrets": secrets,
        "approvals": {"rules": vec![json!({"kind": "Payment", "hosts": few}); 64]},
    });
    cluster.policy("large", spec).await;
}

#[tokio::test]
async fn a_session_takes_only_web_addresses_and_cannot_be_edited() {
    let cluster = Installation::new().await;
    let apply = async |name: &str, spec| cluster.try_apply::<StoredSession>(name, spec).await;
    let good = ["HTTPS://Shop.Test", "http://a:b@bücher.example.:8080/a b?c#d", "http://[::1]/"];
    for (number, url) in good.iter().enumerate() {
        apply(&format!("good-{number}"), json!({ "startUrl": url })).await.unwrap();
    }
    for url in
        ["file:///etc/passwd", "javascript:1", "data:,", "chrome://gpu", "shop.test", "http://", ""]
    {
        let refusal = apply("bad", json!({ "startUrl": url })).await.unwrap_err();
        assert!(refusal.contains("only http and https"), "{url}: {refusal}");
    }
    assert!(apply("bad", json!({"viewport": {"width": 99, "height": 600}})).await.is_err());
    assert!(apply(&"n".repeat(64), json!({})).await.unwrap_err().contains("63"));

    apply("bare", json!({})).await.unwrap();
    apply("full", json!({"ttl": "1h"})).await.unwrap();
    for (name, edit) in
        [("bare", json!({"ttl": "1h"})), ("full", json!({"ttl": "2h"})), ("full", json!({}))]
    {
        assert!(apply(name, edit).await.unwrap_err().contains("cannot be changed"));
    }
    let namespace = &cluster.settings.session_namespace;
    let remove = format!(
        r#"kubectl patch browsersession full -n {namespace} --type merge -p {{"spec":null}}"#
    );
    assert!(cluster.plane.run(&remove, "").await.unwrap_err().contains("cannot be changed"));
}
