//! `/ui/`: the dashboard's files, from `crates/gateway/ui`. They hold no data and need no sign-in.
//! The pages call the same REST routes as any client.

mod novnc;
mod sign_in;

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rust_embed::Embed;

use crate::error::no_route;
use crate::identity::Gate;

/// With Trusted Types and no policy for them, no script of ours can turn text into markup.
/// noVNC decodes its pictures from `data:` addresses, which can neither run nor reach anything.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
     img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
     frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

#[derive(Embed)]
#[folder = "ui"]
struct Files;

pub(crate) fn routes(gate: Arc<Gate>) -> Router {
    let home = get(async || Redirect::temporary("/ui/"));
    Router::new()
        .route("/", home.clone())
        .route("/ui", home)
        .route("/ui/", get(async |headers: HeaderMap| file("index.html", &headers).await))
        .route("/ui/novnc/{*path}", get(novnc::module))
        .route("/ui/{*path}", get(page_or_file))
        .merge(sign_in::routes().with_state(gate))
        .layer(map_response(confine))
}

/// Every page is the same shell, which reads the address itself.
async fn page_or_file(Path(path): Path<String>, headers: HeaderMap) -> Response {
    file(if path.starts_with("assets/") { &path } else { "index.html" }, &headers).await
}

async fn file(path: &str, headers: &HeaderMap) -> Response {
    let Some(file) = Files::get(path) else { return no_route().await.into_response() };
    let tag = format!("\"{}\"", URL_SAFE_NO_PAD.encode(file.metadata.sha256_hash()));
    let is_cached = headers.get(header::IF_NONE_MATCH).is_some_and(|cached| *cached == *tag);
    let caching = [(header::ETAG, tag), (header::CACHE_CONTROL, "no-cache".to_owned())];
    if is_cached {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    let kind = format!("{}; charset=utf-8", file.metadata.mimetype());
    (caching, [(header::CONTENT_TYPE, kind)], file.data).into_response()
}

async fn confine(response: Response) -> impl IntoResponse {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, PAGE_POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
        (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    ];
    (headers, response)
}
