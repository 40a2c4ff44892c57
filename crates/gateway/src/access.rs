//! Who may call: the Host and Origin checks, and bearer tokens.

use std::net::IpAddr;
use std::sync::Arc;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest::{SHA256, digest};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cloche_protocol::{Code, Failure};
use url::Url;

use crate::error::ApiError;

#[derive(Default)]
pub struct Access {
    /// With none, every caller is let in.
    pub tokens: Vec<String>,
    /// Names that the Host header may hold, besides localhost, IP addresses and `public_url`'s.
    pub hosts: Vec<String>,
    /// Web origins whose pages may call, besides the gateway's own.
    pub origins: Vec<Url>,
    /// Where clients reach the gateway, for the links that it gives out.
    pub public_url: Option<Url>,
}

impl Access {
    pub fn authenticates(&self) -> bool {
        !self.tokens.is_empty()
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

    fn accepts_origin(&self, origin: &HeaderValue, host: &Authority) -> bool {
        let Some(origin) = origin.to_str().ok().and_then(|text| Url::parse(text).ok()) else {
            return false;
        };
        let own = Url::parse(&format!("{}://{host}", origin.scheme())).ok();
        let mut known = self.origins.iter().chain(&self.public_url).chain(&own);
        known.any(|url| url.scheme() == origin.scheme() && url.authority() == origin.authority())
    }

    fn accepts_token(&self, headers: &HeaderMap) -> bool {
        let shown = (headers.get(header::AUTHORIZATION))
            .and_then(|value| value.to_str().ok()?.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let Some((_, shown)) = shown else { return self.tokens.is_empty() };
        // Hashing first makes the time the same for every length.
        let shown = digest(&SHA256, shown.trim().as_bytes());
        self.tokens.iter().fold(self.tokens.is_empty(), |accepted, token| {
            let known = digest(&SHA256, token.as_bytes());
            accepted | verify_slices_are_equal(known.as_ref(), shown.as_ref()).is_ok()
        })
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
    if !access.accepts_origin(&origin, &host) {
        return forbidden("pages of this Origin may not call. Add it with --allowed-origin.");
    }
    let mut response = match *request.method() {
        Method::OPTIONS => preflight(request.headers()),
        _ => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers
        .insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("mcp-session-id"));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

fn preflight(headers: &HeaderMap) -> Response {
    let asked = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let allowed = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]);
    let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE")];
    (StatusCode::NO_CONTENT, methods, allowed, ()).into_response()
}

pub(crate) async fn check_token(
    State(access): State<Arc<Access>>,
    mut request: Request,
    next: Next,
) -> Response {
    if access.accepts_token(request.headers()) {
        request.extensions_mut().insert(cloche_policy::identity::Identity::local());
        return next.run(request).await;
    }
    let message = "the bearer token is missing or wrong. Send Authorization: Bearer TOKEN.";
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer realm=\"cloche\"")];
    (challenge, ApiError::from(Failure::new(Code::Unauthorized, message))).into_response()
}
