//! From a ref or a selector to an element, and from there to a point that reaches it.

use std::time::Duration;

use cloche_protocol::{Code, Failure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::refs::{self, Element};
use super::{Driver, Outcome};
use crate::state::Document;
use crate::text::quote;

pub const RETRY_DELAY: Duration = Duration::from_millis(50);
/// How long to wait where waiting seldom helps: for a selector that matches nothing, or for a
/// cover that has buttons of its own.
const SHORT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Where a frame's content lies in the viewport of the tab.
#[derive(Clone, Copy, Deserialize)]
pub struct Geometry {
    x: f64,
    y: f64,
    scale: f64,
}

impl Geometry {
    /// In whole pixels.
    pub fn place(self, rect: Rect) -> Rect {
        Rect {
            x: (self.x + rect.x * self.scale).round(),
            y: (self.y + rect.y * self.scale).round(),
            width: (rect.width * self.scale).round(),
            height: (rect.height * self.scale).round(),
        }
    }
}

/// Whether an element can be used now.
#[derive(Deserialize)]
pub struct Readiness {
    #[serde(default)]
    point: Point,
    problem: Option<String>,
    #[serde(default)]
    lasting: bool,
}

/// What the element is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Press,
    Point,
    Drop,
    Field,
    Focus,
}

impl Driver {
    /// The element of a ref, without asking the page whether it still means the same.
    pub(super) fn by_ref(&self, number: u64) -> Outcome<Element> {
        let stale = |why: &str| Failure::new(Code::StaleRef, format!("e{number} {why}."));
        let element = self
            .refs
            .element(number)
            .ok_or_else(|| stale("is in no snapshot of this browser. Take a snapshot"))?;
        if !self.is_current(&element.document) {
            return Err(stale("belongs to a page that has gone. Take a new snapshot"));
        }
        let elsewhere = self.browser.read(|state| {
            let tab = &state.frames.get(&element.document.frame)?.tab;
            state.tabs.iter().position(|other| other.id == *tab && *tab != state.active)
        });
        match elsewhere {
            Some(index) => {
                Err(stale(&format!("is in tab {index}. Select that tab with browser_tabs first")))
            }
            None => Ok(element),
        }
    }

    pub(super) async fn locate(&mut self, target: &str) -> Outcome<Element> {
        let element = self.only_match(target).await?;
        self.note_place(target, &element).await?;
        Ok(element)
    }

    async fn only_match(&mut self, target: &str) -> Outcome<Element> {
        if let Some(number) = refs::parse(target) {
            self.top().await?;
            return self.by_ref(number);
        }
        let deadline = Instant::now() + SHORT_PATIENCE.min(self.action_timeout());
        loop {
            let mut matches = self.select(target, 2).await?;
            let selector = quote(target, 200);
            match (matches.total, matches.elements.pop()) {
                (1, Some((element, _))) => return Ok(element),
                (total @ 2.., _) => {
                    let problem = format!(
                        "{selector} matches {total} elements. Narrow it, or use a ref from browser_find."
                    );
                    return Err(Failure::invalid(problem));
                }
                _ if Instant::now() < deadline => sleep(RETRY_DELAY).await,
                _ => {
                    return Err(Failure::new(
                        Code::NotFound,
                        format!(
                            "no element matches {selector}. Look with browser_snapshot or browser_find."
                        ),
                    ));
                }
            }
        }
    }

    pub(super) async fn locate_optional(
        &mut self,
        target: Option<&str>,
    ) -> Outcome<Option<Element>> {
        match target {
            Some(target) => self.locate(target).await.map(Some),
            None => Ok(None),
        }
    }

    /// Waits until the target can be used, and gives the point for the pointer.
    pub(super) async fn ready(&mut self, target: &str, purpose: Use) -> Outcome<(Element, Point)> {
        let start = Instant::now();
        for attempt in 0_u32.. {
            let element = self.locate(target).await?;
            let (problem, patience) = match self.readiness(&element, purpose, attempt).await {
                Ok(Readiness { point, problem: None, .. }) => return Ok((element, point)),
                Ok(Readiness { problem: Some(problem), lasting, .. }) => {
                    let next =
                        if lasting { "Deal with that first" } else { "Take a snapshot to see why" };
                    let failure = Failure::new(Code::NotActionable, format!("{problem}. {next}."));
                    (failure, if lasting { SHORT_PATIENCE } else { Duration::MAX })
                }
                // A selector means whatever matches it now.
                Err(failure) if failure.code == Code::StaleRef && refs::parse(target).is_none() => {
                    (failure, Duration::MAX)
                }
                Err(failure) => return Err(failure),
            };
            if start.elapsed() >= patience.min(self.action_timeout()) {
                return Err(problem);
            }
            sleep(RETRY_DELAY).await;
        }
        unreachable!("the deadline ends the loop")
    }

    async fn readiness(
        &mut self,
        element: &Element,
        purpose: Use,
        attempt: u32,
    ) -> Outcome<Readiness> {
        let request = json!({
            "ref": element.number,
            "attempt": attempt,
            "needsEnabled": purpose == Use::Press,
            "dragging": purpose == Use::Drop,
            "hasFrames": self.has_frames(),
        });
        match purpose {
            Use::Field => return self.call(&element.document, "fieldReady", request).await,
            Use::Focus => return self.call(&element.document, "focusElement", request).await,
            Use::Press | Use::Point | Use::Drop => {}
        }
        let mut aim: Readiness = self.call(&element.document, "aim", request).await?;
        for owner in self.owners_of(&element.document) {
            if aim.problem.is_none() {
                aim = self
                    .call(
                        &owner.document,
                        "throughFrame",
                        json!({ "ref": owner.number, "point": aim.point }),
                    )
                    .await?;
            }
        }
        Ok(aim)
    }

    /// The iframe elements around a document, innermost first.
    pub(super) fn owners_of(&self, document: &Document) -> Vec<Element> {
        let owner = |document: &Document| self.refs.owners.get(&document.frame).cloned();
        std::iter::successors(owner(document), |inner| owner(&inner.document)).collect()
    }

    pub(super) async fn geometry(&mut self, document: &Document) -> Outcome<Geometry> {
        let mut whole = Geometry { x: 0.0, y: 0.0, scale: 1.0 };
        for owner in self.owners_of(document) {
            let outer: Geometry =
                self.call(&owner.document, "frameGeometry", json!({ "ref": owner.number })).await?;
            whole = Geometry {
                x: outer.x + whole.x * outer.scale,
                y: outer.y + whole.y * outer.scale,
                scale: whole.scale * outer.scale,
            };
        }
        Ok(whole)
    }

    pub(super) fn point_in_viewport(&self, x: f64, y: f64) -> Outcome<Point> {
        let viewport = self.browser.read(|state| state.viewport);
        for (name, value, size) in [("x", x, viewport.width), ("y", y, viewport.height)] {
            if !(0.0..f64::from(size)).contains(&value) {
                return Err(Failure::invalid(format!(
                    "{name} is {value}, outside the viewport. Use 0 to {}.",
                    size - 1
                )));
            }
        }
        Ok(Point { x, y })
    }
}
