//! A network that allows only its own proxy. The test's listener plays that proxy.

use std::io;

use cloche_egress::{Authorities, CompanyNetwork, CompanyProxy};
use cloche_policy::{ActionMode, Placement};
use cloche_testkit::Authority;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;

use crate::admission::assert_refused;
use crate::{Bench, SESSION, assert_carries, get, read_head};

const CREDENTIALS: &str = "Basic YWRhOnBAc3M=";

/// Only `known.test` and `exempt.test` resolve here.
async fn behind(proxy: Option<&TcpListener>) -> Bench {
    let own = proxy.map(|it| it.local_addr().unwrap().port());
    let bench = Bench::start_with(Placement::Local, |it, site| {
        let address = format!("ada:p%40ss@127.0.0.1:{}", own.unwrap_or(site));
        let proxy = Some(CompanyProxy::new(&address, "localhost, .exempt.test").unwrap());
        it.with_network(CompanyNetwork { proxy, ..Default::default() }).with_resolver(
            async |name| match name.as_str() {
                "known.test" | "exempt.test" => Ok(vec![[127, 0, 0, 1].into()]),
                _ => Err(io::ErrorKind::NotFound.into()),
            },
        )
    });
    let bench = bench.await;
    bench.allow(&["shop.test", "known.test", "exempt.test"], "127.0.0.1/32");
    bench
}

#[tokio::test]
async fn a_name_goes_to_the_networks_proxy_unless_it_is_exempt_or_refused_here() {
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let bench = behind(Some(&proxy)).await;
    let answer = async |status: u16| {
        let mut stream = proxy.accept().await.unwrap().0;
        let head = read_head(&mut stream).await;
        stream.write_all(format!("HTTP/1.1 {status} X\r\n\r\n").as_bytes()).await.unwrap();
        (head, stream)
    };
    for host in ["shop.test", "known.test"] {
        let ((_, mut client), (head, mut far)) = tokio::join!(bench.connect(host), answer(200));
        assert!(
            head.starts_with(&format!("CONNECT {host}:{} ", bench.port))
                && head.contains(CREDENTIALS),
            "{head}"
        );
        assert_carries(&mut client, &mut far, &get(host)).await;
    }
    assert_refused(
        &tokio::join!(bench.connect("shop.test"), answer(407)).0.0,
        502,
        "(HTTPS_PROXY) refused the credentials",
    );
    assert_refused(&bench.connect("evil.test").await.0, 403, "not in egress.allow");
    bench.assert_site_untouched().await;
    bench.tunnel("exempt.test").await;

    bench.allow(&["shop.test", "known.test"], "10.0.0.0/8");
    assert_refused(&bench.connect("known.test").await.0, 403, "outside egress.privateRanges");
    drop(proxy);
    assert_refused(&bench.connect("shop.test").await.0, 502, "(HTTPS_PROXY) cannot be reached");
    bench.assert_site_untouched().await;
}

#[tokio::test]
async fn port_80_needs_no_tunnel_of_the_networks_proxy() {
    let mut bench = behind(None).await;
    bench.port = 80;
    for mode in [ActionMode::Allow, ActionMode::Confirm] {
        bench.allow_and(&["shop.test"], "10.0.0.0/8", |policy| policy.actions.mode = mode);
        let (mut client, mut proxy) = bench.requests_as(SESSION, "shop.test").await;
        client.write_all(&get("shop.test")).await.unwrap();
        let head = read_head(&mut proxy).await;
        assert!(
            head.starts_with("GET http://shop.test/ HTTP/1.1") && head.contains(CREDENTIALS),
            "{head}"
        );
    }
}

#[test]
fn authorities_read_as_people_save_them() {
    let authority = Authority::generate();
    let pem = std::fs::read_to_string(authority.0.path()).unwrap();
    let utf16 = Vec::from_iter(format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        format!("\u{feff}{pem}"),
        pem.replace('\n', "\r\n"),
        format!("subject=Ours\n  {}", pem.replace('\n', " \n  ")),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            format!("{:?}", Authorities::from_pem(&saved)),
            format!("{:?}", Authorities::read(&authority.0.path()))
        );
    }
    let cut = Authorities::from_pem(format!("{pem}{}", &pem[..200]).as_bytes());
    assert!(cut.unwrap_err().contains("number 2 is damaged"));
}
