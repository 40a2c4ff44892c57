//! The built-in sites' recipes, on look-alike pages.

mod refusals;
pub mod witness;

use cloche_testkit::Gateway;
use serde_json::{Value, json};
use witness::{PASSWORD, SEED, Witness};

use crate::audit::stored_bytes_hold;
use crate::get;

const PAGES: [(&str, &str); 4] = [
    ("x", include_str!("pages/x.html")),
    ("instagram", include_str!("pages/instagram.html")),
    ("linkedin", include_str!("pages/linkedin.html")),
    ("outlook", include_str!("pages/outlook.html")),
];

struct Stage {
    gateway: Gateway,
    sites: Vec<Witness>,
    id: String,
}

impl Stage {
    /// Moves each site to a server of ours. There is a policy named for each action mode.
    async fn start(policy: &str) -> Self {
        let (folder, mut sites) = (tempfile::tempdir().unwrap(), Vec::new());
        for (name, page) in PAGES {
            let site = Witness::start([include_str!("pages/common.html"), page].concat()).await;
            let mend = format!("url: {}\nhosts: [127.0.0.1]\n", site.url);
            std::fs::write(folder.path().join(format!("{name}.yaml")), mend).unwrap();
            sites.push(site);
        }
        let ports = Vec::from_iter(sites.iter().map(Witness::port)).join(", ");
        let policies = ["Allow", "Confirm", "ReadOnly"].map(|mode| {
            format!(
                "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {{name: {}}}\n\
                 spec: {{egress: {{allow: [{{host: 127.0.0.1, ports: [{ports}]}}, \
                 {{host: 127.0.0.1, ports: [{ports}], methods: [POST], paths: [/event/repost]}}, \
                 {{host: localhost, ports: [{ports}]}}], flows: [{{from: '*', to: '*'}}]}}, \
                 actions: {{mode: {mode}}}, authProfiles: ['*'], \
                 secrets: [{{name: mine, secretKeyRef: {{name: mine, key: it}}, hosts: [127.0.0.1]}}]}}\n---\n",
                mode.to_lowercase()
            )
        });
        let secret = format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: mine}}\nstringData: {{it: {PASSWORD}}}\n"
        );
        let file = folder.path().join("policies");
        std::fs::write(&file, policies.concat() + &secret).unwrap();
        let args =
            ["--policy", file.to_str().unwrap(), "--sites-dir", folder.path().to_str().unwrap()];
        let gateway = Gateway::start_with(&args, &[("CLOCHE_LOG", "trace")]);
        let id = gateway.open(json!({ "policy": policy })).await;
        Self { gateway, sites, id }
    }

    async fn social(&self, name: &str, body: Value) -> (u16, Value) {
        let method = if body.is_null() { "GET" } else { "POST" };
        self.gateway.rest(&format!("{method} /sessions/{}/social/{name}", self.id), body).await
    }

    async fn ok(&self, name: &str, body: Value) -> Value {
        let (status, answer) = self.social(name, body).await;
        assert_eq!(status, 200, "{name}: {answer}");
        answer
    }

    async fn visit(&self, url: &str) {
        self.gateway.ok(&self.id, "browser_navigate", json!({ "url": url })).await;
    }

    /// Gives the approval, approved.
    async fn approve(&self, name: &str, body: Value) -> Value {
        let (status, answer) = self.social(name, body).await;
        assert_eq!(
            (status, &answer["error"]["code"]),
            (409, &json!("approval_required")),
            "{name}: {answer}"
        );
        let line =
            format!("POST /approvals/{}/approve", answer["approval"]["id"].as_str().unwrap());
        assert_eq!(self.gateway.rest(&line, json!({})).await.0, 200);
        answer["approval"].clone()
    }

    async fn execute(&self, approval: &Value) -> (u16, Value) {
        let line = format!("POST /approvals/{}/execute", approval["id"].as_str().unwrap());
        self.gateway.rest(&line, json!({})).await
    }

    /// Nothing arrives until it is executed, and then `events` do, once.
    async fn acts(&self, site: &Witness, name: &str, body: Value, events: &[&str]) -> Value {
        let approval = self.approve(name, body).await;
        assert_eq!(site.take(0).await, [""; 0], "{name}");
        let (status, answer) = self.execute(&approval).await;
        assert_eq!(status, 200, "{name}: {answer}");
        assert_eq!(self.execute(&approval).await.0, 409);
        assert_eq!(site.take(events.len()).await, events, "{name}");
        approval
    }
}

fn login(platform: &str, password: &str) -> Value {
    json!({ "platform": platform, "username": "ada", "password": password, "totp_secret": SEED })
}

#[tokio::test(flavor = "multi_thread")]
async fn every_site_signs_in_is_read_and_acts_only_once_approved_even_under_allow() {
    let stage = Stage::start("allow").await;
    let mut seen = String::new();
    for ((name, _), site) in PAGES.into_iter().zip(&stage.sites) {
        let mut body = login(name, if name == "linkedin" { "{{secret:mine}}" } else { PASSWORD });
        if name == "x" {
            body["auth_profile"] = "mine".into();
        }
        let signed_in = stage.ok("login", body).await;
        assert_eq!(signed_in["totp_used"], true, "{signed_in}");
        let events = site.take(2).await.join("\n");
        assert!(events.ends_with(&format!("{PASSWORD}\ncode CODE")), "{events}");
        seen += &signed_in.to_string();

        stage.visit(&format!("{}/ann", site.url)).await;
        let posts = stage.ok("posts?limit=2", Value::Null).await;
        assert_eq!(posts[0]["text"], "First bell", "{name}: {posts}");
        if name == "outlook" {
            stage.ok("search", json!({ "query": "a&b" })).await;
            assert_eq!(site.take(1).await, ["search a&b"]);
            let mail = json!({ "recipient": "ann@a.test", "text": "Hi" });
            let shown = stage.acts(site, "dm", mail, &["dm ann@a.test|Hi"]).await;
            assert_eq!(shown["request"]["body"], "The recipient: \"ann@a.test\"\nThe text:\nHi");
            continue;
        }
        let comments = stage.ok("comments", Value::Null).await;
        assert_eq!(comments[0]["text"], if name == "x" { "Second bell" } else { "Nice bell" });
        let profile = stage.ok("profile", Value::Null).await;
        assert!(profile["followers"].as_str().unwrap().starts_with("12 "), "{profile}");

        let second = || json!({ "post_index": 1 });
        let liked = stage.acts(site, "like", second(), &["like"]).await;
        assert!(liked["request"]["body"].as_str().unwrap().contains("Second bell"), "{liked}");
        stage.acts(site, "repost", second(), &["repost"]).await;
        stage
            .acts(site, "comment", json!({ "post_index": 1, "text": "Yes" }), &["comment Yes"])
            .await;
        stage.acts(site, "follow", json!({}), &["follow"]).await;
        stage.acts(site, "unfollow", json!({}), &["unfollow"]).await;
        stage.acts(site, "dm", json!({ "recipient": "ann", "text": "Hi" }), &["dm Hi"]).await;
        if name != "instagram" {
            let events =
                if name == "x" { &["draft", "post {text} é"][..] } else { &["post {text} é"] };
            let posted = stage.acts(site, "post", json!({ "text": "{text} é" }), events).await;
            assert_eq!(posted["request"]["body"], "The text:\n{text} é");
            assert!(posted["screenshot_url"].is_string(), "{posted}");
        }
        let found = stage.ok("search", json!({ "query": "a&b" })).await;
        assert!(found["after"]["url"].as_str().unwrap().ends_with("=a%26b"), "{found}");
    }

    let Stage { gateway, id, .. } = &stage;
    get(gateway, "/auth-profiles/mine").await;
    let script = gateway.ok(id, "browser_export_script", json!({})).await;
    assert!(
        script.contains("env(\"SECRET_X_PASSWORD\")") && script.contains("totp(\"TOTP_X\")"),
        "{script}"
    );
    let trail = get(gateway, "/audit/events?limit=500").await.to_string();
    assert!(trail.contains("browser_social_dm"));
    for secret in [PASSWORD, SEED] {
        assert!([&seen, &script, &trail, &gateway.log()].iter().all(|it| !it.contains(secret)));
        assert!(!stored_bytes_hold(gateway, secret.as_bytes()));
    }
}
