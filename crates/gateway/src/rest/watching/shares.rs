//! Share links: the routes of operators, and those of a link's holder, who does not sign in.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use cloche_tools::watching::Holder;

use super::{Answer, Upgrade, relay};
use crate::body::Object;
use crate::identity::{Gate, Peer, bearer};
use crate::shared::{RestCall, Shared};

/// A page cannot give a WebSocket a header, and addresses get logged. So it offers two
/// subprotocols: this one, and its token.
const PROTOCOL: &str = "cloche.share";

pub(super) async fn create(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
    Object(body): Object,
) -> Answer {
    Ok(Json(shared.tools.share(&id, body, &call).await?))
}

pub(super) async fn list(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.shares(&id, &call).await?))
}

pub(super) async fn revoke(
    State(shared): State<Shared>,
    Path((id, share)): Path<(String, String)>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.tools.revoke_share(&id, &share, &call).await?))
}

pub(crate) fn routes_for_holders(shared: Shared, gate: Arc<Gate>) -> Router {
    Router::new()
        .route("/share", get(describe))
        .route("/share/live", get(watch))
        .route_layer(from_fn_with_state(gate, check_token))
        .with_state(shared)
}

fn offered(headers: &HeaderMap) -> Option<&str> {
    let offers = headers.get(header::SEC_WEBSOCKET_PROTOCOL)?.to_str().ok()?;
    offers.split(',').map(str::trim).find(|offer| *offer != PROTOCOL)
}

async fn check_token(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let token = offered(&parts.headers).or_else(|| bearer(&parts.headers));
    match gate.holder(token, peer).await {
        Ok(holder) => parts.extensions.insert(holder),
        Err(refusal) => return gate.refuse(&parts, None, refusal),
    };
    next.run(Request::from_parts(parts, body)).await
}

async fn describe(State(shared): State<Shared>, Extension(holder): Extension<Holder>) -> Answer {
    Ok(Json(shared.tools.describe_link(&holder).await?))
}

async fn watch(
    State(Shared { tools, stop, .. }): State<Shared>,
    Extension(holder): Extension<Holder>,
    upgrade: Upgrade,
) -> Answer<Response> {
    let admission = tools.admit_holder(&holder).await?;
    let revoked = async move { tools.until_link_ends(&holder).await };
    relay::start(upgrade.map(|it| it.protocols([PROTOCOL])), admission, revoked, stop).await
}
