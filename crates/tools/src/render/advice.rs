//! A browser's advice in words: with tools' names for MCP, and with routes for REST.

use cloche_protocol::{Advice, Code, Failure, Report};
use cloche_services::{Call, Channel};

fn words(advice: Advice, channel: Channel) -> &'static str {
    let (mcp, rest) = match advice {
        Advice::UseRef => (
            "Use a ref from browser_snapshot or browser_find.",
            "Use an element_id from GET /sessions/{id}/observe.",
        ),
        Advice::LookAtPage => {
            ("Look with browser_snapshot or browser_find.", "Look with GET /sessions/{id}/observe.")
        }
        Advice::ContinueSnapshot => (
            "Go on with browser_snapshot(cursor), scope it with target, or search all of the page with browser_find.",
            "For the rest, call browser_snapshot with a cursor through POST /mcp/tools/call.",
        ),
        Advice::PassAsCursor => (
            "Pass it to browser_snapshot as cursor.",
            "Pass it as cursor to browser_snapshot, through POST /mcp/tools/call.",
        ),
        Advice::Observe => {
            ("Read it with browser_observe.", "Read it with GET /sessions/{id}/observe.")
        }
        Advice::ReadPdf => (
            "browser_read gives its text.",
            "browser_read gives its text, through POST /mcp/tools/call.",
        ),
        Advice::Type => ("Use browser_type.", "Use POST /sessions/{id}/actions/type."),
        Advice::ReplaceText => (
            "Replace or clear it with browser_type.",
            "Replace or clear it with POST /sessions/{id}/actions/type.",
        ),
        Advice::ClickOrPress => (
            "Use browser_click or browser_press_key, or choose a text field.",
            "Use POST /sessions/{id}/actions/click or /press, or choose a text field.",
        ),
        Advice::SelectOption => (
            "Use browser_select_option on the select.",
            "Use POST /sessions/{id}/actions/select-option on the select.",
        ),
        Advice::Upload => ("Use browser_file_upload.", "Use POST /sessions/{id}/actions/upload."),
        Advice::StageFile => (
            "Stage one with browser_stage_file, or with POST /sessions/{id}/uploads.",
            "Stage one with POST /sessions/{id}/uploads.",
        ),
        Advice::AnswerChooser => (
            "Answer it with browser_file_upload.",
            "Answer it with POST /sessions/{id}/actions/upload.",
        ),
        Advice::AnswerDialog => (
            "Answer it with browser_handle_dialog.",
            "Answer it with POST /sessions/{id}/actions/dialog.",
        ),
        Advice::SelectTab => (
            "Select that tab with browser_tabs first.",
            "Select that tab with POST /sessions/{id}/tabs/activate first.",
        ),
        Advice::WaitFor => (
            "If you need it, use browser_wait_for.",
            "If you need it, use POST /sessions/{id}/actions/wait.",
        ),
        Advice::ListBlockedRequests => (
            "browser_network_requests lists them under failed.",
            "GET /sessions/{id}/network-log lists them.",
        ),
        Advice::AwaitHandBack => (
            "Wait for the hand-back with browser_request_human_takeover.",
            "Wait for the hand-back with POST /sessions/{id}/takeover and a timeout.",
        ),
        Advice::TakeHeapSnapshot => (
            "Take one with browser_heap_snapshot.",
            "Take one with browser_heap_snapshot, through POST /mcp/tools/call.",
        ),
        Advice::ListScripts => (
            "Call browser_list_scripts.",
            "Call browser_list_scripts, through POST /mcp/tools/call.",
        ),
        Advice::AskForPageNeeds => (
            "If the page lacks its data, browser_navigate to it again with risk: \"write\", which asks for all that it needs.",
            "If the page lacks its data, POST /sessions/{id}/actions/reload with risk: \"write\", which asks for all that it needs.",
        ),
        Advice::LabelAction => {
            let both = "If your action has had no effect, repeat it with risk: \"write\".";
            (both, both)
        }
        Advice::RequestAccess => (
            "Ask with browser_request_access.",
            "Ask with browser_request_access, through POST /mcp/tools/call.",
        ),
        Advice::AwaitMessage => (
            "To ask for its approval, call browser_wait_for.",
            "To ask for its approval, POST /sessions/{id}/actions/wait.",
        ),
        Advice::RepeatCall => (
            "Make the same call again, and it runs once.",
            "Send the same request again, and it runs once.",
        ),
    };
    match channel {
        Channel::Mcp => mcp,
        Channel::Rest => rest,
    }
}

fn append(text: &mut String, advice: &mut Option<Advice>, channel: Channel) {
    if let Some(advice) = advice.take() {
        text.extend([" ", words(advice, channel)]);
    }
}

/// With its advice at the end of its message.
pub fn worded(mut failure: Failure, channel: Channel) -> Failure {
    append(&mut failure.message, &mut failure.advice, channel);
    failure
}

pub(crate) fn word_report(report: &mut Report, channel: Channel) {
    report.notices.iter_mut().for_each(|it| append(&mut it.text, &mut it.advice, channel));
    if let Some(text) = report.snapshot.as_mut().or(report.text.as_mut()) {
        append(text, &mut report.advice, channel);
    }
}

/// The browser has asked for a person already. This says where they are needed.
pub(crate) fn pointing_to_takeover(
    Failure { message, .. }: Failure,
    session_id: &str,
    call: &Call,
) -> Failure {
    let wait = match call.channel {
        Channel::Rest => format!("POST /sessions/{session_id}/takeover with a timeout"),
        Channel::Mcp => "browser_request_human_takeover".to_owned(),
    };
    let message = format!(
        "{message} A person must do this. Give them the link {} , wait for the hand-back with \
         {wait}, and then call again.",
        call.session_link(session_id),
    );
    Failure::new(Code::CaptchaDetected, message)
}
