//! A CONNECT request means the same however it is cut, and its target can be written back.

#![no_main]

#[path = "../../crates/egress/src/connect.rs"]
mod connect;

use cloche_fuzz::{Pieces, block_on, verdict};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(mut pieces) = Pieces::of(input) else { return };
    let all = pieces.bytes;
    let whole = block_on(connect::read(&mut &*all)).ok().flatten();
    let cut = block_on(connect::read(&mut pieces)).ok().flatten();
    let meaning = |request: &connect::Connect| (request.target.clone(), request.token.clone());
    assert_eq!(whole.as_ref().map(meaning), cut.as_ref().map(meaning));
    let Some(request) = cut else { return };
    assert_eq!(request.target.to_string().parse(), Ok(request.target));
    assert!(!request.token.contains(['\r', '\n']));
    assert!(all[..all.len() - pieces.bytes.len()].ends_with(&request.early));
});
