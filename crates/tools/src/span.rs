//! The span of a tool call. It leaves the process, so it holds no argument and nothing of a page.

use tracing::Span;
use tracing::field::Empty;

pub(crate) fn of_tool(name: &str) -> Span {
    tracing::debug_span!(
        target: "cloche_spans",
        "tool",
        otel.name = format!("execute_tool {name}"),
        gen_ai.tool.name = name,
        cloche.session = Empty,
        otel.status_code = Empty,
        "error.type" = Empty,
    )
}

/// `code` is `ok`, or the failure's.
pub(crate) fn finish(span: Span, session: &str, code: &str) {
    if !session.is_empty() {
        span.record("cloche.session", session);
    }
    if code != "ok" {
        span.record("otel.status_code", "error").record("error.type", code);
    }
}
