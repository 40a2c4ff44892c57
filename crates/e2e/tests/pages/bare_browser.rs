//! `cloche browser` with no gateway. The test holds the keys, and runs the proxy.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Stdio};
use std::sync::Arc;

use cloche_egress::{Authorities, CompanyNetwork, Directory, Lookup, Proxy};
use cloche_policy::{Placement, Policy};
use cloche_protocol::link::{Endpoint, Link, LinkError};
use cloche_protocol::tokens::{Scope, SigningKey};
use cloche_protocol::{Binding, Status, Viewport};
use cloche_testkit::{Authority, DEADLINE, UsersChrome, cloche};
use futures::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_util::sync::CancellationToken;

use crate::page::{FULL, SHELL};
use crate::tickets::Tickets;

/// In place of a program: full Chromium on a virtual display.
pub const HEADED: &str = "headed";
/// In place of a program: a context in a Chromium that runs already.
pub const ATTACHED: &str = "attached";
/// In place of a program: the headless shell, with 1 MB of disk for captures.
pub const CRAMPED: &str = "cramped";

pub struct BareBrowser {
    pub endpoint: Endpoint,
    pub controller: SigningKey,
    pub gateway: SigningKey,
    egress: SigningKey,
    directory: Directory,
    pub tickets: Arc<Tickets>,
    process: Child,
    pub folder: TempDir,
    _chrome: Option<UsersChrome>,
}

impl BareBrowser {
    pub async fn start(program: &str, canary: Option<SocketAddr>) -> Self {
        Self::start_with(program, canary, None).await
    }

    pub async fn start_with(
        program: &str,
        canary: Option<SocketAddr>,
        authority: Option<&Authority>,
    ) -> Self {
        let headed = program == HEADED;
        let chrome = (program == ATTACHED).then(|| UsersChrome::start("about:blank"));
        let cramped = program == CRAMPED;
        let program = match program {
            HEADED => FULL,
            CRAMPED => SHELL,
            other => other,
        };
        let [controller, gateway, egress] = [(); 3].map(|()| SigningKey::generate().unwrap());
        let (directory, folder) = (Directory::default(), tempfile::tempdir().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut process = cloche()
            .args(["browser", "--child", "--pod-id=pod", "--chromium", program])
            .arg(format!("--chromium-sandbox={}", !rustix::process::geteuid().is_root()))
            .arg(format!("--controller-key={}", controller.public()))
            .arg(format!("--gateway-key={}", gateway.public()))
            .arg(format!("--proxy={}", listener.local_addr().unwrap()))
            .args(canary.map(|canary| format!("--canary={canary}")))
            .arg(format!("--headed={headed}"))
            .args(cramped.then_some("--disk-bytes=2000000"))
            .args(chrome.as_ref().map(|chrome| format!("--cdp-url={}", chrome.url)))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .arg("--work-dir")
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (tickets, lookup) = (Arc::<Tickets>::default(), Lookup::default());
        lookup.set(tickets.clone());
        let authorities =
            authority.map(|it| Authorities::read(&it.0.path()).unwrap()).unwrap_or_default();
        let proxy = Proxy::new(&egress, directory.clone(), Placement::Local)
            .unwrap()
            .with_inspection(chrome.is_none())
            .with_lookup(lookup)
            .with_network(CompanyNetwork { authorities, proxy: None });
        tokio::spawn(proxy.serve(listener, CancellationToken::new()));
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let ready: Value = serde_json::from_str(&line).unwrap();
        let endpoint = Endpoint {
            address: format!("localhost:{}", ready["ports"][0]),
            pod_id: "pod".to_owned(),
            fingerprint: serde_json::from_value(ready["fingerprint"].clone()).unwrap(),
        };
        Self {
            endpoint,
            controller,
            gateway,
            egress,
            directory,
            tickets,
            process,
            folder,
            _chrome: chrome,
        }
    }

    pub fn process_id(&self) -> i32 {
        self.process.id().try_into().unwrap()
    }

    pub async fn link(&self, key: &SigningKey, scope: Scope) -> Result<Link, LinkError> {
        Link::connect(&self.endpoint, key, scope, DEADLINE).await
    }

    pub fn binding(&self, session: &str, version: i64, egress: Value) -> Binding {
        let egress = serde_json::from_value(egress).unwrap();
        let policy = Policy { name: "test".to_owned(), egress, ..Policy::default() };
        let binding = json!({
            "sessionUid": session,
            "policy": policy,
            "policyVersion": version,
            "placement": Placement::Local,
            "setup": {},
            "egressToken": self.egress.egress_token(session).unwrap(),
            "proxyKey": cloche_protocol::tunnel::proxy_key(&self.egress).unwrap(),
            "viewport": Viewport::default(),
        });
        serde_json::from_value(binding).unwrap()
    }

    pub async fn bind(&self, binding: &Binding) -> Result<Status, LinkError> {
        self.directory.set(
            &binding.session_uid,
            &binding.session_uid,
            Arc::new(binding.policy.clone()),
        );
        let control = self.link(&self.controller, Scope::Control).await?;
        control.bind(self.controller.binding("pod", binding).unwrap(), DEADLINE).await
    }

    /// A standard CDP client, attached to the first tab.
    pub async fn cdp(&self) -> CdpClient<impl Socket + use<>> {
        let socket = self.endpoint.open(&self.gateway, Scope::Cdp, DEADLINE).await.unwrap();
        let mut client = CdpClient { socket, session: Value::Null, events: Vec::new() };
        let targets = client.call("Target.getTargets", json!({})).await;
        let tab = targets["result"]["targetInfos"]
            .as_array()
            .unwrap()
            .iter()
            .find(|target| target["type"] == "page")
            .unwrap();
        let attached = client
            .call("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }))
            .await;
        client.session = attached["result"]["sessionId"].clone();
        client
    }
}

impl Drop for BareBrowser {
    /// Waiting closes its standard input, which ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

pub trait Socket:
    Sink<Message, Error = Error> + Stream<Item = Result<Message, Error>> + Unpin
{
}
impl<T: Sink<Message, Error = Error> + Stream<Item = Result<Message, Error>> + Unpin> Socket for T {}

pub struct CdpClient<S> {
    pub socket: S,
    pub session: Value,
    pub events: Vec<Value>,
}

impl<S: Socket> CdpClient<S> {
    /// Gives the whole response.
    pub async fn call(&mut self, method: &str, params: Value) -> Value {
        let request =
            json!({ "id": 1, "method": method, "params": params, "sessionId": self.session });
        self.socket.send(Message::text(request.to_string())).await.unwrap();
        loop {
            let message =
                tokio::time::timeout(DEADLINE, self.socket.next()).await.unwrap().unwrap().unwrap();
            // The others are reports for the gateway.
            let Message::Text(text) = message else { continue };
            match serde_json::from_str::<Value>(&text).unwrap() {
                response if response["id"] == 1 => return response,
                event => self.events.push(event),
            }
        }
    }
}

pub fn allowing(port: u16) -> Value {
    json!({ "allow": [{ "host": "127.0.0.1", "ports": [port] }] })
}
