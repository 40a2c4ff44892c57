use cloche_egress::{Batches, Lookup, Reported, Reporter, Verdict, serve_proxies};
use cloche_policy::{EgressMode, Placement};
use cloche_protocol::tokens::SigningKey;
use reqwest::Url;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::{Bench, DEADLINE};

async fn reporting() -> (Bench, Batches) {
    let (reporter, batches) = Reporter::new();
    (Bench::start_with(Placement::Local, |it, _| it.with_reporter(reporter)).await, batches)
}

async fn gateway(key: &SigningKey) -> (Url, mpsc::Receiver<Reported>) {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let (audit, received) = mpsc::channel(1);
    tokio::spawn(serve_proxies(listener, key.clone(), audit, Lookup::default()));
    (url, received)
}

async fn next(audit: &mut mpsc::Receiver<Reported>) -> Reported {
    timeout(DEADLINE, audit.recv()).await.unwrap().unwrap()
}

/// Stores batches until they account for `count` verdicts. Also gives how many of those were lost.
async fn store(audit: &mut mpsc::Receiver<Reported>, count: u64) -> (Vec<Verdict>, u64) {
    let (mut all, mut all_lost) = (Vec::new(), 0);
    while all.len() as u64 + all_lost < count {
        let Reported { verdicts, lost, stored } = next(audit).await;
        all.extend(verdicts);
        all_lost += lost;
        stored.send(()).unwrap();
    }
    (all, all_lost)
}

#[tokio::test]
async fn every_verdict_reaches_the_gateway_and_a_batch_that_was_not_stored_comes_again() {
    let (bench, batches) = reporting().await;
    let key = SigningKey::generate().unwrap();
    let (url, mut audit) = gateway(&key).await;
    let _listed = bench.tunnel("shop.test").await;
    bench.connect("cdn.test").await;
    bench.allow_and(&["shop.test"], "127.0.0.1/32", |it| it.egress.mode = EgressMode::Audit);
    let _unlisted = bench.tunnel("cdn.test").await;
    tokio::spawn(async move { batches.post_to(&url, &key).await });

    drop(next(&mut audit).await);
    let (verdicts, lost) = store(&mut audit, 3).await;
    let names: Vec<_> = verdicts.iter().map(|it| it.verdict.as_str()).collect();
    assert_eq!((names, lost), (vec!["allowed", "blocked", "unlisted"], 0));
    let last = json!(verdicts[2]);
    assert_eq!(last["target"], format!("cdn.test:{}", bench.port));
    assert_eq!((&last["session"], &last["policy"]), (&json!("test"), &json!("shop")));
    assert_eq!(last["private_range"], "127.0.0.1/32");
}

#[tokio::test]
async fn the_gateway_takes_only_what_the_proxy_signed_and_takes_it_once() {
    let (ours, theirs) = (SigningKey::generate().unwrap(), SigningKey::generate().unwrap());
    let (url, mut audit) = gateway(&ours).await;
    let client = reqwest::Client::builder().no_proxy().timeout(DEADLINE).build().unwrap();
    let body = br#"{"id": "one", "verdicts": [], "lost": 7}"#;
    let post = async |token: &str| {
        let request = client.post(url.join("verdicts").unwrap()).bearer_auth(token);
        request.body(&body[..]).send().await.unwrap().status().as_u16()
    };
    for forged in [theirs.verdicts_token(body), ours.verdicts_token(b"{}"), ours.egress_token("s")]
    {
        assert_eq!(post(&forged.unwrap()).await, 401);
    }
    assert!(audit.is_empty());
    let token = ours.verdicts_token(body).unwrap();
    assert_eq!(tokio::join!(post(&token), store(&mut audit, 7)), (204, (Vec::new(), 7)));
    assert_eq!(post(&token).await, 204);
    assert!(audit.is_empty());
}

#[tokio::test]
async fn a_flood_from_strangers_is_counted_as_lost_and_crowds_out_no_session() {
    let (bench, batches) = reporting().await;
    for _ in 0..200 {
        bench.send(bench.request("shop.test", "guess")).await;
    }
    let _tunnel = bench.tunnel("shop.test").await;
    let (deliver, mut audit) = mpsc::channel(1);
    tokio::spawn(batches.hand_to(deliver));
    let (verdicts, lost) = store(&mut audit, 201).await;
    assert!(lost > 0 && verdicts.len() as u64 + lost == 201, "{lost}");
    assert_eq!(verdicts.last().unwrap().verdict, "allowed");
}
