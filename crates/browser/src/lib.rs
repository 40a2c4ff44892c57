//! All that runs beside Chromium. One process supervises one browser, for one session.
//!
//! ```text
//! link --> endpoint --> session --> driver --> commands --> page --> cdp ==pipe==> Chromium
//!                                          state, guard <-- events --/              | SOCKS
//!                                                            proxy <-- forwarder <--+
//! ```
//!
//! `state` is what Chromium's events have said so far. `driver` runs one command at a time, by its
//! handler in `commands`. `page` reaches the active tab through the scripts of this crate's `page/`.

mod attach;
mod cdp;
mod chromium;
mod commands;
mod diagnostics;
mod documents;
mod done;
mod driver;
mod emulation;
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
mod page;
mod raw;
mod recording;
mod scripts;
mod secrets;
mod session;
mod state;
mod supervisor;
mod text;
mod trace;

pub use attach::{CdpUrl, NotAttached};
pub use chromium::{NoChromium, Source, find_chromium, find_full_chromium};
pub use documents::print_document_text;
use done::{Done, respond};
pub use supervisor::{Config, Error, Listening, supervise};

type Result<T, E = cloche_protocol::Failure> = std::result::Result<T, E>;
