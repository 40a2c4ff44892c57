//! A request as an entry of an HTTP archive, which is how a trace holds it.

use cloche_protocol::trace::Exchange;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{Clock, PAGE};

pub fn event(request: &Exchange, clock: Clock) -> Value {
    let started =
        request.started.try_into().ok().and_then(|it| Timestamp::from_millisecond(it).ok());
    let duration = request.ended.map_or(0, |ended| ended.saturating_sub(request.started));
    // Redaction can leave what is no longer an address, and the viewer parses each.
    let url = url::Url::parse(&request.url).map_or("about:invalid", |_| &request.url);
    json!({ "type": "resource-snapshot", "snapshot": {
        "pageref": PAGE,
        "startedDateTime": started.unwrap_or_default().to_string(),
        "time": duration,
        "request": {
            "method": request.method,
            "url": url,
            "httpVersion": "",
            "cookies": [],
            "headers": [],
            "queryString": [],
            "headersSize": -1,
            "bodySize": -1,
        },
        "response": {
            "status": request.status.map_or(-1, i32::from),
            "statusText": request.failure.as_deref().unwrap_or_default(),
            "httpVersion": "",
            "cookies": [],
            "headers": [],
            "content": { "size": request.bytes, "mimeType": request.mime },
            "headersSize": -1,
            "bodySize": request.bytes,
            "redirectURL": "",
            "_transferSize": request.bytes,
            "_failureText": request.failure,
        },
        "cache": {},
        "timings": { "send": -1, "wait": duration, "receive": -1 },
        "_monotonicTime": clock.at(request.started),
        "_resourceType": request.kind.to_lowercase(),
        "_wasAborted": request.blocked,
    }})
}
