//! Protected resource metadata (RFC 9728), by which an MCP client finds where to sign in.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::routing::get;
use axum::{Json, Router};
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use crate::Access;
use crate::error::ApiError;

const PATH: &str = "/.well-known/oauth-protected-resource";

pub(crate) fn routes(access: Arc<Access>) -> Router {
    let of = |resource: &'static str| {
        get(async move |State(access): State<Arc<Access>>, headers: HeaderMap| {
            document(&access, &headers, resource)
        })
    };
    Router::new().route(PATH, of("")).route(&format!("{PATH}/mcp"), of("/mcp")).with_state(access)
}

fn document(access: &Access, headers: &HeaderMap, path: &str) -> Result<Json<Value>, ApiError> {
    let oidc = access.authentication.oidc.as_ref();
    let oidc =
        oidc.ok_or_else(|| Failure::new(Code::NotFound, "this gateway has no OIDC provider."))?;
    let mut document = json!({
        "resource": format!("{}{path}", access.base_url(headers)),
        "resource_name": "Cloche",
        "authorization_servers": [oidc.settings.issuer],
        "bearer_methods_supported": ["header"],
    });
    if !oidc.settings.scopes.is_empty() {
        document["scopes_supported"] = json!(oidc.settings.scopes);
    }
    Ok(Json(document))
}

/// The `WWW-Authenticate` of a 401.
pub(super) fn challenge(
    access: &Access,
    headers: &HeaderMap,
    path: &str,
    token_was_wrong: bool,
) -> Option<HeaderValue> {
    let mut challenge = "Bearer realm=\"cloche\"".to_owned();
    if token_was_wrong {
        challenge += ", error=\"invalid_token\"";
    }
    if access.authentication.oidc.is_some() {
        let resource = if path.trim_end_matches('/') == "/mcp" { "/mcp" } else { "" };
        challenge +=
            &format!(", resource_metadata=\"{}{PATH}{resource}\"", access.base_url(headers));
    }
    challenge.try_into().ok()
}
