use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use cloche_egress::Blocklists;
use cloche_policy::blocklist::BlocklistSource;
use cloche_policy::{EgressMode, Placement};
use flate2::write::GzEncoder;
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use crate::revocation::{assert_cut, in_use};
use crate::{Bench, DEADLINE, assert_carries};

/// A session in Audit mode that also lists `shop.test`, under one blocklist.
struct Listed {
    bench: Bench,
    folder: TempDir,
}

impl Listed {
    async fn start(list: &[u8]) -> Self {
        let lists = Blocklists::local(Default::default());
        let bench = Bench::start_with(Placement::Local, |it, _| it.with_blocklists(lists)).await;
        let listed = Self { bench, folder: tempfile::tempdir().unwrap() };
        listed.save(list);
        listed.bench.allow_and(&["shop.test"], "127.0.0.1/32", |policy| {
            policy.egress.mode = EgressMode::Audit;
            policy.egress.deny_from =
                vec![BlocklistSource::File(listed.path().display().to_string())];
        });
        listed
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("list")
    }

    fn save(&self, list: &[u8]) {
        let draft = self.folder.path().join("draft");
        std::fs::write(&draft, list).unwrap();
        std::fs::rename(draft, self.path()).unwrap();
    }

    async fn assert_refuses(&self, host: &str, reason: &str) {
        let (head, _) = self.bench.connect(host).await;
        assert!(head.starts_with("HTTP/1.1 403 ") && head.contains(reason), "{head}");
        self.bench.assert_site_untouched().await;
    }
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_listed_domain_and_its_subdomains_are_never_dialled_even_if_allowed_or_in_audit() {
    let listed = Listed::start(&gzip(b"0.0.0.0 shop.test\r\n0.0.0.0 bad.test\r\n")).await;
    for host in ["shop.test", "bad.test", "www.BAD.test."] {
        listed.assert_refuses(host, "blocklist egress.denyFrom[0]").await;
    }
    in_use(&listed.bench, "notbad.test").await;
}

#[tokio::test]
async fn a_listed_address_is_refused_behind_any_name() {
    Listed::start(b"127.0.0.1\n").await.assert_refuses("shop.test", "blocklist").await;
}

#[tokio::test]
async fn a_new_entry_cuts_its_open_tunnels_and_no_others() {
    let listed = Listed::start(b"bad.test").await;
    let mut kept = in_use(&listed.bench, "shop.test").await;
    let dropped = in_use(&listed.bench, "img.cdn.test").await;
    listed.save(b"cdn.test");
    assert_cut(dropped).await;
    assert_carries(&mut kept.0, &mut kept.1, b"still here").await;
    in_use(&listed.bench, "bad.test").await;
}

#[tokio::test]
async fn a_list_that_cannot_be_loaded_closes_everything_and_says_so_until_it_is_back() {
    let listed = Listed::start(b"bad.test").await;
    let tunnel = in_use(&listed.bench, "shop.test").await;
    std::fs::remove_file(listed.path()).unwrap();
    assert_cut(tunnel).await;
    listed.assert_refuses("shop.test", "reaches nothing until egress.denyFrom[0]").await;
    listed.save(b"bad.test");
    let back = async {
        while !listed.bench.connect("shop.test").await.0.starts_with("HTTP/1.1 200 ") {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(DEADLINE, back).await.unwrap();
}

#[tokio::test]
async fn a_gzip_that_is_cut_short_or_unpacks_past_the_limit_is_not_loaded() {
    let whole = gzip(b"one.test\ntwo.test\n");
    Listed::start(&whole[..whole.len() - 6]).await.assert_refuses("a.test", "damaged").await;
    let bomb = gzip(&[b'\n'; 1 << 20]).repeat(129);
    Listed::start(&bomb).await.assert_refuses("a.test", "more than 128 MiB").await;
}
