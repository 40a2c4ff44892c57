//! The routes that take or give a file.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use cloche_policy::identity::Role::{Agent, Operator};
use cloche_protocol::Effect::{Acts, Moves, Reads};
use cloche_protocol::saved::MAX_STATE_BYTES;
use cloche_protocol::{Code, Failure, FileInfo, MAX_FILE_BYTES};
use cloche_services::approvals::ApprovalId;
use cloche_services::export::{Export, Script};
use cloche_services::files::{Contents, Pieces, READ_FILE, artifact_path};
use cloche_services::logins::{Named, Profile};
use cloche_services::{Context, Spec, inputs, outputs};
use cloche_tools::Produces;
use futures::{Stream, StreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tokio::time::timeout;

use super::{Answer, Endpoint, INERT, wants_json};
use crate::body;
use crate::error::ApiError;
use crate::shared::Shared;

/// The file, and the multipart framing around it.
const MAX_BODY_BYTES: u64 = MAX_FILE_BYTES + 64 * 1024;

inputs! {
    UploadName { .. name: String, }
    FileName { name: String, }
}

outputs! {
    StagedFile {
        name: String,
        file_path: String,
        size: u64,
        url: String,
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    let file = json!({ "type": "string", "format": "binary" });
    let uploaded = json!({ "requestBody": { "content": {
        "multipart/form-data": { "schema": { "type": "object", "properties": { "file": file } } },
        "application/octet-stream": { "schema": file },
    } } });
    let state = json!({ "schema": { "type": "object" }, "example": { "cookies": [] } });
    let files = [
        Endpoint::new(
            ("POST /sessions/{id}/uploads", "Stage a file for upload"),
            Spec::new("files.stage", Agent, Moves),
            Produces::json::<StagedFile>(),
            upload,
        )
        .with_own_body(uploaded),
        Endpoint::new(
            ("GET /artifacts/{id}/{name}", "Fetch a file"),
            READ_FILE,
            Produces::media("application/octet-stream"),
            artifact,
        ),
        Endpoint::new(
            ("GET /sessions/{id}/export-script", "The session as a Playwright script"),
            Spec::new("sessions.export_script", Agent, Reads),
            Produces::json::<Script>().or_media("text/plain"),
            script,
        ),
    ];
    let screenshot = Endpoint::new(
        ("GET /approvals/{id}/screenshot", "The page as the write left it"),
        Spec::new("approvals.screenshot", Agent, Reads).for_dashboard(),
        Produces::media("image/*"),
        screenshot,
    );
    let logins = [
        Endpoint::new(
            ("GET /auth-profiles/{name}/export", "A profile as Playwright's storage state"),
            Spec::new("profiles.export", Operator, Reads).for_person(),
            Produces::json::<cloche_tools::Arguments>(),
            export_profile,
        ),
        Endpoint::new(
            ("POST /auth-profiles/{name}/import", "Save Playwright's storage state as a profile"),
            Spec::new("profiles.import", Operator, Acts),
            Produces::json::<Profile>(),
            import_profile,
        )
        .with_own_body(json!({ "requestBody": { "content": { "application/json": state } } })),
    ];
    let groups = [
        Endpoint::group("Files", files),
        Endpoint::group("Approvals", [screenshot]),
        Endpoint::group("Logins", logins),
    ];
    groups.into_iter().flatten().collect()
}

/// Takes one file in a multipart form, or the bare bytes with `?name=`.
async fn upload(
    shared: Shared,
    cx: Context,
    UploadName { name }: UploadName,
    request: Request,
) -> Answer<Json<StagedFile>> {
    let (parts, body) = request.into_parts();
    let bytes = body::refuse_over(MAX_BODY_BYTES, &parts.headers, body).await?.into_data_stream();
    let kind =
        parts.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (name, pieces) = match multer::parse_boundary(kind) {
        Ok(boundary) => {
            let limit = multer::Constraints::new()
                .size_limit(multer::SizeLimit::new().whole_stream(MAX_BODY_BYTES));
            let (own_name, pieces) =
                first_file(multer::Multipart::with_constraints(bytes, boundary, limit)).await?;
            (name.unwrap_or(own_name), pieces)
        }
        Err(cause @ multer::Error::NoBoundary) => {
            return Err(ApiError::invalid(format!("{cause}.")));
        }
        Err(_) => (name.ok_or_else(no_file)?, steadily(bytes)),
    };
    let staged = shared.tools.services.files.stage(&cx, &name, pieces).await;
    let FileInfo { name, size } = staged.map_err(|failure| match failure.code {
        Code::LimitExceeded => {
            ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, failure.code, failure.message)
        }
        _ => failure.into(),
    })?;
    let url = artifact_path(cx.call.session_id.as_deref().unwrap_or_default(), &name);
    Ok(Json(StagedFile { file_path: name.clone(), name, size, url }))
}

async fn first_file(mut form: multer::Multipart<'static>) -> Result<(String, Pieces), Failure> {
    loop {
        let field = timeout(body::DEADLINE, form.next_field()).await.map_err(|_| stalled())?;
        let field = field
            .map_err(|cause| Failure::invalid(format!("the form cannot be read: {cause}.")))?
            .ok_or_else(no_file)?;
        if let Some(name) = field.file_name().map(str::to_owned) {
            return Ok((name, steadily(field)));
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
fn steadily<E: std::fmt::Display + Send>(
    pieces: impl Stream<Item = Result<Bytes, E>> + Send + Unpin + 'static,
) -> Pieces {
    stream::try_unfold(pieces, |mut pieces| async {
        let piece = timeout(body::DEADLINE, pieces.next()).await.map_err(|_| stalled())?;
        let piece = piece.transpose();
        let piece =
            piece.map_err(|cause| Failure::invalid(format!("the upload broke off: {cause}.")))?;
        Ok(piece.map(|piece| (piece.into(), pieces)))
    })
    .boxed()
}

/// A page chose these bytes and their name.
async fn artifact(
    shared: Shared,
    cx: Context,
    FileName { name }: FileName,
    _: Request,
) -> Answer<Response> {
    let session_id = cx.call.session_id.as_deref().unwrap_or_default();
    let Contents { size, pieces } =
        shared.tools.services.files.read(&cx, session_id, &name).await?;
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
    Ok((headers, [INERT], Body::from_stream(pieces)).into_response())
}

async fn script(
    shared: Shared,
    cx: Context,
    Export { language }: Export,
    request: Request,
) -> Answer<Response> {
    let wants_json = wants_json(&request);
    let script = shared.tools.services.scripts.script(&cx, language.unwrap_or_default()).await?;
    Ok(if wants_json { Json(script).into_response() } else { script.script.into_response() })
}

async fn screenshot(
    shared: Shared,
    cx: Context,
    ApprovalId { id }: ApprovalId,
    _: Request,
) -> Answer<Response> {
    let (kind, bytes) = shared.tools.services.approvals.screenshot(&cx, &id).await?;
    Ok(([(header::CONTENT_TYPE, kind)], [INERT], bytes).into_response())
}

async fn export_profile(shared: Shared, cx: Context, named: Named, _: Request) -> Answer<Response> {
    let file = shared.tools.services.profiles.export(&cx, &named).await?;
    // The name is that of a stored profile, so it holds nothing to escape.
    let attachment = format!("attachment; filename=\"{}.json\"", named.name);
    Ok((
        [(header::CONTENT_TYPE, "application/json"), (header::CONTENT_DISPOSITION, &attachment)],
        file,
    )
        .into_response())
}

async fn import_profile(
    shared: Shared,
    cx: Context,
    named: Named,
    request: Request,
) -> Answer<Json<Profile>> {
    let (parts, body) = request.into_parts();
    let file = body::read_up_to(MAX_STATE_BYTES, &parts.headers, body);
    shared.tools.services.profiles.import(&cx, named, file).await.map(Json)
}
