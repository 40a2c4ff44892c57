use tokio::net::TcpStream;

use crate::{Bench, Client, SESSION, assert_carries, assert_closes_with_nothing, get};

pub async fn in_use(bench: &Bench, host: &str) -> (Client, TcpStream) {
    let (mut client, mut site) = bench.tunnel(host).await;
    assert_carries(&mut client, &mut site, &get(host)).await;
    (client, site)
}

pub async fn assert_cut((mut client, mut site): (Client, TcpStream)) {
    assert_closes_with_nothing(&mut client).await;
    assert_closes_with_nothing(&mut site).await;
}

#[tokio::test]
async fn a_narrower_policy_cuts_only_the_tunnels_that_it_refuses() {
    let bench = Bench::start().await;
    bench.allow(&["shop.test", "cdn.test"], "127.0.0.1/32");
    let (mut kept, dropped) = (in_use(&bench, "shop.test").await, in_use(&bench, "cdn.test").await);
    let unused = bench.tunnel("cdn.test").await;
    bench.allow(&["shop.test"], "127.0.0.1/32");
    assert_cut(dropped).await;
    assert_cut(unused).await;
    assert_carries(&mut kept.0, &mut kept.1, b"still here").await;
}

#[tokio::test]
async fn taking_a_private_range_away_cuts_the_tunnels_into_it() {
    let bench = Bench::start().await;
    let tunnel = in_use(&bench, "shop.test").await;
    bench.allow(&["shop.test"], "10.0.0.0/8");
    assert_cut(tunnel).await;
}

#[tokio::test]
async fn a_session_that_ends_loses_its_tunnels_and_its_token() {
    let ends: [fn(&Bench); 2] =
        [|it| it.directory.remove(SESSION), |it| it.directory.retain(|uid| uid != SESSION)];
    for end in ends {
        let bench = Bench::start().await;
        let tunnel = in_use(&bench, "shop.test").await;
        end(&bench);
        assert_cut(tunnel).await;
        assert!(bench.connect("shop.test").await.0.starts_with("HTTP/1.1 407 "));
        bench.assert_site_untouched().await;
    }
}
