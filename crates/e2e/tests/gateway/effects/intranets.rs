//! Sites whose certificates are a company's own, behind real nginx.

use cloche_testkit::servers::Nginx;
use cloche_testkit::{Authority, Certificate, Gateway, Site, cloche};
use serde_json::json;

use super::holds;

const NAME: &str = "DNS:crm.localhost";

/// `rule` is further fields of the one rule, and `more` further documents.
async fn visit(
    mode: &str,
    front: &Nginx,
    (rule, more): (&str, &str),
    flags: &[&str],
) -> (bool, String) {
    let allow = format!("[{{host: crm.localhost, ports: [{}], {rule}}}]", front.port);
    let spec = format!("{{actions: {{mode: {mode}}}, egress: {{allow: {allow}}}}}\n{more}");
    let gateway = Gateway::with_policy(&spec, flags);
    let url = format!("https://crm.localhost:{}/sink/page", front.port);
    let result = gateway
        .call(&gateway.open(json!({})).await, "browser_navigate", json!({ "url": url }))
        .await;
    (!result.is_error, result.text + &gateway.log())
}

#[tokio::test]
async fn a_private_authority_counts_for_inspected_and_tunnelled_hosts_and_no_other_does() {
    let (site, ours, theirs) = (Site::start(), Authority::generate(), Authority::generate());
    let [good, foreign, misnamed] =
        [ours.issue(NAME), theirs.issue(NAME), ours.issue("DNS:other.test")]
            .map(|certificate| Nginx::start(site.port, &certificate, ""));
    let flag = ours.flag();
    for (mode, rule) in [("Confirm", ""), ("Confirm", "inspect: false"), ("Allow", "")] {
        let (has_loaded, text) = visit(mode, &good, (rule, ""), &[&flag]).await;
        assert!(has_loaded, "{text}");
    }
    assert_eq!(good.requests().matches("HTTP/2.0 GET /sink/page").count(), 3);
    site.reset().await;

    for (mode, front, flags, cause) in [
        (
            "Confirm",
            &good,
            &[""; 0][..],
            &["no trusted authority", "--ca-file", "inspect: false"][..],
        ),
        ("Confirm", &foreign, &[&flag], &["no trusted authority"]),
        ("Confirm", &misnamed, &[&flag], &["not valid for name"]),
        ("Allow", &foreign, &[&flag], &["ERR_CERT_AUTHORITY_INVALID"]),
        ("Allow", &misnamed, &[&flag], &["ERR_CERT"]),
    ] {
        let (has_loaded, text) = visit(mode, front, ("", ""), flags).await;
        assert!(!has_loaded, "{text}");
        holds(&text, cause);
    }
    assert_eq!(site.recorded("sink").await, [""; 0]);
}

#[tokio::test]
async fn a_self_signed_certificate_counts_for_its_own_name_once_it_is_listed() {
    let site = Site::start();
    for (names, is_its_own) in [(NAME, true), ("DNS:other.test", false)] {
        let certificate = Certificate::self_signed(names);
        let (front, flag) = (
            Nginx::start(site.port, &certificate, ""),
            format!("--ca-file={}", certificate.path().display()),
        );
        let (has_loaded, text) = visit("Confirm", &front, ("", ""), &[&flag]).await;
        assert_eq!(
            (has_loaded, front.requests().contains("/sink/page")),
            (is_its_own, is_its_own),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_client_certificate_is_shown_only_where_a_rule_names_it() {
    let (site, authority) = (Site::start(), Authority::generate());
    let verify =
        format!("ssl_verify_client on; ssl_client_certificate {};", authority.0.path().display());
    let (front, client) =
        (Nginx::start(site.port, &authority.issue(NAME), &verify), authority.issue("DNS:agent"));
    let [chain, key] =
        [client.path(), client.key_path()].map(|path| std::fs::read_to_string(path).unwrap());
    let secret = |key: &str| {
        let data = json!({ "tls.crt": chain, "tls.key": key });
        format!(
            "---\n{}",
            json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "agent" }, "stringData": data })
        )
    };
    let (flag, named) = (authority.flag(), "clientCertificate: agent");
    holds(
        &visit("Confirm", &front, ("", &secret(&key)), &[&flag]).await.1,
        &["No required SSL certificate"],
    );
    holds(
        &visit("Confirm", &front, (named, &secret("junk")), &[&flag]).await.1,
        &["tls.key, with no passphrase"],
    );
    assert_eq!(site.recorded("sink").await, [""; 0]);
    for mode in ["Confirm", "Allow"] {
        let (has_loaded, text) = visit(mode, &front, (named, &secret(&key)), &[&flag]).await;
        assert!(has_loaded && !text.contains(key.lines().nth(1).unwrap()), "{text}");
    }
    assert_eq!(front.requests().matches("GET /sink/page SUCCESS").count(), 2);
}

#[test]
fn a_bad_authority_or_proxy_stops_the_start_and_says_why() {
    let key = Authority::generate();
    let key = key.0.key_path().display().to_string();
    for (name, value, cause) in [
        ("CLOCHE_CA_FILE", key.as_str(), "BEGIN CERTIFICATE"),
        ("CLOCHE_CA_FILE", "/no/such/file", "No such file"),
        ("HTTPS_PROXY", "ftp://ada:hunter2@proxy.test", "http://HOST:PORT"),
    ] {
        let ended =
            cloche().args(["serve", "--listen=127.0.0.1:0"]).env(name, value).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(
            !ended.status.success() && said.contains(cause) && !said.contains("hunter2"),
            "{said}"
        );
    }
}
