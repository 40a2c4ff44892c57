//! The egress proxy's view of the cluster.

use std::net::SocketAddr;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession, Tenants};
use cloche_egress::{Directory, Proxy, follow_cluster};
use cloche_policy::Placement;
use cloche_protocol::tunnel;
use cloche_testkit::cluster::{Installation, eventually, key};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub struct Rig {
    proxy: SocketAddr,
    site: TcpListener,
    /// Whether the proxy can reach the API server.
    connected: watch::Sender<bool>,
}

impl Rig {
    async fn start(cluster: &Installation) -> Self {
        Self::serving(cluster, (&cluster.settings.session_namespace).into()).await
    }

    /// The proxy is placed as on a laptop, so that a rule can name the site on loopback.
    pub async fn serving(cluster: &Installation, tenants: Tenants) -> Self {
        let mut config = cluster.config_of("egress").await;
        let connected = watch::Sender::new(true);
        let relay =
            relay(config.cluster_url.authority().unwrap().to_string(), connected.subscribe()).await;
        config.cluster_url = format!("https://{relay}").parse().unwrap();
        let directory = Directory::default();
        let proxy = Proxy::new(&key("egress"), directory.clone(), Placement::Local).unwrap();
        tokio::spawn(async move {
            let (client, stale_after) = (config.try_into().unwrap(), Duration::from_secs(2));
            follow_cluster(client, tenants, directory, stale_after, watch::Sender::new(false))
                .await;
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(proxy.serve(listener, CancellationToken::new()));
        Self { proxy: address, site: TcpListener::bind("127.0.0.1:0").await.unwrap(), connected }
    }

    pub fn allowing_the_site(&self) -> Value {
        json!({"egress": {"allow": [{"host": "127.0.0.1", "ports": [self.site.local_addr().unwrap().port()]}]}})
    }

    /// Waits until a CONNECT to the site gets this status.
    pub async fn answers(&self, token: &str, status: &str) {
        let site = self.site.local_addr().unwrap();
        let request = format!(
            "CONNECT {site} HTTP/1.1\r\nProxy-Authorization: Bearer {token}\r\nCloche-Inspect: 1\r\n\r\n"
        );
        eventually(&format!("the proxy to answer {status}"), async || {
            let pinned = tunnel::proxy_key(&key("egress")).unwrap();
            let mut stream = tunnel::connect(self.proxy, &pinned).await.unwrap();
            stream.write_all(request.as_bytes()).await.unwrap();
            let mut head = [0; "HTTP/1.1 200".len()];
            // The proxy hangs up on a session that ends during the handshake.
            stream.read_exact(&mut head).await.ok()?;
            if head.ends_with(b"200") {
                self.site.accept().await.unwrap();
            }
            head.ends_with(status.as_bytes()).then_some(())
        })
        .await;
    }
}

pub async fn relay(upstream: String, connected: watch::Receiver<bool>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, mut connected) =
                (TcpStream::connect(&upstream).await.unwrap(), connected.clone());
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    _ = connected.wait_for(|yes| !yes) => {}
                    _ = copy_bidirectional(&mut near, &mut far) => {}
                }
            });
        }
    });
    address
}

async fn token_of_new_session(cluster: &Installation, name: &str) -> String {
    let browser = cluster.ready_session(name, json!({})).await;
    browser.state().bindings[0].egress_token.clone()
}

#[tokio::test]
async fn a_token_counts_only_while_its_session_runs_and_under_its_policy_as_it_is_now() {
    let cluster = Installation::new().await;
    let (rig, controller) = tokio::join!(Rig::start(&cluster), cluster.controller());
    cluster.policy("shop", json!({})).await;
    let token = token_of_new_session(&cluster, "kept").await;
    rig.answers(&token, "403").await;
    cluster.policy("shop", rig.allowing_the_site()).await;
    rig.answers(&token, "200").await;

    let deleted = token_of_new_session(&cluster, "deleted").await;
    let failed = token_of_new_session(&cluster, "failed").await;
    rig.answers(&deleted, "200").await;
    rig.answers(&failed, "200").await;
    cluster.delete::<StoredSession>("deleted").await;
    cluster.delete::<Pod>(&cluster.pod_of("failed").await.name_any()).await;
    rig.answers(&deleted, "407").await;
    rig.answers(&failed, "407").await;

    drop(controller);
    cluster.policy("shop", json!({"egress": {"deny": ["xn--a.test"]}})).await;
    rig.answers(&token, "407").await;
    cluster.policy("shop", rig.allowing_the_site()).await;
    rig.answers(&token, "200").await;
    cluster.delete::<StoredPolicy>("shop").await;
    rig.answers(&token, "407").await;
}

#[tokio::test]
async fn a_proxy_that_has_lost_the_api_server_refuses_everything_until_it_is_back() {
    let cluster = Installation::new().await;
    let (rig, _controller) = tokio::join!(Rig::start(&cluster), cluster.controller());
    cluster.policy("shop", rig.allowing_the_site()).await;
    let token = token_of_new_session(&cluster, "s").await;
    rig.answers(&token, "200").await;
    rig.connected.send_replace(false);
    rig.answers(&token, "407").await;
    rig.connected.send_replace(true);
    rig.answers(&token, "200").await;
}
