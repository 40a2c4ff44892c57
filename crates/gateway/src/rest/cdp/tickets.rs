//! For clients that cannot set a header. A ticket holds its maker's headers, sealed, and stands in
//! for them once, at one address, for a minute.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cloche_protocol::{Code, Failure};
use cloche_services::Services;
use jiff::Timestamp;

use crate::identity::{Gate, Refusal, bearer};

pub(super) const PARAMETER: &str = "ticket";
const LIFETIME: Duration = Duration::from_secs(60);
const CARRIED: [&str; 3] = ["authorization", "x-operator-id", "x-operator-name"];
const USELESS: &str =
    "the ticket has expired, is used up or is for another address. Get a new one.";

type Content = (Timestamp, [Option<String>; CARRIED.len()]);

pub(crate) struct Tickets {
    seal: Seal,
    services: Arc<Services>,
}

struct Seal([u8; 32]);

impl Tickets {
    pub fn new(services: Arc<Services>) -> Self {
        Self { seal: Seal(services.derive_key("cdp tickets")), services }
    }

    /// `address` is a path and a query. With no bearer token there is nothing to stand in for.
    pub(super) fn add_to(&self, address: String, headers: &HeaderMap) -> String {
        let ticket =
            bearer(headers).and_then(|_| self.seal.close(&address, headers, Timestamp::now()));
        let joint = if address.contains('?') { '&' } else { '?' };
        ticket.map_or(address.clone(), |ticket| format!("{address}{joint}{PARAMETER}={ticket}"))
    }

    async fn spend(&self, address: &str, ticket: &str) -> Result<HeaderMap, Failure> {
        let useless = || Failure::new(Code::Unauthorized, USELESS);
        let (id, headers) =
            self.seal.open(address, ticket, Timestamp::now()).ok_or_else(useless)?;
        // Longer than its life, since the replicas' clocks differ.
        let is_first = self.services.spend_once(&format!("cdp ticket {id}"), 10 * LIFETIME).await?;
        is_first.then_some(headers).ok_or_else(useless)
    }
}

impl Seal {
    fn close(&self, address: &str, headers: &HeaderMap, now: Timestamp) -> Option<String> {
        let values = CARRIED.map(|name| Some(URL_SAFE_NO_PAD.encode(headers.get(name)?)));
        let mut bytes = serde_json::to_vec(&(now.checked_add(LIFETIME).ok()?, values)).ok()?;
        let nonce = self.cipher()?.seal_in_place_append_tag(Aad::from(address), &mut bytes).ok()?;
        bytes.extend(nonce.as_ref());
        Some(URL_SAFE_NO_PAD.encode(bytes))
    }

    /// Gives the ticket's id, and its headers.
    fn open(&self, address: &str, ticket: &str, now: Timestamp) -> Option<(String, HeaderMap)> {
        let mut bytes = URL_SAFE_NO_PAD.decode(ticket).ok()?;
        let (sealed, &mut id) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(id);
        let plain = self.cipher()?.open_in_place(nonce, Aad::from(address), sealed).ok()?;
        let (end, values): Content = serde_json::from_slice(plain).ok()?;
        let header = |(name, value): (_, Option<String>)| {
            let value = HeaderValue::from_bytes(&URL_SAFE_NO_PAD.decode(value?).ok()?).ok()?;
            Some((HeaderName::from_static(name), value))
        };
        let headers = CARRIED.into_iter().zip(values).filter_map(header).collect();
        (now < end).then(|| (URL_SAFE_NO_PAD.encode(id), headers))
    }

    fn cipher(&self) -> Option<RandomizedNonceKey> {
        RandomizedNonceKey::new(&AES_256_GCM, &self.0).ok()
    }
}

/// Runs before identification, which then checks the ticket's token like any other.
pub(crate) async fn redeem(
    State((tickets, gate)): State<(Arc<Tickets>, Arc<Gate>)>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let whole = parts.uri.path_and_query().map_or("", |whole| whole.as_str());
    let given = whole.rsplit_once(['?', '&']).and_then(|(address, last)| {
        Some((address, last.strip_prefix(PARAMETER)?.strip_prefix('=')?))
    });
    if let Some((address, ticket)) = given.filter(|_| parts.uri.path().ends_with("/cdp")) {
        match tickets.spend(address, ticket).await {
            Ok(headers) => parts.headers.extend(headers),
            Err(failure) => return gate.refuse(&parts, None, Refusal::Link(failure)),
        }
    }
    parts.extensions.insert(tickets);
    next.run(Request::from_parts(parts, body)).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_opens_only_in_time_at_its_own_address_and_under_its_own_key() {
        let token =
            (HeaderName::from_static("authorization"), HeaderValue::from_static("Bearer a"));
        let (seal, headers, now) = (Seal([1; 32]), HeaderMap::from_iter([token]), Timestamp::now());
        let ticket = seal.close("/cdp?policy=a", &headers, now).unwrap();
        assert_eq!(Seal([2; 32]).open("/cdp?policy=a", &ticket, now), None);
        assert_eq!(seal.open("/cdp?policy=b", &ticket, now), None);
        assert_eq!(seal.open("/cdp?policy=a", &ticket, now + LIFETIME), None);
        assert_eq!(seal.open("/cdp?policy=a", &ticket, now).unwrap().1, headers);
    }
}
