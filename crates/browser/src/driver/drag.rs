//! Dragging, whether the page uses native drag and drop or follows the pointer itself.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::DispatchMouseEventType;
use cloche_protocol::commands::Drag;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::mouse::{Press, missed};
use super::refs::Element;
use super::target::{Point, Use};
use super::{Driver, Outcome};
use crate::secrets::{Matter, refused_after_secret};
use crate::state::Document;

const DRAG_STEPS: u8 = 5;

impl Driver {
    /// An end of a drag: a target, or a point written as `X,Y`.
    async fn drag_end(&mut self, end: &str, purpose: Use) -> Outcome<(Option<Element>, Point)> {
        match end
            .split_once(',')
            .and_then(|(x, y)| x.trim().parse().ok().zip(y.trim().parse().ok()))
        {
            Some((x, y)) => Ok((None, self.point_in_viewport(x, y)?)),
            None => self.ready(end, purpose).await.map(|(element, point)| (Some(element), point)),
        }
    }

    pub(super) async fn drag(&mut self, Drag { start_target, end_target }: Drag) -> Outcome {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        // The end is checked first, so that a wrong one leaves no button held down.
        let (_, expected_end) = self.drag_end(&end_target, Use::Point).await?;
        let (source, start) = self.drag_end(&start_target, Use::Press).await?;
        let document = match &source {
            Some(source) => source.document.clone(),
            None => self.top().await?,
        };
        self.drop_selections().await?;
        self.begin(Some(&document)).await?;
        self.browser.update(|state| state.drag = None);
        let press = Press::default();
        let grab = vec![press.event(MouseMoved, start, 0), press.event(MousePressed, start, 1)];
        let grabbed = match &source {
            Some(source) => self.guarded(source, grab, false).await?,
            None => self.send_input(grab).await.map(|()| true)?,
        };
        let carried = if grabbed {
            self.carry(&document, start, expected_end, &end_target).await
        } else {
            Err(missed(&start_target))
        };
        let (end, dragged) =
            (*carried.as_ref().unwrap_or(&start), self.browser.update(|state| state.drag.take()));
        let redactor = self.redactor(Matter::Granted);
        let carried = match &dragged {
            Some(data) if redactor.holds_secret(&data.to_string()) => {
                Err(refused_after_secret("this drag would carry it", "Drag something else"))
            }
            _ => carried,
        };
        self.delivered = carried.is_ok();
        let session = self.tab().await?.session;
        let drag_events: &[&str] = if carried.is_ok() {
            &["dragEnter", "dragOver", "dragOver", "drop"]
        } else {
            &["dragCancel"]
        };
        for kind in drag_events.iter().filter(|_| dragged.is_some()) {
            // Untyped, since the typed form leaves out an empty list that Chromium requires.
            let event = json!({ "type": kind, "x": end.x, "y": end.y, "data": dragged });
            self.watch(
                &session,
                self.browser.cdp.send_raw(&session, "Input.dispatchDragEvent", event),
            )
            .await?;
        }
        self.send_input(vec![press.event(MouseReleased, end, 1)]).await?;
        carried?;
        self.finish().await
    }

    /// Moves the held pointer to the end. If the page starts a native drag, the moves stop there.
    async fn carry(
        &mut self,
        document: &Document,
        start: Point,
        heading: Point,
        end_target: &str,
    ) -> Outcome<Point> {
        let moved_to = |at| vec![Press::default().event(DispatchMouseEventType::MouseMoved, at, 1)];
        // Both native and scripted drags begin only past a few pixels.
        let nudge = |from: f64, to: f64| if to < from { -1.0 } else { 1.0 };
        let mut from = start;
        for distance in [3.0, 8.0] {
            from = Point {
                x: start.x + distance * nudge(start.x, heading.x),
                y: start.y + distance * nudge(start.y, heading.y),
            };
            self.send_input(moved_to(from)).await?;
        }
        let native = self.call(document, "dragStarted", Value::Null).await?
            && self
                .browser
                .until_at(Instant::now() + Duration::from_secs(1), |state| {
                    state.drag.as_ref().map(drop)
                })
                .await
                .is_some();
        let (_, end) = self.drag_end(end_target, Use::Drop).await?;
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]).filter(|_| !native) {
            let share = f64::from(step) / f64::from(DRAG_STEPS);
            self.send_input(moved_to(Point {
                x: from.x + (end.x - from.x) * share,
                y: from.y + (end.y - from.y) * share,
            }))
            .await?;
        }
        Ok(end)
    }
}
