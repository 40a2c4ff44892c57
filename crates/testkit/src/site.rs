//! `tests/site/server.py`, whose server records what really happened in its pages.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{eventually, http, repository};

pub struct Site {
    pub port: u16,
    process: Child,
}

impl Site {
    pub fn start() -> Self {
        let mut process = Command::new("python3")
            .arg(repository().join("tests/site/server.py"))
            .arg("0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("the test site needs python3");
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        let port = url.trim().trim_end_matches('/').rsplit(':').next().unwrap().parse().unwrap();
        Self { port, process }
    }

    /// `127.0.0.1:PORT`, for `--allow`. The same server is a second site as `localhost:PORT`.
    pub fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host())
    }

    /// Puts a page of the test's own at `/own/NAME`, and gives its address.
    pub async fn put(&self, name: &str, body: &str) -> String {
        let url = self.url(&format!("/own/{name}"));
        http().put(&url).body(body.to_owned()).send().await.unwrap();
        url
    }

    /// What the server has recorded under that name, in order. What is not text is given as JSON.
    pub async fn recorded(&self, name: &str) -> Vec<String> {
        let events = self.outcomes().await["events"][name].take();
        let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        events.as_array().into_iter().flatten().map(text).collect()
    }

    /// `{"checks": {name: bool}, "events": {name: [value]}}`.
    pub async fn outcomes(&self) -> Value {
        http().get(self.url("/outcomes")).send().await.unwrap().json().await.unwrap()
    }

    /// Waits until the server has seen the check's event once, with the right value.
    pub async fn passes(&self, check: &str) {
        let passed = async || self.outcomes().await["checks"][check] == true;
        eventually(&format!("the site's check {check:?} passed"), passed).await;
    }

    pub fn stop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop();
    }
}
