//! `/openapi.json`, made from the routes' declarations, and `/docs`, which shows it.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use cloche_tools::{Declaration, InputSource, Produces, Route};
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use schemars::transform::ReplaceBoolSchemas;
use serde_json::{Map, Value, json};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::{Auth, ENDPOINTS};
use crate::error::ApiError;
use crate::health;

const DOCUMENT: &str = "/openapi.json";
/// Holds the page to its own files, so that it calls no CDN and no validator.
const PAGE_POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; \
     frame-ancestors 'none'";

pub(crate) fn documentation() -> Router {
    // As text, and only once it is asked for: the tree takes many times the memory.
    static TEXT: LazyLock<String> = LazyLock::new(|| document().to_string());
    let document = get(async || ([(header::CONTENT_TYPE, "application/json")], TEXT.as_str()));
    // Drawing every schema below the routes takes the page seconds.
    let config = Config::new([DOCUMENT])
        .use_base_layout()
        .validator_url("none")
        .default_models_expand_depth(-1);
    let page = Router::from(SwaggerUi::new("/docs").config(config));
    page.route(DOCUMENT, document).layer(map_response(async |response: Response| {
        ([(header::CONTENT_SECURITY_POLICY, PAGE_POLICY)], response)
    }))
}

fn document() -> Value {
    // Client generators do not take `true` as a schema.
    let mut as_objects = ReplaceBoolSchemas::default();
    as_objects.skip_additional_properties = true;
    let settings = SchemaSettings::draft2020_12().for_serialize().with_transform(as_objects);
    let mut schemas =
        settings.with(|it| it.definitions_path = "/components/schemas".into()).into_generator();
    let error = json!({ "application/json": { "schema": schemas.subschema_for::<ApiError>() } });
    let mut paths = json!({});
    for endpoint in ENDPOINTS.iter() {
        let Some(route) = endpoint.declaration.route else { continue };
        let mut operation = operation(route, &endpoint.declaration, &mut schemas);
        for (name, value) in endpoint.openapi.as_object().into_iter().flatten() {
            match (&mut operation[name], value) {
                (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
                (field, _) => *field = value.clone(),
            }
        }
        if endpoint.auth == Auth::Signature {
            operation["security"] = json!([]);
        }
        paths[route.path][route.method.to_lowercase()] = operation;
    }
    for (path, summary, media_type, schema) in health::described() {
        let responses = json!({ "200": { "description": "Done", "content": { media_type: { "schema": schema } } } });
        let id = format!("get{}", path.replace('/', "_"));
        paths[path]["get"] = json!({ "operationId": id, "summary": summary, "tags": ["Health"], "security": [], "responses": responses });
    }
    let operations = paths
        .as_object_mut()
        .into_iter()
        .flat_map(Map::values_mut)
        .filter_map(Value::as_object_mut);
    for operation in operations.flat_map(Map::values_mut) {
        operation["responses"]["default"] =
            json!({ "description": "Refused or failed", "content": error });
    }
    json!({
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
            "schemas": schemas.take_definitions(true),
        },
        "paths": paths,
    })
}

fn operation(route: Route, declaration: &Declaration, schemas: &mut SchemaGenerator) -> Value {
    let text = json!({ "type": "string" });
    let in_path = |name| json!({ "name": name, "in": "path", "required": true, "schema": text });
    let mut parameters = Vec::from_iter(route.parameters().map(in_path));
    let name = route.path.replace(['{', '}'], "").replace(['/', '-'], "_");
    let mut operation = json!({
        "operationId": format!("{}{name}", route.method.to_lowercase()),
        "summary": route.summary,
        "tags": [route.group],
        "x-role": declaration.spec.role,
        "responses": { declaration.produces.status.to_string(): response(declaration.produces, schemas) },
    });
    let mut fields =
        Map::from_iter(declaration.fields().map(|(name, schema)| (name.clone(), schema.clone())));
    if declaration.source == InputSource::QueryAndBody {
        if route.group == "Actions" {
            fields.extend(["risk", "approval_id"].map(|name| (name.to_owned(), text.clone())));
        }
        let required = declaration.input_schema["required"].as_array().into_iter().flatten();
        let required = Vec::from_iter(
            required.filter(|name| name.as_str().is_some_and(|it| fields.contains_key(it))),
        );
        let schema = json!({ "type": "object", "properties": fields, "required": required });
        operation["requestBody"]["required"] = (!required.is_empty()).into();
        // Left to itself, the page offers a body with every optional field set to "string".
        operation["requestBody"]["content"]["application/json"] =
            json!({ "example": smallest(&schema), "schema": schema });
    } else {
        parameters.extend(
            fields
                .iter()
                .map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })),
        );
    }
    operation["parameters"] = parameters.into();
    operation
}

fn response(Produces { json, media_type, .. }: Produces, schemas: &mut SchemaGenerator) -> Value {
    let other = media_type.map(|kind| {
        let mut schema = json!({ "type": "string", "contentMediaType": kind });
        if !kind.starts_with("text/") && !kind.contains("json") {
            schema["format"] = "binary".into();
        }
        (kind, json!({ "schema": schema }))
    });
    let json = json.map(|schema| ("application/json", json!({ "schema": schema(schemas) })));
    match Vec::from_iter(other.into_iter().chain(json)) {
        content if content.is_empty() => json!({ "description": "A WebSocket" }),
        content => json!({ "description": "Done", "content": Value::from_iter(content) }),
    }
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
