//! Screenshots in sizes that model APIs accept, and printing to PDF.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, PrintToPdfParams, Viewport,
};
use cloche_protocol::commands::{ImageType, PrintPdf, Screenshot};
use cloche_protocol::{Code, Failure, Image, Reply};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::snapshot::{Extent, Scope};
use super::target::Rect;
use super::{Driver, MAX_ANSWER_BYTES, Outcome};
use crate::files::Kind;
use crate::pdf;
use crate::secrets::{Matter, black_out, refused_after_secret, scrub_download};
use crate::state::Document;
use crate::text::field;

/// Model APIs refuse a side over 8,000 pixels, and some an image over 5 MB in base64.
const MAX_SIDE: f64 = 7800.0;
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

fn too_large() -> Failure {
    Failure::new(
        Code::LimitExceeded,
        "the picture does not fit in 5 MB. Take the viewport or one element.",
    )
}

impl Driver {
    pub(super) async fn screenshot(&mut self, command: Screenshot) -> Outcome {
        self.picture(command, Matter::Picture).await
    }

    async fn picture(&mut self, command: Screenshot, matter: Matter) -> Outcome {
        if command.full_page && command.target.is_some() {
            return Err(Failure::invalid("give either target or fullPage."));
        }
        let top = self.top().await?;
        let (area, beyond_viewport) = self.area_to_capture(&top, &command).await?;
        let mut drawn = Vec::new();
        if command.refs {
            let extent = if beyond_viewport { Extent::Page } else { Extent::View };
            let controls = self
                .outline(
                    &top,
                    Scope { controls: true, bytes: MAX_ANSWER_BYTES, ..Scope::of(extent) },
                )
                .await?
                .controls;
            drawn.extend(controls.iter().map(|it| json!({ "ref": it.r#ref, "bbox": it.bbox })));
            self.call::<()>(&top, "drawRefs", json!({ "controls": controls })).await?;
        }
        let captured = self
            .covered(matter, |driver| {
                Box::pin(driver.capture(top.clone(), area, beyond_viewport, command.r#type))
            })
            .await;
        if command.refs {
            self.call::<()>(&top, "drawRefs", json!({ "controls": [] })).await?;
        }
        let (mut base64, kind, scale) = captured?;
        if self.policy.redaction.screenshots && matter != Matter::Approver {
            let redactor = self.redactor(Matter::Picture);
            base64 = black_out(base64, &redactor, self.navigation_timeout()).await?;
        }
        if base64.len() > MAX_BASE64_BYTES {
            return Err(too_large());
        }
        let [width, height] = [area.width, area.height].map(|side| (side * scale).round() as u32);
        let data = json!({ "width": width, "height": height, "scale": scale, "controls": drawn });
        let extension = if kind == ImageType::Png { "png" } else { "jpeg" };
        if command.save {
            return Ok(Reply { data, ..self.save_capture("screenshot", extension, &base64)? });
        }
        Ok(Reply {
            data,
            image: Some(Image { mime_type: format!("image/{extension}"), base64 }),
            ..Reply::default()
        })
    }

    /// The viewport. The caller bounds the wait.
    pub(super) async fn viewport_picture(&mut self, matter: Matter) -> Outcome<Option<Image>> {
        let command = Screenshot { r#type: ImageType::Jpeg, ..Screenshot::default() };
        Ok(self.picture(command, matter).await?.image)
    }

    /// Within the page, and whether it reaches past the viewport.
    async fn area_to_capture(
        &mut self,
        top: &Document,
        command: &Screenshot,
    ) -> Outcome<(Rect, bool)> {
        let element = match self.locate_optional(command.target.as_deref()).await? {
            Some(element) => {
                let rect = self
                    .call(&element.document, "boxInView", json!({ "ref": element.number }))
                    .await?;
                Some(self.geometry(&element.document).await?.place(rect))
            }
            None => None,
        };
        let Measures { viewport, width, height } = self.call(top, "measures", Value::Null).await?;
        let whole = match element {
            Some(rect) => Rect { x: rect.x + viewport.x, y: rect.y + viewport.y, ..rect },
            None if command.full_page => Rect { x: 0.0, y: 0.0, width, height },
            None => viewport,
        };
        // Of what is too tall, the part from the view down is taken, so scrolling reaches the rest.
        let y = viewport.y.clamp(whole.y, whole.y + (whole.height - MAX_SIDE).max(0.0));
        let area = Rect {
            x: whole.x,
            y,
            width: whole.width.clamp(1.0, MAX_SIDE),
            height: whole.height.clamp(1.0, MAX_SIDE),
        };
        if whole.height > MAX_SIDE || whole.width > MAX_SIDE {
            self.notice(format!(
                "It is {} by {} px, and the picture shows {} by {} from {} px down. Scroll for more.",
                whole.width, whole.height, area.width, area.height, (y - whole.y).round()
            ));
        }
        let within = |start: f64, size: f64, view_start: f64, view_size: f64| {
            start >= view_start - 1.0 && start + size <= view_start + view_size + 1.0
        };
        Ok((
            area,
            !(within(area.x, area.width, viewport.x, viewport.width)
                && within(area.y, area.height, viewport.y, viewport.height)),
        ))
    }

    async fn capture(
        &self,
        top: Document,
        area: Rect,
        beyond_viewport: bool,
        wanted: ImageType,
    ) -> Outcome<(String, ImageType, f64)> {
        let png = (wanted == ImageType::Png).then_some((None, 1.0));
        for (quality, scale) in
            png.into_iter().chain(FALLBACKS.map(|(quality, scale)| (Some(quality), scale)))
        {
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
            let taken = match self.render(&top.session, command).await {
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
    async fn render(
        &self,
        session: &str,
        command: impl chromiumoxide_types::Command,
    ) -> Outcome<Value> {
        let limit = self.navigation_timeout();
        let drawn = timeout(limit, self.browser.cdp.send(session, command)).await;
        Ok(drawn.map_err(|_| {
            Failure::new(
                Code::Timeout,
                format!("the page was not drawn within {limit:?}. Ask for less of it."),
            )
        })??)
    }

    pub(super) async fn print_pdf(&mut self, PrintPdf { landscape }: PrintPdf) -> Outcome {
        if self.policy.redaction.screenshots {
            return Err(Failure::new(
                Code::BlockedByPolicy,
                "redaction.screenshots is on, and the images in a PDF cannot be checked. Take a screenshot.",
            ));
        }
        let top = self.top().await?;
        let command = PrintToPdfParams {
            landscape: Some(landscape),
            print_background: Some(true),
            ..PrintToPdfParams::default()
        };
        let printed = self
            .covered(Matter::Picture, |driver| {
                let (session, command) = (top.session.clone(), command.clone());
                Box::pin(async move { driver.render(&session, command).await })
            })
            .await?;
        let reply = self.save_capture("page", "pdf", field(&printed, "data"))?;
        if let Some(file) = &reply.file
            && let Err(failure) = self.check_printed(&file.name).await
        {
            self.browser.update(|state| state.files.remove(&file.name));
            return Err(failure);
        }
        Ok(reply)
    }

    /// A PDF also holds what no cover reaches, such as the page's address.
    async fn check_printed(&self, name: &str) -> Outcome<()> {
        let path = self.browser.read(|state| state.files.path(name, &[Kind::Whole]))?;
        let redactor = self.redactor(Matter::Granted).distinctive();
        scrub_download(&path, &redactor)?;
        if self.has_used_secret()
            && let Ok(text) = pdf::text_of(&path, self.navigation_timeout()).await
            && redactor.holds_secret(&text)
        {
            return Err(refused_after_secret(
                "the printed page would show it",
                "Take a screenshot",
            ));
        }
        Ok(())
    }

    fn save_capture(&self, stem: &str, extension: &str, base64: &str) -> Outcome {
        let bytes = STANDARD
            .decode(base64)
            .map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
        let file = self.browser.update(|state| state.files.capture(stem, extension, &bytes))?;
        Ok(Reply { file: Some(file), ..Reply::default() })
    }
}
