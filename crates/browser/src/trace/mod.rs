//! The steps that a session has recorded.

mod arguments;

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

pub use arguments::shown_arguments;
use cloche_protocol::trace::{ConsoleLine, Exchange, Recorded, Step};
use tokio::time::Instant;

use crate::secrets::Redactor;
use crate::state::{ConsoleEntry, ConsoleLog, NetworkEntry, NetworkLog};

const MAX_KEPT_BYTES: usize = 32 * 1024 * 1024;
/// No step is larger, since each of its parts is bounded.
const MAX_ANSWER_BYTES: usize = 5 * 1024 * 1024;
const MAX_LINES: usize = 100;
const MAX_REQUESTS: usize = 300;
pub const MAX_PICTURE_BYTES: usize = 1024 * 1024;

#[derive(Default)]
pub struct Trace {
    /// With the size of each as JSON.
    steps: VecDeque<(Step, usize)>,
    bytes: usize,
    count: u64,
    requests_seen: u64,
    /// When the last step was recorded.
    pub recorded: Option<Instant>,
}

impl Trace {
    pub fn last(&self) -> Option<&Step> {
        self.steps.back().map(|(step, _)| step)
    }

    pub fn read(&self, after: u64) -> Recorded {
        let (mut recorded, mut bytes) = (Recorded::default(), 0);
        for (step, size) in self.steps.iter().filter(|(step, _)| step.number > after) {
            bytes += size;
            recorded.more = bytes > MAX_ANSWER_BYTES && !recorded.steps.is_empty();
            if recorded.more {
                break;
            }
            recorded.steps.push(step.clone());
        }
        recorded.lost = recorded.steps.first().map_or(0, |first| first.number - after - 1);
        recorded
    }

    fn add(&mut self, mut step: Step) {
        self.count += 1;
        step.number = self.count;
        let text = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let pictures = (step.before.take(), step.after.take());
        let size = serde_json::to_vec(&step).map_or(0, |json| json.len());
        let size = size + text(&pictures.0) + text(&pictures.1);
        (step.before, step.after) = pictures;
        self.steps.push_back((step, size));
        self.bytes += size;
        while self.bytes > MAX_KEPT_BYTES
            && let Some((_, size)) = self.steps.pop_front()
        {
            self.bytes -= size;
        }
    }

    /// Adds the console lines and the requests since the last step, and keeps it.
    pub fn record(
        &mut self,
        mut step: Step,
        console: &ConsoleLog,
        network: &NetworkLog,
        redactor: &Redactor,
    ) {
        // They were scrubbed as they came, but this step may have typed more to hide.

        let (since, seen) = (self.recorded, self.requests_seen);
        let lines: Vec<_> = console.iter().filter(|line| Some(line.at) > since).collect();
        let line = |entry: &&ConsoleEntry| ConsoleLine {
            time: unix_millis(entry.at),
            level: entry.level,
            text: redactor.text(&entry.text),
            location: entry.location.clone(),
        };
        step.console = newest(&lines, MAX_LINES).iter().map(line).collect();
        let mut requests: Vec<_> = network.iter().filter(|it| it.number > seen).collect();
        // Blocked ones are the last to be left out.
        requests.sort_by_key(|it| it.blocked);
        requests.drain(..requests.len().saturating_sub(MAX_REQUESTS));
        requests.sort_by_key(|it| it.number);
        let exchange = |request: &&NetworkEntry| Exchange {
            started: unix_millis(request.started),
            ended: request.ended.map(unix_millis),
            method: request.method.clone(),
            url: redactor.text(&request.url),
            kind: request.kind.clone(),
            status: request.status,
            mime: redactor.text(&request.mime),
            bytes: request.bytes,
            failure: request.failure.as_ref().map(|cause| redactor.clipped(cause, 500)),
            blocked: request.blocked,
        };
        step.requests = requests.iter().map(exchange).collect();
        let happened = lines.len() + (network.seen - seen) as usize;
        step.left_out = happened - step.console.len() - step.requests.len();
        (self.recorded, self.requests_seen) = (Some(Instant::now()), network.seen);
        self.add(step);
    }
}

fn newest<T>(all: &[T], most: usize) -> &[T] {
    &all[all.len().saturating_sub(most)..]
}

pub fn unix_millis(at: Instant) -> u64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    now.saturating_sub(at.elapsed()).as_millis().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_trace_loses_its_oldest_steps_says_so_and_comes_in_bounded_answers() {
        let (mut trace, picture) = (Trace::default(), Some("x".repeat(MAX_PICTURE_BYTES)));
        for _ in 0..20 {
            trace.add(Step { before: picture.clone(), after: picture.clone(), ..Step::default() });
        }
        let outline = |after| {
            let Recorded { steps, lost, more } = trace.read(after);
            (Vec::from_iter(steps.iter().map(|step| step.number)), lost, more)
        };
        assert_eq!(outline(1), (vec![6, 7], 4, true));
        assert_eq!(outline(18), (vec![19, 20], 0, false));
        assert_eq!(outline(u64::MAX), (vec![], 0, false));
    }
}
