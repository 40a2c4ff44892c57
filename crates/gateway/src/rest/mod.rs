//! The REST routes: every operation that has one, and those that need more of HTTP than JSON.

mod agents;
mod audit;
pub(crate) mod cdp;
mod endpoint;
mod files;
mod openapi;
mod socket;
mod tools;
pub(crate) mod watching;
pub(crate) mod webhook;

use std::sync::LazyLock;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderName, Method, header};
use axum::routing::{MethodFilter, on};
use cloche_tools::Declaration;
pub(crate) use endpoint::Auth;
use endpoint::Endpoint;
pub(crate) use openapi::documentation;

use crate::error::ApiError;
use crate::shared::Shared;

type Answer<T> = Result<T, ApiError>;

/// For bytes that a page or a browser chose, which must never run on the gateway's origin.
const INERT: (HeaderName, &str) = (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'");

static ENDPOINTS: LazyLock<Vec<Endpoint>> = LazyLock::new(|| {
    let of_tools = cloche_tools::operations()
        .iter()
        .filter_map(|it| Endpoint::of(it, |shared| &shared.tools.services));
    let of_agent =
        cloche_agent::operations().iter().filter_map(|it| Endpoint::of(it, |shared| &shared.agent));
    let own = [
        files::endpoints(),
        tools::endpoints(),
        agents::endpoints(),
        webhook::endpoints(),
        watching::endpoints(),
        cdp::endpoints(),
        audit::endpoints(),
    ];
    of_tools.chain(of_agent).chain(own.into_iter().flatten()).collect()
});

/// Every route that has a caller.
pub fn declarations() -> impl Iterator<Item = &'static Declaration> {
    ENDPOINTS.iter().map(|endpoint| &endpoint.declaration)
}

pub(crate) fn routes(auth: Auth, shared: &Shared) -> Router {
    let mut routes = Router::new();
    for endpoint in ENDPOINTS.iter().filter(|it| it.auth == auth) {
        let route = endpoint.declaration.route.expect("an endpoint has a route");
        let method =
            route.method.parse::<Method>().ok().and_then(|it| MethodFilter::try_from(it).ok());
        let handler = on(method.expect("an HTTP method"), |State(shared), request| {
            endpoint.handle(shared, request)
        });
        if route.path.ends_with(cdp::VERSION) {
            // As Playwright asks for it.
            routes = routes.route(&format!("{}/", route.path), handler.clone());
        }
        routes = routes.route(route.path, handler);
    }
    routes.with_state(shared.clone())
}

fn wants_json(request: &Request) -> bool {
    let accepted =
        request.headers().get(header::ACCEPT).map(|kinds| kinds.as_bytes().to_ascii_lowercase());
    accepted.is_some_and(|kinds| kinds.starts_with(b"application/json"))
}
