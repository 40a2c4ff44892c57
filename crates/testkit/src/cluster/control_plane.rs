//! A control plane that lasts as long as this value, or this process.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock};

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::Value;
use tokio::io::AsyncWriteExt;

use crate::repository;
use crate::servers::free_port;

pub struct ControlPlane {
    pub folder: PathBuf,
    script: Child,
}

impl ControlPlane {
    pub fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Result<Arc<ControlPlane>, String>> =
            LazyLock::new(ControlPlane::start);
        SHARED.clone().unwrap_or_else(|cause| panic!("{cause}"))
    }

    pub fn start() -> Result<Arc<Self>, String> {
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let _ = tracing_subscriber::fmt().with_test_writer().try_init();
        let mut script = Command::new(repository().join("tests/cluster/control-plane"))
            .args([(); 3].map(|()| free_port().to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut said = String::new();
        BufReader::new(script.stdout.take().unwrap()).read_line(&mut said).unwrap();
        let mut plane = Self { folder: said.trim().into(), script };
        if said.is_empty() {
            plane.script.stderr.take().unwrap().read_to_string(&mut said).unwrap();
            return Err(format!("the control plane did not start: {said}"));
        }
        Ok(Arc::new(plane))
    }

    pub async fn config(&self) -> kube::Config {
        let file = Kubeconfig::read_from(self.folder.join("kubeconfig")).unwrap();
        let options = KubeConfigOptions::default();
        let mut config = kube::Config::from_custom_kubeconfig(file, &options).await.unwrap();
        config.proxy_url = None;
        config
    }

    /// Runs `kubectl` or `helm` in the repository's root, and gives its output or its complaint.
    pub async fn run(&self, command: &str, input: &str) -> Result<String, String> {
        let mut words = command.split_whitespace();
        let mut child = tokio::process::Command::new(self.folder.join(words.next().unwrap()))
            .args(words)
            .current_dir(repository())
            .env("KUBECONFIG", self.folder.join("kubeconfig"))
            .env("KUBECACHEDIR", self.folder.join("cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(said) } else { Err(said) }
    }

    /// The paths that a ServiceAccount has written to, from the API server's audit log.
    pub fn writes_by(&self, account: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.folder.join("audit.log")).unwrap();
        let entries = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let theirs = entries.filter(|entry| entry["impersonatedUser"]["username"] == account);
        theirs.map(|entry| format!("{} {}", entry["verb"], entry["requestURI"])).collect()
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        // Waiting closes the script's input first.
        let _ = self.script.wait();
    }
}
