//! Asking the client's user about a held write, in whichever way that client has.
//!
//! ```text
//! 2026-07-28     input_required, and the client calls again with the answer
//! older, stdio   elicitation/create
//! older, HTTP    elicitation/create on the call's event stream; the answer is a POST of its own
//! the bridge     the question in _meta, which it puts to its own client in one of those ways
//! ```

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use cloche_services::approvals::{Answered, Question};
use parking_lot::{Mutex, MutexGuard};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, InputRequiredResult, MetaObject,
    ProtocolVersion,
};
use rmcp::service::PeerRequestOptions;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};

use super::handler::{Context, with_progress};
use super::order::Ticket;

/// In a request's `_meta`: null, or an answer. In a result's: a question.
pub(super) const RELAYED: &str = "cloche.dev/elicitation";
/// From the start of the call, which desktop clients cancel after about a minute. After this it
/// returns the link, and the approval stays open.
const ANSWER_DEADLINE: Duration = Duration::from_secs(50);
const INPUT: &str = "approval";

/// One try at a call.
pub(super) struct Turn {
    pub result: CallToolResult,
    pub question: Option<Question>,
}

/// Makes the call by `turn`, and again with each answer.
pub(super) async fn converse<F: Future<Output = Result<Turn, ErrorData>>>(
    request: &CallToolRequestParams,
    context: &Context,
    turn: impl Fn(Option<Answered>) -> F,
) -> Result<CallToolResponse, ErrorData> {
    let (relayed, deadline) = (context.meta.get(RELAYED), Instant::now() + ANSWER_DEADLINE);
    let mut answered = match (&request.request_state, relayed) {
        (Some(state), _) => {
            let result = request.input_responses.as_ref().and_then(|all| all.get(INPUT));
            Some(Answered { state: state.clone(), result: result.cloned().unwrap_or_default() })
        }
        (None, relayed) => relayed.and_then(|it| serde_json::from_value(it.clone()).ok()),
    };
    if let Some(ticket) = context.extensions.get::<Ticket>() {
        with_progress(context, ticket.turn()).await?;
    }
    loop {
        let Turn { mut result, question } = turn(answered.take()).await?;
        let Some(question) = question else { return Ok(result.into()) };
        if relayed.is_some() {
            result.meta =
                Some(MetaObject([(RELAYED.into(), json!(question))].into_iter().collect()));
            return Ok(result.into());
        }
        let Question { state, params } = question;
        let ask = json!({ "method": "elicitation/create", "params": params });
        let elicits = context.client_capabilities().and_then(|it| it.elicitation);
        let elicits = elicits.is_some_and(|it| it.supports_form());
        let revision = context.protocol_version();
        let retries =
            revision.is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
        let over_http = context.extensions.get::<Parts>();
        let left = deadline.saturating_duration_since(Instant::now());
        let answer = match (over_http, over_http.and_then(|it| it.extensions.get::<Asker>())) {
            _ if retries && elicits => {
                let asked = [(INPUT.to_owned(), typed(ask)?)].into();
                return Ok(InputRequiredResult::new(Some(asked), Some(state)).into());
            }
            _ if left.is_zero() => return Ok(result.into()),
            (_, Some(asker)) => wait(context, asker.ask(&state, ask, left)).await?,
            (None, _) if elicits => {
                // At the timeout rmcp cancels the request, so that the client closes its form.
                let (request, mut options) = (typed(ask)?, PeerRequestOptions::no_options());
                options.timeout = Some(left);
                let answer = async {
                    let sent =
                        context.peer.send_request_with_option(request, options).await.ok()?;
                    sent.await_response().await.ok().map(|result| json!(result))
                };
                wait(context, answer).await?
            }
            _ => return Ok(result.into()),
        };
        answered = Some(Answered { state, result: answer });
    }
}

/// No answer counts as a question that was dismissed.
async fn wait(
    context: &Context,
    answer: impl Future<Output = Option<Value>>,
) -> Result<Value, ErrorData> {
    Ok(with_progress(context, answer).await?.unwrap_or_default())
}

fn typed<T: DeserializeOwned>(json: Value) -> Result<T, ErrorData> {
    serde_json::from_value(json).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
}

/// The questions that wait for a POST, by caller and by id.
#[derive(Clone, Default)]
pub(super) struct Unanswered(Arc<Mutex<Waiting>>);

type Waiting = HashMap<(String, String), oneshot::Sender<Value>>;

/// Puts questions on one HTTP call's event stream. rmcp cannot, since it keeps no sessions here.
#[derive(Clone)]
pub(super) struct Asker {
    pub caller: String,
    pub stream: mpsc::Sender<Value>,
    pub unanswered: Unanswered,
}

impl Asker {
    async fn ask(&self, id: &str, mut request: Value, within: Duration) -> Option<Value> {
        let (answer, answered) = oneshot::channel();
        {
            let mut waiting = self.unanswered.all();
            waiting.retain(|_, answer| !answer.is_closed());
            waiting.insert((self.caller.clone(), id.to_owned()), answer);
        }
        (request["jsonrpc"], request["id"]) = ("2.0".into(), id.into());
        let answer = async {
            self.stream.send(request).await.ok()?;
            answered.await.ok()
        };
        timeout(within, answer).await.unwrap_or_else(|_| {
            let (method, params) = ("notifications/cancelled", json!({ "requestId": id }));
            let _ = self
                .stream
                .try_send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
            None
        })
    }
}

impl Unanswered {
    /// Whether `message` is the answer to a question that this caller was asked.
    pub fn take(&self, caller: &str, message: &Value) -> bool {
        let id = message["id"].as_str().filter(|_| message.get("method").is_none());
        let waiting = id.and_then(|id| self.all().remove(&(caller.to_owned(), id.to_owned())));
        waiting.is_some_and(|answer| answer.send(message["result"].clone()).is_ok())
    }

    fn all(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock()
    }
}
