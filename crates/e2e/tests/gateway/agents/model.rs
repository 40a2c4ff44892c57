//! A scripted model behind the APIs of OpenAI, Claude and Gemini.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::vendors::{KEY, Vendor};

#[derive(Clone)]
pub enum Say {
    /// Tools and their arguments, all in one answer.
    Calls(Vec<(String, Value)>),
    Text(String),
    /// Its message quotes the key, as a careless server's would.
    Error {
        status: u16,
        retry_after: Option<&'static str>,
    },
    Refusal,
    /// A call that reads as whole, in an answer that ran out of tokens.
    CutOff(&'static str, Value),
    /// A call that cannot be read, in the way that each vendor has such.
    Garbage,
    Hang,
    /// A body that never ends.
    Endless,
}

impl Say {
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::Calls(vec![(tool.to_owned(), arguments)])
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

#[derive(Default)]
struct Script {
    left: VecDeque<Say>,
    asked: Vec<(Instant, Value)>,
}

type Scripts = Arc<Mutex<HashMap<String, Script>>>;

pub struct Model {
    url: String,
    scripts: Scripts,
    server: JoinHandle<()>,
}

impl Model {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, scripts) =
            (format!("http://{}", listener.local_addr().unwrap()), Scripts::default());
        let routes =
            Router::new().route("/{*path}", post(answer)).layer(DefaultBodyLimit::disable());
        let routes = routes.with_state(scripts.clone());
        let server = tokio::spawn(async { axum::serve(listener, routes).await.unwrap() });
        Self { url, scripts, server }
    }

    /// The variables that point a gateway here.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let keys =
            ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"].map(|it| (it, KEY.into()));
        let bases = ["ANTHROPIC_BASE_URL", "GEMINI_BASE_URL"].map(|it| (it, self.url.clone()));
        keys.into_iter()
            .chain(bases)
            .chain([("OPENAI_BASE_URL", format!("{}/v1", self.url))])
            .collect()
    }

    /// The same for OpenAI's own host, which the gateway reaches through this server as its proxy.
    pub fn env_as_openai(&self) -> Vec<(&'static str, String)> {
        let own = ("OPENAI_BASE_URL", "http://api.openai.com/v1".into());
        let proxy = ["HTTP_PROXY", "http_proxy"].map(|name| (name, self.url.clone()));
        self.env().into_iter().chain([own]).chain(proxy).collect()
    }

    /// Adds to the answers for requests that hold `word`. The longest word that matches wins.
    pub fn script(&self, word: &str, says: impl IntoIterator<Item = Say>) {
        self.scripts.lock().unwrap().entry(word.to_owned()).or_default().left.extend(says);
    }

    pub fn asked(&self, word: &str) -> Vec<Value> {
        self.scripts.lock().unwrap()[word].asked.iter().map(|(_, body)| body.clone()).collect()
    }

    pub fn asked_at(&self, word: &str) -> Vec<Instant> {
        self.scripts.lock().unwrap()[word].asked.iter().map(|(at, _)| *at).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(scripts): State<Scripts>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let Some(vendor) = Vendor::at(uri.path()) else {
        return Vendor::OpenAi.error(404, "no such route", None);
    };
    if let Err(fault) = vendor.check(&headers, &body) {
        return vendor.error(400, &format!("malformed request: {fault}"), None);
    }
    let next = {
        let (mut scripts, text) = (scripts.lock().unwrap(), body.to_string());
        let matching = scripts.iter_mut().filter(|(word, _)| text.contains(*word));
        matching.max_by_key(|(word, _)| word.len()).and_then(|(_, script)| {
            script.asked.push((Instant::now(), body));
            script.left.pop_front()
        })
    };
    match next {
        Some(Say::Hang) => std::future::pending().await,
        Some(say) => vendor.say(say),
        None => vendor.error(400, "the script has no answer for this", None),
    }
}
