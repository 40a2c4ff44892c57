//! The routes that watch a session: its live view, its events and its trace.

mod relay;
mod shares;

use std::convert::Infallible;

use axum::Json;
use axum::extract::Request;
use axum::http::header;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use cloche_policy::identity::Role::{Agent, Operator};
use cloche_protocol::Effect::{Acts, Reads};
use cloche_protocol::{Code, Failure};
use cloche_services::live::ViewKind;
use cloche_services::traces::StepPicture;
use cloche_services::{Context, Nothing, Spec};
use cloche_tools::Produces;
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;
pub(crate) use shares::identify_holder;

use super::socket::Upgrade;
use super::{Answer, Endpoint, INERT, wants_json};
use crate::shared::Shared;

#[derive(Deserialize, schemars::JsonSchema)]
struct Size {
    #[serde(default)]
    thumbnail: bool,
}

cloche_services::outputs! {
    TraceLinks {
        session_id: String,
        trace_path: Option<String>,
        trace_url: Option<String>,
        trace_size_bytes: Option<usize>,
        viewer_url: Option<&'static str>,
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    // Frames are not redacted, so even a thumbnail needs an operator.
    let viewing = |name| Spec::new(name, Operator, Acts).for_person().for_dashboard();
    let own = [
        Endpoint::new(
            ("GET /sessions/{id}/live", "Watch, and take control"),
            viewing("sessions.view"),
            Produces::SOCKET,
            live,
        ),
        Endpoint::new(
            ("GET /sessions/{id}/desktop", "VNC, for the person in control"),
            viewing("sessions.desktop"),
            Produces::SOCKET,
            desktop,
        ),
        Endpoint::new(
            ("GET /sessions/{id}/events", "The session's events, as they happen"),
            Spec::new("sessions.watch", Agent, Reads),
            Produces::media("text/event-stream"),
            events,
        ),
        Endpoint::new(
            ("GET /sessions/{id}/trace", "The trace, for Playwright's viewer"),
            Spec::new("sessions.trace", Agent, Reads).for_dashboard(),
            Produces::json::<TraceLinks>().or_media("application/zip"),
            trace,
        ),
        Endpoint::new(
            ("GET /sessions/{id}/timeline/{number}/{moment}", "The picture before or after a step"),
            Spec::new("sessions.timeline", Agent, Reads).for_dashboard().polled(),
            Produces::media("image/jpeg"),
            picture,
        ),
    ];
    Endpoint::group("Watching", own.into_iter().chain(shares::endpoints()))
}

async fn live(
    shared: Shared,
    cx: Context,
    Size { thumbnail }: Size,
    request: Request,
) -> Answer<Response> {
    let kind = if thumbnail { ViewKind::Thumbnail } else { ViewKind::Live };
    let admission = shared.tools.services.views.admit(&cx, kind).await?;
    relay::start(Upgrade::of(request).await, admission, shared.stop).await
}

async fn desktop(shared: Shared, cx: Context, _: Nothing, request: Request) -> Answer<Response> {
    let admission = shared.tools.services.views.admit(&cx, ViewKind::Desktop).await?;
    let mut upgrade = Upgrade::of(request).await;
    upgrade.socket = upgrade.socket.map(|it| it.protocols(["binary"]));
    relay::start(upgrade, admission, shared.stop).await
}

async fn events(shared: Shared, cx: Context, _: Nothing, _: Request) -> Answer<Response> {
    let id = cx.call.session_id.clone();
    let events = shared.tools.services.views.events(&cx).await?.map(move |event| {
        let json = json!({ "event": event.kind, "session_id": id, "data": event.data });
        Event::default().data(json.to_string())
    });
    let events = stream::iter([Event::default().comment("watching")]).chain(events);
    let events = events.map(Ok::<_, Infallible>).take_until(shared.stop.cancelled_owned());
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response())
}

async fn trace(shared: Shared, cx: Context, _: Nothing, request: Request) -> Answer<Response> {
    let (wants_json, id) = (wants_json(&request), cx.call.session_id.clone().unwrap_or_default());
    let zip = shared.tools.services.traces.archive(&cx).await?;
    if wants_json {
        let trace_url = zip.as_ref().map(|_| format!("/sessions/{id}/trace"));
        let links = TraceLinks {
            session_id: id,
            trace_path: trace_url.clone(),
            trace_url,
            trace_size_bytes: zip.as_ref().map(Vec::len),
            // The viewer cannot sign in here, so it is given the file.
            viewer_url: zip.map(|_| "https://trace.playwright.dev/"),
        };
        return Ok(Json(links).into_response());
    }
    let zip = zip.ok_or_else(|| {
        let message = "this session has no recorded steps. Open one with \"trace\": true.";
        Failure::new(Code::NotFound, message)
    })?;
    let name = format!("attachment; filename=\"{id}-trace.zip\"");
    let kind = (header::CONTENT_TYPE, "application/zip");
    Ok(([kind, (header::CONTENT_DISPOSITION, &name), INERT], zip).into_response())
}

async fn picture(shared: Shared, cx: Context, step: StepPicture, _: Request) -> Answer<Response> {
    let picture = shared.tools.services.traces.picture(&cx, step).await?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg"), INERT], picture).into_response())
}
