//! What a handler gives when its command has worked.

use cloche_protocol::outputs::Empty;
use cloche_protocol::{FileInfo, Method, Records, Report, Response, StepResult};
use serde_json::json;

use crate::Result;

#[derive(Default)]
pub struct Done<T = Empty> {
    pub output: T,
    pub report: Report,
}

impl<T> Done<T> {
    /// `text` is the output, written for a model.
    pub fn new(text: impl Into<String>, output: T) -> Self {
        Done::from(Report::default()).with(text, output)
    }

    /// For a command that only a program sends.
    pub fn silent(output: T) -> Self {
        Self { output, report: Report::default() }
    }

    pub fn with_file(mut self, file: Option<FileInfo>) -> Self {
        self.report.file = file;
        self
    }
}

impl Done {
    pub fn with<T>(self, text: impl Into<String>, output: T) -> Done<T> {
        Done { output, report: Report { text: Some(text.into()), ..self.report } }
    }
}

impl From<Report> for Done {
    fn from(report: Report) -> Self {
        Self { output: Empty {}, report }
    }
}

impl<T> From<Done<T>> for Response<T> {
    fn from(Done { output, report }: Done<T>) -> Self {
        Self { result: StepResult::Done(output), report, records: Records::default() }
    }
}

/// For the link. It takes only the output that the protocol gives `C`.
pub fn respond<C: Method>(result: Result<impl Into<Response<C::Output>>>) -> Response {
    result.map_or_else(Response::from, |response| response.into().map(|output| json!(output)))
}
