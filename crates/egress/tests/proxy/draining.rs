use std::time::Duration;

use cloche_policy::Placement;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::revocation::{assert_cut, in_use};
use crate::{Bench, DEADLINE, assert_carries};

async fn draining_for(drain: Duration) -> Bench {
    let bench = Bench::start_with(Placement::Local, |proxy, _| proxy.with_drain(drain)).await;
    bench.allow(&["shop.test", "cdn.test"], "127.0.0.1/32");
    bench
}

async fn stop(bench: &Bench) {
    bench.stop.token().cancel();
    let refuses = async {
        while TcpStream::connect(bench.proxy).await.is_ok() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(DEADLINE, refuses).await.unwrap();
}

#[tokio::test]
async fn a_proxy_that_is_stopping_keeps_its_tunnels_under_the_policy() {
    let bench = draining_for(10 * DEADLINE).await;
    let (mut kept, dropped) = (in_use(&bench, "shop.test").await, in_use(&bench, "cdn.test").await);
    stop(&bench).await;
    bench.allow(&["shop.test"], "127.0.0.1/32");
    assert_cut(dropped).await;
    assert_carries(&mut kept.1, &mut kept.0, b"still here").await;
}

#[tokio::test]
async fn a_tunnel_that_outlasts_the_drain_is_cut() {
    let bench = draining_for(Duration::from_millis(50)).await;
    let tunnel = in_use(&bench, "shop.test").await;
    stop(&bench).await;
    assert_cut(tunnel).await;
}
