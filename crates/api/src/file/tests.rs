use cloche_policy::secrets::KeyRef;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FileError, read_policy_file};
use crate::BrowserPolicy;

const SHOP: &str = "\
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata:
  name: shop
  labels: {team: web}
spec:
  egress:
    allow:
      - host: shop.example.com
      - host: bücher.example
        ports: [8443]
  limits:
    ttl: 5m
  pod:
    resources:
      limits: {memory: 1Gi, cpu: 2}
    tolerations:
      - key: browsers
        operator: Exists
";

const SESSION: &str = "\
apiVersion: cloche.dev/v1alpha1
kind: BrowserSession
metadata: {name: checkout}
spec: {startUrl: 'https://shop.example.com/'}
";

fn read_policies(name: &str, bytes: &[u8]) -> Result<Vec<BrowserPolicy>, FileError> {
    read_policy_file(name, bytes).map(|file| file.policies)
}

fn refusal(text: &str) -> String {
    read_policies("p.yaml", text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = read_policies("p.yaml", SHOP.as_bytes()).unwrap();
    assert_eq!(clean[0].policy().egress.allow[1].host.to_string(), "xn--bcher-kva.example");
    let windows = format!("\u{feff}{}", SHOP.replace('\n', "\r\n"));
    for bytes in [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("---\n# nothing\n---\n{SHOP}---\n{SESSION}---\n").into_bytes(),
    ] {
        assert_eq!(read_policies("p.yaml", &bytes).unwrap(), clean);
    }
}

#[test]
fn a_mistake_is_named_by_file_line_and_field() {
    for (right, wrong, expected) in [
        ("v1alpha1", "v1", "p.yaml:1: apiVersion: "),
        ("BrowserPolicy", "Pod", "p.yaml:2: kind: "),
        ("name: shop", "name: My Shop", "p.yaml:4: metadata.name: "),
        ("labels", "lables", "p.yaml:5: metadata.lables: unknown field"),
        ("spec:", "spek:", "p.yaml:6: spek: unknown field"),
        ("allow", "alow", "p.yaml:8: spec.egress.alow: unknown field"),
        ("shop.example", "shop.*", "p.yaml:9: spec.egress.allow[0].host: "),
        ("8443", "0", "p.yaml:11: spec.egress.allow[1].ports: "),
        ("5m", "soon", "p.yaml:13: spec.limits.ttl: "),
        ("ttl: 5m", "maxSessions: 100001", "p.yaml:13: spec.limits.maxSessions: "),
        ("memory", "memroy", "p.yaml:16: spec.pod.resources.limits.memroy: unknown field"),
        ("1Gi", "1GB", "p.yaml:16: spec.pod.resources.limits.memory: "),
        ("operator", "operater", "p.yaml:19: spec.pod.tolerations[0].operater: unknown field"),
        ("[8443]", "[8443", "p.yaml:12: "),
    ] {
        let message = refusal(&SHOP.replace(right, wrong));
        assert!(message.starts_with(expected), "{wrong}: {message}");
    }
}

#[test]
fn a_slip_of_pasting_is_named_with_its_line_even_beside_a_secret() {
    for (text, expected) in [
        (format!("```yaml\n{SHOP}```\n"), "Line 1 is a Markdown fence"),
        (SHOP.replace("kind: ", "kind:\u{a0}"), "Line 2 has a no-break space"),
        (SHOP.replace("    ttl", "\u{a0}\u{a0}\u{a0}\u{a0}ttl"), "Line 13 has a no-break space"),
        (SHOP.replace("  name", "\tname"), "Line 4 is indented with a tab"),
    ] {
        for text in [format!("{text}---\n{SECRET}"), text] {
            assert!(refusal(&text).contains(expected), "{}", refusal(&text));
        }
    }
    let latin = read_policies("p.yaml", b"kind: Secret\n# caf\xe9\n").unwrap_err().to_string();
    assert!(latin.starts_with("p.yaml:2: it is not UTF-8"), "{latin}");
}

#[test]
fn a_value_of_the_wrong_type_is_explained_without_rusts_words() {
    for (right, wrong, expected) in [
        ("8443", "'8443'", "string \"8443\", expected a whole number, with no quotes"),
        ("ttl: 5m", "maxSessions:", "it is empty, expected a whole number, with no quotes"),
        ("host: shop.example.com", "shop.example.com", "expected fields, written as name: value"),
    ] {
        let message = refusal(&SHOP.replace(right, wrong));
        assert!(message.ends_with(expected), "{message}");
    }
}

#[test]
fn later_documents_are_checked_too() {
    assert!(refusal(&format!("{SHOP}---\n{SHOP}")).starts_with("p.yaml:24: metadata.name: "));
    let session = SESSION.replace("https", "file");
    assert!(refusal(&format!("{SHOP}---\n{session}")).starts_with("p.yaml:24: spec.startUrl: "));
    assert!(refusal(&format!("{SHOP}spec: {{}}\n")).contains("duplicate"));
}

#[test]
fn a_file_with_no_policy_is_an_error() {
    for text in ["", "# later\n", "---\n---\n", SESSION] {
        assert!(refusal(text).starts_with("p.yaml: it holds no BrowserPolicy"), "{text}");
    }
}

#[test]
fn what_kubectl_prints_reads() {
    let list = "\
apiVersion: v1
items:
- apiVersion: cloche.dev/v1alpha1
  kind: BrowserPolicy
  metadata: {name: shop, uid: a1, generation: 2, creationTimestamp: '2026-01-01T00:00:00Z'}
  spec: {limits: {maxSessions: 3}}
  status: {conditions: [{type: Ready}]}
kind: List
metadata: {resourceVersion: ''}
";
    assert_eq!(read_policies("p.yaml", list.as_bytes()).unwrap()[0].spec.limits.max_sessions, 3);
    let message = refusal(&list.replace("limits", "limit"));
    assert!(message.starts_with("p.yaml:6: items[0].spec.limit: "), "{message}");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    assert!(refusal(&"#".repeat(2 << 20)).contains("larger than 1 MiB"));
    assert!(refusal(&"[".repeat(1 << 20)).contains("nest more than"));
    assert!(refusal(&"- ".repeat(1 << 12)).contains("recursion limit"));
    let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    assert!(refusal(&format!("a0: &a0 x\n{}", levels.collect::<String>())).contains("limit"));
}

const SECRET: &str = "\
apiVersion: v1
kind: Secret
metadata: {name: shop, namespace: web}
type: Opaque
data:
  user: YWRh
  password: b2xk
stringData:
  password: hunter2
";

#[test]
fn a_secret_is_known_by_namespace_name_and_key_and_its_text_wins() {
    let file = read_policy_file("p.yaml", SECRET.as_bytes()).unwrap();
    let value = |namespace, key: &str| {
        file.secrets.get(namespace, &KeyRef { name: "shop".into(), key: key.into() })
    };
    assert_eq!(value("web", "user"), Some(&b"ada"[..]));
    assert_eq!(value("web", "password"), Some(&b"hunter2"[..]));
    assert_eq!((value("default", "user"), value("web", "pin")), (None, None));
    assert!(!format!("{file:?}").contains("104, 117"), "the value's bytes");
    assert!(refusal(&format!("{SECRET}---\n{SECRET}")).contains("comes twice"));
}

#[test]
fn no_error_quotes_the_value_of_a_secret() {
    for (right, wrong) in [
        ("hunter2", "7391"),
        ("hunter2", "[7391]"),
        ("hunter2", "{a,b7391}"),
        ("hunter2", "*b7391"),
        ("hunter2", "!!int b7391"),
        ("hunter2", "!b7391"),
        ("hunter2", "b7391: c"),
        ("hunter2", "{b7391: a, b7391: c}"),
        ("b2xk", "b7391!"),
        ("\n  password: hunter2", " b7391"),
        ("\n  password: hunter2", " {password: a,b7391}"),
        ("  password: hunter2", "b7391: a"),
        ("namespace: web", "labels: b7391"),
    ] {
        let message = refusal(&SECRET.replace(right, wrong));
        assert!(message.starts_with("p.yaml:") && !message.contains("7391"), "{message}");
    }
}

#[test]
fn one_name_can_be_used_once_in_each_namespace() {
    let other = SHOP.replace("labels: {team: web}", "namespace: web");
    let policies = read_policies("p.yaml", format!("{SHOP}---\n{other}").as_bytes()).unwrap();
    let namespaces: Vec<_> = policies.iter().map(|it| it.policy().namespace).collect();
    assert_eq!(namespaces, ["default", "web"]);
    assert!(refusal(&other.replace("web", "../web")).contains("metadata.namespace"));
}

#[test]
fn a_secret_rule_needs_a_name_of_its_own_and_a_reference_within_the_namespace() {
    let rule = "{name: pin, secretKeyRef: {name: shop, key: pin}, hosts: [a.test]}";
    let with = |rules: &str| format!("{SHOP}  secrets: [{rules}]\n");
    read_policies("p.yaml", with(rule).as_bytes()).unwrap();
    for (rules, expected) in [
        (format!("{rule}, {rule}"), "spec.secrets[1]: \"pin\" names two"),
        (rule.replace("name: pin", "name: 'a}}b'"), "spec.secrets[0].name: "),
        (rule.replace("name: pin", "name: ''"), "spec.secrets[0].name: "),
        (rule.replace("shop", "../../other/secrets/shop"), "secretKeyRef.name: "),
        (rule.replace("key: pin", "key: pin, namespace: other"), "unknown field"),
    ] {
        assert!(refusal(&with(&rules)).contains(expected), "{rules}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_password_written_with_no_quotes_is_never_in_an_error(
        before in "[ -~]{0,4}",
        after in "[ -~\n]{0,4}",
    ) {
        let text = SECRET.replace("hunter2", &format!("{before}hunter2{after}"));
        if let Err(error) = read_policy_file("p.yaml", text.as_bytes()) {
            prop_assert!(!error.to_string().contains("hunter2"), "{}", error);
        }
    }

    #[test]
    fn a_damaged_file_reads_back_the_same_or_is_refused_by_name(at: prop::sample::Index, byte: u8) {
        let mut bytes = SHOP.as_bytes().to_vec();
        bytes[at.index(SHOP.len())] = byte;
        match read_policies("p.yaml", &bytes) {
            Err(error) => prop_assert!(error.to_string().starts_with("p.yaml:")),
            Ok(policies) => {
                let written = serde_yaml::to_string(&policies[0]).unwrap();
                prop_assert_eq!(read_policies("p.yaml", written.as_bytes()).unwrap(), policies);
            }
        }
    }
}
