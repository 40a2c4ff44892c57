//! Every tool, by family. A model reads the descriptions in every conversation: keep them short.

mod acting;
mod batch;
mod execute;
mod files;
mod logs;
mod navigation;
mod seeing;
mod sessions;
mod state;

use std::sync::LazyLock;

use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use crate::outcome::Outcome;
use crate::{Form, Tool};

pub fn catalogue() -> &'static [Tool] {
    static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        let families = [
            navigation::tools(),
            seeing::tools(),
            acting::tools(),
            batch::tools(),
            logs::tools(),
            files::tools(),
            state::tools(),
            sessions::tools(),
        ];
        families.into_iter().flatten().collect()
    });
    &ALL
}

/// The tool of this name, or the tool and the form of this alias.
pub(crate) fn find(name: &str) -> Result<(&'static Tool, Option<&'static Form>), Failure> {
    let found = catalogue().iter().find_map(|tool| {
        let form = tool.forms.iter().find(|form| form.alias == Some(name));
        (tool.name == name || form.is_some()).then_some((tool, form))
    });
    found.ok_or_else(|| {
        let shown: String = name.chars().take(64).collect();
        Failure::new(Code::NotFound, format!("there is no tool {shown:?}. List the tools."))
    })
}

/// The JSON reply to every action.
fn acted(action: &str, outcome: &Outcome) -> Value {
    outcome.json(json!({ "action": action, "after": outcome.reply.page }))
}

/// Auto Browser names an element by either of two fields.
fn target(element_id: Option<String>, selector: Option<String>) -> Result<String, Failure> {
    element_id.or(selector).ok_or_else(|| Failure::invalid("give element_id or selector."))
}
