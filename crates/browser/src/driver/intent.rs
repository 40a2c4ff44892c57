//! What an action is about to touch: the form and the control, by which its writes are judged.

use cloche_guard::AgentAction;
use cloche_policy::risk::Source;
use cloche_protocol::commands::HandleDialog;
use serde::Deserialize;
use serde_json::{Value, json};

use super::step::Step;
use crate::Result;
use crate::page::{Element, unless_gone};
use crate::state::{Tab, Tabs};

const MAX_FRAME_DEPTH: usize = 8;

#[derive(Clone, Default)]
pub struct Intent {
    /// For the approver. The default is the command's name.
    pub verb: &'static str,
    pub subject: Subject,
    /// Whether it presses its control, or submits that control's form.
    pub presses: bool,
    /// Whether its targets stand for fields, as a label does.
    pub fills_fields: bool,
    pub kind: StepKind,
}

/// How a step differs from the usual, in what ends it and in what is recorded of it.
#[derive(Clone, Default, PartialEq)]
pub enum StepKind {
    #[default]
    Plain,
    /// It reads only our own state.
    Log,
    /// The same, and it shows nothing that a person types.
    Status,
    /// It leaves the page, whatever dialogs that opens.
    Leave,
    /// It can be cancelled while it runs.
    Wait,
    /// It may itself be waiting on a held write.
    Script,
    Answer(HandleDialog),
    /// It sends this held write.
    Release(String),
}

impl StepKind {
    pub fn needs_no_page(&self) -> bool {
        matches!(self, Self::Log | Self::Status)
    }
}

#[derive(Clone, Default)]
pub enum Subject {
    #[default]
    Page,
    Target(String),
    Point(f64, f64),
    /// Wherever the pointer is.
    Pointer,
    Focus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Touched {
    element: String,
    source: Source,
    /// In place of the others, when the point or the focus is within a frame.
    frame: Option<u64>,
    point: Value,
}

impl Intent {
    pub fn pressing(verb: &'static str, subject: Subject) -> Self {
        Self { verb, subject, presses: true, ..Self::default() }
    }

    pub fn filling(verb: &'static str, subject: Subject) -> Self {
        Self { verb, subject, fills_fields: true, ..Self::default() }
    }

    /// Whether the page gets text of the agent's own, and not only a choice among its controls.
    pub fn may_write_text(&self) -> bool {
        self.verb != "click" && self.verb != "drag"
    }

    pub fn of_kind(kind: StepKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Step<'_> {
    pub fn new_action(&self, tabs: &Tabs, tab: &Tab) -> AgentAction {
        let origin = url::Url::parse(&tab.page.url).map(|url| url.origin().ascii_serialization());
        AgentAction {
            id: uuid::Uuid::new_v4().to_string(),
            tab: tab.id.clone(),
            earlier_tabs: tabs.open.iter().map(|tab| tab.id.clone()).collect(),
            description: self.intent.verb.to_owned(),
            origin: origin.unwrap_or_default(),
            source: Source { label: self.extras.risk, ..Source::default() },
            owns_scripts: self.gives_input,
            ..AgentAction::default()
        }
    }

    /// Read before the input is given, since the page may change or leave at once. Costs nothing
    /// under a policy that judges no write.
    pub async fn touched(&mut self) -> Result<Option<(String, Source)>> {
        let Intent { verb, presses, subject, .. } = self.intent.clone();
        let (mut document, mut request) = match subject {
            _ if !self.page.policy.judges_writes() => return Ok(None),
            Subject::Page => return Ok(None),
            Subject::Target(target) => {
                let Element { document, number } = self.locate(&target).await?;
                (document, json!({ "ref": number }))
            }
            Subject::Point(x, y) => {
                (self.page.top().await?, json!({ "point": { "x": x, "y": y } }))
            }
            Subject::Pointer => {
                let point = self.page.browser.read(|state| state.hands.pointer);
                (self.page.top().await?, json!({ "point": point }))
            }
            Subject::Focus => (self.page.top().await?, json!({})),
        };
        for _ in 0..MAX_FRAME_DEPTH {
            self.check_document(Some(&document))?;
            request["presses"] = presses.into();
            request["types"] = self.intent.fills_fields.into();
            request["clicks"] = (verb == "click").into();
            let touched: Touched =
                self.page.call(&document, "inputSource", request).await.or_else(unless_gone)?;
            let Some(number) = touched.frame else {
                let description = format!("{verb}: {}", touched.element);
                let source = Source { label: self.extras.risk, ..touched.source };
                return Ok(Some((description, source)));
            };
            let frame = self.page.frame_of(&Element { document, number }).await?;
            let Some(inner) = frame.and_then(|frame| frame.document) else { break };
            (document, request) = (inner, json!({ "point": touched.point }));
        }
        Ok(None)
    }
}
