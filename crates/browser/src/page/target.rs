//! From a ref or a selector to an element, and from there to a point that reaches it.

use std::time::Duration;

use cloche_protocol::outputs::Rect;
use cloche_protocol::{Advice, Code, Failure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::refs::Element;
use super::scripts::unless_gone;
use super::{Page, refs};
use crate::Result;
use crate::state::Document;
use crate::text::quote;

pub const RETRY_DELAY: Duration = Duration::from_millis(50);
const MAX_QUERY_BYTES: usize = 2000;
/// How long to wait where waiting seldom helps: for a selector that matches nothing, or for a
/// cover that has buttons of its own.
pub const SHORT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Where a frame's content lies in the viewport of the tab.
#[derive(Clone, Copy, Deserialize)]
pub struct Geometry {
    x: f64,
    y: f64,
    scale: f64,
}

/// The numbers of a text such as `10,20`.
pub fn numbers_in<const N: usize>(text: &str) -> Option<[f64; N]> {
    let numbers =
        text.split(',').map(|it| it.trim().parse().ok().filter(|it: &f64| it.is_finite()));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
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
#[derive(Default, Deserialize)]
pub struct Readiness {
    #[serde(default)]
    pub point: Point,
    pub problem: Option<String>,
    #[serde(default)]
    pub lasting: bool,
    /// Where the pointer may bring it out.
    pub hover: Option<Point>,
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

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Selected {
    total: usize,
    any_visible: bool,
    elements: Vec<Facts>,
}

#[derive(Deserialize)]
pub struct Facts {
    r#ref: u64,
    pub tag: String,
    pub text: String,
    pub href: Option<String>,
    pub value: Option<String>,
    pub bbox: Rect,
    pub visible: bool,
}

#[derive(Default)]
pub struct Matches {
    pub total: usize,
    pub any_visible: bool,
    pub elements: Vec<(Element, Facts)>,
}

pub fn check_query(name: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() || text.len() > MAX_QUERY_BYTES {
        return Err(Failure::invalid(format!(
            "{name} has {} bytes. Give 1 to {MAX_QUERY_BYTES}, not all spaces.",
            text.len()
        )));
    }
    Ok(())
}

impl Page<'_> {
    pub async fn select(&mut self, selector: &str, most: usize) -> Result<Matches> {
        check_query("the selector", selector)?;
        let mut matches = Matches::default();
        for document in self.documents().await? {
            let request = json!({ "selector": selector, "most": most - matches.elements.len() });
            let selected: Selected =
                self.look(&document, "query", request).await.or_else(unless_gone)?;
            matches.total += selected.total;
            matches.any_visible |= selected.any_visible;
            let with_element =
                |facts: Facts| (Element { document: document.clone(), number: facts.r#ref }, facts);
            matches.elements.extend(
                selected.elements.into_iter().take(most - matches.elements.len()).map(with_element),
            );
        }
        Ok(matches)
    }

    /// The element of a ref, without asking the page whether it still means the same.
    pub fn by_ref(&self, number: u64) -> Result<Element> {
        let stale = |why: &str| Failure::new(Code::StaleRef, format!("e{number} {why}."));
        let element = self
            .refs
            .element(number)
            .ok_or_else(|| stale("is in no snapshot of this browser. Take a snapshot"))?;
        if !self.is_current(&element.document) {
            return Err(stale("belongs to a page that has gone. Take a new snapshot"));
        }
        let elsewhere = self.browser.read(|state| {
            let tab = &state.tabs.frames.get(&element.document.frame)?.tab;
            state.tabs.open.iter().position(|other| other.id == *tab && *tab != state.tabs.active)
        });
        match elsewhere {
            Some(index) => Err(stale(&format!("is in tab {index}")).advising(Advice::SelectTab)),
            None => Ok(element),
        }
    }

    pub async fn locate(&mut self, target: &str) -> Result<Element> {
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
                    let problem = format!("{selector} matches {total} elements.");
                    return Err(Failure::invalid(problem).advising(Advice::UseRef));
                }
                _ if Instant::now() < deadline => sleep(RETRY_DELAY).await,
                _ => {
                    let problem = format!("no element matches {selector}.");
                    return Err(Failure::new(Code::NotFound, problem).advising(Advice::LookAtPage));
                }
            }
        }
    }

    pub async fn locate_optional(&mut self, target: Option<&str>) -> Result<Option<Element>> {
        match target {
            Some(target) => self.locate(target).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn readiness(
        &mut self,
        element: &Element,
        purpose: Use,
        attempt: u32,
        offset: Option<Point>,
    ) -> Result<Readiness> {
        let request = json!({
            "ref": element.number,
            "attempt": attempt,
            "offset": offset,
            "needsEnabled": purpose == Use::Press,
            "dragging": purpose == Use::Drop,
            "hasFrames": self.has_frames(),
        });
        match purpose {
            Use::Field => return self.call(&element.document, "fieldReady", request).await,
            Use::Focus => return self.call(&element.document, "focusElement", request).await,
            Use::Press | Use::Point | Use::Drop => {}
        }
        let aim: Readiness = self.call(&element.document, "aim", request).await?;
        match (&aim.problem, aim.hover) {
            (None, _) => self.through_frames(&element.document, aim.point).await,
            (_, Some(hover)) => {
                let outer = self.through_frames(&element.document, hover).await?;
                Ok(Readiness { hover: outer.problem.is_none().then_some(outer.point), ..aim })
            }
            _ => Ok(aim),
        }
    }

    /// Carries a point of a document out into the tab's viewport.
    pub async fn through_frames(&mut self, document: &Document, point: Point) -> Result<Readiness> {
        let mut aim = Readiness { point, ..Readiness::default() };
        for owner in self.owners_of(document) {
            if aim.problem.is_none() {
                let request = json!({ "ref": owner.number, "point": aim.point });
                aim = self.call(&owner.document, "throughFrame", request).await?;
            }
        }
        Ok(aim)
    }

    /// The iframe elements around a document, innermost first.
    pub fn owners_of(&self, document: &Document) -> Vec<Element> {
        let owner = |document: &Document| self.refs.owners.get(&document.frame).cloned();
        std::iter::successors(owner(document), |inner| owner(&inner.document)).collect()
    }

    pub async fn geometry(&mut self, document: &Document) -> Result<Geometry> {
        let mut whole = Geometry { x: 0.0, y: 0.0, scale: 1.0 };
        for owner in self.owners_of(document) {
            let outer: Geometry = self.call_on(&owner, "frameGeometry").await?;
            whole = Geometry {
                x: outer.x + whole.x * outer.scale,
                y: outer.y + whole.y * outer.scale,
                scale: whole.scale * outer.scale,
            };
        }
        Ok(whole)
    }

    pub fn point_in_viewport(&self, x: f64, y: f64) -> Result<Point> {
        let (viewport, is_mobile) = self.browser.read(|state| {
            let device = state.binding.as_ref().and_then(|it| it.setup.emulation.device);
            (state.tabs.viewport, device.is_some())
        });
        for (name, value, size) in [("x", x, viewport.width), ("y", y, viewport.height)] {
            // A phone shrinks a wide page, to a quarter at most.
            let size = if is_mobile { 4 * size } else { size };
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
