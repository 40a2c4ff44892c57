//! The browser's end of the link.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};

use super::tls::{self, Fingerprint};
use crate::tokens::{PublicKey, Scope};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(30);

pub struct Connection {
    pub socket: WebSocketStream<TlsStream<TcpStream>>,
    pub scope: Scope,
}

/// Admits callers that hold a token made out to this browser. The token is the only check, so a
/// caller may use any host name.
pub struct Acceptor {
    tls: TlsAcceptor,
    fingerprint: Fingerprint,
    pod_id: String,
    controller: PublicKey,
    gateway: PublicKey,
}

impl Acceptor {
    pub fn new(pod_id: String, controller: PublicKey, gateway: PublicKey) -> io::Result<Self> {
        let (config, fingerprint) = tls::new_server().map_err(io::Error::other)?;
        Ok(Self { tls: Arc::new(config).into(), fingerprint, pod_id, controller, gateway })
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    pub async fn accept(&self, stream: TcpStream) -> io::Result<Connection> {
        stream.set_nodelay(true)?;
        let mut scope = None;
        let handshake = async {
            let stream = self.tls.accept(stream).await?;
            let check = TokenCheck { acceptor: self, scope: &mut scope };
            tokio_tungstenite::accept_hdr_async_with_config(
                stream,
                check,
                Some(super::socket_config(super::MAX_RAW_MESSAGE_BYTES)),
            )
            .await
            .map_err(io::Error::other)
        };
        let socket = tokio::time::timeout(HANDSHAKE_DEADLINE, handshake).await??;
        Ok(Connection { socket, scope: scope.ok_or(io::ErrorKind::PermissionDenied)? })
    }

    fn scope_of(&self, request: &Request) -> Option<Scope> {
        let token =
            request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")?;
        let under = |key: &PublicKey| key.verify_pod_token(token, &self.pod_id).ok();
        (under(&self.gateway).filter(|scope| *scope != Scope::Control))
            .or_else(|| under(&self.controller).filter(|scope| *scope == Scope::Control))
    }
}

struct TokenCheck<'a> {
    acceptor: &'a Acceptor,
    scope: &'a mut Option<Scope>,
}

impl Callback for TokenCheck<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        *self.scope = self.acceptor.scope_of(request);
        if self.scope.is_some() {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(Some("a token for this browser is required".into()));
        *refusal.status_mut() = StatusCode::UNAUTHORIZED;
        Err(refusal)
    }
}
