//! The mouse and the keyboard step by step, under Playwright MCP's names, and the selection.

use cloche_protocol::commands::{
    Button, Click, Drag, HoldKey, Hover, MouseButton, ReadSelection, SelectText, Wheel,
};
use cloche_protocol::{Command, Effect, Failure};
use cloche_services::inputs;
use serde::Deserialize;

use crate::Tool;
use crate::arguments::ignore;

inputs! {
    At { x: f64, y: f64, }
    Pressed { .. button: Button, }
    Key { key: String, }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Stroke {
    start_x: f64,
    start_y: f64,
    end_x: f64,
    end_y: f64,
}

pub(super) fn tools() -> Vec<Tool> {
    let moving = "Move the pointer to x,y, with any button that is down.";
    let selecting = "Select text by its words, from text to through, or all of a target's.";
    let all = [
        Tool::command("browser_mouse_move_xy", moving, Effect::Moves, move_to),
        Tool::page::<Click>("browser_mouse_click_xy", "Click at x,y.")
            .hiding(&["target", "doubleClick"])
            .adapting(|arguments| ignore(arguments, &["delay"]))
            .may_write(),
        Tool::command(
            "browser_mouse_drag_xy",
            "Drag from one point to another.",
            Effect::Acts,
            drag,
        )
        .may_write(),
        Tool::command(
            "browser_mouse_down",
            "Press a button at the pointer.",
            Effect::Acts,
            button::<true>,
        )
        .may_write(),
        Tool::command("browser_mouse_up", "Release that button.", Effect::Acts, button::<false>)
            .may_write(),
        Tool::page::<Wheel>("browser_mouse_wheel", "Turn the wheel, at the pointer or at x,y."),
        Tool::command(
            "browser_keydown",
            "Hold a key down, for later keys and clicks.",
            Effect::Acts,
            key::<true>,
        )
        .may_write(),
        Tool::command("browser_keyup", "Release that key.", Effect::Acts, key::<false>).may_write(),
        Tool::page::<SelectText>("browser_select_text", selecting),
        Tool::page::<ReadSelection>("browser_read_selection", "The text that is selected."),
    ];
    all.map(Tool::full).into()
}

fn move_to(At { x, y }: At) -> Result<Command, Failure> {
    Ok(Hover { target: None, x: Some(x), y: Some(y) }.into())
}

fn drag(Stroke { start_x, start_y, end_x, end_y }: Stroke) -> Result<Command, Failure> {
    let (start_target, end_target) = (format!("{start_x},{start_y}"), format!("{end_x},{end_y}"));
    Ok(Drag { start_target, end_target, path: Vec::new() }.into())
}

fn button<const DOWN: bool>(Pressed { button }: Pressed) -> Result<Command, Failure> {
    Ok(MouseButton { down: DOWN, button: button.unwrap_or_default() }.into())
}

fn key<const DOWN: bool>(Key { key }: Key) -> Result<Command, Failure> {
    Ok(HoldKey { key, down: DOWN }.into())
}
