//! Dragging, whether the page uses native drag and drop or follows the pointer itself.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::DispatchMouseEventType;
use cloche_protocol::commands::Drag;
use cloche_protocol::recording::{RecordedAction, Spot};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::mouse::{Press, missed, press_checked};
use super::secrets::drop_selections;
use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::{Element, Point, Use};
use crate::secrets::{ContentKind, refused_after_secret};
use crate::state::Document;
use crate::{Done, Result};

const DRAG_STEPS: u8 = 5;

impl Handler for Drag {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        let (Self { start_target, end_target }, browser) = (self, step.page.browser);
        // The end is checked first, so that a wrong one leaves no button held down.
        let (_, expected_end) = drag_end(step, &end_target, Use::Point).await?;
        let (source, start) = drag_end(step, &start_target, Use::Press).await?;
        let document = match &source {
            Some(source) => source.document.clone(),
            None => step.page.top().await?,
        };
        drop_selections(&mut step.page).await?;
        step.begin(Some(&document)).await?;
        browser.update(|state| state.modals.drag = None);
        let press = Press::default();
        let grab = vec![press.event(MouseMoved, start, 0), press.event(MousePressed, start, 1)];
        let grabbed = match &source {
            Some(source) => press_checked(step, source, grab, false).await?,
            None => step.page.send_input(grab).await.map(|()| true)?,
        };
        let carried = if grabbed {
            carry(step, &document, start, expected_end, &end_target).await
        } else {
            Err(missed(&start_target))
        };
        let (end, dragged) =
            (*carried.as_ref().unwrap_or(&start), browser.update(|state| state.modals.drag.take()));
        let redactor = browser.redactor(ContentKind::Granted);
        let carried = match &dragged {
            Some(data) if redactor.holds_secret(&data.to_string()) => {
                Err(refused_after_secret("this drag would carry it", "Drag something else"))
            }
            _ => carried,
        };
        step.delivered = carried.is_ok();
        let session = step.page.tab().await?.session;
        let drag_events: &[&str] = if carried.is_ok() {
            &["dragEnter", "dragOver", "dragOver", "drop"]
        } else {
            &["dragCancel"]
        };
        for kind in drag_events.iter().filter(|_| dragged.is_some()) {
            // Untyped, since the typed form leaves out an empty list that Chromium requires.
            let event = json!({ "type": kind, "x": end.x, "y": end.y, "data": dragged });
            step.page.ask_raw(&session, "Input.dispatchDragEvent", event).await?;
        }
        step.page.send_input(vec![press.event(MouseReleased, end, 1)]).await?;
        carried?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::pressing("drop", Subject::Target(self.end_target.clone()))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let end = |end: &str| {
            let point = point_of(end).map(|(x, y)| Spot::Point(x, y));
            targets.locator(end).map(Spot::Element).or(point)
        };
        Some(vec![RecordedAction::Drag {
            from: end(&self.start_target)?,
            to: end(&self.end_target)?,
        }])
    }
}

/// An end of a drag: a target, or a point written as `X,Y`.
async fn drag_end(
    step: &mut Step<'_>,
    end: &str,
    purpose: Use,
) -> Result<(Option<Element>, Point)> {
    match point_of(end) {
        Some((x, y)) => Ok((None, step.page.point_in_viewport(x, y)?)),
        None => step.ready(end, purpose).await.map(|(element, point)| (Some(element), point)),
    }
}

/// Moves the held pointer to the end. If the page starts a native drag, the moves stop there.
async fn carry(
    step: &mut Step<'_>,
    document: &Document,
    start: Point,
    heading: Point,
    end_target: &str,
) -> Result<Point> {
    let moved_to = |at| vec![Press::default().event(DispatchMouseEventType::MouseMoved, at, 1)];
    // Both native and scripted drags begin only past a few pixels.
    let nudge = |from: f64, to: f64| if to < from { -1.0 } else { 1.0 };
    let mut from = start;
    for distance in [3.0, 8.0] {
        from = Point {
            x: start.x + distance * nudge(start.x, heading.x),
            y: start.y + distance * nudge(start.y, heading.y),
        };
        step.page.send_input(moved_to(from)).await?;
    }
    let handed_over = step.page.browser.until(|state| state.modals.drag.as_ref().map(drop));
    let native = step.page.call(document, "dragStarted", Value::Null).await?
        && timeout(Duration::from_secs(1), handed_over).await.is_ok();
    let (_, end) = drag_end(step, end_target, Use::Drop).await?;
    for moved in (1..=DRAG_STEPS).chain([DRAG_STEPS]).filter(|_| !native) {
        let share = f64::from(moved) / f64::from(DRAG_STEPS);
        let [x, y] =
            [(from.x, end.x), (from.y, end.y)].map(|(from, to)| from + (to - from) * share);
        step.page.send_input(moved_to(Point { x, y })).await?;
    }
    Ok(end)
}

fn point_of(end: &str) -> Option<(f64, f64)> {
    let (x, y) = end.split_once(',')?;
    x.trim().parse().ok().zip(y.trim().parse().ok())
}
