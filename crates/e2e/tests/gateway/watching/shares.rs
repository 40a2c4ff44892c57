//! Share links.

use cloche_testkit::{Gateway, http};
use serde_json::{Value, json};

use super::{LOGIN, Socket, Stage};
use crate::get;
use crate::rpc::{OLD, Rpc, opened};

async fn watch(gateway: &Gateway, token: &str) -> Result<Socket, u16> {
    let offers = format!("cloche.share, {token}");
    Socket::open(&gateway.url, "/share/live", &[("sec-websocket-protocol", &offers)]).await
}

/// The status and the body of a GET with this token.
async fn try_with(gateway: &Gateway, token: &str, path: &str) -> String {
    let request = http().get(format!("{}{path}", gateway.url)).bearer_auth(token);
    let response = request.send().await.unwrap();
    format!("{} {}", response.status().as_u16(), response.text().await.unwrap())
}

fn token(link: &Value) -> &str {
    link["token"].as_str().unwrap()
}

#[tokio::test]
async fn a_link_only_watches_until_it_expires_or_any_replica_revokes_it() {
    let stage = Stage::start("");
    let (gateway, id) = (&stage.gateway, stage.open(LOGIN, json!({})).await);
    let session = format!("/sessions/{id}");
    for ttl in [json!(0), json!(-1), json!(10081), json!("soon")] {
        let line = format!("POST {session}/share");
        assert_eq!(gateway.rest(&line, json!({ "ttl_minutes": ttl })).await.0, 400);
    }
    let link = stage.post(&format!("{session}/share"), Value::Null).await;
    assert_eq!(link["url"], format!("{}/ui/share#{}", gateway.url, token(&link)));
    let mut holder = watch(gateway, token(&link)).await.unwrap();
    assert!(holder.bytes().await.starts_with(&[0xff, 0xd8]));
    holder.send(json!({ "type": "take" })).await;
    holder.log_in("intruder").await;
    for path in [&session, &format!("{session}/live"), &format!("{session}/timeline"), "/sessions"]
    {
        assert!(try_with(gateway, token(&link), path).await.starts_with("401 "), "{path}");
    }

    let brief = stage.post(&format!("{session}/share"), json!({ "ttl_minutes": 0.08 })).await;
    assert_eq!(watch(gateway, token(&brief)).await.unwrap().close_code().await, 1008);
    assert!(try_with(gateway, token(&brief), "/share").await.contains("has expired"));
    assert_eq!(get(gateway, &session).await["takeover"]["person"], Value::Null);
    assert_eq!(stage.site.outcomes().await["events"]["sink"], Value::Null);

    let listed = get(gateway, &format!("{session}/shares")).await;
    assert!(listed[0]["id"] == link["id"] && listed[0]["token"].is_null() && listed[1].is_null());
    // Local gateways share a store and no sessions, so this one's link is revoked in the store.
    let folder = gateway.data_dir();
    let keys = cloche_store::Keys::read_or_make(&folder.join("encryption.key")).unwrap();
    let store = cloche_store::Store::open(&folder.join("store"), keys).await.unwrap();
    let share = store.share_of(token(&link)).await.unwrap().unwrap();
    store.revoke_share(&share, &Default::default()).await.unwrap();
    assert_eq!(holder.close_code().await, 1008);
    assert_eq!(watch(gateway, token(&link)).await.unwrap_err(), 401);

    let last = stage.post(&format!("{session}/share"), Value::Null).await;
    let mut holder = watch(gateway, token(&last)).await.unwrap();
    let revoke = format!("DELETE {session}/shares/{}", last["id"].as_str().unwrap());
    assert_eq!(gateway.rest(&revoke, Value::Null).await.0, 200);
    assert_eq!(holder.close_code().await, 1008);
    assert!(try_with(gateway, token(&last), "/share").await.contains("was revoked"));
    assert_eq!(stage.events("share").await.last().unwrap(), "token:ada revoked");
    let records = stage.records().await;
    for link in [link, brief, last] {
        assert!(!records.contains(token(&link).split_once('.').unwrap().1));
    }
}

#[tokio::test]
async fn a_link_opens_no_later_session_of_the_same_id_and_cannot_be_guessed() {
    let (site, gateway) = crate::shop(&[]);
    let (rpc, page) = (Rpc::connect(&gateway.url, OLD).await, json!({ "url": site.url("/login") }));
    let id = opened(&rpc.call("browser_navigate", page.clone()).await);
    let share = async || gateway.rest(&format!("POST /sessions/{id}/share"), Value::Null).await.1;
    let old = share().await;
    rpc.call("browser_close", json!({})).await;
    assert_eq!(opened(&rpc.call("browser_navigate", page).await), id);
    assert_eq!(watch(&gateway, token(&old)).await.unwrap_err(), 404);

    let new = share().await;
    assert!(try_with(&gateway, token(&new), "/share").await.contains(&id));
    let (new_id, signature) = (new["id"].as_str().unwrap(), token(&old).split_once('.').unwrap().1);
    assert_eq!(watch(&gateway, &format!("{new_id}.{signature}")).await.unwrap_err(), 401);
    let mut guesses = 0;
    while watch(&gateway, &format!("{new_id}.{guesses}")).await.unwrap_err() == 401 {
        guesses += 1;
        assert!(guesses < 200, "guessing is never stopped");
    }
    assert_eq!(watch(&gateway, "another.guess").await.unwrap_err(), 429);
    watch(&gateway, token(&new)).await.unwrap().told("/login").await;
}
