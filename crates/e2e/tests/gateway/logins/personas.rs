//! A persona, from its route to a real upstream proxy.

use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use super::{done, refused, visitor};
use crate::audit::stored_bytes_hold;
use crate::get;

const PASSWORD: &str = "upstream-password-5512";

/// An HTTP proxy that tunnels to `site` alone, and keeps each request's head.
async fn relay(listener: TcpListener, site: String, heads: Arc<Mutex<Vec<String>>>) {
    let mut tunnels = tokio::task::JoinSet::new();
    while let Ok((mut client, _)) = listener.accept().await {
        let (site, heads) = (site.clone(), heads.clone());
        tunnels.spawn(async move {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                head.push(client.read_u8().await?.into());
            }
            heads.lock().unwrap().push(head);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            copy_bidirectional(&mut client, &mut TcpStream::connect(site).await?).await
        });
    }
}

#[tokio::test]
async fn a_persona_carries_the_traffic_shows_no_credential_and_never_falls_back_to_direct() {
    let site = cloche_testkit::Site::start_https();
    let gateway = cloche_testkit::Gateway::start(&[
        "--allow",
        &site.host(),
        &site.authority().unwrap().flag(),
    ]);
    let (listener, heads) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
    let server = format!("http://{}", listener.local_addr().unwrap());
    let upstream = tokio::spawn(relay(listener, site.host(), Arc::clone(&heads)));
    let asked = json!({ "proxy_persona": "east" });
    refused(&gateway, "POST /sessions", asked.clone(), 404, "no proxy persona").await;
    let persona =
        json!({ "name": "east", "server": server, "username": "ada", "password": PASSWORD });
    assert_eq!(done(&gateway, "/proxy-personas", persona).await["has_password"], true);

    let id = gateway.open(asked).await;
    assert_eq!(visitor(&gateway, &site, &id).await, Value::Null);
    let basic = base64::engine::general_purpose::STANDARD.encode(format!("ada:{PASSWORD}"));
    let head = heads.lock().unwrap()[0].clone();
    assert!(
        head.starts_with(&format!("CONNECT {}", site.host())) && head.contains(&basic),
        "{head}"
    );
    for path in ["/proxy-personas", "/proxy-personas/east", "/sessions", "/audit/events"] {
        assert!(!get(&gateway, path).await.to_string().contains(PASSWORD), "{path}");
    }
    assert!(!stored_bytes_hold(&gateway, PASSWORD.as_bytes()) && !gateway.log().contains(PASSWORD));

    // It keeps its port, so that nothing else can answer there.
    let dead = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = format!("http://{}", dead.local_addr().unwrap());
    tokio::spawn(async move { while dead.accept().await.is_ok() {} });
    done(&gateway, "/proxy-personas", json!({ "name": "east", "server": server })).await;
    upstream.abort();
    let _ = upstream.await;
    let before = site.outcomes().await;
    let again = gateway.call(&id, "browser_navigate", json!({ "url": site.url("/members") })).await;
    assert!(again.is_error, "{}", again.text);
    assert_eq!(site.outcomes().await, before);

    assert_eq!(gateway.rest("DELETE /proxy-personas/east", Value::Null).await.0, 200);
    assert_eq!(get(&gateway, "/proxy-personas").await, json!([]));
}
