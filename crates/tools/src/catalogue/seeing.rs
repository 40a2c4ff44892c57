//! Tools that read a page.

use cloche_protocol::Failure;
use cloche_protocol::commands::{
    Find, ImageType, Observe, Query, Read, ReadFormat, Screenshot, Snapshot,
};
use serde_json::{Value, json};

use crate::arguments::{ignore, inputs, rename};
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::{Arguments, Form, Tool};

/// The largest part that a browser gives: a program wants a page whole.
const HTML_PAGE_BYTES: usize = 50_000;

inputs! {
    Look {
        ..
        /// Most interactables
        limit: usize,
        /// fast skips OCR
        preset: Preset,
    }
    Capture {
        ..
        /// Comes back in the reply
        #[allow(dead_code, reason = "the reply takes it from the arguments")]
        label: String,
        target: String,
        full_page: bool,
        r#type: ImageType,
    }
    GetHtml {
        ..
        full_page: bool,
        text_only: bool,
        page: usize,
    }
}

#[derive(PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Preset {
    Fast,
    Normal,
    Rich,
}

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::page::<Snapshot>(
            "browser_snapshot",
            "Outline the page with refs, from what is in view. Any target is a ref or a unique \
             CSS selector.",
        )
        .adapting(|arguments| ignore(arguments, &["filename", "depth", "boxes"])),
        Tool::page::<Find>(
            "browser_find",
            "Search the whole page for text. Returns the matching rows or items, with refs.",
        )
        .adapting(|arguments| {
            ignore(arguments, &["filename"]);
            rename(arguments, "maxResults", "limit");
        }),
        Tool::page::<Read>(
            "browser_read",
            "Read the page or a PDF, as Markdown by default, paged.",
        )
        .form(Form::new(get_html, html).alias("browser.get_html")),
        Tool::page::<Query>(
            "browser_query",
            "List the elements that match a CSS selector: ref, text, link, value, box, visibility.",
        )
        .full()
        .form(Form::new(|query: Query| Ok(query.into()), elements).alias("browser.find_elements")),
        Tool::page::<Screenshot>(
            "browser_take_screenshot",
            "Picture the viewport, page or target.",
        )
        .adapting(|arguments| {
            ignore(arguments, &["scale"]);
            if arguments.remove("filename").is_some_and(|name| name.is_string()) {
                arguments.insert("save".into(), true.into());
            }
        })
        .form(
            Form::new(capture, captured)
                .route("POST /sessions/{id}/screenshot", "Save a screenshot")
                .alias("browser.screenshot"),
        ),
        Tool::page::<Observe>("browser_observe", "Text, controls, OCR, errors and tabs at once.")
            .form(
                Form::new(look, observation)
                    .route("GET /sessions/{id}/observe", "Observe the page")
                    .alias("browser.observe"),
            )
            .form(
                Form::new(look, observation)
                    .route("POST /sessions/{id}/observe", "Observe the page"),
            ),
    ]
}

fn get_html(GetHtml { full_page, text_only, page }: GetHtml) -> Result<Request, Failure> {
    let format = if text_only == Some(true) { ReadFormat::Text } else { ReadFormat::Html };
    let (viewport, max_bytes) = (full_page == Some(false), Some(HTML_PAGE_BYTES));
    Ok(Read { format, viewport, page, max_bytes, ..Read::default() }.into())
}

fn html(asked: &Arguments, done: &Outcome) -> Value {
    let kind = if asked.get("text_only") == Some(&json!(true)) { "text" } else { "html" };
    let [content, page, pages] = ["content", "page", "pages"].map(|name| done.data(name));
    done.json(json!({ "content": content, "type": kind, "page": page, "pages": pages }))
}

fn elements(asked: &Arguments, done: &Outcome) -> Value {
    let mut elements = done.data("elements");
    // Auto Browser has the box's four numbers on the element itself.
    for element in elements.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        if let Some(Value::Object(bbox)) = element.get("bbox").cloned() {
            element.extend(bbox);
        }
    }
    let (selector, total) = (asked.get("selector"), done.data("total"));
    done.json(json!({ "selector": selector, "total": total, "elements": elements }))
}

fn capture(asked: Capture) -> Result<Request, Failure> {
    let (full_page, r#type) = (asked.full_page == Some(true), asked.r#type.unwrap_or_default());
    Ok(Screenshot { target: asked.target, full_page, r#type, refs: false, save: true }.into())
}

fn captured(asked: &Arguments, done: &Outcome) -> Value {
    done.json(json!({
        "url": done.reply.page.as_ref().map(|page| &page.url),
        "label": asked.get("label"),
        "screenshot_url": done.file_url(),
        "width": done.data("width"),
        "height": done.data("height"),
        "takeover_url": done.session_json()["takeover_url"],
    }))
}

fn look(Look { limit, preset }: Look) -> Result<Request, Failure> {
    Ok(Observe { limit, ocr: (preset == Some(Preset::Fast)).then_some(false) }.into())
}

fn observation(_: &Arguments, done: &Outcome) -> Value {
    let mut seen = done.reply.data.as_object().cloned().unwrap_or_default();
    seen.insert("screenshot_url".into(), done.file_url());
    let session = done.session_json();
    for name in ["takeover_url", "remote_access", "isolation"] {
        seen.insert(name.into(), session[name].clone());
    }
    done.json(seen.into())
}
