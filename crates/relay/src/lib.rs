//! One HTTP connection, passed on request by request. The forwarder and the egress proxy each put
//! their own [`Handler`] in the middle.
//!
//! ```text
//! client --request--> Handler --Server::send--> server
//! ```
//!
//! Both sides speak the same version, one connection each, and close together. So Chromium's pooling
//! and a site's keep-alive work as if nothing stood between them.

mod body;
mod failure;
mod server;
mod tasks;

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::tunnel::HttpVersion;
use futures::future::BoxFuture;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{StatusCode, Uri};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::RwLock;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use self::body::{Body, BodyError};
pub use self::failure::Failure;
pub use self::server::Server;
use self::tasks::Tasks;

/// What Chromium takes.
const MAX_HEAD_BYTES: usize = 256 * 1024;
const MAX_HEADERS: usize = 256;
/// The most that one HTTP/2 stream keeps for a side that does not read.
const SEND_BUFFER_BYTES: usize = 64 * 1024;
const MAX_STREAMS: u32 = 100;
/// Chromium closes an idle connection after five minutes.
const IDLE_DEADLINE: Duration = Duration::from_secs(330);
/// A page may leave as soon as it has sent a request, and its site must still get that.
const LINGER: Duration = Duration::from_secs(2);

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Duplex for T {}

pub type Stream = Box<dyn Duplex>;
pub type Request = hyper::Request<Body>;
pub type Response = hyper::Response<Body>;

pub trait Handler: Send + Sync {
    /// With no response, the client is free to send the request again on another connection.
    fn handle(
        self: Arc<Self>,
        request: Request,
        server: Server,
    ) -> BoxFuture<'static, Option<Response>>;
}

/// Both sides of a WebSocket, after its handshake.
pub struct Upgraded {
    pub uri: Uri,
    pub client: Stream,
    pub server: Stream,
}

struct Exchanges {
    handler: Arc<dyn Handler>,
    server: Server,
    tasks: Tasks,
    /// Read-locked by each request until it has its response.
    unanswered: Arc<RwLock<()>>,
    upgrade: Mutex<Option<(Uri, OnUpgrade, OnUpgrade)>>,
}

/// Returns when either side has closed, or the connection has become a WebSocket. Dropping it ends
/// every request at once.
pub fn relay(
    (client, server): (Stream, Stream),
    version: HttpVersion,
    handler: Arc<dyn Handler>,
) -> BoxFuture<'static, Option<Upgraded>> {
    Box::pin(async move {
        let (tasks, _end_of_tasks) = Tasks::new();
        let (server, closed) = Server::connect(server, version, &tasks).await.ok()?;
        let (unanswered, upgrade) = Default::default();
        let exchanges = Arc::new(Exchanges { handler, server, tasks, unanswered, upgrade });
        exchanges.clone().serve(client, version, closed).await;
        let _ = timeout(LINGER, exchanges.unanswered.write()).await;
        let (uri, client, server) = exchanges.upgrade.lock().take()?;
        let (client, server) = tokio::try_join!(client, server).ok()?;
        let [client, server] = [client, server].map(|it| Box::new(TokioIo::new(it)) as Stream);
        Some(Upgraded { uri, client, server })
    })
}

impl Exchanges {
    fn serve(
        self: Arc<Self>,
        client: Stream,
        version: HttpVersion,
        closed: CancellationToken,
    ) -> BoxFuture<'static, ()> {
        let own = self.clone();
        let service = service_fn(move |request| own.clone().exchange(request));
        let client = TokioIo::new(client);
        match version {
            HttpVersion::Http1 => {
                let connection = http1::Builder::new()
                    .preserve_header_case(true)
                    .auto_date_header(false)
                    .max_headers(MAX_HEADERS)
                    .max_buf_size(MAX_HEAD_BYTES)
                    .timer(TokioTimer::new())
                    .header_read_timeout(IDLE_DEADLINE)
                    .serve_connection(client, service)
                    .with_upgrades();
                run(connection, self.server_has_left(closed), |it| it.graceful_shutdown())
            }
            HttpVersion::Http2 => {
                let connection = http2::Builder::new(self.tasks.clone())
                    .auto_date_header(false)
                    .max_header_list_size(MAX_HEAD_BYTES as u32)
                    .max_concurrent_streams(MAX_STREAMS)
                    .max_send_buf_size(SEND_BUFFER_BYTES)
                    // Small for each upload, so that those which wait their turn stall no other.
                    .initial_stream_window_size(64 * 1024)
                    .initial_connection_window_size(1024 * 1024)
                    .serve_connection(client, service);
                run(connection, self.server_has_left(closed), |it| it.graceful_shutdown())
            }
        }
    }

    async fn server_has_left(self: Arc<Self>, closed: CancellationToken) {
        closed.cancelled().await;
        drop(self.unanswered.write().await);
        // To hyper a server that has become a WebSocket has left too.
        if self.upgrade.lock().is_some() {
            std::future::pending().await
        }
    }

    async fn exchange(
        self: Arc<Self>,
        mut request: hyper::Request<hyper::body::Incoming>,
    ) -> Result<Response, h2::Error> {
        let offered =
            request.extensions_mut().remove::<OnUpgrade>().map(|it| (request.uri().clone(), it));
        let (given_up, turn) =
            (CancellationToken::new(), self.unanswered.clone().read_owned().await);
        let _when_dropped = given_up.clone().drop_guard();
        let handled =
            self.handler.clone().handle(request.map(body::passed_on), self.server.clone());
        let answer = self.tasks.spawn(async move {
            let lingered = async {
                given_up.cancelled().await;
                sleep(LINGER).await;
            };
            tokio::select! {
                response = handled => Some((response?, turn)),
                () = lingered => None,
            }
        });
        // HTTP/1 has no such code, and closes the connection.
        let (mut response, _turn) = answer.await.flatten().ok_or(h2::Reason::REFUSED_STREAM)?;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            let accepted = hyper::upgrade::on(&mut response);
            *self.upgrade.lock() = offered.map(|(uri, offered)| (uri, offered, accepted));
        }
        Ok(response)
    }
}

fn run<C: Future<Output: Send> + Send + 'static>(
    connection: C,
    until: impl Future<Output = ()> + Send + 'static,
    shut_down: fn(Pin<&mut C>),
) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let mut connection = pin!(connection);
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = until => shut_down(connection.as_mut()),
        }
        connection.await;
    })
}
