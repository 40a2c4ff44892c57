//! Converts to [`Reply`], while the gateway moves to [`Response`].

use serde_json::Value;

use crate::{Advice, Code, Failure, Notice, Records, Release, Reply, Report, Response, StepResult};

/// Follows what it advises on.
fn words(advice: Advice) -> &'static str {
    match advice {
        Advice::UseRef => "Use a ref from browser_snapshot or browser_find.",
        Advice::LookAtPage => "Look with browser_snapshot or browser_find.",
        Advice::ContinueSnapshot => {
            "Go on with browser_snapshot(cursor), \
             scope it with target, or search all of the page with browser_find."
        }
        Advice::PassAsCursor => "Pass it to browser_snapshot as cursor.",
        Advice::Observe => "Read it with browser_observe.",
        Advice::ReadPdf => "browser_read gives its text.",
        Advice::Type => "Use browser_type.",
        Advice::ReplaceText => "Replace or clear it with browser_type.",
        Advice::ClickOrPress => "Use browser_click or browser_press_key, or choose a text field.",
        Advice::SelectOption => "Use browser_select_option on the select.",
        Advice::Upload => "Use browser_file_upload.",
        Advice::AnswerChooser => "Answer it with browser_file_upload.",
        Advice::AnswerDialog => "Answer it with browser_handle_dialog.",
        Advice::SelectTab => "Select that tab with browser_tabs first.",
        Advice::WaitFor => "If you need it, use browser_wait_for.",
        Advice::ListBlockedRequests => "browser_network_requests lists them under failed.",
        Advice::AwaitHandBack => "Wait for the hand-back with browser_request_human_takeover.",
        Advice::TakeHeapSnapshot => "Take one with browser_heap_snapshot.",
        Advice::ListScripts => "Call browser_list_scripts.",
        Advice::RepeatCall => "Make the same call again, and it runs once.",
    }
}

fn advised(text: String, advice: Option<Advice>) -> String {
    advice.into_iter().fold(text, |text, advice| format!("{text} {}", words(advice)))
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
        let worded = |it: Notice| advised(it.text, it.advice);
        let (mut text, mut snapshot) = (text, snapshot);
        if let Some((shown, advice)) = snapshot.as_mut().or(text.as_mut()).zip(report.advice) {
            *shown += &format!(" {}", words(advice));
        }
        let result = match result {
            StepResult::Failed(it) => {
                StepResult::Failed(Failure::new(it.code, advised(it.message, it.advice)))
            }
            StepResult::Done(data) if data == serde_json::json!({}) => {
                StepResult::Done(Value::Null)
            }
            other => other,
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
