//! Puts the routes together, and serves them.

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::Response;
use axum::{Extension, Router};
use cloche_agent::{AgentServices, Workers};
use cloche_tools::Tools;
use futures::future::BoxFuture;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;

use crate::identity::{self, Gate, Neighbour, Peer};
use crate::rest::Auth;
use crate::shared::Shared;
use crate::{Access, access, error, health, mcp, rest, span, ui};

/// Also ends idle connections, so it is longer than the time for which ingresses reuse theirs.
const HEAD_DEADLINE: Duration = Duration::from_secs(120);
/// How long calls that outlast the drain have to send their failure.
const GRACE: Duration = Duration::from_secs(3);

static RESPONSES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "The gateway's HTTP responses.";
    register_int_counter_vec!("cloche_http_responses_total", help, &["status"])
        .expect("a new metric")
});

pub struct Gateway {
    pub tools: Tools,
    pub agents: cloche_agent::Agents,
    /// How many jobs it works on at once. With none, it starts no schedule either.
    pub job_workers: usize,
    pub access: Access,
    pub metrics: bool,
}

impl Gateway {
    /// Serves until `stop`. Calls in flight then get `drain`, and a few seconds more at most.
    pub fn serve(
        self,
        listener: TcpListener,
        drain: Duration,
        stop: CancellationToken,
    ) -> BoxFuture<'static, ()> {
        // Boxed, so that it is compiled here and not again in each caller.
        Box::pin(self.run(listener, drain, stop))
    }

    async fn run(self, listener: TcpListener, drain: Duration, stop: CancellationToken) {
        let access = Arc::new(self.access);
        let agent = Arc::new(AgentServices::new(self.agents, access.clone()));
        let public_url = Some(access.base_url(&HeaderMap::new())).filter(|it| !it.is_empty());
        let announcer = self.tools.services.announcer.clone();
        let webhooks = announcer.take_over(public_url.clone());
        let workers = Workers { count: self.job_workers, public_url, drain };
        let shared =
            Shared { tools: self.tools.into(), agent: agent.clone(), access, stop: stop.clone() };
        let routes = move || routes(shared, self.metrics);
        tokio::join!(
            run(listener, routes, drain, stop.clone()),
            agent.jobs.work(workers, stop.clone()),
            stop.run_until_cancelled(webhooks)
        );
    }
}

fn routes(shared: Shared, metrics: bool) -> Router {
    let (access, stop) = (shared.access.clone(), shared.stop.clone());
    let gate = Arc::new(Gate::new(access.clone(), shared.tools.services.clone()));
    let tickets = Arc::new(rest::cdp::Tickets::new(shared.tools.services.clone()));
    let for_holders = rest::routes(Auth::ShareLink, &shared)
        .route_layer(from_fn_with_state(gate.clone(), rest::watching::identify_holder));
    let for_webhooks = rest::routes(Auth::Signature, &shared).route_layer(from_fn_with_state(
        (shared.clone(), gate.clone()),
        rest::webhook::identify_sender,
    ));
    (mcp::routes(shared.clone()).merge(rest::routes(Auth::Identity, &shared)))
        .route_layer(from_fn_with_state(gate.clone(), identity::identify))
        .route_layer(from_fn_with_state((tickets, gate.clone()), rest::cdp::redeem))
        .merge(identity::metadata::routes(access.clone()))
        .merge(for_holders)
        .merge(for_webhooks)
        .merge(ui::routes(gate))
        .merge(rest::documentation())
        .fallback(error::no_route)
        .method_not_allowed_fallback(error::wrong_method)
        .layer(from_fn_with_state(access, access::check_host_and_origin))
        .layer(from_fn(span::trace))
        .merge(health::routes(metrics, move || !stop.is_cancelled()))
        .layer(map_response(finish))
}

async fn finish(response: Response) -> Response {
    let mut response = error::reshape(response).await;
    RESPONSES.with_label_values(&[response.status().as_str()]).inc();
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// `axum::serve` would wait for ever, both for a request's head and at the end.
///
/// The routes are built for the first connection. Under `cloche mcp` there is often none.
pub(crate) async fn run(
    listener: TcpListener,
    routes: impl FnOnce() -> Router + Send,
    drain: Duration,
    stop: CancellationToken,
) {
    let (routes, connections) = (LazyLock::new(routes), TaskTracker::new());
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(cause) => {
                tracing::warn!(%cause, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let Ok(own) = stream.local_addr() else { continue };
        let service = Extension(Peer(peer.ip())).layer(Router::clone(&routes));
        let service = Extension(Neighbour::new(own, peer)).layer(service);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_DEADLINE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(service))
            .with_upgrades();
        let stop = stop.clone();
        connections.spawn(async move {
            let mut connection = pin!(connection);
            if stop.run_until_cancelled(&mut connection).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = timeout(drain + GRACE, connection).await;
            }
        });
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}
