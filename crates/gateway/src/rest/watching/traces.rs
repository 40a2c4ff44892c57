//! A session's trace, as a zip and as a timeline.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use cloche_protocol::{Code, Failure};
use cloche_tools::traces::Moment;
use serde::Deserialize;
use serde_json::json;

use crate::rest::{Answer, INERT};
use crate::shared::{RestCall, Shared};

pub(super) async fn trace(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
    headers: HeaderMap,
) -> Answer<Response> {
    let zip = shared.tools.trace(&id, &call).await?;
    let accepted = headers.get(header::ACCEPT).map(|kinds| kinds.as_bytes().to_ascii_lowercase());
    if accepted.is_some_and(|kinds| kinds.starts_with(b"application/json")) {
        let path = zip.as_ref().map(|_| format!("/sessions/{id}/trace"));
        let json = json!({
            "session_id": id,
            "trace_path": path,
            "trace_url": path,
            "trace_size_bytes": zip.as_ref().map(Vec::len),
            // The viewer cannot sign in here, so it is given the file.
            "viewer_url": zip.map(|_| "https://trace.playwright.dev/"),
        });
        return Ok(Json(json).into_response());
    }
    let zip = zip.ok_or_else(|| {
        let message = "this session has no recorded steps. Open one with \"trace\": true.";
        Failure::new(Code::NotFound, message)
    })?;
    let name = format!("attachment; filename=\"{id}-trace.zip\"");
    let kind = (header::CONTENT_TYPE, "application/zip");
    Ok(([kind, (header::CONTENT_DISPOSITION, &name), INERT], zip).into_response())
}

#[derive(Deserialize)]
pub(super) struct Paging {
    #[serde(default)]
    after: i64,
}

pub(super) async fn timeline(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Query(Paging { after }): Query<Paging>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.timeline(&id, after, &call).await?))
}

pub(super) async fn picture(
    State(shared): State<Shared>,
    Path((id, number, moment)): Path<(String, i64, Moment)>,
    RestCall(call): RestCall,
) -> Answer<Response> {
    let picture = shared.tools.step_picture(&id, number, moment, &call).await?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg"), INERT], picture).into_response())
}
