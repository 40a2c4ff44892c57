//! The proxy, on real loopback sockets.

#![allow(clippy::unwrap_used, reason = "tests")]

mod admission;
mod blocklists;
mod company;
mod crowds;
mod draining;
mod greetings;
mod inspection;
mod personas;
mod reports;
mod revocation;
mod source;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cloche_egress::{Directory, Proxy};
use cloche_policy::{ActionMode, Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::tunnel;
use cloche_relay::Duplex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

const DEADLINE: Duration = Duration::from_secs(60);
const SESSION: &str = "session-1";

type Client = tokio_rustls::client::TlsStream<TcpStream>;

/// A proxy, and one site that every name resolves to. The session may reach `shop.test` there.
struct Bench {
    proxy: SocketAddr,
    site: TcpListener,
    port: u16,
    key: SigningKey,
    directory: Directory,
    stop: DropGuard,
}

impl Bench {
    async fn start() -> Self {
        Self::start_with(Placement::Local, |proxy, _| proxy).await
    }

    /// `adjust` also gets the site's port.
    async fn start_with(placement: Placement, adjust: impl FnOnce(Proxy, u16) -> Proxy) -> Self {
        let site = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, port) = (listener.local_addr().unwrap(), site.local_addr().unwrap().port());
        let (key, directory) = (SigningKey::generate().unwrap(), Directory::default());
        let proxy = Proxy::new(&key, directory.clone(), placement)
            .unwrap()
            .with_resolver(|_| async { Ok(vec![[127, 0, 0, 1].into()]) });
        let stop = CancellationToken::new();
        tokio::spawn(adjust(proxy, port).serve(listener, stop.clone()));
        let bench = Self { proxy: address, site, port, key, directory, stop: stop.drop_guard() };
        bench.allow(&["shop.test"], "127.0.0.1/32");
        bench
    }

    fn allow(&self, hosts: &[&str], private_range: &str) {
        self.allow_and(hosts, private_range, |_| {});
    }

    fn allow_and(&self, hosts: &[&str], private_range: &str, adjust: impl FnOnce(&mut Policy)) {
        let mut policy = Policy { name: "shop".into(), ..Policy::default() };
        let rule = |host| format!("{host}:{}", self.port).parse().unwrap();
        policy.egress.allow = hosts.iter().map(rule).collect();
        policy.egress.private_ranges = vec![private_range.parse().unwrap()];
        policy.actions.mode = ActionMode::Allow;
        adjust(&mut policy);
        self.directory.set(SESSION, "test", Arc::new(policy));
    }

    fn request(&self, host: &str, token: &str) -> String {
        format!(
            "CONNECT {host}:{} HTTP/1.1\r\nProxy-Authorization: Bearer {token}\r\n\r\n",
            self.port
        )
    }

    /// Sends bytes, and gives the head of the answer.
    async fn send(&self, request: impl AsRef<[u8]>) -> (String, Client) {
        let key = tunnel::proxy_key(&self.key).unwrap();
        let mut client = tunnel::connect(self.proxy, &key).await.unwrap();
        client.write_all(request.as_ref()).await.unwrap();
        client.flush().await.unwrap();
        (read_head(&mut client).await, client)
    }

    async fn connect(&self, host: &str) -> (String, Client) {
        self.send(self.request(host, &self.key.egress_token(SESSION).unwrap())).await
    }

    /// The client's end and the site's end of a tunnel that has carried nothing yet.
    async fn tunnel(&self, host: &str) -> (Client, TcpStream) {
        let (head, client) = self.connect(host).await;
        assert!(head.starts_with("HTTP/1.1 200 "), "{head}");
        (client, timeout(DEADLINE, self.site.accept()).await.unwrap().unwrap().0)
    }

    /// Proves that nobody has dialled the site: our own connection is first in its queue.
    async fn assert_site_untouched(&self) {
        let ours = TcpStream::connect(("127.0.0.1", self.port)).await.unwrap();
        assert_eq!(self.site.accept().await.unwrap().1, ours.local_addr().unwrap());
    }
}

async fn read_head(from: &mut impl Duplex) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(timeout(DEADLINE, from.read_u8()).await.unwrap().expect(&head).into());
    }
    head
}

fn get(host: &str) -> Vec<u8> {
    format!("GET / HTTP/1.1\r\nHost: {host}\r\n\r\n").into()
}

async fn assert_carries(from: &mut impl Duplex, to: &mut impl Duplex, bytes: &[u8]) {
    let mut arrived = vec![0; bytes.len()];
    let send = async { from.write_all(bytes).await.and(from.flush().await) };
    let both = async { tokio::try_join!(send, to.read_exact(&mut arrived)) };
    timeout(DEADLINE, both).await.unwrap().unwrap();
    assert_eq!(arrived, bytes);
}

async fn assert_closes_with_nothing(stream: &mut impl Duplex) {
    let mut arrived = Vec::new();
    let _ = timeout(DEADLINE, stream.read_to_end(&mut arrived)).await.expect("it closes");
    assert_eq!(String::from_utf8_lossy(&arrived), "");
}
