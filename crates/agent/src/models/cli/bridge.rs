//! Lets a gateway in a container use the CLIs of its host, over a Unix socket.
//!
//! A connection carries one line of JSON each way. The request names a provider, a model and a
//! prompt: the program, its flags, its variables and its folder are the bridge's own choice.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cloche_protocol::clip;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Output, Problem, programs};
use crate::Provider;

pub(super) const ABSENT: &str = "the model bridge cannot be reached. Run `cloche model-bridge` on \
    the host, as the gateway's user, and mount its socket's folder.";
const MAX_LINE_BYTES: u64 = 2 * 1024 * 1024;
const LINE_DEADLINE: Duration = Duration::from_secs(10);
const MAX_CONNECTIONS: usize = 32;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    provider: Provider,
    model: Option<String>,
    /// Without one, it only asks whether the program is installed.
    prompt: Option<String>,
}

type Reply = Result<Output, Problem>;

pub(super) async fn send(
    socket: &Path,
    provider: Provider,
    model: Option<&str>,
    prompt: Option<&str>,
) -> Reply {
    let deadline = LINE_DEADLINE + prompt.map_or(Duration::ZERO, |_| programs::DEADLINE);
    let request =
        Request { provider, model: model.map(Into::into), prompt: prompt.map(Into::into) };
    let exchange = async {
        let mut stream = UnixStream::connect(socket).await?;
        write_line(&mut stream, &request).await?;
        read_line::<Reply>(&mut stream).await
    };
    let reply = timeout(deadline, exchange).await.map_err(|_| Problem::Late)?;
    reply.map_err(|_| Problem::Failed(ABSENT.to_owned()))?
}

/// Removes its socket when it is dropped.
pub struct Bridge {
    listener: UnixListener,
    path: PathBuf,
}

impl Bridge {
    /// Replaces a socket that nobody listens on, and nothing else.
    pub async fn bind(path: &Path) -> io::Result<Self> {
        let is_socket = path.symlink_metadata().is_ok_and(|it| it.file_type().is_socket());
        let is_refused = |cause: io::Error| cause.kind() == io::ErrorKind::ConnectionRefused;
        if is_socket && UnixStream::connect(path).await.is_err_and(is_refused) {
            std::fs::remove_file(path)?;
        }
        let bridge = Self { listener: UnixListener::bind(path)?, path: path.to_owned() };
        std::fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(bridge)
    }

    pub async fn serve(self, stop: CancellationToken) {
        let mut connections = JoinSet::new();
        while let Some(accepted) = stop.run_until_cancelled(self.listener.accept()).await {
            while connections.try_join_next().is_some() {}
            match accepted {
                Ok((mut stream, _)) if connections.len() >= MAX_CONNECTIONS => {
                    let busy = Reply::Err(Problem::Failed("the model bridge is busy.".into()));
                    let _ = timeout(LINE_DEADLINE, write_line(&mut stream, &busy)).await;
                }
                Ok((stream, _)) => drop(connections.spawn(answer(stream))),
                Err(cause) => {
                    tracing::warn!(%cause, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
        connections.shutdown().await;
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

async fn answer(mut stream: UnixStream) -> io::Result<()> {
    // The socket's mode is set a moment after it is made, so it is not enough.
    if ![rustix::process::geteuid().as_raw(), 0].contains(&stream.peer_cred()?.uid()) {
        return Ok(());
    }
    let reply = match timeout(LINE_DEADLINE, read_line(&mut stream)).await? {
        Ok(request) => tokio::select! {
            reply = perform(request) => reply,
            // The gateway has hung up, and so its program is killed.
            _ = stream.read_u8() => return Ok(()),
        },
        Err(cause) => {
            Err(Problem::Failed(format!("bad request: {}.", clip(&cause.to_string(), 200))))
        }
    };
    timeout(LINE_DEADLINE, write_line(&mut stream, &reply)).await?
}

async fn perform(Request { provider, model, prompt }: Request) -> Reply {
    let checked = model.iter().try_for_each(|model| provider.check_model(model));
    checked.map_err(|failure| Problem::Failed(failure.message))?;
    let Some(prompt) = prompt else {
        return programs::find(provider).map(|_| Output::default()).map_err(Problem::Failed);
    };
    let reply = programs::ask(provider, model.as_deref(), &prompt).await;
    tracing::info!(%provider, ok = reply.is_ok(), "prompt");
    reply
}

async fn read_line<T: DeserializeOwned>(stream: &mut UnixStream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream.take(MAX_LINE_BYTES)).read_until(b'\n', &mut line).await?;
    if !line.ends_with(b"\n") {
        return Err(io::Error::other("send one line of JSON, of at most 2 MiB"));
    }
    Ok(serde_json::from_slice(&line)?)
}

async fn write_line(stream: &mut UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    stream.write_all(&line).await
}
