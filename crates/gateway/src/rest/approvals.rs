//! The routes by which a person decides on a held write, and by which it is then sent.

use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_store::ApprovalFilter;

use super::{Answer, INERT};
use crate::body::Object;
use crate::shared::{RestCall, Shared};

pub(super) fn routes() -> Router<Shared> {
    let decide = |approve: bool| {
        post(move |State(shared), Path(id), call, body| decide(approve, shared, id, call, body))
    };
    Router::new()
        .route("/approvals", get(list))
        .route("/approvals/{id}", get(one))
        .route("/approvals/{id}/screenshot", get(screenshot))
        .route("/approvals/{id}/approve", decide(true))
        .route("/approvals/{id}/reject", decide(false))
        .route("/approvals/{id}/execute", post(execute))
}

async fn decide(
    approve: bool,
    shared: Shared,
    id: String,
    RestCall(call): RestCall,
    Object(decision): Object,
) -> Answer {
    Ok(Json(shared.tools.decide(&id, approve, decision, &call).await?))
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
) -> Answer<impl IntoResponse> {
    let (kind, bytes) = shared.tools.approval_screenshot(&id, &call).await?;
    Ok(([(header::CONTENT_TYPE, kind)], [INERT], bytes))
}

async fn execute(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.execute_approval(&id, &call).await?))
}
