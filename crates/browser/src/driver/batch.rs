//! Several commands in one call, with one short reply.

use cloche_protocol::commands::Batch;
use cloche_protocol::{Command, Failure, Reply};
use serde_json::json;

use super::{ANSWER_BYTES, Driver, Outcome};
use crate::text::clip;

const MAX_CHANGES_BYTES: usize = 4000;

impl Driver {
    pub(super) async fn batch(&mut self, Batch { steps }: Batch) -> Outcome {
        let (mut whole, count) = (Reply::default(), steps.len());
        for (done, step) in steps.into_iter().enumerate() {
            let name = step.method().trim_start_matches("Cloche.");
            let shows_page = matches!(
                step,
                Command::Snapshot(_) | Command::Find(_) | Command::Read(_) | Command::Query(_)
            );
            match self.step(step).await {
                Ok(reply) => merge(&mut whole, reply, shows_page),
                Err(failure) => {
                    whole.data = json!({ "completed": done });
                    let message = format!(
                        "step {} of {count} ({name}) failed, so {done} ran: {}",
                        done + 1,
                        failure.message
                    );
                    return Err(Failure {
                        code: failure.code,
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
