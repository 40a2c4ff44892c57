//! The REST routes: the catalogue's forms, and the few that stream.

mod agents;
mod approvals;
pub(crate) mod cdp;
mod declared;
mod files;
pub(crate) mod jobs;
mod logins;
mod openapi;
mod oversight;
mod scripts;
mod socket;
pub(crate) mod watching;

use std::collections::HashMap;
use std::convert::Infallible;

use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderName, Method, header};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use axum::routing::{self, get, post};
use axum::{Json, Router};
use cloche_tools::{Arguments, Call, Form, Tool, catalogue};
use futures::{StreamExt, stream};
pub(crate) use openapi::documentation;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::body::{self, Object};
use crate::error::ApiError;
use crate::mcp::tool_result;
use crate::shared::{RestCall, Shared};

type Answer<T = Json<Value>> = Result<T, ApiError>;

/// For bytes that a page or a browser chose, which must never run on the gateway's origin.
const INERT: (HeaderName, &str) = (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'");

pub(crate) fn routes() -> Router<Shared> {
    let mut routes = Router::new()
        .route("/mcp/tools", get(list_tools))
        .route("/mcp/tools/call", post(call_tool))
        .route("/sessions/{id}/events", get(events))
        .route("/sessions/{id}/uploads", post(files::upload))
        .route("/artifacts/{id}/{name}", get(files::artifact))
        .merge(agents::routes())
        .merge(approvals::routes())
        .merge(cdp::routes())
        .merge(jobs::routes())
        .merge(logins::routes())
        .merge(oversight::routes())
        .merge(scripts::routes())
        .merge(watching::routes());
    for tool in catalogue() {
        for (form, route) in tool.forms.iter().filter_map(|form| Some((form, form.route?))) {
            let handler = move |State(shared), Path(path), request| {
                call_form(tool, form, shared, path, request)
            };
            let handler = match route.method {
                "GET" => get(handler),
                "DELETE" => routing::delete(handler),
                _ => post(handler),
            };
            routes = routes.route(route.path, handler);
        }
    }
    routes
}

async fn call_form(
    tool: &Tool,
    form: &Form,
    shared: Shared,
    mut path: HashMap<String, String>,
    request: Request,
) -> Answer {
    let (parts, body) = request.into_parts();
    let Query(query) =
        Query::try_from_uri(&parts.uri).map_err(|it| ApiError::invalid(it.body_text()))?;
    let mut arguments = typed(query, &form.input_schema);
    if parts.method == Method::POST {
        arguments.extend(body::object(&parts.headers, body).await?);
    }
    let call = Call { session_id: path.remove("id"), over_rest: true, ..shared.call(&parts) };
    Ok(Json(shared.tools.call_form(tool, form, arguments, call).await?))
}

/// A query holds only text. The schema says which of it is meant as a number or a boolean.
fn typed(query: Vec<(String, String)>, schema: &Value) -> Arguments {
    let read = |(name, text): (String, String)| {
        let kind = schema["properties"][&name]["type"].as_str();
        let parsed =
            kind.filter(|kind| *kind != "string").and_then(|_| text.to_lowercase().parse().ok());
        (name, parsed.unwrap_or(Value::String(text)))
    };
    query.into_iter().map(read).collect()
}

async fn list_tools(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.tools.listed(&call)?.into_iter().map(Tool::listing).collect()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolCall {
    name: String,
    arguments: Option<Arguments>,
}

async fn call_tool(
    State(shared): State<Shared>,
    RestCall(call): RestCall,
    body: Object,
) -> Answer<impl IntoResponse> {
    let call = Call { over_rest: false, ..call };
    let ToolCall { name, arguments } = body.parse()?;
    let answer = shared.tools.call(&name, arguments.unwrap_or_default(), call).await;
    let mut result = tool_result(answer.unwrap_or_else(|unknown| cloche_tools::Answer {
        text: unknown.to_string(),
        failure: Some(unknown),
        ..Default::default()
    }));
    result.result_type = None;
    Ok(Json(result))
}

async fn events(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
) -> Answer<impl IntoResponse> {
    let events = shared.tools.events(&id, &call).await?.map(move |event| {
        let json = json!({ "event": event.kind, "session_id": id, "data": event.data });
        Event::default().data(json.to_string())
    });
    let events = stream::iter([Event::default().comment("watching")]).chain(events);
    let events = events.map(Ok::<_, Infallible>).take_until(shared.stop.cancelled_owned());
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())))
}
