//! `browser://` resources. Each is a tool call by another name.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Effect, Failure};
use cloche_services::Spec;
use cloche_services::files::{Contents, READ_FILE};
use cloche_tools::{Answer, Call, Tools};
use futures::TryStreamExt;
use percent_encoding::percent_decode_str;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::Value;

const SESSIONS: &str = "browser://sessions";
const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";
/// A resource is held in memory whole. Over HTTP, a larger file has its streamed link.
const MAX_FILE_BYTES_OVER_HTTP: u64 = 8 * 1024 * 1024;

/// What each session shows: the last part of the URI, the media type, and the description.
const VIEWS: [(&str, &str, &str); 4] = [
    ("screenshot", "image/png", "A picture of the viewport"),
    ("dom", "text/html", "The page's HTML"),
    ("console", JSON, "Recent console messages"),
    ("network", JSON, "Recent requests"),
];

pub(super) fn templates() -> Vec<ResourceTemplate> {
    let file = ("files/{name}", BYTES, "A download, a saved screenshot or a PDF");
    let template = |(view, kind, description): (&str, &str, &str)| {
        ResourceTemplate::new(format!("browser://{{id}}/{view}"), view.trim_end_matches("/{name}"))
            .with_mime_type(kind)
            .with_description(description)
    };
    VIEWS.into_iter().chain([file]).map(template).collect()
}

pub(super) async fn list(tools: &Tools, call: &Call) -> Result<Vec<Resource>, Failure> {
    let all = Resource::new(SESSIONS, "sessions").with_description("The sessions");
    let mut resources = vec![all.with_mime_type(JSON)];
    let spec = Spec::new("resources.list", Role::Agent, Effect::Reads);
    let list = |cx| async move { tools.services.sessions.visible(&cx).await };
    for id in tools.pipeline.run(spec, call.clone(), list).await?.into_iter().map(|it| it.id) {
        resources.extend(VIEWS.map(|(view, kind, description)| {
            Resource::new(format!("browser://{id}/{view}"), format!("{id} {view}"))
                .with_mime_type(kind)
                .with_description(description)
        }));
    }
    Ok(resources)
}

pub(super) async fn read(
    tools: &Tools,
    uri: &str,
    asked: Call,
) -> Result<ResourceContents, Failure> {
    let unknown = || Failure::new(Code::NotFound, "there is no such resource. List the resources.");
    let text = |text: String, kind| ResourceContents::text(text, uri).with_mime_type(kind);
    let blob = |base64: String, kind| ResourceContents::blob(base64, uri).with_mime_type(kind);
    if uri == SESSIONS {
        return Ok(text(call(tools, &asked, "browser.list_sessions", None).await?.text, JSON));
    }
    let path = uri.strip_prefix("browser://").and_then(|path| path.split_once('/'));
    let (id, view) = path.ok_or_else(unknown)?;
    let field = async |tool, name| {
        let json = call(tools, &asked, tool, Some(id)).await?.json.unwrap_or_default();
        Ok::<Value, Failure>(json[name].clone())
    };
    match view {
        "screenshot" => {
            let image = call(tools, &asked, "browser_take_screenshot", Some(id)).await?.image;
            Ok(blob(image.ok_or_else(unknown)?.base64, "image/png"))
        }
        "dom" => {
            let html = field("browser.get_html", "content").await?;
            Ok(text(html.as_str().unwrap_or_default().to_owned(), "text/html"))
        }
        "console" => Ok(text(field("browser.get_console", "items").await?.to_string(), JSON)),
        "network" => Ok(text(field("browser.get_network_log", "entries").await?.to_string(), JSON)),
        _ => {
            let name = percent_decode_str(view.strip_prefix("files/").ok_or_else(unknown)?);
            let read = |cx| async move {
                tools.services.files.read(&cx, id, &name.decode_utf8_lossy()).await
            };
            let Contents { size, pieces } =
                tools.pipeline.run(READ_FILE, asked.clone(), read).await?;
            if asked.base_url.is_some() && size > MAX_FILE_BYTES_OVER_HTTP {
                let message = "the file is over 8 MiB. Fetch it by its /artifacts/ link.";
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            // A resource is one message, so it is held whole.
            if size > cloche_protocol::MAX_FILE_BYTES {
                let message =
                    "the file is over 100 MiB. Use cloche serve, and its /artifacts/ link.";
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            Ok(blob(STANDARD.encode(pieces.try_concat().await?), BYTES))
        }
    }
}

async fn call(
    tools: &Tools,
    asked: &Call,
    name: &str,
    session_id: Option<&str>,
) -> Result<Answer, Failure> {
    let call =
        Call { session_id: session_id.map(str::to_owned), idempotency_key: None, ..asked.clone() };
    let answer = tools.call(name, Default::default(), call).await?;
    answer.error().cloned().map_or(Ok(answer), Err)
}
