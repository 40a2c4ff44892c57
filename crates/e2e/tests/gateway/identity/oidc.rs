//! Bearer tokens from a real OIDC provider.

use std::time::{Instant, UNIX_EPOCH};

use cloche_testkit::servers::Nginx;
use cloche_testkit::{Authority, Gateway, eventually, http};
use serde_json::{Value, json};

use super::provider::Provider;
use super::{identity, send, status};

async fn get(url: &str) -> Value {
    http().get(url).send().await.unwrap().json().await.unwrap()
}

/// An access token for `resource`, by the client credentials grant.
async fn grant(provider: &Provider, resource: &str) -> String {
    let request = provider.post("/token").basic_auth("robots", Some("robots"));
    let request = request.header("content-type", "application/x-www-form-urlencoded");
    let answer = request.body(format!("grant_type=client_credentials&resource={resource}")).send();
    let answer: Value = answer.await.unwrap().json().await.unwrap();
    answer["access_token"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
}

/// A sound token, but for `changes`. A null removes a claim.
pub async fn forge(provider: &Provider, gateway: &Gateway, mut changes: Value) -> String {
    let mut claims = json!({
        "iss": provider.issuer, "aud": gateway.url, "sub": "ada", "groups": ["ada"],
        "exp": now() + 3600,
    });
    let claims = claims.as_object_mut().unwrap();
    claims.extend(changes["claims"].as_object().cloned().unwrap_or_default());
    claims.retain(|_, value| !value.is_null());
    changes["claims"] = json!(claims);
    provider.post("/test/sign").json(&changes).send().await.unwrap().text().await.unwrap()
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

#[tokio::test]
async fn a_client_follows_the_401_to_the_provider_and_gets_in_with_its_token() {
    let provider = Provider::start();
    let gateway = provider.gateway(&[]);
    for (line, resource) in [("POST /mcp", "/mcp"), ("GET /sessions", "")] {
        let refused = send(&gateway, "", line).await;
        assert_eq!(refused.status(), 401);
        let challenge = refused.headers()["www-authenticate"].to_str().unwrap();
        let pointer = challenge.split_once("resource_metadata=\"").unwrap().1;
        let metadata = get(pointer.trim_end_matches('"')).await;
        assert_eq!(metadata["resource"], format!("{}{resource}", gateway.url));
        assert_eq!(metadata["authorization_servers"], json!([provider.issuer]));

        let token = grant(&provider, metadata["resource"].as_str().unwrap()).await;
        assert_eq!(status(&gateway, &token, "GET /sessions").await, 200);
        assert_eq!(status(&gateway, &token, "GET /audit/events").await, 403);
        let found = identity(&gateway, &token).await;
        assert_eq!(found["name"], "oidc:robots");
        assert_eq!(found["reach"], json!([{ "role": "agent", "namespace": "a", "policy": null }]));
    }
    let elsewhere = grant(&provider, "https://other.test/mcp").await;
    assert_eq!(status(&gateway, &elsewhere, "GET /sessions").await, 401);
}

#[tokio::test]
async fn a_token_with_the_wrong_issuer_audience_time_key_or_algorithm_is_refused() {
    let provider = Provider::start();
    let gateway = provider.gateway(&[]);
    for (changes, expected, says) in [
        (json!({}), 200, "[]"),
        (json!({ "claims": { "aud": ["other", gateway.url] } }), 200, "[]"),
        (json!({ "claims": { "iss": "http://127.0.0.1:1" } }), 401, "another service"),
        (json!({ "claims": { "aud": "dashboard" } }), 401, "another audience"),
        (json!({ "claims": { "aud": [] } }), 401, "another audience"),
        (json!({ "claims": { "aud": null } }), 401, "lacks"),
        (json!({ "claims": { "exp": null } }), 401, "lacks"),
        (json!({ "claims": { "sub": null } }), 401, "no subject"),
        (json!({ "claims": { "exp": now() - 60 } }), 401, "expired"),
        (json!({ "claims": { "nbf": now() + 3000 } }), 401, "not valid yet"),
        (json!({ "claims": { "groups": ["guests"] } }), 403, "oidc:ada has no role"),
        (json!({ "key": "another" }), 401, "not signed by the provider"),
        (json!({ "header": { "alg": "ES256" } }), 401, "not signed by the provider"),
        (json!({ "header": { "alg": "HS256" } }), 401, "public key"),
        (json!({ "header": { "alg": "none" } }), 401, "unauthorized"),
    ] {
        let token = forge(&provider, &gateway, changes.clone()).await;
        let response = send(&gateway, &token, "GET /sessions").await;
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status == expected && text.contains(says), "{changes}: {status} {text}");
    }
}

#[tokio::test]
async fn keys_rotate_and_unknown_keys_do_not_flood_the_provider() {
    let provider = Provider::start();
    let gateway = provider.gateway(&[]);
    let (started, old) = (Instant::now(), grant(&provider, &gateway.url).await);
    assert_eq!(status(&gateway, &old, "GET /sessions").await, 200);
    for number in 0..20 {
        let unknown = json!({ "header": { "kid": format!("key-{number}") } });
        let token = forge(&provider, &gateway, unknown).await;
        assert_eq!(status(&gateway, &token, "GET /sessions").await, 401);
    }
    let fetches = get(&format!("{}/test/fetches", provider.issuer)).await.as_u64().unwrap();
    assert!((1..=1 + started.elapsed().as_secs() / 5).contains(&fetches), "{fetches}");

    provider.post("/test/rotate").send().await.unwrap();
    let new = grant(&provider, &gateway.url).await;
    let passes = async || status(&gateway, &new, "GET /sessions").await == 200;
    eventually("the new key was fetched", passes).await;
    assert_eq!(status(&gateway, &old, "GET /sessions").await, 401);
}

#[tokio::test]
async fn a_provider_that_is_down_lets_nobody_in_and_stops_no_other_token() {
    let provider = Provider::start();
    let gateway = provider.gateway(&["--token=owner"]);
    let token = grant(&provider, &gateway.url).await;
    drop(provider);
    assert_eq!(status(&gateway, &token, "GET /sessions").await, 503);
    assert_eq!(status(&gateway, "owner", "GET /sessions").await, 200);
}

/// The recipes of docs/identity.md, on tokens with the claims that each provider gives.
#[tokio::test]
async fn entra_and_keycloak_tokens_pass_by_their_recipes_and_a_refusal_names_the_claim() {
    const APPLICATION: &str = "6e74172b-be56-4843-9ff4-e66a39bb12e3";
    let provider = Provider::start();
    let rules = "roles=Cloche.Operator role=operator; realm_access.roles=cloche-agent role=agent; \
        email=ada@example.com role=admin";
    let audiences = format!("{APPLICATION},cloche");
    let variables = [("CLOCHE_OIDC_ROLE", rules), ("CLOCHE_OIDC_AUDIENCE", &audiences)];
    let gateway = provider.gateway_with(&[], &variables);
    let (email, realm) =
        ("ada@example.com", json!({ "roles": ["offline_access", "cloche-agent"] }));
    for (claims, expected, says) in [
        (json!({ "aud": APPLICATION, "roles": ["Cloche.Operator"] }), 200, "[]"),
        (json!({ "aud": APPLICATION, "email": email, "xms_edov": true }), 200, "[]"),
        (json!({ "aud": APPLICATION, "email": email }), 403, "email_verified or xms_edov"),
        (json!({ "aud": APPLICATION, "email": email, "xms_edov": false }), 403, "xms_edov"),
        (json!({ "aud": APPLICATION, "roles": ["Reader"] }), 403, "matches the claim roles"),
        (json!({ "aud": APPLICATION, "iss": "https://sts.windows.net/tenant/" }), 401, "claim iss"),
        (json!({ "aud": ["cloche", "account"], "realm_access": realm }), 200, "[]"),
        (json!({ "aud": "account", "realm_access": realm }), 401, r#"claim aud is \"account\""#),
        (json!({ "aud": null, "realm_access": realm }), 401, "lacks the claim aud"),
        (json!({ "aud": "cloche", "realm_access": realm, "sub": null }), 401, "claim sub"),
        (
            json!({ "aud": "cloche", "email": email, "email_verified": false }),
            403,
            "email_verified",
        ),
        (json!({ "aud": "cloche" }), 403, "has no claim realm_access.roles"),
    ] {
        let token = forge(&provider, &gateway, json!({ "claims": claims })).await;
        let response = send(&gateway, &token, "GET /sessions").await;
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status == expected && text.contains(says), "{claims}: {status} {text}");
    }
}

#[tokio::test]
async fn a_provider_under_a_private_authority_is_trusted_only_with_that_authority() {
    let (provider, ours, theirs) =
        (Provider::start(), Authority::generate(), Authority::generate());
    let port = provider.issuer.rsplit_once(':').unwrap().1.parse().unwrap();
    let rewrite = format!(
        "sub_filter_types application/json; sub_filter_once off; \
         sub_filter '{}' 'https://$http_host'; sub_filter 'http://localhost' 'https://localhost';",
        provider.issuer
    );
    let front = Nginx::start(port, &ours.issue("DNS:localhost"), &rewrite);
    let issuer = format!("https://localhost:{}", front.port);
    for (authority, expected) in [(&ours, 200), (&theirs, 503)] {
        let flag = format!("--oidc-ca-file={}", authority.0.path().display());
        let gateway = provider.gateway_with(&[&flag], &[("CLOCHE_OIDC_ISSUER", &issuer)]);
        let token = forge(&provider, &gateway, json!({ "claims": { "iss": issuer } })).await;
        assert_eq!(status(&gateway, &token, "GET /sessions").await, expected, "{}", gateway.log());
    }
}
