use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::{Scope, SigningKey};

use crate::{Bench, SESSION, assert_carries, get};

#[track_caller]
pub fn assert_refused(head: &str, status: u16, says: &str) {
    let reason = head.lines().find_map(|line| line.strip_prefix("Cloche-Reason: "));
    let right_status = head.starts_with(&format!("HTTP/1.1 {status} "));
    assert!(right_status && reason.is_some_and(|it| it.contains(says)), "{head}");
}

/// A bench whose resolver gives `answer(n)` to its nth question, and the count of questions.
async fn resolving(answer: fn(usize) -> Vec<IpAddr>) -> (Bench, Arc<AtomicUsize>) {
    let lookups = Arc::new(AtomicUsize::new(0));
    let count = lookups.clone();
    let resolve = move |_| std::future::ready(Ok(answer(count.fetch_add(1, Ordering::SeqCst))));
    (Bench::start_with(Placement::Local, |proxy, _| proxy.with_resolver(resolve)).await, lookups)
}

#[tokio::test]
async fn an_allowed_host_is_reached_both_ways() {
    let bench = Bench::start().await;
    let (mut client, mut site) = bench.tunnel("SHOP.test.").await;
    assert_carries(&mut client, &mut site, &get("shop.test")).await;
    assert_carries(&mut site, &mut client, &vec![7; 3 << 20]).await;
}

#[tokio::test]
async fn an_unlisted_host_gets_no_connection_and_no_lookup() {
    let (bench, lookups) = resolving(|_| vec![[127, 0, 0, 1].into()]).await;
    for host in ["evil.test", "shop.test.evil.test", "evilshop.test", "127.0.0.1", "localhost"] {
        assert_refused(&bench.connect(host).await.0, 403, "not in egress.allow of policy \"shop\"");
    }
    assert_eq!(lookups.load(Ordering::SeqCst), 0);
    bench.assert_site_untouched().await;
}

#[tokio::test]
async fn a_name_that_rebinds_is_dialled_at_the_address_that_was_checked() {
    let (bench, lookups) =
        resolving(|nth| vec![[127, 0, 0, if nth == 0 { 1 } else { 2 }].into()]).await;
    let forbidden = std::net::TcpListener::bind(("127.0.0.2", bench.port)).unwrap();
    forbidden.set_nonblocking(true).unwrap();
    bench.tunnel("shop.test").await;
    assert_eq!(lookups.load(Ordering::SeqCst), 1);
    assert_refused(&bench.connect("shop.test").await.0, 403, "outside egress.privateRanges");
    assert!(forbidden.accept().is_err());
}

#[tokio::test]
async fn one_unlisted_address_refuses_the_whole_answer() {
    let (bench, _) = resolving(|_| vec![[127, 0, 0, 1].into(), [127, 0, 0, 2].into()]).await;
    assert_refused(&bench.connect("shop.test").await.0, 403, "loopback");
    bench.assert_site_untouched().await;
}

#[tokio::test]
async fn each_address_is_tried_and_a_dead_site_is_no_refusal() {
    let (bench, _) = resolving(|nth| match nth {
        0 => vec![[127, 0, 0, 3].into(), [127, 0, 0, 1].into()],
        1 => vec![[127, 0, 0, 3].into()],
        _ => Vec::new(),
    })
    .await;
    bench.allow(&["shop.test"], "127.0.0.0/8");
    bench.tunnel("shop.test").await;
    assert_refused(&bench.connect("shop.test").await.0, 502, "cannot be reached");
    assert_refused(&bench.connect("shop.test").await.0, 502, "not found in DNS");
}

#[tokio::test]
async fn localhost_means_loopback_without_a_lookup() {
    let (bench, lookups) = resolving(|_| vec![Ipv6Addr::LOCALHOST.into()]).await;
    bench.allow(&["*.localhost"], "10.0.0.0/8");
    bench.tunnel("app.localhost").await;
    assert_eq!(lookups.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn no_rule_opens_loopback_in_a_cluster_or_our_own_ports_locally() {
    let cluster = Bench::start_with(Placement::Cluster, |proxy, _| proxy).await;
    let local =
        Bench::start_with(Placement::Local, |proxy, own| proxy.with_own_ports(move |it| it == own));
    for (bench, says) in [(cluster, "loopback"), (local.await, "own ports")] {
        bench.allow(&["shop.test", "localhost", "127.0.0.1"], "0.0.0.0/0");
        for host in ["shop.test", "localhost", "127.0.0.1", "[::ffff:127.0.0.1]", "2130706433"] {
            assert_refused(&bench.connect(host).await.0, 403, says);
        }
        bench.assert_site_untouched().await;
    }
}

#[tokio::test]
async fn only_a_live_sessions_own_token_counts() {
    let bench = Bench::start().await;
    for token in [
        String::new(),
        "junk".into(),
        SigningKey::generate().unwrap().egress_token(SESSION).unwrap(),
        bench.key.pod_token(SESSION, Scope::Drive).unwrap(),
        bench.key.egress_token("unknown").unwrap(),
    ] {
        assert_refused(&bench.send(bench.request("shop.test", &token)).await.0, 407, "token");
    }
    bench.directory.set("other", "other", Arc::new(Policy::default()));
    let others = bench.request("shop.test", &bench.key.egress_token("other").unwrap());
    assert_refused(&bench.send(others).await.0, 403, "which is empty");
    bench.assert_site_untouched().await;
}

#[tokio::test]
async fn anything_but_a_small_connect_is_refused() {
    let bench = Bench::start().await;
    let endless = format!("{:a<8192}", "CONNECT shop.test:80 HTTP/1.1\r\nX: ");
    for (request, says) in [
        (&*format!("GET http://shop.test:{}/ HTTP/1.1\r\n\r\n", bench.port), "only CONNECT"),
        ("CONNECT shop.test HTTP/1.1\r\n\r\n", "no port"),
        ("CONNECT shop.test@evil.test:80 HTTP/1.1\r\n\r\n", "not a host"),
        ("CONNECT é%0d%0a:80 HTTP/1.1\r\n\r\n", "\"?%0d%0a\" is not a host"),
        ("\x16\x03\x01", "not HTTP/1"),
        (&endless, "over 8192 bytes"),
    ] {
        assert_refused(&bench.send(request).await.0, 400, says);
    }
    bench.assert_site_untouched().await;
    bench.tunnel("shop.test").await;
}
