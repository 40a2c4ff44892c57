//! Every tool, by family. A model reads the descriptions in every conversation: keep them short.

mod acting;
mod approvals;
mod batch;
mod diagnostics;
mod execute;
mod files;
mod lighthouse;
mod logins;
mod logs;
mod navigation;
mod people;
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
            crate::vision::tools(),
            acting::tools(),
            batch::tools(),
            approvals::tools(),
            people::tools(),
            logs::tools(),
            files::tools(),
            state::tools(),
            diagnostics::tools(),
            lighthouse::tools(),
            sessions::tools(),
            logins::tools(),
            crate::export::tools(),
            crate::sites::tools(),
        ];
        families.into_iter().flatten().map(labelled).collect()
    });
    &ALL
}

/// The tools whose action can cause a write list `risk`. Its values are spelt out once.
fn labelled(tool: Tool) -> Tool {
    let can_write = "navigate reload click type fill_form press_key select_option drag \
        handle_dialog batch file_upload evaluate";
    let name = tool.name.trim_start_matches("browser_");
    let mut tool = if can_write.split(' ').any(|it| it == name) { tool.labelled() } else { tool };
    if name == "click" {
        let risk = &mut tool.input_schema["properties"]["risk"];
        risk["enum"] =
            json!(["write", "post", "upload", "account_change", "destructive", "payment"]);
        risk["description"] = "What it does, if more than reading. Only adds approvals".into();
    }
    tool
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
pub(crate) fn acted(action: &str, outcome: &Outcome) -> Value {
    outcome.json(json!({ "action": action, "after": outcome.reply.page }))
}

/// Auto Browser names an element by either of two fields.
fn target(element_id: Option<String>, selector: Option<String>) -> Result<String, Failure> {
    element_id.or(selector).ok_or_else(|| Failure::invalid("give element_id or selector."))
}
