//! Runs the commands of `docs/guard.md` as they are written.

use std::process::Stdio;

use cloche_testkit::servers::free_port;
use cloche_testkit::{DEADLINE, repository};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use super::person;

/// Ends the script's servers, should it fail before it does so itself.
struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::TERM);
    }
}

#[tokio::test]
async fn the_walkthrough_runs_as_written() {
    let page = std::fs::read_to_string(repository().join("docs/guard.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let programs = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_cloche-e2e"), programs.path().join("cloche"))
        .unwrap();
    let (data, listen) = (tempfile::tempdir().unwrap(), format!("127.0.0.1:{}", free_port()));

    let mut bash = Command::new("bash");
    let settings = std::env::vars().map(|(name, _)| name);
    for name in settings.filter(|name| name.starts_with("CLOCHE_") && name != "CLOCHE_CHROMIUM") {
        bash.env_remove(name);
    }
    bash.args(["-euo", "pipefail", "-c", &String::from_iter(blocks)])
        .current_dir(repository())
        .env("PATH", format!("{}:{}", programs.path().display(), std::env::var("PATH").unwrap()))
        .env("XDG_DATA_HOME", data.path())
        .env("CLOCHE_LISTEN", &listen)
        .env("SITE_PORT", free_port().to_string())
        .env("no_proxy", "127.0.0.1");
    let log = tempfile::NamedTempFile::new().unwrap();
    bash.process_group(0).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
    let mut bash = bash.spawn().unwrap();
    let group = Group(Pid::from_raw(bash.id().unwrap().cast_signed()).unwrap());

    let (mut lines, mut said) = (BufReader::new(bash.stdout.take().unwrap()).lines(), Vec::new());
    let reading = async {
        while let Some(line) = lines.next_line().await.unwrap() {
            if line.contains("/ui/sessions/") {
                let printed = std::fs::read_to_string(&log).unwrap();
                let link = printed.split_whitespace().find(|word| word.contains("/ui/auth/link"));
                person("walkthrough", &format!("http://{listen}"), &[link.unwrap(), &line]).await;
            }
            said.push(line);
        }
    };
    // If the script fails, its servers would keep the pipe open.
    let running = async {
        let status = bash.wait().await.unwrap();
        drop(group);
        status
    };
    let ended = timeout(DEADLINE * 4, async { tokio::join!(reading, running).1 }).await;
    let log = std::fs::read_to_string(&log).unwrap();
    assert!(ended.is_ok_and(|status| status.success()), "{said:#?}\n{log}");
    assert_eq!(said.last().unwrap(), "Welcome, ada");
}
