//! Which of the catalogue's tools a model may call.

use cloche_protocol::{Failure, clip};
use cloche_tools::{Arguments, Tool};
use serde_json::Value;

/// Those that work on the pages of one session. A new tool is out of reach until it is named here.
const FOR_MODELS: &str = "navigate navigate_back navigate_forward reload scroll wait_for resize \
    tabs snapshot find find_by_vision read query take_screenshot click type fill_form press_key \
    hover select_option drag handle_dialog batch request_human_takeover console_messages \
    network_requests file_upload list_downloads evaluate";

fn is_for_models(short_name: &str) -> bool {
    FOR_MODELS.split(' ').any(|name| name == short_name)
}

/// Of the tools that the session's policy grants, those to tell the model of.
pub(super) fn offered(granted: &[&Tool], takes_pictures: bool) -> Vec<genai::chat::Tool> {
    let is_offered = |tool: &&&Tool| {
        is_for_models(tool.spec.name.trim_start_matches("browser_"))
            && (takes_pictures || tool.spec.name != "browser_take_screenshot")
    };
    let declare = |tool: &&Tool| {
        let mut schema = tool.input_schema.clone();
        if let Some(properties) = schema["properties"].as_object_mut() {
            properties.shift_remove("session_id");
        }
        genai::chat::Tool::new(tool.spec.name)
            .with_description(tool.description)
            .with_schema(schema)
    };
    granted.iter().filter(is_offered).map(declare).collect()
}

/// A model can name any tool, offered or not. What passes here is still up to the policy.
pub(super) fn check(tool: &str, arguments: &Arguments, session_id: &str) -> Result<(), Failure> {
    let no_tool = |name: &str| {
        Failure::invalid(format!(
            "{:?} is not one of your tools. Call one that is.",
            clip(name, 64)
        ))
    };
    if !tool.strip_prefix("browser_").is_some_and(is_for_models) {
        return Err(no_tool(tool));
    }
    let steps = arguments.get("steps").and_then(Value::as_array).into_iter().flatten();
    let mut inner = steps.flat_map(|step| [&step["tool"], &step["name"]]).filter_map(Value::as_str);
    if let Some(name) = inner.find(|name| !is_for_models(name.trim_start_matches("browser_"))) {
        return Err(no_tool(name));
    }
    match arguments.get("session_id").and_then(Value::as_str) {
        Some(other) if !other.is_empty() && other != session_id => {
            Err(Failure::invalid("you work in one session. Leave session_id out."))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use cloche_tools::catalogue;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_name_is_a_tool_of_the_catalogue() {
        let all = Vec::from_iter(catalogue());
        assert_eq!(offered(&all, true).len(), FOR_MODELS.split(' ').count());
    }

    #[test]
    fn no_call_reaches_past_the_pages_of_its_session() {
        let passes =
            |tool, arguments: Value| check(tool, arguments.as_object().unwrap(), "s-1").is_ok();
        assert!(passes(
            "browser_batch",
            json!({ "steps": [{ "tool": "click" }], "session_id": "s-1" })
        ));
        assert!(!passes("browser_batch", json!({ "steps": [{ "name": "get_cookies" }] })));
        assert!(!passes("browser_click", json!({ "session_id": "s-2" })));
        for tool in
            ["browser_create_session", "browser_wait_for_approval", "browser.observe", "click"]
        {
            assert!(!passes(tool, json!({})), "{tool}");
        }
    }
}
