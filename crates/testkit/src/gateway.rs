//! `cloche serve` on a free port, with a data folder of its own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::AbortHandle;

use super::{DEADLINE, OPERATOR_TOKEN, Site, cloche, eventually, http};

pub struct Gateway {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    /// Sent with every request that these methods make.
    pub token: Option<String>,
    /// What it printed for the dashboard.
    pub link: String,
    process: Child,
    log: Arc<Mutex<String>>,
    data_dir: Arc<TempDir>,
    client: reqwest::Client,
}

pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
    /// The whole result, with `content` and `structuredContent`.
    pub json: Value,
}

impl Gateway {
    pub fn start(args: &[&str]) -> Self {
        Self::start_with(args, &[])
    }

    pub fn start_with(args: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::start_in(tempfile::tempdir().unwrap().into(), args, variables)
    }

    /// Another gateway on the same data folder.
    pub fn another(&self, args: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::start_in(self.data_dir.clone(), args, variables)
    }

    fn start_in(data_dir: Arc<TempDir>, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut process = cloche()
            .env("CLOCHE_LISTEN", "127.0.0.1:0")
            .args(["serve", "--data-dir"])
            .arg(data_dir.path())
            .args(args)
            .envs(variables.iter().copied())
            .stdin(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stderr, log) = (process.stderr.take().unwrap(), Arc::<Mutex<String>>::default());
        let (announce, announced) = mpsc::channel();
        let written = log.clone();
        std::thread::spawn(move || {
            for line in BufReader::new(stderr).lines().map_while(Result::ok) {
                written.lock().extend([&line, "\n"]);
                if let Some(link) = line.strip_prefix("  Dashboard: ") {
                    let _ = announce.send(link.to_owned());
                }
            }
        });
        let token = variables.iter().find(|(name, _)| *name == "CLOCHE_TOKEN");
        let token = token.map(|(_, token)| token.to_string());
        let mut gateway = Self {
            url: String::new(),
            link: String::new(),
            token,
            process,
            log,
            data_dir,
            client: http(),
        };
        gateway.link = announced.recv_timeout(DEADLINE).expect("cloche serve did not start");
        gateway.url = gateway.link.split_once("/ui/").unwrap().0.to_owned();
        gateway
    }

    /// Starts with one policy, named `default`. `spec` is YAML in flow style: `{egress: {…}}`.
    pub fn with_policy(spec: &str, args: &[&str]) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let head =
            "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {name: default}";
        std::fs::write(&file, format!("{head}\nspec: {spec}\n")).unwrap();
        Self::start(&[&["--policy", file.path().to_str().unwrap()], args].concat())
    }

    /// None where it has other authentication.
    pub fn operator_token(&self) -> Option<&'static str> {
        self.link.contains("?code=").then_some(OPERATOR_TOKEN)
    }

    /// With no authentication, the operator token goes only to the routes that are for a person.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let route = path.split('?').next().unwrap();
        let parts = ["/approve", "/reject", "/share", "/live", "/logs"];
        let is_for_people = parts.iter().any(|part| route.contains(part))
            || route.starts_with("/auth-profiles") && route.ends_with("/export")
            || route == "/proxy-personas" && method == Method::POST;
        let request = self.client.request(method, format!("{}{path}", self.url));
        match self.token.as_deref().or(self.operator_token().filter(|_| is_for_people)) {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    /// Gives the status and the JSON answer. `line` is such as `GET /sessions`. Null is no body.
    pub async fn rest(&self, line: &str, body: Value) -> (u16, Value) {
        let (method, path) = line.split_once(' ').unwrap();
        let request = self.request(method.parse().unwrap(), path);
        let request = if body.is_null() { request } else { request.json(&body) };
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// Opens a session and gives its id.
    pub async fn open(&self, body: Value) -> String {
        let (status, session) = self.rest("POST /sessions", body).await;
        assert_eq!(status, 200, "{session}");
        session["id"].as_str().unwrap().to_owned()
    }

    /// Calls a tool in a session. An empty `session` names none.
    pub async fn call(&self, session: &str, name: &str, mut arguments: Value) -> ToolResult {
        arguments["session_id"] = session.into();
        let call = json!({ "name": name, "arguments": arguments });
        let (status, json) = self.rest("POST /mcp/tools/call", call).await;
        assert_eq!(status, 200, "{json}");
        let text = json["content"][0]["text"].as_str().unwrap().to_owned();
        ToolResult { text, is_error: json["isError"].as_bool().unwrap(), json }
    }

    /// The text of a call that must succeed.
    pub async fn ok(&self, session: &str, name: &str, arguments: Value) -> String {
        let result = self.call(session, name, arguments).await;
        assert!(!result.is_error, "{name} failed: {}", result.text);
        result.text
    }

    /// The text of a call that must fail with `code`.
    pub async fn fails(&self, session: &str, name: &str, arguments: Value, code: &str) -> String {
        let ToolResult { text, is_error, .. } = self.call(session, name, arguments).await;
        assert!(is_error && text.starts_with(&format!("{code}: ")), "{name} gave: {text}");
        text
    }

    /// Begins a call that lasts most of a minute, and returns once `site` has seen it under way.
    /// Aborting the task hangs up.
    pub async fn begin_long_call(&self, session: &str, site: &Site) -> AbortHandle {
        let steps = json!([
            { "tool": "browser_navigate", "arguments": { "url": site.url("/sink/begun") } },
            { "tool": "browser_wait_for", "arguments": { "time": 50 } },
        ]);
        let arguments = json!({ "session_id": session, "steps": steps });
        let call = json!({ "name": "browser_batch", "arguments": arguments });
        let task = tokio::spawn(self.request(Method::POST, "/mcp/tools/call").json(&call).send());
        eventually("the call began", async || !site.recorded("sink").await.is_empty()).await;
        assert!(!task.is_finished());
        task.abort_handle()
    }

    /// All that it has written to stderr.
    pub fn log(&self) -> String {
        self.log.lock().clone()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    pub fn data_dir(&self) -> &Path {
        self.data_dir.path()
    }

    pub fn session_folders(&self) -> Vec<PathBuf> {
        session_folders(self.data_dir())
    }

    /// Sends a signal and waits for the exit. Kills a process that outstays the deadline.
    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        if self.process.try_wait().unwrap().is_none() {
            kill_process(self.pid(), signal).unwrap();
        }
        let started = Instant::now();
        while self.process.try_wait().unwrap().is_none() && started.elapsed() < DEADLINE {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = self.process.kill();
        self.process.wait().unwrap()
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.stop(Signal::TERM);
        if std::thread::panicking() {
            eprintln!("--- cloche serve ---\n{}", self.log());
        }
    }
}

pub fn session_folders(data_dir: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(data_dir).unwrap().flatten();
    let of_sessions = entries.filter(|it| it.file_name().to_string_lossy().starts_with("cloche-"));
    of_sessions.map(|entry| entry.path()).collect()
}
