//! A schedule's webhook. Its sender does not sign in: it signs each request.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use cloche_agent::{ScheduleId, Signed, Triggered};
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Effect};
use cloche_services::{Context, Spec};
use cloche_tools::Produces;
use serde_json::json;

use super::{Answer, Auth, Endpoint};
use crate::body;
use crate::identity::{Gate, Refusal};
use crate::shared::Shared;

pub(super) fn endpoints() -> Vec<Endpoint> {
    let header = |name| json!({ "name": name, "in": "header", "required": true, "schema": { "type": "string" } });
    let signed =
        json!({ "parameters": [header("X-Cloche-Timestamp"), header("X-Cloche-Signature")] });
    let route = ("POST /crons/{id}/trigger", "Run a schedule, by a signed webhook");
    let produces = Produces { status: 202, ..Produces::json::<Triggered>() };
    let trigger = Endpoint::new(
        route,
        Spec::new("crons.trigger", Role::Agent, Effect::Acts),
        produces,
        trigger,
    );
    Endpoint::group("Jobs", [trigger.known_by(Auth::Signature).with_own_body(signed)])
}

pub(crate) async fn identify_sender(
    State((shared, gate)): State<(Shared, Arc<Gate>)>,
    Path(id): Path<String>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let (mut parts, body) = request.into_parts();
    let body = body::read(&parts.headers, body).await?;
    let header = |name| parts.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (timestamp, signature) = (header("x-cloche-timestamp"), header("x-cloche-signature"));
    match shared
        .agent
        .schedules
        .authenticate(&id, Signed { timestamp, signature, body: &body })
        .await
    {
        Err(failure) if matches!(failure.code, Code::Unauthorized | Code::Forbidden) => {
            Ok(gate.refuse(&parts, None, Refusal::Link(failure)))
        }
        sender => {
            parts.extensions.insert(sender?);
            Ok(next.run(Request::from_parts(parts, Body::empty())).await)
        }
    }
}

async fn trigger(
    shared: Shared,
    cx: Context,
    id: ScheduleId,
    _: Request,
) -> Answer<(StatusCode, Json<Triggered>)> {
    Ok((StatusCode::ACCEPTED, Json(shared.agent.schedules.trigger(&cx, id).await?)))
}
