//! `/openapi.json`, made from the catalogue, and `/docs`, which shows it.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use cloche_tools::{Route, catalogue};
use serde_json::{Value, json};
use utoipa_swagger_ui::{Config, SwaggerUi};

const DOCUMENT: &str = "/openapi.json";
/// Holds the page to its own files, so that it calls no CDN and no validator.
const PAGE_POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; \
     frame-ancestors 'none'";

pub(crate) fn documentation() -> Router {
    // As text, and only once it is asked for: the tree takes many times the memory.
    static TEXT: LazyLock<String> = LazyLock::new(|| document().to_string());
    let document = get(async || ([(header::CONTENT_TYPE, "application/json")], TEXT.as_str()));
    let config = Config::new([DOCUMENT]).use_base_layout().validator_url("none");
    let page = Router::from(SwaggerUi::new("/docs").config(config));
    page.route(DOCUMENT, document).layer(map_response(async |response: Response| {
        ([(header::CONTENT_SECURITY_POLICY, PAGE_POLICY)], response)
    }))
}

fn document() -> Value {
    let text = json!({ "type": "string" });
    let error = json!({ "type": "object", "properties": { "code": text, "message": text } });
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Cloche",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Disposable browsers, held to a policy. MCP clients use `/mcp`.",
        },
        "tags": [{ "name": "Sessions" }, { "name": "Pages" }, { "name": "Actions" }],
        "security": [{ "bearer": [] }],
        "components": {
            "securitySchemes": { "bearer": { "type": "http", "scheme": "bearer" } },
            "schemas": { "Error": { "type": "object", "properties": { "error": error } } },
        },
    });
    let mut add = |route: Route, tag: &str, more: Value| {
        let mut operation = operation(route, tag);
        for (name, value) in more.as_object().into_iter().flatten() {
            match (&mut operation[name], value) {
                (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
                (field, _) => *field = value.clone(),
            }
        }
        // A WebSocket route refuses as any other does.
        operation["responses"]["default"] = responses("application/json")["default"].take();
        document["paths"][route.path][route.method.to_lowercase()] = operation;
    };
    for tool in catalogue() {
        for (form, route) in tool.forms.iter().filter_map(|form| Some((form, form.route?))) {
            let tag = match route.path {
                "/sessions" | "/sessions/{id}" => "Sessions",
                path if path.contains("/actions/") => "Actions",
                _ if tool.name.ends_with("_session") || tool.name.contains("shadow") => "Sessions",
                _ if tool.name.contains("_auth_") => "Logins",
                _ => "Pages",
            };
            let mut schema = form.input_schema.clone();
            if tag == "Actions" {
                for name in ["risk", "approval_id"] {
                    schema["properties"][name] = text.clone();
                }
            }
            add(route, tag, input(route.method, &schema));
        }
    }
    for (route, tag, more) in super::declared::routes() {
        add(route, tag, more);
    }
    document
}

fn operation(Route { method, path, summary }: Route, tag: &str) -> Value {
    let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let parameter = |name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } });
    let name = path.replace(['{', '}'], "").replace(['/', '-'], "_");
    json!({
        "operationId": format!("{}{name}", method.to_lowercase()),
        "summary": summary,
        "tags": [tag],
        "parameters": in_path.map(parameter).collect::<Value>(),
        "responses": responses("application/json"),
    })
}

pub(super) fn responses(kind: &str) -> Value {
    let error = json!({ "schema": { "$ref": "#/components/schemas/Error" } });
    json!({
        "200": { "description": "Done", "content": { kind: {} } },
        "default": { "description": "Refused or failed", "content": { "application/json": error } },
    })
}

pub(super) fn input(method: &str, schema: &Value) -> Value {
    let fields = schema["properties"].as_object().into_iter().flatten();
    if method != "POST" {
        let parameter = |(name, schema)| json!({ "name": name, "in": "query", "schema": schema });
        return json!({ "parameters": fields.map(parameter).collect::<Value>() });
    }
    // Left to itself, the page offers a body with every optional field set to "string".
    let body = json!({ "schema": schema, "example": smallest(schema) });
    json!({ "requestBody": { "content": { "application/json": body } } })
}

/// A value with only the required fields.
fn smallest(schema: &Value) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match schema["type"].as_str() {
        Some("object") => {
            required.map(|name| (name, smallest(&schema["properties"][name]))).collect()
        }
        Some("string") => schema["enum"].get(0).cloned().unwrap_or("".into()),
        Some("boolean") => true.into(),
        _ => 0.into(),
    }
}
