//! Dragging, whether the page uses native drag and drop or follows the pointer itself.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::DispatchMouseEventType;
use cloche_protocol::Failure;
use cloche_protocol::commands::Drag;
use cloche_protocol::recording::{RecordedAction, Spot};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::mouse::{Heard, missed, press_checked};
use super::secrets::drop_selections;
use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::mouse::Press;
use crate::page::{Element, Page, Point, Use, numbers_in};
use crate::secrets::{ContentKind, refused_after_secret};
use crate::state::Document;
use crate::text::quote;
use crate::{Done, Result};

const DRAG_STEPS: u8 = 5;
const MAX_PATH_POINTS: usize = 200;

impl Handler for Drag {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        use DispatchMouseEventType::{MouseMoved, MousePressed};
        let (Self { start_target, end_target, path }, browser) = (self, step.page.browser);
        // The rest is checked first, so that a mistake leaves no button held down.
        let path = points_of(&step.page, &path)?;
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
        let is_grabbed = match &source {
            Some(source) => press_checked(step, source, grab, false).await? != Heard::Missed,
            None => step.page.send_mouse(grab).await.map(|()| true)?,
        };
        let carried = if is_grabbed {
            carry(step, &document, start, &path, (expected_end, &end_target)).await
        } else {
            Err(missed(&start_target))
        };
        release(step, press, carried).await?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        let point = numbers_in(&self.end_target).map(|[x, y]| Subject::Point(x, y));
        Intent::pressing("drop", point.unwrap_or_else(|| Subject::Target(self.end_target.clone())))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let spot = |at: &String| {
            let point = numbers_in(at).map(|[x, y]| Spot::Point(x, y));
            targets.locator(at).map(Spot::Element).or(point)
        };
        let (from, to) = (spot(&self.start_target)?, spot(&self.end_target)?);
        if self.path.is_empty() {
            return Some(vec![RecordedAction::Drag { from, to }]);
        }
        let button = |down| RecordedAction::MouseButton { button: "left".to_owned(), down };
        let moves =
            self.path.iter().filter_map(spot).chain([to]).map(|on| RecordedAction::Hover { on });
        let grab = [RecordedAction::Hover { on: from }, button(true)];
        Some(grab.into_iter().chain(moves).chain([button(false)]).collect())
    }
}

/// Lets the button go, and drops what a native drag carries. A failure cancels that drag.
pub async fn release(step: &mut Step<'_>, press: Press, carried: Result<Point>) -> Result<()> {
    let browser = step.page.browser;
    let (pointer, dragged) =
        browser.update(|state| (state.hands.pointer, state.modals.drag.take()));
    let end = *carried.as_ref().unwrap_or(&pointer);
    let carried = match &dragged {
        Some(data) if browser.redactor(ContentKind::Granted).holds_secret(&data.to_string()) => {
            Err(refused_after_secret("this drag would carry it", "Drag something else"))
        }
        _ => carried,
    };
    step.delivered = carried.is_ok();
    if let Some(data) = dragged {
        let kinds = if carried.is_ok() {
            &["dragEnter", "dragOver", "dragOver", "drop"][..]
        } else {
            &["dragCancel"]
        };
        send_drag(&mut step.page, kinds, end, &data).await?;
    }
    step.page.send_mouse(vec![press.event(DispatchMouseEventType::MouseReleased, end, 1)]).await?;
    carried.map(drop)
}

pub async fn send_drag(page: &mut Page<'_>, kinds: &[&str], at: Point, data: &Value) -> Result<()> {
    let session = page.tab().await?.session;
    for kind in kinds {
        // Untyped, since the typed form leaves out an empty list that Chromium requires.
        let event = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
        page.ask_raw(&session, "Input.dispatchDragEvent", event).await?;
    }
    Ok(())
}

fn points_of(page: &Page<'_>, path: &[String]) -> Result<Vec<Point>> {
    super::in_range("the number of points", Some(path.len()), 0, 0..=MAX_PATH_POINTS)?;
    let point = |text: &String| {
        let wrong = || Failure::invalid(format!("{} is no point. Write x,y.", quote(text, 50)));
        let [x, y] = numbers_in(text).ok_or_else(wrong)?;
        page.point_in_viewport(x, y)
    };
    path.iter().map(point).collect()
}

/// An end of a drag: a target, or a point written as `X,Y`.
async fn drag_end(
    step: &mut Step<'_>,
    end: &str,
    purpose: Use,
) -> Result<(Option<Element>, Point)> {
    match numbers_in(end) {
        Some([x, y]) => Ok((None, step.page.point_in_viewport(x, y)?)),
        None => step.ready(end, purpose).await.map(|(element, point)| (Some(element), point)),
    }
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

/// Moves the held pointer to the end. If the page starts a native drag, the moves stop there.
async fn carry(
    step: &mut Step<'_>,
    document: &Document,
    start: Point,
    path: &[Point],
    (expected_end, end_target): (Point, &str),
) -> Result<Point> {
    let moved_to = |at| vec![Press::default().event(DispatchMouseEventType::MouseMoved, at, 1)];
    // Both native and scripted drags begin only past a few pixels.
    let first = *path.first().unwrap_or(&expected_end);
    let length = (first.x - start.x).hypot(first.y - start.y).max(1.0);
    let mut from = start;
    for distance in [3.0_f64, 8.0] {
        let share = distance / length;
        from = between(start, first, if path.is_empty() { share } else { share.min(1.0) });
        step.page.send_mouse(moved_to(from)).await?;
    }
    let handed_over = step.page.browser.until(|state| state.modals.drag.as_ref().map(drop));
    let is_native = step.page.call(document, "dragStarted", Value::Null).await?
        && timeout(Duration::from_secs(1), handed_over).await.is_ok();
    for point in path.iter().filter(|_| !is_native) {
        from = *point;
        step.page.send_mouse(moved_to(from)).await?;
    }
    let (target, mut end) = drag_end(step, end_target, Use::Drop).await?;
    if let Some(Element { document, number }) = target {
        let request =
            json!({ "ref": number, "heading": { "x": end.x - start.x, "y": end.y - start.y } });
        let further: Point = step.page.call(&document, "pastMiddle", request).await?;
        end = Point { x: end.x + further.x, y: end.y + further.y };
    }
    for moved in (1..=DRAG_STEPS).chain([DRAG_STEPS]).filter(|_| !is_native) {
        let share = f64::from(moved) / f64::from(DRAG_STEPS);
        step.page.send_mouse(moved_to(between(from, end, share))).await?;
    }
    Ok(end)
}
