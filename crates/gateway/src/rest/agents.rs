//! The routes that have a model drive a session while the caller waits.

use std::convert::Infallible;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use cloche_agent::{Run, RunRequest, RunView, START_RUN, Status, StepView};
use cloche_protocol::{Code, Failure};
use cloche_services::{Context, outputs};
use cloche_tools::{Call, Produces};
use futures::{FutureExt, stream};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::endpoint::Responding;
use super::{Answer, Endpoint};
use crate::error::ApiError;
use crate::shared::Shared;

/// Ingresses and load balancers cut a connection that is silent for 30 or 60 seconds.
const HEARTBEAT: Duration = Duration::from_secs(15);

outputs! {
    StepReply {
        #[serde(flatten)]
        step: StepView,
        continuation: Option<String>,
    }
    RunReply {
        #[serde(flatten)]
        run: RunView,
        /// As `GET /sessions/{id}` has it.
        final_session: Value,
        continuation: Option<String>,
    }
}

/// A result, and the failure that it comes to if there is still time to choose a status.
type Worked = (Value, Option<Failure>);

pub(super) fn endpoints() -> Vec<Endpoint> {
    let step = ("POST /sessions/{id}/agent/step", "Have a model take one step to a goal");
    let run = ("POST /sessions/{id}/agent/run", "Have a model work until a goal is reached");
    let all = [
        Endpoint::new(step, START_RUN, Produces::json::<StepReply>(), |shared, cx, asked, _| {
            start(shared, cx, asked, take_step)
        }),
        Endpoint::new(run, START_RUN, Produces::json::<RunReply>(), |shared, cx, asked, _| {
            start(shared, cx, asked, run_to_the_end)
        }),
    ];
    Endpoint::group("Agents", all)
}

async fn start<F>(
    shared: Shared,
    cx: Context,
    asked: RunRequest,
    work: fn(Shared, Run, Call) -> F,
) -> Answer<Responding>
where
    F: Future<Output = Worked> + Send + 'static,
{
    let run = shared.agent.agents.start(&cx, asked).await?;
    Ok(Responding::Later(keeping_alive(HEARTBEAT, work(shared, run, cx.call.clone())).boxed()))
}

async fn take_step(Shared { agent, .. }: Shared, mut run: Run, call: Call) -> Worked {
    agent.agents.advance(&mut run, &call).await;
    let reply =
        StepReply { step: run.last_step(), continuation: agent.agents.continuation(&run, &call) };
    (json!(reply), run.last_step_error())
}

async fn run_to_the_end(Shared { agent, stop, .. }: Shared, mut run: Run, call: Call) -> Worked {
    let agents = &agent.agents;
    agents.advance(&mut run, &call).await;
    while run.status == Status::Acted {
        if stop.is_cancelled() {
            let message =
                "this gateway is stopping. Send the request again, with its continuation.";
            (run.status, run.error) =
                (Status::Error, Some(Failure::new(Code::Unavailable, message)));
        }
        agents.advance(&mut run, &call).await;
    }
    let (final_session, continuation) =
        (agents.final_session(&run, &call).await, agents.continuation(&run, &call));
    (json!(RunReply { run: run.view(), final_session, continuation }), None)
}

/// Answers when `work` ends. If that takes long, the status is sent ahead as 200, and then newlines,
/// which JSON allows before a value. A caller who hangs up drops `work`.
async fn keeping_alive(
    beat: Duration,
    work: impl Future<Output = Worked> + Send + 'static,
) -> Response {
    let mut work = work.boxed();
    match timeout(beat, &mut work).await {
        Ok((json, None)) => return Json(json).into_response(),
        Ok((json, Some(failure))) => {
            let error = json!({ "code": failure.code, "message": failure.message });
            let status = ApiError::from(failure).into_response().status();
            return (status, Json(json!({ "error": error, "detail": json }))).into_response();
        }
        Err(_) => {}
    }
    let pieces = stream::unfold(Some(work), move |work| async move {
        let mut work = work?;
        Some(match timeout(beat, &mut work).await {
            Ok((json, _)) => (Ok::<_, Infallible>(json.to_string()), None),
            Err(_) => (Ok("\n".to_owned()), Some(work)),
        })
    });
    let unbuffered = (HeaderName::from_static("x-accel-buffering"), "no");
    let headers = [(header::CONTENT_TYPE, "application/json"), unbuffered];
    (StatusCode::OK, headers, Body::from_stream(pieces)).into_response()
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;

    use super::*;

    #[tokio::test]
    async fn a_slow_answer_is_never_silent_and_is_still_json() {
        let (finish, finished) = tokio::sync::oneshot::channel();
        let work = async { (finished.await.unwrap(), None) };
        let response = keeping_alive(Duration::from_millis(1), work).await;
        let (mut pieces, mut body) = (response.into_body().into_data_stream(), Vec::new());
        while body != b"\n\n" {
            body.extend(pieces.next().await.unwrap().unwrap());
        }
        finish.send(json!({ "status": "done" })).unwrap();
        while let Some(piece) = pieces.next().await {
            body.extend(piece.unwrap());
        }
        assert_eq!(serde_json::from_slice::<Value>(&body).unwrap()["status"], "done");
    }
}
