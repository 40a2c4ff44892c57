use cloche_policy::redaction::HIDDEN;
use cloche_protocol::HeldRequest;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value, json};

use super::*;

const FORM: &str = "application/x-www-form-urlencoded";

fn policy(mode: &str) -> Policy {
    let allow = json!([
        { "host": "shop.test" },
        { "host": "shop.test", "methods": ["POST"], "paths": ["/search"] },
        { "host": "docs.test", "paths": ["/public"] },
    ]);
    from_value(json!({ "egress": { "allow": allow }, "actions": { "mode": mode } })).unwrap()
}

/// `line` is such as `POST shop.test/cart`.
fn sent(line: &str, content_type: &str, body: &str) -> Request {
    let (method, address) = line.split_once(' ').unwrap();
    let scheme = if method == Method::WEBSOCKET { "wss" } else { "https" };
    let mut request = request(method, format!("{scheme}://{address}").parse().unwrap());
    request.headers.insert("content-type".into(), content_type.into());
    request.set_body(body.into(), true);
    request
}

fn shown(request: &Request, body: &str, is_partial: bool) -> TicketScope {
    let request = HeldRequest {
        method: request.method.clone(),
        url: request.url.to_string(),
        headers: request.headers.clone(),
        body: Some(body.to_owned()),
    };
    TicketScope::Request(ApproverCopy { request, is_partial, ..ApproverCopy::default() }.into())
}

fn cover(mode: &str, scope: &TicketScope, request: &Request) -> Option<Cover> {
    match judge(&policy(mode), request) {
        Verdict::NeedsTicket(demand) => demand.meets(scope, request),
        other => panic!("{} is {other:?}", request.url),
    }
}

#[test]
fn a_request_is_judged_by_what_it_shows_itself() {
    for (mode, line, body, expected) in [
        ("Confirm", "GET shop.test/cart", "", "Read"),
        ("Confirm", "POST shop.test/graphql", r#"{"query":"{ cart { id } }"}"#, "Read"),
        ("Confirm", "POST shop.test/cart", "item=1", "NeedsTicket"),
        ("Confirm", "GET shop.test/post?action=delete&id=1", "", "NeedsTicket"),
        ("Confirm", "WEBSOCKET shop.test/feed", "", "NeedsTicket"),
        ("Confirm", "POST shop.test/search", "q=a&role=admin", "Allowed(Rule)"),
        ("Confirm", "POST shop.test/search", "_method=DELETE", "NeedsTicket"),
        ("Confirm", "POST shop.test/search", "card=4242424242424242", "NeedsTicket"),
        ("ReadOnly", "DELETE shop.test/cart", "", "Refused"),
        ("Allow", "POST shop.test/cart", "", "Allowed(Mode)"),
        ("Allow", "GET docs.test/admin", "", "Refused"),
    ] {
        let verdict = format!("{:?}", judge(&policy(mode), &sent(line, FORM, body)));
        assert!(verdict.starts_with(expected), "{mode} {line} {body}: {verdict}");
    }
}

#[test]
fn each_ticket_is_good_for_its_own_requests_only() {
    let rule = json!({ "host": "shop.test", "ports": [443], "methods": ["POST"], "paths": ["/rows/:id"], "exactPaths": true });
    let requests = [
        sent("POST shop.test/rows/7", FORM, "a=1"),
        sent("POST shop.test/cart", FORM, "a=1"),
        sent("DELETE shop.test/rows/7", FORM, ""),
        sent("POST docs.test/public/back", FORM, "code=1&state=2"),
        sent("POST docs.test/public/back", FORM, "grant_type=refresh_token&amount=9"),
    ];
    let tickets: [(Value, _); 8] = [
        (json!({ "endpoint": "POST https://shop.test/cart" }), [0, 1, 0, 0, 0]),
        (json!({ "callback": "POST https://docs.test/public/back" }), [0, 0, 0, 1, 0]),
        (json!({ "remembered": rule }), [1, 0, 0, 0, 0]),
        (json!({ "load": "shop.test" }), [1, 1, 0, 0, 0]),
        (json!({ "action": [["shop.test"], "Destructive"] }), [1, 1, 1, 0, 0]),
        (json!({ "sign_in": ["docs.test"] }), [0, 0, 0, 1, 1]),
        (json!("sign_on"), [0, 0, 0, 1, 0]),
        (json!("person"), [1, 1, 1, 1, 1]),
    ];
    for (ticket, expected) in tickets {
        let scope = from_value(ticket.clone()).unwrap();
        let covered =
            requests.each_ref().map(|it| i32::from(cover("Confirm", &scope, it).is_some()));
        assert_eq!(covered, expected, "{ticket}");
        let under_no_writes = cover("NoWrites", &scope, &requests[3]).is_some();
        assert_eq!(under_no_writes, scope.allowed_by() == AllowedBy::SignIn, "{ticket}");
    }
}

#[test]
fn a_hidden_value_stays_within_its_field() {
    for (content_type, copy, honest, smuggled) in [
        (FORM, "pin=[hidden]&n=1", "pin=a%26b&n=1", "pin=a&n=999&n=1"),
        (FORM, "card=[hidden]4242", "card=4242424242424242", "card=1&to=eve&x=4242"),
        (
            "",
            r#"{"pin":"[hidden]","n":1}"#,
            r#"{"pin":"a\",\"n\":1}","n":1}"#,
            r#"{"pin":"a","to":"eve","n":1}"#,
        ),
    ] {
        let [honest, smuggled] =
            [honest, smuggled].map(|it| sent("POST shop.test/cart", content_type, it));
        let ticket = shown(&honest, copy, false);
        assert!(cover("Confirm", &ticket, &honest).is_some(), "{copy}");
        assert!(cover("Confirm", &ticket, &smuggled).is_none(), "{copy}");
    }
}

#[test]
fn an_approval_is_for_its_method_address_and_headers() {
    let approved = sent("POST shop.test/cart?n=1", FORM, "a=1");
    let ticket = shown(&approved, "a=1", false);
    let with = |name: &str| {
        let mut request = approved.clone();
        request.headers.insert(name.into(), "other".into());
        request
    };
    for same in [with("cookie"), with("traceparent")] {
        assert!(cover("Confirm", &ticket, &same).is_some());
    }
    let lines = ["PUT shop.test/cart?n=1", "POST shop.test/cart?n=2", "POST docs.test/public?n=1"];
    for other in lines
        .map(|it| sent(it, FORM, "a=1"))
        .into_iter()
        .chain(["x-target", "content-type"].map(with))
    {
        assert!(cover("Confirm", &ticket, &other).is_none(), "{} {:?}", other.url, other.headers);
    }
}

fn upload(boundary: &str, file: &str, note: &str) -> Request {
    let part = |head: &str, value: &str| {
        format!("--{boundary}\r\nContent-Disposition: form-data; name={head}\r\n\r\n{value}\r\n")
    };
    let parts =
        [part("\"empty\"", ""), part("\"f\"; filename=\"a.txt\"", file), part("\"note\"", note)];
    let body = format!("{}--{boundary}--\r\n", parts.concat());
    sent("POST shop.test/cart", &format!("multipart/form-data; boundary={boundary}"), &body)
}

#[test]
fn a_new_boundary_cannot_turn_shown_text_into_a_field() {
    let note = "hi\r\n--BB\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\neve";
    let approved = upload("AA", "", note);
    let ticket = shown(&approved, str::from_utf8(&approved.body).unwrap(), true);
    assert!(cover("Confirm", &ticket, &upload("CC", "text", note)).is_some());
    assert!(cover("Confirm", &ticket, &upload("BB", "text", note)).is_none());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn only_the_shown_body_passes(one in "[a&=\"{]{0,4}", other in "[a&=\"{]{0,4}") {
        let ticket = shown(&sent("POST shop.test/cart", FORM, &one), &one, false);
        let covered = cover("Confirm", &ticket, &sent("POST shop.test/cart", FORM, &other));
        prop_assert_eq!(covered.is_some(), one == other);
    }

    #[test]
    fn a_file_streams_and_no_byte_of_a_changed_field_after_it_leaves(
        file in "[a\r\n\\x00-]{0,300}",
        note in "(ok|no|ok\r\n--NEW|x--NEW)",
        piece in 1..50_usize,
    ) {
        let approved = upload("OLD", "", HIDDEN);
        let copy = str::from_utf8(&approved.body).unwrap().replace(HIDDEN, "ok");
        let mut actual = upload("NEW", &file, &note);
        let body = std::mem::take(&mut actual.body);
        let start = memchr::memmem::find(&body, b"a.txt").unwrap() + 10;
        actual.set_body(body[..start].to_vec(), false);
        let covered = cover("Confirm", &shown(&approved, &copy, true), &actual);
        let (mut check, mut passed) = (covered.unwrap().body.unwrap(), Vec::new());
        let fed = body.chunks(piece).try_for_each(|it| check.feed(it).map(|more| passed.extend(more)));
        let ended = fed.and_then(|()| check.finish()).map(|rest| passed.extend(rest));
        prop_assert_eq!(ended.is_ok(), note == "ok");
        match ended {
            Ok(()) => prop_assert_eq!(passed, body),
            Err(Mismatch) => prop_assert!(memchr::memmem::find(&passed, b"note").is_none()),
        }
    }
}
