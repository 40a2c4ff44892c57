//! What each vendor's API answers, after its published description: Chat Completions, Responses,
//! Messages and generateContent.

use std::sync::atomic::{AtomicU32, Ordering};

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::model::Say;

pub const KEY: &str = "plain-words-that-open-the-model";
/// Thinking is signed, and must come back with the calls that it led to.
pub const SIGNATURE: &str = "c2lnbmVk";

#[derive(Clone, Copy, PartialEq)]
pub enum Vendor {
    OpenAi,
    Responses,
    Claude,
    Gemini,
}

fn new_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    format!("call_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

impl Vendor {
    pub fn at(path: &str) -> Option<Self> {
        let is_gemini = path.starts_with("/v1beta/models/") && path.ends_with(":generateContent");
        match path {
            "/v1/chat/completions" => Some(Self::OpenAi),
            "/v1/responses" => Some(Self::Responses),
            "/v1/messages" => Some(Self::Claude),
            _ => is_gemini.then_some(Self::Gemini),
        }
    }

    /// Every answer costs 100 tokens in and 10 out.
    pub fn say(self, say: Say) -> Response {
        let body = match (self, say) {
            (_, Say::Error { status, retry_after }) => {
                return self.error(status, &format!("trouble with {KEY}"), retry_after);
            }
            (_, Say::Endless) => {
                let piece = Ok::<_, std::convert::Infallible>(" ".repeat(65_536));
                return Body::from_stream(futures::stream::repeat(piece)).into_response();
            }
            (Self::OpenAi, say) => openai(say),
            (Self::Responses, say) => responses(say),
            (Self::Claude, say) => claude(say),
            (Self::Gemini, say) => gemini(say),
        };
        Json(body).into_response()
    }

    pub fn error(self, status: u16, message: &str, retry_after: Option<&'static str>) -> Response {
        let body = match self {
            Self::OpenAi | Self::Responses => {
                json!({ "error": { "message": message, "type": "error", "param": null, "code": null } })
            }
            Self::Claude => {
                json!({ "type": "error", "error": { "type": "api_error", "message": message } })
            }
            Self::Gemini => {
                let kind = "type.googleapis.com/google.rpc.RetryInfo";
                let wait =
                    retry_after.map(|it| json!({ "@type": kind, "retryDelay": format!("{it}s") }));
                let details = Vec::from_iter(wait);
                json!({ "error": { "code": status, "message": message, "details": details } })
            }
        };
        let mut response = (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
        if let Some(wait) = retry_after.filter(|_| self != Self::Gemini) {
            response.headers_mut().insert("retry-after", wait.parse().unwrap());
        }
        response
    }
}

fn openai(say: Say) -> Value {
    let call = |name: &str, arguments: String| json!({ "id": new_id(), "type": "function", "function": { "name": name, "arguments": arguments } });
    let calls = |calls: Vec<Value>| json!({ "content": null, "tool_calls": calls });
    let (mut message, finish) = match say {
        Say::Calls(all) => {
            (calls(all.iter().map(|(name, it)| call(name, it.to_string())).collect()), "tool_calls")
        }
        Say::Text(text) => (json!({ "content": text, "refusal": null }), "stop"),
        Say::CutOff(name, arguments) => (calls(vec![call(name, arguments.to_string())]), "length"),
        Say::Refusal => (json!({ "content": null, "refusal": "I can't help with that." }), "stop"),
        _ => (calls(vec![call("browser_click", "{\"target\": ".into())]), "tool_calls"),
    };
    message["role"] = "assistant".into();
    json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "scripted",
        "choices": [{ "index": 0, "message": message, "finish_reason": finish }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 },
    })
}

fn responses(say: Say) -> Value {
    let call = |name: &str, arguments: String| json!({ "type": "function_call", "call_id": new_id(), "name": name, "arguments": arguments });
    let message = |part| json!([{ "type": "message", "role": "assistant", "content": [part] }]);
    let (output, status) = match say {
        Say::Calls(all) => {
            let reasoning =
                json!({ "type": "reasoning", "summary": [], "encrypted_content": SIGNATURE });
            let calls = all.iter().map(|(name, it)| call(name, it.to_string()));
            ([reasoning].into_iter().chain(calls).collect(), "completed")
        }
        Say::Text(text) => (message(json!({ "type": "output_text", "text": text })), "completed"),
        Say::CutOff(name, arguments) => (json!([call(name, arguments.to_string())]), "incomplete"),
        Say::Refusal => (message(json!({ "type": "refusal", "refusal": "I can't." })), "completed"),
        _ => (json!([call("browser_click", "{\"target\": ".into())]), "completed"),
    };
    json!({
        "id": "resp_1", "object": "response", "status": status, "model": "scripted", "output": output,
        "usage": { "input_tokens": 100, "output_tokens": 10, "total_tokens": 110 },
    })
}

fn claude(say: Say) -> Value {
    let call = |name: &str, input: &Value| json!({ "type": "tool_use", "id": new_id(), "name": name, "input": input });
    let (content, stop) = match say {
        Say::Calls(all) => {
            let thinking = json!({ "type": "thinking", "thinking": "Hm.", "signature": SIGNATURE });
            let calls = all.iter().map(|(name, input)| call(name, input));
            ([thinking].into_iter().chain(calls).collect(), "tool_use")
        }
        Say::Text(text) => (json!([{ "type": "text", "text": text }]), "end_turn"),
        Say::CutOff(name, input) => (json!([call(name, &input)]), "max_tokens"),
        Say::Refusal => (json!([]), "refusal"),
        _ => (json!([call("browser_click", &"target".into())]), "tool_use"),
    };
    json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": "scripted",
        "content": content, "stop_reason": stop, "stop_sequence": null,
        "usage": { "input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10 },
    })
}

fn gemini(say: Say) -> Value {
    let usage = json!({
        "promptTokenCount": 100, "candidatesTokenCount": 6, "thoughtsTokenCount": 4,
        "totalTokenCount": 110,
    });
    let call = |name: &str, args: &Value| json!({ "functionCall": { "name": name, "args": args } });
    let (parts, finish) = match say {
        Say::Calls(all) => {
            let mut parts = Value::from_iter(all.iter().map(|(name, args)| call(name, args)));
            parts[0]["thoughtSignature"] = SIGNATURE.into();
            (parts, "STOP")
        }
        Say::Text(text) => (json!([{ "text": text }]), "STOP"),
        Say::CutOff(name, args) => (json!([call(name, &args)]), "MAX_TOKENS"),
        Say::Refusal => {
            return json!({ "promptFeedback": { "blockReason": "SAFETY" }, "usageMetadata": usage });
        }
        _ => (json!([{ "text": "I will click." }]), "MALFORMED_FUNCTION_CALL"),
    };
    let candidate =
        json!({ "content": { "role": "model", "parts": parts }, "finishReason": finish });
    json!({ "candidates": [candidate], "usageMetadata": usage, "modelVersion": "scripted" })
}
