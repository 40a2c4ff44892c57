//! Reading a request's body, within limits of size and time.

use std::time::Duration;

use axum::body::Body;

use axum::http::{HeaderMap, StatusCode, header};
use cloche_protocol::Code;
use cloche_tools::Arguments;
use futures::StreamExt;

use tokio::time::timeout;

use crate::error::ApiError;

const MAX_BYTES: usize = 1024 * 1024;
pub(crate) const DEADLINE: Duration = Duration::from_secs(30);

pub(crate) async fn read(headers: &HeaderMap, body: Body) -> Result<Vec<u8>, ApiError> {
    read_up_to(MAX_BYTES, headers, body).await
}

pub(crate) async fn read_up_to(
    most: usize,
    headers: &HeaderMap,
    body: Body,
) -> Result<Vec<u8>, ApiError> {
    let body = refuse_over(most as u64, headers, body).await?;
    let read = async {
        let (mut pieces, mut bytes) = (body.into_data_stream(), Vec::new());
        while let Some(piece) = pieces.next().await {
            bytes.extend(piece.map_err(|_| ApiError::invalid("the body was cut short."))?);
            if bytes.len() > most {
                discard(Body::from_stream(pieces)).await;
                return Err(too_large(most as u64));
            }
        }
        Ok(bytes)
    };
    let message = format!("the body did not arrive within {DEADLINE:?}.");
    let late = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, Code::Timeout, message);
    timeout(DEADLINE, read).await.map_err(late)?
}

pub(crate) async fn text(headers: &HeaderMap, body: Body) -> Result<String, ApiError> {
    match encoding_rs::UTF_8.decode(&read(headers, body).await?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(ApiError::invalid("the body is not UTF-8. Send it as that.")),
    }
}

/// A JSON object, whatever the Content-Type says. No body is an empty object.
pub(crate) async fn object(headers: &HeaderMap, body: Body) -> Result<Arguments, ApiError> {
    match text(headers, body).await?.trim_ascii() {
        "" => Ok(Arguments::new()),
        text => serde_json::from_str(text).map_err(|cause| {
            let cause: String = cause.to_string().chars().take(200).collect();
            ApiError::invalid(format!("the body is not a JSON object: {cause}."))
        }),
    }
}

/// Refuses a body that announces more than `most` bytes.
pub(crate) async fn refuse_over(
    most: u64,
    headers: &HeaderMap,
    body: Body,
) -> Result<Body, ApiError> {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    if length.is_none_or(|length: u64| length <= most) {
        return Ok(body);
    }
    if !headers.contains_key(header::EXPECT) {
        discard(body).await;
    }
    Err(too_large(most))
}

/// A client that is still sending would see a reset in place of our answer.
async fn discard(body: Body) {
    let mut pieces = body.into_data_stream();
    let drain = async { while let Some(Ok(_)) = pieces.next().await {} };
    let _ = timeout(Duration::from_secs(1), drain).await;
}

fn too_large(most: u64) -> ApiError {
    let message = format!("the body is over this route's limit of {} MiB.", most >> 20);
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, Code::LimitExceeded, message)
}
