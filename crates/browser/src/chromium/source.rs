//! Where a session's Chromium comes from: started by us, or already running.

use std::path::{Path, PathBuf};

use tokio::io::{AsyncRead, AsyncWrite};

use super::Forwarders;
use super::display::Display;
use super::process::{Launch, Process};
use crate::CdpUrl;

pub enum Source {
    Start { program: PathBuf, sandbox: bool, headed: bool },
    Attach(CdpUrl),
}

type Commands = Box<dyn AsyncWrite + Unpin + Send>;
type Replies = Box<dyn AsyncRead + Unpin + Send>;

/// What we started for a session. Nothing, if the browser is the user's.
#[derive(Default)]
pub struct Started {
    process: Option<Process>,
    pub display: Option<Display>,
}

impl Source {
    /// Also gives the two ends of the debugging pipe.
    pub(crate) async fn open(
        &self,
        work_dir: &Path,
        forwarders: Forwarders,
        key_hash: &str,
    ) -> Result<(Started, Commands, Replies), String> {
        match *self {
            Self::Attach(ref url) => {
                let (commands, replies) =
                    url.attach(forwarders).await.map_err(|it| it.to_string())?;
                Ok((Started::default(), Box::new(commands), Box::new(replies)))
            }
            Self::Start { ref program, sandbox, headed } => {
                let display = match headed {
                    true => Some(Display::open(work_dir).await.map_err(|it| it.to_string())?),
                    false => None,
                };
                let launch = Launch {
                    program,
                    work_dir,
                    forwarders,
                    key_hash,
                    sandbox,
                    display: display.as_ref(),
                };
                let (process, commands, replies) = launch.start().map_err(|it| it.to_string())?;
                Ok((
                    Started { process: Some(process), display },
                    Box::new(commands),
                    Box::new(replies),
                ))
            }
        }
    }
}

impl Started {
    const DISCONNECTED: &str = "the Chrome of --cdp-url has closed the connection. Start it again, \
                                and open a new session";

    /// Gives the exit status.
    pub async fn end(&mut self) -> String {
        match &mut self.process {
            Some(process) => process.end().await,
            None => Self::DISCONNECTED.to_owned(),
        }
    }

    /// Why Chromium did not start.
    pub fn complaint(&self) -> String {
        self.process.as_ref().map_or(Self::DISCONNECTED.to_owned(), Process::complaint)
    }
}
