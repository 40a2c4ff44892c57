//! The default mode, on a small page for each thing that real applications do. The site's server
//! says what arrived. It is a site of its own under each name, such as `crm.localhost`.

mod flows;
mod hosts;
mod intranets;
mod loading;
mod messages;
mod reads;
mod remembering;
mod sending;
mod signing_in;

use cloche_testkit::{Gateway, Site, ToolResult, eventually};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const PASSWORD: &str = "fixture-password-7391";

/// A gateway and a site. It plays both the agent and the approver.
pub struct Office {
    pub gateway: Gateway,
    pub site: Site,
    pub policy: NamedTempFile,
    pub id: String,
}

/// `PORT` in `spec` stands for the site's.
fn write_policy(file: &NamedTempFile, site: &Site, spec: &str) {
    let secret = "secrets: [{name: password, secretKeyRef: {name: logins, key: password}, \
                  hosts: [crm.localhost, idp.localhost]}]";
    let egress = match spec.contains("egress:") {
        true => "",
        false => "egress: {allow: [{host: '*.localhost', ports: [PORT]}]},",
    };
    let text = format!(
        "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {{name: default}}\n\
         spec: {{{secret}, {egress} {spec}}}\n---\n\
         apiVersion: v1\nkind: Secret\nmetadata: {{name: logins}}\nstringData: {{password: {PASSWORD}}}\n"
    );
    std::fs::write(file, text.replace("PORT", &site.port.to_string())).unwrap();
}

impl Office {
    /// `spec` is further fields of the policy. Without `egress`, it allows every `*.localhost`.
    pub async fn start(spec: &str) -> Self {
        Self::start_with(spec, &[]).await
    }

    pub async fn start_with(spec: &str, variables: &[(&str, &str)]) -> Self {
        let (site, policy) = (Site::start(), NamedTempFile::new().unwrap());
        write_policy(&policy, &site, spec);
        let gateway =
            Gateway::start_with(&["--policy", policy.path().to_str().unwrap()], variables);
        let id = gateway.open(json!({})).await;
        Self { gateway, site, policy, id }
    }

    pub async fn set_policy(&self, spec: &str) {
        let count = || self.gateway.log().matches("The policy files have changed").count();
        let before = count();
        write_policy(&self.policy, &self.site, spec);
        eventually("the policy file was read again", async || count() > before).await;
    }

    /// `place` is such as `crm/own/page`.
    pub fn url(&self, place: &str) -> String {
        let (name, path) = place.split_once('/').unwrap();
        format!("http://{name}.localhost:{}/{path}", self.site.port)
    }

    /// Puts a page at `/own/NAME` of every site. In it, `@evil/` stands for that site's address.
    pub async fn put(&self, name: &str, body: &str) {
        let names = ["crm", "evil", "idp", "cdn", "maps"].iter();
        let fill =
            |body: String, it| body.replace(&format!("@{it}/"), &self.url(&format!("{it}/")));
        self.site.put(name, &names.fold(body.to_owned(), fill)).await;
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> ToolResult {
        self.gateway.call(&self.id, &format!("browser_{tool}"), arguments).await
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> String {
        self.gateway.ok(&self.id, &format!("browser_{tool}"), arguments).await
    }

    pub async fn refused(&self, tool: &str, arguments: Value) -> String {
        self.gateway
            .fails(&self.id, &format!("browser_{tool}"), arguments, "blocked_by_policy")
            .await
    }

    pub async fn go(&self, place: &str) -> String {
        self.ok("navigate", self.at(place)).await
    }

    pub fn at(&self, place: &str) -> Value {
        json!({ "url": self.url(place) })
    }

    /// Opens a new page of `crm.localhost`.
    pub async fn show(&self, body: &str) -> String {
        self.put("page", body).await;
        self.go("crm/own/page").await
    }

    /// Signs in at `crm.localhost` with the policy's secret.
    pub async fn sign_in(&self) {
        self.go("crm/login").await;
        self.ok("type", json!({ "target": "[name=user]", "text": "ada" })).await;
        self.ok(
            "type",
            json!({ "target": "[name=password]", "text": "{{secret:password}}", "submit": true }),
        )
        .await;
    }

    /// Gives the approval of a call that must be held.
    pub async fn held(&self, tool: &str, arguments: Value) -> Value {
        let text = self
            .gateway
            .fails(&self.id, &format!("browser_{tool}"), arguments, "approval_required")
            .await;
        self.approval_in(&text).await
    }

    pub async fn approval_in(&self, text: &str) -> Value {
        let id = &text.split_once("/ui/approvals/").expect(text).1[..14];
        let request = self.gateway.request(reqwest::Method::GET, &format!("/approvals/{id}"));
        request
            .bearer_auth(self.gateway.operator_token().unwrap())
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap()
    }

    pub async fn decide(&self, approval: &Value, verb: &str, body: Value) -> (u16, Value) {
        self.gateway
            .rest(&format!("POST /approvals/{}/{verb}", approval["id"].as_str().unwrap()), body)
            .await
    }

    pub async fn reject(&self, approval: &Value) {
        assert_eq!(self.decide(approval, "reject", Value::Null).await.0, 200);
    }

    /// Approves and executes.
    pub async fn allow(&self, approval: &Value, scope: &str) -> ToolResult {
        let (status, answer) = self.decide(approval, "approve", json!({ "scope": scope })).await;
        assert_eq!(status, 200, "{answer}");
        self.call("wait_for_approval", json!({ "approval_id": approval["id"] })).await
    }

    /// The same for an approval that must lead to no other.
    pub async fn send(&self, approval: &Value, scope: &str) -> String {
        let ToolResult { text, is_error, .. } = self.allow(approval, scope).await;
        assert!(!is_error, "{text}");
        text
    }

    /// Waits for these, wants no others, and forgets them.
    pub async fn arrives(&self, expected: &[&str]) {
        self.has_recorded("sink", expected).await;
    }

    pub async fn has_recorded(&self, name: &str, expected: &[&str]) {
        let has_enough = async || self.site.recorded(name).await.len() >= expected.len();
        eventually(&format!("{expected:?} arrived"), has_enough).await;
        assert_eq!(self.site.recorded(name).await, expected);
        self.site.reset().await;
    }

    pub async fn events(&self, query: &str) -> Vec<Value> {
        let mut found = Vec::new();
        for _ in 0..100 {
            found = crate::get(&self.gateway, &format!("/audit/events?{query}"))
                .await
                .as_array()
                .unwrap()
                .clone();
            if !found.is_empty() {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        found
    }

    /// What `cloche policy suggest` prints for all that has happened.
    pub async fn suggestion(&mut self) -> String {
        self.gateway.stop(rustix::process::Signal::TERM);
        let mut suggest = cloche_testkit::cloche();
        let printed = suggest
            .args(["policy", "suggest", "--data-dir"])
            .arg(self.gateway.data_dir())
            .output()
            .unwrap();
        assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
        String::from_utf8(printed.stdout).unwrap()
    }

    /// Goes on with a new gateway and a new store, under a whole policy file.
    pub async fn restart_under(&mut self, policy: &str) {
        std::fs::write(&self.policy, policy).unwrap();
        self.gateway = Gateway::start(&["--policy", self.policy.path().to_str().unwrap()]);
        self.id = self.gateway.open(json!({})).await;
    }
}

fn on(target: &str) -> Value {
    json!({ "target": target })
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in: {text}"));
}
