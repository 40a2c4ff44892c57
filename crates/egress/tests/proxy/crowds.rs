//! Many sessions on one proxy.

use cloche_policy::Policy;
use futures::future::join_all;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{copy, repeat, sink};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::admission::assert_refused;
use crate::{Bench, Client, DEADLINE, assert_carries, get};

/// Adds a session that may reach the site, and gives the request that opens its tunnels.
fn join(bench: &Bench, session: &str) -> String {
    let mut policy = Policy::default();
    policy.egress.allow = vec![format!("shop.test:{}", bench.port).parse().unwrap()];
    policy.egress.private_ranges = vec!["127.0.0.1/32".parse().unwrap()];
    policy.actions.mode = cloche_policy::ActionMode::Allow;
    bench.directory.set(session, session, policy.into());
    bench.request("shop.test", &bench.key.egress_token(session).unwrap())
}

async fn open(bench: &Bench, request: &str, count: usize) -> Vec<(Client, TcpStream)> {
    let mut tunnels = Vec::new();
    for _ in 0..count {
        let (head, mut client) = bench.send(request).await;
        assert!(head.starts_with("HTTP/1.1 200 "), "{head}");
        let mut site = timeout(DEADLINE, bench.site.accept()).await.unwrap().unwrap().0;
        assert_carries(&mut client, &mut site, &get("shop.test")).await;
        tunnels.push((client, site));
    }
    tunnels
}

#[tokio::test]
async fn two_thousand_tunnels_carry_data_while_one_session_takes_all_that_it_can() {
    // Each tunnel takes four descriptors here, and a shell may start with too few.
    let limit = Rlimit { current: Some(10_240), ..getrlimit(Resource::Nofile) };
    setrlimit(Resource::Nofile, limit).expect("this test needs a hard limit of 10,240 open files");
    let bench = Bench::start().await;
    let greedy = join(&bench, "greedy");
    let mut hoard = open(&bench, &greedy, 256).await;
    let mut tunnels = Vec::new();
    for session in 0..7 {
        assert_refused(&bench.send(&greedy).await.0, 429, "256 connections");
        tunnels.extend(open(&bench, &join(&bench, &format!("fair-{session}")), 250).await);
    }

    // It downloads without end, and on as many other tunnels it reads nothing.
    let mut floods = JoinSet::new();
    for (mut client, mut site) in hoard.drain(..8) {
        floods.spawn(async move { copy(&mut repeat(1), &mut site).await });
        floods.spawn(async move { copy(&mut client, &mut sink()).await });
    }
    let mut unread = Vec::new();
    for (client, mut site) in hoard.drain(..8) {
        unread.push(client);
        floods.spawn(async move { copy(&mut repeat(1), &mut site).await });
    }
    tunnels.extend(open(&bench, &join(&bench, "late"), 1).await);
    join_all(tunnels.iter_mut().enumerate().map(async |(number, (client, site))| {
        assert_carries(client, site, format!("question {number}").as_bytes()).await;
        assert_carries(site, client, format!("answer {number}").as_bytes()).await;
    }))
    .await;
    assert!(floods.try_join_next().is_none());

    floods.shutdown().await;
    let freed = async { while !bench.send(&greedy).await.0.starts_with("HTTP/1.1 200") {} };
    timeout(DEADLINE, freed).await.unwrap();
}
