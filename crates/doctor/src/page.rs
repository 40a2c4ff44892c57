//! The site that a trial on this machine visits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::report::{Problem, problem};

pub(crate) const TITLE: &str = "Cloche doctor";
const DEADLINE: Duration = Duration::from_secs(60);

/// A site on loopback. `/to/HOST` redirects, and every other path is one page.
pub(crate) struct Page {
    pub host: String,
    visits: Arc<AtomicUsize>,
}

impl Page {
    pub async fn serve() -> Result<Self, Problem> {
        let unusable = |cause| problem(cause, "Let programs listen on 127.0.0.1.");
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(unusable)?;
        let host = listener.local_addr().map_err(unusable)?.to_string();
        let visits = Arc::<AtomicUsize>::default();
        let counted = visits.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let counted = counted.clone();
                tokio::spawn(timeout(DEADLINE, async move {
                    let mut head = [0; 4096];
                    let length = stream.read(&mut head).await?;
                    counted.fetch_add(1, Ordering::SeqCst);
                    let answer = Self::answer(&String::from_utf8_lossy(&head[..length]));
                    stream.write_all(answer.as_bytes()).await
                }));
            }
        });
        Ok(Self { host, visits })
    }

    pub fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }

    fn answer(head: &str) -> String {
        let start = match head.strip_prefix("GET /to/").and_then(|it| it.split_whitespace().next())
        {
            Some(host) => format!("302 Found\r\nlocation: http://{host}/"),
            None => "200 OK\r\ncontent-type: text/html".to_owned(),
        };
        format!("HTTP/1.1 {start}\r\nconnection: close\r\n\r\n<title>{TITLE}</title>")
    }
}
