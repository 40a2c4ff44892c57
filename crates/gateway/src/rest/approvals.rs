//! The routes by which a person decides on a held write, and by which it is then sent.

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_store::ApprovalFilter;
use serde_json::Value;

use crate::body;
use crate::error::ApiError;
use crate::shared::{RestCall, Shared};

type Answer = Result<Json<Value>, ApiError>;

pub(super) fn routes() -> Router<Shared> {
    let decide = |approve: bool| {
        post(
            async move |State(shared): State<Shared>,
                        Path(id): Path<String>,
                        RestCall(call): RestCall,
                        headers: HeaderMap,
                        body: Body| {
                let decision = body::object(&headers, body).await?;
                Answer::Ok(Json(shared.tools.decide(&id, approve, decision, &call).await?))
            },
        )
    };
    Router::new()
        .route("/approvals", get(list))
        .route("/approvals/{id}", get(one))
        .route("/approvals/{id}/screenshot", get(screenshot))
        .route("/approvals/{id}/approve", decide(true))
        .route("/approvals/{id}/reject", decide(false))
        .route("/approvals/{id}/execute", post(execute))
}

async fn list(
    State(shared): State<Shared>,
    Query(filter): Query<ApprovalFilter>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.approvals(&filter, &call).await?))
}

async fn one(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.approval(&id, &call).await?))
}

async fn screenshot(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Result<impl IntoResponse, ApiError> {
    let (kind, bytes) = shared.tools.approval_screenshot(&id, &call).await?;
    let contained = "sandbox; default-src 'none'".to_owned();
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, contained)], bytes))
}

async fn execute(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.execute_approval(&id, &call).await?))
}
