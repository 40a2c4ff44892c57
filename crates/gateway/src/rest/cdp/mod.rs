//! The addresses that Playwright, Puppeteer and other CDP clients connect to.

mod relay;
mod tickets;

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use cloche_tools::raw::{RawTarget, new_raw_session_schema};
use serde_json::{Value, json};
pub(crate) use tickets::{Tickets, redeem};

use super::declared::Declared;
use super::openapi::input;
use crate::error::ApiError;
use crate::identity::Lease;
use crate::shared::{RestCall, Shared};

const VERSION: &str = "/json/version";

pub(super) fn routes() -> Router<Shared> {
    ["/cdp", "/sessions/{id}/cdp"].into_iter().fold(Router::new(), |routes, path| {
        routes
            .route(path, get(connect))
            .route(&format!("{path}{VERSION}"), get(version))
            // As Playwright asks for it.
            .route(&format!("{path}{VERSION}/"), get(version))
    })
}

pub(super) fn declared() -> Vec<Declared> {
    let socket = |mut operation: Value| {
        operation["responses"] = json!({ "101": { "description": "A WebSocket" } });
        operation
    };
    let new = || input("GET", &new_raw_session_schema());
    vec![
        ("GET /sessions/{id}/cdp", "Connect a CDP client", socket(json!({}))),
        ("GET /sessions/{id}/cdp/json/version", "Its address, with a ticket", Value::Null),
        ("GET /cdp", "Connect a CDP client to a session that ends with it", socket(new())),
        ("GET /cdp/json/version", "Its address, with a ticket", new()),
    ]
}

struct Wanted(RawTarget);

impl FromRequestParts<Shared> for Wanted {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, shared: &Shared) -> Result<Self, ApiError> {
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, shared).await;
        let Path(mut path) = path.map_err(|it| ApiError::invalid(it.body_text()))?;
        let Query::<Vec<(String, String)>>(query) =
            Query::try_from_uri(&parts.uri).map_err(|it| ApiError::invalid(it.body_text()))?;
        let arguments = query.into_iter().filter(|(name, _)| name != tickets::PARAMETER);
        Ok(Self(match path.remove("id") {
            Some(id) => RawTarget::Session(id),
            None => RawTarget::New(arguments.map(|(name, text)| (name, text.into())).collect()),
        }))
    }
}

async fn connect(
    State(shared): State<Shared>,
    Wanted(target): Wanted,
    Extension(lease): Extension<Lease>,
    RestCall(call): RestCall,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let Ok(upgrade) = upgrade else {
        shared.tools.check_raw(&target, &call).await?;
        return Err(ApiError::invalid("this route is a WebSocket."));
    };
    let link = shared.tools.connect_raw(target, call).await?;
    Ok(relay::start(upgrade, link, lease, shared.stop))
}

/// Chromium's own answer has more, and clients read only the address.
async fn version(
    State(shared): State<Shared>,
    Wanted(target): Wanted,
    Extension(tickets): Extension<Arc<Tickets>>,
    RestCall(call): RestCall,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Json<Value>, ApiError> {
    shared.tools.check_raw(&target, &call).await?;
    let path = uri.path().trim_end_matches('/').trim_end_matches(VERSION);
    let address = uri.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}"));
    let address = match shared.access.authenticates() {
        true => tickets.add_to(address, &headers),
        false => address,
    };
    let base = shared.access.base_url(&headers).replacen("http", "ws", 1);
    Ok(Json(json!({
        "Browser": concat!("Cloche/", env!("CARGO_PKG_VERSION")),
        "Protocol-Version": "1.3",
        "User-Agent": "",
        "V8-Version": "",
        "WebKit-Version": "",
        "webSocketDebuggerUrl": format!("{base}{address}"),
    })))
}
