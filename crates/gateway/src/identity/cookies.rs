//! Cookies that only a gateway with the same encryption key can read or make.

use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use axum::http::{HeaderMap, HeaderValue, header};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Browsers drop a longer cookie without a word.
const MAX_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Cookie {
    name: &'static str,
    same_site: &'static str,
    pub lifetime: Duration,
}

pub(crate) const SIGNED_IN: Cookie =
    Cookie { name: "cloche", same_site: "Strict", lifetime: Duration::from_hours(8) };
/// Lax, since it must come along when the provider sends the browser back.
pub(crate) const SIGNING_IN: Cookie =
    Cookie { name: "cloche-sign-in", same_site: "Lax", lifetime: Duration::from_mins(10) };

pub(crate) struct Jar<'a> {
    pub key: &'a [u8; 32],
    /// Whether the browser reaches the gateway over HTTPS.
    pub secure: bool,
}

impl Jar<'_> {
    /// The `Set-Cookie` header, unless `content` is too long for one.
    pub fn seal(&self, cookie: Cookie, content: &impl Serialize) -> Option<HeaderValue> {
        let expires = Timestamp::now().checked_add(cookie.lifetime).ok()?;
        let mut bytes = serde_json::to_vec(&(expires, content)).ok()?;
        let nonce = self.cipher()?.seal_in_place_append_tag(Aad::from(cookie.name), &mut bytes);
        bytes.extend(nonce.ok()?.as_ref());
        let header = self.header(cookie, &URL_SAFE_NO_PAD.encode(bytes), cookie.lifetime)?;
        (header.len() <= MAX_BYTES).then_some(header)
    }

    pub fn clear(&self, cookie: Cookie) -> Option<HeaderValue> {
        self.header(cookie, "", Duration::ZERO)
    }

    pub fn open<T: DeserializeOwned>(&self, cookie: Cookie, headers: &HeaderMap) -> Option<T> {
        let prefix = format!("{}=", self.name(cookie));
        let lines = headers.get_all(header::COOKIE).iter();
        let mut pairs = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let value = pairs.find_map(|pair| pair.trim_ascii().strip_prefix(prefix.as_bytes()))?;
        let mut bytes = URL_SAFE_NO_PAD.decode(value).ok()?;
        let (sealed, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let plain = self.cipher()?.open_in_place(nonce, Aad::from(cookie.name), sealed).ok()?;
        let (expires, content): (Timestamp, T) = serde_json::from_slice(plain).ok()?;
        (Timestamp::now() < expires).then_some(content)
    }

    fn cipher(&self) -> Option<RandomizedNonceKey> {
        RandomizedNonceKey::new(&AES_256_GCM, self.key).ok()
    }

    /// With the prefix, a browser lets no other host of the domain set it.
    fn name(&self, cookie: Cookie) -> String {
        format!("{}{}", if self.secure { "__Host-" } else { "" }, cookie.name)
    }

    fn header(&self, cookie: Cookie, value: &str, lifetime: Duration) -> Option<HeaderValue> {
        let (name, same_site, seconds) = (self.name(cookie), cookie.same_site, lifetime.as_secs());
        let secure = if self.secure { "; Secure" } else { "" };
        let rules = format!("Path=/; Max-Age={seconds}; HttpOnly; SameSite={same_site}{secure}");
        format!("{name}={value}; {rules}").try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_opens_only_in_time_under_its_own_key_and_name() {
        let jar = Jar { key: &[1; 32], secure: true };
        let sent = |header: HeaderValue| HeaderMap::from_iter([(header::COOKIE, header)]);
        let sealed = jar.seal(SIGNED_IN, &"ada").unwrap();
        assert_eq!(jar.open(SIGNED_IN, &sent(sealed.clone())), Some("ada".to_owned()));

        let other = Jar { key: &[2; 32], secure: true };
        assert_eq!(other.open::<String>(SIGNED_IN, &sent(sealed.clone())), None);
        let renamed = sealed.to_str().unwrap().replace("cloche=", "cloche-sign-in=");
        assert_eq!(jar.open::<String>(SIGNING_IN, &sent(renamed.try_into().unwrap())), None);
        let expired = jar.seal(Cookie { lifetime: Duration::ZERO, ..SIGNED_IN }, &"ada").unwrap();
        assert_eq!(jar.open::<String>(SIGNED_IN, &sent(expired)), None);
        assert_eq!(jar.seal(SIGNED_IN, &"long".repeat(1000)), None);
    }
}
