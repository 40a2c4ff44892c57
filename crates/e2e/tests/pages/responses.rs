//! What a test expects of a browser's response.

use cloche_protocol::link::{Link, LinkError};
use cloche_protocol::{Extras, Failure, Method, Notice, Report, Response, StepResult};
use cloche_testkit::DEADLINE;
use serde_json::Value;

pub trait Expect {
    fn done(self) -> Report;
    fn output(self) -> Value;
    fn failed(self) -> Failure;
}

impl Expect for Response {
    #[track_caller]
    fn done(self) -> Report {
        assert!(matches!(self.result, StepResult::Done(_)), "{:?}", self.result);
        self.report
    }

    #[track_caller]
    fn output(self) -> Value {
        let StepResult::Done(output) = self.result else { panic!("{:?}", self.result) };
        output
    }

    #[track_caller]
    fn failed(self) -> Failure {
        let StepResult::Failed(failure) = self.result else { panic!("{:?}", self.result) };
        failure
    }
}

pub async fn send<C: Method>(link: &Link, command: C) -> Result<Response, LinkError> {
    link.send(C::NAME, command, Extras::default(), DEADLINE).await
}

pub fn texts(notices: Vec<Notice>) -> Vec<String> {
    notices.into_iter().map(|notice| notice.text).collect()
}
