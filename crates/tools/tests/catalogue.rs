//! What every declaration must keep to, and the reference page that is made from them.

#![allow(clippy::unwrap_used, reason = "tests")]

use std::collections::HashSet;
use std::fmt::Write;

use cloche_protocol::Effect;
use cloche_tools::{Form, Profile, Tool, catalogue};
use serde_json::Value;

const MARKER: &str =
    "<!-- The rest is generated: CLOCHE_UPDATE_DOCS=1 cargo test -p cloche-tools -->\n";

fn forms() -> impl Iterator<Item = (&'static Tool, &'static Form)> {
    catalogue().iter().flat_map(|tool| tool.forms.iter().map(move |form| (tool, form)))
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn assert_plain(tool: &str, schema: &Value) {
    let known = ["type", "description", "enum", "items", "properties", "required"];
    assert!(schema["type"].is_string(), "{tool}: {schema}");
    for keyword in schema.as_object().unwrap().keys() {
        assert!(known.contains(&keyword.as_str()), "{tool}: {keyword}");
    }
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(schema["properties"].get(name.as_str().unwrap()).is_some(), "{tool}: {name}");
    }
    assert_eq!(schema["type"] == "array", schema.get("items").is_some(), "{tool}: {schema}");
    fields(schema)
        .map(|(_, field)| field)
        .chain(schema.get("items"))
        .for_each(|it| assert_plain(tool, it));
}

#[test]
fn every_client_takes_our_names_and_every_model_api_our_schemas() {
    for tool in catalogue() {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        assert!(tool.name.len() <= 64 && tool.name.chars().all(allowed), "{}", tool.name);
        assert_eq!(tool.input_schema["type"], "object");
        assert_plain(tool.name, &tool.input_schema);
    }
}

#[test]
fn no_name_is_taken_twice_and_every_form_can_be_called() {
    let mut taken = HashSet::new();
    let aliases = forms().filter_map(|(_, form)| form.alias);
    for name in catalogue().iter().map(|tool| tool.name).chain(aliases) {
        assert!(taken.insert(name), "{name}");
    }
    assert!(forms().all(|(_, form)| form.alias.is_some() || form.route.is_some()));
}

#[test]
fn the_default_profile_keeps_the_names_and_arguments_that_models_know() {
    let promised = "navigate:url navigate_back snapshot:target find:text click:target \
        type:target,text,submit fill_form:fields press_key:key hover:target \
        drag:startTarget,endTarget select_option:target,values handle_dialog:accept \
        file_upload:paths tabs:action,index wait_for:time,text,textGone \
        take_screenshot:fullPage,type resize:width,height console_messages network_requests \
        evaluate:function close read batch:steps observe scroll";
    for signature in promised.split(' ') {
        let mut words = signature.split([':', ',']);
        let name = format!("browser_{}", words.next().unwrap());
        let tool = catalogue().iter().find(|tool| tool.name == name).expect(&name);
        assert_eq!(tool.profile, Profile::Default, "{name}");
        for argument in words.chain(["session_id"]) {
            assert!(tool.input_schema["properties"].get(argument).is_some(), "{name}: {argument}");
        }
    }
}

/// The arguments, required ones in bold.
fn arguments(schema: &Value, between: &str) -> String {
    let describe = |(name, field): (&String, &Value)| {
        let required =
            schema["required"].as_array().is_some_and(|all| all.contains(&name.as_str().into()));
        let mut text = if required { format!("**`{name}`**") } else { format!("`{name}`") };
        let inner = field.get("items").unwrap_or(field);
        if field["type"] == "array" {
            text.push_str(" (a list)");
        }
        if let Some(choices) = inner["enum"].as_array() {
            let choices = Vec::from_iter(choices.iter().filter_map(Value::as_str));
            write!(text, ": {}", choices.join(" / ")).unwrap();
        } else if inner.get("properties").is_some() {
            write!(text, ": {{{}}}", arguments(inner, ", ")).unwrap();
        }
        if let Some(description) = field["description"].as_str() {
            write!(text, " *({})*", description.trim_end_matches('.')).unwrap();
        }
        text
    };
    let shown = fields(schema).filter(|(name, _)| *name != "session_id");
    Vec::from_iter(shown.map(describe)).join(between)
}

fn tool_tables() -> String {
    let mut page = String::new();
    for (profile, title) in
        [(Profile::Default, "Default profile"), (Profile::Full, "Also in the full profile")]
    {
        writeln!(
            page,
            "\n## {title}\n\n| Tool | Does | Arguments | Hint | Grant |\n|---|---|---|---|---|"
        )
        .unwrap();
        for tool in catalogue().iter().filter(|tool| tool.profile == profile) {
            let hint = match tool.effect {
                Effect::Reads => "read-only",
                Effect::Moves => "not destructive",
                Effect::Acts => "destructive",
            };
            let grant = tool.grant.map(|grant| format!("{grant:?}")).unwrap_or_default();
            let (Tool { name, description, .. }, arguments) =
                (tool, arguments(&tool.input_schema, "<br>"));
            writeln!(page, "| `{name}` | {description} | {arguments} | {hint} | {grant} |")
                .unwrap();
        }
    }
    page.push_str(
        "\n## Aliases\n\n| Auto Browser's name | Arguments | Nearest tool |\n|---|---|---|\n",
    );
    for (tool, form, alias) in forms().filter_map(|(tool, form)| Some((tool, form, form.alias?))) {
        writeln!(page, "| `{alias}` | {} | `{}` |", arguments(&form.input_schema, ", "), tool.name)
            .unwrap();
    }
    page
}

fn route_table() -> String {
    let mut page = "\n| Route | Does | Body, or query for GET |\n|---|---|---|\n".to_owned();
    for (form, route) in forms().filter_map(|(_, form)| Some((form, form.route?))) {
        let arguments = arguments(&form.input_schema, ", ");
        writeln!(page, "| `{} {}` | {} | {arguments} |", route.method, route.path, route.summary)
            .unwrap();
    }
    page
}

#[test]
fn the_reference_pages_are_up_to_date() {
    for (name, generated) in [("tools.md", tool_tables()), ("rest.md", route_table())] {
        let path = format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"));
        let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (written, found) = page.split_once(MARKER).unwrap();
        if std::env::var_os("CLOCHE_UPDATE_DOCS").is_some() {
            std::fs::write(&path, [written, MARKER, &generated].concat()).unwrap();
        } else {
            assert!(found == generated, "docs/{name} is stale. {MARKER}");
        }
    }
}
