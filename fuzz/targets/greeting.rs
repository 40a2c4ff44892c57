//! A tunnel's first bytes pass for one host at most, and are handed on unchanged.

#![no_main]

#[path = "../../crates/egress/src/greeting.rs"]
mod greeting;

use cloche_fuzz::{Pieces, block_on, verdict};
use cloche_policy::Host;

fn passes(input: &[u8], name: &str) -> bool {
    let Some(mut pieces) = Pieces::of(input) else { return false };
    let (all, host) = (pieces.bytes, Host::Name(name.to_owned()));
    let Ok(Some(seen)) = block_on(greeting::read(&mut pieces, Vec::new(), &host)) else {
        return false;
    };
    assert_eq!([&seen, pieces.bytes].concat(), all);
    // TLS may split the name between two records.
    let text = String::from_utf8_lossy(&seen).to_ascii_lowercase();
    assert!(seen[0] == 0x16 || text.lines().any(|it| it.starts_with("host:") && it.contains(name)));
    true
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert!(!(passes(input, "shop.test") && passes(input, "evil.test")));
});
