//! Several commands in one call, with one short reply.

use cloche_protocol::commands::Batch;
use cloche_protocol::outputs::BatchProgress;
use cloche_protocol::{Advice, Code, Command, Failure, Report, Response, StepResult};

use crate::driver::{Call, StepMode, as_step, new_page_snapshot};
use crate::text::{ANSWER_BYTES, clip};
use crate::{Done, Result};

const MAX_CHANGES_BYTES: usize = 4000;

pub async fn run(call: &mut Call<'_>, Batch { steps }: &Batch) -> Result<Response<BatchProgress>> {
    let (mut whole, count) = (Merged::default(), steps.len());
    for (done, command) in steps.iter().enumerate() {
        let step =
            as_step(command).ok_or_else(|| Failure::invalid("a batch holds only page tools."))?;
        let is_read_next = steps.get(done + 1).is_some_and(reads_page);
        let mode = if is_read_next { StepMode::BeforeRead } else { StepMode::Plain };
        let (Response { result, report, records }, _) = call.step(step, mode).await;
        let place = format!("{} of {count} ({})", done + 1, step.name());
        let (result, is_readable) = match result {
            StepResult::Done(_) => {
                whole.add(report, reads_page(command));
                continue;
            }
            StepResult::Held(hold) => {
                let notice = format!("Step {place} is held, and {done} ran before it.");
                whole.report.notices.push(notice.into());
                (StepResult::Held(hold), false)
            }
            StepResult::Failed(failure) => {
                let message = format!("step {place} failed, so {done} ran: {}", failure.message);
                let codes = [Code::InvalidArgument, Code::NotFound, Code::StaleRef];
                let is_readable = codes.contains(&failure.code);
                (StepResult::Failed(Failure { message, ..failure }), is_readable)
            }
        };
        // The snapshot that was left to this step.
        if whole.report.snapshot.take_if(|snapshot| snapshot.is_empty()).is_some()
            && is_readable
            && let Ok(Report { snapshot, advice, .. }) = new_page_snapshot(&mut call.page).await
        {
            (whole.report.snapshot, whole.snapshot_advice) = (snapshot, advice);
        }
        return Ok(Response { result, report: whole.finish(), records });
    }
    Ok(Done { output: BatchProgress { completed: count }, report: whole.finish() }.into())
}

fn reads_page(step: &Command) -> bool {
    matches!(step, Command::Snapshot(_) | Command::Find(_) | Command::Read(_) | Command::Query(_))
}

#[derive(Default)]
struct Merged {
    report: Report,
    /// It counts only while its snapshot stays.
    snapshot_advice: Option<Advice>,
}

impl Merged {
    /// A new page outdates what earlier steps changed. A step that reads the page makes its
    /// snapshot needless.
    fn add(&mut self, mut step: Report, shows_page: bool) {
        let whole = &mut self.report;
        if step.snapshot.is_some() {
            (whole.snapshot, whole.changes, self.snapshot_advice) =
                (step.snapshot, None, step.advice.take());
        }
        if shows_page {
            (whole.snapshot, self.snapshot_advice) = (None, None);
        }
        append(&mut whole.text, step.text, 2 * ANSWER_BYTES);
        append(&mut whole.changes, step.changes, MAX_CHANGES_BYTES);
        whole.advice = step.advice.or(whole.advice);
        whole.image = step.image.or(whole.image.take());
        whole.file = step.file.or(whole.file.take());
    }

    fn finish(self) -> Report {
        Report { advice: self.snapshot_advice.or(self.report.advice), ..self.report }
    }
}

/// Past the limit the start gives way, since the later steps are nearer to the page as it is now.
fn append(whole: &mut Option<String>, part: Option<String>, bytes: usize) {
    let Some(part) = part else { return };
    let parts = [whole.take().unwrap_or_default(), part];
    let joined = parts
        .iter()
        .filter(|part| !part.is_empty())
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("\n");
    let excess = joined.ceil_char_boundary(joined.len().saturating_sub(bytes));
    *whole = Some(match joined[excess..].split_once('\n') {
        _ if excess == 0 => joined,
        Some((_, rest)) => format!("(Earlier lines are left out.)\n{rest}"),
        None => clip(&parts[1], bytes),
    });
}
