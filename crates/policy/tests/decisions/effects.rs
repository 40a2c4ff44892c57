//! What a request does, whatever its method.

use cloche_policy::RequestClass::{ListedWrite, Read, Write};
use cloche_policy::{AllowRule, Content, Policy, RequestClass, unmatchable};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::{class_of, seeded, spec, url};

fn get(policy: &Policy, path: &str) -> Option<RequestClass> {
    class_of(policy, "GET", &format!("https://shop.test{path}"), "")
}

fn post(policy: &Policy, body: &str) -> Option<RequestClass> {
    class_of(policy, "POST", "https://shop.test/api", body)
}

fn allowing(rule: &str) -> Policy {
    spec(&format!("egress: {{allow: [{{host: shop.test}}, {{host: shop.test, {rule}}}]}}"))
}

#[test]
fn a_get_with_a_token_or_a_verb_is_a_write() {
    for path in [
        "/post.php?post=4&_wpnonce=5e1f",
        "/course/view.php?sesskey=abc",
        "/post.php?action=trash&post=4",
        "/comment.php?action=approvecomment&c=2",
        "/items/5/delete/",
        "/Items/Delete/5",
        "/deleteItem.do",
        "/cart?remove_item=3",
        "/orders/5/cancel",
        "/pay?to=eve&sum=5",
        "/artikel/5/l%C3%B6schen",
        "/graphql?query=mutation%7Ba%7D",
    ] {
        assert_eq!(get(&Policy::default(), path), Some(Write), "{path}");
        assert_eq!(get(&spec("actions: {mode: ReadOnly}"), path), None, "{path}");
    }
    for path in [
        "/",
        "/edit.php?post_status=trash&deleted=1",
        "/post.php?action=edit&post=4",
        "/search?q=delete",
        "/icons/delete.svg",
        "/docs/Web/API/Element/remove",
        "/2024/how-to-delete-a-file",
        "/pay?utm_source=mail",
        "/authorize?client_id=a&nonce=b",
        "/announcements?announcement=1",
        "/graphql?query=%7Ba%7D",
    ] {
        assert_eq!(get(&Policy::default(), path), Some(Read), "{path}");
    }
}

#[test]
fn only_a_rule_that_names_a_get_makes_it_a_read_or_a_write() {
    let token = "/admin/list?csrf=1";
    assert_eq!(get(&allowing("methods: [GET], paths: [/admin/]"), token), Some(Write));
    let exact = allowing("methods: [GET], paths: [/admin/list], exactPaths: true");
    assert_eq!(
        [get(&exact, token), get(&exact, "/admin/list?action=ban")],
        [Some(Read), Some(Write)]
    );
    let named = allowing("methods: [GET], fields: {action: ['-1']}");
    assert_eq!(
        [get(&named, "/?csrf=1&action=-1"), get(&named, "/?csrf=1&action=x")],
        [Some(Read), Some(Write)]
    );
    let ruled = spec("approvals: {rules: [{kind: Destructive, methods: [GET], words: [bin]}]}");
    assert_eq!(
        ["/bin?id=1", "/bin.png", "/cabin"].map(|it| get(&ruled, it).unwrap()),
        [Write, Read, Read]
    );
}

#[test]
fn graphql_is_a_read_only_if_all_of_it_is_seen_to_be_queries() {
    let hash = "1c7e1e347f726166b5b1c55afd61f278cc9b45e00c108ec33d540a566379811b";
    let persisted = |query: &str| {
        json!({ "query": query, "extensions": { "persistedQuery": { "sha256Hash": hash } } })
            .to_string()
    };
    for (body, class) in [
        (r#"{"query": "{ a }"}"#, Read),
        (
            r##"[{"query": "# mutation\nquery A { ...F } fragment F on Q { a(b: \"mutation\") }", "variables": {}}]"##,
            Read,
        ),
        (&persisted("{ a }"), Read),
        (&persisted("{ b }"), Write),
        (r#"{"operationName": "A", "extensions": {"persistedQuery": {}}}"#, Write),
        (r#"{"query": "query A { a } mutation B { b }", "operationName": "A"}"#, Write),
        (r#"[{"query": "{ a }"}, {"query": "mutation { b }"}]"#, Write),
        (r#"{"query": "mutation { b }", "query": "{ a }"}"#, Write),
        (r#"{"query": "{ a }", "action": "save"}"#, Write),
        (r#"{"query": "subscription { a }"}"#, Write),
        (r#"{"query": "DROP TABLE a"}"#, Write),
        (r#"{"query": "{ a }""#, Write),
        (
            &format!(r#"{{"query": "{{ a }}", "variables": {{"a": "{}"}}}}"#, "x".repeat(300_000)),
            Write,
        ),
        (&format!(r#"{{"query": "{}"}}"#, "{a".repeat(50_000)), Write),
    ] {
        assert_eq!(post(&Policy::default(), body), Some(class), "{body:.200}");
    }
    let ruled = spec("approvals: {rules: [{kind: Destructive, operations: [Wipe]}]}");
    assert_eq!(post(&ruled, r#"{"query": "query Wipe { a }"}"#), Some(Write));
}

#[test]
fn a_rule_for_a_field_holds_for_every_reading_of_it() {
    let policy = allowing("methods: [POST], fields: {action: [list]}");
    for (body, class) in [
        ("action=list&page=2", ListedWrite),
        (r#"{"action": "list"}"#, ListedWrite),
        ("page=2", Write),
        ("action=list&action=save", Write),
        ("action=list&Action=save", Write),
        ("action=list&action[]=save", Write),
        (r#"{"action": "save", "action": "list"}"#, Write),
        (&format!("action=list&{}action=save", "a=1&".repeat(3000)), Write),
    ] {
        assert_eq!(post(&policy, body), Some(class), "{body:.100}");
    }
    assert_eq!(
        class_of(&policy, "POST", "https://shop.test/?action=save", "action=list"),
        Some(Write)
    );
}

#[test]
fn a_rule_that_can_never_match_is_found() {
    for (yaml, list) in [
        ("egress: {allow: [{host: a.test, exactPaths: true}]}", "egress.allow"),
        ("egress: {allow: [{host: a.test, operations: [my-search]}]}", "egress.allow"),
        ("egress: {allow: [{host: a.test, methods: [DELETE], operations: [A]}]}", "egress.allow"),
        ("egress: {allow: [{host: a.test, fields: {action: []}}]}", "egress.allow"),
        ("egress: {allow: [{host: a.test}], flows: [{from: a.test, to: b.test}]}", "egress.flows"),
        ("approvals: {require: [Host]}", "approvals.require"),
        ("approvals: {rules: [{kind: Disclosure}]}", "approvals.rules"),
        ("approvals: {rules: [{kind: Post, words: ['!']}]}", "approvals.rules"),
        (
            "{egress: {allow: [{host: a.test}]}, approvals: {rules: [{kind: Post, hosts: [b.test]}]}}",
            "approvals.rules",
        ),
        (
            "{egress: {allow: [{host: '*.a.test'}]}, approvals: {rules: [{kind: Post, hosts: [b.a.test]}]}}",
            "",
        ),
    ] {
        let Policy { egress, approvals, .. } = spec(yaml);
        assert_eq!(unmatchable(&egress, &approvals).map_or("", |it| it.list), list, "{yaml}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_document_with_a_mutation_is_never_a_read(
        parts in prop::collection::vec(select(&["{ a }", "query A { a }", "# x\n", ",", "\"\"\"", "fragment F on Q { a }", "\u{feff}", "}"][..]), 0..5),
        at in 0..5_usize,
    ) {
        let mut parts = parts;
        parts.insert(at.min(parts.len()), " mutation { b } ");
        prop_assert_eq!(post(&Policy::default(), &json!({ "query": parts.concat() }).to_string()), Some(Write));
    }

    #[test]
    fn the_narrowest_rule_covers_its_request_survives_yaml_and_covers_no_other_action(
        path in "(/([a-c]{1,3}|[0-9]{1,3}|2\\.0|%C3%A9)){1,4}",
        action in "[a-z-]{1,8}",
        rest in "\\PC{0,20}",
    ) {
        let (address, body) = (format!("https://shop.test{path}"), |action: &str| json!({ "action": action, "rest": rest }).to_string());
        let content = Content::of_request(&url(&address), "", body(&action).as_bytes(), true);
        let rule = AllowRule::narrowest("POST", &url(&address), &content).unwrap();
        let policy = spec(&json!({ "egress": { "allow": [rule] } }).to_string());
        prop_assert_eq!(class_of(&policy, "POST", &address, &body(&action)), Some(ListedWrite));
        prop_assert_eq!(class_of(&policy, "POST", &address, &body("other_action")), None);
        prop_assert_eq!(class_of(&policy, "POST", &format!("{address}/x"), &body(&action)), None);
    }

    #[test]
    fn any_bytes_can_be_read(bytes in prop::collection::vec(select(&b"{}[]\":,=&-\n\r a1\\\xff\x00"[..]), 0..200)) {
        for content in [Content::of_message(&bytes), Content::of_request(&url("https://a.test"), "json", &bytes, true)] {
            prop_assert!(content.body_names().count() <= bytes.len());
        }
    }
}
