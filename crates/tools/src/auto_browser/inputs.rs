//! Auto Browser's inputs for actions, and the commands that they come to.

use cloche_protocol::commands::{
    Back, Click, Drag, Forward, Hover, Navigate, OptionMatch, PressKey, Reload, Scroll,
    SelectOption, Type, Upload, WaitFor,
};
use cloche_protocol::{Command, Failure};
use cloche_services::inputs;
use serde::{Deserialize, Serialize};

pub(super) const MAX_WAIT_MILLIS: u32 = 50_000;

inputs! {
    Point {
        ..
        selector: String,
        /// A ref
        element_id: String,
        x: f64,
        y: f64,
    }
    TypeInto {
        text: String,
        ..
        selector: String,
        /// A ref
        element_id: String,
        /// Default true
        clear_first: bool,
        /// Hides the text from now on, and leaves the page's changes out of the reply
        sensitive: bool,
    }
    Choose {
        ..
        selector: String,
        /// A ref
        element_id: String,
        value: String,
        label: String,
        index: usize,
    }
    DragDrop {
        ..
        source_selector: String,
        source_x: f64,
        source_y: f64,
        target_selector: String,
        target_x: f64,
        target_y: f64,
    }
    ScrollBy {
        ..
        delta_x: f64,
        /// Default 600
        delta_y: f64,
    }
    Pause { .. wait_ms: u32, }
    Attach {
        /// The name of a staged or downloaded file
        file_path: String,
        ..
        selector: String,
        /// A ref
        element_id: String,
        /// Not used: the policy decides
        #[serde(rename = "approved")]
        _approved: bool,
    }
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

#[derive(Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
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

pub(super) fn execute(Execute { action: asked }: Execute) -> Result<Command, Failure> {
    let Decision {
        selector, element_id, x, y, clear_first, sensitive, value, label, index, ..
    } = asked;
    let given = |name: &str, value: Option<String>| {
        value.ok_or_else(|| Failure::invalid(format!("this action needs action.{name}.")))
    };
    match asked.action {
        Action::Navigate => Ok(Navigate { url: given("url", asked.url)? }.into()),
        Action::Click => click(Point { selector, element_id, x, y }),
        Action::Hover => hover(Point { selector, element_id, x, y }),
        Action::SelectOption => choose(Choose { selector, element_id, value, label, index }),
        Action::Type => {
            let text = given("text", asked.text)?;
            type_into(TypeInto { text, selector, element_id, clear_first, sensitive })
        }
        Action::Press => {
            Ok(PressKey { key: given("key", asked.key)?, ..PressKey::default() }.into())
        }
        Action::Scroll => scroll(ScrollBy { delta_x: asked.delta_x, delta_y: asked.delta_y }),
        Action::Wait => pause(Pause { wait_ms: asked.wait_ms.or(Some(1000)) }),
        Action::Reload => Ok(Reload {}.into()),
        Action::GoBack => Ok(Back {}.into()),
        Action::GoForward => Ok(Forward {}.into()),
        Action::Upload => {
            let file_path = given("file_path", asked.file_path)?;
            attach(Attach { file_path, selector, element_id, _approved: None })
        }
    }
}

pub(super) fn click(point: Point) -> Result<Command, Failure> {
    let Hover { target, x, y } = aim(point)?;
    Ok(Click { target, x, y, ..Click::default() }.into())
}

pub(super) fn hover(point: Point) -> Result<Command, Failure> {
    Ok(aim(point)?.into())
}

fn aim(Point { selector, element_id, x, y }: Point) -> Result<Hover, Failure> {
    match (element_id.or(selector), x, y) {
        (Some(target), ..) => Ok(Hover { target: Some(target), x: None, y: None }),
        (None, Some(_), Some(_)) => Ok(Hover { target: None, x, y }),
        _ => Err(Failure::invalid("give element_id, selector, or x and y.")),
    }
}

pub(super) fn type_into(asked: TypeInto) -> Result<Command, Failure> {
    let target = target(asked.element_id, asked.selector)?;
    let append = asked.clear_first == Some(false);
    let sensitive = asked.sensitive == Some(true);
    Ok(Type { target, text: asked.text, append, sensitive, ..Type::default() }.into())
}

pub(super) fn choose(asked: Choose) -> Result<Command, Failure> {
    let (values, by, index) = match (asked.value, asked.label, asked.index) {
        (Some(value), ..) => (vec![value], OptionMatch::Value, None),
        (None, Some(label), _) => (vec![label], OptionMatch::Label, None),
        (None, None, Some(index)) => (Vec::new(), OptionMatch::Any, Some(index)),
        (None, None, None) => return Err(Failure::invalid("give value, label or index.")),
    };
    Ok(SelectOption { target: target(asked.element_id, asked.selector)?, values, index, by }.into())
}

pub(super) fn drag(asked: DragDrop) -> Result<Command, Failure> {
    let end = |name: &str, selector: Option<String>, x: Option<f64>, y: Option<f64>| {
        let target = selector.or(x.zip(y).map(|(x, y)| format!("{x},{y}")));
        target.ok_or_else(|| {
            Failure::invalid(format!("give {name}_selector, or {name}_x and {name}_y."))
        })
    };
    let start_target = end("source", asked.source_selector, asked.source_x, asked.source_y)?;
    let end_target = end("target", asked.target_selector, asked.target_x, asked.target_y)?;
    Ok(Drag { start_target, end_target, path: Vec::new() }.into())
}

pub(super) fn scroll(ScrollBy { delta_x, delta_y }: ScrollBy) -> Result<Command, Failure> {
    Ok(Scroll { target: None, delta_x, delta_y: delta_y.or(Some(600.0)) }.into())
}

pub(super) fn pause(Pause { wait_ms }: Pause) -> Result<Command, Failure> {
    let millis = wait_ms.unwrap_or_default();
    if millis > MAX_WAIT_MILLIS {
        return Err(Failure::invalid(format!("wait_ms is {millis}. Use 0 to {MAX_WAIT_MILLIS}.")));
    }
    Ok(WaitFor { time: Some(f64::from(millis) / 1000.0), ..WaitFor::default() }.into())
}

pub(super) fn attach(asked: Attach) -> Result<Command, Failure> {
    Ok(Upload { paths: vec![asked.file_path], target: asked.element_id.or(asked.selector) }.into())
}

/// Auto Browser names an element by either of two fields.
fn target(element_id: Option<String>, selector: Option<String>) -> Result<String, Failure> {
    element_id.or(selector).ok_or_else(|| Failure::invalid("give element_id or selector."))
}
