//! `tests/identity/provider.js`, and a gateway that trusts it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use cloche_testkit::servers::free_port;
use cloche_testkit::{Gateway, http, repository};
use reqwest::RequestBuilder;

pub struct Provider {
    pub issuer: String,
    gateway: String,
    process: Child,
}

impl Provider {
    pub fn start() -> Self {
        let gateway = format!("127.0.0.1:{}", free_port());
        let mut process = Command::new("node")
            .arg(repository().join("tests/identity/provider.js"))
            .arg(format!("http://{gateway}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("this test needs node");
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let issuer = lines.find_map(|line| line.ok().filter(|line| line.starts_with("http")));
        Self { issuer: issuer.expect("the provider did not start. Run: npm ci"), gateway, process }
    }

    /// The group `robots` are agents in the namespace `a`, and `ada` is an operator.
    pub fn gateway(&self, more: &[&str]) -> Gateway {
        self.gateway_with(more, &[])
    }

    pub fn gateway_with(&self, more: &[&str], variables: &[(&str, &str)]) -> Gateway {
        let public_url = format!("http://{}", self.gateway);
        let rules = "groups=robots role=agent namespaces=a; groups=ada role=operator";
        let own = [
            ("CLOCHE_LISTEN", self.gateway.as_str()),
            ("CLOCHE_PUBLIC_URL", &public_url),
            ("CLOCHE_OIDC_ISSUER", &self.issuer),
            ("CLOCHE_OIDC_ROLE", rules),
            ("CLOCHE_OIDC_SCOPE", "groups"),
            ("CLOCHE_OIDC_CLIENT_ID", "dashboard"),
            ("CLOCHE_OIDC_CLIENT_SECRET", "s3cret+/ ="),
        ];
        Gateway::start_with(more, &[&own, variables].concat())
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        http().post(format!("{}{path}", self.issuer))
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
