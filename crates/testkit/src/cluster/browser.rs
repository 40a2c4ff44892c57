//! A browser's end of the link, with the real TLS and token checks and no Chromium.

use std::net::SocketAddr;
use std::sync::Arc;

use cloche_protocol::link::{Acceptor, BIND, Connection, Request, response_message};
use cloche_protocol::live::Takeover;
use cloche_protocol::tokens::PublicKey;
use cloche_protocol::{Binding, Bound, DOMAIN_VERSION, Isolation, StartPage, Status};
use futures::{SinkExt, StreamExt};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use parking_lot::{Mutex, MutexGuard};
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::Message;
use tokio_util::task::AbortOnDropHandle;

pub struct State {
    pub isolation: Isolation,
    pub idle_millis: u64,
    pub bindings: Vec<Binding>,
    pub calls: usize,
    /// Whether a gateway has restored it, if its binding asks for that. True unless a test clears it.
    pub is_restored: bool,
    pub takeover: Takeover,
    pub domain_version: u32,
    pub start_page: StartPage,
}

pub struct Browser {
    pub address: SocketAddr,
    pub fingerprint: String,
    state: Arc<Mutex<State>>,
    server: AbortOnDropHandle<()>,
}

pub fn variable(pod: &Pod, name: &str) -> Option<String> {
    let mut all = pod.spec.as_ref()?.containers[0].env.iter().flatten();
    all.find(|variable| variable.name == name)?.value.clone()
}

impl Browser {
    /// Takes its keys and its sandbox from the pod's spec, as the real one does.
    pub async fn start(pod: &Pod, address: SocketAddr, isolation: Isolation) -> Self {
        let key = |name| variable(pod, name).unwrap().parse::<PublicKey>().unwrap();
        let (id, controller) = (pod.uid().unwrap(), key("CLOCHE_CONTROLLER_KEY"));
        let acceptor =
            Acceptor::new(id.clone(), controller.clone(), key("CLOCHE_GATEWAY_KEY")).unwrap();
        let fingerprint = acceptor.fingerprint().0.clone();
        let sandbox = variable(pod, "CLOCHE_CHROMIUM_SANDBOX").unwrap() == "true";
        let listener = TcpListener::bind(address).await.unwrap();
        let state = State {
            isolation,
            idle_millis: 0,
            bindings: Vec::new(),
            calls: 0,
            is_restored: true,
            takeover: Takeover::default(),
            domain_version: DOMAIN_VERSION,
            start_page: StartPage::Done,
        };
        let state = Arc::new(Mutex::new(state));
        let responder = Responder { id, controller, sandbox, state: state.clone() };
        let server = AbortOnDropHandle::new(tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                if let Ok(connection) = acceptor.accept(stream).await {
                    tokio::spawn(responder.clone().serve(connection));
                }
            }
        }));
        Self { address, fingerprint, state, server }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Returns once its port is free.
    pub async fn stop(self) {
        self.server.abort();
        let _ = self.server.await;
    }
}

#[derive(Clone)]
struct Responder {
    id: String,
    controller: PublicKey,
    sandbox: bool,
    state: Arc<Mutex<State>>,
}

impl Responder {
    async fn serve(self, Connection { mut socket, .. }: Connection) {
        while let Some(Ok(Message::Text(text))) = socket.next().await {
            let request: Request = serde_json::from_str(&text).unwrap();
            let response = response_message(request.id, Ok(self.answer(&request)));
            let _ = socket.send(Message::text(response)).await;
        }
    }

    /// Unlike the real one it takes a binding at any time, so that a test sees one sent too early.
    fn answer(&self, request: &Request) -> Status {
        let mut state = self.state.lock();
        state.calls += 1;
        if request.method == BIND {
            let token = request.params["binding"].as_str().unwrap();
            state.bindings.push(self.controller.verify_binding(token, &self.id).unwrap());
        }
        Status {
            domain_version: state.domain_version,
            browser: "HeadlessChrome/1".into(),
            chromium_sandbox: self.sandbox,
            isolation: state.isolation,
            bound: state.bindings.last().map(|binding| Bound {
                session_uid: binding.session_uid.clone(),
                policy_version: binding.policy_version,
            }),
            idle_millis: state.idle_millis,
            page: None,
            awaits_restore: !state.is_restored
                && state.bindings.iter().any(|it| it.setup.awaits_restore),
            takeover: state.takeover.clone(),
            has_desktop: false,
            ended_holds: Vec::new(),
            start_page: state.start_page.clone(),
        }
    }
}
