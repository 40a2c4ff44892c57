//! With no authentication: what needs the operator token, and how a person gets signed in.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use cloche_testkit::{Gateway, OPERATOR_TOKEN, cloche, http};
use reqwest::redirect::Policy;
use serde_json::{Value, json};

use super::{file, request, sign_in, with_cookie};
use crate::approvals::{Desk, sent};
use crate::watching::socket::Socket;

/// As an agent's shell calls. An empty token is none.
async fn ask(gateway: &Gateway, token: &str, line: &str, body: Value) -> (u16, String) {
    let (method, path) = line.split_once(' ').unwrap();
    let mut request = http().request(method.parse().unwrap(), format!("{}{path}", gateway.url));
    if !token.is_empty() {
        request = request.bearer_auth(token);
    }
    let response = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// Opens a link as a browser does, and gives the cookie that it sets.
async fn follow(link: &str) -> Option<String> {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none());
    let response = client.build().unwrap().get(link).send().await.unwrap();
    Some(response.headers().get("set-cookie")?.to_str().unwrap().to_owned())
}

async fn approve(gateway: &Gateway, cookie: &str, approval: &Value) -> u16 {
    let url = format!("{}/approvals/{}/approve", gateway.url, approval["id"].as_str().unwrap());
    let request = http().post(url).header("cookie", cookie.split(';').next().unwrap());
    request.header("origin", &gateway.url).send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn what_is_left_to_a_person_needs_the_token_and_all_else_needs_none() {
    let desk = Desk::open("authProfiles: ['*'], proxyPersonas: ['*']", &[]).await;
    let (gateway, session) = (&desk.gateway, &desk.id);
    let approval = desk.hold("#pay").await;
    let id = approval["id"].as_str().unwrap();
    let save = format!("POST /sessions/{session}/auth-profiles");
    assert_eq!(ask(gateway, "", &save, json!({ "profile_name": "shop" })).await.0, 200);
    let persona = json!({ "name": "east", "server": "http://127.0.0.1:9" });
    let for_people = [
        (format!("POST /sessions/{session}/share"), json!({})),
        ("GET /auth-profiles/shop/export".into(), Value::Null),
        ("POST /auth-profiles/shop/share".into(), Value::Null),
        ("POST /proxy-personas".into(), persona),
        (format!("POST /approvals/{id}/approve"), Value::Null),
    ];
    let reject = (format!("POST /approvals/{id}/reject"), Value::Null);
    for (line, body) in for_people.iter().chain([&reject]) {
        let (status, answer) = ask(gateway, "", line, body.clone()).await;
        assert!(status == 403 && answer.contains("cloche dashboard"), "{line}: {answer}");
        assert_eq!(ask(gateway, "a-guess", line, body.clone()).await.0 / 100, 4, "{line}");
    }
    let watching = Socket::open(&gateway.url, &format!("/sessions/{session}/live"), &[]).await;
    assert_eq!(watching.unwrap_err(), 403);
    let execute = format!("POST /approvals/{id}/execute");
    assert_eq!(ask(gateway, "", &execute, Value::Null).await.0, 409);
    assert!(desk.status(&approval).await == "pending" && sent(&desk.site).await.is_empty());

    for (line, body) in for_people {
        assert_eq!(ask(gateway, OPERATOR_TOKEN, &line, body).await.0, 200, "{line}");
    }
    assert_eq!(ask(gateway, "", &execute, Value::Null).await.0, 200);
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment"]);
    assert!(!gateway.log().contains(OPERATOR_TOKEN));
}

#[tokio::test]
async fn the_printed_link_and_cloche_dashboard_each_sign_one_person_in() {
    let desk = Desk::open("", &[]).await;
    let dashboard = |folder: &std::path::Path| {
        cloche().args(["dashboard", "--print", "--data-dir"]).arg(folder).output().unwrap()
    };
    let printed = String::from_utf8(dashboard(desk.gateway.data_dir()).stdout).unwrap();
    for link in [&desk.gateway.link, printed.trim()] {
        assert_eq!(follow(&link.replace("code=1", "code=2")).await, None);
        let cookie = follow(link).await.expect(link);
        assert_eq!(follow(link).await, None, "a link works once");
        let approval = desk.hold("#save").await;
        assert_eq!(approve(&desk.gateway, &cookie, &approval).await, 200);
        desk.must(&approval, "execute").await;
    }
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"; 2]);

    let none = dashboard(tempfile::tempdir().unwrap().path());
    let said = String::from_utf8_lossy(&none.stderr);
    assert!(!none.status.success() && said.contains("Start `cloche serve`"), "{said}");
}

#[tokio::test]
async fn a_token_that_is_not_given_is_made_once_and_kept_private() {
    let first = Gateway::start_with(&[], &[("CLOCHE_OPERATOR_TOKEN", "")]);
    let path = first.data_dir().join("operator.token");
    let token = std::fs::read_to_string(&path).unwrap();
    assert_eq!(std::fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0);
    let second = first.another(&[], &[("CLOCHE_OPERATOR_TOKEN", "")]);
    for gateway in [&first, &second] {
        let line = "GET /auth-profiles/none/export";
        assert_eq!(ask(gateway, token.trim(), line, Value::Null).await.0, 404);
        assert!(!gateway.log().contains(token.trim()));
    }
}

/// Only root can call as someone else. For other users, `identity::neighbour` has a test.
#[tokio::test]
async fn another_user_of_the_machine_is_refused_unless_they_have_the_token() {
    let gateway = Gateway::start(&[]);
    let status_as = |user: u32, token: &str, path: &str| {
        let mut curl = Command::new("curl");
        curl.uid(user).args(["-q", "-s", "--noproxy", "*", "-o/dev/null", "-w%{http_code}"]);
        curl.args(["-H", &format!("Authorization:{token}")]).arg(format!("{}{path}", gateway.url));
        String::from_utf8(curl.output().unwrap().stdout).unwrap()
    };
    let me = rustix::process::geteuid();
    assert_eq!(status_as(me.as_raw(), "", "/auth-profiles"), "200");
    if !me.is_root() {
        // The harness would swallow `eprintln!`.
        return writeln!(std::io::stderr(), "NOT RUN: a call as another user needs root").unwrap();
    }
    for path in ["/auth-profiles", "/sessions", "/approvals", "/mcp/tools", "/audit/events"] {
        assert_eq!(status_as(65534, "", path), "401", "{path}");
        assert_eq!(status_as(65534, &format!("Bearer {OPERATOR_TOKEN}"), path), "200", "{path}");
    }
}

#[tokio::test]
async fn signing_out_ends_a_copy_of_the_cookie_on_every_replica() {
    let tokens = file("adas-token name=ada role=operator\n");
    let flags = ["--token-file", tokens.to_str().unwrap()];
    let first = Gateway::start(&flags);
    let second = first.another(&flags, &[]);
    let (copied, other) =
        (sign_in(&first, "adas-token").await, sign_in(&first, "adas-token").await);
    let status = async |gateway, cookie| {
        with_cookie(gateway, cookie, "GET /approvals").send().await.unwrap().status()
    };
    assert_eq!([status(&first, &copied).await, status(&second, &copied).await], [200; 2]);

    let out = with_cookie(&first, &copied, "DELETE /ui/auth/session").header("origin", &first.url);
    assert_eq!(out.send().await.unwrap().status(), 204);
    assert_eq!([status(&first, &copied).await, status(&second, &copied).await], [401; 2]);
    assert_eq!(status(&second, &other).await, 200);
    assert_eq!(
        request(&second, "adas-token", "GET /approvals").send().await.unwrap().status(),
        200
    );
}
