//! Several commands in one call, with one short reply.

use cloche_protocol::commands::Batch;
use cloche_protocol::{Code, Command, Failure, Reply};
use serde_json::json;

use super::{ANSWER_BYTES, Driver, Outcome};
use crate::text::clip;

const MAX_CHANGES_BYTES: usize = 4000;

impl Driver {
    pub(super) async fn batch(&mut self, Batch { steps }: Batch) -> Outcome {
        let (mut whole, count) = (Reply::default(), steps.len());
        let mut steps = steps.into_iter().enumerate().peekable();
        while let Some((done, step)) = steps.next() {
            let name = step.method().trim_start_matches("Cloche.");
            let shows_page = reads_page(&step);
            self.is_read_next = steps.peek().is_some_and(|(_, next)| reads_page(next));
            let outcome = self.step(step).await;
            self.is_read_next = false;
            match outcome {
                Ok(reply) => merge(&mut whole, reply, shows_page),
                Err(failure) => {
                    // The snapshot that was left to this step.
                    if whole.snapshot.as_deref() == Some("") {
                        let is_readable = [Code::InvalidArgument, Code::NotFound, Code::StaleRef]
                            .contains(&failure.code);
                        whole.snapshot =
                            if is_readable { self.new_page_snapshot().await.ok() } else { None };
                    }
                    whole.data = json!({ "completed": done });
                    let message = format!(
                        "step {} of {count} ({name}) failed, so {done} ran: {}",
                        done + 1,
                        failure.message
                    );
                    return Err(Failure {
                        code: failure.code,
                        advice: failure.advice,
                        message,
                        so_far: Some(Box::new(whole)),
                    });
                }
            }
        }
        whole.data = json!({ "completed": count });
        Ok(whole)
    }
}

fn reads_page(step: &Command) -> bool {
    matches!(step, Command::Snapshot(_) | Command::Find(_) | Command::Read(_) | Command::Query(_))
}

/// A new page outdates what earlier steps changed. A step that reads the page makes its snapshot needless.
fn merge(whole: &mut Reply, step: Reply, shows_page: bool) {
    if step.snapshot.is_some() {
        (whole.snapshot, whole.changes) = (step.snapshot, None);
    }
    if shows_page {
        whole.snapshot = None;
    }
    append(&mut whole.text, step.text, 2 * ANSWER_BYTES);
    append(&mut whole.changes, step.changes, MAX_CHANGES_BYTES);
    whole.image = step.image.or(whole.image.take());
    whole.file = step.file.or(whole.file.take());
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
