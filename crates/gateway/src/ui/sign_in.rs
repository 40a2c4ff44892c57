//! `/ui/auth/`: a token, a link or a trip to the OIDC provider, ends in a cookie.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::json;

use crate::body;
use crate::error::ApiError;
use crate::identity::{
    Attempt, Credential, Gate, LINK_PATH, Neighbour, Peer, Refusal, SIGNED_IN, SIGNING_IN, SignIn,
};

const CALLBACK: &str = "/ui/auth/callback";
const NO_PROVIDER: Refusal = Refusal::Wrong("this gateway has no OIDC provider");

pub(super) fn routes() -> Router<Arc<Gate>> {
    Router::new()
        .route("/ui/auth/session", get(who).post(with_token).delete(sign_out))
        .route(LINK_PATH, get(with_link))
        .route("/ui/auth/oidc", get(to_provider))
        .route(CALLBACK, get(from_provider))
}

fn set(cookies: impl IntoIterator<Item = HeaderValue>, answer: impl IntoResponse) -> Response {
    let headers = cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie));
    (AppendHeaders(headers), answer).into_response()
}

/// `identity` is null for someone who has yet to sign in.
async fn who(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Parts,
) -> Response {
    let found = async { gate.identify(&gate.ambient(&request).await?, peer).await }.await;
    let identity = match found {
        Ok(identity) => Some(identity),
        Err(
            Refusal::Missing | Refusal::Wrong(_) | Refusal::WrongClaim(_) | Refusal::NoRole(..),
        ) => None,
        Err(refusal) => return gate.refuse(&request, None, refusal),
    };
    let oidc = gate.access.authentication.oidc.as_ref();
    let oidc = oidc.is_some_and(|oidc| oidc.settings.client_id.is_some());
    let local = !gate.access.authenticates();
    Json(json!({ "identity": identity, "oidc": oidc, "local": local })).into_response()
}

#[derive(Deserialize)]
struct Link {
    code: String,
}

async fn with_link(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    Query(Link { code }): Query<Link>,
    request: Parts,
) -> Response {
    let signing_in = async {
        // Other users can read the command line that opens a browser.
        let neighbour = request.extensions.get::<Neighbour>().ok_or(Refusal::OtherUser)?;
        neighbour.is_own_user().await.then_some(()).ok_or(Refusal::OtherUser)?;
        cookie_for(&gate, &request.headers, &gate.redeem_link(&code).await?, peer).await
    };
    match signing_in.await {
        Ok(cookie) => set([cookie], Redirect::to("/ui/")),
        Err(refusal) => {
            gate.record(&request, None, &refusal);
            back_with(&refusal, "/ui/").into_response()
        }
    }
}

async fn with_token(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
) -> Result<Response, ApiError> {
    let (request, body) = request.into_parts();
    // Another site must not sign a person in as someone else.
    if !gate.access.is_from_own_page(&request) {
        return Ok(gate.refuse(&request, None, Refusal::CrossSite));
    }
    let form = body::object(&request.headers, body).await?;
    let token = form.get("token").and_then(|token| token.as_str());
    let token = token.ok_or_else(|| ApiError::invalid("send {\"token\": TOKEN}."))?;
    let credential = Credential::Token(token.trim().to_owned());
    Ok(match cookie_for(&gate, &request.headers, &credential, peer).await {
        Ok(cookie) => set([cookie], StatusCode::NO_CONTENT),
        Err(refusal) => gate.refuse(&request, None, refusal),
    })
}

async fn cookie_for(
    gate: &Gate,
    headers: &HeaderMap,
    credential: &Credential,
    peer: Peer,
) -> Result<HeaderValue, Refusal> {
    gate.count(&gate.identify(credential, peer).await?)?;
    let cookie = gate.jar(headers).seal(SIGNED_IN, &SignIn::new(credential.clone()));
    cookie.ok_or(Refusal::Wrong("the token is too long for a cookie"))
}

async fn sign_out(State(gate): State<Arc<Gate>>, request: Parts) -> Response {
    if !gate.access.is_from_own_page(&request) {
        return gate.refuse(&request, None, Refusal::CrossSite);
    }
    match gate.sign_out(&request.headers).await {
        Ok(()) => set(gate.jar(&request.headers).clear(SIGNED_IN), StatusCode::NO_CONTENT),
        Err(failure) => ApiError::from(failure).into_response(),
    }
}

#[derive(Deserialize)]
struct Departure {
    next: Option<String>,
}

async fn to_provider(
    State(gate): State<Arc<Gate>>,
    Query(Departure { next }): Query<Departure>,
    request: Parts,
) -> Response {
    let callback = format!("{}{CALLBACK}", gate.access.base_url(&request.headers));
    let oidc = gate.access.authentication.oidc.as_ref();
    match async { oidc.ok_or(NO_PROVIDER)?.begin(callback).await }.await {
        Ok((url, attempt)) => {
            let cookie = gate.jar(&request.headers).seal(SIGNING_IN, &(attempt, own_page(next)));
            set(cookie, Redirect::to(url.as_str()))
        }
        Err(refusal) => back_with(&refusal, "/ui/").into_response(),
    }
}

/// Signing in must not be a way to send someone elsewhere.
fn own_page(path: Option<String>) -> String {
    let has_only = |text: &str, marks| {
        text.chars().all(|it| it.is_ascii_alphanumeric() || str::contains(marks, it))
    };
    let is_page = |address: &String| {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        address.len() < 1024
            && path.starts_with("/ui/")
            && !path.starts_with("/ui/auth/")
            && has_only(path, "/-_")
            && has_only(query, "=&%+*.:/-_")
    };
    path.filter(is_page).unwrap_or_else(|| "/ui/".to_owned())
}

#[derive(Deserialize)]
struct Return {
    state: Option<String>,
    code: Option<String>,
}

async fn from_provider(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    Query(Return { state, code }): Query<Return>,
    request: Parts,
) -> Response {
    let jar = gate.jar(&request.headers);
    let begun: Option<(Attempt, String)> = jar.open(SIGNING_IN, &request.headers);
    let Some((attempt, next)) = begun.filter(|(it, _)| Some(&it.state) == state.as_ref()) else {
        return back_with(&Refusal::Missing, "/ui/").into_response();
    };
    let signing_in = async {
        let oidc = gate.access.authentication.oidc.as_ref().ok_or(NO_PROVIDER)?;
        let code = code.ok_or(Refusal::Wrong("the provider refused the sign-in"))?;
        let person = gate.guess(&code, peer, oidc.finish(&attempt, &code)).await?;
        cookie_for(&gate, &request.headers, &Credential::Person(person), peer).await
    };
    match signing_in.await {
        Ok(cookie) => set(jar.clear(SIGNING_IN).into_iter().chain([cookie]), Redirect::to(&next)),
        Err(refusal) => {
            gate.record(&request, None, &refusal);
            set(jar.clear(SIGNING_IN), back_with(&refusal, &next))
        }
    }
}

/// Only a code travels in the address, so a link cannot put its own words on the page.
fn back_with(refusal: &Refusal, page: &str) -> Redirect {
    let code = json!(refusal.failure().code);
    let joint = if page.contains('?') { '&' } else { '?' };
    Redirect::to(&format!("{page}{joint}failed={}", code.as_str().unwrap_or_default()))
}
