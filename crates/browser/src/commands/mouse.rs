//! Clicking and hovering.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use cloche_protocol::commands::{Button, Click, Hover};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::keys::modifier_bit;
use crate::page::{Element, Page, Point, RETRY_DELAY, Use, page_changed};
use crate::secrets::refused_after_secret;
use crate::text::quote;
use crate::{Done, Result};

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

impl Handler for Click {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        if self.button == Button::Middle && step.page.has_used_secret() {
            let danger = "the middle button pastes what was last selected";
            return Err(refused_after_secret(danger, "Click with Control to open a tab"));
        }
        let modifiers =
            self.modifiers.iter().fold(0, |bits, modifier| bits | modifier_bit(*modifier));
        let press = Press { button: self.button, modifiers, double: self.double_click };
        match point_or_target(&step.page, self.target, self.x, self.y)? {
            Ok(point) => {
                step.begin(None).await?;
                step.delivered = true;
                step.page.send_input(press.clicks(point)).await?;
            }
            Err(target) => drop(press_on(step, &target, press, true).await?),
        }
        step.finish().await
    }

    fn intent(&self) -> Intent {
        let point = self.x.zip(self.y).map(|(x, y)| Subject::Point(x, y));
        let subject = self.target.clone().map(Subject::Target).or(point);
        Intent::pressing("click", subject.unwrap_or_default())
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Click {
            on: targets.spot(&self.target, self.x.zip(self.y))?,
            button: format!("{:?}", self.button).to_lowercase(),
            double: self.double_click,
            modifiers: self.modifiers.iter().map(|modifier| format!("{modifier:?}")).collect(),
        }])
    }
}

impl Handler for Hover {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { target, x, y } = self;
        let (element, point) = match point_or_target(&step.page, target, x, y)? {
            Ok(point) => (None, point),
            Err(target) => step
                .ready(&target, Use::Point)
                .await
                .map(|(element, point)| (Some(element), point))?,
        };
        step.begin(element.as_ref().map(|element| &element.document)).await?;
        step.delivered = true;
        let moved = Press::default().event(DispatchMouseEventType::MouseMoved, point, 0);
        step.page.send_input(vec![moved]).await?;
        step.finish().await
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Hover { on: targets.spot(&self.target, self.x.zip(self.y))? }])
    }
}

fn point_or_target(
    page: &Page<'_>,
    target: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
) -> Result<Result<Point, String>> {
    match (target, x, y) {
        (Some(target), None, None) => Ok(Err(target)),
        (None, Some(x), Some(y)) => page.point_in_viewport(x, y).map(Ok),
        _ => Err(Failure::invalid("give either target, or both x and y.")),
    }
}

/// Clicks the target and nothing else. `alone`: the click is the whole of an action.
pub async fn press_on(
    step: &mut Step<'_>,
    target: &str,
    press: Press,
    alone: bool,
) -> Result<Element> {
    let deadline = Instant::now() + step.page.action_timeout();
    loop {
        let (element, point) = step.ready(target, Use::Press).await?;
        if alone {
            step.begin(Some(&element.document)).await?;
        }
        if press_checked(step, &element, press.clicks(point), alone).await? {
            return Ok(element);
        }
        if Instant::now() >= deadline {
            return Err(missed(target));
        }
        sleep(RETRY_DELAY).await;
    }
}

/// Whether the press landed on the element. The page swallows one that would not.
pub async fn press_checked(
    step: &mut Step<'_>,
    element: &Element,
    events: Vec<DispatchMouseEventParams>,
    last: bool,
) -> Result<bool> {
    match step.page.call_on::<()>(element, "expectPress").await {
        Err(failure) if failure.code == Code::StaleRef => return Ok(false),
        armed => armed?,
    }
    step.delivered = last;
    step.page.send_input(events).await?;
    let landed = match step.page.call(&element.document, "pressLanded", Value::Null).await {
        // The press has led away from the document.
        Err(failure) if failure == page_changed() => true,
        landed => landed?,
    };
    step.delivered &= landed;
    Ok(landed)
}

pub fn missed(target: &str) -> Failure {
    let problem = format!(
        "{} moves or is covered whenever the pointer reaches it, so it was not pressed.",
        quote(target, 100)
    );
    Failure::new(Code::NotActionable, problem)
}
