//! Auto Browser's one form for every action.

use cloche_protocol::Failure;
use cloche_protocol::commands::{Back, Forward, Navigate, PressKey, Reload};
use serde::Deserialize;
use serde_json::Value;

use super::acted;
use super::acting::{self, Choose, Point, TypeInto};
use super::files::{self, Attach};
use super::navigation::{self, Pause, ScrollBy};
use crate::Form;
use crate::arguments::inputs;
use crate::tool::Request;

inputs! {
    Execute { action: Decision, }
    Decision {
        action: Action,
        ..
        url: String,
        selector: String,
        element_id: String,
        x: f64,
        y: f64,
        text: String,
        clear_first: bool,
        sensitive: bool,
        key: String,
        value: String,
        label: String,
        index: usize,
        delta_x: f64,
        delta_y: f64,
        wait_ms: u32,
        file_path: String,
        /// Not used
        #[serde(rename = "reason")]
        _reason: String,
        /// Not used
        #[serde(rename = "confidence")]
        _confidence: f64,
        /// The same as risk. It can only add to what needs approval
        #[serde(rename = "risk_category")]
        _risk_category: String,
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Navigate,
    Click,
    Hover,
    SelectOption,
    Type,
    Press,
    Scroll,
    Wait,
    Reload,
    GoBack,
    GoForward,
    Upload,
}

pub(super) fn form() -> Form {
    Form::new(execute, |asked, done| {
        let decision = asked.get("action").and_then(Value::as_object).cloned().unwrap_or_default();
        match decision.get("action").and_then(Value::as_str).unwrap_or_default() {
            "type" => acting::typed(&decision, done),
            action => acted(action, done),
        }
    })
    .route("POST /sessions/{id}/actions/execute", "Run the action that the body names")
    .alias("browser.execute_action")
}

fn execute(Execute { action: asked }: Execute) -> Result<Request, Failure> {
    let Decision {
        selector, element_id, x, y, clear_first, sensitive, value, label, index, ..
    } = asked;
    let given = |name: &str, value: Option<String>| {
        value.ok_or_else(|| Failure::invalid(format!("this action needs action.{name}.")))
    };
    match asked.action {
        Action::Navigate => Ok(Navigate { url: given("url", asked.url)? }.into()),
        Action::Click => acting::click(Point { selector, element_id, x, y }),
        Action::Hover => acting::hover(Point { selector, element_id, x, y }),
        Action::SelectOption => {
            acting::choose(Choose { selector, element_id, value, label, index })
        }
        Action::Type => {
            let text = given("text", asked.text)?;
            acting::type_into(TypeInto { text, selector, element_id, clear_first, sensitive })
        }
        Action::Press => Ok(PressKey { key: given("key", asked.key)?, target: None }.into()),
        Action::Scroll => {
            navigation::scroll(ScrollBy { delta_x: asked.delta_x, delta_y: asked.delta_y })
        }
        Action::Wait => navigation::pause(Pause { wait_ms: asked.wait_ms.or(Some(1000)) }),
        Action::Reload => Ok(Reload {}.into()),
        Action::GoBack => Ok(Back {}.into()),
        Action::GoForward => Ok(Forward {}.into()),
        Action::Upload => {
            let file_path = given("file_path", asked.file_path)?;
            files::attach(Attach { file_path, selector, element_id, _approved: None })
        }
    }
}
