//! Clicking and hovering.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use cloche_protocol::commands::{Button, Click, Hover};
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::keys::modifier_bit;
use super::page::{page_changed, unless_gone};
use super::refs::Element;
use super::target::{Point, RETRY_DELAY, Use};
use super::{Driver, Outcome};
use crate::secrets::refused_after_secret;
use crate::text::quote;

#[derive(Clone, Copy, Default)]
pub struct Press {
    button: Button,
    modifiers: i64,
    double: bool,
}

impl Press {
    /// `count` is 0 for a move with no button down.
    pub fn event(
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
        if command.button == Button::Middle && self.has_used_secret() {
            let danger = "the middle button pastes what was last selected";
            return Err(refused_after_secret(danger, "Click with Control to open a tab"));
        }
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
    pub(super) async fn guarded(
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
}

pub fn missed(target: &str) -> Failure {
    let problem = format!(
        "{} moves or is covered whenever the pointer reaches it, so it was not pressed.",
        quote(target, 100)
    );
    Failure::new(Code::NotActionable, problem)
}
