//! Tools that give a page input.

use cloche_protocol::commands::{
    Batch, Click, Drag, FillForm, HandleDialog, Hover, PressKey, SelectOption, Type,
};
use cloche_protocol::{Command, Effect, Failure};
use cloche_services::inputs;
use serde_json::{Value, json};

use crate::arguments::{accept_playwright, as_text, ignore};
use crate::tools::no_tool;
use crate::{Arguments, Tool};

inputs! {
    Steps { steps: Vec<Step>, }
    Step {
        /// Such as browser_click
        #[serde(alias = "name")]
        tool: String,
        ..
        #[serde(alias = "args")]
        arguments: Arguments,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let clicking = "Click target, x,y, or x,y within target. Returns what changed.";
    let batching = "Run page tools in order, in one call. Stops at the first failure.";
    vec![
        explaining_risk(Tool::page::<Click>("browser_click", clicking).may_write()),
        Tool::page::<Type>("browser_type", "Replace a field's text.")
            .may_write()
            .adapting(|arguments| arguments.get_mut("text").into_iter().for_each(as_text)),
        Tool::page::<FillForm>("browser_fill_form", "Fill several fields.")
            .may_write()
            .adapting(plain_fields),
        Tool::page::<PressKey>("browser_press_key", "Press a key.").may_write(),
        Tool::page::<Hover>("browser_hover", "Hover over target, or x,y."),
        Tool::page::<SelectOption>("browser_select_option", "Choose in a select.")
            .may_write()
            .adapting(|arguments| {
                let values = arguments.get_mut("values").and_then(Value::as_array_mut);
                values.into_iter().flatten().for_each(as_text);
            }),
        Tool::page::<Drag>("browser_drag", "Drag and drop. Either end may be x,y.").may_write(),
        Tool::page::<HandleDialog>("browser_handle_dialog", "Answer the open dialog.")
            .may_write()
            .counts_as(Effect::Acts),
        Tool::command("browser_batch", batching, Effect::Acts, batch).may_write(),
    ]
}

/// The values of `risk` are spelt out on one tool only.
fn explaining_risk(mut tool: Tool) -> Tool {
    let risk = &mut tool.input_schema["properties"]["risk"];
    risk["enum"] = json!(["write", "post", "upload", "account_change", "destructive", "payment"]);
    risk["description"] = "What it does, if more than reading. Only adds approvals".into();
    tool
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

fn batch(Steps { steps }: Steps) -> Result<Command, Failure> {
    let commands = steps.into_iter().enumerate().map(|(index, step)| {
        command(step).map_err(|failure| {
            Failure::invalid(format!("steps[{index}]: {} No step was run.", failure.message))
        })
    });
    Ok(Batch { steps: commands.collect::<Result<_, _>>()? }.into())
}

fn command(Step { tool, arguments }: Step) -> Result<Command, Failure> {
    let name = format!("browser_{}", tool.strip_prefix("browser_").unwrap_or(&tool));
    let command =
        super::find(&name).ok_or_else(|| no_tool(&name))?.to_command(arguments.unwrap_or_default());
    command
        .ok_or_else(|| Failure::invalid(format!("{name} is no page tool. Call it by itself.")))?
}
