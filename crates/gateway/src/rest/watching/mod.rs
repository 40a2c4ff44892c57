//! The live view, share links and traces.

mod relay;
mod shares;
mod traces;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::{delete, get, post};
use axum::{Extension, Json, Router};
use cloche_tools::watching::Sight;
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use shares::routes_for_holders;

use super::Answer;
use super::declared::{Declared, fields, gives};
use super::openapi::input;
use crate::identity::Lease;
use crate::shared::{RestCall, Shared};

/// Looked at only once the caller is admitted.
type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/sessions/{id}/live", get(live))
        .route("/sessions/{id}/desktop", get(desktop))
        .route("/sessions/{id}/logs", get(logs))
        .route("/sessions/{id}/share", post(shares::create))
        .route("/sessions/{id}/shares", get(shares::list))
        .route("/sessions/{id}/shares/{share}", delete(shares::revoke))
        .route("/sessions/{id}/trace", get(traces::trace))
        .route("/sessions/{id}/timeline", get(traces::timeline))
        .route("/sessions/{id}/timeline/{number}/{moment}", get(traces::picture))
}

pub(super) fn declared() -> Vec<Declared> {
    let socket = || json!({ "responses": { "101": { "description": "A WebSocket" } } });
    let mut live = socket();
    live["parameters"] =
        json!([{ "name": "thumbnail", "in": "query", "schema": { "type": "boolean" } }]);
    let (share, timeline) = (fields("", "ttl_minutes"), fields("", "after"));
    vec![
        ("GET /sessions/{id}/live", "Watch, and take control", live),
        ("GET /sessions/{id}/desktop", "VNC, for the person in control", socket()),
        ("GET /sessions/{id}/logs", "The console and the network, unnoticed", Value::Null),
        ("POST /sessions/{id}/share", "Make a link that only watches", input("POST", &share)),
        ("GET /sessions/{id}/shares", "List the links that still work", Value::Null),
        ("DELETE /sessions/{id}/shares/{share}", "Revoke a link", Value::Null),
        ("GET /share", "What a link is for. Its token is the bearer", Value::Null),
        ("GET /share/live", "Watch, with a link's token", socket()),
        (
            "GET /sessions/{id}/trace",
            "The trace, for Playwright's viewer",
            gives("application/zip"),
        ),
        ("GET /sessions/{id}/timeline", "The steps, oldest first", input("GET", &timeline)),
        (
            "GET /sessions/{id}/timeline/{number}/{moment}",
            "The picture before or after a step",
            gives("image/jpeg"),
        ),
    ]
}

#[derive(Deserialize)]
struct Size {
    #[serde(default)]
    thumbnail: bool,
}

async fn live(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Query(Size { thumbnail }): Query<Size>,
    Extension(lease): Extension<Lease>,
    RestCall(call): RestCall,
    upgrade: Upgrade,
) -> Answer<Response> {
    let sight = if thumbnail { Sight::Thumbnail } else { Sight::Live };
    let admission = shared.tools.admit(&id, sight, &call).await?;
    relay::start(upgrade, admission, lease.ended(), shared.stop).await
}

async fn desktop(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Extension(lease): Extension<Lease>,
    RestCall(call): RestCall,
    upgrade: Upgrade,
) -> Answer<Response> {
    let admission = shared.tools.admit(&id, Sight::Desktop, &call).await?;
    let upgrade = upgrade.map(|upgrade| upgrade.protocols(["binary"]));
    relay::start(upgrade, admission, lease.ended(), shared.stop).await
}

async fn logs(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.logs(&id, &call).await?))
}
