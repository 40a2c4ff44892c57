//! Snapshots: each document's outline, with those of its frames set into it, within one budget.

use cloche_guard::{ConnectError, push_bounded};
use cloche_protocol::outputs::Rect;
use cloche_protocol::{Advice, Code};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use super::refs::Element;
use super::scripts::page_changed;
use crate::Result;
use crate::state::Document;
use crate::text::ANSWER_BYTES;

const MAX_FRAME_DEPTH: usize = 8;
/// A frame that would get less is named, and not shown.
const MIN_FRAME_BYTES: usize = 400;
const FRAME_NOTE_BYTES: usize = 50;
const MAX_SHOWN_MENUS: usize = 20;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// What is in view, and then what follows it.
    Page,
    View,
    /// The view, as an action begins and ends.
    Before,
    After,
}

#[derive(Clone, Copy, Serialize)]
pub struct Scope {
    pub extent: Extent,
    pub bytes: usize,
    pub indent: usize,
    pub target: Option<u64>,
    pub cursor: Option<u64>,
    /// Whether to list the controls too.
    pub controls: bool,
    /// Whether a menu that an earlier page has shown takes one line.
    #[serde(skip)]
    pub folds_menus: bool,
    #[serde(skip)]
    pub frame_depth: usize,
}

impl Scope {
    pub fn of(extent: Extent) -> Self {
        Self {
            extent,
            bytes: ANSWER_BYTES,
            indent: 0,
            target: None,
            cursor: None,
            controls: false,
            folds_menus: false,
            frame_depth: 0,
        }
    }
}

#[derive(Default, Deserialize)]
pub struct Outline {
    pub lines: Vec<String>,
    pub controls: Vec<Control>,
    complete: bool,
    frames: Vec<FrameLine>,
    /// Their fingerprints.
    #[serde(default)]
    menus: Vec<i32>,
    /// During an action, besides what its lines show.
    #[serde(default)]
    pub happened: Vec<String>,
    /// More of that, for a reply that would otherwise say that nothing changed.
    #[serde(default)]
    pub details: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Control {
    pub r#ref: u64,
    pub role: String,
    pub label: String,
    pub href: Option<String>,
    /// In the viewport of the tab.
    pub bbox: Rect,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameLine {
    line: usize,
    r#ref: u64,
    in_view: bool,
    indent: usize,
}

impl Outline {
    fn bytes(&self) -> usize {
        self.lines.iter().map(|line| line.len() + 1).sum()
    }

    fn note(indent: usize, note: &str) -> Self {
        Self {
            lines: vec![format!("{}- ({note})", "  ".repeat(indent.min(24)))],
            complete: true,
            ..Self::default()
        }
    }

    pub fn text(&self) -> String {
        match self.lines.join("\n") {
            lines if lines.is_empty() => "(The page shows nothing.)".to_owned(),
            lines if self.complete => lines,
            lines => lines + "\nEach \"more\" line stands for what was left out.",
        }
    }

    /// How to go on, if something was left out.
    pub fn advice(&self) -> Option<Advice> {
        (!self.complete && !self.lines.is_empty()).then_some(Advice::ContinueSnapshot)
    }
}

/// Of whichever document the tab shows, even if that changes during the call.
pub async fn outline_of_tab(page: &mut Page<'_>, scope: Scope) -> Result<Outline> {
    let top = page.top().await?;
    match take_outline(page, &top, scope).await {
        Err(failure) if failure == page_changed() => {
            let top = page.top().await?;
            take_outline(page, &top, scope).await
        }
        outline => outline,
    }
}

pub async fn take_outline(
    page: &mut Page<'_>,
    document: &Document,
    scope: Scope,
) -> Result<Outline> {
    let mut request = json!(scope);
    request["knownMenus"] =
        if scope.folds_menus { json!(page.refs.shown_menus) } else { json!([]) };
    let mut outline: Outline = page.look(document, "snapshot", request.clone()).await?;
    for menu in outline.menus.drain(..).take(MAX_SHOWN_MENUS) {
        page.refs.shown_menus.retain(|other| *other != menu);
        push_bounded(&mut page.refs.shown_menus, menu, MAX_SHOWN_MENUS);
    }
    if !outline.controls.is_empty() {
        let geometry = page.geometry(document).await?;
        outline.controls.iter_mut().for_each(|control| control.bbox = geometry.place(control.bbox));
    }
    if outline.frames.is_empty() {
        return Ok(outline);
    }
    // Frames get what their parent leaves, and those in view get half of the budget at least.
    let left = scope.bytes.saturating_sub(outline.bytes());
    let mut frames = outline.frames.clone();
    frames.sort_by_key(|frame| !frame.in_view);
    let mut room = if frames[0].in_view { left.max(scope.bytes / 2) } else { left };
    let mut inner = Vec::new();
    for (done, frame) in frames.iter().enumerate() {
        let peers = frames[done..].iter().filter(|other| other.in_view == frame.in_view).count();
        let bytes = (room / peers).max(room.min(2 * MIN_FRAME_BYTES));
        let scope = Scope {
            bytes,
            indent: frame.indent,
            target: None,
            cursor: None,
            frame_depth: scope.frame_depth + 1,
            ..scope
        };
        let shown = Box::pin(frame_outline(
            page,
            &Element { document: document.clone(), number: frame.r#ref },
            scope,
        ))
        .await?;
        room = room.saturating_sub(shown.bytes());
        inner.push((frame.r#ref, shown));
    }
    let used: usize = inner.iter().map(|(_, shown)| shown.bytes()).sum();
    if used > left && scope.extent == Extent::Page {
        request["bytes"] = scope.bytes.saturating_sub(used).max(FRAME_NOTE_BYTES).into();
        let controls = outline.controls;
        outline = Outline { controls, ..page.call(document, "snapshot", request).await? };
    }
    for frame in std::mem::take(&mut outline.frames).into_iter().rev() {
        if let Some(at) = inner.iter().position(|(number, _)| *number == frame.r#ref) {
            let (_, shown) = inner.swap_remove(at);
            let after = (frame.line + 1).min(outline.lines.len());
            outline.lines.splice(after..after, shown.lines);
            outline.controls.extend(shown.controls);
            outline.happened.extend(shown.happened);
            outline.details.extend(shown.details);
            outline.complete &= shown.complete;
        }
    }
    Ok(outline)
}

async fn frame_outline(page: &mut Page<'_>, element: &Element, scope: Scope) -> Result<Outline> {
    let note = |text| Ok(Outline::note(scope.indent, text));
    if scope.bytes < MIN_FRAME_BYTES || scope.frame_depth > MAX_FRAME_DEPTH {
        return note("left out: snapshot this ref");
    }
    let Ok(Some(frame)) = page.frame_of(element).await else { return note("not loaded") };
    if let Some(url) = &frame.unreachable {
        let blocked = matches!(
            page.browser.read(|state| state.network.connect_error(url)),
            Some(ConnectError::Blocked(_))
        );
        return note(if blocked { "blocked by policy" } else { "failed to load" });
    }
    let Some(document) = frame.document else { return note("not loaded") };
    match take_outline(page, &document, scope).await {
        Err(failure) if failure.code != Code::SessionFailed => note("does not answer"),
        outline => outline,
    }
}
