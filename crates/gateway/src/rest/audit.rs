//! Reading and exporting the audit trail.

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use cloche_policy::identity::Role;
use cloche_protocol::{Effect, Failure};
use cloche_services::{Context, Spec};
use cloche_store::{Event, EventFilter};
use cloche_tools::{Arguments, Input, Produces};
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::{Answer, Endpoint};
use crate::shared::Shared;

const EXPORT_PAGE: u32 = 500;
const LINES: &str = "application/x-ndjson";

struct EventQuery {
    filter: EventFilter,
    is_export: bool,
}

impl Input for EventQuery {
    fn decode(mut query: Arguments) -> Result<Self, Failure> {
        // A form sends its empty fields too.
        query.retain(|_, value| value != "");
        let is_export = match query
            .remove("format")
            .and_then(|it| it.as_str().map(str::to_ascii_lowercase))
            .as_deref()
        {
            None | Some("json") => false,
            Some("jsonl") => true,
            Some(_) => return Err(Failure::invalid("format must be json or jsonl.")),
        };
        Ok(Self { filter: EventFilter::decode(query)?, is_export })
    }

    fn schema() -> Value {
        let mut schema = EventFilter::schema();
        schema["properties"]["format"] = json!({ "type": "string", "enum": ["json", "jsonl"] });
        schema
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    let (route, spec) = (
        ("GET /audit/events", "Read or export the audit trail"),
        Spec::new("audit.read", Role::Operator, Effect::Reads),
    );
    Endpoint::group(
        "Oversight",
        [Endpoint::new(route, spec, Produces::json::<Vec<Event>>().or_media(LINES), events)],
    )
}

async fn events(
    shared: Shared,
    cx: Context,
    EventQuery { filter, is_export }: EventQuery,
    _: Request,
) -> Answer<Response> {
    match is_export {
        true => export(shared, cx, filter).await,
        false => Ok(Json(shared.tools.services.audit.read(&cx, filter).await?).into_response()),
    }
}

/// Every event that matches, oldest first, a page in memory at a time.
async fn export(shared: Shared, cx: Context, filter: EventFilter) -> Answer<Response> {
    let most = filter.limit.map_or(usize::MAX, |limit| limit as usize);
    let filter =
        EventFilter { after: filter.after.or(Some(0)), limit: Some(EXPORT_PAGE), ..filter };
    let first = shared.tools.services.audit.read(&cx, filter.clone()).await?;
    let next = |page: &[Event]| page.get(EXPORT_PAGE as usize - 1).map(|last| last.id);
    let more = stream::unfold(next(&first), move |after| {
        let (shared, cx, filter) = (shared.clone(), cx.clone(), filter.clone());
        async move {
            let filter = EventFilter { after: Some(after?), ..filter };
            Some(match shared.tools.services.audit.read_more(&cx, &filter).await {
                Ok(page) => (page.iter().map(line).collect(), next(&page)),
                // Breaks the response off, so that a part does not pass for the whole.
                Err(failure) => (vec![Err(failure)], None),
            })
        }
    });
    let lines = stream::iter(first).map(|event| line(&event)).chain(more.flat_map(stream::iter));
    let kind = [(header::CONTENT_TYPE, LINES)];
    Ok((kind, Body::from_stream(lines.take(most))).into_response())
}

fn line(event: &Event) -> Result<String, Failure> {
    Ok(format!("{}\n", json!(event)))
}
