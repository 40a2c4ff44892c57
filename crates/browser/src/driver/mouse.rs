//! Clicking, hovering, dragging and scrolling.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use cloche_protocol::commands::{Button, Click, Drag, Hover, Scroll};
use cloche_protocol::{Code, Failure, Reply};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::keys::modifier_bit;
use super::page::{page_changed, unless_gone};
use super::refs::Element;
use super::target::{Point, RETRY_DELAY, Use};
use super::{Driver, Outcome};
use crate::text::quote;

const DRAG_STEPS: u8 = 5;
const MAX_SCROLL: f64 = 10_000_000.0;

#[derive(Clone, Copy, Default)]
pub struct Press {
    button: Button,
    modifiers: i64,
    double: bool,
}

#[derive(Deserialize)]
struct Scrolled {
    moved: bool,
    position: i64,
    end: i64,
}

impl Press {
    /// `count` is 0 for a move with no button down.
    fn event(
        self,
        kind: DispatchMouseEventType,
        at: Point,
        count: i64,
    ) -> DispatchMouseEventParams {
        let (button, bit) = match self.button {
            _ if count == 0 => (MouseButton::None, 0),
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        DispatchMouseEventParams {
            buttons: Some(if kind == DispatchMouseEventType::MouseReleased { 0 } else { bit }),
            click_count: Some(if kind == DispatchMouseEventType::MouseMoved { 0 } else { count }),
            button: Some(button),
            modifiers: Some(self.modifiers),
            ..DispatchMouseEventParams::new(kind, at.x, at.y)
        }
    }

    fn clicks(self, at: Point) -> Vec<DispatchMouseEventParams> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        let clicks = (1..=1 + i64::from(self.double)).flat_map(|count| {
            [MousePressed, MouseReleased].map(|kind| self.event(kind, at, count))
        });
        std::iter::once(self.event(MouseMoved, at, 0)).chain(clicks).collect()
    }
}

impl Driver {
    /// Sends the events together. A tab that closes itself in answer has taken them.
    pub(super) async fn send_input<C: chromiumoxide_types::Command>(
        &mut self,
        events: Vec<C>,
    ) -> Outcome<()> {
        let tab = self.tab().await?;
        let sent: Vec<_> =
            events.into_iter().map(|event| self.browser.cdp.send(&tab.session, event)).collect();
        self.watch(&tab.session, futures::future::try_join_all(sent))
            .await
            .map(drop)
            .or_else(unless_gone)
    }

    pub(super) async fn click(&mut self, command: Click) -> Outcome {
        let modifiers =
            command.modifiers.iter().fold(0, |bits, modifier| bits | modifier_bit(*modifier));
        let press = Press { button: command.button, modifiers, double: command.double_click };
        match self.point_or_target(command.target, command.x, command.y)? {
            Ok(point) => {
                self.begin(None).await?;
                self.delivered = true;
                self.send_input(press.clicks(point)).await?;
            }
            Err(target) => drop(self.press_on(&target, press, true).await?),
        }
        self.finish().await
    }

    fn point_or_target(
        &self,
        target: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
    ) -> Outcome<Result<Point, String>> {
        match (target, x, y) {
            (Some(target), None, None) => Ok(Err(target)),
            (None, Some(x), Some(y)) => self.point_in_viewport(x, y).map(Ok),
            _ => Err(Failure::invalid("give either target, or both x and y.")),
        }
    }

    /// Clicks the target and nothing else. `alone`: the click is the whole of an action.
    pub(super) async fn press_on(
        &mut self,
        target: &str,
        press: Press,
        alone: bool,
    ) -> Outcome<Element> {
        let deadline = Instant::now() + self.action_timeout();
        loop {
            let (element, point) = self.ready(target, Use::Press).await?;
            if alone {
                self.begin(Some(&element.document)).await?;
            }
            if self.guarded(&element, press.clicks(point), alone).await? {
                return Ok(element);
            }
            if Instant::now() >= deadline {
                return Err(missed(target));
            }
            sleep(RETRY_DELAY).await;
        }
    }

    /// Whether the press landed on the element. The page swallows one that would not.
    async fn guarded(
        &mut self,
        element: &Element,
        events: Vec<DispatchMouseEventParams>,
        last: bool,
    ) -> Outcome<bool> {
        match self
            .call::<()>(&element.document, "expectPress", json!({ "ref": element.number }))
            .await
        {
            Err(failure) if failure.code == Code::StaleRef => return Ok(false),
            armed => armed?,
        }
        self.delivered = last;
        self.send_input(events).await?;
        let landed = match self.call(&element.document, "pressLanded", Value::Null).await {
            // The press has led away from the document.
            Err(failure) if failure == page_changed() => true,
            landed => landed?,
        };
        self.delivered &= landed;
        Ok(landed)
    }

    pub(super) async fn hover(&mut self, Hover { target, x, y }: Hover) -> Outcome {
        let (element, point) = match self.point_or_target(target, x, y)? {
            Ok(point) => (None, point),
            Err(target) => self
                .ready(&target, Use::Point)
                .await
                .map(|(element, point)| (Some(element), point))?,
        };
        self.begin(element.as_ref().map(|element| &element.document)).await?;
        self.delivered = true;
        self.send_input(vec![Press::default().event(DispatchMouseEventType::MouseMoved, point, 0)])
            .await?;
        self.finish().await
    }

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
        document: &crate::state::Document,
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
        let (_, end) = self.drag_end(end_target, Use::Point).await?;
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

    pub(super) async fn scroll(&mut self, Scroll { target, delta_x, delta_y }: Scroll) -> Outcome {
        for (name, delta) in [("deltaX", delta_x), ("deltaY", delta_y)] {
            if let Some(delta) = delta.filter(|delta| delta.abs() > MAX_SCROLL) {
                return Err(Failure::invalid(format!(
                    "{name} is {delta}. Use -{MAX_SCROLL} to {MAX_SCROLL}."
                )));
            }
        }
        let mut element = self.locate_optional(target.as_deref()).await?;
        let mut document = self.top().await?;
        if let Some(outer) = element.clone() {
            // To scroll an iframe is to scroll the page in it.
            let inner = if delta_x.or(delta_y).is_some() {
                self.frame_of(&outer).await?.and_then(|frame| frame.document)
            } else {
                None
            };
            element.take_if(|_| inner.is_some());
            document = inner.unwrap_or(outer.document);
        }
        self.begin(Some(&document)).await?;
        let request = json!({ "ref": element.map(|element| element.number), "deltaX": delta_x, "deltaY": delta_y });
        let Scrolled { moved, position, end } = self.call(&document, "scrollPane", request).await?;
        let text = format!(
            "{} {position} px down, of {}.",
            if moved { "Now" } else { "Nothing moved: still" },
            end.max(0)
        );
        Ok(Reply { text: Some(text), ..self.finish().await? })
    }
}

fn missed(target: &str) -> Failure {
    let problem = format!(
        "{} moves or is covered whenever the pointer reaches it, so it was not pressed.",
        quote(target, 100)
    );
    Failure::new(Code::NotActionable, problem)
}
