//! A page may have taken over its pod, so all that a pod says is cut to size here.

use cloche_policy::AllowRule;
use cloche_protocol::{
    Code, Delivery, EndedHold, Failure, Guarded, HeldRequest, Hold, Image, PageState, Records,
    Release, Report, Response, Status, StepResult, clip,
};

const MAX_TEXT_BYTES: usize = 1024 * 1024;
const MAX_SNAPSHOT_BYTES: usize = 64 * 1024;

const MAX_URL_BYTES: usize = 2000;
const MAX_SENTENCE_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 300;
const MAX_ITEMS: usize = 20;
const MAX_GUARDED: usize = 200;
const MAX_HEADERS: usize = 60;
const MAX_HELD_BODY_BYTES: usize = 64 * 1024;
const MAX_NEW_FILES: usize = 1000;
const MAX_MARKS: usize = 1000;
const MAX_CONTROLS: usize = 200;
const MAX_RULES: usize = 50;
const MAX_RULE_BYTES: usize = 4096;
/// An approver is shown far more than an agent, and the pod says where it had to cut.
const MAX_APPROVER_BODY_BYTES: usize = 4 * 1024 * 1024;
const MAX_APPROVER_URL_BYTES: usize = 65 * 1024;
const MAX_APPROVER_HEADER_BYTES: usize = 5000;
const MAX_HELD_PICTURE_BYTES: usize = 3 * 1024 * 1024;

pub fn cut(text: &mut String, most: usize) {
    if text.len() > most {
        *text = clip(text, most);
    }
}

fn page(page: &mut PageState) {
    cut(&mut page.url, MAX_URL_BYTES);
    cut(&mut page.title, MAX_NAME_BYTES);
}

pub fn failure(mut failure: Failure) -> Failure {
    cut(&mut failure.message, 4 * MAX_SENTENCE_BYTES);
    failure
}

pub(super) fn status(mut status: Status) -> Status {
    status.page.iter_mut().for_each(page);
    let texts = status.takeover.reason.iter_mut().chain(&mut status.takeover.person);
    texts.for_each(|text| cut(text, 2 * MAX_SENTENCE_BYTES));
    ended_holds(&mut status.ended_holds);
    status
}

pub(super) fn response(response: &mut Response) {
    match &mut response.result {
        StepResult::Done(_) => {}
        StepResult::Held(held) => hold(held),
        StepResult::Failed(failure) => cut(&mut failure.message, 4 * MAX_SENTENCE_BYTES),
    }
    if response.report.image.take_if(|image| !is_picture(image)).is_some() {
        let message = "the browser sent a picture that is neither a PNG nor a JPEG.";
        response.result = StepResult::Failed(Failure::new(Code::Internal, message));
    }
    report(&mut response.report);
    records(&mut response.records);
}

fn report(report: &mut Report) {
    report.page.iter_mut().for_each(page);
    report.text.iter_mut().for_each(|text| cut(text, MAX_TEXT_BYTES));
    for lines in report.snapshot.iter_mut().chain(&mut report.changes) {
        cut(lines, MAX_SNAPSHOT_BYTES);
    }
    report.file.iter_mut().for_each(|file| cut(&mut file.name, MAX_NAME_BYTES));
    if let Some(dialog) = &mut report.dialog {
        cut(&mut dialog.kind, 20);
        cut(&mut dialog.message, MAX_SENTENCE_BYTES);
    }
    let left_out =
        shorten(&mut report.opened_tabs, |tab| {
            cut(&mut tab.url, MAX_URL_BYTES);
            cut(&mut tab.title, MAX_NAME_BYTES);
        }) + shorten(&mut report.downloads, |download| {
            cut(&mut download.name, MAX_NAME_BYTES);
            cut(&mut download.url, MAX_URL_BYTES);
            download.note.iter_mut().for_each(|note| cut(note, MAX_SENTENCE_BYTES));
        }) + shorten(&mut report.blocked, |blocked| {
            cut(&mut blocked.target, MAX_NAME_BYTES);
            cut(&mut blocked.reason, MAX_SENTENCE_BYTES);
        }) + shorten(&mut report.notices, |notice| cut(&mut notice.text, MAX_SENTENCE_BYTES));
    if left_out > 0 {
        let notice = format!("{left_out} more tabs, downloads, blocks or notes are left out.");
        report.notices.push(notice.into());
    }
}

fn records(records: &mut Records) {
    if let Some(Release::Ended(ended)) = &mut records.release {
        delivery(ended);
    }
    for names in
        [&mut records.missing_files, &mut records.new_downloads, &mut records.new_read_only]
    {
        names.truncate(MAX_NEW_FILES);
        names.iter_mut().for_each(|name| cut(name, MAX_NAME_BYTES));
    }
    ended_holds(&mut records.ended_holds);
    guarded(&mut records.guarded);
    records.marks.truncate(MAX_MARKS);
    records.marks.iter_mut().for_each(|mark| mark.peers.truncate(MAX_ITEMS));
    records.load_rules.truncate(MAX_GUARDED);
    records.load_rules.retain(|it| is_small(&it.rule));
}

fn is_small(rule: &AllowRule) -> bool {
    serde_json::json!(rule).to_string().len() <= MAX_RULE_BYTES
}

pub fn guarded(all: &mut Vec<Guarded>) {
    all.truncate(MAX_GUARDED);
    for guarded in all {
        cut(&mut guarded.method, 20);
        cut(&mut guarded.url, MAX_URL_BYTES);
        cut(&mut guarded.reason, MAX_SENTENCE_BYTES);
        guarded.delivery.iter_mut().for_each(delivery);
        guarded.rule.take_if(|rule| !is_small(rule));
        guarded.flows.truncate(MAX_ITEMS);
    }
}

fn ended_holds(ended: &mut Vec<EndedHold>) {
    ended.truncate(MAX_GUARDED);
    ended.iter_mut().for_each(|ended| delivery(&mut ended.delivery));
}

fn delivery(delivery: &mut Delivery) {
    if let Delivery::NotSent { reason }
    | Delivery::Unknown { reason }
    | Delivery::Sent { failure: Some(reason), .. } = delivery
    {
        cut(reason, MAX_SENTENCE_BYTES);
    }
}

fn is_picture(image: &Image) -> bool {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    ["image/png", "image/jpeg"].contains(&image.mime_type.as_str())
        && image.base64.bytes().all(is_base64)
}

fn hold(hold: &mut Hold) {
    cut(&mut hold.id, MAX_NAME_BYTES);
    cut(&mut hold.reason, MAX_SENTENCE_BYTES);
    cut(&mut hold.action, MAX_SENTENCE_BYTES);
    cut(&mut hold.origin, MAX_NAME_BYTES);
    hold.rules.truncate(MAX_RULES);
    hold.rules.retain(is_small);
    hold.flows.truncate(MAX_MARKS);
    shorten(&mut hold.already_sent, |name| cut(name, MAX_SENTENCE_BYTES));
    let is_unfit = |it: &mut Image| it.base64.len() > MAX_HELD_PICTURE_BYTES || !is_picture(it);
    hold.screenshot.take_if(is_unfit);
    request(&mut hold.request, [MAX_URL_BYTES, MAX_SENTENCE_BYTES, MAX_HELD_BODY_BYTES]);
    if let Some(copy) = &mut hold.for_approver {
        copy.screenshot.take_if(is_unfit);
        shorten(&mut copy.hidden, |what| cut(what, MAX_NAME_BYTES));
        shorten(&mut copy.files, |name| cut(name, MAX_NAME_BYTES));
        copy.controls.truncate(MAX_CONTROLS);
        let texts = copy.controls.iter_mut().flat_map(|control| control.texts());
        texts.for_each(|text| cut(text, MAX_SENTENCE_BYTES));
        let most = [MAX_APPROVER_URL_BYTES, MAX_APPROVER_HEADER_BYTES, MAX_APPROVER_BODY_BYTES];
        request(&mut copy.request, most);
    }
}

fn request(request: &mut HeldRequest, [url_bytes, header_bytes, body_bytes]: [usize; 3]) {
    cut(&mut request.method, 20);
    cut(&mut request.url, url_bytes);
    request.body.iter_mut().for_each(|body| cut(body, body_bytes));
    let header = |(mut name, value): (String, serde_json::Value)| {
        let mut value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        cut(&mut name, MAX_NAME_BYTES);
        cut(&mut value, header_bytes);
        (name, value.into())
    };
    let headers = std::mem::take(&mut request.headers).into_iter();
    request.headers = headers.take(MAX_HEADERS).map(header).collect();
}

/// Gives how many items were dropped.
fn shorten<T>(items: &mut Vec<T>, cut_item: impl FnMut(&mut T)) -> usize {
    let left_out = items.len().saturating_sub(MAX_ITEMS);
    items.truncate(MAX_ITEMS);
    items.iter_mut().for_each(cut_item);
    left_out
}

#[cfg(test)]
mod tests {
    use cloche_protocol::{Blocked, HeldRequest};

    use super::*;

    #[test]
    fn a_flood_is_cut_and_the_cut_is_said() {
        let long = "é".repeat(100_000);
        let mut flood = Report {
            page: Some(PageState { url: long.clone(), title: long.clone(), status: None }),
            changes: Some(long.clone()),
            blocked: vec![Blocked { target: long.clone(), reason: long }; 25],
            ..Report::default()
        };
        report(&mut flood);
        assert!(serde_json::to_string(&flood).unwrap().len() < 100_000);
        assert!(flood.notices[0].text.starts_with("5 more"));
    }

    #[test]
    fn a_hold_of_any_size_is_cut_to_what_can_be_stored() {
        let long = || "x".repeat(4 << 20);
        let headers = (0..1000).map(|at| (at.to_string(), vec!["y"; 1000].into())).collect();
        let request = HeldRequest { method: long(), url: long(), headers, body: Some(long()) };
        let screenshot = Some(Image { mime_type: "image/png".into(), base64: long() });
        let (id, reason, action, origin) = (long(), long(), long(), long());
        let kind = cloche_policy::Kind::Write;
        let mut held = Hold { action, origin, screenshot, ..Hold::new(id, kind, reason, request) };
        hold(&mut held);
        assert!(serde_json::to_string(&held).unwrap().len() < 200_000);
    }

    #[test]
    fn only_png_and_jpeg_pass_as_pictures() {
        let with = |mime_type: &str, base64: &str| {
            let image = Image { mime_type: mime_type.into(), base64: base64.into() };
            let report = Report { image: Some(image), ..Report::default() };
            let mut answer = Response {
                result: StepResult::Done(().into()),
                report,
                records: Records::default(),
            };
            response(&mut answer);
            answer.report.image.is_some() && answer.failure().is_none()
        };
        assert!(with("image/png", "AAAA"));
        assert!(!with("image/svg+xml", "AAAA"));
        assert!(!with("image/png", "<script>"));
    }
}
