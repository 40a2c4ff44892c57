//! The routes for login profiles and proxy personas.

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_protocol::saved::MAX_STATE_BYTES;
use serde::Deserialize;
use serde_json::json;

use super::Answer;
use super::declared::{Declared, fields};
use super::openapi::input;
use crate::body::{self, Object};
use crate::shared::{RestCall, Shared};

/// Needed only where a name could mean several namespaces.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Within {
    namespace: Option<String>,
}

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/auth-profiles", get(profiles))
        .route("/auth-profiles/{name}", get(profile).delete(delete_profile))
        .route("/auth-profiles/{name}/export", get(export))
        .route("/auth-profiles/{name}/share", post(share))
        .route("/auth-profiles/{name}/import", post(import))
        .route("/proxy-personas", get(personas).post(set_persona))
        .route("/proxy-personas/{name}", get(persona).delete(delete_persona))
}

pub(super) fn declared() -> Vec<Declared> {
    let within = || input("GET", &fields("namespace", ""));
    let mut import = within();
    let file = json!({ "schema": { "type": "object" }, "example": { "cookies": [] } });
    import["requestBody"]["content"]["application/json"] = file;
    let mut persona = fields("name server username password description namespace", "");
    persona["required"] = json!(["name", "server"]);
    vec![
        ("GET /auth-profiles", "List the login profiles", within()),
        ("GET /auth-profiles/{name}", "A profile's sites and age, and no values", within()),
        ("DELETE /auth-profiles/{name}", "Delete a profile", within()),
        ("GET /auth-profiles/{name}/export", "A profile as Playwright's storage state", within()),
        (
            "POST /auth-profiles/{name}/import",
            "Save Playwright's storage state as a profile",
            import,
        ),
        (
            "POST /auth-profiles/{name}/share",
            "Share an agent's own profile with its policy",
            within(),
        ),
        ("GET /proxy-personas", "List the proxy personas", within()),
        ("POST /proxy-personas", "Create or replace a proxy persona", input("POST", &persona)),
        ("GET /proxy-personas/{name}", "Get a proxy persona, without its credentials", within()),
        ("DELETE /proxy-personas/{name}", "Delete a proxy persona", within()),
    ]
}

async fn profiles(
    State(shared): State<Shared>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.profiles(namespace.as_deref(), &call).await?))
}

async fn profile(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.profile(&name, namespace.as_deref(), &call).await?))
}

async fn delete_profile(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.delete_profile(&name, namespace.as_deref(), &call).await?))
}

async fn share(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.share_profile(&name, namespace.as_deref(), &call).await?))
}

async fn export(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer<impl IntoResponse> {
    let file = shared.tools.export_profile(&name, namespace.as_deref(), &call).await?;
    // The name is that of a stored profile, so it holds nothing to escape.
    let headers = [
        (header::CONTENT_TYPE, "application/json".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.json\"")),
    ];
    Ok((headers, file))
}

async fn import(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    let file = body::read_up_to(MAX_STATE_BYTES, &headers, body);
    Ok(Json(shared.tools.import_profile(&name, namespace.as_deref(), file, &call).await?))
}

async fn personas(
    State(shared): State<Shared>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.personas(namespace.as_deref(), &call).await?))
}

async fn set_persona(
    State(shared): State<Shared>,
    RestCall(call): RestCall,
    Object(body): Object,
) -> Answer {
    Ok(Json(shared.tools.set_persona(body, &call).await?))
}

async fn persona(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.persona(&name, namespace.as_deref(), &call).await?))
}

async fn delete_persona(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    Query(Within { namespace }): Query<Within>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.delete_persona(&name, namespace.as_deref(), &call).await?))
}
