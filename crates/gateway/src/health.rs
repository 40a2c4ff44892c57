//! `/healthz`, `/readyz` and `/metrics`, which every component serves with no token.

use std::sync::Arc;
use std::time::Duration;

use axum::http::header;
use axum::routing::get;
use axum::{Json, Router};
use cloche_protocol::{Code, Failure};
use prometheus::{TEXT_FORMAT, TextEncoder};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::error::{ApiError, no_route};
use crate::server;

/// Serves only these routes, until `stop`.
pub async fn serve_health(
    listener: TcpListener,
    metrics: bool,
    ready: impl Fn() -> bool + Send + Sync + 'static,
    stop: CancellationToken,
) {
    let routes = move || routes(metrics, ready).fallback(no_route);
    server::run(listener, routes, Duration::ZERO, stop).await;
}

/// For OpenAPI: each route's path, summary, media type and schema.
pub(crate) fn described() -> [(&'static str, &'static str, &'static str, Value); 3] {
    let status = json!({ "type": "object", "properties": { "status": { "type": "string" } } });
    [
        ("/healthz", "Whether the process is alive", "application/json", status.clone()),
        ("/readyz", "Whether it takes calls", "application/json", status),
        (
            "/metrics",
            "Prometheus metrics, unless switched off",
            "text/plain",
            json!({ "type": "string" }),
        ),
    ]
}

pub(crate) fn routes(metrics: bool, ready: impl Fn() -> bool + Send + Sync + 'static) -> Router {
    let ready = Arc::new(ready);
    let readiness = async move || match ready() {
        true => Ok(Json(json!({ "status": "ready" }))),
        false => Err(ApiError::from(Failure::new(Code::Unavailable, "not ready."))),
    };
    let routes = Router::new()
        .route("/healthz", get(async || Json(json!({ "status": "ok" }))))
        .route("/readyz", get(move || async move { readiness().await }));
    if !metrics {
        return routes;
    }
    let scrape = async || match TextEncoder::new().encode_to_string(&prometheus::gather()) {
        Ok(text) => Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], text)),
        Err(cause) => Err(ApiError::from(Failure::new(Code::Internal, cause.to_string()))),
    };
    routes.route("/metrics", get(scrape))
}
