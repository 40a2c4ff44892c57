//! The routes of jobs and schedules.

use std::sync::Arc;

use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_agent::{Kind, Signed, Task, schedule_schema};
use cloche_protocol::Code;
use cloche_store::jobs::JobFilter;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Answer;
use super::declared::{Declared, fields};
use super::openapi::{input, responses};
use crate::body::{self, Object};
use crate::identity::{Gate, Refusal};
use crate::shared::{RestCall, Shared};

type Accepted = Answer<(StatusCode, Json<Value>)>;

pub(super) fn routes() -> Router<Shared> {
    let queue =
        |kind| post(move |State(shared), Path(id), call, body| queue(kind, shared, id, call, body));
    Router::new()
        .route("/sessions/{id}/agent/jobs/step", queue(Kind::AgentStep))
        .route("/sessions/{id}/agent/jobs/run", queue(Kind::AgentRun))
        .route("/agent/jobs", get(list))
        .route("/agent/jobs/{id}", get(job))
        .route("/agent/jobs/{id}/cancel", post(cancel))
        .route("/agent/jobs/{id}/resume", post(resume))
        .route("/crons", get(schedules).post(create))
        .route("/crons/{id}", get(schedule).patch(update).delete(delete))
        .route("/crons/{id}/runs", get(runs))
        .route("/crons/{id}/run", post(run))
}

/// A webhook's sender does not sign in.
pub(crate) fn routes_for_webhooks(shared: Shared, gate: Arc<Gate>) -> Router {
    Router::new().route("/crons/{id}/trigger", post(trigger)).with_state((shared, gate))
}

pub(super) fn declared() -> Vec<Declared> {
    let accepted = |mut operation: Value| {
        operation["responses"] = json!({ "202": responses("application/json")["200"] });
        operation
    };
    let task = accepted(input("POST", &Task::schema()));
    let mut changes = schedule_schema();
    changes["required"] = json!([]);
    let header = |name| json!({ "name": name, "in": "header", "required": true, "schema": { "type": "string" } });
    let signed = json!({ "security": [], "parameters": [header("X-Cloche-Timestamp"), header("X-Cloche-Signature")] });
    let filter = input("GET", &fields("status session_id schedule_id", "limit"));
    let session = input("POST", &fields("session_id", ""));
    vec![
        ("POST /sessions/{id}/agent/jobs/step", "Queue one step of a model's", task.clone()),
        ("POST /sessions/{id}/agent/jobs/run", "Queue a model's run", task),
        ("GET /agent/jobs", "List the jobs, newest first", filter),
        ("GET /agent/jobs/{id}", "Get a job and its steps", Value::Null),
        ("POST /agent/jobs/{id}/cancel", "Stop a job", Value::Null),
        ("POST /agent/jobs/{id}/resume", "Queue an ended job again", accepted(session)),
        ("POST /crons", "Create a schedule", input("POST", &schedule_schema())),
        ("GET /crons", "List the schedules", Value::Null),
        ("GET /crons/{id}", "Get a schedule", Value::Null),
        ("PATCH /crons/{id}", "Change a schedule", input("POST", &changes)),
        ("DELETE /crons/{id}", "Delete a schedule", Value::Null),
        ("GET /crons/{id}/runs", "List a schedule's jobs", input("GET", &fields("", "limit"))),
        ("POST /crons/{id}/run", "Run a schedule now", accepted(json!({}))),
        ("POST /crons/{id}/trigger", "Run a schedule, by a signed webhook", accepted(signed)),
    ]
}

fn accepted(json: Value) -> (StatusCode, Json<Value>) {
    (StatusCode::ACCEPTED, Json(json))
}

async fn queue(
    kind: Kind,
    shared: Shared,
    id: String,
    RestCall(call): RestCall,
    Object(body): Object,
) -> Accepted {
    Ok(accepted(shared.jobs.queue(kind, &id, body, &call).await?))
}

async fn list(
    State(shared): State<Shared>,
    Query(filter): Query<JobFilter>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.jobs.list(&filter, &call).await?))
}

async fn job(State(shared): State<Shared>, Path(id): Path<String>, call: RestCall) -> Answer {
    Ok(Json(shared.jobs.get(&id, &call.0).await?))
}

async fn cancel(State(shared): State<Shared>, Path(id): Path<String>, call: RestCall) -> Answer {
    Ok(Json(shared.jobs.cancel(&id, &call.0).await?))
}

async fn resume(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
    body: Object,
) -> Accepted {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Resume {
        session_id: Option<String>,
    }
    let Resume { session_id } = body.parse()?;
    Ok(accepted(shared.jobs.resume(&id, session_id, &call).await?))
}

async fn create(
    State(shared): State<Shared>,
    RestCall(call): RestCall,
    Object(body): Object,
) -> Answer {
    Ok(Json(shared.jobs.create_schedule(body, &call).await?))
}

async fn schedules(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.jobs.schedules(&call).await?))
}

async fn schedule(State(shared): State<Shared>, Path(id): Path<String>, call: RestCall) -> Answer {
    Ok(Json(shared.jobs.schedule(&id, &call.0).await?))
}

async fn update(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    RestCall(call): RestCall,
    Object(body): Object,
) -> Answer {
    Ok(Json(shared.jobs.update_schedule(&id, body, &call).await?))
}

async fn delete(State(shared): State<Shared>, Path(id): Path<String>, call: RestCall) -> Answer {
    Ok(Json(shared.jobs.delete_schedule(&id, &call.0).await?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Page {
    limit: Option<u32>,
}

async fn runs(
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Query(Page { limit }): Query<Page>,
    RestCall(call): RestCall,
) -> Answer {
    Ok(Json(shared.jobs.schedule_runs(&id, limit, &call).await?))
}

async fn run(State(shared): State<Shared>, Path(id): Path<String>, call: RestCall) -> Accepted {
    Ok(accepted(shared.jobs.run_schedule(&id, &call.0).await?))
}

async fn trigger(
    State((shared, gate)): State<(Shared, Arc<Gate>)>,
    Path(id): Path<String>,
    request: Request,
) -> Answer<Response> {
    let (parts, body) = request.into_parts();
    let body = body::read(&parts.headers, body).await?;
    let header = |name| parts.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (timestamp, signature) = (header("x-cloche-timestamp"), header("x-cloche-signature"));
    match shared.jobs.trigger_schedule(&id, Signed { timestamp, signature, body: &body }).await {
        Err(failure) if matches!(failure.code, Code::Unauthorized | Code::Forbidden) => {
            Ok(gate.refuse(&parts, None, Refusal::Link(failure)))
        }
        triggered => Ok(accepted(triggered?).into_response()),
    }
}
