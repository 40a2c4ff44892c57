//! Several page tools in one call.

use cloche_protocol::commands::Batch;
use cloche_protocol::{Command, Effect, Failure};

use super::{execute, find};
use crate::arguments::inputs;
use crate::tool::Request;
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
    let description = "Run page tools in order, in one call. Stops at the first failure.";
    vec![Tool::new("browser_batch", description, Effect::Acts, batch).form(execute::form())]
}

fn batch(Steps { steps }: Steps) -> Result<Request, Failure> {
    let commands = steps.into_iter().enumerate().map(|(index, step)| {
        command(step).map_err(|failure| {
            Failure::invalid(format!("steps[{index}]: {} No step was run.", failure.message))
        })
    });
    Ok(Batch { steps: commands.collect::<Result<_, _>>()? }.into())
}

fn command(Step { tool, arguments }: Step) -> Result<Command, Failure> {
    let (tool, _) = find(&format!("browser_{}", tool.strip_prefix("browser_").unwrap_or(&tool)))?;
    match tool.parse(arguments.unwrap_or_default())? {
        Request::Page(command) => Ok(command),
        _ => Err(Failure::invalid(format!("{} is no page tool. Call it by itself.", tool.name))),
    }
}
