//! `/mcp`. rmcp runs with no sessions. For the revisions that have them, we mint the id and
//! need to remember nothing: the id itself names the connection's browser.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use cloche_protocol::{Code, Failure};
use cloche_services::sessions::Connection;
use cloche_tools::Call;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, stream};
use parking_lot::{Mutex, MutexGuard};
use rmcp::model::{ErrorData, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::asking::{Asker, Unanswered};
use super::cancelling::Running;
use super::handler::{HEARTBEAT, Handler};
use crate::body;
use crate::error::ApiError;
use crate::shared::Shared;

const SESSION_HEADER: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
/// Ends the id of a connection whose client can ask its user.
const ELICITS: &str = ".elicits";
const MAX_ENDED: usize = 1024;

struct Endpoint {
    shared: Shared,
    service: StreamableHttpService<Handler, NeverSessionManager>,
    /// The connections that were last ended here, so that a stray call gets 404 and no browser.
    ended: Mutex<VecDeque<(Connection, String)>>,
    unanswered: Unanswered,
    running: Running,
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
    let (ended, unanswered, running) = Default::default();
    let endpoint = Arc::new(Endpoint { shared, service, ended, unanswered, running });
    Router::new().route("/mcp", methods.clone()).route("/mcp/", methods).with_state(endpoint)
}

async fn exchange(
    State(endpoint): State<Arc<Endpoint>>,
    request: Request,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    let bytes = body::text(&parts.headers, body).await?.into_bytes();
    let message = match serde_json::from_slice::<Value>(&bytes) {
        Ok(message) => message,
        Err(cause) => {
            let error = ErrorData::parse_error(format!("the body is not JSON: {cause}."), None);
            let answer = json!({ "jsonrpc": "2.0", "id": null, "error": error });
            return Ok((StatusCode::BAD_REQUEST, Json(answer)).into_response());
        }
    };
    let (initializes, mut call) = (message["method"] == "initialize", endpoint.shared.call(&parts));
    if !initializes {
        call.connection = endpoint.connection_of(&parts.headers, &call)?;
    }
    if endpoint.unanswered.take(&call.caller.name, &message) {
        return Ok(StatusCode::ACCEPTED.into_response());
    }
    let (stream, mut questions) = mpsc::channel(1);
    let id = parts.headers.get(SESSION_HEADER).filter(|_| call.connection.is_some());
    if id.is_some_and(|id| id.as_bytes().ends_with(ELICITS.as_bytes())) {
        let (caller, unanswered) = (call.caller.name.clone(), endpoint.unanswered.clone());
        parts.extensions.insert(Asker { caller, stream, unanswered });
    }
    call.cancel = endpoint.running.note(&call, &message);
    parts.extensions.insert(call);
    if parts.headers.get(header::ACCEPT).is_none_or(|accept| accept == "*/*") {
        let both = HeaderValue::from_static("application/json, text/event-stream");
        parts.headers.insert(header::ACCEPT, both);
    }
    let request = Request::from_parts(parts, Body::from(bytes));
    let mut answer = async move { endpoint.service.handle(request).await.map(Body::new) }.boxed();
    if initializes {
        let answer = answer.await;
        let id = answer.status().is_success().then(|| [(SESSION_HEADER, new_id(&message))]);
        return Ok((id, answer).into_response());
    }
    let first_question = tokio::select! {
        done = timeout(HEARTBEAT, &mut answer) => match done {
            Ok(response) if !is_event_stream(&response) => return Ok(response),
            Ok(response) => {
                answer = async { response }.boxed();
                None
            }
            Err(_) => None,
        },
        Some(question) = questions.recv() => Some(question),
    };
    let more = stream::poll_fn(move |context| questions.poll_recv(context));
    Ok(keep_alive(answer, stream::iter(first_question).chain(more).boxed()))
}

fn new_id(initialize: &Value) -> String {
    let elicitation = initialize["params"]["capabilities"]["elicitation"].as_object();
    let shows_forms =
        elicitation.is_some_and(|it| it.contains_key("form") || !it.contains_key("url"));
    Connection::generate().id() + if shows_forms { ELICITS } else { "" }
}

async fn hang_up(
    State(endpoint): State<Arc<Endpoint>>,
    parts: Parts,
) -> Result<StatusCode, ApiError> {
    let call = endpoint.shared.call(&parts);
    let Some(connection) = endpoint.connection_of(&parts.headers, &call)? else {
        let message = "DELETE ends a connection, and so needs its Mcp-Session-Id.";
        return Err(ApiError::new(StatusCode::METHOD_NOT_ALLOWED, Code::InvalidArgument, message));
    };
    let call = Call { connection: Some(connection.clone()), ..call };
    endpoint.shared.tools.hang_up(call.clone()).await?;
    let mut ended = endpoint.ended();
    ended.push_front((connection, call.caller.name));
    ended.truncate(MAX_ENDED);
    Ok(StatusCode::NO_CONTENT)
}

impl Endpoint {
    fn ended(&self) -> MutexGuard<'_, VecDeque<(Connection, String)>> {
        self.ended.lock()
    }

    fn connection_of(
        &self,
        headers: &HeaderMap,
        call: &Call,
    ) -> Result<Option<Connection>, Failure> {
        let revision = headers.get("mcp-protocol-version").map(HeaderValue::as_bytes);
        let has_connections = revision < Some(ProtocolVersion::V_2026_07_28.as_str().as_bytes());
        let Some(id) = headers.get(SESSION_HEADER).filter(|_| has_connections) else {
            return Ok(None);
        };
        let message =
            "this Mcp-Session-Id has ended, or is not one of ours. Send initialize again.";
        let connection =
            id.to_str().ok().and_then(|id| Connection::from_id(id.trim_end_matches(ELICITS)));
        let has_ended =
            |it: &Connection| self.ended().contains(&(it.clone(), call.caller.name.clone()));
        let connection = connection.filter(|connection| !has_ended(connection));
        connection.map(Some).ok_or_else(|| Failure::new(Code::SessionNotFound, message))
    }
}

/// rmcp sends nothing, not even headers, until a call has something to say. This turns a slow
/// answer into an event stream, with comments and questions until it comes.
fn keep_alive(
    answer: BoxFuture<'static, Response>,
    questions: BoxStream<'static, Value>,
) -> Response {
    let comment = || Body::from(": working\n\n");
    let rest = stream::unfold(Some(answer), move |answer| async move {
        let mut answer = answer?;
        Some(match timeout(HEARTBEAT, &mut answer).await {
            Ok(response) => (as_events(response), None),
            Err(_) => (comment(), Some(answer)),
        })
    });
    let events = stream::iter([comment()]).chain(rest).flat_map(Body::into_data_stream);
    let questions = questions.map(|question| Some(Ok(format!("data: {question}\n\n").into())));
    let events = stream::select(events.map(Some).chain(stream::iter([None])), questions);
    let events = events.scan((), |(), event| std::future::ready(event));
    let headers = [("content-type", EVENT_STREAM), ("x-accel-buffering", "no")];
    (headers, Body::from_stream(events)).into_response()
}

fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes()))
}

fn as_events(response: Response) -> Body {
    if is_event_stream(&response) {
        return response.into_body();
    }
    let text = |text: &'static str| stream::iter([Ok(Bytes::from(text))]);
    Body::from_stream(
        text("data: ").chain(response.into_body().into_data_stream()).chain(text("\n\n")),
    )
}
