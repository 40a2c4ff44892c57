use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::{ClientConfig, ClientConnection, RootCertStore};
use tokio::io::AsyncWriteExt;

use crate::{Bench, SESSION, assert_carries, assert_closes_with_nothing, get};

/// A real ClientHello. For an IP address it names no server.
fn hello(server: &str) -> Vec<u8> {
    let config = ClientConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(RootCertStore::empty())
        .with_no_client_auth();
    let connection = ClientConnection::new(Arc::new(config), server.to_owned().try_into().unwrap());
    let mut bytes = Vec::new();
    connection.unwrap().write_tls(&mut bytes).unwrap();
    bytes
}

fn in_records_of(size: usize, hello: &[u8]) -> Vec<u8> {
    let record = |part: &[u8]| [&hello[..3], &(part.len() as u16).to_be_bytes(), part].concat();
    hello[5..].chunks(size).flat_map(record).collect()
}

#[tokio::test]
async fn a_greeting_that_names_the_allowed_host_arrives_unchanged() {
    let bench = Bench::start().await;
    bench.allow(&["shop.test", "127.0.0.1"], "127.0.0.1/32");
    let cookies =
        format!("GET / HTTP/1.1\r\nCookie: {}\r\nhost: shop.test\r\n\r\n", "a".repeat(60_000));
    for (host, greeting) in [
        ("shop.test", hello("Shop.test")),
        ("127.0.0.1", hello("127.0.0.1")),
        ("shop.test", get("SHOP.test.:8080")),
        ("127.0.0.1", get("127.0.0.1:8080")),
        ("shop.test", cookies.into()),
    ] {
        let (mut client, mut site) = bench.tunnel(host).await;
        assert_carries(&mut client, &mut site, &greeting).await;
    }
}

#[tokio::test]
async fn any_other_greeting_never_reaches_the_site() {
    let bench = Bench::start().await;
    bench.allow(&["shop.test", "127.0.0.1"], "127.0.0.1/32");
    let endless = format!("GET / HTTP/1.1\r\nHost: shop.test\r\nX: {}", "a".repeat(300_000));
    for (host, greeting) in [
        ("shop.test", hello("evil.test")),
        ("shop.test", hello("127.0.0.1")),
        ("127.0.0.1", hello("evil.test")),
        ("shop.test", b"\x16\x03\x01\x00\x04junk".into()),
        ("shop.test", get("evil.test")),
        ("shop.test", get("sh%6fp.test")),
        ("127.0.0.1", get("evil.test")),
        ("shop.test", get("shop.test\r\nHost: evil.test")),
        ("127.0.0.1", b"GET / HTTP/1.0\r\n\r\n".into()),
        ("shop.test", b"GET http://evil.test/ HTTP/1.1\r\nHost: shop.test\r\n\r\n".into()),
        ("shop.test", b"CONNECT evil.test:443 HTTP/1.1\r\nHost: shop.test\r\n\r\n".into()),
        ("shop.test", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".into()),
        ("shop.test", b"SSH-2.0-OpenSSH\r\n".into()),
        ("shop.test", endless.into()),
    ] {
        let (mut client, mut site) = bench.tunnel(host).await;
        let _ = client.write_all(&greeting).await.and(client.flush().await);
        assert_closes_with_nothing(&mut site).await;
        assert_closes_with_nothing(&mut client).await;
    }
}

#[tokio::test]
async fn bytes_sent_along_with_the_connect_are_checked_too() {
    let bench = Bench::start().await;
    let request = bench.request("shop.test", &bench.key.egress_token(SESSION).unwrap());
    let _client = bench.send([request.into_bytes(), get("evil.test")].concat()).await;
    assert_closes_with_nothing(&mut bench.site.accept().await.unwrap().0).await;
}

#[tokio::test]
async fn a_server_that_speaks_first_is_not_heard() {
    let bench = Bench::start().await;
    let (mut client, mut site) = bench.tunnel("shop.test").await;
    site.write_all(b"SSH-2.0-OpenSSH\r\n").await.unwrap();
    assert_closes_with_nothing(&mut client).await;
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 32,
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn the_verdict_is_the_same_however_the_greeting_is_split(
        tls: bool,
        honest: bool,
        record in 4_usize..400,
        piece in 1_usize..200,
    ) {
        let name = if honest { "shop.test" } else { "evil.test" };
        let greeting = if tls { in_records_of(record, &hello(name)) } else { get(name) };
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let bench = Bench::start().await;
            let (mut client, mut site) = bench.tunnel("shop.test").await;
            for piece in greeting.chunks(piece) {
                client.write_all(piece).await.unwrap();
                tokio::task::yield_now().await;
            }
            client.shutdown().await.unwrap();
            let mut arrived = Vec::new();
            tokio::io::AsyncReadExt::read_to_end(&mut site, &mut arrived).await.unwrap();
            assert_eq!(arrived, if honest { greeting } else { Vec::new() });
        });
    }
}
