//! What each vendor's API refuses, after its published description.

use axum::http::HeaderMap;
use serde_json::Value;

use super::vendors::{KEY, SIGNATURE, Vendor};

type Checked = Result<(), String>;

fn need(holds: bool, rule: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| rule.to_owned())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn only(value: &Value, known: &str) -> Checked {
    let mut fields = value.as_object().ok_or("not an object")?.keys();
    let unknown = fields.find(|name| !known.split(' ').any(|it| it == *name));
    unknown.map_or(Ok(()), |name| Err(format!("unknown field {name}")))
}

fn is_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

fn check_tool(tool: &Value, schema: &str) -> Checked {
    let name = tool["name"].as_str().unwrap_or_default();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    need((1..=64).contains(&name.len()) && name.chars().all(is_allowed), "a tool's name")?;
    need(tool[schema]["type"] == "object", "a tool's schema must be of an object")
}

impl Vendor {
    pub fn check(self, headers: &HeaderMap, body: &Value) -> Checked {
        let has = |name: &str, value: &str| {
            need(headers.get(name).is_some_and(|it| it == value), &format!("the header {name}"))
        };
        match self {
            Self::OpenAi => has("authorization", &format!("Bearer {KEY}")).and(openai(body)),
            Self::Responses => has("authorization", &format!("Bearer {KEY}")).and(responses(body)),
            Self::Claude => {
                has("x-api-key", KEY).and(has("anthropic-version", "2023-06-01")).and(claude(body))
            }
            Self::Gemini => has("x-goog-api-key", KEY).and(gemini(body)),
        }
    }
}

fn openai(body: &Value) -> Checked {
    only(body, "model messages tools tool_choice stream max_tokens max_completion_tokens")?;
    need(is_text(&body["model"]) && !list(&body["messages"]).is_empty(), "model and messages")?;
    for tool in list(&body["tools"]) {
        need(tool["type"] == "function", "a tool's type")?;
        check_tool(&tool["function"], "parameters")?;
    }
    let mut open = Vec::new();
    for message in list(&body["messages"]) {
        only(message, "role content tool_calls tool_call_id")?;
        if message["role"] == "tool" {
            let at = open.iter().position(|id| *id == &message["tool_call_id"]);
            open.remove(at.ok_or("a tool message must answer a call")?);
            need(is_text(&message["content"]), "a tool message's content")?;
            continue;
        }
        need(open.is_empty(), "each call must be followed by its tool message")?;
        for part in list(&message["content"]) {
            let url = part["image_url"]["url"].as_str().unwrap_or_default();
            need(is_text(&part["text"]) || url.starts_with("data:image/"), "a content part")?;
        }
        for call in list(&message["tool_calls"]) {
            need(call["function"]["arguments"].is_string(), "arguments must be JSON text")?;
            open.push(&call["id"]);
        }
    }
    need(open.is_empty(), "each call must be followed by its tool message")
}

fn responses(body: &Value) -> Checked {
    only(
        body,
        "model input instructions tools tool_choice stream store include max_output_tokens",
    )?;
    need(body["store"] == false, "pages must not be stored")?;
    for tool in list(&body["tools"]) {
        need(tool["strict"] == false, "a strict tool has no optional argument")?;
        check_tool(tool, "parameters")?;
    }
    let (mut open, mut has_reasoned) = (Vec::new(), false);
    for item in list(&body["input"]) {
        match item["type"].as_str() {
            Some("reasoning") => has_reasoned = item["encrypted_content"] == SIGNATURE,
            Some("function_call") => {
                need(has_reasoned && item["arguments"].is_string(), "reasoning must come back")?;
                open.push(&item["call_id"]);
            }
            Some("function_call_output") => {
                let at = open.iter().position(|id| *id == &item["call_id"]);
                open.remove(at.ok_or("an output must answer a call")?);
                has_reasoned = false;
            }
            _ => need(open.is_empty() && is_text(&item["role"]), "a message")?,
        }
    }
    need(open.is_empty(), "each call needs its output")
}

fn claude(body: &Value) -> Checked {
    only(body, "model messages system tools tool_choice stream max_tokens")?;
    need(is_text(&body["model"]) && body["max_tokens"].is_u64(), "model and max_tokens")?;
    list(&body["tools"]).iter().try_for_each(|tool| check_tool(tool, "input_schema"))?;
    let messages = list(&body["messages"]);
    let is_users = |message: Option<&Value>| message.is_some_and(|it| it["role"] == "user");
    need(is_users(messages.first()) && is_users(messages.last()), "the user begins and ends")?;
    let mut open = Vec::new();
    for message in messages {
        let blocks = list(&message["content"]);
        need(is_text(&message["content"]) || !blocks.is_empty(), "content must not be empty")?;
        let ids = |field: &str| Vec::from_iter(blocks.iter().filter_map(|block| block.get(field)));
        need(
            ids("tool_use_id") == open,
            "each tool_use needs its tool_result in the next message",
        )?;
        open = ids("id");
        need(open.is_empty() || blocks[0]["signature"] == SIGNATURE, "thinking must come back")?;
        for block in blocks {
            let is_sound = match block["type"].as_str().unwrap_or_default() {
                "text" => is_text(&block["text"]),
                "image" => {
                    is_text(&block["source"]["media_type"]) && is_text(&block["source"]["data"])
                }
                "tool_use" => block["input"].is_object(),
                kind => matches!(kind, "tool_result" | "thinking"),
            };
            need(is_sound, "a content block")?;
        }
    }
    Ok(())
}

fn gemini(body: &Value) -> Checked {
    only(body, "contents systemInstruction tools toolConfig generationConfig")?;
    for tool in list(&body["tools"]).iter().flat_map(|it| list(&it["functionDeclarations"])) {
        only(tool, "name description parametersJsonSchema")?;
        check_tool(tool, "parametersJsonSchema")?;
    }
    let (contents, mut open, mut role_before) = (list(&body["contents"]), Vec::new(), "");
    need(!contents.is_empty(), "contents")?;
    for content in contents {
        let (parts, role) = (list(&content["parts"]), content["role"].as_str().unwrap_or_default());
        need(matches!(role, "user" | "model") && !parts.is_empty(), "a role and parts")?;
        for part in parts {
            only(part, "text inline_data functionCall functionResponse thoughtSignature")?;
        }
        let names = |of: &str| Vec::from_iter(parts.iter().filter_map(|part| part[of].get("name")));
        need(names("functionResponse") == open, "as many responses as calls, in the next turn")?;
        open = names("functionCall");
        need(open.is_empty() || role_before == "user", "a call must follow a user's turn")?;
        need(open.is_empty() || parts[0]["thoughtSignature"] == SIGNATURE, "a thought signature")?;
        role_before = role;
    }
    need(role_before == "user", "the user ends")
}
