//! Bounds a vendor's response. genai reads a body of any size, and has no hook for its connection.
//! So it sends its request to a private socket, and the vendor is asked from here.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{ACCEPT_ENCODING, HOST, TRANSFER_ENCODING};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use reqwest::{Body, Client};
use tokio::net::UnixListener;
use tokio::sync::mpsc;
use url::Url;

/// Signed thinking makes a response much larger than its answer.
const MAX_RESPONSE_BYTES: usize = 4 << 20;

pub(super) enum Failure {
    TooLarge,
    Vendor(reqwest::Error),
    Socket(Box<dyn std::error::Error + Send + Sync>),
}

/// `ask` gets a client, and the address that stands for `base` there.
pub(super) async fn through<T>(
    vendor: &Client,
    base: &Url,
    ask: impl AsyncFnOnce(Client, String) -> T,
) -> Result<T, Failure> {
    let listen = || {
        let folder =
            tempfile::Builder::new().prefix("cloche-model-").permissions(private()).tempdir()?;
        let socket = folder.path().join("socket");
        let client = Client::builder().unix_socket(&*socket).tls_certs_only([]).no_proxy();
        let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
        Ok((UnixListener::bind(socket)?, client, folder))
    };
    let (listener, client, _folder) = listen().map_err(Failure::Socket)?;
    let (failed, mut failure) = mpsc::channel(1);
    let service = service_fn(|request| async {
        match forward(vendor, base, request).await {
            Ok(response) => Ok::<_, Infallible>(response),
            Err(cause) => {
                let _ = failed.try_send(cause);
                std::future::pending().await
            }
        }
    });
    let serve = async {
        let (stream, _) = listener.accept().await?;
        let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        std::future::pending::<std::io::Result<Infallible>>().await
    };
    tokio::select! {
        answer = ask(client, format!("http://vendor{}", &base[url::Position::BeforePath..])) => Ok(answer),
        Some(cause) = failure.recv() => Err(cause),
        Err(cause) = serve => Err(Failure::Socket(cause.into())),
    }
}

fn private() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

async fn forward(
    vendor: &Client,
    base: &Url,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, Failure> {
    let (mut head, body) = request.into_parts();
    let url = format!("{}{}", base.origin().ascii_serialization(), head.uri);
    // The vendor's client sets these itself, and unpacks the body before it is measured.
    head.headers.remove(HOST);
    head.headers.remove(ACCEPT_ENCODING);
    let sent = vendor.request(head.method, url).headers(head.headers).body(Body::wrap(body));
    let response = Response::from(sent.send().await.map_err(Failure::Vendor)?);
    let (mut head, body) = response.into_parts();
    let body =
        Limited::new(body, MAX_RESPONSE_BYTES).collect().await.map_err(|cause| {
            match cause.downcast() {
                Ok(cause) => Failure::Vendor(*cause),
                Err(cause) if cause.is::<LengthLimitError>() => Failure::TooLarge,
                Err(cause) => Failure::Socket(cause),
            }
        })?;
    head.headers.remove(TRANSFER_ENCODING);
    head.version = hyper::Version::HTTP_11;
    Ok(Response::from_parts(head, body.to_bytes().into()))
}
