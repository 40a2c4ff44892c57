//! A program that has a session's token, and speaks to the proxy as it likes.

use std::sync::Arc;

use cloche_egress::{Lookup, serve_proxies};
use cloche_policy::{ActionMode, Placement, Policy};
use cloche_protocol::tickets::TicketScope;
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{ApproverCopy, HeldRequest, tunnel};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, repeat};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::admission::assert_refused;
use crate::revocation::{assert_cut, in_use};
use crate::source::Kept;
use crate::{
    Bench, Client, DEADLINE, SESSION, assert_carries, assert_closes_with_nothing, read_head,
};

const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
const SOCKET: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

impl Bench {
    async fn under(mode: ActionMode, lookup: Lookup) -> Self {
        let bench = Self::start_with(Placement::Local, |it, _| it.with_lookup(lookup)).await;
        bench.set_mode(mode);
        bench
    }

    fn set_mode(&self, mode: ActionMode) {
        self.allow_and(&["shop.test"], "127.0.0.1/32", |policy| {
            policy.actions.mode = mode;
            policy.egress.allow[0].paths = vec!["/shop".parse().unwrap()];
        });
    }

    /// Both ends of a connection that takes plain requests.
    pub async fn requests_as(&self, session: &str, host: &str) -> (Client, TcpStream) {
        let connect = self.request(host, &self.key.egress_token(session).unwrap());
        let (head, mut client) =
            self.send(connect.replace("\r\n\r\n", "\r\nCloche-Inspect: 1\r\n\r\n{}\n")).await;
        assert!(head.starts_with("HTTP/1.1 200 ") && head.contains("Cloche-Inspect"), "{head}");
        let mut line = [0; br#"{"requests":"http1"}."#.len()];
        client.read_exact(&mut line).await.unwrap();
        assert!(line.starts_with(br#"{"requests":"http1"}"#));
        (client, timeout(DEADLINE, self.site.accept()).await.unwrap().unwrap().0)
    }

    /// `more` is further lines of the head.
    fn message(&self, line: &str, more: &str, body: &str) -> String {
        let length = if body.is_empty() {
            String::new()
        } else {
            format!("Content-Length: {}\r\n", body.len())
        };
        format!("{line} HTTP/1.1\r\nHost: shop.test:{}\r\n{more}{length}\r\n{body}", self.port)
    }

    async fn assert_arrives(&self, request: &str, answer: &[u8]) -> (Client, TcpStream) {
        let (mut client, mut site) = self.requests_as(SESSION, "shop.test").await;
        assert_carries(&mut client, &mut site, request.as_bytes()).await;
        assert_carries(&mut site, &mut client, answer).await;
        (client, site)
    }

    async fn assert_stopped(&self, request: &str, says: &str) {
        let (mut client, mut site) = self.requests_as(SESSION, "shop.test").await;
        client.write_all(request.as_bytes()).await.unwrap();
        let head = read_head(&mut client).await;
        assert!(head.starts_with("HTTP/1.1 40") && head.contains(says), "{request}\n{head}");
        drop(client);
        assert_closes_with_nothing(&mut site).await;
    }

    fn approval_of(&self, method: &str, scheme: &str, body: &str) -> (TicketScope, bool) {
        let url = format!("{scheme}://shop.test:{}/shop/cart", self.port);
        let request = HeldRequest {
            method: method.into(),
            url,
            body: Some(body.into()),
            ..Default::default()
        };
        (TicketScope::Request(ApproverCopy { request, ..Default::default() }.into()), false)
    }
}

#[tokio::test]
async fn no_write_method_or_path_gets_past_the_policy_and_a_read_arrives_as_it_was_sent() {
    let bench = Bench::under(ActionMode::ReadOnly, Kept::new().1).await;
    for (mode, says) in
        [(ActionMode::ReadOnly, "is ReadOnly"), (ActionMode::Confirm, "no unspent approval")]
    {
        bench.set_mode(mode);
        for request in [
            bench.message("POST /shop/cart", "", "n=1"),
            bench.message("DELETE /shop/cart", "", ""),
            bench.message("GET /shop/cart", "X-HTTP-Method-Override: PUT\r\n", ""),
            bench.message("GET /shop/post?action=delete&id=1", "", ""),
            bench.message("GET /shop/feed", SOCKET, ""),
        ] {
            bench.assert_stopped(&request, says).await;
        }
        bench
            .assert_arrives(&bench.message("GET /shop/cart?q=%7e|", "X-mIxed: 1\r\n", ""), OK)
            .await;
    }
    bench.set_mode(ActionMode::Allow);
    bench
        .assert_stopped(&bench.message("GET /admin", "", ""), "outside the methods and paths")
        .await;
    bench.assert_arrives(&bench.message("DELETE /shop/cart", "", ""), OK).await;
}

#[tokio::test]
async fn an_inspected_host_gets_no_tunnel_and_loses_those_that_it_had() {
    let bench = Bench::start().await;
    let tunnel = in_use(&bench, "shop.test").await;
    bench.set_mode(ActionMode::Confirm);
    assert_cut(tunnel).await;
    assert_refused(&bench.connect("shop.test").await.0, 403, "gets no tunnel");
    bench.assert_site_untouched().await;

    bench.allow_and(&["shop.test"], "127.0.0.1/32", |policy| {
        (policy.actions.mode, policy.egress.allow[0].inspect) = (ActionMode::Confirm, Some(false));
    });
    in_use(&bench, "shop.test").await;
}

#[tokio::test]
async fn a_request_that_the_site_could_read_differently_is_refused() {
    let bench = Bench::under(ActionMode::Allow, Lookup::default()).await;
    let get = |path: &str, more| bench.message(&format!("GET {path}"), more, "");
    for (request, says) in [
        (get("/shop", "").replace("shop.test", "evil.test"), "another host"),
        (get("/shop", "").replace("shop.test", "evil.test@shop.test"), "another host"),
        (get("/shop", "").replace(&bench.port.to_string(), "1"), "another host"),
        (get("/shop", "Host: evil.test\r\n"), "twice"),
        (get("http://evil.test/shop", ""), "one host"),
        (get("/admin/../shop", ""), "dot segment"),
        (get("/admin/%2e%2e/shop", ""), "dot segment"),
        (get("/shop/..%2fadmin", ""), "outside the methods and paths"),
        (get("/shop", "X-Original-URL: /admin\r\n"), "another path"),
        (get("/shop", "X_HTTP_Method_Override: DELETE\r\n"), "oddly"),
        (get("/shop", "Connection: Cookie\r\n"), "names a header"),
        (get("/shop", "Connection: Upgrade\r\nUpgrade: h2c\r\n"), "another protocol"),
        (bench.message("GET /shop", "", "GET /admin HTTP/1.1\r\n\r\n"), "a read with a body"),
        (bench.message("POST /shop", "Content-Length: 1\r\n", "ab"), "400 Bad Request"),
        (
            bench.message("POST /shop", "Transfer-Encoding: gzip, chunked\r\n", ""),
            "length is unclear",
        ),
        (bench.message(&format!("CONNECT shop.test:{}", bench.port), "", ""), "a tunnel"),
    ] {
        bench.assert_stopped(&request, says).await;
    }
}

#[tokio::test]
async fn a_request_with_two_lengths_hides_no_second_one() {
    let bench = Bench::under(ActionMode::Allow, Lookup::default()).await;
    let hidden = bench.message("GET /admin", "", "");
    let request = bench.message(
        "POST /shop",
        "Transfer-Encoding: chunked\r\n",
        &format!("0\r\n\r\n{hidden}"),
    );
    let (mut client, mut site) = bench.requests_as(SESSION, "shop.test").await;
    client.write_all(request.as_bytes()).await.unwrap();
    let answer = async {
        let mut seen = vec![site.read_u8().await.unwrap_or_default()];
        let _ = site.write_all(OK).await;
        let _ = site.read_to_end(&mut seen).await;
        String::from_utf8(seen).unwrap().to_lowercase()
    };
    let (seen, ()) = tokio::join!(answer, async move { drop(read_head(&mut client).await) });
    let has_both = seen.contains("chunked") && seen.contains("content-length");
    assert!(!has_both && !seen.contains("/admin"), "{seen}");
}

#[tokio::test]
async fn a_ticket_passes_its_own_request_once_whatever_the_site_does() {
    let (kept, lookup) = Kept::new();
    let bench = Bench::under(ActionMode::Confirm, lookup).await;
    let approve = |method, scheme, body| {
        kept.tickets.lock().unwrap().push(bench.approval_of(method, scheme, body))
    };
    let (request, unapproved) =
        (bench.message("POST /shop/cart", "", "n=1"), "no unspent approval");
    approve("POST", "http", "n=1");
    bench.assert_stopped(&bench.message("POST /shop/cart", "", "n=9"), unapproved).await;
    bench
        .assert_stopped(&bench.message("POST /shop/cart", "X-Action: other\r\n", "n=1"), unapproved)
        .await;
    let (mut client, site) = bench.assert_arrives(&request, b"").await;
    drop(site);
    assert!(read_head(&mut client).await.contains("hung-up"));
    bench.assert_stopped(&request, unapproved).await;

    // Chromium answers a challenge by sending the request again.
    approve("POST", "http", "n=1");
    let challenge =
        b"HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n";
    bench.assert_arrives(&request, challenge).await;
    bench
        .assert_arrives(
            &bench.message("POST /shop/cart", "Authorization: Basic YTpi\r\n", "n=1"),
            challenge,
        )
        .await;
    bench.assert_stopped(&request, unapproved).await;

    approve("WEBSOCKET", "ws", "");
    let (opening, switch) = (
        bench.message("GET /shop/cart", SOCKET, ""),
        format!("HTTP/1.1 101 Switching Protocols\r\n{SOCKET}\r\n"),
    );
    let (mut client, mut site) = bench.assert_arrives(&opening, switch.as_bytes()).await;
    assert_carries(&mut client, &mut site, b"a frame").await;
    bench.assert_stopped(&opening, unapproved).await;
    bench.set_mode(ActionMode::ReadOnly);
    assert_cut((client, site)).await;
}

#[tokio::test]
async fn with_no_gateway_reads_go_on_and_no_ticket_is_spent() {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let ((kept, lookup), key) = (Kept::new(), SigningKey::generate().unwrap());
    let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let remote = Lookup::of_gateway(&format!("http://{address}").parse().unwrap(), key.clone());
    let bench = Bench::under(ActionMode::Confirm, remote.unwrap()).await;
    kept.tickets.lock().unwrap().push(bench.approval_of("POST", "http", "n=1"));
    let request = bench.message("POST /shop/cart", "", "n=1");
    bench.assert_stopped(&request, "cannot be checked").await;
    bench.assert_arrives(&bench.message("GET /shop", "", ""), OK).await;

    let listener = TcpListener::bind(address).await.unwrap();
    tokio::spawn(serve_proxies(listener, key, tokio::sync::mpsc::channel(1).0, lookup));
    bench.assert_arrives(&request, OK).await;
    bench.assert_stopped(&request, "no unspent approval").await;
}

#[tokio::test]
async fn a_token_travels_only_over_tls_and_only_to_the_proxy_that_has_the_key() {
    let bench = Bench::start().await;
    let mut plain = TcpStream::connect(bench.proxy).await.unwrap();
    let request = bench.request("shop.test", &bench.key.egress_token(SESSION).unwrap());
    plain.write_all(request.as_bytes()).await.unwrap();
    assert_refused(&read_head(&mut plain).await, 407, "only over TLS");
    bench.assert_site_untouched().await;
    let other = tunnel::proxy_key(&SigningKey::generate().unwrap()).unwrap();
    assert!(tunnel::connect(bench.proxy, &other).await.is_err());
}

#[tokio::test]
async fn a_session_that_stalls_its_uploads_and_reads_no_download_starves_no_other() {
    let bench = Bench::under(ActionMode::Allow, Lookup::default()).await;
    let mut policy = Policy::default();
    policy.egress.allow = vec![format!("shop.test:{}", bench.port).parse().unwrap()];
    policy.egress.private_ranges = vec!["127.0.0.1/32".parse().unwrap()];
    bench.directory.set("greedy", "greedy", Arc::new(policy));
    let (mut held, mut floods) = (Vec::new(), JoinSet::new());
    for number in 0..40 {
        let (mut client, mut site) = bench.requests_as("greedy", "shop.test").await;
        if number % 2 == 0 {
            assert_carries(&mut client, &mut site, bench.message("GET /big", "", "").as_bytes())
                .await;
            site.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            floods.spawn(async move { copy(&mut repeat(1), &mut site).await });
        } else {
            let begun = bench.message("POST /big", "Content-Length: 9999999\r\n", "");
            client.write_all(begun.as_bytes()).await.unwrap();
            floods.spawn(async move { copy(&mut site, &mut tokio::io::sink()).await });
        }
        held.push(client);
    }
    bench.assert_arrives(&bench.message("POST /shop/file", "", &"x".repeat(5 << 20)), OK).await;
    assert!(floods.try_join_next().is_none());
}
