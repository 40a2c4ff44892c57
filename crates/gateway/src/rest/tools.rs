//! MCP's tools, for a program that has no MCP client.

use axum::Json;
use axum::extract::Request;
use axum::response::IntoResponse;
use cloche_policy::identity::Role;
use cloche_protocol::Effect;
use cloche_services::{Channel, Context, Nothing, Spec};
use cloche_tools::{Arguments, Call, Declaration, LIST_TOOLS, Produces, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Answer, Endpoint};
use crate::error::ApiError;
use crate::mcp::tool_result;
use crate::shared::Shared;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ToolCall {
    name: String,
    arguments: Option<Arguments>,
}

/// MCP's `Tool`.
#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
struct ToolListing {
    name: String,
    description: String,
    input_schema: Arguments,
    annotations: Arguments,
}

/// MCP's `CallToolResult`.
#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
struct ToolResult {
    content: Vec<Arguments>,
    is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Value>,
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    let any_tool = Declaration::new::<ToolCall>(
        Spec::new("tools.call", Role::Agent, Effect::Acts),
        Produces::json::<ToolResult>(),
    );
    let all = [
        Endpoint::new(
            ("GET /mcp/tools", "List the tools"),
            LIST_TOOLS,
            Produces::json::<Vec<ToolListing>>(),
            list,
        ),
        Endpoint::delegating(
            any_tool.at("POST /mcp/tools/call", "Call any tool"),
            |shared, call, asked, _| {
                Box::pin(async move {
                    call_tool(shared, call, asked).await.map(IntoResponse::into_response)
                })
            },
        ),
    ];
    Endpoint::group("Tools", all)
}

async fn list(shared: Shared, cx: Context, _: Nothing, _: Request) -> Answer<Json<Value>> {
    Ok(Json(shared.tools.listed(&cx).into_iter().map(Tool::listing).collect()))
}

async fn call_tool(shared: Shared, call: Call, asked: Arguments) -> Answer<impl IntoResponse> {
    // Not read as an input, which would drop the nulls in the tool's own arguments.
    let asked = ToolCall::deserialize(asked)
        .map_err(|cause| ApiError::invalid(format!("{:.200}.", cause.to_string())));
    let (ToolCall { name, arguments }, call) = (asked?, Call { channel: Channel::Mcp, ..call });
    let answer = shared.tools.call(&name, arguments.unwrap_or_default(), call).await;
    let mut result = tool_result(answer.unwrap_or_else(cloche_tools::Answer::failed));
    result.result_type = None;
    Ok(Json(result))
}
