//! Turns a session's steps into a zip that opens in Playwright's trace viewer. No I/O.
//!
//! ```text
//! steps --> trace.trace (actions, pictures, console), trace.network, resources/*.jpeg
//! ```
//!
//! Where Playwright keeps a page's DOM, this keeps a redacted picture. So nothing of a page can run
//! or load in the viewer.

mod actions;
mod network;

use std::io::{self, Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::trace::Step;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The viewer shows one film strip for each page, and a session's steps make one film.
const PAGE: &str = "page@1";

/// Time in a trace counts from its first event.
#[derive(Clone, Copy)]
struct Clock {
    zero: u64,
}

impl Clock {
    fn of(steps: &[Step]) -> Self {
        let times = steps.iter().flat_map(|step| {
            let requests = step.requests.iter().map(|request| request.started);
            requests.chain(step.console.iter().map(|line| line.time)).chain([step.started])
        });
        // To the viewer, a time of zero is no time.
        Self { zero: times.min().unwrap_or_default().saturating_sub(1) }
    }

    fn at(self, unix_millis: u64) -> u64 {
        unix_millis.saturating_sub(self.zero)
    }
}

/// The steps are in order. Their numbers do not matter, and any picture may be missing.
pub fn archive(title: &str, steps: &[Step]) -> io::Result<Vec<u8>> {
    let (mut zip, clock) = (ZipWriter::new(Cursor::new(Vec::new())), Clock::of(steps));
    let text = SimpleFileOptions::default().compression_level(Some(1));
    zip.start_file("trace.trace", text)?;
    write_line(&mut zip, &actions::header(title, steps, clock))?;
    for (index, step) in steps.iter().enumerate() {
        actions::events(index, step, clock).iter().try_for_each(|it| write_line(&mut zip, it))?;
    }
    zip.start_file("trace.network", text)?;
    for request in steps.iter().flat_map(|step| &step.requests) {
        write_line(&mut zip, &network::event(request, clock))?;
    }
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (index, step) in steps.iter().enumerate() {
        for moment in actions::moments(index, step) {
            let Some(picture) = moment.picture else { continue };
            zip.start_file(format!("resources/{}.jpeg", moment.name), stored)?;
            zip.write_all(&STANDARD.decode(picture).unwrap_or_default())?;
        }
    }
    Ok(zip.finish()?.into_inner())
}

fn write_line(file: &mut impl Write, event: &Value) -> io::Result<()> {
    file.write_all(format!("{event}\n").as_bytes())
}
