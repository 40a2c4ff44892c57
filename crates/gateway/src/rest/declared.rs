//! For the OpenAPI document: the routes that are no tool's form.

use cloche_tools::Route;
use serde_json::{Value, json};

use super::openapi::{input, responses};

/// Each with its tag, and what it adds to a plain operation.
pub(super) fn routes() -> Vec<(Route, &'static str, Value)> {
    let groups = [
        ("Sessions", sessions()),
        ("Sessions", super::scripts::declared()),
        ("Files", files()),
        ("Tools", tools()),
        ("Approvals", approvals()),
        ("Agents", super::agents::declared()),
        ("Jobs", super::jobs::declared()),
        ("Logins", super::logins::declared()),
        ("Watching", super::watching::declared()),
        ("CDP", super::cdp::declared()),
        ("Oversight", oversight()),
        ("Health", health()),
    ];
    let tagged = |(tag, routes): (_, Vec<Declared>)| {
        routes.into_iter().filter_map(move |(line, summary, more)| {
            let (method, path) = line.split_once(' ')?;
            Some((Route { method, path, summary }, tag, more))
        })
    };
    groups.into_iter().flat_map(tagged).collect()
}

pub(super) type Declared = (&'static str, &'static str, Value);

pub(super) fn gives(kind: &str) -> Value {
    json!({ "responses": responses(kind) })
}

/// `texts` and `numbers` name optional fields.
pub(super) fn fields(texts: &str, numbers: &str) -> Value {
    let typed = |names: &str, kind: &str| -> Vec<(String, Value)> {
        names.split_whitespace().map(|name| (name.to_owned(), json!({ "type": kind }))).collect()
    };
    let properties: Value =
        typed(texts, "string").into_iter().chain(typed(numbers, "integer")).collect();
    json!({ "type": "object", "properties": properties })
}

fn sessions() -> Vec<Declared> {
    vec![("GET /sessions/{id}/events", "Watch the session", gives("text/event-stream"))]
}

fn files() -> Vec<Declared> {
    let file = json!({ "type": "string", "format": "binary" });
    let form = json!({ "type": "object", "properties": { "file": file } });
    let mut upload = input("GET", &fields("name", ""));
    upload["requestBody"]["content"] = json!({
        "multipart/form-data": { "schema": form },
        "application/octet-stream": { "schema": file },
    });
    vec![
        ("POST /sessions/{id}/uploads", "Stage a file for upload", upload),
        ("GET /artifacts/{id}/{name}", "Fetch a file", gives("application/octet-stream")),
    ]
}

fn tools() -> Vec<Declared> {
    let call = json!({
        "type": "object",
        "properties": { "name": { "type": "string" }, "arguments": { "type": "object" } },
        "required": ["name"],
    });
    vec![
        ("GET /mcp/tools", "List the tools", Value::Null),
        ("POST /mcp/tools/call", "Call any tool", input("POST", &call)),
    ]
}

fn approvals() -> Vec<Declared> {
    let (reject, mut approve) = (fields("comment", ""), fields("comment scope", ""));
    approve["properties"]["scope"]["enum"] = json!(["once", "session"]);
    let filter = input("GET", &fields("status session_id", "limit"));
    vec![
        ("GET /approvals", "List the approvals, newest first", filter),
        ("GET /approvals/{id}", "Get an approval", Value::Null),
        ("GET /approvals/{id}/screenshot", "The page as the write left it", gives("image/*")),
        ("POST /approvals/{id}/approve", "Approve. This sends nothing", input("POST", &approve)),
        ("POST /approvals/{id}/reject", "Reject, and drop the write", input("POST", &reject)),
        ("POST /approvals/{id}/execute", "Send an approved write, once", Value::Null),
    ]
}

fn oversight() -> Vec<Declared> {
    let texts = "event_type status action namespace policy session_id approval_id identity \
        operator_id since until format";
    let mut filter = fields(texts, "before after limit");
    filter["properties"]["format"]["enum"] = json!(["json", "jsonl"]);
    let mut events = input("GET", &filter);
    events["responses"] = responses("application/json");
    events["responses"]["200"]["content"]["application/x-ndjson"] = json!({});
    vec![
        ("GET /audit/events", "Read or export the audit trail", events),
        ("GET /operator", "Who the caller is", Value::Null),
        ("GET /remote-access", "The public address, and whether the tunnel is up", Value::Null),
        ("GET /pii-scrubber", "The redaction in force", Value::Null),
        ("GET /maintenance/status", "What is kept for how long, and the last cleanup", Value::Null),
        ("POST /maintenance/cleanup", "Remove what is old, now", Value::Null),
    ]
}

fn health() -> Vec<Declared> {
    let open = |kind| json!({ "responses": responses(kind), "security": [] });
    vec![
        ("GET /healthz", "Whether the process is alive", open("application/json")),
        ("GET /readyz", "Whether it takes calls", open("application/json")),
        ("GET /metrics", "Prometheus metrics, unless switched off", open("text/plain")),
    ]
}
