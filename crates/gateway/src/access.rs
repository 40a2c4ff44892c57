//! The settings for who may call, and the Host and Origin checks.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cloche_agent::{AuthorStatus, Authors};
use cloche_protocol::Code;
use cloche_services::RemoteAccess;
use futures::future::BoxFuture;
use tokio::sync::watch;
use url::Url;

use crate::TunnelState;
use crate::error::ApiError;
use crate::identity::Authentication;

#[derive(Default)]
pub struct Access {
    pub authentication: Authentication,
    /// Requests a minute, for each identity.
    pub rate_limit: Option<NonZeroU32>,
    pub require_operator_id: bool,
    /// Names that the Host header may hold, besides localhost, IP addresses and `public_url`'s.
    pub hosts: Vec<String>,
    /// Web origins whose pages may call, besides the gateway's own.
    pub origins: Vec<Url>,
    /// Where clients reach the gateway, for the links that it gives out.
    pub public_url: Option<Url>,
    pub tunnel: Option<watch::Receiver<TunnelState>>,
    /// How long a schedule runs unrenewed, where its author's revocation cannot be known.
    pub schedule_renewal: Duration,
}

impl Authors for Access {
    fn status<'a>(&'a self, name: &'a str) -> BoxFuture<'a, AuthorStatus> {
        Box::pin(self.authentication.status(name))
    }

    fn renewal(&self) -> Duration {
        self.schedule_renewal
    }
}

impl Access {
    pub fn authenticates(&self) -> bool {
        self.authentication.is_on()
    }

    pub(crate) fn remote_access(&self) -> RemoteAccess {
        let tunnel = self.tunnel.as_ref().map(|state| *state.borrow());
        RemoteAccess {
            active: tunnel.map_or(self.public_url.is_some(), |state| state == TunnelState::Up),
            api_url: self.public_url.as_ref().map(|_| self.base_url(&HeaderMap::new())),
            tunnel: tunnel.map(TunnelState::word),
        }
    }

    /// A page can point a name of its own at this gateway (DNS rebinding), but not an address.
    fn accepts_host(&self, authority: &Authority) -> bool {
        let name = bare(authority.host());
        let listed = self.hosts.iter().filter_map(|host| host.parse::<Authority>().ok());
        let public = self.public_url.as_ref().and_then(Url::host_str);
        !authority.as_str().contains('@')
            && (name == "localhost"
                || name.parse::<IpAddr>().is_ok()
                || public.is_some_and(|host| bare(host) == name)
                || listed.into_iter().any(|host| bare(host.host()) == name))
    }

    fn accepts_origin(&self, origin: &HeaderValue, host: &Authority, others: &[Url]) -> bool {
        let Some(origin) = origin.to_str().ok().and_then(|text| Url::parse(text).ok()) else {
            return false;
        };
        let own = Url::parse(&format!("{}://{host}", origin.scheme())).ok();
        let mut known = others.iter().chain(&self.public_url).chain(&own);
        known.any(|url| url.scheme() == origin.scheme() && url.authority() == origin.authority())
    }

    /// Whether the gateway's own page sent this, or a person typed its address. SameSite does not
    /// say so: it lets another port, or a sibling domain, send the cookie too.
    pub(crate) fn is_from_own_page(&self, request: &Parts) -> bool {
        let headers = &request.headers;
        let site = headers.get("sec-fetch-site");
        let is_own_origin = match headers.get(header::ORIGIN) {
            Some(origin) => {
                host_of(headers).is_some_and(|it| self.accepts_origin(origin, &it, &[]))
            }
            None => request.method.is_safe(),
        };
        is_own_origin && site.is_none_or(|site| site == "same-origin" || site == "none")
    }

    /// Where this caller reaches the gateway, with no slash at the end.
    pub(crate) fn base_url(&self, headers: &HeaderMap) -> String {
        if let Some(url) = &self.public_url {
            return url.as_str().trim_end_matches('/').to_owned();
        }
        let secure = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let scheme = if secure { "https" } else { "http" };
        host_of(headers).map(|host| format!("{scheme}://{host}")).unwrap_or_default()
    }
}

fn bare(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

fn host_of(headers: &HeaderMap) -> Option<Authority> {
    headers.get(header::HOST)?.to_str().ok()?.parse().ok()
}

fn forbidden(message: &str) -> Response {
    ApiError::new(StatusCode::FORBIDDEN, Code::Unauthorized, message).into_response()
}

pub(crate) async fn check_host_and_origin(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let Some(host) = host_of(request.headers()).filter(|host| access.accepts_host(host)) else {
        return forbidden("this Host is not one of the gateway's. Add it with --allowed-host.");
    };
    let Some(origin) = request.headers().get(header::ORIGIN).cloned() else {
        return next.run(request).await;
    };
    if !access.accepts_origin(&origin, &host, &access.origins) {
        return forbidden("pages of this Origin may not call. Add it with --allowed-origin.");
    }
    let mut response = match *request.method() {
        Method::OPTIONS => preflight(request.headers()),
        _ => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    let exposed = HeaderValue::from_static("mcp-session-id, retry-after, www-authenticate");
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

fn preflight(headers: &HeaderMap) -> Response {
    let asked = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let allowed = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]);
    let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE")];
    (StatusCode::NO_CONTENT, methods, allowed, ()).into_response()
}
