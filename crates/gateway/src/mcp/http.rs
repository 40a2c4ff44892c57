//! `/mcp`. rmcp runs with no sessions. For the revisions that have them, we mint the id and
//! need to remember nothing: the id itself names the connection's browser.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use cloche_protocol::{Code, Failure};
use cloche_tools::{Call, Connection};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, stream};
use rmcp::model::{ErrorData, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::handler::{HEARTBEAT, Handler};
use crate::body;
use crate::error::ApiError;
use crate::shared::Shared;

const SESSION_HEADER: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
const MAX_ENDED: usize = 1024;

#[derive(Clone)]
struct Endpoint {
    shared: Shared,
    service: StreamableHttpService<Handler, NeverSessionManager>,
    /// The connections that were last ended here, so that a stray call gets 404 and no browser.
    ended: Arc<Mutex<VecDeque<Connection>>>,
}

pub(crate) fn routes(shared: Shared) -> Router {
    // Host and Origin are checked for every route, before this one.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_sse_keep_alive(Some(HEARTBEAT))
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let tools = shared.tools.clone();
    let handler = move || Ok(Handler { tools: tools.clone(), call: Call::default() });
    let service = StreamableHttpService::new(handler, Arc::default(), config);
    let methods = post(exchange).delete(hang_up);
    Router::new().route("/mcp", methods.clone()).route("/mcp/", methods).with_state(Endpoint {
        shared,
        service,
        ended: Arc::default(),
    })
}

async fn exchange(
    State(endpoint): State<Endpoint>,
    request: Request,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    let bytes = body::read(&parts.headers, body).await?;
    let initializes = match serde_json::from_slice::<Value>(&bytes) {
        Ok(message) => message["method"] == "initialize",
        Err(cause) => {
            let error = ErrorData::parse_error(format!("the body is not JSON: {cause}."), None);
            let answer = json!({ "jsonrpc": "2.0", "id": null, "error": error });
            return Ok((StatusCode::BAD_REQUEST, Json(answer)).into_response());
        }
    };
    let connection = if initializes { None } else { endpoint.connection_of(&parts.headers)? };
    parts.extensions.insert(Call { connection, ..endpoint.shared.call(&parts.headers) });
    if parts.headers.get(header::ACCEPT).is_none_or(|accept| accept == "*/*") {
        let both = HeaderValue::from_static("application/json, text/event-stream");
        parts.headers.insert(header::ACCEPT, both);
    }
    let request = Request::from_parts(parts, Body::from(bytes));
    let mut answer = async move { endpoint.service.handle(request).await.map(Body::new) }.boxed();
    if initializes {
        let answer = answer.await;
        let id =
            answer.status().is_success().then(|| [(SESSION_HEADER, Connection::generate().id())]);
        return Ok((id, answer).into_response());
    }
    Ok(timeout(HEARTBEAT, &mut answer).await.unwrap_or_else(|_| keep_alive(answer)))
}

async fn hang_up(
    State(endpoint): State<Endpoint>,
    headers: HeaderMap,
) -> Result<StatusCode, ApiError> {
    let Some(connection) = endpoint.connection_of(&headers)? else {
        let message = "DELETE ends a connection, and so needs its Mcp-Session-Id.";
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, Code::InvalidArgument, message));
    };
    endpoint.shared.tools.hang_up(&connection).await?;
    let mut ended = endpoint.ended();
    ended.push_front(connection);
    ended.truncate(MAX_ENDED);
    Ok(StatusCode::NO_CONTENT)
}

impl Endpoint {
    fn ended(&self) -> MutexGuard<'_, VecDeque<Connection>> {
        self.ended.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn connection_of(&self, headers: &HeaderMap) -> Result<Option<Connection>, Failure> {
        let revision = headers.get("mcp-protocol-version").map(HeaderValue::as_bytes);
        let has_connections = revision < Some(ProtocolVersion::V_2026_07_28.as_str().as_bytes());
        let Some(id) = headers.get(SESSION_HEADER).filter(|_| has_connections) else {
            return Ok(None);
        };
        let message =
            "this Mcp-Session-Id has ended, or is not one of ours. Send initialize again.";
        let connection = id.to_str().ok().and_then(Connection::from_id);
        let connection = connection.filter(|connection| !self.ended().contains(connection));
        connection.map(Some).ok_or_else(|| Failure::new(Code::SessionNotFound, message))
    }
}

/// rmcp sends nothing, not even headers, until a call has something to say. This turns a slow
/// answer into an event stream, with comments until it comes.
fn keep_alive(answer: BoxFuture<'static, Response>) -> Response {
    let comment = || Body::from(": working\n\n");
    let rest = stream::unfold(Some(answer), move |answer| async move {
        let mut answer = answer?;
        Some(match timeout(HEARTBEAT, &mut answer).await {
            Ok(response) => (as_events(response), None),
            Err(_) => (comment(), Some(answer)),
        })
    });
    let events = stream::iter([comment()]).chain(rest).flat_map(Body::into_data_stream);
    let headers = [("content-type", EVENT_STREAM), ("x-accel-buffering", "no")];
    (headers, Body::from_stream(events)).into_response()
}

fn as_events(response: Response) -> Body {
    let kind = response.headers().get(header::CONTENT_TYPE);
    if kind.is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes())) {
        return response.into_body();
    }
    let text = |text: &'static str| stream::iter([Ok(Bytes::from(text))]);
    Body::from_stream(
        text("data: ").chain(response.into_body().into_data_stream()).chain(text("\n\n")),
    )
}
