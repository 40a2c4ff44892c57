//! Finding by sight: a model picks among the refs that are drawn on a redacted screenshot.

use std::sync::Arc;

use cloche_protocol::commands::Screenshot;
use cloche_protocol::outputs::{DrawnRef, Picture, Rect};
use cloche_protocol::{Code, Failure, Image};
use futures::future::BoxFuture;

use crate::pages::{Execution, Pages};
use crate::reply::when_done;
use crate::sessions::SessionResolver;
use crate::{Context, Reply, inputs};

const MAX_DESCRIPTION_CHARS: usize = 500;

/// A model that reads pictures.
pub trait Vision: Send + Sync {
    /// Whom the picture would go to, or what is missing.
    fn provider(&self) -> Result<String, Failure>;

    fn find<'a>(
        &'a self,
        description: &'a str,
        picture: Image,
    ) -> BoxFuture<'a, Result<Sighting, Failure>>;
}

/// What the model claims. It is checked against the page.
pub enum Sighting {
    Ref(String),
    /// In the picture's pixels.
    Point {
        x: f64,
        y: f64,
    },
    Nothing,
}

inputs! {
    Sought {
        /// Such as: the red bin icon in the second row
        description: String,
    }
}

crate::outputs! {
    Located {
        found: bool,
        /// None for a point that lies on no control.
        r#ref: Option<String>,
        bbox: Option<Rect>,
        x: f64,
        y: f64,
    }
}

pub struct VisualSearch {
    pub(crate) model: Option<Arc<dyn Vision>>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) pages: Arc<Pages>,
}

impl VisualSearch {
    pub async fn find(
        &self,
        cx: &Context,
        Sought { description }: Sought,
    ) -> Result<Reply<Located>, Failure> {
        let session = self.resolver.of(cx).await?;
        if !(1..=MAX_DESCRIPTION_CHARS).contains(&description.trim().chars().count()) {
            return Err(Failure::invalid(format!(
                "description needs 1 to {MAX_DESCRIPTION_CHARS} characters."
            )));
        }
        let unavailable = |message| Failure::new(Code::Unavailable, message);
        let model =
            self.model.as_ref().ok_or_else(|| unavailable("this gateway has no models."))?;
        cx.audit().detail("model", &model.provider()?);
        // A picture leaves for a vendor, so this read is recorded beforehand, like a write.
        cx.record_start().await?;
        let screenshot = Execution::of(Screenshot { refs: true, ..Screenshot::default() });
        let (picture, mut reply) =
            when_done!(self.pages.execute(cx, &session, screenshot).await.typed());
        let image = reply
            .report
            .image
            .take()
            .ok_or_else(|| unavailable("the page gave no picture. Try again."))?;
        let sighting = model.find(&description, image).await;
        Ok(reply.and_then(|(), _| locate(&picture, sighting?)))
    }
}

fn locate(picture: &Picture, sighting: Sighting) -> Result<Located, Failure> {
    let not_found = |why: &str| {
        Failure::new(Code::NotFound, format!("{why}. Scroll, or describe it another way."))
    };
    let name = |control: &DrawnRef| format!("e{}", control.r#ref);
    let control = match sighting {
        Sighting::Nothing => return Err(not_found("the model sees no such thing in view")),
        Sighting::Ref(named) => (picture.controls.iter().find(|control| name(control) == named))
            .ok_or_else(|| not_found("the model named a ref that is not in view"))?,
        Sighting::Point { x, y } => {
            if !holds(
                Rect { x: 0.0, y: 0.0, width: picture.width.into(), height: picture.height.into() },
                x,
                y,
            ) {
                return Err(not_found("the model pointed outside the picture"));
            }
            let (x, y) = (x / picture.scale, y / picture.scale);
            let area = |control: &DrawnRef| control.bbox.width * control.bbox.height;
            let under = picture.controls.iter().filter(|control| holds(control.bbox, x, y));
            let Some(smallest) = under.min_by(|a, b| area(a).total_cmp(&area(b))) else {
                return Ok(Located { found: true, r#ref: None, bbox: None, x, y });
            };
            smallest
        }
    };
    let bbox = control.bbox;
    let (x, y) = (bbox.x + bbox.width / 2.0, bbox.y + bbox.height / 2.0);
    Ok(Located { found: true, r#ref: Some(name(control)), bbox: Some(bbox), x, y })
}

fn holds(rect: Rect, x: f64, y: f64) -> bool {
    (rect.x..=rect.x + rect.width).contains(&x) && (rect.y..=rect.y + rect.height).contains(&y)
}
