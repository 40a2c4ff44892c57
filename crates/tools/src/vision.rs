//! `browser_find_by_vision`: a model picks among the refs that are drawn on a redacted screenshot.

use std::sync::Arc;

use cloche_protocol::commands::Screenshot;
use cloche_protocol::{Code, Effect, Failure, Image};
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::inputs;
use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::{Call, Form, Tool, Tools};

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

/// The data of a screenshot with refs.
#[derive(Deserialize)]
struct Drawn {
    width: f64,
    height: f64,
    /// The picture's pixels to one of the page's.
    scale: f64,
    controls: Vec<Control>,
}

#[derive(Deserialize)]
struct Control {
    r#ref: u64,
    bbox: Bounds,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bounds {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

pub(crate) fn tools() -> Vec<Tool> {
    let description = "Find what is in view by how it looks, with a vision model. Gives its ref \
        and box. Try browser_find first.";
    let answer = Form::new(request, |_, done| done.json(done.answer.clone()));
    vec![
        Tool::new("browser_find_by_vision", description, Effect::Reads, request)
            .full()
            .form(answer.alias("browser.find_by_vision")),
    ]
}

fn request(Sought { description }: Sought) -> Result<Request, Failure> {
    if !(1..=MAX_DESCRIPTION_CHARS).contains(&description.trim().chars().count()) {
        let message = format!("description needs 1 to {MAX_DESCRIPTION_CHARS} characters.");
        return Err(Failure::invalid(message));
    }
    Ok(Request::FindByVision(description))
}

impl Tools {
    pub fn with_vision(self, vision: Arc<dyn Vision>) -> Self {
        Self { vision: Some(vision), ..self }
    }

    pub(crate) async fn find_by_vision(
        &self,
        description: &str,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let unavailable = |message| Failure::new(Code::Unavailable, message);
        let session = self.existing_session(call, entry).await?;
        outcome.session = Some(session.clone());
        let vision =
            self.vision.as_ref().ok_or_else(|| unavailable("this gateway has no models."))?;
        entry.detail("model", &vision.provider()?);
        // A picture leaves for a vendor, so this read is recorded beforehand, like a write.
        entry.record_start().await?;
        let screenshot = Screenshot { refs: true, ..Screenshot::default() };
        self.drive(&session, screenshot.into(), call, outcome).await?;
        let drawn = Drawn::deserialize(std::mem::take(&mut outcome.reply.data)).ok();
        let (picture, drawn) = (outcome.reply.image.take().zip(drawn))
            .ok_or_else(|| unavailable("this session's browser is too old. Open a new session."))?;
        outcome.answer_with(drawn.resolve(vision.find(description, picture).await?)?);
        Ok(())
    }
}

impl Drawn {
    fn resolve(&self, sighting: Sighting) -> Result<Value, Failure> {
        let not_found = |why: &str| {
            Failure::new(Code::NotFound, format!("{why}. Scroll, or describe it another way."))
        };
        let name = |control: &Control| format!("e{}", control.r#ref);
        let control = match sighting {
            Sighting::Nothing => return Err(not_found("the model sees no such thing in view")),
            Sighting::Ref(named) => {
                (self.controls.iter().find(|control| name(control) == named))
                    .ok_or_else(|| not_found("the model named a ref that is not in view"))?
            }
            Sighting::Point { x, y } => {
                if !(Bounds { x: 0.0, y: 0.0, width: self.width, height: self.height }).holds(x, y)
                {
                    return Err(not_found("the model pointed outside the picture"));
                }
                let (x, y) = (x / self.scale, y / self.scale);
                let area = |control: &Control| control.bbox.width * control.bbox.height;
                let under = self.controls.iter().filter(|control| control.bbox.holds(x, y));
                let Some(smallest) = under.min_by(|a, b| area(a).total_cmp(&area(b))) else {
                    return Ok(json!({ "found": true, "ref": null, "bbox": null, "x": x, "y": y }));
                };
                smallest
            }
        };
        let bbox = control.bbox;
        let (x, y) = (bbox.x + bbox.width / 2.0, bbox.y + bbox.height / 2.0);
        Ok(json!({ "found": true, "ref": name(control), "bbox": bbox, "x": x, "y": y }))
    }
}

impl Bounds {
    fn holds(&self, x: f64, y: f64) -> bool {
        (self.x..=self.x + self.width).contains(&x) && (self.y..=self.y + self.height).contains(&y)
    }
}
