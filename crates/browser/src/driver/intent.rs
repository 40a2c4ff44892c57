//! What an action is about to touch: the form and the control, by which its writes are judged.

use cloche_policy::risk::Source;
use cloche_protocol::{Command, Effect};
use serde::Deserialize;
use serde_json::{Value, json};

use super::page::unless_gone;
use super::refs::Element;
use super::{Driver, Outcome};
use crate::guard::Claim;
use crate::state::{State, Tab};

const MAX_FRAME_DEPTH: usize = 8;

#[derive(Clone, Default)]
pub struct Intent {
    /// For the approver, such as `click`.
    verb: &'static str,
    acts: bool,
    /// Whether it presses its control, or submits that control's form.
    presses: bool,
    subject: Subject,
}

#[derive(Clone, Default)]
enum Subject {
    #[default]
    Page,
    Target(String),
    Point(f64, f64),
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
    pub fn of(command: &Command) -> Self {
        let target = |target: &Option<String>| target.clone().map(Subject::Target);
        let (verb, presses, subject) = match command {
            Command::Click(click) => {
                let point = click.x.zip(click.y).map(|(x, y)| Subject::Point(x, y));
                ("click", true, target(&click.target).or(point))
            }
            Command::Type(it) => {
                let verb = if it.submit { "type and press Enter" } else { "type" };
                (verb, it.submit, Some(Subject::Target(it.target.clone())))
            }
            Command::PressKey(it) => {
                ("press a key", true, target(&it.target).or(Some(Subject::Focus)))
            }
            Command::SelectOption(it) => {
                ("choose", false, Some(Subject::Target(it.target.clone())))
            }
            Command::Drag(it) => ("drop", true, Some(Subject::Target(it.end_target.clone()))),
            Command::Upload(_) => ("give the page a file", false, None),
            Command::FillForm(_) => ("fill in a form", false, None),
            Command::Navigate(_) => ("open an address", false, None),
            Command::Evaluate(_) => ("run a script", false, None),
            other => (other.method().trim_start_matches("Cloche."), false, None),
        };
        let acts = command.effect() == Effect::Acts;
        Self { verb, acts, presses, subject: subject.unwrap_or_default() }
    }
}

impl Driver {
    pub(super) fn new_claim(&self, state: &State, tab: &Tab) -> Claim {
        let origin = url::Url::parse(&tab.page.url).map(|url| url.origin().ascii_serialization());
        Claim {
            id: uuid::Uuid::new_v4().to_string(),
            tab: tab.id.clone(),
            earlier_tabs: state.tabs.iter().map(|tab| tab.id.clone()).collect(),
            description: self.intent.verb.to_owned(),
            origin: origin.unwrap_or_default(),
            source: Source { label: self.extras.risk, ..Source::default() },
            owns_scripts: self.intent.acts,
            ..Claim::default()
        }
    }

    /// Read before the input is given, since the page may change or leave at once. Costs nothing
    /// under a policy that holds no write.
    pub(super) async fn touched(&mut self) -> Outcome<Option<(String, Source)>> {
        let Intent { verb, presses, subject, .. } = self.intent.clone();
        let (mut document, mut request) = match subject {
            _ if !self.policy.holds_any_write() => return Ok(None),
            Subject::Page => return Ok(None),
            Subject::Target(target) => {
                let Element { document, number } = self.locate(&target).await?;
                (document, json!({ "ref": number }))
            }
            Subject::Point(x, y) => (self.top().await?, json!({ "point": { "x": x, "y": y } })),
            Subject::Focus => (self.top().await?, json!({})),
        };
        for _ in 0..MAX_FRAME_DEPTH {
            request["presses"] = presses.into();
            request["clicks"] = (verb == "click").into();
            let touched: Touched =
                self.call(&document, "inputSource", request).await.or_else(unless_gone)?;
            let Some(number) = touched.frame else {
                let description = format!("{verb}: {}", touched.element);
                let source = Source { label: self.extras.risk, ..touched.source };
                return Ok(Some((description, source)));
            };
            let frame = self.frame_of(&Element { document, number }).await?;
            let Some(inner) = frame.and_then(|frame| frame.document) else { break };
            (document, request) = (inner, json!({ "point": touched.point }));
        }
        Ok(None)
    }
}
