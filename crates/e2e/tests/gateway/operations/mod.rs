//! Running Cloche: proxies and tunnels before it, its traces, its stopping, and `cloche doctor`.

mod cloudflare;
mod cluster;
mod doctor;
mod nginx;
mod telemetry;
mod tunnel;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use cloche_testkit::cloche;
use rustix::process::{Pid, Signal, kill_process};
use tokio::net::TcpListener;

/// A program that runs until this is dropped.
struct Running {
    process: Child,
    log: tempfile::NamedTempFile,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let process = command.stdin(Stdio::null()).stderr(log.reopen().unwrap()).spawn();
        let missing = format!("{:?} is missing: see tests/packages.txt", command.get_program());
        Self { process: process.expect(&missing), log }
    }

    fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.process), Signal::TERM);
        let _ = self.process.wait();
        if std::thread::panicking() {
            eprintln!("--- a program's log ---\n{}", self.log());
        }
    }
}

/// Servers are in sbin, which a user's PATH may lack.
fn server_program(name: &str) -> Command {
    Command::new(which::which(name).unwrap_or_else(|_| PathBuf::from("/usr/sbin").join(name)))
}

fn run_in(folder: &Path, words: &[&str]) -> String {
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Gives `http://127.0.0.1:PORT`.
pub async fn serve(routes: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes).await });
    url
}

/// Runs `cloche doctor`, and insists on its exit code and on parts of what it prints.
async fn doctor(flags: &str, variables: &[(&str, &str)], code: i32, parts: &[&str]) {
    let mut command = tokio::process::Command::from(cloche());
    command.arg("doctor").args(flags.split_whitespace()).envs(variables.iter().copied());
    let output = command.output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "doctor {flags}:\n{said}");
    for part in parts {
        assert!(said.contains(part), "doctor {flags} did not say {part:?}:\n{said}");
    }
    let lines = Vec::from_iter(said.lines());
    for finding in lines.windows(2).filter(|pair| pair[0].starts_with("FAIL")) {
        assert!(finding[1].contains("to fix: "), "{said}");
    }
}
