//! A connection whose requests pass one by one. The forwarder then knows how far each got, and can
//! keep Chromium from sending a write again.

use std::sync::Arc;

use cloche_guard::ConnectError;
use cloche_policy::{Method, Target};
use cloche_protocol::tunnel::{Fault, SECRET_PATH_HEADER};
use cloche_relay::{Failure, Handler, Request, Response, Server};
use futures::future::BoxFuture;
use url::Url;

use super::leaving::before_leaving;
use crate::state::{Browser, Stage};

/// On a connection that it has used before, Chromium answers these by sending the request again.
const RETRIED_STATUSES: [u16; 2] = [408, 421];

pub struct Requests {
    pub browser: Arc<Browser>,
    pub target: Target,
    /// Such as `https`.
    pub scheme: &'static str,
    /// Whether the proxy reads them too. If not, the site itself answers.
    pub is_inspected: bool,
    pub reads_messages: bool,
}

impl Handler for Requests {
    fn handle(
        self: Arc<Self>,
        request: Request,
        server: Server,
    ) -> BoxFuture<'static, Option<Response>> {
        Box::pin(async move { self.pass_on(request, server).await })
    }
}

impl Requests {
    pub fn url_of(&self, path_and_query: Option<&str>) -> Option<Url> {
        Url::parse(&format!("{}://{}{}", self.scheme, self.target, path_and_query?)).ok()
    }

    async fn pass_on(&self, mut request: Request, server: Server) -> Option<Response> {
        let url = self.url_of(request.uri().path_and_query().map(|it| it.as_str()))?;
        before_leaving(&self.browser, &self.target).await.ok()?;
        let is_socket = request.headers().contains_key("upgrade");
        let is_write = self.browser.read(|state| {
            !Method::is_read(request.method().as_str())
                || !is_socket && state.guard.is_sending(&url)
        });
        if self.reads_messages {
            // Compressed messages could not be read.
            request.headers_mut().remove("sec-websocket-extensions");
        }
        let hides_path =
            || self.browser.read(|state| state.secrets.redact(url.path()) != url.path());
        if self.is_inspected && (is_write || is_socket) && hides_path() {
            request.headers_mut().insert(SECRET_PATH_HEADER, 1.into());
        }
        let failure = match server.send(request).await {
            Err(failure) => failure,
            Ok(response) if is_write && RETRIED_STATUSES.contains(&response.status().as_u16()) => {
                Failure::new(
                    Fault::BadAnswer,
                    format!("the site answered HTTP {}.", response.status().as_u16()),
                )
            }
            Ok(response) => match Failure::of_response(&response).filter(|_| self.is_inspected) {
                Some(failure) => failure,
                None => {
                    let media_type =
                        response.headers().get("content-type").and_then(|it| it.to_str().ok());
                    if let Some(media_type) = media_type.filter(|it| it.contains('=')) {
                        self.browser.update(|state| {
                            state.downloads.note_media_type(url.as_str(), media_type)
                        });
                    }
                    return Some(response);
                }
            },
        };
        let error = match failure.fault {
            Fault::Stale => return None,
            Fault::HungUp if !is_write => return None,
            Fault::NotSent => ConnectError::Failed(failure.reason.clone()),
            Fault::HungUp | Fault::BadAnswer => ConnectError::Unanswered(failure.reason.clone()),
        };
        let stage = Stage::Request(url.path().to_owned());
        self.browser
            .update(|state| state.network.add_connect_error(self.target.clone(), stage, error));
        Some(failure.response())
    }
}
