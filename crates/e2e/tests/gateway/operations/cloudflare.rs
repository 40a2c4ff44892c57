//! Cloudflare Access, played by a key set on loopback and tokens of its documented shape.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{KeyPair, KeySize, PublicKeyComponents};
use aws_lc_rs::signature::{KeyPair as _, RSA_PKCS1_SHA256};
use axum::routing::get;
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cloche_testkit::{Gateway, http};
use jiff::Timestamp;
use serde_json::{Value, json};

const HEADER: &str = "cf-access-jwt-assertion";

fn sign(key: &KeyPair, claims: &Value) -> String {
    let head = json!({ "alg": "RS256", "kid": "one", "typ": "JWT" });
    let signed = [&head, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).unwrap();
    format!("{signed}.{}", BASE64.encode(signature))
}

#[tokio::test]
async fn only_a_header_that_access_signed_for_this_application_gives_a_role() {
    let [key, other_key] = [(); 2].map(|()| KeyPair::generate(KeySize::Rsa2048).unwrap());
    let PublicKeyComponents::<Vec<u8>> { n, e } = key.public_key().into();
    let (n, e) = (BASE64.encode(n), BASE64.encode(e));
    let published =
        json!({ "kid": "one", "kty": "RSA", "alg": "RS256", "use": "sig", "n": n, "e": e });
    let certs = get(async move || Json(json!({ "keys": [published] })));
    let issuer = super::serve(Router::new().route("/cdn-cgi/access/certs", certs)).await;
    let rules = "email=ada@example.com role=operator; common_name=bot.access role=agent";
    let gateway = Gateway::start_with(
        &["--cloudflare-access-issuer", &format!("{issuer}/"), "--cloudflare-access-audience=tag"],
        &[("CLOCHE_CLOUDFLARE_ACCESS_ROLE", rules), ("CLOCHE_TOKEN", "root")],
    );
    let now = Timestamp::now().as_second();
    let claims = |changes: Value| {
        let mut claims = json!({
            "aud": ["tag"], "iss": issuer, "exp": now + 3600, "nbf": now, "type": "app",
            "sub": "7335d417", "email": "ada@example.com",
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    };
    let ask = async |line: &str, headers: &[(&str, &str)]| {
        let (method, path) = line.split_once(' ').unwrap();
        let request = http().request(method.parse().unwrap(), format!("{}{path}", gateway.url));
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    };

    let ada = sign(&key, &claims(json!({})));
    let bot = sign(&key, &claims(json!({ "sub": "", "email": null, "common_name": "bot.access" })));
    let with = |changes| sign(&key, &claims(changes));
    let unsigned =
        format!("{}.{}.", BASE64.encode(r#"{"alg":"none"}"#), ada.split('.').nth(1).unwrap());
    for (token, status, says) in [
        (&ada, 200, "cloudflare:ada@example.com"),
        (&bot, 200, "cloudflare:bot.access"),
        (&with(json!({ "email": "eve@example.com" })), 403, "has no role"),
        (&with(json!({ "aud": ["another"] })), 401, "another audience"),
        (&with(json!({ "iss": "https://other.cloudflareaccess.com" })), 401, "another issuer"),
        (&with(json!({ "exp": now - 600 })), 401, "has expired"),
        (&with(json!({ "exp": null })), 401, "lacks the claim exp"),
        (&with(json!({ "nbf": now + 3000 })), 401, "not valid yet"),
        (&with(json!({ "email": null })), 401, "no person"),
        (&sign(&other_key, &claims(json!({}))), 401, "not signed by"),
        (&unsigned, 401, "not signed with"),
    ] {
        let answer = ask("GET /operator", &[(HEADER, token)]).await;
        assert!(answer.0 == status && answer.1.contains(says), "{says}: {answer:?}");
    }

    let (as_ada, as_bot) = ((HEADER, ada.as_str()), (HEADER, bot.as_str()));
    let email = ("cf-access-authenticated-user-email", "ada@example.com");
    let (own, foreign) = (("origin", gateway.url.as_str()), ("sec-fetch-site", "cross-site"));
    for (line, headers, status, says) in [
        ("GET /operator", &[email][..], 401, "missing"),
        ("GET /operator", &[as_ada, ("authorization", "Bearer root")], 200, "token:default"),
        ("GET /operator", &[("authorization", &format!("Bearer {ada}"))], 401, "wrong"),
        ("GET /ui/auth/session", &[as_ada], 200, "cloudflare:ada@example.com"),
        ("GET /audit/events", &[as_ada], 200, "["),
        ("GET /audit/events", &[as_bot], 403, "forbidden"),
        ("DELETE /sessions/none", &[as_bot], 404, "session_not_found"),
        ("DELETE /sessions/none", &[as_ada, own], 404, "session_not_found"),
        ("GET /operator", &[as_ada, foreign], 403, "own pages"),
    ] {
        let answer = ask(line, headers).await;
        assert!(answer.0 == status && answer.1.contains(says), "{line} {says}: {answer:?}");
    }
    assert!(!gateway.log().contains(&ada));
}
