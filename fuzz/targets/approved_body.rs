//! A body gets the same verdict however it is cut, and passes unchanged or not to its end.

#![no_main]

use cloche_guard::outside::{Verdict, judge, request};
use cloche_policy::Policy;
use cloche_protocol::tickets::TicketScope;
use cloche_protocol::{ApproverCopy, HeldRequest};

const URL: &str = "https://shop.test/";
const TYPES: [&str; 3] = ["multipart/form-data; boundary=B", "application/x-www-form-urlencoded", "application/json"];

// The input is a byte of choices, the approver's copy, a zero byte, and the body.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choices, rest)) = input.split_first() else { return };
    let Some(at) = rest.iter().position(|byte| *byte == 0) else { return };
    let (shown, body) = (String::from_utf8_lossy(&rest[..at]).into_owned(), &rest[at + 1..]);
    let mut actual = request("POST", URL.parse().expect("an address"));
    actual.headers.insert("content-type".into(), TYPES[usize::from(choices / 2 % 3)].into());
    actual.set_body(body.to_vec(), true);
    let Verdict::NeedsTicket(demand) = judge(&Policy::default(), &actual) else { return };
    let is_exact = choices % 2 == 0 && !shown.contains(['[', '\u{fffd}']);
    let is_same = shown.as_bytes() == body;
    let request = HeldRequest { method: "POST".into(), url: URL.into(), headers: actual.headers.clone(), body: Some(shown) };
    let copy = ApproverCopy { request, is_partial: choices % 2 == 1, ..Default::default() };
    let Some(cover) = demand.meets(&TicketScope::Request(copy.into()), &actual) else { return };
    assert!(is_same || !is_exact);
    let (mut check, mut passed) = (cover.body.expect("a check"), Vec::new());
    for piece in body.chunks(usize::from(choices / 6) + 1) {
        passed.extend(check.feed(piece).expect("the same verdict"));
    }
    passed.extend(check.finish().expect("the same verdict"));
    assert_eq!(passed, body);
});
