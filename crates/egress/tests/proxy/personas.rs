//! Upstream proxies: the real tinyproxy and microsocks, on loopback.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use cloche_egress::{Lookup, Upstream, serve_proxies};
use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use tempfile::NamedTempFile;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, Command};
use tokio::time::{Duration, sleep, timeout};

use crate::source::Kept;
use crate::{Bench, Client, DEADLINE, SESSION, assert_carries, assert_closes_with_nothing, get};

const PASSWORD: &str = "upstream-password-5521";
/// Upstreams connect from here, so the site can tell them from a direct connection.
const EXIT: &str = "127.0.0.7";

impl Kept {
    fn put(&self, server: &str, password: &str) {
        *self.persona.lock().unwrap() =
            Some(Upstream::new(server, Some("ada"), Some(password)).unwrap());
    }
}

struct Server {
    url: String,
    process: Child,
    _settings: NamedTempFile,
}

async fn upstream(scheme: &str) -> Server {
    let port = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap().port();
    let settings = NamedTempFile::new().unwrap();
    let text = format!("Listen 127.0.0.1\nPort {port}\nBind {EXIT}\nBasicAuth ada {PASSWORD}\n");
    std::fs::write(&settings, text + "Timeout 600\nMaxClients 20\n").unwrap();
    let words = match scheme {
        "http" => format!("tinyproxy -d -c {}", settings.path().display()),
        _ => format!("microsocks -i 127.0.0.1 -p {port} -b {EXIT} -u ada -P {PASSWORD}"),
    };
    let mut words = words.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    let process = command.spawn().expect("tinyproxy-bin and microsocks are installed");
    let listening = async {
        while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(DEADLINE, listening).await.unwrap();
    Server { url: format!("{scheme}://127.0.0.1:{port}"), process, _settings: settings }
}

/// Its session has the persona `eu`, and its policy lists that.
async fn bench(lookup: Lookup) -> Bench {
    let bench = Bench::start_with(Placement::Local, |it, _| it.with_lookup(lookup)).await;
    bench.directory.remove(SESSION);
    bench.directory.set_with(SESSION, "test", Some("eu"), Arc::new(Policy::default()));
    list(&bench, "eu");
    bench
}

fn list(bench: &Bench, pattern: &str) {
    bench.allow_and(&["shop.test"], "127.0.0.1/32", |policy| {
        policy.proxy_personas = vec![pattern.parse().unwrap()];
    });
}

async fn assert_refused(bench: &Bench, host: &str, status: &str, cause: &str) {
    let (head, _) = bench.connect(host).await;
    assert!(head.contains(status) && head.contains(cause) && !head.contains(PASSWORD), "{head}");
    bench.assert_site_untouched().await;
}

async fn chained_tunnel(bench: &Bench) -> (Client, TcpStream) {
    let (mut client, mut site) = bench.tunnel("shop.test").await;
    assert_eq!(site.peer_addr().unwrap().ip().to_string(), EXIT);
    assert_carries(&mut client, &mut site, &get("shop.test")).await;
    assert_carries(&mut site, &mut client, b"answer").await;
    (client, site)
}

#[tokio::test]
async fn a_persona_carries_allowed_hosts_only_and_never_falls_back_to_direct() {
    for scheme in ["http", "socks5"] {
        let ((kept, lookup), mut server) = (Kept::new(), upstream(scheme).await);
        let bench = bench(lookup).await;
        assert_refused(&bench, "shop.test", " 502 ", "does not exist").await;
        kept.put(&server.url, "wrong");
        assert_refused(&bench, "shop.test", " 502 ", "refused the credentials").await;
        kept.put(&server.url, PASSWORD);
        chained_tunnel(&bench).await;
        assert_refused(&bench, "other.test", " 403 ", "not in egress.allow").await;
        bench.allow_and(&["shop.test"], "10.0.0.0/8", |policy| {
            policy.proxy_personas = vec!["eu".parse().unwrap()];
        });
        assert_refused(&bench, "shop.test", " 403 ", "privateRanges").await;
        list(&bench, "eu");
        server.process.kill().await.unwrap();
        assert_refused(&bench, "shop.test", " 502 ", "cannot be reached").await;
    }
}

#[tokio::test]
async fn a_persona_that_is_unlisted_or_deleted_loses_its_open_tunnels() {
    let ((kept, lookup), server) = (Kept::new(), upstream("socks5").await);
    kept.put(&server.url, PASSWORD);
    let bench = bench(lookup).await;
    let (mut client, _site) = chained_tunnel(&bench).await;
    list(&bench, "us");
    assert_closes_with_nothing(&mut client).await;
    assert_refused(&bench, "shop.test", " 403 ", "not in proxyPersonas").await;

    list(&bench, "e*");
    let (mut client, _site) = chained_tunnel(&bench).await;
    kept.persona.lock().unwrap().take();
    assert_closes_with_nothing(&mut client).await;
    assert_refused(&bench, "shop.test", " 502 ", "does not exist").await;
}

#[tokio::test]
async fn an_upstream_on_one_of_our_own_ports_is_never_dialled() {
    let (kept, lookup) = Kept::new();
    let own = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = own.local_addr().unwrap();
    kept.put(&format!("http://{address}"), PASSWORD);
    let bench = Bench::start_with(Placement::Local, |it, _| {
        it.with_lookup(lookup).with_own_ports(move |port| port == address.port())
    })
    .await;
    bench.directory.remove(SESSION);
    bench.directory.set_with(SESSION, "test", Some("eu"), Arc::new(Policy::default()));
    list(&bench, "eu");
    assert_refused(&bench, "shop.test", " 403 ", "own ports").await;
    let ours = TcpStream::connect(address).await.unwrap();
    assert_eq!(own.accept().await.unwrap().1, ours.local_addr().unwrap());
}

/// Relays to `gateway`, and keeps all that passes either way.
async fn tap(gateway: std::net::SocketAddr) -> (reqwest::Url, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let seen = Arc::<Mutex<Vec<u8>>>::default();
    let record = seen.clone();
    tokio::spawn(async move {
        while let Ok((near, _)) = listener.accept().await {
            let far = TcpStream::connect(gateway).await.unwrap();
            let ((near_in, near_out), (far_in, far_out)) = (near.into_split(), far.into_split());
            for (mut from, mut to) in [(near_in, far_out), (far_in, near_out)] {
                let (record, mut bytes) = (record.clone(), [0; 4096]);
                tokio::spawn(async move {
                    while let Ok(count @ 1..) = from.read(&mut bytes).await {
                        record.lock().unwrap().extend(&bytes[..count]);
                        let _ = to.write_all(&bytes[..count]).await;
                    }
                });
            }
        }
    });
    (url, seen)
}

#[tokio::test]
async fn a_persona_comes_from_the_gateway_sealed_and_only_to_a_proxy_with_its_key() {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let ((kept, lookup), server) = (Kept::new(), upstream("http").await);
    kept.put(&server.url, PASSWORD);
    let key = |letter| SigningKey::from_secret(&[letter; 32]).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, seen) = tap(listener.local_addr().unwrap()).await;
    tokio::spawn(serve_proxies(listener, key(b'a'), tokio::sync::mpsc::channel(1).0, lookup));

    chained_tunnel(&bench(Lookup::of_gateway(&url, key(b'a')).unwrap()).await).await;
    let seen = String::from_utf8_lossy(&seen.lock().unwrap()).into_owned();
    assert!(seen.contains("200 OK") && !seen.contains(PASSWORD), "{seen}");
    let stranger = bench(Lookup::of_gateway(&url, key(b'b')).unwrap()).await;
    assert_refused(&stranger, "shop.test", " 502 ", "no answer from the gateway").await;
}

#[test]
fn a_bad_upstream_is_refused_and_no_password_is_shown() {
    let long = "x".repeat(256);
    for (server, username) in [
        (&*format!("http://ada:{PASSWORD}@proxy.test"), "ada"),
        (&format!("ada:{PASSWORD}@proxy.test"), "ada"),
        ("https://proxy.test", "ada"),
        ("http://proxy.test/path", "ada"),
        ("socks5://proxy.test:0", "ada"),
        ("http://proxy.test", ""),
        ("http://proxy.test", "a:b"),
        ("socks5://proxy.test", &long),
    ] {
        let error = Upstream::new(server, Some(username), Some(PASSWORD)).unwrap_err();
        assert!(!error.contains(PASSWORD), "{error}");
    }
    let good = Upstream::new(" SOCKS5://[::1] ", Some("ada"), Some(PASSWORD)).unwrap();
    assert_eq!(format!("{good:?}"), "Socks5 proxy at [::1]:1080");
}
