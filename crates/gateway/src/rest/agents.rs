//! The routes that have a model drive a session while the caller waits.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_agent::{Run, Status, Task};
use cloche_protocol::{Code, Failure};
use cloche_tools::{Arguments, Call};
use futures::{FutureExt, stream};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::declared::Declared;
use super::openapi::input;
use crate::body::Object;
use crate::error::ApiError;
use crate::shared::{RestCall, Shared};

/// Ingresses and load balancers cut a connection that is silent for 30 or 60 seconds.
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Step,
    Run,
}

pub(super) fn routes() -> Router<Shared> {
    let drive = |extent| {
        post(move |State(shared), Path(id), RestCall(call), body| {
            drive(extent, shared, id, call, body)
        })
    };
    Router::new()
        .route("/agent/providers", get(providers))
        .route("/sessions/{id}/agent/step", drive(Extent::Step))
        .route("/sessions/{id}/agent/run", drive(Extent::Run))
}

pub(super) fn declared() -> Vec<Declared> {
    let mut schema = Task::schema();
    for name in ["approval_id", "continuation"] {
        schema["properties"][name] = json!({ "type": "string" });
    }
    let task = input("POST", &schema);
    vec![
        (
            "GET /agent/providers",
            "Which model providers are ready, and what is missing",
            Value::Null,
        ),
        ("POST /sessions/{id}/agent/step", "Have a model take one step to a goal", task.clone()),
        ("POST /sessions/{id}/agent/run", "Have a model work until a goal is reached", task),
    ]
}

async fn providers(
    State(shared): State<Shared>,
    RestCall(call): RestCall,
) -> Result<Json<Value>, ApiError> {
    Ok(Json(shared.agents.providers(&call).await?))
}

async fn drive(
    extent: Extent,
    shared: Shared,
    session_id: String,
    call: Call,
    Object(mut body): Object,
) -> Result<Response, ApiError> {
    let continuation = take_text(&mut body, "continuation")?;
    let approval_id = take_text(&mut body, "approval_id")?;
    let mut run = shared.agents.start(Task::parse(body)?, &session_id, &call).await?;
    shared.agents.take_up(&mut run, continuation.as_deref(), approval_id.as_deref(), &call).await?;
    Ok(keeping_alive(HEARTBEAT, work(extent, shared, run, call)).await)
}

fn take_text(body: &mut Arguments, name: &str) -> Result<Option<String>, ApiError> {
    serde_json::from_value(body.remove(name).unwrap_or_default())
        .map_err(|_| ApiError::invalid(format!("{name} must be a string.")))
}

/// A result, and the failure that it comes to if there is still time to choose a status.
type Worked = (Value, Option<Failure>);

async fn work(
    extent: Extent,
    Shared { agents, stop, .. }: Shared,
    mut run: Run,
    call: Call,
) -> Worked {
    agents.advance(&mut run, &call).await;
    while extent == Extent::Run && run.status == Status::Acted {
        if stop.is_cancelled() {
            let message =
                "this gateway is stopping. Send the request again, with its continuation.";
            (run.status, run.error) =
                (Status::Error, Some(Failure::new(Code::Unavailable, message)));
        }
        agents.advance(&mut run, &call).await;
    }
    let (mut json, failure) = match extent {
        Extent::Step => (run.step_json(), run.steps.last().and_then(|step| step.error.clone())),
        Extent::Run => {
            let mut json = run.json();
            json["final_session"] = agents.final_session(&run, &call).await;
            (json, None)
        }
    };
    json["continuation"] = agents.continuation(&run, &call).into();
    (json, failure)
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
