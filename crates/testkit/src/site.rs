//! `tests/site/server.py`, whose server records what really happened in its pages.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::servers::Nginx;
use super::{Authority, eventually, http, repository};

pub struct Site {
    pub port: u16,
    /// The server's own, where nginx stands before it.
    own_port: u16,
    process: Child,
    authority: Option<Authority>,
    nginx: Option<Nginx>,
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
        Self { port, own_port: port, process, authority: None, nginx: None }
    }

    /// Behind nginx, with HTTP/2 and a certificate of a private authority.
    pub fn start_https() -> Self {
        let (mut site, authority) = (Self::start(), Authority::generate());
        let certificate = authority.issue("IP:127.0.0.1,DNS:localhost,DNS:shop.localhost");
        let nginx = Nginx::start(site.port, &certificate, "");
        (site.port, site.authority, site.nginx) = (nginx.port, Some(authority), Some(nginx));
        site
    }

    pub fn authority(&self) -> Option<&Authority> {
        self.authority.as_ref()
    }

    /// Past nginx, for a test's own requests.
    pub fn own_url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.own_port)
    }

    /// Forgets what it has recorded.
    pub async fn reset(&self) {
        http().post(self.own_url("/reset")).send().await.unwrap();
    }

    /// `127.0.0.1:PORT`, for `--allow`. The same server is a second site as `localhost:PORT`.
    pub fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn url(&self, path: &str) -> String {
        let scheme = if self.authority.is_some() { "https" } else { "http" };
        format!("{scheme}://{}{path}", self.host())
    }

    /// Puts a page of the test's own at `/own/NAME`, and gives its address.
    pub async fn put(&self, name: &str, body: &str) -> String {
        let path = format!("/own/{name}");
        http().put(self.own_url(&path)).body(body.to_owned()).send().await.unwrap();
        self.url(&path)
    }

    /// What the server has recorded under that name, in order. What is not text is given as JSON.
    pub async fn recorded(&self, name: &str) -> Vec<String> {
        let events = self.outcomes().await["events"][name].take();
        let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        events.as_array().into_iter().flatten().map(text).collect()
    }

    /// `{"checks": {name: bool}, "events": {name: [value]}}`.
    pub async fn outcomes(&self) -> Value {
        http().get(self.own_url("/outcomes")).send().await.unwrap().json().await.unwrap()
    }

    /// Waits until the server has seen the check's event once, with the right value.
    pub async fn passes(&self, check: &str) {
        let passed = async || self.outcomes().await["checks"][check] == true;
        eventually(&format!("the site's check {check:?} passed"), passed).await;
    }

    pub fn stop(&mut self) {
        self.nginx = None;
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop();
    }
}
