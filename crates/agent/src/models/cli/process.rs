//! Running a program to its end, and leaving nothing of it behind.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

const MAX_OUTPUT_BYTES: u64 = 1024 * 1024;

pub(super) struct Finished {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

/// These programs are launchers, whose real work is done by a child.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Dropping the future kills the program and its children.
pub(super) async fn run(mut command: Command, input: &[u8]) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.process_group(0).kill_on_drop(true).spawn()?;
    let group = Group(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let feed = async {
        if let Some(mut stdin) = stdin {
            // One that exits without reading says why on its own.
            let _ = stdin.write_all(input).await;
        }
        Ok(())
    };
    let wait = async {
        let status = child.wait().await;
        // A child that it left would hold the pipes open.
        drop(group);
        status
    };
    let ((), status, stdout, stderr) = tokio::try_join!(feed, wait, drain(stdout), drain(stderr))?;
    Ok(Finished { success: status.success(), stdout, stderr })
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes).await?;
    }
    match bytes.len() as u64 > MAX_OUTPUT_BYTES {
        true => Err(io::Error::other("it wrote over 1 MiB")),
        false => Ok(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::time::{sleep, timeout};

    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    async fn until(holds: impl Fn() -> bool) {
        let wait = async {
            while !holds() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        timeout(Duration::from_secs(60), wait).await.unwrap();
    }

    #[tokio::test]
    async fn a_program_that_is_given_up_on_dies_with_its_children() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let script = format!("sleep 600 & echo $! > {}; wait", file.path().display());
        let child = || std::fs::read_to_string(&file).unwrap();
        tokio::select! {
            _ = run(shell(&script), b"") => panic!("it ended by itself"),
            () = until(|| child().ends_with('\n')) => {}
        }
        let stat = format!("/proc/{}/stat", child().trim());
        until(|| !std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z "))).await;
    }

    #[tokio::test]
    async fn neither_endless_output_nor_a_child_left_behind_holds_us_up() {
        assert!(run(shell("yes"), b"").await.is_err_and(|it| it.to_string().contains("1 MiB")));
        let left = timeout(Duration::from_secs(60), run(shell("cat; sleep 600 &"), b"said")).await;
        assert_eq!(left.unwrap().unwrap().stdout, "said");
    }
}
