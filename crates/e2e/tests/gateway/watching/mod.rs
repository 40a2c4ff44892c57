//! Watching, taking over, share links and traces.

mod asking;
mod live;
mod shares;
pub mod socket;
mod traces;

use cloche_testkit::{Gateway, Site};
use serde_json::{Value, json};
use tempfile::TempPath;

use self::socket::Socket;

/// Each token is also its holder's name.
const TOKENS: &str =
    "ada name=ada role=operator\nbob name=bob role=operator\nbot name=bot role=agent\n";
const LOGIN: &str = "<form method=post action=/sink/login><input name=pw type=password
    style='position: fixed; inset: 0; width: 300px; height: 100px'></form>";

/// A site, and a gateway whose own methods call as `ada`.
struct Stage {
    site: Site,
    gateway: Gateway,
    tokens: TempPath,
}

impl Stage {
    /// `more` goes into the policy's spec. It is shared, so that `bot` reaches what `ada` opens.
    fn start(more: &str) -> Self {
        let (site, tokens) = (Site::start(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&tokens, TOKENS).unwrap();
        let allow = format!("[{{host: 127.0.0.1, ports: [{}]}}]", site.port);
        let flags = ["--token-file", tokens.path().to_str().unwrap(), "--rate-limit=0"];
        let mut gateway = Gateway::with_policy(
            &format!("{{egress: {{allow: {allow}}}, shared: true, {more}}}"),
            &flags,
        );
        gateway.token = Some("ada".to_owned());
        Self { site, gateway, tokens: tokens.into_temp_path() }
    }

    /// Another gateway on the same store.
    fn another(&self, flags: &[&str]) -> Gateway {
        let tokens = ["--token-file", self.tokens.to_str().unwrap()];
        let mut gateway = self.gateway.another(&[&tokens, flags].concat(), &[]);
        gateway.token = Some("ada".to_owned());
        gateway
    }

    async fn open(&self, page: &str, mut settings: Value) -> String {
        settings["start_url"] = self.site.put("page", page).await.into();
        self.gateway.open(settings).await
    }

    /// The status that refuses the socket, if one does.
    async fn join(&self, token: &str, path: &str) -> Result<Socket, u16> {
        Socket::open(&self.gateway.url, path, &[("authorization", &format!("Bearer {token}"))])
            .await
    }

    async fn view(&self, token: &str, id: &str) -> Socket {
        self.join(token, &format!("/sessions/{id}/live")).await.unwrap()
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let (status, answer) = self.gateway.rest(&format!("POST {path}"), body).await;
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    /// `IDENTITY STATUS` for each event of this type, oldest first.
    async fn events(&self, kind: &str) -> Vec<String> {
        let path = format!("/audit/events?event_type={kind}&after=0");
        let line = |it: &Value| format!("{} {}", it["identity"], it["status"]).replace('"', "");
        crate::get(&self.gateway, &path).await.as_array().unwrap().iter().map(line).collect()
    }

    /// The whole audit trail, and the log.
    async fn records(&self) -> String {
        let audit = crate::get(&self.gateway, "/audit/events?limit=1000").await;
        json!([audit, self.gateway.log()]).to_string()
    }
}
