//! The addresses that Playwright, Puppeteer and other CDP clients connect to.

mod relay;
mod tickets;

use std::sync::Arc;

use axum::Json;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::response::Response;
use cloche_policy::identity::Role;
use cloche_protocol::{Effect, Failure};
use cloche_services::cdp::NewRawSession;
use cloche_services::{Context, Nothing, Spec};
use cloche_tools::{Arguments, Input, Produces};
use serde_json::Value;
pub(crate) use tickets::{Tickets, redeem};

use super::socket::Upgrade;
use super::{Answer, Endpoint};
use crate::shared::Shared;

pub(super) const VERSION: &str = "/json/version";

cloche_services::outputs! {
    /// Chromium's own answer has more, and clients read only the address.
    CdpVersion {
        #[serde(rename = "Browser")]
        browser: &'static str,
        #[serde(rename = "Protocol-Version")]
        protocol: &'static str,
        #[serde(rename = "User-Agent")]
        user_agent: &'static str,
        #[serde(rename = "V8-Version")]
        v8: &'static str,
        #[serde(rename = "WebKit-Version")]
        webkit: &'static str,
        #[serde(rename = "webSocketDebuggerUrl")]
        address: String,
    }
}

/// The settings of a session that lasts as long as its connection.
struct NewSession(NewRawSession);

impl Input for NewSession {
    fn decode(mut query: Arguments) -> Result<Self, Failure> {
        query.remove(tickets::PARAMETER);
        NewRawSession::decode(query).map(Self)
    }

    fn schema() -> Value {
        NewRawSession::schema()
    }
}

pub(super) fn endpoints() -> Vec<Endpoint> {
    let connecting = Spec::new("cdp.connect", Role::Agent, Effect::Acts);
    let (discovering, address) =
        (Spec::new("cdp.discover", Role::Agent, Effect::Reads), Produces::json::<CdpVersion>());
    let (ticketed, new) =
        ("Its address, with a ticket", "Connect a CDP client to a session that ends with it");
    let all = [
        Endpoint::new(
            ("GET /sessions/{id}/cdp", "Connect a CDP client"),
            connecting,
            Produces::SOCKET,
            |shared, cx, _: Nothing, request| connect(shared, cx, None, request),
        ),
        Endpoint::new(
            ("GET /sessions/{id}/cdp/json/version", ticketed),
            discovering,
            address,
            |shared, cx, _: Nothing, request| version(shared, cx, None, request),
        ),
        Endpoint::new(
            ("GET /cdp", new),
            connecting,
            Produces::SOCKET,
            |shared, cx, NewSession(new), request| connect(shared, cx, Some(new), request),
        ),
        Endpoint::new(
            ("GET /cdp/json/version", ticketed),
            discovering,
            address,
            |shared, cx, NewSession(new), request| version(shared, cx, Some(new), request),
        ),
    ];
    Endpoint::group("CDP", all)
}

async fn connect(
    shared: Shared,
    cx: Context,
    new: Option<NewRawSession>,
    request: Request,
) -> Answer<Response> {
    let (cdp, Upgrade { socket, revoked }) =
        (&shared.tools.services.cdp, Upgrade::of(request).await);
    if socket.is_err() {
        cdp.check(&cx, new.as_ref()).await?;
    }
    Ok(relay::start(socket?, cdp.connect(&cx, new).await?, revoked, shared.stop))
}

async fn version(
    shared: Shared,
    cx: Context,
    new: Option<NewRawSession>,
    request: Request,
) -> Answer<Json<CdpVersion>> {
    let (Parts { uri, headers, extensions, .. }, _) = request.into_parts();
    shared.tools.services.cdp.check(&cx, new.as_ref()).await?;
    let path = uri.path().trim_end_matches('/').trim_end_matches(VERSION);
    let address = uri.query().map_or_else(|| path.to_owned(), |query| format!("{path}?{query}"));
    let address = match extensions.get::<Arc<Tickets>>().filter(|_| shared.access.authenticates()) {
        Some(tickets) => tickets.add_to(address, &headers),
        None => address,
    };
    let address = shared.access.base_url(&headers).replacen("http", "ws", 1) + &address;
    let browser = concat!("Cloche/", env!("CARGO_PKG_VERSION"));
    Ok(Json(CdpVersion { browser, protocol: "1.3", user_agent: "", v8: "", webkit: "", address }))
}
