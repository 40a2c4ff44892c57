//! Screenshots in sizes that model APIs accept.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, Viewport,
};
use cloche_protocol::commands::{ImageType, Screenshot};
use cloche_protocol::outputs::{DrawnRef, Picture, Rect};
use cloche_protocol::{Code, Failure, FileInfo, Image, Report};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::outline::{Extent, Scope, take_outline};
use super::redaction::covered;
use super::{Page, numbers_in};
use crate::commands::in_range;
use crate::secrets::{ContentKind, black_out};
use crate::state::Document;
use crate::text::{MAX_ANSWER_BYTES, field};
use crate::{Done, Result};

/// Model APIs refuse a side over 8,000 pixels, and some an image over 5 MB in base64.
const MAX_SAVED_SIDE: f64 = 7800.0;
/// Claude's API allows no more once a conversation holds many pictures.
const MAX_SHOWN_SIDE: f64 = 2000.0;
const MAX_ZOOM: f64 = 8.0;
const MAX_BASE64_BYTES: usize = 5_000_000;
/// Tried in turn on a picture that is too large: JPEG quality, and scale.
const FALLBACKS: [(i64, f64); 4] = [(80, 1.0), (50, 1.0), (50, 0.5), (40, 0.25)];

#[derive(Deserialize)]
struct Measures {
    /// Within the page.
    viewport: Rect,
    width: f64,
    height: f64,
}

#[derive(Clone, Copy)]
struct Framing {
    /// Within the page.
    area: Rect,
    zoom: f64,
    beyond_viewport: bool,
}

fn too_large() -> Failure {
    let problem = "the picture does not fit in 5 MB. Take the viewport or one element.";
    Failure::new(Code::LimitExceeded, problem)
}

pub async fn take_picture(
    page: &mut Page<'_>,
    command: Screenshot,
    content: ContentKind,
) -> Result<Done<Picture>> {
    if [command.full_page, command.target.is_some(), command.region.is_some()]
        .map(u8::from)
        .iter()
        .sum::<u8>()
        > 1
    {
        return Err(Failure::invalid("give either target or fullPage or region."));
    }
    let top = page.top().await?;
    let framing = framing_of(page, &top, &command).await?;
    let Framing { area, beyond_viewport, .. } = framing;
    let mut drawn = Vec::new();
    if command.refs {
        let extent = if beyond_viewport { Extent::Page } else { Extent::View };
        let controls = take_outline(
            page,
            &top,
            Scope { controls: true, bytes: MAX_ANSWER_BYTES, ..Scope::of(extent) },
        )
        .await?
        .controls;
        drawn.extend(controls.iter().map(|it| DrawnRef { r#ref: it.r#ref, bbox: it.bbox }));
        page.call::<()>(&top, "drawRefs", json!({ "controls": controls })).await?;
    }
    let captured = covered(page, content, |page| {
        Box::pin(capture(page, top.clone(), framing, command.r#type))
    })
    .await;
    if command.refs {
        page.call::<()>(&top, "drawRefs", json!({ "controls": [] })).await?;
    }
    let (mut base64, kind, scale) = captured?;
    if page.policy.redaction.screenshots && content != ContentKind::Approver {
        let redactor = page.browser.redactor(ContentKind::Picture);
        base64 = black_out(base64, &redactor, page.navigation_timeout()).await?;
    }
    if base64.len() > MAX_BASE64_BYTES {
        return Err(too_large());
    }
    let [width, height] = [area.width, area.height].map(|side| (side * scale).round() as u32);
    let (extension, mut report) =
        (if kind == ImageType::Png { "png" } else { "jpeg" }, Report::default());
    match command.save {
        true => report.file = Some(save_capture(page, "screenshot", extension, &base64)?),
        false => report.image = Some(Image { mime_type: format!("image/{extension}"), base64 }),
    }
    Ok(Done { output: Picture { width, height, scale, controls: drawn }, report })
}

/// The viewport. The caller bounds the wait.
pub async fn viewport_picture(page: &mut Page<'_>, content: ContentKind) -> Result<Option<Image>> {
    let command = Screenshot { r#type: ImageType::Jpeg, ..Screenshot::default() };
    Ok(take_picture(page, command, content).await?.report.image)
}

async fn framing_of(page: &mut Page<'_>, top: &Document, command: &Screenshot) -> Result<Framing> {
    let element = match page.locate_optional(command.target.as_deref()).await? {
        Some(element) => {
            let rect = page.call_on(&element, "boxInView").await?;
            Some(page.geometry(&element.document).await?.place(rect))
        }
        None => None,
    };
    let Measures { viewport, width, height } = page.call(top, "measures", Value::Null).await?;
    let region = command.region.as_deref().map(|text| region_in(viewport, text)).transpose()?;
    let whole = match element.or(region) {
        Some(rect) => Rect { x: rect.x + viewport.x, y: rect.y + viewport.y, ..rect },
        None if command.full_page => Rect { x: 0.0, y: 0.0, width, height },
        None => viewport,
    };
    let most = if command.save { MAX_SAVED_SIDE } else { MAX_SHOWN_SIDE };
    let is_paged = command.full_page || element.is_some();
    let filling = (viewport.width / whole.width).min(viewport.height / whole.height).min(MAX_ZOOM);
    let longest = if is_paged { whole.width } else { whole.width.max(whole.height) };
    let zoom = region.map_or(1.0, |_| filling).min(most / longest);
    let tall = (most / zoom).floor();
    let pages = if is_paged { (whole.height / tall).ceil().max(1.0) as usize } else { 1 };
    let in_view = (((viewport.y - whole.y) / tall).max(0.0) as usize + 1).min(pages);
    let number = in_range("page", command.page, in_view, 1..=pages)?;
    let down = tall * (number - 1) as f64;
    let height = (whole.height - down).clamp(1.0, tall);
    let area = Rect { y: whole.y + down, width: whole.width.max(1.0), height, ..whole };
    if pages > 1 {
        page.browser.notice(format!(
            "It is {} by {} px. This is page {number} of {pages}, from {down} px down. Give page for another.",
            whole.width, whole.height,
        ));
    }
    let within = |start: f64, size: f64, view_start: f64, view_size: f64| {
        start >= view_start - 1.0 && start + size <= view_start + view_size + 1.0
    };
    let is_in_view = within(area.x, area.width, viewport.x, viewport.width)
        && within(area.y, area.height, viewport.y, viewport.height);
    Ok(Framing { area, zoom, beyond_viewport: !is_in_view })
}

fn region_in(viewport: Rect, text: &str) -> Result<Rect> {
    let fits = |start: f64, size: f64, end: f64| start >= 0.0 && size >= 1.0 && start + size <= end;
    match numbers_in(text) {
        Some([x, y, width, height])
            if fits(x, width, viewport.width) && fits(y, height, viewport.height) =>
        {
            Ok(Rect { x, y, width, height })
        }
        _ => Err(Failure::invalid(format!(
            "region must be x,y,width,height, within the viewport of {} by {} px.",
            viewport.width, viewport.height
        ))),
    }
}

async fn capture(
    page: &Page<'_>,
    top: Document,
    Framing { area, zoom, beyond_viewport }: Framing,
    wanted: ImageType,
) -> Result<(String, ImageType, f64)> {
    let png = (wanted == ImageType::Png).then_some((None, 1.0));
    for (quality, scale) in
        png.into_iter().chain(FALLBACKS.map(|(quality, scale)| (Some(quality), scale)))
    {
        let scale = scale * zoom;
        let command = CaptureScreenshotParams {
            format: Some(
                quality.map_or(CaptureScreenshotFormat::Png, |_| CaptureScreenshotFormat::Jpeg),
            ),
            quality,
            clip: Some(Viewport {
                x: area.x,
                y: area.y,
                width: area.width,
                height: area.height,
                scale,
            }),
            capture_beyond_viewport: Some(beyond_viewport),
            ..CaptureScreenshotParams::default()
        };
        let taken = match render(page, &top.session, command).await {
            Err(failure) if failure.code == Code::LimitExceeded => continue,
            taken => taken?,
        };
        if (1..=MAX_BASE64_BYTES).contains(&field(&taken, "data").len()) {
            return Ok((
                field(&taken, "data").to_owned(),
                quality.map_or(ImageType::Png, |_| ImageType::Jpeg),
                scale,
            ));
        }
    }
    Err(too_large())
}

/// A large page takes long to draw, and is not hung for that.
pub async fn render(
    page: &Page<'_>,
    session: &str,
    command: impl chromiumoxide_types::Command,
) -> Result<Value> {
    let limit = page.navigation_timeout();
    let drawn = timeout(limit, page.browser.cdp.send(session, command)).await;
    Ok(drawn.map_err(|_| {
        let problem = format!("the page was not drawn within {limit:?}. Ask for less of it.");
        Failure::new(Code::Timeout, problem)
    })??)
}

pub fn save_capture(
    page: &Page<'_>,
    stem: &str,
    extension: &str,
    base64: &str,
) -> Result<FileInfo> {
    let bytes =
        STANDARD.decode(base64).map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
    page.browser.update(|state| state.files.capture(stem, extension, &bytes))
}
