//! A server that shows one page at every path, and keeps the events that the page sends it.

use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::hmac;
use axum::Router;
use axum::extract::ws::Message;
use axum::extract::{Path, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get};

pub const PASSWORD: &str = "fixture-password-5521";
/// "12345678901234567890"
pub const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

pub struct Witness {
    pub url: String,
    events: Arc<Mutex<Vec<String>>>,
}

impl Witness {
    /// An event is `/event/NAME`, by any method, with its body. Or it is a message on `/socket`.
    pub async fn start(page: String) -> Self {
        let events = Arc::<Mutex<Vec<String>>>::default();
        let (by_request, by_socket) = (events.clone(), events.clone());
        let event = move |Path(name): Path<String>, body: String| async move {
            let body = if is_current_code(&body) { "CODE".to_owned() } else { body };
            by_request.lock().unwrap().push(format!("{name} {body}").trim_end().to_owned());
            match body.as_str() {
                _ if body.contains("wrong-password") => StatusCode::UNAUTHORIZED,
                "suspect" => StatusCode::FORBIDDEN,
                _ => StatusCode::OK,
            }
        };
        let socket = move |upgrade: WebSocketUpgrade| async move {
            upgrade.on_upgrade(|mut socket| async move {
                while let Some(Ok(Message::Text(text))) = socket.recv().await {
                    by_socket.lock().unwrap().push(text.to_string());
                }
            })
        };
        let routes = Router::new().route("/event/{name}", any(event)).route("/socket", get(socket));
        let routes = routes.fallback(move || async move { Html(page) });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, routes).await });
        Self { url, events }
    }

    pub fn port(&self) -> &str {
        self.url.rsplit(':').next().unwrap()
    }

    /// All since the last time, once there are at least `count`.
    pub async fn take(&self, count: usize) -> Vec<String> {
        let arrived = async || self.events.lock().unwrap().len() >= count;
        let _ = tokio::time::timeout(
            cloche_testkit::DEADLINE / 2,
            cloche_testkit::eventually("", arrived),
        )
        .await;
        std::mem::take(&mut self.events.lock().unwrap())
    }
}

fn is_current_code(text: &str) -> bool {
    let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, b"12345678901234567890");
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() / 30;
    (now - 4..=now).any(|period| {
        let tag = hmac::sign(&key, &period.to_be_bytes());
        let at = usize::from(tag.as_ref()[19] & 15);
        let number = u32::from_be_bytes(tag.as_ref()[at..at + 4].try_into().unwrap());
        text == format!("{:06}", (number & 0x7fff_ffff) % 1_000_000)
    })
}
