//! Tools that give a page input.

use cloche_protocol::commands::{
    Click, Drag, FillForm, HandleDialog, Hover, OptionMatch, PressKey, SelectOption, Type,
};
use cloche_protocol::{Effect, Failure};
use serde_json::{Value, json};

use super::{acted, target};
use crate::arguments::{accept_playwright, as_text, ignore, inputs};
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::{Arguments, Form, Tool};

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
}

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::page::<Click>(
            "browser_click",
            "Click target (a ref or a unique CSS selector), or x,y. Returns what changed.",
        )
        .form(
            Form::new(click, |_, done| acted("click", done))
                .route("POST /sessions/{id}/actions/click", "Click an element or a point"),
        ),
        Tool::page::<Type>("browser_type", "Replace a field's text.")
            .adapting(|arguments| arguments.get_mut("text").into_iter().for_each(as_text))
            .form(Form::new(type_into, typed).route("POST /sessions/{id}/actions/type", "Type")),
        Tool::page::<FillForm>("browser_fill_form", "Fill several fields.").adapting(plain_fields),
        Tool::page::<PressKey>("browser_press_key", "Press a key.").form(
            Form::new(|press: PressKey| Ok(press.into()), |_, done| acted("press", done))
                .route("POST /sessions/{id}/actions/press", "Press a key"),
        ),
        Tool::page::<Hover>("browser_hover", "Hover over target, or x,y.").form(
            Form::new(hover, |_, done| acted("hover", done))
                .route("POST /sessions/{id}/actions/hover", "Hover over an element or a point"),
        ),
        Tool::page::<SelectOption>("browser_select_option", "Choose in a select.")
            .adapting(|arguments| {
                let values = arguments.get_mut("values").and_then(Value::as_array_mut);
                values.into_iter().flatten().for_each(as_text);
            })
            .form(
                Form::new(choose, |_, done| acted("select_option", done))
                    .route("POST /sessions/{id}/actions/select-option", "Choose in a select"),
            ),
        Tool::page::<Drag>("browser_drag", "Drag and drop. Either end may be x,y.")
            .form(Form::new(drag, |_, done| acted("drag_drop", done)).alias("browser.drag_drop")),
        Tool::page::<HandleDialog>("browser_handle_dialog", "Answer the open dialog.")
            .counts_as(Effect::Acts)
            .form(
                Form::new(|it: HandleDialog| Ok(it.into()), |_, done| acted("dialog", done))
                    .route("POST /sessions/{id}/actions/dialog", "Answer the open dialog"),
            ),
    ]
}

/// Playwright MCP has the caller name each field and its kind. Here the element says both.
fn plain_fields(arguments: &mut Arguments) {
    let fields = arguments.get_mut("fields").and_then(Value::as_array_mut);
    for field in fields.into_iter().flatten().filter_map(Value::as_object_mut) {
        accept_playwright(field);
        ignore(field, &["name", "type"]);
        field.get_mut("value").into_iter().for_each(as_text);
    }
}

pub(super) fn click(point: Point) -> Result<Request, Failure> {
    let Hover { target, x, y } = aim(point)?;
    Ok(Click { target, x, y, ..Click::default() }.into())
}

pub(super) fn hover(point: Point) -> Result<Request, Failure> {
    Ok(aim(point)?.into())
}

fn aim(Point { selector, element_id, x, y }: Point) -> Result<Hover, Failure> {
    match (element_id.or(selector), x, y) {
        (Some(target), ..) => Ok(Hover { target: Some(target), x: None, y: None }),
        (None, Some(_), Some(_)) => Ok(Hover { target: None, x, y }),
        _ => Err(Failure::invalid("give element_id, selector, or x and y.")),
    }
}

pub(super) fn type_into(asked: TypeInto) -> Result<Request, Failure> {
    let target = target(asked.element_id, asked.selector)?;
    let append = asked.clear_first == Some(false);
    let sensitive = asked.sensitive == Some(true);
    Ok(Type { target, text: asked.text, append, sensitive, ..Type::default() }.into())
}

pub(super) fn typed(asked: &Arguments, done: &Outcome) -> Value {
    let mut reply = acted("type", done);
    if asked.get("sensitive") == Some(&json!(true))
        && let Some(fields) = reply.as_object_mut()
    {
        ignore(fields, &["changes", "snapshot"]);
    }
    reply
}

pub(super) fn choose(asked: Choose) -> Result<Request, Failure> {
    let (values, by, index) = match (asked.value, asked.label, asked.index) {
        (Some(value), ..) => (vec![value], OptionMatch::Value, None),
        (None, Some(label), _) => (vec![label], OptionMatch::Label, None),
        (None, None, Some(index)) => (Vec::new(), OptionMatch::Any, Some(index)),
        (None, None, None) => return Err(Failure::invalid("give value, label or index.")),
    };
    Ok(SelectOption { target: target(asked.element_id, asked.selector)?, values, index, by }.into())
}

fn drag(asked: DragDrop) -> Result<Request, Failure> {
    let end = |name: &str, selector: Option<String>, x: Option<f64>, y: Option<f64>| {
        let target = selector.or(x.zip(y).map(|(x, y)| format!("{x},{y}")));
        target.ok_or_else(|| {
            Failure::invalid(format!("give {name}_selector, or {name}_x and {name}_y."))
        })
    };
    let start_target = end("source", asked.source_selector, asked.source_x, asked.source_y)?;
    let end_target = end("target", asked.target_selector, asked.target_x, asked.target_y)?;
    Ok(Drag { start_target, end_target }.into())
}
