//! Nothing verifies but what was signed or sealed: no text, and no edit of a real token.

#![no_main]

use std::sync::LazyLock;

use cloche_protocol::tokens::{PublicKey, SigningKey};

static KEY: LazyLock<SigningKey> =
    LazyLock::new(|| SigningKey::from_secret(&[b'k'; 32]).expect("a key"));
static TOKEN: LazyLock<String> = LazyLock::new(|| KEY.egress_token("one").expect("a token"));
static SEALED: LazyLock<Vec<u8>> =
    LazyLock::new(|| KEY.seal(b"message".to_vec(), b"use").expect("a sealed message"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [at, removed, inserted @ ..] = input else { return };
    let edit = |real: &[u8]| {
        let at = usize::from(*at).min(real.len());
        let end = (at + usize::from(*removed)).min(real.len());
        [&real[..at], inserted, &real[end..]].concat()
    };
    let sealed = edit(&SEALED);
    assert_eq!(KEY.unseal(&sealed, b"use").is_some(), sealed == *SEALED);
    let Ok(token) = String::from_utf8(edit(TOKEN.as_bytes())) else { return };
    let key = KEY.public();
    assert_eq!(key.verify_egress_token(&token).is_ok(), token == *TOKEN);
    assert!(key.verify_pod_token(&token, "one").is_err());
    assert!(key.verify_binding(&token, "one").is_err());
    if let Ok(parsed) = token.parse::<PublicKey>() {
        assert_eq!(parsed.to_string(), token);
    }
});
