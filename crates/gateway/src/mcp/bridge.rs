//! `cloche mcp --url`: stdio on one side, a gateway on the other.

use std::time::Duration;

use cloche_protocol::Effect;
use cloche_services::approvals::Answered;
use cloche_tools::catalogue;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResponse, CancelledNotificationParam,
    ClientRequest, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerConfig,
    ServerResult,
};
use rmcp::service::{ClientInitializeError, Peer, PeerRequestOptions, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::{ErrorData, RoleClient, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::asking::{RELAYED, Turn, converse};
use super::handler::{Context, key_in_meta, server_info, with_progress};
use super::stdio::{self, StdioError};

const CONNECT_DEADLINE: Duration = Duration::from_secs(30);
const HANG_UP_DEADLINE: Duration = Duration::from_secs(4);
/// How long a gateway may be away, as one is while it is replaced.
const OUTAGE_DEADLINE: Duration = Duration::from_secs(90);
const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// Longer than the longest batch under the default limits.
const CALL_DEADLINE: Duration = Duration::from_secs(3600);

/// Serves until the client closes its end, or `stop`, and then closes the connection's browser.
pub async fn bridge_stdio(
    mut url: Url,
    token: Option<String>,
    stop: CancellationToken,
) -> Result<(), StdioError> {
    if url.path() == "/" {
        url.set_path("/mcp");
    }
    let shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    config.auth_header = token;
    // `serve` opens with `initialize` whatever our own client speaks. That makes it a connection,
    // with a browser of its own.
    let connect = ().serve(StreamableHttpClientTransport::from_config(config));
    let gateway = match stop.run_until_cancelled(timeout(CONNECT_DEADLINE, connect)).await {
        None => return Ok(()),
        Some(Ok(Ok(gateway))) => gateway,
        Some(Ok(Err(cause))) if cause.is_authorization_required() => {
            return Err(StdioError::Unauthorized(shown));
        }
        Some(Ok(Err(ClientInitializeError::TransportError { error, .. }))) => {
            return Err(StdioError::Gateway(shown, root_of(&error)));
        }
        Some(Ok(Err(cause))) => return Err(StdioError::Gateway(shown, root_of(&cause))),
        Some(Err(late)) => return Err(StdioError::Gateway(shown, late.to_string())),
    };
    let served = stdio::serve(Bridge(gateway.peer().clone()), stop).await;
    let _ = timeout(HANG_UP_DEADLINE, gateway.cancel()).await;
    served
}

/// rmcp's own messages are mostly the names of its types.
fn root_of(error: &(dyn std::error::Error + 'static)) -> String {
    match error.downcast_ref() {
        Some(StreamableHttpError::<reqwest::Error>::Client(cause)) => root_of(cause),
        _ => error.source().map_or_else(|| error.to_string(), root_of),
    }
}

struct Bridge(Peer<RoleClient>);

impl Bridge {
    async fn turn(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
        answered: Option<Answered>,
    ) -> Result<Turn, ErrorData> {
        let mut arguments = request.arguments.clone().unwrap_or_default();
        if let Some(key) = key_in_meta(context) {
            arguments.entry("idempotency_key").or_insert(key.into());
        }
        let key = arguments.get("idempotency_key").and_then(|it| it.as_str());
        let is_repeatable = key.is_some_and(|it| !it.is_empty()) || only_reads(&request.name);
        let mut request =
            CallToolRequestParams::new(request.name.clone()).with_arguments(arguments);
        request.meta.get_or_insert_default().0.0.insert(RELAYED.into(), json!(answered));
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(request));
        let last_id = Mutex::new(None);
        let send = || async {
            let options = PeerRequestOptions::no_options();
            let sent = self.0.send_cancellable_request(request.clone(), options).await?;
            *last_id.lock() = Some(sent.id.clone());
            sent.await_response().await
        };
        let answer = forward(context, is_repeatable, send).await;
        if let Some(id) = last_id.into_inner().filter(|_| context.ct.is_cancelled()) {
            let cancel = CancelledNotificationParam::new(Some(id), None);
            let _ = timeout(HANG_UP_DEADLINE, self.0.notify_cancelled(cancel)).await;
        }
        match answer? {
            ServerResult::CallToolResult(mut result) => {
                let question = result.meta.take().and_then(|mut meta| meta.0.remove(RELAYED));
                let question = question.and_then(|it| serde_json::from_value(it).ok());
                Ok(Turn { result, question })
            }
            _ => Err(ErrorData::internal_error("the gateway's answer is no tool result", None)),
        }
    }
}

fn only_reads(tool: &str) -> bool {
    catalogue().iter().any(|it| it.spec.name == tool && matches!(it.spec.effect, Effect::Reads))
}

/// `is_repeatable` says that the request does no harm if it runs twice.
fn may_send_again(error: &ServiceError, is_repeatable: bool) -> bool {
    let ServiceError::TransportSend(sending) = error else { return false };
    match sending.error.downcast_ref() {
        Some(StreamableHttpError::<reqwest::Error>::Client(cause)) => cause.is_connect(),
        // An ingress says this when it has no gateway, and Envoy also when one dies during a call.
        Some(StreamableHttpError::HttpStatus(answer)) => answer.status == 503 && is_repeatable,
        _ => false,
    }
}

async fn forward<T, F>(
    context: &Context,
    is_repeatable: bool,
    call: impl Fn() -> F,
) -> Result<T, ErrorData>
where
    F: Future<Output = Result<T, ServiceError>>,
{
    let give_up = Instant::now() + OUTAGE_DEADLINE;
    let deliver = async {
        loop {
            match call().await {
                Err(cause) if may_send_again(&cause, is_repeatable) && Instant::now() < give_up => {
                }
                outcome => return outcome,
            }
            sleep(RETRY_PAUSE).await;
        }
    };
    let cause = match with_progress(context, timeout(CALL_DEADLINE, deliver)).await? {
        Ok(Ok(result)) => return Ok(result),
        Ok(Err(ServiceError::McpError(error))) => return Err(error),
        Ok(Err(ServiceError::TransportSend(error))) => root_of(&error),
        Ok(Err(cause)) => root_of(&cause),
        Err(late) => late.to_string(),
    };
    Err(ErrorData::internal_error(
        format!("unavailable: the gateway did not answer: {cause}"),
        None,
    ))
}

impl ServerHandler for Bridge {
    fn get_info(&self) -> ServerConfig {
        server_info()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        forward(&context, true, || self.0.list_all_tools())
            .await
            .map(ListToolsResult::with_all_items)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        converse(&request, &context, |answered| self.turn(&request, &context, answered)).await
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        forward(&context, true, || self.0.list_resources(None)).await
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        forward(&context, true, || self.0.list_resource_templates(None)).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let request = ReadResourceRequestParams::new(request.uri);
        forward(&context, true, || self.0.read_resource_once(request.clone())).await
    }
}
