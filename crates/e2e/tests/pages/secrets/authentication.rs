//! Basic authentication with a secret.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_testkit::Gateway;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::{PLACEHOLDER, SECRET, SPEC, shows_no_secret};
use crate::page::{FULL, SHELL, holds, lacks};

type Logins = Arc<Mutex<Vec<String>>>;

/// Challenges every request, notes who signed in where, and echoes it. `/away` leads to localhost.
async fn serve(mut stream: TcpStream, port: u16, logins: Logins) -> Option<()> {
    let (mut lines, mut head) = (BufReader::new(&mut stream).lines(), Vec::new());
    while let Some(line) = lines.next_line().await.ok()?.filter(|line| !line.is_empty()) {
        head.push(line);
    }
    let after = |start: &str| head.iter().find_map(|line| line.strip_prefix(start));
    let given = after("Authorization: Basic ").unwrap_or_default();
    let login = String::from_utf8(STANDARD.decode(given).ok()?).ok()?;
    let noted = format!("{login} at {}", after("Host: ")?.split(':').next()?);
    logins.lock().unwrap().extend((!login.is_empty()).then_some(noted));
    let status = match login.as_str() {
        _ if after("GET /away").is_some() => {
            format!("302 Found\r\nLocation: http://localhost:{port}/")
        }
        "" => "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"shop\"".to_owned(),
        _ => "200 OK".to_owned(),
    };
    let body = format!("Signed in as {login} with {given}");
    let response =
        format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n{body}");
    stream.write_all(response.as_bytes()).await.ok()
}

#[tokio::test]
async fn a_challenge_is_answered_for_a_listed_host_and_not_after_a_redirect() {
    for program in [SHELL, FULL] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, logins) = (listener.local_addr().unwrap().port(), Logins::default());
        let noted = logins.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, port, noted.clone()));
            }
        });
        let rules =
            ["127.0.0.1", "localhost"].map(|host| format!("{{host: {host}, ports: [{port}]}}"));
        let spec = format!(
            "{{egress: {{allow: [{}], flows: [{{from: '*', to: '*'}}]}}, {SPEC}}}",
            rules.join(", ")
        );
        let gateway = Gateway::with_policy(&spec, &["--chromium", program]);
        let session = gateway.open(json!({})).await;
        let go = async |password: &str, host: &str, path: &str| {
            let url = format!("http://ada:{password}@{host}:{port}{path}");
            gateway.call(&session, "browser_navigate", json!({ "url": url })).await.text
        };

        holds(&go(PLACEHOLDER, "localhost", "/").await, &["blocked_by_policy"]);
        holds(&go(PLACEHOLDER, "127.0.0.1@localhost", "/").await, &["blocked_by_policy"]);
        shows_no_secret(&go(PLACEHOLDER, "127.0.0.1", "/away").await);
        assert_eq!(*logins.lock().unwrap(), [""; 0]);

        let shown = go(PLACEHOLDER, "127.0.0.1", "/").await;
        holds(&shown, &[&format!("http://127.0.0.1:{port}/"), "Signed in as ada:[hidden]"]);
        shows_no_secret(&shown);
        let shown = go("plain-word", "localhost", "/").await;
        holds(&shown, &["Signed in as ada:"]);
        lacks(&shown, &["plain-word@"]);
        let mut seen = logins.lock().unwrap().clone();
        seen.sort();
        seen.dedup();
        assert_eq!(
            seen,
            [format!("ada:{SECRET} at 127.0.0.1"), "ada:plain-word at localhost".to_owned()]
        );
    }
}
