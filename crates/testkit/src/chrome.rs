//! A Chromium that stands for the user's own: none of Cloche's flags, and a debugging port.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;

use super::http;

pub struct UsersChrome {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    process: Child,
    _profile: TempDir,
}

impl UsersChrome {
    pub fn start(first_tab: &str) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("chromium")
            .args(["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-port=0"])
            // So that it calls nobody but the test's own servers.
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg(first_tab)
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .expect("the tests need chromium");
        let mut lines =
            BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| {
            Some(line.strip_prefix("DevTools listening on ws://")?.split('/').next()?.to_owned())
        });
        std::thread::spawn(move || lines.count());
        Self { url: format!("http://{}", address.unwrap()), process, _profile: profile }
    }

    /// The addresses of all its tabs, in every context.
    pub async fn tabs(&self) -> Vec<String> {
        let listed = http().get(format!("{}/json/list", self.url)).send().await.unwrap();
        let targets: Vec<Value> = listed.json().await.unwrap();
        let tabs = targets.iter().filter(|target| target["type"] == "page");
        tabs.map(|tab| tab["url"].as_str().unwrap().to_owned()).collect()
    }

    /// As the user would, in the user's own profile.
    pub async fn open_tab(&self, url: &str) {
        let opened = http().put(format!("{}/json/new?{url}", self.url)).send().await.unwrap();
        assert!(opened.status().is_success());
    }
}

impl Drop for UsersChrome {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
