//! A site that keeps a login in every kind of storage, and notes each connection and request.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{AppendHeaders, IntoResponse};
use axum::serve::ListenerExt;
use cloche_testkit::eventually;
use tokio::net::TcpListener;
use url::form_urlencoded;

#[derive(Clone)]
pub struct Heard {
    pub method: Method,
    pub path: String,
    pub query: HashMap<String, String>,
    headers: HeaderMap,
}

impl Heard {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

#[derive(Clone)]
pub struct Site {
    pub port: u16,
    connections: Arc<AtomicUsize>,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Site {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let site = Self { port, connections: Arc::default(), heard: Arc::default() };
        let connections = site.connections.clone();
        let listener = listener.tap_io(move |_| {
            connections.fetch_add(1, Ordering::Relaxed);
        });
        let router = Router::new().fallback(answer).with_state(site.clone());
        tokio::spawn(async { axum::serve(listener, router).await });
        site
    }

    /// A page that runs this script, with what `site.html` defines. Each host is a site of its own.
    pub fn page(&self, host: &str, script: &str) -> String {
        let script: String = form_urlencoded::byte_serialize(script.as_bytes()).collect();
        format!("http://{host}:{}/page?run={script}", self.port)
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::Relaxed)
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    /// Waits for a page's `report(name, …)`.
    pub async fn report(&self, name: &str) -> Heard {
        let path = format!("/report/{name}");
        let find = || self.heard().into_iter().find(|heard| heard.path == path);
        let failed = || self.heard().into_iter().find(|heard| heard.path == "/report/error");
        eventually(&path, async || find().or_else(failed).is_some()).await;
        find().unwrap_or_else(|| panic!("the page threw: {:?}", failed().unwrap().query))
    }

    /// Who a page's `whoIsIn(name)` found in each kind of storage, and the cookies that came along.
    pub async fn who(&self, name: &str) -> String {
        let report = self.report(name).await;
        let mut cookies: Vec<_> = report.header("cookie").split("; ").collect();
        cookies.sort_unstable();
        format!("{} {}", report.query["text"], cookies.join(" ")).trim().to_owned()
    }
}

async fn answer(State(site): State<Site>, request: Request) -> impl IntoResponse {
    let query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let heard = Heard {
        method: request.method().clone(),
        path: request.uri().path().to_owned(),
        query: query.into_owned().collect(),
        headers: request.headers().clone(),
    };
    let (kind, body) = match heard.query.get("code") {
        Some(code) => ("text/javascript", code.clone()),
        None if heard.path == "/page" => ("text/html", include_str!("site.html").to_owned()),
        None => ("text/plain", String::new()),
    };
    let cookie = heard.query.get("cookie").map(|cookie| (SET_COOKIE, cookie.clone()));
    let away = heard.query.get("to").map(|address| (LOCATION, address.clone()));
    let status = if away.is_some() { StatusCode::FOUND } else { StatusCode::OK };
    site.heard.lock().unwrap().push(heard);
    (status, AppendHeaders(cookie.into_iter().chain(away)), [(CONTENT_TYPE, kind)], body)
}
