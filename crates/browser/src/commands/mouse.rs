//! Clicking, hovering, and a button that is pressed and released by hand.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType,
};
use cloche_protocol::commands::{Button, Click, Hover, MouseButton};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::drag::release;
use super::in_range;
use super::secrets::drop_selections;
use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::keys::modifier_bit;
use crate::page::mouse::Press;
use crate::page::{Element, Page, Point, RETRY_DELAY, Use, page_changed};
use crate::secrets::refused_after_secret;
use crate::text::quote;
use crate::{Done, Result};

/// What the target heard of a press.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Heard {
    Missed,
    Pressed,
    /// It moved from under the pointer while the button was down.
    Slipped,
    Clicked,
}

enum Place {
    InViewport(Point),
    /// With an offset from its top left corner.
    Target(String, Option<Point>),
}

impl Place {
    fn of(page: &Page<'_>, target: Option<String>, x: Option<f64>, y: Option<f64>) -> Result<Self> {
        match (target, x, y) {
            (Some(target), None, None) => Ok(Self::Target(target, None)),
            (Some(target), Some(x), Some(y)) => Ok(Self::Target(target, Some(Point { x, y }))),
            (None, Some(x), Some(y)) => page.point_in_viewport(x, y).map(Self::InViewport),
            _ => Err(Failure::invalid("give target, both x and y, or all three.")),
        }
    }
}

fn check_button(page: &Page<'_>, button: Button) -> Result<()> {
    if button == Button::Middle && page.has_used_secret() {
        let danger = "the middle button pastes what was last selected";
        return Err(refused_after_secret(danger, "Click with Control to open a tab"));
    }
    Ok(())
}

fn name_of(button: Button) -> String {
    format!("{button:?}").to_lowercase()
}

impl Handler for Click {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        check_button(&step.page, self.button)?;
        let modifiers =
            self.modifiers.iter().fold(0, |bits, modifier| bits | modifier_bit(*modifier));
        let count =
            in_range("clickCount", self.click_count, 1 + usize::from(self.double_click), 1..=3)?;
        let press = Press { button: self.button, modifiers, more_clicks: count as i64 - 1 };
        match Place::of(&step.page, self.target, self.x, self.y)? {
            Place::InViewport(point) => {
                step.begin(None).await?;
                step.delivered = true;
                step.page.send_mouse(press.clicks(point)).await?;
            }
            Place::Target(target, offset) => {
                drop(press_at(step, &target, offset, press, true).await?)
            }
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
            button: name_of(self.button),
            double: self.click_count.map_or(self.double_click, |count| count == 2),
            triple: self.click_count == Some(3),
            modifiers: self.modifiers.iter().map(|modifier| format!("{modifier:?}")).collect(),
        }])
    }
}

impl Handler for Hover {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let (element, point) = match Place::of(&step.page, self.target, self.x, self.y)? {
            Place::InViewport(point) => (None, point),
            Place::Target(target, offset) => {
                let (element, point) = step.ready_at(&target, Use::Point, offset).await?;
                (Some(element), point)
            }
        };
        step.begin(element.as_ref().map(|element| &element.document)).await?;
        step.delivered = true;
        step.page.move_pointer(point).await?;
        step.finish().await
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Hover { on: targets.spot(&self.target, self.x.zip(self.y))? }])
    }
}

impl Handler for MouseButton {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let (Self { down, button }, browser) = (self, step.page.browser);
        check_button(&step.page, button)?;
        let (at, held) = browser.read(|state| (state.hands.pointer, state.hands.button));
        if down == held.is_some() {
            let problem = if down {
                "a button is down already. Release it first."
            } else {
                "no button is down. Press one first."
            };
            return Err(Failure::invalid(problem));
        }
        let press = Press { button: held.unwrap_or(button), ..Press::default() };
        step.begin(None).await?;
        if down {
            drop_selections(&mut step.page).await?;
            browser.update(|state| (state.hands.button, state.modals.drag) = (Some(button), None));
            step.delivered = true;
            step.page
                .send_mouse(vec![press.event(DispatchMouseEventType::MousePressed, at, 1)])
                .await?;
        } else {
            release(step, press, Ok(at)).await?;
        }
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::pressing("click", Subject::Pointer)
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::MouseButton { button: name_of(self.button), down: self.down }])
    }
}

/// Clicks the target, as a part of an action that has begun.
pub async fn click_on(step: &mut Step<'_>, target: &str) -> Result<Element> {
    press_at(step, target, None, Press::default(), false).await
}

/// Clicks the target and nothing else. `alone`: the click is the whole of an action.
async fn press_at(
    step: &mut Step<'_>,
    target: &str,
    offset: Option<Point>,
    press: Press,
    alone: bool,
) -> Result<Element> {
    let deadline = Instant::now() + step.page.action_timeout();
    let mut has_slipped = false;
    loop {
        let (element, point) = step.ready_at(target, Use::Press, offset).await?;
        // What the first press changed belongs to this action too.
        if alone && !has_slipped {
            step.begin(Some(&element.document)).await?;
        }
        match press_checked(step, &element, press.clicks(point), alone).await? {
            Heard::Clicked => return Ok(element),
            Heard::Pressed => {
                step.page.browser.notice(format!(
                    "{} was pressed, and got no click: the page removed, covered or disabled it before the release. Check that it acted.",
                    quote(target, 100)
                ));
                return Ok(element);
            }
            Heard::Slipped if has_slipped => {
                let problem = format!(
                    "{} moves away whenever it is pressed, so it got no click.",
                    quote(target, 100)
                );
                return Err(Failure::new(Code::NotActionable, problem));
            }
            Heard::Slipped => has_slipped = true,
            Heard::Missed if Instant::now() >= deadline => return Err(missed(target)),
            Heard::Missed => {}
        }
        sleep(RETRY_DELAY).await;
    }
}

/// The page swallows a press that would land on anything else.
pub async fn press_checked(
    step: &mut Step<'_>,
    element: &Element,
    events: Vec<DispatchMouseEventParams>,
    last: bool,
) -> Result<Heard> {
    match step.page.call_on::<()>(element, "expectPress").await {
        Err(failure) if failure.code == Code::StaleRef => return Ok(Heard::Missed),
        armed => armed?,
    }
    step.delivered = last;
    step.page.send_mouse(events).await?;
    let heard = match step.page.call(&element.document, "pressResult", Value::Null).await {
        // The press has led away from the document.
        Err(failure) if failure == page_changed() => Heard::Clicked,
        heard => heard?,
    };
    step.delivered &= matches!(heard, Heard::Pressed | Heard::Clicked);
    Ok(heard)
}

pub fn missed(target: &str) -> Failure {
    let problem = format!(
        "{} moves or is covered whenever the pointer reaches it, so it was not pressed.",
        quote(target, 100)
    );
    Failure::new(Code::NotActionable, problem)
}
