//! One sound request for every route, tool, alias and resource that the gateway has.

use std::time::Duration;

use cloche_testkit::Gateway;
use serde_json::{Map, Value, json};

use super::{ok, request};
use crate::rpc::{NEW, Rpc};

/// What a probe is aimed at.
pub struct Ids {
    pub session: String,
    pub approval: String,
    pub file: String,
    pub share: String,
    pub profile: String,
    pub persona: String,
    pub job: String,
    pub schedule: String,
    pub rule: String,
}

/// `SESSION`, `APPROVAL` and the like stand for the ids, in the line and in the body.
#[derive(Debug)]
pub struct Probe {
    /// `METHOD /path`, or `MCP method`.
    pub line: String,
    /// The role that its route is declared with.
    pub role: Value,
    pub body: Value,
}

impl Probe {
    pub fn new(line: &str, body: Value) -> Self {
        Self { line: line.to_owned(), role: Value::Null, body }
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.line.contains(text) || self.body.to_string().contains(text)
    }

    pub fn is_aimed(&self) -> bool {
        let ids = ["SESSION", "APPROVAL", "PROFILE", "PERSONA", "JOB", "SCHEDULE", "RULE"];
        ids.iter().any(|id| self.mentions(id))
    }

    /// The status and the body, with the ids turned back into their stand-ins.
    pub async fn send(&self, gateway: &Gateway, token: &str, ids: &Ids) -> String {
        let names = [
            ("SESSION", &ids.session),
            ("APPROVAL", &ids.approval),
            ("SHARE", &ids.share),
            ("PROFILE", &ids.profile),
            ("PERSONA", &ids.persona),
            ("JOB", &ids.job),
            ("SCHEDULE", &ids.schedule),
            ("RULE", &ids.rule),
            // Last, since it is part of PROFILE.
            ("FILE", &ids.file),
        ];
        let aim = |text: String| names.iter().fold(text, |text, (name, id)| text.replace(name, id));
        let body: Value = aim(self.body.to_string()).parse().unwrap();
        let request = match self.line.strip_prefix("MCP ") {
            Some(method) => {
                Rpc::connect(&gateway.url, NEW).await.request(method, body).bearer_auth(token)
            }
            None if body.is_null() => request(gateway, token, &aim(self.line.clone())),
            None => request(gateway, token, &aim(self.line.clone())).json(&body),
        };
        let mut response = request.send().await.unwrap();
        let kind = response.headers().get("content-type");
        let is_endless =
            self.line.starts_with("GET") && kind.is_some_and(|it| it == "text/event-stream");
        let mut text = format!("{} ", response.status().as_u16());
        let patience = if is_endless { Duration::from_secs(1) } else { Duration::MAX };
        while let Ok(Ok(Some(piece))) = tokio::time::timeout(patience, response.chunk()).await {
            text += &String::from_utf8_lossy(&piece);
        }
        names.iter().fold(text, |text, (name, id)| text.replace(*id, name))
    }
}

pub async fn all(gateway: &Gateway, ids: &Ids) -> Vec<Probe> {
    let mut probes = routes(&ok(gateway, "root", "GET /openapi.json", Value::Null).await);
    let tools = cloche_tools::catalogue().iter().map(|tool| (tool.spec.name, &tool.input_schema));
    let forms = cloche_tools::operations().iter().map(|it| &it.declaration);
    for (name, schema) in tools.chain(forms.filter_map(|it| Some((it.alias?, &it.input_schema)))) {
        let mut arguments = arguments(name, schema);
        let sessionless =
            ["create_session", "list_sessions", "approval", "list_auth", "get_auth_profile"];
        if !sessionless.iter().any(|it| name.contains(it)) {
            arguments["session_id"] = "SESSION".into();
        }
        let call = json!({ "name": name, "arguments": arguments });
        probes.push(Probe::new("MCP tools/call", call.clone()));
        probes.push(Probe::new("POST /mcp/tools/call", call));
    }
    let templates = Probe::new("MCP resources/templates/list", json!({}));
    let listed = templates.send(gateway, "root", ids).await;
    let listed: Value = listed.strip_prefix("200 ").unwrap().parse().unwrap();
    let listed = listed["result"]["resourceTemplates"].as_array().unwrap().iter();
    let uris = listed.map(|template| fill(template["uriTemplate"].as_str().unwrap()));
    let uris = uris.chain(["browser://sessions".to_owned()]);
    probes.extend(uris.map(|uri| Probe::new("MCP resources/read", json!({ "uri": uri }))));
    probes.extend(["MCP resources/list", "MCP tools/list"].map(|it| Probe::new(it, json!({}))));
    probes
}

fn routes(document: &Value) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let query = if path.ends_with("/uploads") { "?name=planted.txt" } else { "" };
            let line = format!("{} {}{query}", method.to_uppercase(), fill(path));
            let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
            let body = if method == "post" { arguments(path, schema) } else { Value::Null };
            probes.push(Probe { line, role: operation["x-role"].clone(), body });
        }
    }
    probes
}

fn fill(template: &str) -> String {
    let id = match template {
        // No token opens it, only a signature.
        "/crons/{id}/trigger" => "any",
        _ if template.starts_with("/crons/") => "SCHEDULE",
        _ if template.starts_with("/agent/jobs/") => "JOB",
        _ if template.starts_with("/approvals/") => "APPROVAL",
        _ if template.starts_with("/remembered-rules/") => "RULE",
        _ => "SESSION",
    };
    let name = match template {
        // A stranger may well import a profile of their own, under any name.
        "/auth-profiles/{name}/import" => "shop-imported",
        _ if template.starts_with("/auth-profiles/") => "PROFILE",
        _ if template.starts_with("/proxy-personas/") => "PERSONA",
        _ => "FILE",
    };
    let parts = [
        ("{id}", id),
        ("{name}", name),
        ("{share}", "SHARE"),
        ("{number}", "1"),
        ("{moment}", "after"),
    ];
    let filled = parts.iter().fold(template.to_owned(), |text, (part, it)| text.replace(part, it));
    assert!(!filled.contains('{'), "teach this test what {template} names");
    filled
}

/// The required fields, and for a few calls the ones of which any will do. A call that is refused
/// as invalid proves nothing, and fails the walk.
fn arguments(call: &str, schema: &Value) -> Value {
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let is_wanted = |name: &str| {
        required.contains(&name.into())
            || name == "platform"
            || ["selector", "source_selector", "target_selector", "timeout"].contains(&name)
            || (call.ends_with("wait_for") || call.ends_with("stage_file")) && name == "text"
            || call.ends_with("select-option") && name == "value"
    };
    let wanted = properties.iter().filter(|(name, _)| is_wanted(name) && *name != "session_id");
    let sample = |(name, schema): (&String, &Value)| (name.clone(), sample(call, name, schema));
    Map::from_iter(wanted.map(sample)).into()
}

fn sample(call: &str, name: &str, schema: &Value) -> Value {
    match (name, schema["type"].as_str()) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        ("approval_id", _) => "APPROVAL".into(),
        ("name", _) if call == "/mcp/tools/call" => "browser.list_sessions".into(),
        ("profile_name", _) => "PROFILE".into(),
        ("server", _) => "http://127.0.0.1:9".into(),
        ("url", _) => "about:blank".into(),
        ("text", _) => "basket".into(),
        // Refused once the session is found, so that no probe waits for a site's page.
        ("platform", _) => "none".into(),
        ("key", _) => "Shift".into(),
        ("function" | "expression", _) => "() => 1".into(),
        ("file_path", _) => "FILE".into(),
        ("action", _) => json!({ "action": "reload" }),
        ("steps", _) => json!([{ "tool": "browser_snapshot" }]),
        ("cookies", _) => json!([{ "name": "a", "value": "b", "domain": "127.0.0.1" }]),
        ("width" | "height", _) => 800.into(),
        ("index", _) => 0.into(),
        (_, Some("integer" | "number")) => 1.into(),
        (_, Some("boolean")) => true.into(),
        (_, Some("array")) => json!([sample(call, "", &schema["items"])]),
        (_, Some("object")) => arguments(call, schema),
        _ => "h2".into(),
    }
}
