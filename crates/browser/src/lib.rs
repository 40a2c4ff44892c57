//! All that runs beside Chromium. One process supervises one browser, for one session.
//!
//! ```text
//! link --> endpoint --> session --> driver --> cdp ==pipe==> Chromium --SOCKS--> forwarder --> proxy
//!                                     \-- state, guard <-- events
//! ```
//!
//! `state` is what Chromium's events have said so far. `driver` runs one command at a time against
//! it, with the scripts of `page/` as its eyes in each frame.

mod acts;
mod attach;
mod cdp;
mod chromium;
mod diagnostics;
mod driver;
mod endpoint;
mod eviction;
mod files;
mod forwarder;
mod guard;
mod idempotency;
mod isolation;
mod lighthouse;
mod live;
mod logins;
mod ocr;
mod pdf;
mod raw;
mod scripts;
mod secrets;
mod session;
mod state;
mod supervisor;
mod text;
mod trace;

pub use attach::{CdpUrl, NotAttached};
pub use chromium::{NoChromium, Source, find_chromium, find_full_chromium};
pub use pdf::print_pdf_text;
pub use supervisor::{Config, Error, Listening, supervise};

/// A poisoned lock means that a task panicked. Its data is still the best there is.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
