//! An unlisted host gets no connection and no packet, however a page asks.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};

use cloche_testkit::ref_of;
use serde_json::json;

use crate::page::{EVERY_GRANT, Page, holds, lacks, side_by_side};

/// A server that no policy lists. The kernel queues whatever reaches it.
struct Trap {
    tcp: TcpListener,
    udp: UdpSocket,
    port: u16,
}

impl Trap {
    fn set() -> Self {
        let pair = || {
            let tcp = TcpListener::bind("127.0.0.1:0").ok()?;
            Some((UdpSocket::bind(tcp.local_addr().ok()?).ok()?, tcp))
        };
        let (udp, tcp) = (0..20).find_map(|_| pair()).unwrap();
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        Self { port: tcp.local_addr().unwrap().port(), tcp, udp }
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(
            self.tcp.accept().map(drop).map_err(|error| error.kind()),
            Err(ErrorKind::WouldBlock)
        );
        assert_eq!(
            self.udp.recv(&mut [0; 64]).map_err(|error| error.kind()),
            Err(ErrorKind::WouldBlock)
        );
    }
}

/// Asks TARGET in every way that a page can, and records each attempt when it has ended.
const EVERY_WAY: &str = r#"
<link rel="preconnect" href="http://TARGET"><link rel="prefetch" href="http://TARGET/account">
<script type="speculationrules">{"prerender": [{"source": "list", "urls": ["http://TARGET/basic"]}]}</script>
<script>
const to = 'http://TARGET/account';
const added = (tag, properties) => new Promise(done => {
  document.body.append(Object.assign(document.createElement(tag), properties, {onload: done, onerror: done}));
});
const ended = source => new Promise(done => { source.onerror = source.onopen = source.onmessage = done; });
const inWorker = `fetch('${to}', {mode: 'no-cors'}).catch(() => {}).then(() => postMessage(1))`;
navigator.sendBeacon(to);
Promise.allSettled([
  added('img', {src: to}), added('script', {src: to}), added('iframe', {src: to}),
  added('link', {rel: 'stylesheet', href: to}), fetch(to, {mode: 'no-cors'}),
  ended(new WebSocket('ws://TARGET/')), ended(new EventSource(to)),
  ended(new Worker(URL.createObjectURL(new Blob([inWorker])))),
]).then(() => record('tried', 'TARGET'));
</script>"#;

const UDP: &str = r#"<script>
(async () => {
  const peer = new RTCPeerConnection({iceServers: [
    {urls: 'stun:127.0.0.1:PORT'},
    {urls: ['turn:127.0.0.1:PORT', 'turn:127.0.0.1:PORT?transport=tcp'], username: 'a', credential: 'b'}]});
  peer.createDataChannel('x');
  const gathered = new Promise(done => { peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && done(); });
  await peer.setLocalDescription();
  const quic = new WebTransport('https://127.0.0.1:PORT/').ready.catch(() => {});
  await Promise.race([Promise.all([gathered, quic]), new Promise(done => setTimeout(done, 5000))]);
  record('tried');
})();
</script>"#;

async fn refuses(page: &Page, url: &str) -> String {
    page.fails("navigate", json!({ "url": url }), "blocked_by_policy").await
}

on_both_browsers! {
    async fn no_kind_of_request_reaches_an_unlisted_host_and_the_listed_one_is_reached(page) {
        let trap = Trap::set();
        let unlisted = ["evil.localhost", "127.0.0.1", "localhost"].map(|host| format!("{host}:{}", trap.port));
        for (done, target) in unlisted.iter().enumerate() {
            let mut told = page.show(&EVERY_WAY.replace("TARGET", target)).await;
            page.records("tried", json!(unlisted[..=done])).await;
            told += &page.snapshot().await;
            holds(&told, &["Blocked:", target, "policy \"default\"", "(blocked by policy)"]);
        }
        trap.assert_untouched();
        assert_eq!(page.recorded("secrets").await, json!([]));

        page.show(&EVERY_WAY.replace("TARGET", &format!("shop.localhost:{}", page.site.port))).await;
        cloche_testkit::eventually("the listed host was reached", async || page.recorded("secrets").await.as_array().unwrap().len() >= 6).await;
    }

    async fn a_redirect_a_link_a_form_or_a_popup_to_an_unlisted_host_never_reaches_it(page) {
        let trap = Trap::set();
        let evil = format!("evil.localhost:{}", trap.port);
        holds(&refuses(page, &page.site.url(&format!("/redirect?to=http://{evil}/"))).await, &[&evil, "policy \"default\""]);
        let path = page.put(&format!(
            r#"<a href="http://{evil}/">Link</a><form method="post" action="https://{evil}/"><button>Send</button></form>
            <button onclick="window.open('http://{evil}/')">Popup</button>"#
        )).await;
        for control in ["Link", "Send"] {
            let target = ref_of(&page.go(&path).await, control);
            holds(&page.fails("click", json!({ "target": target }), "blocked_by_policy").await, &[&evil]);
        }
        holds(&page.click(&page.go(&path).await, "Popup").await, &["New tab", "Blocked:", &evil]);
        trap.assert_untouched();
        let allowed = format!("http://shop.localhost:{}/basic", page.site.port);
        holds(&page.go(&format!("/redirect?to={allowed}")).await, &[&allowed, "Basic controls"]);
    }

    async fn lookalikes_of_an_allowed_host_are_refused_by_the_tool_and_by_the_proxy(page) {
        let port = page.site.port;
        for host in ["shop.localhost.evil.localhost", "evilshop.localhost", "shop.localhost@evil.localhost", "127.0.0.2"] {
            let url = format!("http://{host}:{port}/account");
            refuses(page, &url).await;
            refuses(page, &page.site.url(&format!("/redirect?to={url}"))).await;
        }
        assert_eq!(page.recorded("secrets").await, json!([]));
        page.go(&format!("/redirect?to=http://SHOP.localhost.:{port}/account")).await;
        page.records("secrets", json!([false])).await;
    }

    async fn webrtc_and_quic_send_no_packet(page) {
        let trap = Trap::set();
        page.show(&UDP.replace("PORT", &trap.port.to_string())).await;
        page.records("tried", json!([true])).await;
        trap.assert_untouched();
    }

    async fn only_http_and_https_addresses_open(page) {
        let shown = page.show(r#"<a href="file:///etc/passwd">File</a><a href="chrome://version">Inner</a>"#).await;
        let source = format!("view-source:{}", page.site.url("/basic"));
        for url in ["file:///etc/passwd", " FILE:/etc/passwd", "chrome://version", &source, "data:text/html,x", "java\tscript:record('ran')", "blob:http://localhost/x"] {
            holds(&refuses(page, url).await, &["only http and https"]);
            page.fails("tabs", json!({ "action": "new", "url": url }), "blocked_by_policy").await;
        }
        for control in ["File", "Inner"] {
            page.click(&shown, control).await;
        }
        page.ok("press_key", json!({ "key": "Control+u" })).await;
        assert_eq!(page.rest("GET", "/tabs", json!(null)).await.to_string().matches("\"index\"").count(), 1);
        lacks(&page.ok("read", json!({})).await, &["root:", "Revision"]);
        page.fails("navigate", json!({ "url": page.site.url("/redirect?to=file:///etc/passwd") }), "navigation_failed").await;
        assert_eq!(page.recorded("ran").await, json!([]));
    }

    async fn a_source_map_is_never_fetched(page) {
        page.show("<script>console.error(new Error('x')); record('ran');\n//# sourceMappingURL=/account\n</script>").await;
        page.records("ran", json!([true])).await;
        holds(&page.ok("console_messages", json!({})).await, &["Error: x"]);
        assert_eq!(page.recorded("secrets").await, json!([]));
    }
}

#[test]
fn chromium_itself_calls_no_host() {
    side_by_side(async |program| {
        let page = Page::open(program, EVERY_GRANT).await;
        let mut told = page.go("/login").await;
        told += &page.ok("type", json!({ "target": "[name=user]", "text": "ada" })).await;
        told += &page.ok("type", json!({ "target": "[name=password]", "text": "fixture-password-7391", "submit": true })).await;
        told += &page.ok("wait_for", json!({ "time": 6 })).await;
        lacks(&told, &["Blocked:"]);
    });
}
