//! The gateway behind real nginx with TLS, as deploy/examples/nginx.conf sets it up.

use std::path::Path;

use cloche_testkit::servers::free_port;
use cloche_testkit::{DEADLINE, Gateway, Site, eventually, node, printed, repository};
use futures::StreamExt;
use reqwest::{Certificate, Client};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::{Running, doctor, run_in, server_program};
use crate::rpc::NEW;

const TOKEN: &str = "a-token-for-this-test";

/// Serves the example on `port`. On `broken` it forgets WebSockets, as a first try often does.
async fn nginx(folder: &Path, gateway: &str, port: u16, broken: u16) -> Running {
    let certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -subj /CN=localhost -addext subjectAltName=DNS:localhost \
        -addext basicConstraints=critical,CA:FALSE -keyout tls.key -out tls.crt";
    run_in(folder, &Vec::from_iter(certify.split_whitespace()));
    let example = std::fs::read_to_string(repository().join("deploy/examples/nginx.conf")).unwrap();
    let example = example.replace("/etc/ssl/cloche/", "").replace("http://127.0.0.1:8000", gateway);
    let at = |text: &str, port| text.replace("listen 443", &format!("listen 127.0.0.1:{port}"));
    let second = at(&example[example.find("server {").unwrap()..], broken);
    let second = second.replace("proxy_set_header Upgrade $http_upgrade;", "");
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let scratch = scratch.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}\n\
         http {{ access_log off; {scratch}\n{}\n{second} }}",
        at(&example, port)
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let flags = ["-e", "stderr", "-c", "nginx.conf", "-p"];
    let nginx = Running::start(server_program("nginx").args(flags).arg(folder));
    eventually("nginx listened", async || TcpStream::connect(("127.0.0.1", broken)).await.is_ok())
        .await;
    nginx
}

#[tokio::test]
async fn mcp_the_live_view_and_the_doctor_work_through_nginx_and_links_name_it() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let (port, broken) = (free_port(), free_port());
    let public = format!("https://localhost:{port}");
    let gateway = Gateway::start_with(
        &["--allow", &site.host(), "--actions", "allow", "--public-url", &public],
        &[("CLOCHE_TOKEN", TOKEN)],
    );
    let _nginx = nginx(folder.path(), &gateway.url, port, broken).await;
    let certificate = folder.path().join("tls.crt");

    let mut task = node("mcp/task.js");
    task.args([NEW, &site.url("/"), &format!("{public}/mcp")]);
    printed(task.env("CLOCHE_TOKEN", TOKEN).env("NODE_EXTRA_CA_CERTS", &certificate)).await;
    site.passes("cart").await;

    // Asked directly, so that the address cannot have come from the Host header.
    let id = gateway.open(json!({ "start_url": site.url("/basic") })).await;
    let seen = crate::get(&gateway, &format!("/sessions/{id}/observe?preset=fast")).await;
    let remote = json!({ "active": true, "api_url": public, "tunnel": null });
    assert_eq!(seen["takeover_url"], format!("{public}/ui/sessions/{id}"));
    assert_eq!(seen["remote_access"], remote);

    let trusted = Certificate::from_pem(&std::fs::read(&certificate).unwrap()).unwrap();
    let https =
        Client::builder().no_proxy().http1_only().tls_certs_only([trusted]).build().unwrap();
    let get = |path: &str| https.get(format!("{public}{path}"));
    let reported = get("/remote-access").bearer_auth(TOKEN).send().await.unwrap();
    assert_eq!(reported.json::<Value>().await.unwrap(), remote);
    assert_eq!(get("/remote-access").send().await.unwrap().status(), 401);
    assert_eq!(get("/metrics").send().await.unwrap().status(), 404);

    // As the dashboard does: with its cookie and its Origin.
    let sign_in = https.post(format!("{public}/ui/auth/session")).header("origin", &public);
    let signed_in = sign_in.json(&json!({ "token": TOKEN })).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.ends_with("; Secure"), "{cookie}");
    let view = get(&format!("/sessions/{id}/live"))
        .header("cookie", cookie.split(';').next().unwrap())
        .header("origin", &public)
        .header("connection", "upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", "MDEyMzQ1Njc4OWFiY2RlZg==");
    let view = view.send().await.unwrap().upgrade().await.unwrap();
    let mut view = WebSocketStream::from_raw_socket(view, Role::Client, None).await;
    let shows_a_jpeg = async {
        while let Some(message) = view.next().await {
            if message.unwrap().into_data().windows(3).any(|bytes| bytes == b"\xff\xd8\xff") {
                return true;
            }
        }
        false
    };
    assert!(timeout(DEADLINE, shows_a_jpeg).await.unwrap());

    let (url, trust) =
        (format!("--url {public}/mcp"), ("SSL_CERT_FILE", certificate.to_str().unwrap()));
    let token = ("CLOCHE_TOKEN", TOKEN);
    let before = crate::session_count(&gateway).await;
    doctor(&url, &[trust, token], 0, &["its WebSocket opens", "Failures: 0. Warnings: 0."]).await;
    doctor(&url, &[token], 1, &["FAIL  gateway", "SSL_CERT_FILE"]).await;
    doctor(&url, &[trust], 1, &["FAIL  identity", "Set CLOCHE_TOKEN"]).await;
    doctor(&format!("{url} --session-policy none"), &[trust, token], 1, &["--session-policy"])
        .await;
    let url = format!("--url https://localhost:{broken}");
    doctor(&url, &[trust, token], 1, &["FAIL  live view", "pass WebSockets"]).await;
    assert_eq!(crate::session_count(&gateway).await, before);
}
