//! PostgreSQL, PgBouncer, an S3 server and nginx on loopback. Each ends with the test process, however that ends.

mod nginx;
mod pgbouncer;
mod postgres;
mod s3;

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub use nginx::Nginx;
pub use pgbouncer::PgBouncer;
pub use postgres::Postgres;
pub use s3::S3;

/// Stops the server at the first line of input, or at its end. Only the end also tidies up.
const WATCHDOG: &str = r#"
    "$@" </dev/null >>log 2>&1 &
    read -r keep
    kill -s "$SIGNAL" $!
    wait
    [ -n "$keep" ] || rm -rf "$FOLDER" $LEFTOVERS
"#;

struct Server {
    watchdog: Child,
    folder: PathBuf,
}

impl Server {
    /// Add the server's program and arguments to it.
    fn command(folder: &Path, stop_signal: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHDOG, "sh"]).current_dir(folder).env_clear();
        command.env("PATH", "/usr/bin:/bin").env("HOME", folder).env("FOLDER", folder);
        // In a group of its own, the watchdog outlives a Ctrl-C.
        command.env("SIGNAL", stop_signal).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn start(command: &mut Command, mut is_ready: impl FnMut() -> bool) -> Self {
        let folder = command.get_current_dir().unwrap().to_owned();
        let (server, started) =
            (Self { watchdog: command.spawn().unwrap(), folder }, Instant::now());
        while !is_ready() {
            assert!(started.elapsed().as_secs() < 120, "no start in time:\n{}", server.log());
            std::thread::sleep(Duration::from_millis(50));
        }
        server
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.folder.join("log")).unwrap_or_default()
    }

    fn stop_and_keep_folder(mut self) {
        self.watchdog.stdin.as_mut().unwrap().write_all(b"keep\n").unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.watchdog.wait();
    }
}

fn new_folder() -> PathBuf {
    tempfile::Builder::new().prefix("store-test-").tempdir().unwrap().keep()
}

fn next_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Never the same twice, and below the range that the kernel hands out. So nothing takes it before
/// its server is up, or while that is down.
pub fn free_port() -> u16 {
    let candidate = || 15_000 + ((std::process::id() % 500 * 32 + next_number()) % 16_000) as u16;
    std::iter::repeat_with(candidate)
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}
