//! The one shape of an HTTP error: `{"error": {"code", "message"}}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cloche_protocol::{Code, Failure};
use cloche_services::Channel;
use cloche_services::approvals::ApprovalView;
use cloche_tools::{Answer, PageEvents, worded};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub(crate) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: Cause,
    /// The approval that the call needs, or that is closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<Box<ApprovalView>>,
    /// What happened in the page before the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    so_far: Option<Box<PageEvents>>,
}

#[derive(Serialize, JsonSchema)]
struct Cause {
    code: Code,
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: Code, message: impl Into<String>) -> Self {
        Self {
            status,
            error: Cause { code, message: message.into() },
            approval: None,
            so_far: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Failure::invalid(message).into()
    }

    /// The JSON of an operation that is done.
    pub fn check(answer: Answer) -> Result<serde_json::Value, Self> {
        match answer.error().cloned() {
            None => Ok(answer.json.unwrap_or_default()),
            Some(failure) => {
                Err(Self { approval: answer.approval, so_far: answer.so_far, ..failure.into() })
            }
        }
    }

    pub fn failure(&self) -> Failure {
        Failure::new(self.error.code, &self.error.message)
    }
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let Failure { code, message, .. } = worded(failure, Channel::Rest);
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
        (self.status, Json(self)).into_response()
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
