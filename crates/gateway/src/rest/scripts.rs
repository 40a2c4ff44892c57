//! A session as a Playwright script.

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use cloche_tools::{Call, Language};
use serde::Deserialize;

use super::declared::{Declared, fields, gives};
use super::openapi::input;
use crate::error::ApiError;
use crate::shared::{RestCall, Shared};

pub(super) fn routes() -> Router<Shared> {
    Router::new().route("/sessions/{id}/export-script", get(export))
}

pub(super) fn declared() -> Vec<Declared> {
    let mut query = fields("language", "");
    query["properties"]["language"]["enum"] = serde_json::json!(["python", "typescript"]);
    let mut more = input("GET", &query);
    more["responses"] = gives("text/plain")["responses"].take();
    more["responses"]["200"]["content"]["application/json"] = serde_json::json!({});
    vec![("GET /sessions/{id}/export-script", "The session as a Playwright script", more)]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    #[serde(default)]
    language: Language,
}

async fn export(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Query(Asked { language }): Query<Asked>,
    RestCall(call): RestCall,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let call = Call { session_id: Some(id), ..call };
    let exported = shared.tools.export_script(language, &call).await?;
    let accepted = headers.get(header::ACCEPT).map(|kinds| kinds.as_bytes().to_ascii_lowercase());
    if accepted.is_some_and(|kinds| kinds.starts_with(b"application/json")) {
        return Ok(Json(exported).into_response());
    }
    let script = exported["script"].as_str().unwrap_or_default().to_owned();
    Ok(script.into_response())
}
