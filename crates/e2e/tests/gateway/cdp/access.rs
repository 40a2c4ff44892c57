//! Who may connect, and what stops a client that has.

use cloche_testkit::{Gateway, Site, eventually};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{TOKEN, gateway};
use crate::watching::socket::Socket;
use crate::{get, session_count};

async fn connect(gateway: &Gateway, path: &str) -> Result<Socket, u16> {
    Socket::open(&gateway.url, path, &[("Authorization", &format!("Bearer {TOKEN}"))]).await
}

async fn call(client: &mut Socket, session: &Value, method: &str, params: Value) -> Value {
    client.send(json!({ "id": 7, "method": method, "params": params, "sessionId": session })).await;
    client.told("{\"id\":7,").await
}

#[tokio::test]
async fn without_the_grant_no_client_connects_and_no_session_opens() {
    let gateway = gateway(&Site::start(), &[], &[]);
    assert_eq!(Socket::open(&gateway.url, "/cdp", &[]).await.unwrap_err(), 401);
    assert_eq!(Socket::open(&gateway.url, "/cdp?ticket=made-up", &[]).await.unwrap_err(), 401);
    for (path, status) in [("/cdp", 403), ("/cdp?polcy=a", 400), ("/sessions/none/cdp", 404)] {
        assert_eq!(connect(&gateway, path).await.unwrap_err(), status, "{path}");
    }
    let (status, answer) = gateway.rest("GET /cdp/json/version", Value::Null).await;
    assert!(status == 403 && answer.to_string().contains("--grant rawcdp"), "{answer}");
    assert_eq!(session_count(&gateway).await, 0);
}

#[tokio::test]
async fn a_person_in_control_stops_a_raw_client_and_a_saved_login_stays_out_of_its_sight() {
    let site = Site::start();
    let gateway = gateway(&site, &["--actions", "allow", "--grant", "rawcdp"], &[]);
    let page = "<script>localStorage.a = 1; onkeydown = it => fetch('/sink/' + it.key)</script>";
    let id = gateway.open(json!({ "start_url": site.put("keys", page).await })).await;
    let path = format!("/sessions/{id}/cdp");
    let mut client = connect(&gateway, &path).await.unwrap();
    let targets = call(&mut client, &Value::Null, "Target.getTargets", json!({})).await;
    let mut targets = targets["result"]["targetInfos"].as_array().unwrap().iter();
    let tab = &targets.find(|target| target["type"] == "page").unwrap()["targetId"];
    let attach = json!({ "targetId": tab, "flatten": true });
    let attached = call(&mut client, &Value::Null, "Target.attachToTarget", attach).await;
    let session = &attached["result"]["sessionId"];
    let key = |key| json!({ "type": "keyDown", "key": key });

    let mut person = connect(&gateway, &format!("/sessions/{id}/live")).await.unwrap();
    person.take().await;
    for (method, params) in [
        ("Input.dispatchKeyEvent", key("a")),
        ("Runtime.evaluate", json!({ "expression": "fetch('/sink/script')" })),
    ] {
        let answer = call(&mut client, session, method, params).await;
        assert!(answer.to_string().contains("human_in_control"), "{answer}");
    }
    person.release().await;
    call(&mut client, session, "Input.dispatchKeyEvent", key("b")).await;
    eventually("a key came", async || !site.recorded("sink").await.is_empty()).await;
    assert_eq!(site.recorded("sink").await, ["GET /sink/b"]);

    // Saving visits each origin in a hidden page. A client that waited on that page would stall it.
    let mut watcher = connect(&gateway, &path).await.unwrap();
    let all = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
    call(&mut watcher, &Value::Null, "Target.setAutoAttach", all).await;
    call(&mut watcher, &Value::Null, "Target.setDiscoverTargets", json!({ "discover": true }))
        .await;
    let save = format!("POST /sessions/{id}/auth-profiles");
    let (status, saved) = gateway.rest(&save, json!({ "profile_name": "jam" })).await;
    assert_eq!(status, 200, "{saved}");
    watcher.send(json!({ "id": 8, "method": "Browser.getVersion" })).await;
    let next = watcher.until("message", |it| it.is_text().then(|| it.to_string())).await;
    assert!(next.starts_with("{\"id\":8,"), "{next}");

    let _more = [connect(&gateway, &path).await.unwrap(), connect(&gateway, &path).await.unwrap()];
    assert_eq!(connect(&gateway, &path).await.unwrap_err(), 429);
    // Only the gateway and the browser talk in binary.
    watcher.try_send(Message::binary(b"{}".to_vec())).await;
    assert_eq!(watcher.close_code().await, 1009);
    assert!(get(&gateway, "/audit/events").await.to_string().contains("cdp.connect"));
    gateway.ok(&id, "browser_close", json!({})).await;
    assert_eq!(client.close_code().await, 1000);
}

#[tokio::test]
async fn a_session_has_a_raw_client_or_secrets_and_never_both() {
    let site = Site::start();
    let spec = format!(
        "{{egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}, actions: {{grants: [RawCdp]}}, \
         secrets: [{{name: a, secretKeyRef: {{name: shop, key: a}}, hosts: [127.0.0.1]}}]}}\n---\n\
         apiVersion: v1\nkind: Secret\nmetadata: {{name: shop}}\nstringData: {{a: plum-jam}}",
        site.port
    );
    let gateway = Gateway::with_policy(&spec, &[]);
    let page = "<input type=password oninput=\"fetch('/sink/' + value)\">";
    let start = json!({ "start_url": site.put("login", page).await });
    let typing = json!({ "target": "input", "text": "{{secret:a}}" });

    let id = gateway.open(start.clone()).await;
    drop(connect(&gateway, &format!("/sessions/{id}/cdp")).await.unwrap());
    gateway.fails(&id, "browser_type", typing.clone(), "blocked_by_policy").await;
    let id = gateway.open(start).await;
    gateway.ok(&id, "browser_type", typing).await;
    assert_eq!(connect(&gateway, &format!("/sessions/{id}/cdp")).await.unwrap_err(), 403);
    eventually("the secret came", async || !site.recorded("sink").await.is_empty()).await;
    assert_eq!(site.recorded("sink").await, ["GET /sink/plum-jam"]);
}
