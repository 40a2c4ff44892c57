//! Files cross the gateway whole, and never run on its origin.

use cloche_testkit::{Gateway, eventually, ref_of};
use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::shop;

const REPORT: &str = "id,total\n1,42\n";

async fn upload(gateway: &Gateway, id: &str, name: &str, bytes: Vec<u8>) -> (u16, Value) {
    let form =
        Form::new().text("note", "x").part("file", Part::bytes(bytes).file_name(name.to_owned()));
    let request = gateway.request(Method::POST, &format!("/sessions/{id}/uploads"));
    let response = request.multipart(form).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

#[tokio::test]
async fn a_download_is_fetched_by_the_link_in_the_reply() {
    let (site, gateway) = shop(&["--grant", "downloads"]);
    let id = gateway.open(json!({ "start_url": site.url("/download") })).await;
    let path = format!("/artifacts/{id}/report.csv");
    let clicked = gateway.ok(&id, "browser_click", json!({ "target": "a" })).await;
    assert!(clicked.contains(&format!("{}{path}", gateway.url)), "{clicked}");
    let (_, listed) = gateway.rest(&format!("GET /sessions/{id}/downloads"), Value::Null).await;
    assert_eq!((&listed[0]["url"], &listed[0]["status"]), (&json!(path), &json!("completed")));
    assert!(gateway.ok(&id, "browser.list_downloads", json!({})).await.contains(&path));
    assert!(gateway.ok(&id, "browser_list_downloads", json!({})).await.contains(&path));
    let file = gateway.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(file.text().await.unwrap(), REPORT);

    let other = gateway.open(json!({})).await;
    for path in [format!("{other}/report.csv"), format!("{id}/..%2F..%2F..%2F..%2Fetc%2Fpasswd")] {
        let (status, answer) = gateway.rest(&format!("GET /artifacts/{path}"), Value::Null).await;
        assert!([400, 404].contains(&status), "{path}: {answer}");
    }
}

#[tokio::test]
async fn a_file_of_any_size_comes_back_whole_and_only_as_an_attachment() {
    let (_site, gateway) = shop(&["--grant", "uploads"]);
    let id = gateway.open(json!({})).await;
    for size in [0, 1, 1 << 20, (3 << 20) + 17] {
        let bytes: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
        let (status, staged) = upload(&gateway, &id, "résumé; <b>.html", bytes.clone()).await;
        assert_eq!((status, &staged["size"]), (200, &json!(size)), "{staged}");
        let file =
            gateway.request(Method::GET, staged["url"].as_str().unwrap()).send().await.unwrap();
        let header = |name: &str| file.headers()[name].to_str().unwrap();
        assert_eq!(header("content-type"), "application/octet-stream");
        assert_eq!(header("x-content-type-options"), "nosniff");
        assert!(header("content-disposition").starts_with("attachment; "));
        assert!(header("content-security-policy").starts_with("sandbox"));
        assert!(file.bytes().await.unwrap() == bytes, "{size} bytes came back changed");
    }
}

#[tokio::test]
async fn a_staged_file_reaches_the_page() {
    let (site, gateway) = shop(&["--grant", "uploads"]);
    let id = gateway.open(json!({ "start_url": site.url("/upload") })).await;
    let bare = gateway.request(Method::POST, &format!("/sessions/{id}/uploads?name=a.csv"));
    let staged: Value = bare.body(REPORT).send().await.unwrap().json().await.unwrap();
    let action = format!("POST /sessions/{id}/actions/upload");
    let (status, _) =
        gateway.rest(&action, json!({ "selector": "#file", "file_path": "/etc/passwd" })).await;
    assert!([400, 404].contains(&status));
    let body = json!({ "selector": "#file", "file_path": staged["file_path"], "approved": true });
    assert_eq!(gateway.rest(&action, body).await.0, 200);
    site.passes("upload-hidden").await;

    gateway.ok(&id, "browser_stage_file", json!({ "name": "b.csv", "text": REPORT })).await;
    let button = ref_of(&gateway.ok(&id, "browser_snapshot", json!({})).await, "detached");
    gateway.ok(&id, "browser_click", json!({ "target": button })).await;
    gateway.ok(&id, "browser_file_upload", json!({ "paths": ["b.csv"] })).await;
    site.passes("upload-detached").await;
}

#[tokio::test]
async fn an_upload_needs_its_grant_and_keeps_to_the_limit() {
    let (_site, gateway) = shop(&[]);
    let id = gateway.open(json!({})).await;
    let (status, refusal) = upload(&gateway, &id, "a.csv", REPORT.into()).await;
    assert_eq!((status, &refusal["error"]["code"]), (403, &json!("blocked_by_policy")));

    let mut stream = tokio::net::TcpStream::connect(&gateway.url["http://".len()..]).await.unwrap();
    let head = format!(
        "POST /sessions/{id}/uploads?name=a HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\
         Expect: 100-continue\r\nConnection: close\r\n\r\n",
        101 << 20
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("100 MiB"), "{answer}");
}

async fn fetch(gateway: &Gateway, link: &Value) -> (u16, usize) {
    let response = gateway.request(Method::GET, link.as_str().unwrap()).send().await.unwrap();
    (response.status().as_u16(), response.bytes().await.unwrap().len())
}

/// The session's downloads, once `count` of them are complete.
async fn downloads(gateway: &Gateway, id: &str, count: usize) -> Vec<Value> {
    let mut done = Vec::new();
    eventually("the downloads were complete", async || {
        let all = crate::get(gateway, &format!("/sessions/{id}/downloads")).await;
        done = serde_json::from_value::<Vec<Value>>(all).unwrap();
        done.retain(|it| it["status"] == "completed");
        done.len() == count
    })
    .await;
    done
}

#[tokio::test]
async fn a_link_names_one_file_for_good_and_files_outlive_a_suspension() {
    let (site, gateway) = shop(&["--grant", "downloads,uploads"]);
    let links = "<a id=one href='/file?name=report.csv&size=11'>One</a>
        <a id=two href='/file?name=report.csv&size=22'>Two</a>";
    let id = gateway.open(json!({ "start_url": site.put("links", links).await })).await;
    gateway.ok(&id, "browser_click", json!({ "target": "#one" })).await;
    gateway.ok(&id, "browser_stage_file", json!({ "name": "a.csv", "text": REPORT })).await;
    let first = downloads(&gateway, &id, 1).await[0]["url"].take();
    assert_eq!(gateway.rest(&format!("POST /sessions/{id}/suspend"), json!({})).await.0, 200);

    gateway.ok(&id, "browser_click", json!({ "target": "#two" })).await;
    let both = downloads(&gateway, &id, 2).await;
    let second = &both.iter().find(|it| it["url"] != first).unwrap()["url"];
    gateway.ok(&id, "browser_navigate", json!({ "url": site.url("/upload") })).await;
    let upload = json!({ "selector": "#file", "file_path": "a.csv" });
    let (status, answer) =
        gateway.rest(&format!("POST /sessions/{id}/actions/upload"), upload).await;
    assert_eq!(status, 200, "{answer}");
    site.passes("upload-hidden").await;
    for _ in ["open", "closed"] {
        let sizes = [fetch(&gateway, &first).await, fetch(&gateway, second).await];
        assert_eq!(sizes, [(200, 11), (200, 22)]);
        gateway.rest(&format!("DELETE /sessions/{id}"), Value::Null).await;
    }
}

#[tokio::test]
async fn a_pdf_opened_with_no_grant_outlives_a_suspension_and_is_still_only_read() {
    let (site, gateway) = shop(&["--grant", "uploads"]);
    let id = gateway.open(json!({ "start_url": site.url("/upload") })).await;
    gateway.ok(&id, "browser_navigate", json!({ "url": site.url("/invoice.pdf") })).await;
    let read = json!({ "file": "invoice.pdf" });
    assert!(gateway.ok(&id, "browser_read", read.clone()).await.contains("Invoice total 42.00"));
    assert_eq!(gateway.rest(&format!("POST /sessions/{id}/suspend"), json!({})).await.0, 200);

    assert!(gateway.ok(&id, "browser_read", read).await.contains("Invoice total 42.00"));
    for name in ["invoice.pdf", "read-only%2Finvoice.pdf"] {
        assert_eq!(fetch(&gateway, &json!(format!("/artifacts/{id}/{name}"))).await.0, 404);
        let upload = json!({ "selector": "#file", "file_path": name.replace("%2F", "/") });
        let (status, answer) =
            gateway.rest(&format!("POST /sessions/{id}/actions/upload"), upload).await;
        assert!(status == 404 && answer.to_string().contains("has no file"), "{answer}");
    }
}

#[tokio::test]
async fn every_completed_download_has_a_live_link_after_a_close() {
    let (site, gateway) = shop(&["--grant", "downloads", "--rate-limit=0"]);
    let page = "<a id=link></a><button onclick=\"start()\">All</button><script>
        async function start() {
          for (let size = 1; size <= 60; size++) {
            Object.assign($('link'), { href: `/file?name=${size}.bin&size=${size}`, download: '' }).click();
            await new Promise((go) => setTimeout(go, 150));
          }
        }</script>";
    let id = gateway.open(json!({ "start_url": site.put("many", page).await })).await;
    gateway.ok(&id, "browser_click", json!({ "target": "button" })).await;
    let all = downloads(&gateway, &id, 60).await;
    gateway.ok(&id, "browser_close", json!({})).await;
    for download in all {
        let size = download["filename"].as_str().unwrap().trim_end_matches(".bin").parse().unwrap();
        assert_eq!(fetch(&gateway, &download["url"]).await, (200, size), "{download}");
    }
}
