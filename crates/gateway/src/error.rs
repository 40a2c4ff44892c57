//! The one shape of an HTTP error: `{"error": {"code", "message"}}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cloche_protocol::{Code, Failure};
use cloche_tools::{Refused, reply_json};
use serde_json::{Value, json};

pub(crate) struct ApiError {
    status: StatusCode,
    body: Value,
}

impl ApiError {
    pub fn new(status: StatusCode, code: Code, message: impl Into<String>) -> Self {
        Self { status, body: json!({ "error": { "code": code, "message": message.into() } }) }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Failure::invalid(message).into()
    }
}

/// Also tells what happened in the session before the failure, and the approval that it needs.
impl From<Refused> for ApiError {
    fn from(Refused { mut failure, session_id, approval }: Refused) -> Self {
        let so_far = failure.so_far.take();
        let mut error = Self::from(failure);
        if let Some(approval) = approval {
            error.body["approval"] = approval;
        }
        if let Some(reply) = so_far {
            error.body["so_far"] = reply_json(&session_id, &reply);
        }
        error
    }
}

impl From<Failure> for ApiError {
    fn from(Failure { code, message, .. }: Failure) -> Self {
        let status = match code {
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::BlockedByPolicy | Code::Forbidden => StatusCode::FORBIDDEN,
            Code::SessionNotFound | Code::NotFound => StatusCode::NOT_FOUND,
            Code::ScriptError => StatusCode::UNPROCESSABLE_ENTITY,
            Code::LimitExceeded | Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Code::SessionFailed | Code::NavigationFailed | Code::PageCrashed => {
                StatusCode::BAD_GATEWAY
            }
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::Timeout => StatusCode::GATEWAY_TIMEOUT,
            // The rest say that the page, or an approval, is in no state for the call.
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, code, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self.body)).into_response()
    }
}

pub(crate) async fn no_route() -> ApiError {
    Failure::new(Code::NotFound, "there is no such route. /docs lists them.").into()
}

pub(crate) async fn wrong_method() -> ApiError {
    let message = "this route does not take that method. /docs lists what it takes.";
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, Code::InvalidArgument, message)
}

/// Gives our shape to the plain-text refusals of axum's extractors and of rmcp.
pub(crate) async fn reshape(response: Response) -> Response {
    let kind = response.headers().get("content-type");
    let is_json = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let status = response.status();
    if is_json || status.as_u16() < 400 {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let code = match status {
        StatusCode::NOT_FOUND => Code::NotFound,
        _ if status.is_server_error() => Code::Internal,
        _ => Code::InvalidArgument,
    };
    let text =
        if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into() };
    ApiError::new(status, code, text).into_response()
}
