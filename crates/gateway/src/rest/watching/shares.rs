//! The routes of a share link's holder, who does not sign in.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use axum::{Extension, Json};
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Effect, Failure};
use cloche_services::live::{Holder, SharedSession};
use cloche_services::{Context, Nothing, Spec};
use cloche_tools::Produces;

use super::relay;
use crate::identity::{Gate, Peer, bearer};
use crate::rest::socket::Upgrade;
use crate::rest::{Answer, Auth, Endpoint};
use crate::shared::Shared;

/// A page cannot give a WebSocket a header, and addresses get logged. So it offers two
/// subprotocols: this one, and its token.
const PROTOCOL: &str = "cloche.share";

pub(super) fn endpoints() -> [Endpoint; 2] {
    let spec = |name| Spec::new(name, Role::Agent, Effect::Reads).for_dashboard();
    let all = [
        Endpoint::new(
            ("GET /share", "What a link is for. Its token is the bearer"),
            spec("shares.describe").polled(),
            Produces::json::<SharedSession>(),
            describe,
        ),
        Endpoint::new(
            ("GET /share/live", "Watch, with a link's token"),
            spec("sessions.view"),
            Produces::SOCKET,
            watch,
        ),
    ];
    all.map(|endpoint| endpoint.known_by(Auth::ShareLink))
}

fn offered(headers: &HeaderMap) -> Option<&str> {
    let offers = headers.get(header::SEC_WEBSOCKET_PROTOCOL)?.to_str().ok()?;
    offers.split(',').map(str::trim).find(|offer| *offer != PROTOCOL)
}

pub(crate) async fn identify_holder(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let token = offered(&parts.headers).or_else(|| bearer(&parts.headers));
    match gate.holder(token, peer).await {
        Ok(holder) => {
            parts.extensions.insert(holder.identity());
            parts.extensions.insert(holder)
        }
        Err(refusal) => return gate.refuse(&parts, None, refusal),
    };
    next.run(Request::from_parts(parts, body)).await
}

fn holder(request: &Request) -> Result<Holder, Failure> {
    request
        .extensions()
        .get()
        .cloned()
        .ok_or_else(|| Failure::new(Code::Unauthorized, "send the link's token."))
}

async fn describe(
    shared: Shared,
    cx: Context,
    _: Nothing,
    request: Request,
) -> Answer<Json<SharedSession>> {
    let holder = holder(&request)?;
    Ok(Json(shared.tools.services.shares.describe(&cx, &holder).await?))
}

async fn watch(shared: Shared, cx: Context, _: Nothing, request: Request) -> Answer<Response> {
    let (shares, holder) = (shared.tools.services.shares.clone(), holder(&request)?);
    let admission = shares.admit(&cx, &holder).await?;
    let socket = Upgrade::of(request).await.socket.map(|it| it.protocols([PROTOCOL]));
    let revoked = Box::pin(async move { shares.until_link_ends(&holder).await });
    relay::start(Upgrade { socket, revoked }, admission, shared.stop).await
}
