//! A request that has no answer from its site, and how that is told on the way back.

use std::error::Error;
use std::io::{self, ErrorKind};

use cloche_protocol::tunnel::{FAILED_STATUS, FAULT_HEADER, Fault, REASON_HEADER};
use hyper::StatusCode;
use hyper::header::HeaderValue;

use crate::{Body, Response};

const MAX_REASON_BYTES: usize = 2000;

#[derive(Clone, Debug)]
pub struct Failure {
    pub fault: Fault,
    /// Written for the agent.
    pub reason: String,
}

impl Failure {
    pub fn new(fault: Fault, reason: impl Into<String>) -> Self {
        Self { fault, reason: reason.into() }
    }

    /// For a request that was begun.
    pub(crate) fn of_error(error: &hyper::Error) -> Self {
        let causes = || std::iter::successors(Some(error as &dyn Error), |it| (*it).source());
        let is_reset = |cause: &(dyn Error + 'static)| match cause.downcast_ref::<h2::Error>() {
            Some(h2) => {
                h2.is_io() || h2.is_remote() && h2.reason() != Some(h2::Reason::HTTP_1_1_REQUIRED)
            }
            None => cause
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() != ErrorKind::InvalidData),
        };
        if error.is_incomplete_message() || error.is_canceled() || causes().any(is_reset) {
            return Self::new(Fault::HungUp, "the connection was closed before any answer came.");
        }
        Self::new(Fault::BadAnswer, Vec::from_iter(causes().map(ToString::to_string)).join(": "))
    }

    /// As the header takes it: one line of ASCII.
    pub fn printable(reason: &str) -> String {
        let printable = |c: char| if c.is_ascii_graphic() || c == ' ' { c } else { '?' };
        reason.chars().map(printable).take(MAX_REASON_BYTES).collect()
    }

    pub fn response(&self) -> Response {
        let fault = serde_json::json!(self.fault);
        let mut response = Response::new(Body::default());
        *response.status_mut() =
            StatusCode::from_u16(FAILED_STATUS).unwrap_or(StatusCode::BAD_GATEWAY);
        for (name, value) in
            [(FAULT_HEADER, fault.as_str().unwrap_or_default()), (REASON_HEADER, &self.reason)]
        {
            if let (Ok(name), Ok(value)) = (
                name.parse::<hyper::header::HeaderName>(),
                HeaderValue::try_from(Self::printable(value)),
            ) {
                response.headers_mut().insert(name, value);
            }
        }
        response
    }

    /// Only for a response of the proxy's, which lets no site give this status.
    pub fn of_response(response: &Response) -> Option<Self> {
        let header = |name| response.headers().get(name)?.to_str().ok();
        let fault = header(FAULT_HEADER).filter(|_| response.status() == FAILED_STATUS)?;
        Some(Self::new(serde_json::from_value(fault.into()).ok()?, header(REASON_HEADER)?))
    }
}
