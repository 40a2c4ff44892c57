//! Converts to and from [`Reply`], while the browser and the gateway move to [`Response`].

use serde_json::Value;

use crate::{Code, Failure, Notice, Records, Release, Reply, Report, Response, StepResult};

impl From<Result<Reply, Failure>> for Response {
    fn from(result: Result<Reply, Failure>) -> Self {
        let (reply, failure) = match result {
            Ok(reply) => (reply, None),
            Err(mut failure) => (*failure.so_far.take().unwrap_or_default(), Some(failure)),
        };
        let Reply { page, text, data, image, file, snapshot, changes, dialog, hold, .. } = reply;
        let Reply { opened_tabs, downloads, blocked, notices, ended_holds, guarded, acts, .. } =
            reply;
        let (missing_files, new_downloads) = match &failure {
            Some(Failure { code: Code::AwaitsFiles, .. }) => (reply.new_files, Vec::new()),
            _ => (Vec::new(), reply.new_files),
        };
        let result = match (failure, hold) {
            (Some(Failure { code: Code::ApprovalRequired, .. }), Some(hold)) => {
                StepResult::Held(hold.into())
            }
            (Some(failure), _) => StepResult::Failed(failure),
            (None, _) => StepResult::Done(data),
        };
        let handed_back = notices.iter().any(|it| it.contains("has handed back"));
        let notice = |text: String| match text.starts_with("It is approved.") {
            true => {
                Notice { text: "It is approved.".into(), advice: Some(crate::Advice::RepeatCall) }
            }
            false => text.into(),
        };
        let notices = notices.into_iter().map(notice).collect();
        let release = reply
            .delivery
            .map(Release::Ended)
            .or(reply.is_still_held.then_some(Release::StillHeld));
        Self {
            result,
            report: Report {
                page,
                text,
                advice: None,
                image,
                file,
                snapshot,
                changes,
                dialog,
                opened_tabs,
                downloads,
                blocked,
                notices,
                handed_back,
            },
            records: Records { release, missing_files, new_downloads, ended_holds, guarded, acts },
        }
    }
}

impl From<Response> for Result<Reply, Failure> {
    fn from(Response { result, report, records }: Response) -> Self {
        let Report {
            page,
            text,
            image,
            file,
            snapshot,
            changes,
            dialog,
            opened_tabs,
            downloads,
            blocked,
            ..
        } = report;
        let Records { release, missing_files, new_downloads, ended_holds, guarded, acts } = records;
        let worded = |it: Notice| match it.advice {
            Some(crate::Advice::RepeatCall) => {
                it.text + " Make the same call again, and it runs once."
            }
            _ => it.text,
        };
        let reply = Reply {
            page,
            text,
            image,
            file,
            snapshot,
            changes,
            dialog,
            opened_tabs,
            downloads,
            blocked,
            ended_holds,
            guarded,
            acts,
            data: Value::Null,
            hold: None,
            is_still_held: release == Some(Release::StillHeld),
            delivery: if let Some(Release::Ended(delivery)) = release {
                Some(delivery)
            } else {
                None
            },
            new_files: [missing_files, new_downloads].concat(),
            notices: report.notices.into_iter().map(worded).collect(),
        };
        match result {
            StepResult::Done(data) => Ok(Reply { data, ..reply }),
            StepResult::Held(hold) => {
                let message = format!("{} It is held, and has not been sent.", hold.reason);
                Err(Failure::new(Code::ApprovalRequired, message)
                    .with(Reply { hold: Some(*hold), ..reply }))
            }
            StepResult::Failed(failure) if reply == Reply::default() => Err(failure),
            StepResult::Failed(failure) => Err(failure.with(reply)),
        }
    }
}
