//! Files, streamed to a session's pod, and from it or the store.

use std::collections::HashMap;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use cloche_protocol::{Code, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_tools::{Call, artifact_path};
use futures::{Stream, StreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::INERT;
use crate::body;
use crate::error::ApiError;
use crate::shared::{RestCall, Shared};

/// The file, and the multipart framing around it.
const MAX_BODY_BYTES: u64 = MAX_FILE_BYTES + 64 * 1024;

/// Takes one file in a multipart form, or the bare bytes with `?name=`.
pub(super) async fn upload(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Query(query): Query<HashMap<String, String>>,
    RestCall(call): RestCall,
    request: Request,
) -> Result<Json<Value>, ApiError> {
    let (parts, body) = request.into_parts();
    let body = body::refuse_over(MAX_BODY_BYTES, &parts.headers, body).await?;
    let kind =
        parts.headers.get(header::CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
    let staged = if kind.is_some_and(|kind| kind.starts_with(b"multipart/form-data")) {
        let mut request = Request::from_parts(parts, body);
        DefaultBodyLimit::max(MAX_BODY_BYTES as usize).apply(&mut request);
        stage_part(&shared, &id, query.get("name"), request, &call).await
    } else {
        let name = query.get("name").ok_or_else(no_file)?;
        shared.tools.stage_file(&id, name, steadily(body.into_data_stream()), &call).await
    };
    let FileInfo { name, size } = staged.map_err(|failure| match failure.code {
        Code::LimitExceeded => {
            ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, failure.code, failure.message)
        }
        _ => failure.into(),
    })?;
    let url = artifact_path(&id, &name);
    Ok(Json(json!({ "name": name, "file_path": name, "size": size, "url": url })))
}

async fn stage_part(
    shared: &Shared,
    id: &str,
    name: Option<&String>,
    request: Request,
    call: &Call,
) -> Result<FileInfo, Failure> {
    let form = Multipart::from_request(request, &()).await;
    let mut form = form.map_err(|cause| Failure::invalid(cause.body_text()))?;
    loop {
        let field = timeout(body::DEADLINE, form.next_field()).await.map_err(|_| stalled())?;
        let field =
            field.map_err(|cause| Failure::invalid(cause.body_text()))?.ok_or_else(no_file)?;
        if let Some(own_name) = field.file_name().map(str::to_owned) {
            return shared
                .tools
                .stage_file(id, name.unwrap_or(&own_name), steadily(field), call)
                .await;
        }
    }
}

fn no_file() -> Failure {
    Failure::invalid("send a file as multipart/form-data, or its bytes with ?name=NAME.")
}

fn stalled() -> Failure {
    Failure::new(Code::Timeout, format!("no part of the file came for {:?}.", body::DEADLINE))
}

/// An upload may take long, but may not stand still.
fn steadily<E: std::fmt::Display>(
    pieces: impl Stream<Item = Result<Bytes, E>> + Unpin,
) -> impl Stream<Item = Result<Bytes, Failure>> {
    stream::try_unfold(pieces, |mut pieces| async {
        let piece = timeout(body::DEADLINE, pieces.next()).await.map_err(|_| stalled())?;
        let piece = piece.transpose();
        let piece =
            piece.map_err(|cause| Failure::invalid(format!("the upload broke off: {cause}.")))?;
        Ok(piece.map(|piece| (piece, pieces)))
    })
}

/// A page chose these bytes and their name.
pub(super) async fn artifact(
    State(shared): State<Shared>,
    Path((id, name)): Path<(String, String)>,
    RestCall(call): RestCall,
) -> Result<impl IntoResponse, ApiError> {
    let (size, pieces) = shared.tools.read_file(&id, &name, &call).await?;
    let kind = match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "pdf" => "application/pdf",
        "csv" => "text/csv",
        "txt" => "text/plain",
        _ => "application/octet-stream",
    };
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
    let exact = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    let attachment = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}");
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_LENGTH, size.to_string()),
        (header::CONTENT_DISPOSITION, attachment),
    ];
    Ok((headers, [INERT], Body::from_stream(pieces)))
}
