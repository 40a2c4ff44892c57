//! Scrolling the page, a pane or a frame.

use cloche_protocol::Failure;
use cloche_protocol::commands::{Scroll, Wheel};
use cloche_protocol::outputs::Empty;
use cloche_protocol::recording::{RecordedAction, Spot};
use serde::Deserialize;
use serde_json::json;

use crate::driver::{Handler, Step, Targets};
use crate::page::mouse::wheel;
use crate::page::{Point, unless_gone};
use crate::{Done, Result};

const MAX_SCROLL: f64 = 10_000_000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Turn {
    point: Point,
    delta_x: f64,
    delta_y: f64,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scrolled {
    moved: bool,
    /// By a handler of the page.
    is_taken: bool,
    position: i64,
    end: i64,
}

fn check_deltas(x: f64, y: f64) -> Result<()> {
    match [("deltaX", x), ("deltaY", y)].into_iter().find(|(_, delta)| delta.abs() > MAX_SCROLL) {
        Some((name, delta)) => {
            Err(Failure::invalid(format!("{name} is {delta}. Use -{MAX_SCROLL} to {MAX_SCROLL}.")))
        }
        None => Ok(()),
    }
}

impl Handler for Scroll {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { target, delta_x, delta_y } = self;
        check_deltas(delta_x.unwrap_or_default(), delta_y.unwrap_or_default())?;
        let mut element = step.locate_optional(target.as_deref()).await?;
        let mut document = step.page.top().await?;
        if let Some(outer) = element.clone() {
            // To scroll an iframe is to scroll the page in it.
            let inner = if delta_x.or(delta_y).is_some() {
                step.page.frame_of(&outer).await?.and_then(|frame| frame.document)
            } else {
                None
            };
            element.take_if(|_| inner.is_some());
            document = inner.unwrap_or(outer.document);
        }
        step.begin(Some(&document)).await?;
        let request = json!({ "ref": element.map(|element| element.number), "deltaX": delta_x, "deltaY": delta_y });
        let mut was_turned = false;
        if let Some(turn) = step.page.call::<Option<Turn>>(&document, "aimWheel", request).await? {
            let aim = step.page.through_frames(&document, turn.point).await?;
            was_turned = aim.problem.is_none();
            if was_turned {
                step.page.send_mouse(vec![wheel(aim.point, (turn.delta_x, turn.delta_y))]).await?;
            }
        }
        let ended = step.page.call(&document, "endWheel", json!({ "wasTurned": was_turned })).await;
        let Scrolled { moved, is_taken, position, end } = ended.or_else(unless_gone)?;
        let how = match (moved, is_taken) {
            (true, _) => "Now",
            (false, true) => "The page took the wheel for itself: still",
            (false, false) => "Nothing moved: still",
        };
        let text = format!("{how} {position} px down, of {}.", end.max(0));
        Ok(step.finish().await?.with(text, Empty {}))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let (x, y) = (self.delta_x, self.delta_y);
        let by = x.or(y).map(|_| (x.unwrap_or_default(), y.unwrap_or_default()));
        Some(vec![RecordedAction::Scroll { on: targets.optional(&self.target)?, by }])
    }
}

impl Handler for Wheel {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        check_deltas(self.delta_x, self.delta_y)?;
        let at = match (self.x, self.y) {
            (Some(x), Some(y)) => step.page.point_in_viewport(x, y)?,
            (None, None) => step.page.browser.read(|state| state.hands.pointer),
            _ => return Err(Failure::invalid("give both x and y, or neither.")),
        };
        step.begin(None).await?;
        step.delivered = true;
        step.page.send_mouse(vec![wheel(at, (self.delta_x, self.delta_y))]).await?;
        // The scroll reaches the page a frame after the wheel does.
        let top = step.page.top().await?;
        step.page
            .call::<()>(&top, "nextFrame", serde_json::Value::Null)
            .await
            .or_else(unless_gone)?;
        step.finish().await
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        let moved =
            self.x.zip(self.y).map(|(x, y)| RecordedAction::Hover { on: Spot::Point(x, y) });
        let turned = RecordedAction::Scroll { on: None, by: Some((self.delta_x, self.delta_y)) };
        Some(moved.into_iter().chain([turned]).collect())
    }
}
