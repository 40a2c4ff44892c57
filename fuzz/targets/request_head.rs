//! A request that the proxy takes is for its connection's host, and for the path that is judged.

#![no_main]

#[path = "../../crates/egress/src/inspect/head.rs"]
mod head;

#[allow(dead_code)]
#[path = "../../crates/egress/src/greeting.rs"]
mod greeting;

use cloche_fuzz::verdict;
use cloche_policy::Target;
use percent_encoding::percent_decode_str;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    let Ok(httparse::Status::Complete(length)) = parsed.parse(input) else { return };
    let line = hyper::Request::builder().method(parsed.method.unwrap_or_default()).uri(parsed.path.unwrap_or_default());
    let built = parsed.headers.iter().fold(line, |so_far, it| so_far.header(it.name, it.value));
    let Ok((parts, ())) = built.body(()).map(hyper::Request::into_parts) else { return };
    let target: Target = "shop.test:80".parse().expect("a target");
    let Ok(request) = head::read(&parts, length < input.len(), &target, false) else { return };
    assert_eq!(Target::of_url(&request.url), Ok(target));
    let host = String::from_utf8_lossy(parts.headers["host"].as_bytes()).to_lowercase();
    assert!(host.starts_with("shop.test"), "{host}");
    assert!(percent_decode_str(parts.uri.path()).eq(percent_decode_str(request.url.path())));
    cloche_guard::outside::judge(&Default::default(), &request);
});
