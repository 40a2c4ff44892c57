//! The real clients do their work, and the site says what arrived.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chromiumoxide::Browser;
use chromiumoxide::page::ScreenshotParams;
use cloche_testkit::{Gateway, Site, eventually, node, printed};
use futures::StreamExt;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;
use tokio::net::TcpListener;

use super::{TOKEN, gateway};
use crate::{get, session_count};

const FORM: &str = r#"
<form method="post" action="/sink/form"><label>Word <input name="word"></label><button>Send</button></form>
<label>File <input type="file" onchange="fetch('/sink/upload', {method: 'POST', body: files[0]})
  .then(() => $('said').textContent = 'Uploaded')"></label><p id="said"></p>
<a href="/report.csv">Report</a> <a href="/own/inner" target="_blank">Popup</a>
<p draggable="true">Jar</p><p ondragover="event.preventDefault()" ondrop="textContent = 'Shelved'">Shelf</p>
<iframe src="{{other}}/own/inner"></iframe>"#;
const TYPED: &str = "word=Gr%C3%BC%C3%9Fe";
/// From the default context, and then from a new one.
const ARRIVALS: [[&str; 3]; 2] = [["POST /sink/form", "POST /sink/upload", "GET /sink/routed"]; 2];

async fn shop(more: &[&str]) -> (Site, Gateway) {
    let site = Site::start_https();
    site.put("form", FORM).await;
    site.put("inner", "<p>Inner text</p>").await;
    let grants = ["rawcdp", "storage", "uploads", "downloads"].map(|it| ["--grant", it]).concat();
    let gateway = gateway(&site, &[&["--actions", "allow"], &grants[..], more].concat(), &[]);
    (site, gateway)
}

async fn run(script: &str, gateway: &Gateway, session: &str, site: &Site) {
    let addresses = [format!("{}/sessions/{session}/cdp", gateway.url), site.url("")];
    printed(node(&format!("cdp/{script}")).args(addresses).env("CLOCHE_TOKEN", TOKEN)).await;
}

#[tokio::test]
async fn playwright_works_in_a_session_and_its_writes_are_on_record() {
    let (site, gateway) = shop(&[]).await;
    let id = gateway.open(json!({})).await;
    run("playwright.js", &gateway, &id, &site).await;
    assert_eq!(site.recorded("sink").await, ARRIVALS.concat());
    assert_eq!(site.recorded("bodies").await, [TYPED, "from Playwright"].repeat(2));

    let downloads = get(&gateway, &format!("/sessions/{id}/downloads")).await;
    assert_eq!([&downloads[0]["status"], &downloads[1]["status"]], ["completed"; 2], "{downloads}");
    let trail = async || get(&gateway, "/audit/events?limit=500").await.to_string();
    eventually("the end was recorded", async || trail().await.contains("disconnected")).await;
    let trail = trail().await;
    for part in ["cdp.connect", "/own/form", "/sink/upload", "Storage.getCookies", "blocked_by"] {
        assert!(trail.contains(part), "{part}: {trail}");
    }
    assert!(!trail.contains("plum") && !gateway.log().contains(TOKEN));
    assert!(gateway.ok(&id, "browser_tabs", json!({ "action": "list" })).await.contains("about:"));
    let script = gateway.ok(&id, "browser_export_script", json!({})).await;
    assert!(script.contains("what a raw CDP client did"), "{script}");
}

#[tokio::test]
async fn puppeteer_works_in_full_chromium_and_uploads_only_a_staged_file() {
    let (site, gateway) = shop(&["--chromium", "chromium"]).await;
    let id = gateway.open(json!({})).await;
    gateway.ok(&id, "browser_stage_file", json!({ "name": "staged.txt", "text": "staged" })).await;
    run("puppeteer.js", &gateway, &id, &site).await;
    assert_eq!(site.recorded("sink").await, ARRIVALS.concat());
    assert_eq!(site.recorded("bodies").await, [TYPED, "staged"].repeat(2));
    // Its browser.close() has ended only its connection.
    gateway.ok(&id, "browser_snapshot", json!({})).await;
}

/// A port with a certificate that nobody trusts, and how many connections it has had and how many
/// of those went on to send something.
async fn untrusted_site() -> (u16, Arc<[AtomicUsize; 2]>) {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config =
        config.with_protocol_versions(&[&rustls::version::TLS13]).unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, counts) =
        (listener.local_addr().unwrap().port(), Arc::<[AtomicUsize; 2]>::default());
    let seen = counts.clone();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            seen[0].fetch_add(1, Ordering::Relaxed);
            if let Ok(mut stream) = acceptor.accept(stream).await
                && tokio::io::AsyncReadExt::read_u8(&mut stream).await.is_ok()
            {
                seen[1].fetch_add(1, Ordering::Relaxed);
            }
        }
    });
    (port, counts)
}

#[tokio::test]
async fn chromiumoxide_gets_a_session_for_a_ticket_and_certificates_are_still_checked() {
    let (port, counts) = untrusted_site().await;
    let untrusted = format!("127.0.0.1:{port}");
    let (site, gateway) = shop(&["--allow", &untrusted, "--chromium", "chromium"]).await;
    let version = get(&gateway, "/cdp/json/version?name=oxide").await;
    let address = version["webSocketDebuggerUrl"].as_str().unwrap();
    assert!(address.contains("ticket=") && !address.contains(TOKEN), "{address}");
    assert_eq!(session_count(&gateway).await, 0);

    let (browser, mut handler) = Browser::connect(address).await.unwrap();
    let events = tokio::spawn(async move { while handler.next().await.is_some() {} });
    assert!(Browser::connect(address).await.is_err());
    assert_eq!(session_count(&gateway).await, 1);
    let page = browser.new_page("about:blank").await.unwrap();
    page.goto(site.url("/own/form")).await.unwrap();
    assert_eq!(page.evaluate("1 + 1").await.unwrap().into_value::<u8>().unwrap(), 2);
    assert_eq!(&page.screenshot(ScreenshotParams::default()).await.unwrap()[1..4], b"PNG");
    let word = page.find_element("[name=word]").await.unwrap();
    word.click().await.unwrap().type_str("rust").await.unwrap().press_key("Enter").await.unwrap();
    eventually("the form came", async || site.recorded("bodies").await == ["word=rust"]).await;

    let page = browser.new_page("about:blank").await.unwrap();
    let refused = page.goto(format!("https://{untrusted}/")).await.unwrap_err().to_string();
    assert!(refused.contains("ERR_CERT_AUTHORITY_INVALID"), "{refused}");
    // Full Chromium's warning page has a way on, which a script could take.
    let proceed = "certificateErrorPageController.proceed()";
    eventually("the warning was shown", async || page.evaluate(proceed).await.is_ok()).await;
    let again = browser.new_page("about:blank").await.unwrap();
    let refused = again.goto(format!("https://{untrusted}/")).await.unwrap_err().to_string();
    assert!(refused.contains("ERR_CERT_AUTHORITY_INVALID"), "{refused}");
    let [connections, requests] = [0, 1].map(|at| counts[at].load(Ordering::Relaxed));
    assert!(connections > 0 && requests == 0, "{connections} connections, {requests} requests");

    events.abort();
    eventually("the session ended", async || session_count(&gateway).await == 0).await;
}
