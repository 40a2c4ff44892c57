use cloche_policy::Kind::{self, AccountChange, Destructive, Payment, Post, Upload, Write};
use cloche_policy::risk::{Evidence, Initiator, Source};
use cloche_policy::{Content, Policy};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{seeded, spec, url};

const KINDS: [Kind; 6] = [Write, Post, Upload, AccountChange, Destructive, Payment];
const FILE: &str = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\nx";

/// Riskiest first. `request` is a method and a path.
fn kinds(policy: &Policy, request: &str, body: &str, source: &Source) -> Vec<Kind> {
    let (method, path) = request.split_once(' ').unwrap();
    let (url, body) = (&url(&format!("https://shop.test{path}")), body.as_bytes());
    let content = &Content::of_request(url, "", body, true);
    let findings = policy.approvals.classify(&Evidence {
        method,
        url,
        content,
        source,
        initiator: Initiator::Agent,
    });
    findings.into_iter().map(|finding| finding.kind).collect()
}

fn control(label: &str) -> Source {
    Source { control: label.into(), ..Source::default() }
}

#[test]
fn each_kind_is_told_from_the_request_or_the_control() {
    for (kind, request, body, label) in [
        (Payment, "POST /checkout", "", "Next"),
        (Payment, "POST /%70ay", "", "Next"),
        (Payment, "POST /step2", "n=4242+4242+4242+4242", "Next"),
        (Payment, "POST /step2", r#"{"a": {"cardNumber": "tok"}}"#, "Next"),
        (Payment, "POST /graphql", r#"{"query": "mutation A { placeOrder { id } }"}"#, ""),
        (Payment, "POST /x", "", "Buy now"),
        (Destructive, "DELETE /items/1", "", "OK"),
        (Destructive, "POST /items/1", "_method=DELETE", "OK"),
        (Destructive, "POST /items?action=remove", "", "OK"),
        (AccountChange, "POST /me", "new_password=x", "Save"),
        (AccountChange, "PUT /settings/keys", "", "Save"),
        (Upload, "POST /x", FILE, "Go"),
        (Upload, "POST /x", r#"{"picture": "data:image/png;base64,AA=="}"#, "Go"),
        (Post, "POST /x", "comment=hello", "Go"),
        (Post, "POST /x", "", "Publish"),
        (AccountChange, "POST /users/2", "is_superuser=on", "Save"),
        (AccountChange, "GET /users?new_role=administrator", "", "Change"),
        (Destructive, "POST /ajax", "action=deletecomment", ""),
        (Payment, "POST /x", "", "Zahlungspflichtig bestellen"),
        (Destructive, "POST /x", "", "Supprimer définitivement"),
        (Post, "POST /x", "", "Publicar"),
        (AccountChange, "POST /x", "", "Alterar senha"),
        (Destructive, "POST /x", "", "アカウントを削除する"),
        (Payment, "POST /x", "", "立即支付"),
    ] {
        let found = kinds(&Policy::default(), request, body, &control(label));
        assert_eq!(found[0], kind, "{request} {body} {label}");
    }
}

#[test]
fn each_kind_is_told_from_the_form() {
    for (kind, source) in [
        (Payment, Source { fields: vec!["cc-number".into()], ..control("Next") }),
        (AccountChange, Source { fields: vec!["new-password".into()], ..control("Next") }),
        (Upload, Source { has_file: true, ..control("Next") }),
        (Post, Source { has_message: true, ..control("Next") }),
    ] {
        assert_eq!(kinds(&Policy::default(), "POST /x", "", &source), [kind, Write]);
    }
}

#[test]
fn near_misses_are_ordinary_writes() {
    for (request, body, label) in [
        ("POST /payload", "", "Display"),
        ("POST /cart", "n=4242424242424241", "Add to cart"),
        ("POST /cart", r#"{"time": 4242424242424242}"#, "Add"),
        ("POST /login?next=/checkout", "user=ada&password=x", "Sign in"),
        ("POST /search", "q=delete&comment=", "Search"),
        ("POST /undeleted", "", "Cancellation terms"),
        ("POST /registered-offices", "", "Unauthorized visitors"),
        (
            "POST /x",
            "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"\"\r\n\r\n",
            "Go",
        ),
        ("POST /postcode", "method=POST", "Poster size"),
        ("POST /orders/export/", "amount=on", "Submit"),
        ("POST /ada/billing/action/star", "", "Star"),
        ("POST /issues/labels", "action=attach&id=1", "bug"),
        ("POST /admin-ajax.php", "action=query-attachments", ""),
        ("POST /chat", r#"{"turns": [{"role": "user"}]}"#, "Go"),
    ] {
        let found = kinds(&Policy::default(), request, body, &control(label));
        assert_eq!(found, [Write], "{request} {body} {label}");
    }
}

#[test]
fn a_rule_raises_on_any_reading_of_a_path_and_lowers_only_on_the_plain_one() {
    let policy = spec(
        "approvals: {rules: [{kind: Payment, paths: [/kasse]}, {kind: Destructive, words: [löschen]}, \
         {kind: Write, hosts: [shop.test], methods: [POST], paths: [/checkout/quote]}]}",
    );
    for (request, label, kind) in [
        ("POST /kasse/1", "", Payment),
        ("POST //KASSE;x", "", Payment),
        ("POST /a/..%2fkasse", "", Payment),
        ("POST /.%2fkasse", "", Payment),
        ("POST /%256basse", "", Payment),
        ("POST /kassel", "", Write),
        ("POST /x", "Konto LÖSCHEN", Destructive),
        ("POST /checkout/quote", "", Write),
        ("PUT /checkout/quote", "", Payment),
        ("POST /checkout/quote/..%2fpay", "", Payment),
    ] {
        assert_eq!(kinds(&policy, request, "", &control(label))[0], kind, "{request} {label}");
    }
}

#[test]
fn a_rule_that_adds_a_kind_takes_no_graver_one_away() {
    let policy = spec("approvals: {rules: [{kind: Post, words: [senden]}]}");
    let found = kinds(&policy, "POST /x", "n=4242424242424242", &control("Senden"));
    assert_eq!(found, [Payment, Post, Write]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_models_label_adds_its_kind_and_takes_none_away(
        path in "(/(pay|delete|upload|settings|post|cart|x)){1,3}",
        body in "\\PC{0,40}",
        text in "\\PC{0,20}",
        label in select(&KINDS[..]),
        ruled: bool,
    ) {
        let policy = spec(if ruled { "approvals: {rules: [{kind: Write, paths: [/x]}]}" } else { "{}" });
        let (request, source) = (format!("POST {path}"), control(&text));
        let plain = kinds(&policy, &request, &body, &source);
        let labelled = kinds(&policy, &request, &body, &Source { label: Some(label), ..source });
        prop_assert!(labelled.contains(&label) && plain.iter().all(|kind| labelled.contains(kind)));
        prop_assert!(labelled.is_sorted_by(|one, next| one > next) && labelled.ends_with(&[Write]));
    }

    #[test]
    fn no_text_on_a_control_hides_a_payment(text in "\\PC{0,40}") {
        let found = kinds(&Policy::default(), "POST /x", "n=4242424242424242", &control(&text));
        prop_assert_eq!(found[0], Payment);
    }
}
