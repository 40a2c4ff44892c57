//! The routes for those who answer for an agent: the audit trail, and upkeep.

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use cloche_protocol::Failure;
use cloche_store::{Event, EventFilter};
use cloche_tools::Call;
use futures::{StreamExt, stream};
use serde_json::json;
use url::form_urlencoded;

use super::Answer;
use crate::error::ApiError;
use crate::shared::{RestCall, Shared};

const EXPORT_PAGE: u32 = 500;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/audit/events", get(events))
        .route("/operator", get(operator))
        .route("/remote-access", get(remote_access))
        .route("/pii-scrubber", get(redaction))
        .route("/maintenance/status", get(status))
        .route("/maintenance/cleanup", post(clean_up))
}

async fn operator(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.tools.operator(&call)?))
}

async fn remote_access(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(json!(shared.tools.remote_access(&call)?)))
}

async fn redaction(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.tools.redaction(&call)?))
}

async fn status(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.tools.maintenance_status(&call).await?))
}

async fn clean_up(State(shared): State<Shared>, RestCall(call): RestCall) -> Answer {
    Ok(Json(shared.tools.clean_up(&call).await?))
}

async fn events(
    State(shared): State<Shared>,
    Query(mut query): Query<Vec<(String, String)>>,
    RestCall(call): RestCall,
) -> Answer<Response> {
    query.retain(|(_, value)| !value.is_empty());
    let format = query.extract_if(.., |(name, _)| name == "format").last();
    let rest = form_urlencoded::Serializer::new("/?".to_owned()).extend_pairs(query).finish();
    let rest: Uri = rest.replacen("?&", "?", 1).parse().map_err(|_| too_long())?;
    let Query(filter) = Query::<EventFilter>::try_from_uri(&rest)
        .map_err(|cause| ApiError::invalid(format!("{:.1000}.", cause.body_text())))?;
    match format.map(|(_, format)| format.to_ascii_lowercase()).as_deref() {
        None | Some("json") => {
            Ok(Json(shared.tools.audit_events(&filter, &call).await?).into_response())
        }
        Some("jsonl") => export(shared, filter, call).await,
        Some(_) => Err(ApiError::invalid("format must be json or jsonl.")),
    }
}

fn too_long() -> ApiError {
    ApiError::invalid("the query is too long.")
}

/// Every event that matches, oldest first, a page in memory at a time.
async fn export(shared: Shared, filter: EventFilter, call: Call) -> Answer<Response> {
    let most = filter.limit.map_or(usize::MAX, |limit| limit as usize);
    let filter =
        EventFilter { after: filter.after.or(Some(0)), limit: Some(EXPORT_PAGE), ..filter };
    let first = shared.tools.audit_events(&filter, &call).await?;
    let next = |page: &[Event]| page.get(EXPORT_PAGE as usize - 1).map(|last| last.id);
    let more = stream::unfold(next(&first), move |after| {
        let (shared, call, filter) = (shared.clone(), call.clone(), filter.clone());
        async move {
            let filter = EventFilter { after: Some(after?), ..filter };
            Some(match shared.tools.more_audit_events(&filter, &call).await {
                Ok(page) => (page.iter().map(line).collect(), next(&page)),
                // Breaks the response off, so that a part does not pass for the whole.
                Err(failure) => (vec![Err(failure)], None),
            })
        }
    });
    let lines = stream::iter(first).map(|event| line(&event)).chain(more.flat_map(stream::iter));
    let kind = [(header::CONTENT_TYPE, "application/x-ndjson")];
    Ok((kind, Body::from_stream(lines.take(most))).into_response())
}

fn line(event: &Event) -> Result<String, Failure> {
    Ok(format!("{}\n", json!(event)))
}
