//! Lighthouse, as a child process and a raw client.
//!
//! It reaches the browser over a socket pair, which has no address for anyone else to connect to.

mod summary;

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use cloche_protocol::link::MAX_RAW_MESSAGE_BYTES;
use cloche_protocol::{Code, Failure};
use command_fds::{CommandFdExt, FdMapping};
use futures::{SinkExt, StreamExt};
use serde_json::Value;
pub use summary::summarise;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio_util::codec::{Framed, LinesCodec};

use crate::raw::{Client, Role};
use crate::state::Browser;
use crate::text::quote;

const SCRIPT: &str = include_str!("../../lighthouse/run.js");
const MAX_REPORT_BYTES: u64 = 32 * 1024 * 1024;
const MAX_COMPLAINT_BYTES: u64 = 64 * 1024;

pub struct Installation {
    node: PathBuf,
    /// The npm package.
    folder: PathBuf,
}

impl Installation {
    pub fn find() -> Result<Self, Failure> {
        let folder = which::which("lighthouse").ok().and_then(|program| {
            let program = program.canonicalize().ok()?;
            let folder = program.ancestors().find(|it| it.join("core/index.js").is_file());
            folder.map(PathBuf::from)
        });
        let found = Option::zip(which::which("node").ok(), folder);
        found.map(|(node, folder)| Self { node, folder }).ok_or_else(|| {
            let message = "Lighthouse is not installed beside the browser. Install Node.js, and \
                run: npm install -g lighthouse. In a cluster, add both to the browser's image.";
            Failure::new(Code::Unavailable, message)
        })
    }

    /// Gives the report. Dropping the future ends the process and closes its tab.
    pub async fn run(&self, browser: Arc<Browser>, request: &Value) -> Result<Value, Failure> {
        let mut client = Client::attach(browser, Role::Lighthouse).await?;
        let unstarted = |cause| failed(&format!("did not start: {cause}"));
        let (ours, theirs) = UnixStream::pair().map_err(unstarted)?;
        let parent_fd = OwnedFd::from(theirs.into_std().map_err(unstarted)?);
        let mut child = Command::new(&self.node)
            .args(["--max-old-space-size=1024", "--input-type=module", "--eval", SCRIPT, "--"])
            .arg(&self.folder)
            .arg(request.to_string())
            .env_clear()
            .fd_mappings(vec![FdMapping { parent_fd, child_fd: 3 }])
            .map_err(|cause| failed(&format!("did not start: {cause}")))?
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(unstarted)?;
        let (report, complaint, ()) = tokio::try_join!(
            read_all(child.stdout.take(), MAX_REPORT_BYTES),
            read_all(child.stderr.take(), MAX_COMPLAINT_BYTES),
            converse(ours, &mut client),
        )?;
        serde_json::from_str(&report)
            .map_err(|_| failed(&format!("failed: {}", quote(complaint.trim(), 500))))
    }
}

/// Until the process closes its end.
async fn converse(socket: UnixStream, client: &mut Client) -> Result<(), Failure> {
    let mut lines = Framed::new(socket, LinesCodec::new_with_max_length(MAX_RAW_MESSAGE_BYTES));
    loop {
        tokio::select! {
            biased;
            message = client.next() => match message? {
                Some(text) if lines.send(&text).await.is_ok() => {}
                _ => return Ok(()),
            },
            line = lines.next() => match line {
                Some(Ok(line)) => client.call(&line)?,
                _ => return Ok(()),
            },
        }
    }
}

async fn read_all(pipe: Option<impl AsyncRead + Unpin>, most: u64) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        let read = pipe.take(most + 1).read_to_end(&mut bytes).await;
        read.map_err(|cause| failed(&format!("cannot be read: {cause}")))?;
    }
    if bytes.len() as u64 > most {
        let message = format!("Lighthouse wrote over {most} bytes. Ask for fewer categories.");
        return Err(Failure::new(Code::LimitExceeded, message));
    }
    Ok(crate::cdp::well_formed(bytes))
}

fn failed(how: &str) -> Failure {
    Failure::new(Code::Unavailable, format!("Lighthouse {how}."))
}
