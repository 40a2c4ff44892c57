//! The `SKILL.md` that teaches an agent `cloche call`.

use cloche_tools::{Profile, Tool, catalogue};

use crate::arguments::{short_name, usage};

const HEAD: &str = include_str!("skill.md");

pub fn skill() -> String {
    let (usual, others): (Vec<_>, Vec<_>) =
        catalogue().iter().partition(|tool| tool.profile == Profile::Default);
    let line = |tool: &Tool| {
        let grant =
            tool.spec.grant.map(|it| format!(" Needs the grant {it:?}.")).unwrap_or_default();
        format!("- `{}`: {}{grant}\n", usage(tool), tool.description.replace("browser_", ""))
    };
    let usual = String::from_iter(usual.into_iter().map(line));
    let others = Vec::from_iter(others.into_iter().map(short_name)).join(", ");
    format!("{HEAD}\n{usual}\nMore, each with `cloche call TOOL --help`: {others}.")
}
