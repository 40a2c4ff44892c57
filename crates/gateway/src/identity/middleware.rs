//! Puts an `Identity` into every request that may go on.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use cloche_policy::identity::Identity;
use futures::StreamExt;
use percent_encoding::percent_decode;

use super::gate::is_from_a_browser;
use super::{Credential, Gate, Lease, Neighbour, Peer, Refusal};

const MAX_OPERATOR_CHARS: usize = 128;
/// Tabs share one cookie, so each says whose name it shows.
const SHOWN_NAME: &str = "x-cloche-shown-name";

pub(crate) async fn identify(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let (mut identity, credential) = match caller(&gate, &parts, peer).await {
        Ok(found) => found,
        Err(refusal) => return gate.refuse(&parts, None, refusal),
    };
    let shown =
        parts.headers.get(SHOWN_NAME).map(|it| percent_decode(it.as_bytes()).decode_utf8_lossy());
    if shown.is_some_and(|name| name != identity.name) {
        return gate.refuse(&parts, Some(&identity), Refusal::OtherName);
    }
    identity.operator_id = claimed(&parts.headers, "x-operator-id");
    identity.operator_name = claimed(&parts.headers, "x-operator-name");
    let is_asserted = matches!(credential, Some(Credential::Assertion(_)));
    if let Err(refusal) =
        gate.count(&identity).and_then(|()| names_operator(&gate, &parts, &identity, is_asserted))
    {
        return gate.refuse(&parts, Some(&identity), refusal);
    }
    let is_in_cookie = credential.is_some() && !is_asserted && bearer(&parts.headers).is_none();
    let cookie = is_in_cookie.then(|| parts.headers.clone());
    let lease = Lease { gate, peer, reach: identity.reach.clone(), credential, cookie };
    let is_get = parts.method == Method::GET;
    parts.extensions.insert(identity);
    parts.extensions.insert(lease.clone());
    let response = next.run(Request::from_parts(parts, body)).await;
    let kind = response.headers().get(header::CONTENT_TYPE);
    if is_get && kind.is_some_and(|kind| kind == "text/event-stream") {
        return response
            .map(|it| Body::from_stream(it.into_data_stream().take_until(lease.ended())));
    }
    response
}

async fn caller(
    gate: &Gate,
    request: &Parts,
    peer: Peer,
) -> Result<(Identity, Option<Credential>), Refusal> {
    let identified = async {
        let credential = match bearer(&request.headers) {
            Some(token) => Credential::Token(token.to_owned()),
            None => gate.ambient(request).await?,
        };
        Ok((gate.identify(&credential, peer).await?, Some(credential)))
    };
    match (identified.await, request.extensions.get::<Neighbour>()) {
        (Err(_), Some(neighbour)) if !gate.access.authenticates() => {
            match neighbour.is_own_user().await {
                true => Ok((Identity::local(), None)),
                false => Err(Refusal::OtherUser),
            }
        }
        (identified, _) => identified,
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn claimed(headers: &HeaderMap, name: &str) -> Option<String> {
    let text = String::from_utf8_lossy(headers.get(name)?.as_bytes());
    let shown = text.trim().chars().filter(|letter| !letter.is_control());
    Some(String::from_iter(shown.take(MAX_OPERATOR_CHARS))).filter(|text| !text.is_empty())
}

/// The dashboard is spared: its pictures and streams cannot send a header.
fn names_operator(
    gate: &Gate,
    request: &Parts,
    identity: &Identity,
    is_asserted: bool,
) -> Result<(), Refusal> {
    let is_dashboard = || match identity.authenticated {
        true if is_asserted => is_from_a_browser(&request.headers),
        true => bearer(&request.headers).is_none(),
        // Chromium tells only the Origin of a WebSocket.
        false if request.headers.contains_key(header::ORIGIN) => {
            gate.access.is_from_own_page(request)
        }
        false => request.headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin"),
    };
    let passes = !gate.access.require_operator_id || identity.operator_id.is_some();
    if passes || is_dashboard() { Ok(()) } else { Err(Refusal::NoOperatorId) }
}
